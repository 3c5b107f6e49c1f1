// targets: sparc32plus sparc64
// An illegal instruction raises SIGILL and an integer division by zero raises SIGFPE, each naming the trapping
// instruction.
#include "check.h"

#include <setjmp.h>
#include <signal.h>

static sigjmp_buf escape;
static volatile int number, code;
static void *volatile address;
static unsigned long before;

static void handler(int sig, siginfo_t *info, void *context)
{
    number = sig;
    code = info->si_code;
    address = info->si_addr;
    siglongjmp(escape, 1);
}

#ifdef __arch64__
#define STORE "stx"
#else
#define STORE "st"
#endif
#define TRAPPER(name, text)                                                                                     \
    __attribute__((noinline)) static void name(void)                                                            \
    {                                                                                                           \
        __asm__ volatile("rd %%pc, %%g1\n" STORE " %%g1, [%0]\n" text : : "r"(&before) : "g1", "l0", "memory"); \
    }
TRAPPER(unimp, "unimp 0")
TRAPPER(udiv, "udiv %%g1, %%g0, %%g1")
TRAPPER(sdivx, "sdivx %%g1, %%g0, %%g1")

#define TRAP(name, want_number, want_code)                           \
    do {                                                             \
        number = code = 0;                                           \
        if (!sigsetjmp(escape, 1))                                   \
            name();                                                  \
        check(#name " signal", number, want_number);                 \
        check(#name " code", code, want_code);                       \
        check(#name " address", (unsigned long)address, before + 8); \
    } while (0)

int main(void)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};

    sigaction(SIGILL, &action, 0);
    sigaction(SIGFPE, &action, 0);
    TRAP(unimp, SIGILL, ILL_ILLOPC);
    TRAP(udiv, SIGFPE, FPE_INTDIV);
    TRAP(sdivx, SIGFPE, FPE_INTDIV);
    return failed;
}
