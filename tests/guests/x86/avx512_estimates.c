// targets: x86_64
// flags: -mavx512f
// native: AuthenticAMD avx512f
// vrcp14 and vrsqrt14 give the hardware's bits. The digests of their results were taken on AMD's Zen 5.
#include "avx512.h"

enum { DEFAULT = 0x1f80, FLUSHING_UP = 0xdfc0 };

/* Of `count` vectors, in which the words start at `first` and go up by `step`. */
#define DIGEST(name, mxcsr, first, step, count)                               \
    ({                                                                        \
        Words x = (first) + COUNTING * (step), y;                             \
        uint64_t digest = 0;                                                  \
        __builtin_ia32_ldmxcsr(mxcsr);                                        \
        for (int turn = 0; turn < (count); turn++, x += 16 * (step)) {        \
            __asm__ volatile(name " %1, %0" : "=v"(y) : "v"(x));              \
            for (int i = 0; i < 16; i++)                                      \
                digest = (digest ^ digest >> 29 ^ y[i]) * 0x9e3779b97f4a7c15; \
        }                                                                     \
        check("MXCSR", __builtin_ia32_stmxcsr(), mxcsr);                      \
        digest;                                                               \
    })
#define EVERY_STEP(name) DIGEST(name, DEFAULT, 0x3f800000, 128, 8192)
#define EVERY_RANGE(name, mxcsr) DIGEST(name, mxcsr, 0, 0x9e3779b1, 4096)

int main(void)
{
    check("vrcp14ps from 1 to 4", EVERY_STEP("vrcp14ps"), 0xf4f379e0efc574ca);
    check("vrsqrt14ps from 1 to 4", EVERY_STEP("vrsqrt14ps"), 0x19ef7c9161190489);
    check("vrcp14ps", EVERY_RANGE("vrcp14ps", DEFAULT), 0x3cc6d1c2e992dabe);
    check("vrcp14pd", EVERY_RANGE("vrcp14pd", DEFAULT), 0x7842b1aca10171ef);
    check("vrsqrt14ps", EVERY_RANGE("vrsqrt14ps", DEFAULT), 0x3eba6917b8c65b51);
    check("vrsqrt14pd", EVERY_RANGE("vrsqrt14pd", DEFAULT), 0x91f0dd3b7653f202);
    check("vrcp14ps, flushing", EVERY_RANGE("vrcp14ps", FLUSHING_UP), 0x7f212e1bcd4ec89d);
    check("vrsqrt14pd, flushing", EVERY_RANGE("vrsqrt14pd", FLUSHING_UP), 0xd9504cd724340a1e);
    return failed;
}
