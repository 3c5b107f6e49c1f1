#include "cli/serial.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#include "cli/run_fail.h"
#include "decode/basics.h"

/* In milliseconds. A pipe's writer gets this long to go on, so that `echo text | tercet` runs the same each time. */
enum { PATIENCE = 20 };

/* For the signal handlers too. */
static struct {
    SerialUse use;
    bool is_terminal, is_dry, is_guarded;
    volatile sig_atomic_t is_raw;
    struct termios modes;
    struct sigaction actions[NSIG];
    size_t length;
    uint8_t output[PIPE_BUF];
} serial;

/* From the background, using the terminal would stop the process. */
static bool is_in_foreground(void)
{
    const pid_t group = tcgetpgrp(STDIN_FILENO);

    return group < 0 || group == getpgrp();
}

static void restore_terminal(void)
{
    if (serial.is_raw && serial.use != SERIAL_FOR_CONSOLE && is_in_foreground())
        tcsetattr(STDIN_FILENO, TCSANOW, &serial.modes);
    serial.is_raw = false;
}

/* Does what the signal would have done. After a stop, the next read takes the terminal again. */
static void on_signal(int number)
{
    const int error = errno;
    struct sigaction own;

    restore_terminal();
    sigaction(number, &serial.actions[number], &own);
    raise(number);
    sigaction(number, &own, NULL);
    errno = error;
}

/* The handler of faults calls serial_close. */
static void guard_terminal(void)
{
    static const int signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGUSR1, SIGUSR2,
                                  SIGPIPE, SIGALRM, SIGTERM, SIGTSTP, SIGXCPU, SIGXFSZ, SIGSYS};

    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        const struct sigaction action = {.sa_handler = on_signal,
                                         .sa_flags = SA_NODEFER | (signals[i] == SIGTSTP ? SA_RESTART : 0)};

        if (!sigaction(signals[i], NULL, &serial.actions[signals[i]]) &&
            serial.actions[signals[i]].sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    atexit(restore_terminal);
    serial.is_guarded = true;
}

static void take_terminal(void)
{
    if (serial.is_raw || tcgetattr(STDIN_FILENO, &serial.modes))
        return;
    if (!serial.is_guarded && serial.use != SERIAL_FOR_CONSOLE)
        guard_terminal();

    struct termios raw = serial.modes;
    raw.c_iflag &= ~(tcflag_t)(ICRNL | INLCR | IGNCR | ISTRIP | IXON);
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ECHONL | IEXTEN);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    serial.is_raw = true;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

void serial_open(SerialUse use)
{
    serial.use = use;
    serial.is_terminal = isatty(STDIN_FILENO);
}

void serial_close(void)
{
    restore_terminal();
    serial_flush();
}

/* Only a signal that ends the run interrupts a write. */
void serial_flush(void)
{
    const uint8_t *rest = serial.output, *end = rest + serial.length;

    serial.length = 0;
    while (rest < end) {
        const ssize_t count = write(STDOUT_FILENO, rest, (size_t)(end - rest));

        if (count >= 0)
            rest += count;
        else if (errno == EINTR)
            return;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, -1);
        else
            run_fail("standard output: %m");
    }
}

void serial_write(uint8_t byte)
{
    serial.output[serial.length++] = byte;
    if (serial.use != SERIAL_FOR_RUN || serial.length == sizeof serial.output)
        serial_flush();
}

int serial_read(uint8_t *bytes, size_t most, bool may_wait)
{
    const bool is_ours = !serial.is_terminal || is_in_foreground();
    struct pollfd input = {is_ours ? STDIN_FILENO : -1, POLLIN, 0};

    if (serial.use == SERIAL_OUTPUT_ONLY)
        return -1;
    if (serial.is_terminal && is_ours)
        take_terminal();
    serial_flush();
    serial.is_dry = poll(&input, 1, may_wait || !(serial.is_terminal || serial.is_dry) ? PATIENCE : 0) <= 0;
    if (serial.is_dry)
        return 0;

    const ssize_t count = read(STDIN_FILENO, bytes, most);
    return count > 0 ? (int)count : count < 0 && (errno == EINTR || errno == EAGAIN) ? 0 : -1;
}
