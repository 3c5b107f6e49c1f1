// targets: sparc32plus sparc64
// FMUL8X16 and its AU and AL forms multiply unsigned bytes by signed halfwords and round to the upper 16 bits.
#include "check.h"

static const uint8_t pixels[4] __attribute__((aligned(4))) = {3, 77, 130, 255};
static const int16_t scales[4] __attribute__((aligned(8))) = {1000, -2001, 32767, -12345};

/* Encoded by hand (rs1 %f2, rs2 %f4, rd %f6) so that no assembler option is needed. */
#define RUN(op, opf, pick)                                                                                      \
    do {                                                                                                        \
        uint16_t r[4] __attribute__((aligned(8)));                                                              \
        __asm__ volatile("ld [%1], %%f2\n ldd [%2], %%f4\n .word 0x8db08004 + (" #opf " << 5)\n std %%f6, [%0]" \
                         :                                                                                      \
                         : "r"(r), "r"(pixels), "r"(scales)                                                     \
                         : "f2", "f4", "f5", "f6", "f7", "memory");                                             \
        for (int i = 0; i < 4; i++)                                                                             \
            check(op, r[i], (uint16_t)((pixels[i] * scales[pick] + 128) >> 8));                                 \
    } while (0)

int main(void)
{
    RUN("fmul8x16", 0x31, i);
    RUN("fmul8x16au", 0x33, 0);
    RUN("fmul8x16al", 0x35, 1);
    return failed;
}
