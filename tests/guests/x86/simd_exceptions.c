// targets: x86_64 i386
// flags: -mavx -mfpmath=sse
// MXCSR keeps what is written, and an unmasked exception stops an instruction before it writes its result.
#include <immintrin.h>
#include <signal.h>
#include <ucontext.h>

#include "check.h"

enum { IE = 1, DE = 2, ZE = 4, OE = 8, UE = 16, PE = 32, MASKED = 0x1f80, FTZ = 0x8000 };

#define ONE 0x3f800000
#define THREE 0x40400000
#define LEAST_NORMAL 0x00800000
#define HUGE_POWER 0x7f000000

static volatile uint32_t mxcsr_at_trap, result_at_trap;

/* Masks every exception, so that the instruction then finishes. */
static void on_trap(int number, siginfo_t *info, void *context)
{
    char *image = (char *)((ucontext_t *)context)->uc_mcontext.fpregs + (sizeof(void *) == 4 ? 112 : 0);
    uint32_t *mxcsr = (uint32_t *)(image + 24);

    (void)number, (void)info;
    mxcsr_at_trap = *mxcsr;
    result_at_trap = *(uint32_t *)(image + 160);
    *mxcsr |= MASKED;
}

static void check_division(const char *what, unsigned control, unsigned unmasked, __v4su a, __v4su b, unsigned flags)
{
    unsigned mxcsr = (MASKED | control) & ~(unmasked << 7), initial = MASKED;
    __v4su result = a;

    mxcsr_at_trap = 0;
    __asm__ volatile("ldmxcsr %2\n divps %1, %0\n ldmxcsr %3"
                     : "+Yz"(result)
                     : "x"(b), "m"(mxcsr), "m"(initial)
                     : "memory");
    check(what, mxcsr_at_trap, flags ? mxcsr | flags : 0);
    if (flags)
        check("the destination at the trap", result_at_trap, a[0]);
}

static void check_traps(void)
{
    const __v4su ones = {ONE, ONE, ONE, ONE}, threes = {THREE, THREE, THREE, THREE};
    const __v4su small = {LEAST_NORMAL, ONE, ONE, ONE}, large = {HUGE_POWER, ONE, ONE, ONE};

    check_division("no exception", 0, 63, threes, ones, 0);
    check_division("a flag that was set before", PE, PE, threes, ones, 0);
    check_division("inexact", 0, PE, ones, threes, PE);
    check_division("division by zero hides another lane's inexact", 0, ZE, ones, (__v4su){THREE, 0, 1, ONE}, ZE | DE);
    check_division("inexact shows a masked division by zero", 0, PE, ones, (__v4su){THREE, 0, ONE, ONE}, ZE | PE);
    check_division("exact overflow", 0, OE, large, small, OE);
    check_division("exact underflow", 0, UE, small, (__v4su){0x40000000, ONE, ONE, ONE}, UE);
    check_division("underflow is not flushed", FTZ, UE, small, large, UE);
}

int main(void)
{
    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    for (unsigned value = 0; value <= 0xffff; value += 7) {
        _mm_setcsr(value);
        unsigned found = _mm_getcsr();
        _mm_setcsr(MASKED);
        require("MXCSR read back", found, value);
    }
    for (int i = 0; i < 200; i++)
        check_traps();
    return failed;
}
