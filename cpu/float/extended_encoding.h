/* The 80-bit format as the shared arithmetic sees it: without its leading bit, in 79 bits. Private to this folder. */
#pragma once

#include "cpu/float/extended.h"
#include "cpu/float/wide_word.h"
/* The words come first. */
#include "cpu/float/arithmetic.h"

#define BINARY79 ((Format){15, 63, 0, true})

/* A denormal with its leading bit set is worth the same as with an exponent of 1. */
INLINE Word to_word(Extended a)
{
    uint64_t high = a.sign_exponent | ((a.sign_exponent & EXTENDED_EXPONENT) == 0 && a.significand >> 63);

    return (Word)high << 63 | (a.significand & INT64_MAX);
}

INLINE Extended from_word(Word a)
{
    uint64_t high = (uint64_t)(a >> 63);

    return (Extended){((uint64_t)a & INT64_MAX) | (uint64_t)((high & EXTENDED_EXPONENT) != 0) << 63, high};
}

INLINE bool has_sign(Extended a)
{
    return a.sign_exponent & EXTENDED_SIGN;
}

INLINE Number to_number(Extended a)
{
    return unpack(BINARY79, to_word(a));
}

INLINE Extended from_number(FloatEnv *env, Number n)
{
    return from_word(pack(env, BINARY79, n));
}

INLINE Extended signed_zero(bool negative)
{
    return from_word(sign_bit(BINARY79, negative));
}

INLINE Extended signed_infinity(bool negative)
{
    return from_word(sign_bit(BINARY79, negative) | infinity(BINARY79));
}

INLINE Extended indefinite(FloatEnv *env)
{
    env->flags |= FLOAT_INVALID;
    return FLOAT80_INDEFINITE;
}
