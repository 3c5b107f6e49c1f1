// targets: sparc32plus sparc64 i386 x86_64
// A handler on the alternate stack survives a stack overflow, and can grow the stack and return.
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

#include "check.h"

enum { SIZE = 1 << 20, STEP = 1 << 16, DEPTH = 3000 };

static char alternate[1 << 16], *stack;
static volatile int faults;
static sigjmp_buf escape;

static __attribute__((noipa)) unsigned descend(unsigned depth)
{
    volatile char room[64];

    room[0] = 1;
    return depth ? descend(depth - 1) + depth * room[0] : 0;
}

static void on_overflow(int signal, siginfo_t *info, void *context)
{
    stack_t now;

    sigaltstack(NULL, &now);
    check("SS_ONSTACK", now.ss_flags, SS_ONSTACK);
    check("handler's stack", (uintptr_t)&now - (uintptr_t)alternate < sizeof alternate, 1);
    check("a stack in use cannot be changed", sigaltstack(&now, NULL) ? errno : 0, EPERM);
    if (!stack)
        siglongjmp(escape, 1);
    check("si_code", info->si_code, SEGV_ACCERR);
    faults++;
    mprotect(stack + SIZE - (faults + 1) * STEP, STEP, PROT_READ | PROT_WRITE);
}

static void *run_on_growing_stack(void *unused)
{
    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    check("sum through the faults", descend(DEPTH), DEPTH * (DEPTH + 1) / 2);
    check("there were faults", faults > 1, 1);
    return NULL;
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    check("small stack", sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = 100}, NULL) ? errno : 0, ENOMEM);
    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_overflow, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
    if (!sigsetjmp(escape, 1))
        check("endless recursion returned", descend(-1), -1);

    stack = mmap(NULL, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack + SIZE - STEP, STEP, PROT_READ | PROT_WRITE);
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, SIZE);
    require("pthread_create", pthread_create(&thread, &attributes, run_on_growing_stack, NULL), 0);
    pthread_join(thread, NULL);
    return failed;
}
