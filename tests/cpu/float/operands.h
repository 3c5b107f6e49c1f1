/* Seeded operands that crowd the edges of a format, and one way to call each operation. */
#pragma once

#include <criterion/criterion.h>

#include "cpu/float/float.h"
#include "verify/random.h"

#ifndef ROUNDS
#define ROUNDS 100000
#endif

typedef enum { ADD, SUB, MUL, DIV, SQRT, FMA, FMS, FNMA, FNMS, HALF_SUM, OPERATION_COUNT } Operation;

static const int exponent_bits[] = {8, 11, 15};
static const int fraction_bits[] = {23, 52, 112};

static inline FloatBits low_bits(int count)
{
    return ((FloatBits)1 << count) - 1;
}

static inline FloatBits sign_of(FloatFormat format)
{
    return (FloatBits)1 << (exponent_bits[format] + fraction_bits[format]);
}

static inline int bias_of(FloatFormat format)
{
    return (1 << (exponent_bits[format] - 1)) - 1;
}

static inline int random_below(uint64_t *seed, int limit)
{
    return (int)(next_random(seed) % (unsigned)limit);
}

/* Runs of ones and zeros are what make ties and long carries. */
static inline FloatBits random_pattern(uint64_t *seed, int bits)
{
    FloatBits noise = (FloatBits)next_random(seed) << 64;
    FloatBits run = low_bits(random_below(seed, bits + 1));

    noise |= next_random(seed);
    switch (random_below(seed, 8)) {
    case 0: return 0;
    case 1: return low_bits(bits) - random_below(seed, 3);
    case 2: return run ^ low_bits(random_below(seed, bits + 1));
    case 3: return noise & ~run & low_bits(bits);
    case 4: return (noise | run) & low_bits(bits);
    default: return noise & low_bits(bits);
    }
}

static inline FloatBits random_float(uint64_t *seed, FloatFormat format)
{
    int bias = bias_of(format);
    int single = bias_of(FLOAT_32);
    int twice = bias_of(FLOAT_64);
    /* The ends of the range, what squares to them, and the limits of the narrower formats and of the integers. */
    const int centres[] = {0,         2 * bias + 1, bias,          bias,          bias / 2,     bias + bias / 2,
                           bias + 31, bias + 63,    bias - single, bias + single, bias - twice, bias + twice};
    int spread = random_below(seed, 2) ? 1 : fraction_bits[format] + 3;
    int centre = centres[random_below(seed, sizeof centres / sizeof *centres)];
    FloatBits field =
        (unsigned)(centre + random_below(seed, 2 * spread + 1) - spread) & low_bits(exponent_bits[format]);
    FloatBits sign = random_below(seed, 2) ? sign_of(format) : 0;

    return sign | field << fraction_bits[format] | random_pattern(seed, fraction_bits[format]);
}

static inline int64_t random_integer(uint64_t *seed)
{
    uint64_t magnitude = (uint64_t)random_pattern(seed, 1 + random_below(seed, 64));

    return (int64_t)(random_below(seed, 2) ? -magnitude : magnitude);
}

static inline FloatBits apply(FloatEnv *env, FloatFormat format, Operation operation, const FloatBits x[3])
{
    switch (operation) {
    case ADD: return float_add(env, format, x[0], x[1]);
    case SUB: return float_sub(env, format, x[0], x[1]);
    case MUL: return float_mul(env, format, x[0], x[1]);
    case DIV: return float_div(env, format, x[0], x[1]);
    case SQRT: return float_sqrt(env, format, x[0]);
    case FMA: return float_fma(env, format, x[0], x[1], x[2], 0);
    case FMS: return float_fma(env, format, x[0], x[1], x[2], FLOAT_NEGATE_ADDEND);
    case FNMA: return float_fma(env, format, x[0], x[1], x[2], FLOAT_NEGATE_PRODUCT);
    case FNMS: return float_fma(env, format, x[0], x[1], x[2], FLOAT_NEGATE_PRODUCT | FLOAT_NEGATE_ADDEND);
    default: return float_half_sum(env, format, x[0], x[1]);
    }
}

/* A third of the time the operands are related, so that they cancel or give a result that is nearly exact or tiny. */
static inline void random_operands(uint64_t *seed, FloatFormat format, Operation operation, FloatBits x[3])
{
    FloatEnv env = {0};
    FloatBits nudge = random_below(seed, 4);

    for (int i = 0; i < 3; i++)
        x[i] = random_float(seed, format);
    if (random_below(seed, 3))
        return;
    switch (operation) {
    case MUL: x[0] = float_div(&env, format, low_bits(fraction_bits[format]) + 1, x[1]) ^ nudge; break;
    case DIV: x[0] = float_mul(&env, format, x[1], x[2]) ^ nudge; break;
    case SQRT: x[0] = float_mul(&env, format, x[1], x[1]) ^ nudge; break;
    case FMA ... FNMS: x[2] = float_mul(&env, format, x[0], x[1]) ^ nudge; break;
    default: x[1] = x[0] ^ nudge ^ (x[1] & sign_of(format));
    }
}

typedef struct {
    FloatBits bits;
    unsigned flags;
} Outcome;

#define HALVES(bits) (unsigned long long)((bits) >> 64), (unsigned long long)(bits)

/* A passing Criterion assertion is slow, so only a mismatch reaches one. */
static inline void expect_outcome(const char *what, int variant, const FloatEnv *env, const FloatBits x[3], Outcome got,
                                  Outcome want)
{
    if (got.bits != want.bits || got.flags != want.flags)
        cr_assert_fail(
            "%s %d, rounding %d, of %llx:%016llx %llx:%016llx %llx:%016llx: got %llx:%016llx with flags %#x, "
            "wanted %llx:%016llx with %#x",
            what, variant, env->rounding, HALVES(x[0]), HALVES(x[1]), HALVES(x[2]), HALVES(got.bits), got.flags,
            HALVES(want.bits), want.flags);
}
