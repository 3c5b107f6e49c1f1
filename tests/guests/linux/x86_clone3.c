// targets: i386 x86_64
// native: no
// clone3, which containers hide from a native program. The C library's threads and posix_spawn use it too.
#include <linux/sched.h>
#include <signal.h>
#include <sys/wait.h>

#include "calls.h"

static void handle(int number)
{
    (void)number;
}

static void forks(void)
{
    pid_t told_parent = 0, told_child = 0;
    struct clone_args args = {.flags = CLONE_PARENT_SETTID | CLONE_CHILD_SETTID | CLONE_CLEAR_SIGHAND,
                              .parent_tid = (uintptr_t)&told_parent,
                              .child_tid = (uintptr_t)&told_child,
                              .exit_signal = SIGCHLD};
    int status;

    signal(SIGUSR1, handle);
    signal(SIGUSR2, SIG_IGN);

    pid_t child = syscall(SYS_clone3, &args, CLONE_ARGS_SIZE_VER0);

    if (!child) {
        require("the child's own id", told_child, getpid());
        kill(getpid(), SIGUSR2);
        kill(getpid(), SIGUSR1);
        _exit(1);
    }
    EQUAL(told_parent, child);
    EQUAL(wait(&status), child);
    EQUAL(status, SIGUSR1);
    HOLDS(signal(SIGUSR1, SIG_DFL) == handle);
}

#define REFUSES(...) FAILS(syscall(SYS_clone3, &(struct clone_args){__VA_ARGS__}, sizeof(struct clone_args)), EINVAL)

static void refusals(void)
{
    static const uint64_t unknown[64] = {[63] = 1};

    FAILS(syscall(SYS_clone3, unknown, CLONE_ARGS_SIZE_VER0 - 1), EINVAL);
    FAILS(syscall(SYS_clone3, unknown, sizeof unknown), E2BIG);
    FAILS(syscall(SYS_clone3, unknown, 4097), E2BIG);
    FAILS(syscall(SYS_clone3, NULL, CLONE_ARGS_SIZE_VER0), EFAULT);
    REFUSES(.flags = SIGCHLD);
    REFUSES(.exit_signal = 0x100 | SIGCHLD);
    REFUSES(.exit_signal = SIGCHLD, .stack = 0x100000);
    REFUSES(.flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD, .exit_signal = SIGCHLD);
    REFUSES(.flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_CLEAR_SIGHAND);
}

int main(void)
{
    forks();
    refusals();
    return failed;
}
