// targets: sparc
// A V8 processor has the FPU too: FSR with one fcc, its rounding, and quads.
#include "check.h"

static volatile float one = 1, three = 3;

int main(void)
{
    for (int round = 0; round < 300 && !failed; round++) {
        uint32_t fsr = 1 << 30; /* toward zero */
        uint32_t third;

        __asm__ volatile("ld %0, %%fsr\n nop\n nop\n nop\n ld %2, %%f0\n ld %3, %%f1\n"
                         "fcmps %%f1, %%f0\n fstoq %%f0, %%f4\n fstoq %%f1, %%f8\n fdivq %%f4, %%f8, %%f4\n"
                         "fqtod %%f4, %%f2\n fdtos %%f2, %%f0\n st %%f0, %1\n st %%fsr, %0"
                         : "+m"(fsr), "=m"(third)
                         : "m"(one), "m"(three)
                         : "f0", "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "cc");
        check("a third", third, 0x3eaaaaaa);
        check("FSR but for its version", fsr & ~(7 << 17), 1 << 30 | 2 << 10 | 1 << 5 | 1);
    }
    return failed;
}
