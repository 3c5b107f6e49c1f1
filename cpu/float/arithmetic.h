/* Each operation, for any format. encoding.h says what the file that includes this must define. */
#pragma once

#include "cpu/float/encoding.h"

/* The sum of opposite numbers. */
INLINE Word cancelled(const FloatEnv *env, Format f)
{
    return sign_bit(f, env->rounding == FLOAT_DOWN);
}

INLINE Word pack_scaled(FloatEnv *env, Format f, Number n, int scale)
{
    n.exponent += scale;
    return pack(env, f, n);
}

/* Neither is a NaN, and `large` has at least the magnitude of `small`. */
INLINE Word add_special(FloatEnv *env, Format f, Word large, Word small, int scale)
{
    bool opposite = (large ^ small) == sign_bit(f, true);

    report_denormal(env, f, small);
    if (is_infinite(f, large))
        return opposite ? invalid(env, f) : large;
    if (is_zero(f, large))
        return opposite ? cancelled(env, f) : large;
    return pack_scaled(env, f, consume(env, f, large), scale);
}

/* (a + b) * 2^scale, or the same of a - b. Signs and sizes are hard to predict, so nothing branches on them. */
INLINE Word sum(FloatEnv *env, Format f, Word a, Word b, bool subtract, int scale)
{
    a = operand(env, f, a);
    b = operand(env, f, b);

    Word addend = b ^ sign_bit(f, subtract);
    Word swap = (a ^ addend) & -(Word)(magnitude(f, a) < magnitude(f, b));
    Word large = a ^ swap;
    Word small = addend ^ swap;

    if (is_special(f, large) || is_special(f, small))
        return is_nan(f, large) ? propagate_nan(env, f, a, b, 0) : add_special(env, f, large, small, scale);

    Number x = consume(env, f, large);
    Number y = consume(env, f, small);
    Word aligned = shift_right_sticky(y.significand, x.exponent - y.exponent + 1);
    Word negate = -(Word)is_negative(f, a ^ addend);
    Word total = (x.significand >> 1) + ((aligned ^ negate) - negate);

    if (total == 0)
        return cancelled(env, f);
    return pack_scaled(env, f, normalise(x.negative, x.exponent + 1, total), scale);
}

INLINE bool is_zero_times_infinity(Format f, Word a, Word b)
{
    return (is_zero(f, a) && is_infinite(f, b)) || (is_infinite(f, a) && is_zero(f, b));
}

INLINE Word product(FloatEnv *env, Format f, Word a, Word b)
{
    bool negative = is_negative(f, a ^ b);

    a = operand(env, f, a);
    b = operand(env, f, b);
    if (is_special(f, a) || is_special(f, b)) {
        if (is_nan(f, a) || is_nan(f, b))
            return propagate_nan(env, f, a, b, 0);
        if (is_zero_times_infinity(f, a, b))
            return invalid(env, f);
        report_denormal(env, f, a);
        report_denormal(env, f, b);
        return sign_bit(f, negative) | (is_zero(f, a) || is_zero(f, b) ? 0 : infinity(f));
    }

    Number x = consume(env, f, a);
    Number y = consume(env, f, b);
    Pair exact = multiply(x.significand, y.significand);

    return pack(env, f, normalise_once(negative, x.exponent + y.exponent + 1, exact.high | (exact.low != 0)));
}

INLINE Word quotient(FloatEnv *env, Format f, Word a, Word b)
{
    bool negative = is_negative(f, a ^ b);

    a = operand(env, f, a);
    b = operand(env, f, b);
    if (is_special(f, a) || is_special(f, b)) {
        if (is_nan(f, a) || is_nan(f, b))
            return propagate_nan(env, f, a, b, 0);
        if (magnitude(f, a) == magnitude(f, b))
            return invalid(env, f);
        if (!is_zero(f, b))
            report_denormal(env, f, is_special(f, a) ? b : a);
        if (is_zero(f, a) || is_infinite(f, b))
            return sign_bit(f, negative);
        if (!is_infinite(f, a))
            env->flags |= FLOAT_DIVIDE_BY_ZERO;
        return sign_bit(f, negative) | infinity(f);
    }

    Number x = consume(env, f, a);
    Number y = consume(env, f, b);
    Word whole = divide(x.significand >> 1, y.significand);
    bool remainder = whole * y.significand != 0; /* the dividend's low word is zero */

    return pack(env, f, normalise_once(negative, x.exponent - y.exponent, whole | remainder));
}

/* The root of m, or of 2m, with an error far below the format's last place. m is from 1 to 2, with one integer bit; the
 * root has three. A parabola gives the reciprocal root to 8 bits, and each of Goldschmidt's steps doubles them. */
INLINE Word estimate_root(Format f, Word m, bool doubled)
{
    static const uint32_t parabolas[2][3] = {{3392260853, 1568781408, 317160381}, {2398690653, 1109295972, 224266256}};
    const uint32_t *terms = parabolas[doubled];
    uint64_t x = (uint64_t)(m >> (WORD_BITS - 32));
    Word reciprocal = (Word)(terms[0] - ((terms[1] - (terms[2] * x >> 31)) * x >> 31)) << (WORD_BITS - 32);
    Word root = multiply(m >> !doubled, reciprocal).high;

#pragma GCC unroll 4
    for (int bits = 8; bits < f.fraction_bits + 4; bits *= 2) {
        Word factor = (3 * bit(WORD_BITS - 4) - multiply(root, reciprocal).high) << 2;

        root = multiply(root, factor).high << 1;
        reciprocal = multiply(reciprocal, factor).high << 1;
    }
    return root;
}

INLINE Word square_root(FloatEnv *env, Format f, Word a)
{
    a = operand(env, f, a);
    if (is_special(f, a) || is_negative(f, a)) {
        if (is_nan(f, a))
            return propagate_nan(env, f, a, 0, 0);
        return is_zero(f, a) || !is_negative(f, a) ? a : invalid(env, f);
    }

    /* As integers: the root has one bit more than the format, and only the radicand's low word matters. */
    Number x = consume(env, f, a);
    bool doubled = x.exponent & 1;
    int places = f.fraction_bits + 1;
    Word radicand = x.significand >> (WORD_BITS - places) << (places + 1 + doubled);
    Word root = (estimate_root(f, x.significand, doubled) + bit(WORD_BITS - 4 - places)) >> (WORD_BITS - 3 - places);
    Word remainder = radicand - root * root;

    /* The estimate was rounded to nearest, so it is the root's floor or one more. */
    root -= remainder >> (WORD_BITS - 1);
    return pack(env, f, (Number){root << (WORD_BITS - 1 - places) | (remainder != 0), x.exponent >> 1, false});
}

INLINE Pair pair_shift_right_sticky(Pair a, int count)
{
    if (count >= WORD_BITS)
        return (Pair){0, shift_right_sticky(a.high, count - WORD_BITS) | (a.low != 0)};
    return (Pair){a.high >> count, a.high << 1 << (WORD_BITS - 1 - count) | shift_right_sticky(a.low, count)};
}

INLINE Pair pair_negate_if(Pair a, bool negate)
{
    return negate ? (Pair){-a.high - (a.low != 0), -a.low} : a;
}

INLINE Pair pair_add(Pair a, Pair b)
{
    return (Pair){a.high + b.high + (a.low + b.low < a.low), a.low + b.low};
}

INLINE Number pair_normalise(bool negative, int exponent, Pair a)
{
    if (a.high == 0)
        return normalise(negative, exponent - WORD_BITS, a.low);

    int shift = leading_zeros(a.high);
    Word high = a.high << shift | a.low >> 1 >> (WORD_BITS - 1 - shift);

    return (Number){high | (a.low << shift != 0), exponent - shift, negative};
}

/* One of the operands is special, and none is a NaN. */
RARE Word fused_special(FloatEnv *env, Format f, Word a, Word b, Word c)
{
    bool infinite = is_infinite(f, a) || is_infinite(f, b);

    if (is_zero_times_infinity(f, a, b) || (infinite && is_infinite(f, c) && is_negative(f, a ^ b ^ c)))
        return invalid(env, f);
    if (is_special(f, a) || is_special(f, b))
        return sum(env, f, product(env, f, a, b), c, false, 0);
    report_denormal(env, f, a);
    report_denormal(env, f, b);
    return is_zero(f, c) ? product(env, f, a, b) : c;
}

INLINE Word fused(FloatEnv *env, Format f, Word a, Word b, Word c, unsigned negate)
{
    a = operand(env, f, a);
    b = operand(env, f, b);
    c = operand(env, f, c);

    Word factor = a ^ sign_bit(f, negate & FLOAT_NEGATE_PRODUCT);
    Word addend = c ^ sign_bit(f, negate & FLOAT_NEGATE_ADDEND);

    if (is_special(f, a) || is_special(f, b) || is_special(f, c)) {
        if (!is_nan(f, a) && !is_nan(f, b) && !is_nan(f, c))
            return fused_special(env, f, factor, b, addend);
        if (is_zero_times_infinity(f, a, b) && env->policy.nan_rule == FLOAT_NAN_SECOND)
            env->flags |= FLOAT_INVALID;
        return propagate_nan(env, f, a, b, c);
    }

    /* Both terms are aligned in a pair of words, with two bits to spare for a carry and a sign. */
    Number x = consume(env, f, factor);
    Number y = consume(env, f, b);
    Number z = consume(env, f, addend);
    bool negative = x.negative != y.negative;
    int product_exponent = x.exponent + y.exponent + 1;
    int exponent = (product_exponent > z.exponent ? product_exponent : z.exponent) + 2;
    Pair first = pair_shift_right_sticky(multiply(x.significand, y.significand), exponent - product_exponent);
    Pair second = pair_shift_right_sticky((Pair){z.significand, 0}, exponent - z.exponent);
    Pair total = pair_add(first, pair_negate_if(second, negative != z.negative));
    bool reversed = total.high >> (WORD_BITS - 1);

    if ((total.high | total.low) == 0)
        return cancelled(env, f);
    return pack(env, f, pair_normalise(negative != reversed, exponent, pair_negate_if(total, reversed)));
}

/* An unsigned key that sorts as the numbers do, and is the same for both zeros. */
INLINE Word rank(Format f, Word a)
{
    Word negate = -(Word)is_negative(f, a);

    return sign_bit(f, true) + ((magnitude(f, a) ^ negate) - negate);
}

INLINE FloatOrder order(FloatEnv *env, Format f, Word a, Word b, bool signalling)
{
    if (is_nan(f, a) || is_nan(f, b)) {
        if (signalling || is_signalling(f, a) || is_signalling(f, b))
            env->flags |= FLOAT_INVALID;
        return FLOAT_UNORDERED;
    }
    a = operand(env, f, a);
    b = operand(env, f, b);
    report_denormal(env, f, a);
    report_denormal(env, f, b);
    return (rank(f, a) < rank(f, b)) * FLOAT_LESS + (rank(f, a) > rank(f, b)) * FLOAT_GREATER;
}

INLINE Word convert(FloatEnv *env, Format to, Format from, Word a)
{
    a = operand(env, from, a);
    if (!is_special(from, a))
        return pack(env, to, consume(env, from, a));

    Word sign = sign_bit(to, is_negative(from, a));

    if (!is_nan(from, a))
        return sign | (is_zero(from, a) ? 0 : infinity(to));

    /* A NaN keeps the top of its fraction. */
    Word fraction = propagate_nan(env, from, a, 0, 0) << (WORD_BITS - from.fraction_bits);

    return sign | infinity(to) | fraction >> (WORD_BITS - to.fraction_bits);
}

INLINE Word from_integer(FloatEnv *env, Format f, int64_t a)
{
    return a == 0 ? 0 : pack(env, f, normalise(a < 0, WORD_BITS - 1, a < 0 ? -(uint64_t)a : (uint64_t)a));
}

/* The magnitude of a number that has a fraction in its format, rounded to an integer. `flags` gets what that raises. */
INLINE Word round_to_whole(FloatRounding rounding, Format f, Number n, unsigned *flags)
{
    Word quarters = shift_right_sticky(n.significand, WORD_BITS - 3 - n.exponent);
    unsigned rest = quarters & 3;
    bool up = rounding == FLOAT_NEAREST ? rest + (quarters >> 2 & 1) > 2 : rest && rounds_outward(rounding, n.negative);

    *flags = (rest ? FLOAT_INEXACT : 0) | (f.reports_rounding && up ? FLOAT_ROUNDED_UP : 0);
    return (quarters >> 2) + up;
}

INLINE Word integral(FloatEnv *env, Format f, Word a)
{
    a = operand(env, f, a);
    if (is_special(f, a))
        return is_nan(f, a) ? propagate_nan(env, f, a, 0, 0) : a;

    Number x = unpack(f, a);
    unsigned flags;

    if (x.exponent >= f.fraction_bits)
        return a;

    Word whole = round_to_whole(env->rounding, f, x, &flags);

    env->flags |= flags;
    return whole ? pack(env, f, normalise(x.negative, WORD_BITS - 1, whole)) : sign_bit(f, x.negative);
}

INLINE int64_t to_integer(FloatEnv *env, Format f, Word a, unsigned bits, FloatRounding rounding)
{
    uint64_t largest = (UINT64_C(1) << (bits - 1)) - 1;
    bool negative = is_negative(f, a);

    if (is_zero(f, operand(env, f, a)))
        return 0;

    /* Infinities and NaNs unpack as numbers that are too large. */
    Number x = unpack(f, a);

    if (x.exponent < (int)bits) {
        unsigned flags = 0;
        Word whole = x.exponent >= f.fraction_bits ? x.significand >> (WORD_BITS - 1 - x.exponent)
                                                   : round_to_whole(rounding, f, x, &flags);

        if (whole <= largest + negative) {
            env->flags |= flags;
            return (int64_t)(negative ? -whole : whole);
        }
    }
    env->flags |= FLOAT_INVALID;
    return (int64_t)(negative || env->policy.nan_rule == FLOAT_NAN_FIRST ? ~largest : largest);
}
