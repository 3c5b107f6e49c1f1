/* Between encodings and numbers: classes, NaNs, unpacking and rounding.
 *
 * This and arithmetic.h are compiled once for each width of significand. The file that includes them first defines
 * `Word`, an unsigned type that holds an encoding; `Pair`, of a high and a low Word; and `leading_zeros`, `multiply`
 * and `divide` on those. Formats are constants, so inlining specialises each function to one. */
#pragma once

#include "cpu/float/float.h"
#include "decode/basics.h"

#define INLINE ALWAYS_INLINE
#define RARE static __attribute__((noinline, unused))

enum { WORD_BITS = 8 * sizeof(Word) };

typedef struct {
    int exponent_bits, fraction_bits;
    int spare_bits; /* at the low end of the fraction, which rounding leaves zero */
    bool reports_rounding;
} Format;

#define BINARY16 ((Format){5, 10, 0, false})
#define BINARY32 ((Format){8, 23, 0, false})
#define BINARY64 ((Format){11, 52, 0, false})
#define BINARY128 ((Format){15, 112, 0, false})

/* A finite number other than zero. The significand's top bit is set and is worth 2^exponent. Its lowest bit is sticky:
 * it also stands for any that were lost below it. */
typedef struct {
    Word significand;
    int exponent;
    bool negative;
} Number;

INLINE Word bit(int position)
{
    return (Word)1 << position;
}

INLINE int bias(Format f)
{
    return (1 << (f.exponent_bits - 1)) - 1;
}

INLINE Word sign_bit(Format f, bool negative)
{
    return negative * bit(f.exponent_bits + f.fraction_bits);
}

INLINE Word infinity(Format f)
{
    return sign_bit(f, true) - bit(f.fraction_bits);
}

INLINE Word quiet_bit(Format f)
{
    return bit(f.fraction_bits - 1);
}

INLINE Word magnitude(Format f, Word a)
{
    return a & (sign_bit(f, true) - 1);
}

INLINE bool is_negative(Format f, Word a)
{
    return (a & sign_bit(f, true)) != 0;
}

INLINE bool is_zero(Format f, Word a)
{
    return magnitude(f, a) == 0;
}

INLINE bool is_denormal(Format f, Word a)
{
    return __builtin_expect(magnitude(f, a) - 1 < bit(f.fraction_bits) - 1, false);
}

INLINE bool is_infinite(Format f, Word a)
{
    return magnitude(f, a) == infinity(f);
}

INLINE bool is_nan(Format f, Word a)
{
    return magnitude(f, a) > infinity(f);
}

INLINE bool is_signalling(Format f, Word a)
{
    return is_nan(f, a) && !(a & quiet_bit(f));
}

/* Zero, infinite or a NaN: all that a Number cannot hold. */
INLINE bool is_special(Format f, Word a)
{
    return __builtin_expect(magnitude(f, a) - 1 >= infinity(f) - 1, false);
}

INLINE Word operand(const FloatEnv *env, Format f, Word a)
{
    if (__builtin_expect(env->flush & FLOAT_FLUSH_OPERANDS, false) && is_denormal(f, a))
        return sign_bit(f, is_negative(f, a));
    return a;
}

/* A denormal is reported only by an operation that meets no NaN, is valid and does not divide by zero. */
INLINE void report_denormal(FloatEnv *env, Format f, Word a)
{
    if (is_denormal(f, a) && env->policy.reports_denormals)
        env->flags |= FLOAT_DENORMAL;
}

/* The result of an invalid operation on operands that are not NaNs. */
INLINE Word invalid(FloatEnv *env, Format f)
{
    env->flags |= FLOAT_INVALID;
    if (env->policy.nan_rule == FLOAT_NAN_FIRST)
        return sign_bit(f, true) | infinity(f) | quiet_bit(f);
    return sign_bit(f, true) - 1;
}

/* The result when an operand is a NaN. An operation with fewer than three passes zeros. */
RARE Word propagate_nan(FloatEnv *env, Format f, Word a, Word b, Word c)
{
    bool signalling = is_signalling(f, a) || is_signalling(f, b) || is_signalling(f, c);
    Word chosen;

    if (env->policy.nan_rule == FLOAT_NAN_FIRST)
        chosen = is_nan(f, a) ? a : is_nan(f, b) ? b : c;
    else if (signalling)
        chosen = is_signalling(f, c) ? c : is_signalling(f, b) ? b : a;
    else
        chosen = is_nan(f, c) ? c : is_nan(f, b) ? b : a;
    if (signalling)
        env->flags |= FLOAT_INVALID;
    return chosen | quiet_bit(f);
}

INLINE Word shift_right_sticky(Word a, int count)
{
    count = count < WORD_BITS ? count : WORD_BITS - 1;
    return a >> count | (a >> count << count != a);
}

/* `exponent` is that of the top bit of `significand`, which must not be zero. */
INLINE Number normalise(bool negative, int exponent, Word significand)
{
    int shift = leading_zeros(significand);

    return (Number){significand << shift, exponent - shift, negative};
}

/* The same, when one of the top two bits is set. */
INLINE Number normalise_once(bool negative, int exponent, Word significand)
{
    int shift = (int)(~significand >> (WORD_BITS - 1));

    return (Number){significand << shift, exponent - shift, negative};
}

/* `a` is not special. */
INLINE Number unpack(Format f, Word a)
{
    int field = (int)(magnitude(f, a) >> f.fraction_bits);
    Word fraction = a << (WORD_BITS - 1 - f.fraction_bits);

    if (__builtin_expect(field == 0, false))
        return normalise(is_negative(f, a), 1 - bias(f), fraction);
    return (Number){fraction | bit(WORD_BITS - 1), field - bias(f), is_negative(f, a)};
}

/* The same, for an operation that reports denormals. */
INLINE Number consume(FloatEnv *env, Format f, Word a)
{
    if (__builtin_expect(magnitude(f, a) >> f.fraction_bits == 0, false))
        report_denormal(env, f, a);
    return unpack(f, a);
}

INLINE bool rounds_outward(FloatRounding rounding, bool negative)
{
    return rounding == (negative ? FLOAT_DOWN : FLOAT_UP);
}

/* The bits of a significand that the format has no room for. */
INLINE Word excess(Format f, Word significand)
{
    return significand & (bit(WORD_BITS - 1 - f.fraction_bits + f.spare_bits) - 1);
}

/* The other bits, rounded. They may carry into one more. */
INLINE Word round_significand(const FloatEnv *env, Format f, Number n)
{
    int dropped = WORD_BITS - 1 - f.fraction_bits + f.spare_bits;
    Word kept = n.significand >> dropped;
    Word increment = bit(dropped - 1) - 1 + (kept & 1);

    if (__builtin_expect(env->rounding != FLOAT_NEAREST, false))
        increment = rounds_outward(env->rounding, n.negative) ? bit(dropped) - 1 : 0;
    return (kept + ((excess(f, n.significand) + increment) >> dropped)) << f.spare_bits;
}

INLINE void report_rounding(FloatEnv *env, Format f, bool up)
{
    env->flags |= f.reports_rounding && up ? FLOAT_ROUNDED_UP : 0;
}

/* The leading bit, and any carry out of it, are added into the exponent field. */
INLINE Word pack_in_range(FloatEnv *env, Format f, Number n)
{
    Word field = (Word)(unsigned)(n.exponent + bias(f) - 1) << f.fraction_bits;
    Word rounded = round_significand(env, f, n);

    report_rounding(env, f, rounded > n.significand >> (WORD_BITS - 1 - f.fraction_bits));
    env->flags |= excess(f, n.significand) ? FLOAT_INEXACT : 0;
    return sign_bit(f, n.negative) | (field + rounded);
}

INLINE Word pack_wrapped(FloatEnv *env, Format f, Number n, bool tiny)
{
    n.exponent += (tiny ? 3 : -3) * (1 << (f.exponent_bits - 2));
    env->flags |= tiny ? FLOAT_TINY | FLOAT_UNDERFLOW : FLOAT_OVERFLOW;
    /* What a narrowing conversion leaves out of range is never delivered, and only its flags matter. */
    if (f.exponent_bits < BINARY128.exponent_bits || (n.exponent > -bias(f) && n.exponent <= bias(f)))
        return pack_in_range(env, f, n);
    env->flags |= FLOAT_INEXACT;
    report_rounding(env, f, !tiny);
    return sign_bit(f, n.negative) | (tiny ? 0 : infinity(f));
}

RARE Word pack_near_limits(FloatEnv *env, Format f, Number n)
{
    int least = 1 - bias(f);
    int rounded_exponent = n.exponent + (int)(round_significand(env, f, n) >> (f.fraction_bits + 1));
    bool tiny = (env->policy.tiny_before_rounding ? n.exponent : rounded_exponent) < least;

    if (env->wraps & (tiny ? FLOAT_UNDERFLOW : rounded_exponent > bias(f) ? FLOAT_OVERFLOW : 0))
        return pack_wrapped(env, f, n, tiny);
    if (tiny && env->flush & FLOAT_FLUSH_RESULTS) {
        env->flags |= FLOAT_TINY | FLOAT_UNDERFLOW | FLOAT_INEXACT;
        return sign_bit(f, n.negative);
    }
    if (rounded_exponent > bias(f)) {
        bool infinite = env->rounding == FLOAT_NEAREST || rounds_outward(env->rounding, n.negative);

        env->flags |= FLOAT_OVERFLOW | FLOAT_INEXACT;
        report_rounding(env, f, infinite);
        return sign_bit(f, n.negative) | (infinite ? infinity(f) : infinity(f) - bit(f.spare_bits));
    }
    if (n.exponent < least) {
        n.significand = shift_right_sticky(n.significand, least - n.exponent);
        n.exponent = least;
        if (tiny)
            env->flags |= excess(f, n.significand) ? FLOAT_TINY | FLOAT_UNDERFLOW : FLOAT_TINY;
    }
    return pack_in_range(env, f, n);
}

/* Rounds a number to the format. Every finite result but an exact zero passes through here. */
INLINE Word pack(FloatEnv *env, Format f, Number n)
{
    if (__builtin_expect(n.exponent <= -bias(f) || n.exponent >= bias(f), false))
        return pack_near_limits(env, f, n);
    return pack_in_range(env, f, n);
}
