/* Seeded 80-bit operands, of every class and near every limit. */
#pragma once

#include "cpu/float/extended.h"
#include "tests/cpu/float/operands.h"

static inline Extended random_extended(uint64_t *seed)
{
    static const int centres[] = {0,
                                  0,
                                  EXTENDED_EXPONENT,
                                  EXTENDED_BIAS / 2,
                                  EXTENDED_BIAS + 15,
                                  EXTENDED_BIAS + 31,
                                  EXTENDED_BIAS + 61,
                                  EXTENDED_BIAS - 126,
                                  EXTENDED_BIAS + 127,
                                  EXTENDED_BIAS - 1022,
                                  EXTENDED_BIAS + 1023};
    int centre = random_below(seed, 2) ? EXTENDED_BIAS : centres[random_below(seed, sizeof centres / sizeof *centres)];
    int spread = random_below(seed, 4) ? 3 : 70;
    int exponent = centre + random_below(seed, 2 * spread + 1) - spread;

    exponent = exponent < 0 ? 0 : exponent > EXTENDED_EXPONENT ? EXTENDED_EXPONENT : exponent;

    uint64_t leading = (exponent != 0) != (random_below(seed, 40) == 0);
    return (Extended){leading << 63 | (uint64_t)random_pattern(seed, 63),
                      (uint64_t)exponent | (next_random(seed) & EXTENDED_SIGN)};
}

static inline FloatBits ulps_apart(Extended a, Extended b)
{
    FloatBits x = (FloatBits)a.sign_exponent << 63 | (a.significand & INT64_MAX);
    FloatBits y = (FloatBits)b.sign_exponent << 63 | (b.significand & INT64_MAX);

    return x > y ? x - y : y - x;
}
