/* Ctrl-C, and the terminal's modes, which a guest may change and the console always puts back. */
#include <termios.h>
#include <unistd.h>

#include "debugger/console/session.h"

/* For the signal handlers. */
static Console *owner;
static struct termios own_modes, guest_modes;
static bool has_modes;

static void on_interrupt(int number)
{
    (void)number;
    if (owner)
        debugger_interrupt(owner->debugger);
}

/* From the background, this would stop the process. */
static void set_modes(const struct termios *modes)
{
    pid_t foreground = tcgetpgrp(STDIN_FILENO);

    if (has_modes && (foreground < 0 || foreground == getpgrp()))
        tcsetattr(STDIN_FILENO, TCSADRAIN, modes);
}

static void on_fatal_signal(int number)
{
    set_modes(&own_modes);
    raise(number);
}

void terminal_open(Console *console)
{
    const char *type = getenv("TERM"), *no_colour = getenv("NO_COLOR");

    owner = console;
    console->has_colour = isatty(STDOUT_FILENO) && type && strcmp(type, "dumb") != 0 && !(no_colour && *no_colour);
    has_modes = tcgetattr(STDIN_FILENO, &own_modes) == 0;
    guest_modes = own_modes;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART}, NULL);
    catch_signals((int[]){SIGHUP, SIGQUIT, SIGTERM, SIGPIPE, SIGABRT, 0}, on_fatal_signal, SA_RESETHAND);
}

void terminal_close(void)
{
    owner = NULL;
}

void terminal_lend(void)
{
    set_modes(&guest_modes);
}

void terminal_take_back(void)
{
    if (has_modes)
        tcgetattr(STDIN_FILENO, &guest_modes);
    set_modes(&own_modes);
}

bool terminal_is_interrupted(void)
{
    return debugger_is_interrupted(owner->debugger);
}
