/* The operations that take a float apart, or sort it by its class. Intel's manual defines each, for AVX-512. */
#include "cpu/ir/vector_float.h"

typedef uint64_t Word;

static inline int leading_zeros(Word a)
{
    return __builtin_clzll(a);
}

#include "cpu/float/encoding.h"

INLINE FloatFormat name_of(Format f)
{
    return f.fraction_bits == BINARY64.fraction_bits ? FLOAT_64 : FLOAT_32;
}

INLINE Word power_of_two(Format f, int exponent)
{
    return (Word)(exponent + bias(f)) << f.fraction_bits;
}

INLINE Word with_sign(Format f, Word a, bool negative)
{
    return magnitude(f, a) | sign_bit(f, negative);
}

/* An environment of which nothing is kept. */
INLINE FloatEnv aside(const FloatEnv *env, FloatRounding rounding)
{
    return (FloatEnv){.rounding = rounding, .flush = env->flush, .policy = env->policy};
}

INLINE Word scale(FloatEnv *env, Format f, Word a, Word b)
{
    enum { PAST_ANY_RANGE = 12 }; /* as a power of two */

    /* An infinite scale wins over a quiet NaN. */
    if (is_nan(f, a) && !is_signalling(f, a) && is_infinite(f, b))
        return is_negative(f, b) ? 0 : infinity(f);
    if (is_nan(f, a) || is_nan(f, b))
        return propagate_nan(env, f, a, b, 0);
    if (is_special(f, a))
        return is_infinite(f, b) && is_infinite(f, a) == is_negative(f, b) ? invalid(env, f) : a;

    Number x = consume(env, f, a);
    FloatEnv down = aside(env, FLOAT_DOWN);

    if (is_infinite(f, b))
        return with_sign(f, is_negative(f, b) ? 0 : b, x.negative);
    if (magnitude(f, b) > power_of_two(f, PAST_ANY_RANGE))
        b = with_sign(f, power_of_two(f, PAST_ANY_RANGE), is_negative(f, b));
    x.exponent += (int)float_round_to_int(&down, name_of(f), b, 32);
    return pack(env, f, x);
}

/* Rises with the number, and puts -0 below +0. By magnitude, the sign only breaks a tie. */
INLINE Word rank(Format f, Word a, bool by_magnitude)
{
    if (by_magnitude)
        return magnitude(f, a) << 1 | !is_negative(f, a);
    return is_negative(f, a) ? magnitude(f, ~a) : a | sign_bit(f, true);
}

INLINE Word range(FloatEnv *env, Format f, Word a, Word b, unsigned imm)
{
    enum { GREATEST = 1 << 0, BY_MAGNITUDE = 1 << 1 };
    Word chosen = is_nan(f, b) ? a : b;

    if (is_signalling(f, a) || is_signalling(f, b))
        return propagate_nan(env, f, is_signalling(f, a) ? a : b, 0, 0);
    if (!is_nan(f, a) && !is_nan(f, b)) {
        report_denormal(env, f, a);
        report_denormal(env, f, b);
        chosen = (rank(f, a, imm & BY_MAGNITUDE) > rank(f, b, imm & BY_MAGNITUDE)) == (imm & GREATEST) ? a : b;
    }
    return with_sign(f, chosen, (bool[]){is_negative(f, a), is_negative(f, chosen), false, true}[imm >> 2 & 3]);
}

typedef enum { QUIET_NAN, SIGNALLING_NAN, ZERO, ONE, MINUS_INFINITY, PLUS_INFINITY, NEGATIVE, POSITIVE } Token;

INLINE Token token_of(Format f, Word a)
{
    if (is_nan(f, a))
        return is_signalling(f, a) ? SIGNALLING_NAN : QUIET_NAN;
    if (is_zero(f, a))
        return ZERO;
    if (is_negative(f, a))
        return is_infinite(f, a) ? MINUS_INFINITY : NEGATIVE;
    return is_infinite(f, a) ? PLUS_INFINITY : a == power_of_two(f, 0) ? ONE : POSITIVE;
}

INLINE Word fix_up(FloatEnv *env, Format f, Word a, Word table, Word old, unsigned imm)
{
    /* The bits of imm that ask for each flag. */
    static const uint8_t divides[POSITIVE + 1] = {[ZERO] = 0x01, [ONE] = 0x04};
    static const uint8_t is_invalid[POSITIVE + 1] = {
        [ZERO] = 0x02,           [ONE] = 0x08,      [SIGNALLING_NAN] = 0x10,
        [MINUS_INFINITY] = 0x20, [NEGATIVE] = 0x40, [PLUS_INFINITY] = 0x80};
    const Word minus = sign_bit(f, true), quiet = infinity(f) | quiet_bit(f), largest = infinity(f) - 1;
    const bool is_double = name_of(f) == FLOAT_64;
    const Token token = token_of(f, a);

    env->flags |= (imm & divides[token] ? FLOAT_DIVIDE_BY_ZERO : 0) | (imm & is_invalid[token] ? FLOAT_INVALID : 0);
    switch (table >> 4 * token & 15) {
    case 0: return old;
    case 1: return a;
    case 2: return a | quiet;
    case 3: return minus | quiet;
    case 4: return minus | infinity(f);
    case 5: return infinity(f);
    case 6: return (a & minus) | infinity(f);
    case 7: return minus;
    case 8: return 0;
    case 9: return minus | power_of_two(f, 0);
    case 10: return power_of_two(f, 0);
    case 11: return power_of_two(f, -1);
    case 12: return is_double ? 0x4056800000000000 : 0x42b40000; /* 90 */
    case 13: return is_double ? 0x3ff921fb54442d18 : 0x3fc90fdb; /* pi / 2 */
    case 14: return largest;
    default: return minus | largest;
    }
}

/* Both multiplications are exact. `a` is no NaN. */
INLINE Word round_scaled(FloatEnv *env, Format f, Word a, int fraction_bits)
{
    FloatEnv exact = {.policy = env->policy};

    if (magnitude(f, a) >= power_of_two(f, f.fraction_bits - fraction_bits))
        return a;
    a = float_mul(&exact, name_of(f), a, power_of_two(f, fraction_bits));
    return float_mul(&exact, name_of(f), float_round(env, name_of(f), a), power_of_two(f, -fraction_bits));
}

/* A remainder is inexact only if the subtraction is. */
INLINE Word round_or_reduce(FloatEnv *env, Format f, Word a, unsigned imm, bool reduces)
{
    FloatEnv told = aside(env, vector_rounding(env, imm));
    Word result = round_scaled(&told, f, a, (int)(imm >> 4));

    if (reduces) {
        told.flags = 0;
        result = is_infinite(f, a) ? 0 : float_sub(&told, name_of(f), a, result);
    }
    env->flags |= imm & VECTOR_ROUND_QUIETLY ? 0 : told.flags & FLOAT_INEXACT;
    return result;
}

INLINE Word exponent_of(FloatEnv *env, Format f, Word a)
{
    if (is_special(f, a))
        return with_sign(f, infinity(f), is_zero(f, a));
    return float_from_int(env, name_of(f), consume(env, f, a).exponent);
}

INLINE Word mantissa_of(FloatEnv *env, Format f, Word a, unsigned imm)
{
    enum { DROPS_SIGN = 1 << 2, REFUSES_NEGATIVES = 1 << 3 };
    const bool negative = is_negative(f, a) && !(imm & DROPS_SIGN);

    if (imm & REFUSES_NEGATIVES && is_negative(f, a) && !is_zero(f, a))
        return invalid(env, f);
    if (is_special(f, a))
        return with_sign(f, power_of_two(f, 0), negative);

    /* The intervals are [1, 2), [1/2, 2), [1/2, 1) and [3/4, 3/2). */
    Number x = consume(env, f, a);
    bool halves = (bool[]){false, x.exponent & 1, true, x.significand & bit(WORD_BITS - 2)}[imm & 3];

    return pack(env, f, (Number){x.significand, -halves, negative});
}

/* As the bits of the immediate. */
INLINE unsigned classes_of(Format f, Word a)
{
    enum { QUIET = 0x01, PLUS_ZERO = 0x02, INFINITE = 0x08, DENORMAL = 0x20, BELOW_ZERO = 0x40, SIGNALLING = 0x80 };

    if (is_nan(f, a))
        return is_signalling(f, a) ? SIGNALLING : QUIET;
    if (is_special(f, a))
        return (is_zero(f, a) ? PLUS_ZERO : INFINITE) << is_negative(f, a);
    return (is_denormal(f, a) ? DENORMAL : 0) | (is_negative(f, a) ? BELOW_ZERO : 0);
}

/* The manual asks for a relative error below 2^-14, and processors differ within that. These are below 2^-22. */
INLINE Word estimate(const FloatEnv *env, Format f, Word a, bool of_root)
{
    FloatEnv nearest = aside(env, FLOAT_NEAREST);

    return float_div(&nearest, name_of(f), power_of_two(f, 0), of_root ? float_sqrt(&nearest, name_of(f), a) : a);
}

INLINE Word special(VectorOp op, FloatEnv *env, Format f, Word a, Word b, Word c, unsigned imm)
{
    a = operand(env, f, a);
    switch (op) {
    case VECTOR_FSCALE: return scale(env, f, a, operand(env, f, b));
    case VECTOR_FRANGE: return range(env, f, a, operand(env, f, b), imm);
    case VECTOR_FFIX_UP: return fix_up(env, f, a, b, c, imm);
    case VECTOR_FCLASS: return classes_of(f, a) & imm ? UINT64_MAX : 0;
    case VECTOR_FRECIPROCAL:
    case VECTOR_FRECIPROCAL_ROOT: return estimate(env, f, a, op == VECTOR_FRECIPROCAL_ROOT);
    default: break;
    }
    if (is_nan(f, a))
        return propagate_nan(env, f, a, 0, 0);
    if (op == VECTOR_FEXPONENT)
        return exponent_of(env, f, a);
    return op == VECTOR_FMANTISSA ? mantissa_of(env, f, a, imm) : round_or_reduce(env, f, a, imm, op == VECTOR_FREDUCE);
}

uint64_t vector_float_special(VectorOp op, FloatEnv *env, FloatFormat format, uint64_t a, uint64_t b, uint64_t c,
                              unsigned imm)
{
    return format == FLOAT_64 ? special(op, env, BINARY64, a, b, c, imm) : special(op, env, BINARY32, a, b, c, imm);
}
