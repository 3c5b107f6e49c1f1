// targets: i386 x86_64
// Precision control rounds divide and square root, but not loads, FABS, FSCALE or FRNDINT.
#include "f80.h"

#define RUN(control, text, input)                                                                            \
    do {                                                                                                     \
        const uint16_t cw = control;                                                                         \
        __asm__ volatile("fninit\n fldcw %1\n" text "\n fstpt %0\n fninit" : "=m"(r) : "m"(cw), "m"(input)); \
    } while (0)

int main(void)
{
    const int32_t two = 2, three = 3;
    const uint64_t wide_double = 0x3ff123456789abcdull, wide_int = 0x7edcba9876543211ull;
    const F80 wide = f80(0xc03e, 0xfedcba9876543211);
    F80 r;

    RUN(0x007f, "fld1\n fidivl %2", three);
    check80("1/3 at 24 bits", r, f80(0x3ffd, 0xaaaaab0000000000));
    RUN(0x027f, "fld1\n fidivl %2", three);
    check80("1/3 at 53 bits", r, f80(0x3ffd, 0xaaaaaaaaaaaaa800));
    RUN(0x037f, "fld1\n fidivl %2", three);
    check80("1/3 at 64 bits", r, f80(0x3ffd, 0xaaaaaaaaaaaaaaab));
    RUN(0x007f, "fildl %2\n fsqrt", two);
    check80("sqrt 2 at 24 bits", r, f80(0x3fff, 0xb504f30000000000));
    RUN(0x007f, "fldl %2", wide_double);
    check80("double load", r, f80(0x3fff, 0x891a2b3c4d5e6800));
    RUN(0x007f, "fildll %2", wide_int);
    check80("integer load", r, f80(0x403d, 0xfdb97530eca86422));
    RUN(0x007f, "fldt %2\n fabs", wide);
    check80("FABS", r, f80(0x403e, 0xfedcba9876543211));
    RUN(0x007f, "fld1\n fldt %2\n fscale", wide);
    check80("FSCALE", r, f80(0xc03f, 0xfedcba9876543211));
    RUN(0x007f, "fldt %2\n frndint", wide);
    check80("FRNDINT", r, wide);
    return failed;
}
