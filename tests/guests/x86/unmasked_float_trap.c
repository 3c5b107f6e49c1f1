// targets: i386 x86_64
// flags: -msse2
// An unmasked x87 or SSE division by zero raises SIGFPE with FPE_FLTDIV; the x87 one at the next waiting instruction.
#include <setjmp.h>
#include <signal.h>

#include "f80.h"

static sigjmp_buf escape;
static volatile int code, stage;

static void handler(int signal, siginfo_t *info, void *context)
{
    code = info->si_code;
    siglongjmp(escape, 1);
}

int main(void)
{
    static const uint16_t cw = 0x037b;
    static const uint32_t unmasked = 0x1d80, masked = 0x1f80, zero = 0, one = 0x3f800000;
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};

    sigaction(SIGFPE, &action, NULL);
    if (!sigsetjmp(escape, 1))
        __asm__ volatile("fninit\n fldcw %1\n fld1\n fdivs %2\n movl $1, %0\n fwait\n movl $2, %0"
                         : "=m"(stage)
                         : "m"(cw), "m"(zero)
                         : "memory");
    __asm__ volatile("fninit");
    check("x87 signal code", code, FPE_FLTDIV);
    check("x87 progress before the signal", stage, 1);

    code = stage = 0;
    if (!sigsetjmp(escape, 1))
        __asm__ volatile("ldmxcsr %1\n movss %2, %%xmm0\n divss %3, %%xmm0\n movl $1, %0"
                         : "+m"(stage)
                         : "m"(unmasked), "m"(one), "m"(zero)
                         : "xmm0", "memory");
    __asm__ volatile("ldmxcsr %0" : : "m"(masked));
    check("SSE signal code", code, FPE_FLTDIV);
    check("SSE progress before the signal", stage, 0);
    return failed;
}
