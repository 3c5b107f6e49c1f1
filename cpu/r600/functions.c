/* The ALU operations that are computed in C. The transcendental ones are series in double precision, rounded once, so
 * they are the same on every host. Each is free of branches, for the compiler to vectorise. */
#include <float.h>
#include <math.h>

#include "cpu/r600/helpers.h"
#include "cpu/widest.h"

enum { SIGN = INT32_MIN, INFINITE = 0x7f800000, LEAST_NORMAL = 0x00800000, QUIET = 0x00400000 };
#define DEFAULT_NAN 0xffc00000U

typedef union {
    uint32_t bits;
    float value;
} Single;

typedef union {
    uint64_t bits;
    double value;
} Double;

WIDEST_INLINE uint32_t flushed(uint32_t bits)
{
    return bits & INFINITE ? bits : bits & SIGN;
}

WIDEST_INLINE uint32_t rounded(double value)
{
    return flushed((Single){.value = (float)value}.bits);
}

WIDEST_INLINE bool is_nan(uint32_t bits)
{
    return (int32_t)(bits & ~SIGN) > INFINITE;
}

/* For a magnitude below 2^51. */
WIDEST_INLINE double nearest_whole(double value)
{
    return value + 0x1.8p52 - 0x1.8p52;
}

WIDEST_INLINE uint32_t exponential(uint32_t bits)
{
    const uint32_t most = (Single){.value = 200}.bits;
    double x = (Single){(bits & ~SIGN) > most ? (bits & SIGN) | most : flushed(bits)}.value;
    double whole = nearest_whole(x), y = (x - whole) * M_LN2, sum = 1;

#pragma GCC unroll 16
    for (int n = 13; n; n--)
        sum = 1 + sum * (y * (1.0 / n));

    double scale = (Double){(Double){.value = whole + (0x1.8p52 + 1023)}.bits << 52}.value;
    uint32_t result = rounded(sum * scale);
    return is_nan(bits) ? bits | QUIET : result;
}

WIDEST_INLINE uint32_t logarithm(uint32_t bits, uint32_t of_zero)
{
    int32_t exponent = (int32_t)(bits - (Single){.value = (float)M_SQRT1_2}.bits) >> 23;
    double fraction = (Single){bits - ((uint32_t)exponent << 23)}.value;
    double s = (fraction - 1) / (fraction + 1), sum = 0;

#pragma GCC unroll 16
    for (int n = 19; n > 0; n -= 2)
        sum = sum * (s * s) + 1.0 / n;

    uint32_t result = rounded(exponent + sum * s * (2 / M_LN2));
    result = bits == INFINITE ? bits : result;
    result = bits & SIGN ? DEFAULT_NAN : result;
    result = bits & INFINITE ? result : of_zero;
    return is_nan(bits) ? bits | QUIET : result;
}

/* Of an angle in units of `turn`. */
WIDEST_INLINE uint32_t sine(uint32_t bits, double turn, bool is_cosine)
{
    const uint32_t most = (Single){.value = 0x1p40F}.bits;
    double x = (Single){(bits & ~SIGN) > most ? most : flushed(bits)}.value / turn, sum = 1;

    x -= nearest_whole(x);

    /* The distance from the nearest zero. */
    double y = 2 * M_PI * (is_cosine ? 0.25 - fabs(x) : copysign(fabs(x) < 0.5 - fabs(x) ? fabs(x) : 0.5 - fabs(x), x));
#pragma GCC unroll 16
    for (int n = 18; n; n -= 2)
        sum = 1 - sum * (y * y * (1.0 / (n * (n + 1))));

    uint32_t result = rounded(sum * y);
    result = is_cosine || bits & INFINITE ? result : bits & SIGN;
    result = (bits & ~SIGN) == INFINITE ? DEFAULT_NAN : result;
    return is_nan(bits) ? bits | QUIET : result;
}

WIDEST_INLINE uint32_t count_ones(uint32_t x)
{
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    return ((x + (x >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

WIDEST_INLINE uint32_t find_highest(uint32_t x)
{
#pragma GCC unroll 5
    for (int shift = 1; shift < 32; shift *= 2)
        x |= x >> shift;
    return x ? count_ones(~x) : UINT32_MAX;
}

WIDEST_INLINE uint32_t reverse(uint32_t x)
{
    x = (x >> 1 & 0x55555555) | (x & 0x55555555) << 1;
    x = (x >> 2 & 0x33333333) | (x & 0x33333333) << 2;
    return __builtin_bswap32((x >> 4 & 0x0f0f0f0f) | (x & 0x0f0f0f0f) << 4);
}

WIDEST_INLINE void compute_slice(R600Function function, uint32_t *restrict to, const uint32_t *restrict from)
{
    const double turn = function.in_radians ? 2 * M_PI : 1;

#define EACH(expression)                    \
    for (int i = 0; i < SLICE_LANES; i++) { \
        uint32_t x = from[i];               \
        to[i] = (expression);               \
    }                                       \
    break
    switch (function.op) {
    case R600_ALU_EXP_IEEE: EACH(exponential(x));
    case R600_ALU_LOG_IEEE: EACH(logarithm(x, (Single){.value = -INFINITY}.bits));
    case R600_ALU_LOG_CLAMPED: EACH(logarithm(x, (Single){.value = -FLT_MAX}.bits));
    case R600_ALU_SIN: EACH(sine(x, turn, false));
    case R600_ALU_COS: EACH(sine(x, turn, true));
    case R600_ALU_BCNT_INT: EACH(count_ones(x));
    case R600_ALU_FFBH_UINT: EACH(find_highest(x));
    case R600_ALU_FFBH_INT: EACH(find_highest(x & SIGN ? ~x : x));
    case R600_ALU_FFBL_INT: EACH(x ? count_ones(~x & (x - 1)) : UINT32_MAX);
    default: EACH(reverse(x));
    }
#undef EACH
}

FOR_WIDEST_HOST static uint64_t compute(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t unused)
{
    R600Lanes *file = r600_file((R600Cpu *)cpu);
    R600Function function = {word};

    (void)unused;
    for (unsigned first = 0; first < R600_LANES; first += SLICE_LANES)
        if ((uint8_t)(mask >> first))
            compute_slice(function, &file[function.to].lane[first], &file[function.from].lane[first]);
    return 0;
}

const IrHelper r600_compute = {"compute", compute};
