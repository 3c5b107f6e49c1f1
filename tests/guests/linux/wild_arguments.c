// targets: sparc32plus sparc64 i386 x86_64
// The calls on memory, futexes and signals refuse extreme arguments, and leave the process in working order.
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check.h"

enum {
    PAGE = 8192,
    SIZE_OR_RESTORER = 8, /* the fourth argument of rt_sigaction */
    ARENA_PAGES = 16,
    ROUNDS = 20000,
    RW = PROT_READ | PROT_WRITE,
    ZEROED = MAP_PRIVATE | MAP_ANONYMOUS
};

static char *const arena = (char *)0x20000000;

/* Every range that can be made of these is invalid or clear of the program. */
static unsigned long any_address(void)
{
    return rand() % 8 ? (unsigned long)arena + rand() % ARENA_PAGES * PAGE + !(rand() % 16) : -PAGE;
}

static unsigned long any_size(void)
{
    static const unsigned long extremes[] = {0, 1, -1, -PAGE, -2 * PAGE};

    return rand() % 4 ? rand() % ARENA_PAGES * PAGE : extremes[rand() % 5];
}

static void change_the_map(int file)
{
    unsigned long at = any_address(), size = any_size();

    switch (rand() % 8) {
    case 0: syscall(SYS_mmap, at, size, rand() % 8, ZEROED | MAP_FIXED, -1, 0); break;
    case 1: syscall(SYS_mmap, at, size, rand() % 8, rand() % 4 | MAP_FIXED, file, any_size()); break;
    case 2: syscall(SYS_munmap, at, size); break;
    case 3: syscall(SYS_mprotect, at, size, rand() % 8); break;
    case 4: syscall(SYS_mremap, at, size, any_size(), rand() % 2 * (3 | rand() % 8), any_address()); break;
    case 5: syscall(SYS_madvise, at, size, rand() % 5); break;
    case 6: syscall(SYS_mincore, at, size, any_address()); break;
    default: syscall(SYS_msync, at, size, MS_ASYNC); break;
    }
}

#define REFUSED(...) check(#__VA_ARGS__, syscall(__VA_ARGS__) < 0 ? errno : 0, EFAULT)

static void refuse(unsigned long bad)
{
    REFUSED(SYS_rt_sigaction, 1, bad, 0, SIZE_OR_RESTORER, 8);
    REFUSED(SYS_rt_sigaction, 1, 0, bad, SIZE_OR_RESTORER, 8);
    REFUSED(SYS_rt_sigprocmask, 1, bad, 0, 8);
    REFUSED(SYS_rt_sigpending, bad, 8);
    REFUSED(SYS_rt_sigsuspend, bad, 8);
    REFUSED(SYS_rt_sigtimedwait, bad, 0, 0, 8);
    REFUSED(SYS_rt_sigqueueinfo, getpid(), 0, bad);
    REFUSED(SYS_sigaltstack, bad, 0);
    REFUSED(SYS_timer_create, 0, 0, bad);
    REFUSED(SYS_futex, bad, 6, 0, 0);
    REFUSED(SYS_execve, bad, 0, 0);
    REFUSED(SYS_execve, "/proc/self/exe", bad, 0);
    REFUSED(SYS_execve, "/proc/self/exe", ((unsigned long[]){bad, 0}), 0);
    REFUSED(SYS_execve, "/proc/self/exe", 0, ((unsigned long[]){bad, 0}));
}

int main(void)
{
    int file = memfd_create("file", 0);

    require("ftruncate", ftruncate(file, 5 * PAGE + 1), 0);
    for (int i = 0; i < ROUNDS; i++)
        change_the_map(file);
    check("munmap", munmap(arena, 2 * ARENA_PAGES * PAGE), 0);
    refuse((unsigned long)arena);
    refuse(-PAGE);
    require("mmap", mmap(arena, 2 * ARENA_PAGES * PAGE, RW, ZEROED | MAP_FIXED_NOREPLACE, -1, 0) == arena, 1);
    for (int i = 0; i < 2 * ARENA_PAGES * PAGE; i += PAGE / 2)
        check("fresh page", arena[i]++, 0);
    return failed;
}
