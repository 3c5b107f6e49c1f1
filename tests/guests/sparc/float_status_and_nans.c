// targets: sparc sparc32plus sparc64
// FP operations give the SPARC default NaN, NaN choice and saturated integers, and update fcc, cexc and aexc.
#include "check.h"

enum { NX = 1, DZ = 2, NV = 16, UP = 2 };
static uint32_t result, fsr;

#define RUN(round, text, first, second)                                           \
    do {                                                                          \
        uint32_t a = first, b = second, start = (uint32_t)round << 30, clear = 0; \
        __asm__ volatile("ld %4, %%fsr\n ld %2, %%f0\n ld %3, %%f1\n" text        \
                         "\n st %%f2, %0\n st %%fsr, %1\n ld %5, %%fsr"           \
                         : "=m"(result), "=m"(fsr)                                \
                         : "m"(a), "m"(b), "m"(start), "m"(clear)                 \
                         : "f0", "f1", "f2", "cc");                               \
    } while (0)
#define EXPECT(name, value, cexc, aexc)                               \
    do {                                                              \
        check(name, result, value);                                   \
        check(name " exceptions", fsr & 0x3ff, (aexc) << 5 | (cexc)); \
    } while (0)
#define ADD "fadds %%f0, %%f1, %%f2"
#define DIV "fdivs %%f0, %%f1, %%f2"

int main(void)
{
    RUN(0, DIV, 0, 0);
    EXPECT("0/0", 0x7fffffff, NV, NV);
    RUN(0, ADD, 0x7fc00009, 0x7fc00001);
    EXPECT("two quiet NaNs", 0x7fc00001, 0, 0);
    RUN(0, ADD, 0x7f800009, 0x7fc00001);
    EXPECT("signalling and quiet NaN", 0x7fc00009, NV, NV);
    RUN(UP, ADD, 0x3f800000, 0x30000000);
    EXPECT("sum rounded up", 0x3f800001, NX, NX);
    RUN(0, DIV "\n fadds %%f0, %%f0, %%f2", 0x3f800000, 0);
    EXPECT("exact sum after 1/0", 0x40000000, 0, DZ);
    RUN(UP, "fstoi %%f0, %%f2", 0x40300000, 0);
    EXPECT("2.75 to integer", 2, NX, NX);
    RUN(0, "fstoi %%f0, %%f2", 0x50000000, 0);
    EXPECT("2^33 to integer", 0x7fffffff, NV, NV);
    RUN(0, "fstoi %%f0, %%f2", 0xd0000000, 0);
    EXPECT("-2^33 to integer", 0x80000000, NV, NV);
    RUN(0, "fcmps %%f0, %%f1\n nop", 0x7fc00000, 0);
    check("FCMP with a quiet NaN", fsr & 0xfff, 3 << 10);
    RUN(0, "fcmpes %%f0, %%f1\n nop", 0x7fc00000, 0);
    check("FCMPE with a quiet NaN", fsr & 0xfff, 3 << 10 | NV << 5 | NV);
    return failed;
}
