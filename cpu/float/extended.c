/* Arithmetic and conversions in the 80-bit format. */
#include "cpu/float/extended_encoding.h"

#define QUIET (1ULL << 62)

enum { DECIMAL_DIGITS = 18 };

/* Full precision is the usual one, and gets code of its own. */
#define AT_PRECISION(operation, env, ...)                                                                \
    from_word((env)->spare_bits ? operation(env, (Format){15, 63, (env)->spare_bits, true}, __VA_ARGS__) \
                                : operation(env, BINARY79, __VA_ARGS__))

static bool signals(Extended a)
{
    FloatClass class = float80_classify(a);

    return class == FLOAT_UNSUPPORTED || (class == FLOAT_NAN && !(a.significand & QUIET));
}

Extended float80_not_a_number(FloatEnv *env, Extended a, Extended b)
{
    if (float80_classify(a) == FLOAT_UNSUPPORTED || float80_classify(b) == FLOAT_UNSUPPORTED)
        return indefinite(env);

    bool b_is_larger = b.significand > a.significand || (b.significand == a.significand && has_sign(a));
    Extended chosen = float80_is_number(a) || (!float80_is_number(b) && b_is_larger) ? b : a;

    env->flags |= signals(a) || signals(b) ? FLOAT_INVALID : 0;
    chosen.significand |= QUIET;
    return chosen;
}

Extended float80_add(FloatEnv *env, Extended a, Extended b)
{
    return AT_PRECISION(sum, env, to_word(a), to_word(b), false, 0);
}

Extended float80_sub(FloatEnv *env, Extended a, Extended b)
{
    return float80_add(env, a, (Extended){b.significand, b.sign_exponent ^ EXTENDED_SIGN});
}

Extended float80_mul(FloatEnv *env, Extended a, Extended b)
{
    return AT_PRECISION(product, env, to_word(a), to_word(b));
}

Extended float80_div(FloatEnv *env, Extended a, Extended b)
{
    return AT_PRECISION(quotient, env, to_word(a), to_word(b));
}

Extended float80_sqrt(FloatEnv *env, Extended a, Extended b)
{
    (void)b;
    return AT_PRECISION(square_root, env, to_word(a));
}

Extended float80_round(FloatEnv *env, Extended a, Extended b)
{
    (void)b;
    return from_word(integral(env, BINARY79, to_word(a)));
}

Extended float80_scale(FloatEnv *env, Extended a, Extended b)
{
    enum { AMPLE_BITS = 20 }; /* a larger scale is no further out of range */
    Word x = to_word(a);
    int scale = 0;

    if (float80_classify(b) == FLOAT_INFINITE) {
        Extended factor = has_sign(b) ? FLOAT80_ZERO : b;

        return from_word(product(env, BINARY79, x, to_word(factor)));
    }
    if (is_special(BINARY79, x))
        return a;
    if (b.significand) {
        Number y = to_number(b);

        if (y.exponent >= 0)
            scale = (int)(y.significand >> (WORD_BITS - 1 - (y.exponent < AMPLE_BITS ? y.exponent : AMPLE_BITS)));
    }
    return from_word(pack_scaled(env, BINARY79, to_number(a), has_sign(b) ? -scale : scale));
}

Extended float80_exponent(FloatEnv *env, Extended a, Extended b)
{
    (void)b;
    if (!is_special(BINARY79, to_word(a)))
        return float80_from_int(to_number(a).exponent);
    env->flags |= a.significand ? 0 : FLOAT_DIVIDE_BY_ZERO;
    return signed_infinity(!a.significand);
}

Extended float80_significand(FloatEnv *env, Extended a, Extended b)
{
    (void)b;
    return is_special(BINARY79, to_word(a)) ? a : from_number(env, (Number){to_number(a).significand, 0, has_sign(a)});
}

Float80Remainder float80_remainder(FloatEnv *env, Extended a, Extended b, bool nearest)
{
    if (float80_classify(a) == FLOAT_INFINITE || !b.significand)
        return (Float80Remainder){.value = indefinite(env)};
    if (!a.significand)
        return (Float80Remainder){.value = a};

    Number x = to_number(a), y = to_number(b);
    int distance = x.exponent - y.exponent;
    bool is_partial = distance >= 64, negative = x.negative;

    if (distance < -1 || float80_classify(b) == FLOAT_INFINITE)
        return (Float80Remainder){.value = from_number(env, x)};

    /* As integers. The divisor has a bit to spare, for a dividend that is just below it. */
    int shift = (is_partial ? 32 + distance % 32 : distance) + 1;
    Word dividend = x.significand >> (64 - shift), divisor = y.significand >> 63;
    Word whole = dividend / divisor, rest = dividend - whole * divisor;

    if (nearest && !is_partial && 2 * rest + (whole & 1) > divisor) {
        whole++;
        rest = divisor - rest;
        negative = !negative;
    }

    Extended value =
        rest ? from_number(env, normalise(negative, x.exponent + 64 - shift, rest)) : signed_zero(negative);
    return (Float80Remainder){value, is_partial, (uint64_t)whole};
}

FloatOrder float80_compare(FloatEnv *env, Extended a, Extended b, bool signalling)
{
    if (float80_classify(a) == FLOAT_UNSUPPORTED || float80_classify(b) == FLOAT_UNSUPPORTED)
        a = indefinite(env);
    return order(env, BINARY79, to_word(a), to_word(b), signalling);
}

INLINE Extended widen(Format from, Word a)
{
    Word sign = sign_bit(BINARY79, is_negative(from, a));

    if (is_zero(from, a))
        return from_word(sign);
    if (is_special(from, a))
        return from_word(sign | infinity(BINARY79) | magnitude(from, a) << (63 - from.fraction_bits));

    Number n = unpack(from, a);
    return (Extended){(uint64_t)(n.significand >> 64), (uint64_t)(n.negative << 15 | (n.exponent + EXTENDED_BIAS))};
}

Extended float80_widen(FloatFormat format, uint64_t a)
{
    return format == FLOAT_32 ? widen(BINARY32, a) : widen(BINARY64, a);
}

INLINE uint64_t narrow(FloatEnv *env, Format to, Extended a)
{
    to.reports_rounding = true;
    return (uint64_t)convert(env, to, BINARY79,
                             to_word(float80_classify(a) == FLOAT_UNSUPPORTED ? indefinite(env) : a));
}

uint64_t float80_narrow(FloatEnv *env, FloatFormat format, Extended a)
{
    return format == FLOAT_32 ? narrow(env, BINARY32, a) : narrow(env, BINARY64, a);
}

Extended float80_from_int(int64_t a)
{
    return from_word(from_integer(&(FloatEnv){0}, BINARY79, a));
}

int64_t float80_to_int(FloatEnv *env, Extended a, unsigned bits)
{
    return to_integer(env, BINARY79, to_word(float80_is_number(a) ? a : FLOAT80_INDEFINITE), bits, env->rounding);
}

/* A digit above 9 counts for what it is worth. */
Extended float80_from_decimal(Extended digits)
{
    Word packed = (Word)digits.sign_exponent << 64 | digits.significand;
    int64_t whole = 0;

    for (int i = DECIMAL_DIGITS; i--;)
        whole = 10 * whole + (int64_t)(packed >> 4 * i & 15);

    Extended result = float80_from_int(whole);
    result.sign_exponent |= digits.sign_exponent & EXTENDED_SIGN;
    return result;
}

Extended float80_to_decimal(FloatEnv *env, Extended a)
{
    FloatEnv trial = *env;
    int64_t whole = float80_to_int(&trial, a, 64);
    uint64_t rest = whole < 0 ? -(uint64_t)whole : (uint64_t)whole;
    Word packed = 0;

    for (int i = 0; i < DECIMAL_DIGITS; i++, rest /= 10)
        packed |= (Word)(rest % 10) << 4 * i;
    if (rest)
        return indefinite(env);
    *env = trial;
    return (Extended){(uint64_t)packed, (uint64_t)(packed >> 64) | (a.sign_exponent & EXTENDED_SIGN)};
}
