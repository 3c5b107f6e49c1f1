// targets: sparc32plus sparc64
// UDIVcc and SDIVcc take the upper dividend from Y, round toward zero, and saturate with V set on overflow.
#include "check.h"

#define DIV(op, high, low, divisor, want, icc)                                                                  \
    do {                                                                                                        \
        unsigned long r, ccr;                                                                                   \
        __asm__ volatile("wr %2, 0, %%y\n nop\n nop\n nop\n" op " %3, %4, %0\n rd %%ccr, %1"                    \
                         : "=r"(r), "=r"(ccr)                                                                   \
                         : "r"((unsigned long)(high)), "r"((unsigned long)(low)), "r"((unsigned long)(divisor)) \
                         : "cc");                                                                               \
        check(op " " #high ":" #low " by " #divisor, r, (unsigned long)(want));                                 \
        check(op " " #high ":" #low " by " #divisor " icc", ccr & 15, icc);                                     \
    } while (0)
enum { V = 2, Z = 4, N = 8 };

int main(void)
{
    DIV("udivcc", 1, 0, 4, 0x40000000, 0);
    DIV("udivcc", 0, 3, 5, 0, Z);
    DIV("udivcc", 6, 0xffffffff, 7, 0xffffffff, N);
    DIV("udivcc", 7, 0, 7, 0xffffffff, N | V);
    DIV("sdivcc", -1, -23, 5, -4, N);
    DIV("sdivcc", 0, 23, -5, -4, N);
    DIV("sdivcc", -1, -23, -5, 4, 0);
    DIV("sdivcc", 0, 0x80000000, 1, 0x7fffffff, V);
    DIV("sdivcc", -2, 0, 2, INT32_MIN, N | V);
    DIV("sdivcc", 0x80000000, 0, -1, 0x7fffffff, V);
#ifdef __arch64__
    /* Only the low halves of the register operands count. */
    DIV("udivcc", 0, 0x500000064, 0x300000005, 20, 0);
    DIV("sdivcc", 0, 0x500000064, 0xfffffffb, -20, N);
#endif
    return failed;
}
