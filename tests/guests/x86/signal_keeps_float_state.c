// targets: i386 x86_64
// flags: -msse2
// A signal handler starts with default x87 and SSE control state, and the interrupted state returns afterwards.
#include <signal.h>

#include "f80.h"

static volatile uint16_t entry_cw, entry_sw;
static volatile uint32_t entry_mxcsr;

static void handler(int signal, siginfo_t *info, void *context)
{
    static const uint32_t other = 0x3f80;

    __asm__ volatile(
        "fnstcw %0\n fnstsw %1\n stmxcsr %2\n fninit\n fldpi\n fstp %%st(0)\n ldmxcsr %3\n pxor %%xmm3, %%xmm3"
        : "=m"(entry_cw), "=m"(entry_sw), "=m"(entry_mxcsr)
        : "m"(other)
        : "xmm3");
}

int main(void)
{
    static const uint16_t cw_in = 0x0b7f;
    static const uint32_t mxcsr_in = 0xdf80, mxcsr_default = 0x1f80, seed = 4242;
    static uint32_t mxcsr, top, below, xmm;
    static uint16_t cw;
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};

    sigaction(SIGTRAP, &action, NULL);
    __asm__ volatile("fninit\n fldcw %5\n ldmxcsr %6\n fildl %7\n fld1\n movd %7, %%xmm3\n"
                     "int3\n"
                     "fnstcw %0\n stmxcsr %1\n fistpl %2\n fistpl %3\n movd %%xmm3, %4\n fninit\n ldmxcsr %8"
                     : "=m"(cw), "=m"(mxcsr), "=m"(top), "=m"(below), "=m"(xmm)
                     : "m"(cw_in), "m"(mxcsr_in), "m"(seed), "m"(mxcsr_default)
                     : "xmm3", "memory");
    check("control word in handler", entry_cw, 0x037f);
    check("TOP in handler", entry_sw >> 11 & 7, 0);
    check("MXCSR in handler", entry_mxcsr, mxcsr_default);
    check("control word afterwards", cw, cw_in);
    check("MXCSR afterwards", mxcsr, mxcsr_in);
    check("ST(0) afterwards", top, 1);
    check("ST(1) afterwards", below, seed);
    check("XMM3 afterwards", xmm, seed);
    return failed;
}
