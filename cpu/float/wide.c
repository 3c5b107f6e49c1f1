/* The arithmetic on 128-bit words. */
#include "cpu/float/wide.h"

typedef FloatBits Word;

typedef struct {
    Word high, low;
} Pair;

static inline int leading_zeros(Word a)
{
    return a >> 64 ? __builtin_clzll((uint64_t)(a >> 64)) : 64 + __builtin_clzll((uint64_t)a);
}

static inline Pair multiply(Word a, Word b)
{
    Word low = (Word)(uint64_t)a * (uint64_t)b;
    Word first = (a >> 64) * (uint64_t)b + (low >> 64);
    Word second = (b >> 64) * (uint64_t)a + (uint64_t)first;

    return (Pair){(a >> 64) * (b >> 64) + (first >> 64) + (second >> 64), second << 64 | (uint64_t)low};
}

/* One 64-bit digit of a long division, by Knuth's algorithm D: guessed from the divisor's top half, then corrected. */
static inline uint64_t divide_step(Word *remainder, Word divisor)
{
    uint64_t top = (uint64_t)(divisor >> 64);
    uint64_t digit = *remainder >> 64 >= top ? UINT64_MAX : (uint64_t)(*remainder / top);
    Word rest = *remainder - (Word)digit * top;

    for (; rest >> 64 == 0 && (Word)digit * (uint64_t)divisor > rest << 64; rest += top)
        digit--;
    *remainder = (*remainder << 64) - digit * divisor;
    return digit;
}

/* high * 2^128 / divisor. The divisor is the larger, and its top bit is set. */
static inline Word divide(Word high, Word divisor)
{
    Word first = divide_step(&high, divisor);

    return first << 64 | divide_step(&high, divisor);
}

#include "cpu/float/arithmetic.h"

FloatBits wide_sum(FloatEnv *env, FloatBits a, FloatBits b, bool subtract, int scale)
{
    return sum(env, BINARY128, a, b, subtract, scale);
}

FloatBits wide_product(FloatEnv *env, FloatBits a, FloatBits b)
{
    return product(env, BINARY128, a, b);
}

FloatBits wide_quotient(FloatEnv *env, FloatBits a, FloatBits b)
{
    return quotient(env, BINARY128, a, b);
}

FloatBits wide_square_root(FloatEnv *env, FloatBits a)
{
    return square_root(env, BINARY128, a);
}

FloatBits wide_fused(FloatEnv *env, FloatBits a, FloatBits b, FloatBits c, unsigned negate)
{
    return fused(env, BINARY128, a, b, c, negate);
}

FloatOrder wide_order(FloatEnv *env, FloatBits a, FloatBits b, bool signalling)
{
    return order(env, BINARY128, a, b, signalling);
}

FloatBits wide_from_integer(FloatEnv *env, int64_t a)
{
    return from_integer(env, BINARY128, a);
}

int64_t wide_to_integer(FloatEnv *env, FloatBits a, unsigned bits, FloatRounding rounding)
{
    return to_integer(env, BINARY128, a, bits, rounding);
}

FloatBits wide_integral(FloatEnv *env, FloatBits a)
{
    return integral(env, BINARY128, a);
}

FloatBits wide_operand(const FloatEnv *env, FloatBits a)
{
    return operand(env, BINARY128, a);
}

FloatBits wide_convert(FloatEnv *env, FloatFormat to, FloatFormat from, FloatBits a)
{
    const Format formats[] = {
        [FLOAT_16] = BINARY16, [FLOAT_32] = BINARY32, [FLOAT_64] = BINARY64, [FLOAT_128] = BINARY128};

    return convert(env, formats[to], formats[from], a);
}
