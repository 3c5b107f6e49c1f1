// targets: i386 x86_64
// A ninth push or a read of an empty x87 register sets IE and SF (C1 tells which) and yields the indefinite NaN.
#include "f80.h"

int main(void)
{
    const F80 indefinite = f80(0xffff, 0xc000000000000000);
    uint16_t sw;
    F80 r;

    __asm__ volatile("fninit\n .rept 9\n fld1\n .endr\n fnstsw %0\n fstpt %1\n fninit" : "=m"(sw), "=m"(r));
    check("overflow TOP, C1, SF, IE", sw & 0x3a7f, 0x3a41);
    check80("overflow value", r, indefinite);

    __asm__ volatile("fninit\n fld1\n fadd %%st(3), %%st\n fnstsw %0\n fstpt %1\n fninit" : "=m"(sw), "=m"(r));
    check("empty source TOP, C1, SF, IE", sw & 0x3a7f, 0x3841);
    check80("empty source value", r, indefinite);

    __asm__ volatile("fninit\n fld1\n ffree %%st(0)\n fstpt %1\n fnstsw %0\n fninit" : "=m"(sw), "=m"(r));
    check("store of freed register TOP, C1, SF, IE", sw & 0x3a7f, 0x0041);
    check80("store of freed register value", r, indefinite);
    return failed;
}
