// targets: i386 x86_64
// FXAM reports the class and sign of every kind of operand, including unsupported encodings and an empty register.
#include "f80.h"

int main(void)
{
    static const struct {
        const char *name;
        F80 value;
        uint16_t codes;
    } rows[] = {
        {"zero", {0, 0x0000}, 0x4000},
        {"negative zero", {0, 0x8000}, 0x4200},
        {"normal", {0xa000000000000000ull, 0x4000}, 0x0400},
        {"largest normal", {0xffffffffffffffffull, 0xfffe}, 0x0600},
        {"denormal", {5, 0x0000}, 0x4400},
        {"infinity", {0x8000000000000000ull, 0xffff}, 0x0700},
        {"quiet NaN", {0xc000000000000123ull, 0x7fff}, 0x0100},
        {"signalling NaN", {0x8000000000000123ull, 0x7fff}, 0x0100},
        {"unnormal", {0x4000000000000000ull, 0x4000}, 0x0000},
        {"pseudo-infinity", {0, 0x7fff}, 0x0000},
    };
    uint16_t sw;

    for (unsigned i = 0; i < sizeof rows / sizeof *rows; i++) {
        __asm__ volatile("fninit\n fldt %1\n fxam\n fnstsw %0\n fninit" : "=m"(sw) : "m"(rows[i].value));
        check(rows[i].name, sw & 0x4700, rows[i].codes);
    }
    __asm__ volatile("fninit\n fld1\n ffree %%st(0)\n fxam\n fnstsw %0\n fninit" : "=m"(sw));
    check("empty", sw & 0x4500, 0x4100);
    return failed;
}
