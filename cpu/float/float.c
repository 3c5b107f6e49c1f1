/* The arithmetic on 64-bit words, and the choice of a specialisation for each format. */
#include "cpu/float/float.h"

#include "cpu/float/wide.h"

typedef uint64_t Word;

typedef struct {
    Word high, low;
} Pair;

static inline int leading_zeros(Word a)
{
    return __builtin_clzll(a);
}

static inline Pair multiply(Word a, Word b)
{
    FloatBits exact = (FloatBits)a * b;

    return (Pair){(Word)(exact >> 64), (Word)exact};
}

/* high * 2^64 / divisor. The divisor is the larger. */
static inline Word divide(Word high, Word divisor)
{
    return (Word)(((FloatBits)high << 64) / divisor);
}

#include "cpu/float/arithmetic.h"

#define SPECIALISE(operation, env, format, ...)                     \
    ((format) == FLOAT_64   ? operation(env, BINARY64, __VA_ARGS__) \
     : (format) == FLOAT_32 ? operation(env, BINARY32, __VA_ARGS__) \
                            : wide_##operation(env, __VA_ARGS__))

FloatBits float_add(FloatEnv *env, FloatFormat format, FloatBits a, FloatBits b)
{
    return SPECIALISE(sum, env, format, a, b, false, 0);
}

FloatBits float_sub(FloatEnv *env, FloatFormat format, FloatBits a, FloatBits b)
{
    return SPECIALISE(sum, env, format, a, b, true, 0);
}

FloatBits float_half_sum(FloatEnv *env, FloatFormat format, FloatBits a, FloatBits b)
{
    return SPECIALISE(sum, env, format, a, b, false, -1);
}

FloatBits float_mul(FloatEnv *env, FloatFormat format, FloatBits a, FloatBits b)
{
    return SPECIALISE(product, env, format, a, b);
}

FloatBits float_div(FloatEnv *env, FloatFormat format, FloatBits a, FloatBits b)
{
    return SPECIALISE(quotient, env, format, a, b);
}

FloatBits float_sqrt(FloatEnv *env, FloatFormat format, FloatBits a)
{
    return SPECIALISE(square_root, env, format, a);
}

FloatBits float_fma(FloatEnv *env, FloatFormat format, FloatBits a, FloatBits b, FloatBits c, unsigned negate)
{
    return SPECIALISE(fused, env, format, a, b, c, negate);
}

FloatOrder float_compare(FloatEnv *env, FloatFormat format, FloatBits a, FloatBits b, bool signalling)
{
    return SPECIALISE(order, env, format, a, b, signalling);
}

FloatBits float_convert(FloatEnv *env, FloatFormat to, FloatFormat from, FloatBits a)
{
    if (to == FLOAT_64 && from == FLOAT_32)
        return convert(env, BINARY64, BINARY32, a);
    if (to == FLOAT_32 && from == FLOAT_64)
        return convert(env, BINARY32, BINARY64, a);
    if (to != FLOAT_16 && from != FLOAT_16)
        return wide_convert(env, to, from, a);

    FloatEnv half = *env;

    half.flush &= to == FLOAT_16 ? FLOAT_FLUSH_OPERANDS : 0;
    half.policy.reports_denormals &= to == FLOAT_16;

    FloatBits result = wide_convert(&half, to, from, a);

    env->flags = half.flags;
    return result;
}

FloatBits float_from_int(FloatEnv *env, FloatFormat format, int64_t a)
{
    return SPECIALISE(from_integer, env, format, a);
}

int64_t float_to_int(FloatEnv *env, FloatFormat format, FloatBits a, unsigned bits)
{
    return SPECIALISE(to_integer, env, format, a, bits, FLOAT_TO_ZERO);
}

int64_t float_round_to_int(FloatEnv *env, FloatFormat format, FloatBits a, unsigned bits)
{
    return SPECIALISE(to_integer, env, format, a, bits, env->rounding);
}

FloatBits float_round(FloatEnv *env, FloatFormat format, FloatBits a)
{
    return SPECIALISE(integral, env, format, a);
}

FloatBits float_operand(const FloatEnv *env, FloatFormat format, FloatBits a)
{
    return SPECIALISE(operand, env, format, a);
}
