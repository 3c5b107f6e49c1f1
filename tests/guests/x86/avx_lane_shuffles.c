// targets: i386 x86_64
// flags: -mavx2
// AVX shuffles respect 128-bit lanes and aliased operands; VEX.128 clears the upper lane and legacy SSE keeps it.
#include "check.h"

/* ymm0 holds 0x10..0x17 and ymm1 holds 0x20..0x27; the wanted value has one byte per element, highest first. */
#define RUN(text, want)                                                                           \
    do {                                                                                          \
        uint32_t r[8];                                                                            \
        uint64_t packed = 0;                                                                      \
        __asm__ volatile("vmovdqu %1, %%ymm0\n vmovdqu %2, %%ymm1\n" text "\n vmovdqu %%ymm0, %0" \
                         : "=m"(r)                                                                \
                         : "m"(a), "m"(b)                                                         \
                         : "xmm0", "xmm1");                                                       \
        for (int i = 0; i < 8; i++)                                                               \
            packed |= (uint64_t)(r[i] > 0xff ? 0xff : r[i]) << 8 * i;                             \
        check(text, packed, want##ull);                                                           \
    } while (0)

int main(void)
{
    static const uint32_t a[8] = {0x10, 0x11, 0x12, 0x13, 0x14, 0x15, 0x16, 0x17};
    static const uint32_t b[8] = {0x20, 0x21, 0x22, 0x23, 0x24, 0x25, 0x26, 0x27};

    RUN("vperm2f128 $0x03, %%ymm1, %%ymm0, %%ymm0", 0x1312111027262524);
    RUN("vperm2i128 $0x28, %%ymm0, %%ymm1, %%ymm0", 0x1312111000000000);
    RUN("vinsertf128 $1, %%xmm0, %%ymm1, %%ymm0", 0x1312111023222120);
    RUN("vinsertps $0xd8, %%xmm0, %%xmm1, %%xmm0", 0x0000000000221320);
    RUN("vpermilps $0x1b, %%ymm0, %%ymm0", 0x1415161710111213);
    RUN("vpermilps %%ymm0, %%ymm1, %%ymm0", 0x2726252423222120);
    RUN("vshufpd $0x9, %%ymm0, %%ymm1, %%ymm0", 0x1716252411102322);
    RUN("vpalignr $4, %%ymm0, %%ymm1, %%ymm0", 0x2417161520131211);
    RUN("vpermq $0x1b, %%ymm0, %%ymm0", 0x1110131215141716);
    RUN("vpshufd $0x1b, %%ymm1, %%ymm1\n vpermq $0x4e, %%ymm1, %%ymm1\n vpermd %%ymm0, %%ymm1, %%ymm0",
        0x1011121314151617);
    RUN("vshufps $0, %%xmm0, %%xmm1, %%xmm0", 0x0000000010102020);
    RUN("shufps $0, %%xmm1, %%xmm0", 0x1716151420201010);
    return failed;
}
