// targets: i386 x86_64
// Trigonometric range limits and the exact zero and infinity cases of FSCALE, FXTRACT and FYL2X.
#include "f80.h"

#define RUN(op, st0, st1)                                                                            \
    __asm__ volatile("fninit\n fldt %4\n fldt %3\n" op "\n fnstsw %0\n fstpt %1\n fstpt %2\n fninit" \
                     : "=m"(sw), "=m"(r0), "=m"(r1)                                                  \
                     : "m"(st0), "m"(st1))

int main(void)
{
    const F80 zero = f80(0, 0), one = f80(0x3fff, 0x8000000000000000), big = f80(0x403f, 0x8000000000000000);
    const F80 inf = f80(0x7fff, 0x8000000000000000), minus_inf = f80(0xffff, 0x8000000000000000);
    const F80 indefinite = f80(0xffff, 0xc000000000000000);
    uint16_t sw;
    F80 r0, r1;

    RUN("fsin", big, one);
    check("FSIN 2^64 sets C2", sw & 0x0400, 0x0400);
    check80("FSIN 2^64 leaves its operand", r0, big);
    RUN("fptan", big, one);
    check("FPTAN 2^64 sets C2 and does not push", sw & 0x3c00, 0x3400);
    RUN("fsincos", zero, one);
    check("FSINCOS 0 clears C2 and pushes", sw & 0x3c00, 0x2800);
    check80("cos 0", r0, one);
    check80("sin 0", r1, zero);
    RUN("fcos", inf, one);
    check("FCOS infinity flags", sw & 0x3f, 0x01);
    check80("FCOS infinity", r0, indefinite);
    RUN("fscale", zero, inf);
    check("FSCALE 0 by infinity flags", sw & 0x3f, 0x01);
    check80("FSCALE 0 by infinity", r0, indefinite);
    RUN("fxtract", minus_inf, one);
    check80("FXTRACT significand of -infinity", r0, minus_inf);
    check80("FXTRACT exponent of -infinity", r1, inf);
    RUN("fyl2x", zero, one);
    check("FYL2X of 0 flags", sw & 0x3f, 0x04);
    check80("FYL2X of 0", r0, minus_inf);
    return failed;
}
