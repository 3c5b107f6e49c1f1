/* The arithmetic on 128-bit words. */
#include "cpu/float/wide.h"

#include "cpu/float/wide_word.h"
/* The words come first. */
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
