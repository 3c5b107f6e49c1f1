// targets: sparc32plus sparc64 i386 x86_64
// termios2, with which a terminal takes any speed. Its header cannot be mixed with the C library's.
#include <asm/ioctls.h>
#include <asm/termbits.h>

#include "calls.h"

int main(void)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    struct termios2 modes;

    EQUAL(syscall(SYS_ioctl, terminal, TCGETS2, &modes), 0);
    HOLDS(modes.c_ospeed == 38400 && (modes.c_cflag & CBAUD) == B38400 && modes.c_cc[VLNEXT] == 22);
    modes.c_cflag = (modes.c_cflag & ~CBAUD) | BOTHER;
    modes.c_ispeed = modes.c_ospeed = 250000;
    EQUAL(syscall(SYS_ioctl, terminal, TCSETS2, &modes), 0);
    memset(&modes, 0, sizeof modes);
    EQUAL(syscall(SYS_ioctl, terminal, TCGETS2, &modes), 0);
    HOLDS(modes.c_ospeed == 250000 && (modes.c_cflag & CBAUD) == BOTHER);
    modes.c_cflag = (modes.c_cflag & ~CBAUD) | B1000000;
    EQUAL(syscall(SYS_ioctl, terminal, TCSETSW2, &modes), 0);
    EQUAL(syscall(SYS_ioctl, terminal, TCGETS2, &modes), 0);
    EQUAL(modes.c_ospeed, 1000000);
    return failed;
}
