/* Transcendental functions of 80-bit floats. Each reduces its argument and sums a Taylor series in fixed point. Numbers
 * have 128 bits and no limit to their exponents, so only the last step can overflow or underflow. */
#include "cpu/float/extended_encoding.h"

#define WORD(high, low) ((Word)(high) << 64 | (low))
#define ONE ((Word)1 << 127) /* in fixed point, which has one integer bit */

static const Number constants[] = {
    [FLOAT80_1] = {ONE, 0, false},
    [FLOAT80_LOG2_10] = {WORD(0xd49a784bcd1b8afe, 0x492bf6ff4dafdb4d), 1, false},
    [FLOAT80_LOG2_E] = {WORD(0xb8aa3b295c17f0bb, 0xbe87fed0691d3e89), 0, false},
    [FLOAT80_PI] = {WORD(0xc90fdaa22168c234, 0xc4c6628b80dc1cd1), 1, false},
    [FLOAT80_LOG10_2] = {WORD(0x9a209a84fbcff798, 0x8f8959ac0b7c9179), -2, false},
    [FLOAT80_LN_2] = {WORD(0xb17217f7d1cf79ab, 0xc9e3b39803f2f6af), -1, false},
};

#define FACTORIAL_8 ((Word)40320)
#define FACTORIAL_16 (FACTORIAL_8 * 9 * 10 * 11 * 12 * 13 * 14 * 15 * 16)
/* The reciprocals of n!, which is `f`, and of the next seven factorials. */
#define FACTORIALS_FROM(n, f) \
    FOUR_FACTORIALS(n, f), FOUR_FACTORIALS((n) + 4, (f) * ((n) + 1) * ((n) + 2) * ((n) + 3) * ((n) + 4))
#define FOUR_FACTORIALS(n, f) \
    ONE / (f), ONE / (f) / ((n) + 1), ONE / (f) / ((n) + 1) / ((n) + 2), ONE / (f) / ((n) + 1) / ((n) + 2) / ((n) + 3)
#define ODDS_FROM(n) ONE / (n), ONE / ((n) + 2), ONE / ((n) + 4), ONE / ((n) + 6)

static const Word over_factorial[] = {FACTORIALS_FROM(0, 1), FACTORIALS_FROM(8, FACTORIAL_8),
                                      FACTORIALS_FROM(16, FACTORIAL_16)};
static const Word over_odd[] = {ODDS_FROM(1),  ODDS_FROM(9),  ODDS_FROM(17), ODDS_FROM(25),
                                ODDS_FROM(33), ODDS_FROM(41), ODDS_FROM(49), ODDS_FROM(57)};

Extended float80_constant(FloatRounding rounding, Float80Constant which)
{
    return which == FLOAT80_0 ? FLOAT80_ZERO : from_number(&(FloatEnv){.rounding = rounding}, constants[which]);
}

static Number negated_if(Number a, bool negate)
{
    return (Number){a.significand, a.exponent, a.negative != negate};
}

static Number scaled(Number a, int scale)
{
    return (Number){a.significand, a.exponent + scale, a.negative};
}

static bool is_smaller(Number a, Number b)
{
    return a.exponent < b.exponent || (a.exponent == b.exponent && a.significand < b.significand);
}

INLINE Number times(Number a, Number b)
{
    Pair exact = multiply(a.significand, b.significand);

    return normalise_once(a.negative != b.negative, a.exponent + b.exponent + 1, exact.high | (exact.low != 0));
}

INLINE Number over(Number a, Number b)
{
    return normalise_once(a.negative != b.negative, a.exponent - b.exponent, divide(a.significand >> 1, b.significand));
}

/* The two do not cancel. */
INLINE Number plus(Number a, Number b)
{
    Number large = is_smaller(a, b) ? b : a, small = is_smaller(a, b) ? a : b;
    Word aligned = shift_right_sticky(small.significand, large.exponent - small.exponent + 1);

    return normalise(large.negative, large.exponent + 1,
                     (large.significand >> 1) + (a.negative == b.negative ? aligned : -aligned));
}

INLINE Number minus(Number a, Number b)
{
    return plus(a, negated_if(b, true));
}

/* a * b / 2^128, or up to two less. */
static inline Word fraction_of(Word a, Word b)
{
    return (a >> 64) * (b >> 64) + ((a >> 64) * (uint64_t)b >> 64) + ((b >> 64) * (uint64_t)a >> 64);
}

/* The sum of terms[k * stride] * x^k for k below `count`, which is even. x is below 1 in magnitude. Neighbours are
 * added in pairs, and then the pairs likewise in x^2, so that few multiplications wait for each other. In a first pair
 * no product counts as less than a few units, so that a tiny x still pushes the sum to the right side of its first
 * term. */
INLINE Number series(Number x, const Word *terms, size_t stride, size_t count)
{
    Word power = shift_right_sticky(x.significand, -1 - x.exponent), sums[COUNT_OF(over_odd) / 2 + 1];

    count /= 2;
    for (size_t i = 0; i < count; i++) {
        Word rest = fraction_of(terms[(2 * i + 1) * stride], power) | 8;

        sums[i] = terms[2 * i * stride] + (x.negative ? -rest : rest);
    }
    while (count > 1) {
        power = fraction_of(power, power);
        sums[count] = 0;
        count = (count + 1) / 2;
        for (size_t i = 0; i < count; i++)
            sums[i] = sums[2 * i] + fraction_of(sums[2 * i + 1], power);
    }
    return normalise(false, 0, sums[0]);
}

INLINE Extended rounded_inexact(FloatEnv *env, Number n)
{
    n.significand |= 1;
    return from_number(env, n);
}

/* An angle as some quarter turns, and a rest of at most an eighth. */
typedef struct {
    unsigned quarters;
    Number rest;
} Angle;

static Angle reduce(Number x)
{
    const Word quarter = constants[FLOAT80_PI].significand >> 62; /* in units of 2^-65 */

    if (x.exponent < -1)
        return (Angle){0, x};

    /* The quarter is odd and has more bits than x, so something always remains. */
    Word units = x.significand >> (62 - x.exponent), quarters = units / quarter, rest = units - quarters * quarter;
    bool is_past_half = rest > quarter / 2;

    quarters += is_past_half;
    return (Angle){(unsigned)(x.negative ? -quarters : quarters),
                   normalise(x.negative != is_past_half, 62, is_past_half ? quarter - rest : rest)};
}

/* Of the angle and some further quarter turns. */
static Number sine(Angle angle, unsigned quarters)
{
    Number square = negated_if(times(angle.rest, angle.rest), true);

    quarters += angle.quarters;
    return negated_if(quarters & 1 ? series(square, over_factorial, 2, 12)
                                   : times(angle.rest, series(square, over_factorial + 1, 2, 12)),
                      quarters & 2);
}

Extended float80_sin(FloatEnv *env, Extended a, Extended b)
{
    (void)b;
    if (is_special(BINARY79, to_word(a)))
        return a.significand ? indefinite(env) : a;
    return rounded_inexact(env, sine(reduce(to_number(a)), 0));
}

Extended float80_cos(FloatEnv *env, Extended a, Extended b)
{
    (void)b;
    if (is_special(BINARY79, to_word(a)))
        return a.significand ? indefinite(env) : FLOAT80_ONE;
    return rounded_inexact(env, sine(reduce(to_number(a)), 1));
}

Extended float80_tan(FloatEnv *env, Extended a, Extended b)
{
    if (is_special(BINARY79, to_word(a)))
        return float80_sin(env, a, b);

    Angle angle = reduce(to_number(a));
    return rounded_inexact(env, over(sine(angle, 0), sine(angle, 1)));
}

static Number eighths_of_turn(unsigned count)
{
    return times(constants[FLOAT80_PI], normalise(false, WORD_BITS - 3, count));
}

/* Of y / x, where both are positive and y is the smaller. */
static Number arctangent(Number y, Number x)
{
    const Number tan_of_sixteenth = {WORD(0xd413cccfe7799211, 0), -2, false};
    Number ratio = over(y, x);
    bool is_near_diagonal = is_smaller(tan_of_sixteenth, ratio);

    if (is_near_diagonal)
        ratio = over(minus(y, x), plus(y, x));

    Number angle = times(ratio, series(negated_if(times(ratio, ratio), true), over_odd, 1, 32));
    return is_near_diagonal ? plus(eighths_of_turn(1), angle) : angle;
}

Extended float80_atan2(FloatEnv *env, Extended a, Extended b)
{
    Word x = magnitude(BINARY79, to_word(a)), y = magnitude(BINARY79, to_word(b));
    Number angle;

    if (y == 0 || (x > y && is_special(BINARY79, x))) {
        if (!has_sign(a))
            return signed_zero(has_sign(b));
        angle = eighths_of_turn(4);
    } else if (x == y) {
        angle = eighths_of_turn(has_sign(a) ? 3 : 1);
    } else if (x == 0 || is_special(BINARY79, y)) {
        angle = eighths_of_turn(2);
    } else {
        angle = y < x ? arctangent(unpack(BINARY79, y), unpack(BINARY79, x))
                      : minus(eighths_of_turn(2), arctangent(unpack(BINARY79, x), unpack(BINARY79, y)));
        angle = has_sign(a) ? minus(eighths_of_turn(4), angle) : angle;
    }
    return rounded_inexact(env, negated_if(angle, has_sign(b)));
}

Extended float80_exp2m1(FloatEnv *env, Extended a, Extended b)
{
    (void)b;
    if (is_special(BINARY79, to_word(a)))
        return a.significand && has_sign(a) ? float80_from_int(-1) : a;

    Number x = to_number(a);

    /* At the ends of the domain the result is exact, and beyond them undefined. The hardware calls both inexact. */
    if (x.exponent >= 0) {
        env->flags |= FLOAT_INEXACT;
        return from_number(env, scaled(x, x.negative && x.exponent == 0 && x.significand == ONE ? -1 : 0));
    }
    x = times(x, constants[FLOAT80_LN_2]);
    return rounded_inexact(env, times(x, series(x, over_factorial + 1, 1, 22)));
}

/* log2(1 + x), for x from -0.3 to 0.5, as twice the inverse hyperbolic tangent of x / (x + 2). */
static Number log2_near_one(Number x)
{
    Number ratio = over(x, plus(x, scaled(constants[FLOAT80_1], 1)));

    return times(times(ratio, series(times(ratio, ratio), over_odd, 1, 18)), scaled(constants[FLOAT80_LOG2_E], 1));
}

/* x is positive, and is not 1. */
static Number log2_of(Number x)
{
    int whole = x.exponent + (x.significand >> (WORD_BITS - 2) == 3);

    if (x.significand == ONE)
        return to_number(float80_from_int(whole));

    Number rest = log2_near_one(minus(scaled(x, -whole), constants[FLOAT80_1]));
    return whole ? plus(to_number(float80_from_int(whole)), rest) : rest;
}

/* y times a logarithm that is a zero, an infinity, or else stands for any other number of its sign. */
static Extended special_product(FloatEnv *env, Extended y, Extended logarithm)
{
    return from_word(product(env, BINARY79, to_word(y), to_word(logarithm)));
}

static Extended times_logarithm(FloatEnv *env, Extended y, Number logarithm)
{
    if (is_special(BINARY79, to_word(y)))
        return special_product(env, y, float80_from_int(logarithm.negative ? -1 : 1));

    /* Even the logarithm of a power of two counts as inexact. */
    Extended result = from_number(env, times(to_number(y), logarithm));
    env->flags |= env->flags & FLOAT_TINY ? FLOAT_INEXACT | FLOAT_UNDERFLOW : FLOAT_INEXACT;
    return result;
}

Extended float80_log2(FloatEnv *env, Extended a, Extended b)
{
    if (!a.significand)
        return float80_div(env, (Extended){b.significand, b.sign_exponent ^ EXTENDED_SIGN}, FLOAT80_ZERO);
    if (has_sign(a))
        return indefinite(env);
    if (float80_classify(a) == FLOAT_INFINITE)
        return special_product(env, b, a);
    if (to_word(a) == to_word(FLOAT80_ONE))
        return special_product(env, b, FLOAT80_ZERO);
    return times_logarithm(env, b, log2_of(to_number(a)));
}

Extended float80_log2p1(FloatEnv *env, Extended a, Extended b)
{
    if (is_special(BINARY79, to_word(a)))
        return a.significand && has_sign(a) ? indefinite(env) : special_product(env, b, a);

    Number x = to_number(a);

    /* From -1 down the result is undefined, and the hardware leaves the operand. */
    if (x.negative && x.exponent >= 0 && !is_special(BINARY79, to_word(b))) {
        env->flags |= FLOAT_INEXACT;
        return a;
    }
    if (x.negative && x.exponent >= 0)
        return times_logarithm(env, b, x);
    return times_logarithm(env, b, x.exponent < -2 ? log2_near_one(x) : log2_of(plus(x, constants[FLOAT80_1])));
}
