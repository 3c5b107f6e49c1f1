// targets: sparc32plus sparc64 i386 x86_64
// A pseudo-terminal's modes must not only read back, but change what it does.
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>

#include "calls.h"

static int master, slave;

static void expect_text(int file, const char *want)
{
    char text[64] = "";
    size_t size = 0;

    while (size < strlen(want) && poll(&(struct pollfd){file, POLLIN, 0}, 1, 5000) == 1)
        size += read(file, text + size, sizeof text - 1 - size);
    check(want, strcmp(text, want), 0);
}

static void lines(void)
{
    struct termios modes;

    EQUAL(tcgetattr(slave, &modes), 0);
    HOLDS(modes.c_cc[VINTR] == 3 && modes.c_cc[VEOF] == 4 && modes.c_cc[VSUSP] == 26 && modes.c_cc[VWERASE] == 23);
    EQUAL(modes.c_lflag & (ICANON | ECHO | FLUSHO | IEXTEN), ICANON | ECHO | IEXTEN);
    EQUAL(modes.c_cflag & CSIZE, CS8);
    EQUAL(write(slave, "out\n", 4), 4);
    expect_text(master, "out\r\n");
    modes.c_lflag &= ~ECHO;
    modes.c_cc[VERASE] = '#';
    modes.c_cc[VEOL] = ';';
    modes.c_cc[VEOL2] = ',';
    EQUAL(tcsetattr(slave, TCSAFLUSH, &modes), 0);
    EQUAL(write(master, "ax#b;c,", 7), 7);
    expect_text(slave, "ab;");
    expect_text(slave, "c,");
}

static void raw(void)
{
    struct termios saved, modes;
    char byte;
    int waiting;

    EQUAL(tcgetattr(slave, &saved), 0);
    modes = saved;
    cfmakeraw(&modes);
    modes.c_cc[VMIN] = 0;
    modes.c_cc[VTIME] = 1;
    EQUAL(cfsetspeed(&modes, B921600) + tcsetattr(slave, TCSADRAIN, &modes), 0);
    memset(&modes, 0, sizeof modes);
    EQUAL(tcgetattr(slave, &modes), 0);
    HOLDS(modes.c_cc[VMIN] == 0 && modes.c_cc[VTIME] == 1 && cfgetospeed(&modes) == B921600);
    EQUAL(read(slave, &byte, 1), 0);
    EQUAL(write(master, "\3\4", 2), 2);
    EQUAL(poll(&(struct pollfd){slave, POLLIN, 0}, 1, 5000), 1);
    EQUAL(ioctl(slave, FIONREAD, &waiting), 0);
    EQUAL(waiting, 2);
    EQUAL(tcflush(slave, TCIFLUSH) + ioctl(slave, FIONREAD, &waiting), 0);
    EQUAL(waiting, 0);
    EQUAL(tcsetattr(slave, TCSANOW, &saved) + tcdrain(slave), 0);
    EQUAL(write(master, "end\4", 4), 4);
    expect_text(slave, "end");
}

static void session(void)
{
    int status;

    if (!fork()) {
        EQUAL(setsid(), getpid());
        EQUAL(ioctl(slave, TIOCSCTTY, 0) + tcsetpgrp(slave, getpid()), 0);
        EQUAL(tcgetpgrp(slave), getpid());
        EQUAL(tcgetsid(slave), getpid());
        _exit(failed);
    }
    HOLDS(wait(&status) > 0 && status == 0);
}

int main(void)
{
    struct winsize size = {24, 300, 640, 480}, seen;
    int ends[2], on = 1;
    char byte;

    master = posix_openpt(O_RDWR | O_NOCTTY);
    require("a pseudo-terminal", master >= 0 && !grantpt(master) && !unlockpt(master), 1);
    slave = ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
    EQUAL(fcntl(slave, F_GETFD), FD_CLOEXEC);
    EQUAL(strcmp(ttyname(slave), ptsname(master)), 0);
    EQUAL(ioctl(master, TIOCSWINSZ, &size) + ioctl(slave, TIOCGWINSZ, &seen), 0);
    EQUAL(memcmp(&size, &seen, sizeof size), 0);
    lines();
    raw();
    session();
    EQUAL(pipe(ends) + ioctl(ends[0], FIONBIO, &on), 0);
    FAILS(read(ends[0], &byte, 1), EAGAIN);
    FAILS(ioctl(ends[0], TIOCGWINSZ, &seen), ENOTTY);
    FAILS(ioctl(ends[0], 0x7e7e, &seen), ENOTTY);
    FAILS(ioctl(-1, 0x7e7e, &seen), EBADF);
    FAILS(ioctl(master, TIOCGWINSZ, NULL), EFAULT);
    return failed;
}
