/* The transcendental functions against MPFR: each result is the true value rounded, to within a small part of an ulp.
 */
#include <stdint.h>
/* MPFR declares its intmax_t functions only after that. */
#include <mpfr.h>

#include "tests/cpu/float/operands80.h"

enum { PRECISION = 256, PI_BITS = 66, DOUBT_BITS = 74 };

typedef void Oracle(mpfr_t result, mpfr_t a, mpfr_t b);

static void decode(mpfr_t to, Extended a)
{
    int exponent = (int)(a.sign_exponent & EXTENDED_EXPONENT);

    mpfr_set_uj_2exp(to, a.significand, (exponent ? exponent : 1) - EXTENDED_BIAS - 63, MPFR_RNDN);
    mpfr_setsign(to, to, a.sign_exponent & EXTENDED_SIGN, MPFR_RNDN);
}

/* Swaps each quarter turn by the short pi for a true one. */
static void correct_angle(mpfr_t angle)
{
    MPFR_DECL_INIT(short_pi, PI_BITS);
    MPFR_DECL_INIT(error, PRECISION);
    MPFR_DECL_INIT(quarters, PRECISION);

    mpfr_const_pi(short_pi, MPFR_RNDZ);
    mpfr_const_pi(error, MPFR_RNDN);
    mpfr_sub(error, error, short_pi, MPFR_RNDN);
    mpfr_div(quarters, angle, short_pi, MPFR_RNDN);
    mpfr_mul_2si(quarters, quarters, 1, MPFR_RNDN);
    mpfr_round(quarters, quarters);
    mpfr_mul_2si(error, error, -1, MPFR_RNDN);
    mpfr_fma(angle, quarters, error, angle, MPFR_RNDN);
}

#define ORACLE(name, ...)                                      \
    static void true_##name(mpfr_t result, mpfr_t a, mpfr_t b) \
    {                                                          \
        (void)b;                                               \
        __VA_ARGS__;                                           \
    }
ORACLE(sin, correct_angle(a), mpfr_sin(result, a, MPFR_RNDN))
ORACLE(cos, correct_angle(a), mpfr_cos(result, a, MPFR_RNDN))
ORACLE(tan, correct_angle(a), mpfr_tan(result, a, MPFR_RNDN))
ORACLE(atan2, mpfr_atan2(result, b, a, MPFR_RNDN))
ORACLE(exp2m1, mpfr_exp2m1(result, a, MPFR_RNDN))
ORACLE(log2, mpfr_log2(result, a, MPFR_RNDN), mpfr_mul(result, result, b, MPFR_RNDN))
ORACLE(log2p1, mpfr_log2p1(result, a, MPFR_RNDN), mpfr_mul(result, result, b, MPFR_RNDN))

/* The true value, moved by the doubt that is allowed, and rounded to 64 bits. */
static void bound(mpfr_t to, mpfr_t exact, int direction, FloatRounding rounding)
{
    static const mpfr_rnd_t modes[] = {MPFR_RNDN, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};
    MPFR_DECL_INIT(doubt, PRECISION);

    mpfr_mul_2si(doubt, exact, -DOUBT_BITS, MPFR_RNDN);
    mpfr_setsign(doubt, doubt, direction < 0, MPFR_RNDN);
    mpfr_add(to, exact, doubt, modes[rounding]);
}

/* `a` stays below 2^limit in magnitude. */
static void compare(Float80Function *function, Oracle *oracle, int limit)
{
    MPFR_DECL_INIT(a, PRECISION);
    MPFR_DECL_INIT(b, PRECISION);
    MPFR_DECL_INIT(exact, PRECISION);
    MPFR_DECL_INIT(got, 64);
    MPFR_DECL_INIT(low, 64);
    MPFR_DECL_INIT(high, 64);
    uint64_t seed = 1;

    for (int compared = 0; compared < ROUNDS / 20;) {
        Extended x = random_extended(&seed), y = random_extended(&seed);
        FloatEnv env = {.rounding = next_random(&seed) & 3, .policy = {FLOAT_NAN_FIRST}};

        if (float80_classify(x) != FLOAT_NORMAL || float80_classify(y) != FLOAT_NORMAL ||
            (int)(x.sign_exponent & EXTENDED_EXPONENT) - EXTENDED_BIAS >= limit)
            continue;
        decode(a, x);
        decode(b, y);
        oracle(exact, a, b);
        if (!mpfr_regular_p(exact) || labs(mpfr_get_exp(exact)) > EXTENDED_BIAS - 3)
            continue;
        decode(got, function(&env, x, y));
        bound(low, exact, -1, env.rounding);
        bound(high, exact, 1, env.rounding);
        if (mpfr_less_p(got, low) || mpfr_greater_p(got, high))
            cr_assert_fail("%04lx:%016lx and %04lx:%016lx, rounding %d", x.sign_exponent, x.significand,
                           y.sign_exponent, y.significand, env.rounding);
        compared++;
    }
}

#define ROUNDS_WELL(name, limit)                     \
    Test(transcendental, name##_is_within_its_bound) \
    {                                                \
        compare(float80_##name, true_##name, limit); \
    }
ROUNDS_WELL(sin, 63)
ROUNDS_WELL(cos, 63)
ROUNDS_WELL(tan, 63)
ROUNDS_WELL(atan2, INT16_MAX)
ROUNDS_WELL(exp2m1, 0)
ROUNDS_WELL(log2, INT16_MAX)
ROUNDS_WELL(log2p1, INT16_MAX)
