/* The operations of arithmetic.h for the format whose significand needs more than 64 bits. Private to this folder. */
#pragma once

#include "cpu/float/float.h"

FloatBits wide_sum(FloatEnv *env, FloatBits a, FloatBits b, bool subtract, int scale);
FloatBits wide_product(FloatEnv *env, FloatBits a, FloatBits b);
FloatBits wide_quotient(FloatEnv *env, FloatBits a, FloatBits b);
FloatBits wide_square_root(FloatEnv *env, FloatBits a);
FloatBits wide_fused(FloatEnv *env, FloatBits a, FloatBits b, FloatBits c, unsigned negate);
FloatOrder wide_order(FloatEnv *env, FloatBits a, FloatBits b, bool signalling);
FloatBits wide_from_integer(FloatEnv *env, int64_t a);
int64_t wide_to_integer(FloatEnv *env, FloatBits a, unsigned bits, FloatRounding rounding);
FloatBits wide_integral(FloatEnv *env, FloatBits a);
FloatBits wide_operand(const FloatEnv *env, FloatBits a);
/* Between any two formats. */
FloatBits wide_convert(FloatEnv *env, FloatFormat to, FloatFormat from, FloatBits a);
