// targets: sparc32plus sparc64 i386 x86_64
// Coroutines switch stacks and masks with swapcontext.
#include <signal.h>
#include <ucontext.h>

#include "check.h"

static ucontext_t outer, inner;
static char stack[1 << 16];
static volatile int yielded;

static int is_blocked(int signal)
{
    sigset_t mask;

    sigprocmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, signal);
}

static __attribute__((noipa)) int descend(int depth)
{
    yielded = depth;
    swapcontext(&inner, &outer);
    check("inner mask", is_blocked(SIGUSR1), 1);
    return depth ? depth + descend(depth - 1) : 0;
}

static void coroutine(int depth)
{
    yielded = descend(depth);
}

int main(void)
{
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inner.uc_link = &outer;
    sigaddset(&inner.uc_sigmask, SIGUSR1);
    makecontext(&inner, (void (*)(void))coroutine, 1, 20);
    for (int depth = 20; depth >= 0; depth--) {
        swapcontext(&outer, &inner);
        check("yielded value", yielded, depth);
        check("outer mask", is_blocked(SIGUSR1), 0);
    }
    swapcontext(&outer, &inner);
    check("result", yielded, 210);
    return failed;
}
