/* Runs a few instructions between loading and storing all that the FPU's tests look at. */
#pragma once

#include "check.h"

#include <stddef.h>

/* Lane 0 is the most significant. */
typedef union {
    float s;
    double d;
    long double q;
    int32_t i;
    int64_t x;
    uint64_t words[2];
    uint8_t u8[8];
    int8_t s8[8];
    uint16_t u16[4];
    int16_t s16[4];
    uint32_t u32[2];
    int32_t s32[2];
} Value;

typedef struct {
    Value a, b, c, d;  /* %f0, %f4, %f8 and %f12 */
    uint64_t x, y, z;  /* %o3, %o4 and %o5 */
    uint64_t fsr, gsr; /* the registers are cleared afterwards */
    uint64_t ccr, fprs;
} State;

enum { NX = 1, DZ = 2, UF = 4, OF = 8, NV = 16 };
enum { NEAREST, TO_ZERO, UP, DOWN };
enum { AEXC_SHIFT = 5, TEM_SHIFT = 23, RD_SHIFT = 30, IRND_SHIFT = 25, GSR_IM = 1 << 27 };
enum { DL = 1, DU = 2, FEF = 4 };

/* Enough for the JIT to take an interest. */
enum { ROUNDS = 300 };

#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline int fcc_shift(int number)
{
    return number ? 30 + 2 * number : 10;
}

/* The jump to a register puts the reading of FSR in another block, which cannot know what ran last. */
#define RUNNER(name, text)                                                                 \
    void name(State *state);                                                               \
    __asm__(".pushsection .text\n .align 4\n" #name ":\n"                                  \
            ".irp n, 0, 2, 4, 6, 8, 10, 12, 14\n ldd [%o0 + 4 * \\n], %f\\n\n .endr\n"     \
            "ldx [%o0 + 64], %o3\n ldx [%o0 + 72], %o4\n ldx [%o0 + 80], %o5\n"            \
            "ldx [%o0 + 88], %fsr\n ldx [%o0 + 96], %g1\n wr %g1, 0, %gsr\n"               \
            "ldx [%o0 + 104], %g1\n wr %g1, 0, %ccr\n wr %g0, 4, %fprs\n" text "\n"        \
            "rd %pc, %g1\n jmp %g1 + 12\n nop\n"                                           \
            "rd %fprs, %g1\n stx %g1, [%o0 + 112]\n rd %ccr, %g1\n stx %g1, [%o0 + 104]\n" \
            "stx %fsr, [%o0 + 88]\n rd %gsr, %g1\n stx %g1, [%o0 + 96]\n"                  \
            "stx %o5, [%o0 + 80]\n std %f12, [%o0 + 48]\n std %f14, [%o0 + 56]\n"          \
            "stx %g0, [%o0 + 64]\n ldx [%o0 + 64], %fsr\n stx %o3, [%o0 + 64]\n"           \
            "retl\n wr %g0, 0, %gsr\n .popsection");

_Static_assert(offsetof(State, x) == 64 && offsetof(State, fprs) == 112, "RUNNER knows the layout");

static inline void check_part(const char *name, const char *part, uint64_t got, uint64_t want)
{
    if (got != want)
        printf("%s, ", name);
    check(part, got, want);
}

/* Returns whether all was as wanted. */
static inline int check_state(const char *name, const State *got, const State *want)
{
    int failed_before = failed;

    failed = 0;
    check_part(name, "%f12", got->d.words[0], want->d.words[0]);
    check_part(name, "%f14", got->d.words[1], want->d.words[1]);
    check_part(name, "%o5", got->z, want->z);
    check_part(name, "%fsr", got->fsr, want->fsr);
    check_part(name, "%gsr", got->gsr, want->gsr);
    check_part(name, "%ccr", got->ccr, want->ccr);

    int same = !failed;

    failed |= failed_before;
    return same;
}

/* A xorshift generator. */
static inline uint64_t random_word(void)
{
    static uint64_t seed = 0x2545f4914f6cdd1d;

    seed ^= seed << 13;
    seed ^= seed >> 7;
    return seed ^= seed << 17;
}
