// targets: i386 x86_64
// FNSTENV stores two-bit tags and FXSAVE one-bit tags, both by physical register; FST to an empty register fills its
// tag.
#include <string.h>

#include "f80.h"

int main(void)
{
    static uint8_t fx[512] __attribute__((aligned(16)));
    const F80 inf = f80(0x7fff, 0x8000000000000000);
    uint16_t env[14];
    F80 slot;

    /* R7 valid, R6 zero, R5 special, TOP 5. */
    __asm__ volatile("fninit\n fld1\n fldz\n fldt %2\n fxsave %1\n fnstenv %0\n fninit"
                     : "=m"(env), "=m"(fx)
                     : "m"(inf));
    check("full tag word", env[4], 0x1bff);
    check("abridged tag byte", fx[4], 0xe0);
    memcpy(&slot, fx + 32, 10);
    check80("first FXSAVE slot is ST(0)", slot, inf);

    __asm__ volatile("fninit\n fxrstor %1\n fnstenv %0\n fninit" : "=m"(env) : "m"(fx));
    check("full tags rebuilt by FXRSTOR", env[4], 0x1bff);
    check("TOP after FXRSTOR", env[2] >> 11 & 7, 5);

    __asm__ volatile("fninit\n fld1\n fst %%st(3)\n fnstenv %0\n fninit" : "=m"(env));
    check("tags after FST ST(3)", env[4], 0x3fcf);
    return failed;
}
