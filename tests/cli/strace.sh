#!/bin/bash
# --strace shows the same calls alike for both word sizes, and a guest's text stays text.
# shellcheck source=tests/cli/common.bash
source "$(dirname "$0")/common.bash"

cat > guest.c << 'END'
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

int main(void)
{
    char text[64];

    sync_file_range(-1, 1LL << 40, 2, 0);
    syscall(SYS_openat, AT_FDCWD, "a \"name\"\n\33[m", O_RDWR | O_CREAT | O_CLOEXEC, 0640);
    dup2(3, 50);
    writev(50, (struct iovec[]){{"one\t", 4}, {"two, which is longer than is shown", 34}}, 2);
    pread(50, text, 5, 2);
    syscall(SYS_rmdir, 8);
    syscall(SYS_nanosleep, (long[]){0, 5}, 0);
    syscall(SYS_kill, 0x7fffffff, SIGUSR1);
    syscall(999, 1, 2, 3, 4, 5, 6);
    _exit(0);
}
END

for bits in 32 64; do
    sparc64-linux-gnu-gcc -m$bits -D_GNU_SOURCE -static guest.c -o guest
    "$tercet" run --strace ./guest 2> trace 3>&-
    sed -n '/sync_file_range/,$s/^[0-9]* //p' trace > output
    diff -u - output << 'END'
sync_file_range(-1, 1099511627776, 2, 0) = -1 EBADF (Bad file descriptor)
openat(AT_FDCWD, "a \"name\"\n\x1b[m", O_RDWR|O_CREAT|O_CLOEXEC, 0640) = 3
dup2(3, 50) = 50
writev(50, ["one\t", "two, which is longer than is sho"...], 2) = 38
pread64(50, "e\ttwo", 5, 2) = 5
rmdir(0x8) = -1 EFAULT (Bad address)
nanosleep({0, 5}, NULL) = 0
kill(2147483647, SIGUSR1) = -1 ESRCH (No such process)
syscall_999(0x1, 0x2, 0x3, 0x4, 0x5, 0x6) = -1 ENOSYS (Function not implemented)
exit_group(0) = ?
END
done
