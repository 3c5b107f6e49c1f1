// targets: i386 x86_64
// flags: -mssse3
// SSE and MMX shuffles read all inputs before writing, keep the untouched half, and mask their selectors correctly.
#include "check.h"

#define RUN(text, low, high)                                                                   \
    do {                                                                                       \
        uint64_t r[2];                                                                         \
        __asm__ volatile("movdqu %1, %%xmm0\n movdqu %2, %%xmm1\n" text "\n movdqu %%xmm0, %0" \
                         : "=m"(r)                                                             \
                         : "m"(data), "m"(select)                                              \
                         : "xmm0", "xmm1");                                                    \
        check(text " low", r[0], low##ull);                                                    \
        check(text " high", r[1], high##ull);                                                  \
    } while (0)

int main(void)
{
    static const uint64_t data[2] = {0xa7a6a5a4a3a2a1a0ull, 0xafaeadacabaaa9a8ull};
    static const uint64_t select[2] = {0x08ff017f1a80000full, 0x0203040506070e09ull};
    uint64_t mmx;

    RUN("pshuflw $0x50, %%xmm0, %%xmm0", 0xa3a2a3a2a1a0a1a0, 0xafaeadacabaaa9a8);
    RUN("pshufhw $0xfa, %%xmm0, %%xmm0", 0xa7a6a5a4a3a2a1a0, 0xafaeafaeadacadac);
    RUN("shufps $0x1b, %%xmm0, %%xmm0", 0xabaaa9a8afaeadac, 0xa3a2a1a0a7a6a5a4);
    RUN("punpcklbw %%xmm0, %%xmm0", 0xa3a3a2a2a1a1a0a0, 0xa7a7a6a6a5a5a4a4);
    RUN("palignr $3, %%xmm0, %%xmm0", 0xaaa9a8a7a6a5a4a3, 0xa2a1a0afaeadacab);
    RUN("palignr $21, %%xmm1, %%xmm0", 0xacabaaa9a8a7a6a5, 0x0000000000afaead);
    RUN("palignr $32, %%xmm1, %%xmm0", 0, 0);
    RUN("pshufb %%xmm1, %%xmm0", 0xa800a1afaa00a0af, 0xa2a3a4a5a6a7aea9);
    RUN("movdqa %%xmm1, %%xmm0\n pshufb %%xmm0, %%xmm0", 0x0900000207000f02, 0x801a7f01ff08030e);

    __asm__ volatile("movq %1, %%mm0\n pshufb %2, %%mm0\n movq %%mm0, %0\n emms"
                     : "=m"(mmx)
                     : "m"(data), "m"(select)
                     : "mm0");
    check("MMX pshufb uses three index bits", mmx, 0xa000a1a7a200a0a7ull);
    return failed;
}
