/* Every format under SPARC's policy, against MPFR, which knows nothing of NaNs' payloads: nans.c has those. */
#include <stdint.h>

#include <mpfr.h>

#include "tests/cpu/float/operands.h"

static const mpfr_rnd_t modes[] = {MPFR_RNDN, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};

/* Results are worked out to this precision and rounded to odd, so that rounding them again is as good as once. */
enum { PRECISION = 256 };

static FloatEnv random_env(uint64_t *seed)
{
    return (FloatEnv){.rounding = random_below(seed, 4), .policy = {FLOAT_NAN_SECOND, true}};
}

static FloatBits infinity_of(FloatFormat format)
{
    return low_bits(exponent_bits[format]) << fraction_bits[format];
}

static bool is_nan(FloatFormat format, FloatBits a)
{
    return (a & ~sign_of(format)) > infinity_of(format);
}

static void decode(mpfr_t value, FloatFormat format, FloatBits a)
{
    int places = fraction_bits[format];
    int field = (int)((a & infinity_of(format)) >> places);
    FloatBits significand = (a & low_bits(places)) | (FloatBits)(field != 0) << places;

    mpfr_set_ui_2exp(value, (uint64_t)(significand >> 64), 64, MPFR_RNDN);
    mpfr_add_ui(value, value, (uint64_t)significand, MPFR_RNDN);
    mpfr_mul_2si(value, value, (field ? field : 1) - bias_of(format) - places, MPFR_RNDN);
    if ((a & infinity_of(format)) == infinity_of(format))
        mpfr_set_inf(value, 1);
    mpfr_setsign(value, value, (a & sign_of(format)) != 0, MPFR_RNDN);
}

/* Rounds `value` to a whole number of the format's units, which destroys it. */
static Outcome encode(mpfr_t value, FloatFormat format, mpfr_rnd_t mode)
{
    FloatBits sign = mpfr_signbit(value) ? sign_of(format) : 0;

    if (mpfr_nan_p(value))
        return (Outcome){sign_of(format) - 1, FLOAT_INVALID};
    if (!mpfr_regular_p(value))
        return (Outcome){sign | (mpfr_inf_p(value) ? infinity_of(format) : 0), 0};

    long field = mpfr_get_exp(value) - 1 + bias_of(format);
    bool tiny = field < 1;
    FloatBits units = 0;
    mpz_t whole;

    field = tiny ? 1 : field;
    mpfr_mul_2si(value, value, fraction_bits[format] + bias_of(format) - field, MPFR_RNDN);
    mpz_init(whole);

    bool inexact = mpfr_get_z(whole, value, mode) != 0;

    mpz_export(&units, NULL, -1, sizeof units, 0, 0, whole);
    mpz_clear(whole);
    if (field - 1 + (long)(units >> fraction_bits[format]) > 2L * bias_of(format)) {
        bool finite = mode == MPFR_RNDZ || mode == (sign ? MPFR_RNDU : MPFR_RNDD);

        return (Outcome){sign | (infinity_of(format) - finite), FLOAT_OVERFLOW | FLOAT_INEXACT};
    }
    return (Outcome){sign | (((FloatBits)(field - 1) << fraction_bits[format]) + units),
                     (inexact ? FLOAT_INEXACT : 0) | (tiny ? FLOAT_TINY : 0) | (tiny && inexact ? FLOAT_UNDERFLOW : 0)};
}

static int calculate(mpfr_t result, Operation operation, mpfr_t a, mpfr_t b, mpfr_t c, mpfr_rnd_t mode)
{
    switch (operation) {
    case SUB: return mpfr_sub(result, a, b, mode);
    case MUL: return mpfr_mul(result, a, b, mode);
    case DIV: return mpfr_div(result, a, b, mode);
    case SQRT: return mpfr_sqrt(result, a, mode);
    case FMA:
    case FNMA: return mpfr_fma(result, a, b, c, mode);
    case FMS:
    case FNMS: return mpfr_fms(result, a, b, c, mode);
    default: return mpfr_add(result, a, b, mode);
    }
}

static Outcome reference(FloatFormat format, Operation operation, const FloatBits x[3], mpfr_rnd_t mode)
{
    MPFR_DECL_INIT(a, PRECISION);
    MPFR_DECL_INIT(b, PRECISION);
    MPFR_DECL_INIT(c, PRECISION);
    MPFR_DECL_INIT(result, PRECISION);

    decode(a, format, operation == FNMA || operation == FNMS ? x[0] ^ sign_of(format) : x[0]);
    decode(b, format, x[1]);
    decode(c, format, x[2]);
    mpfr_clear_flags();

    int error = calculate(result, operation, a, b, c, mode);

    if (error && mpfr_min_prec(result) < PRECISION)
        (error > 0 ? mpfr_nextbelow : mpfr_nextabove)(result);
    if (operation == HALF_SUM)
        mpfr_div_2ui(result, result, 1, MPFR_RNDN);

    Outcome outcome = encode(result, format, mode);

    outcome.flags |= mpfr_divby0_p() ? FLOAT_DIVIDE_BY_ZERO : 0;
    return outcome;
}

Test(float_mpfr, arithmetic_agrees)
{
    uint64_t seed = 6;

    for (int round = 0; round < ROUNDS; round++) {
        for (Operation operation = 0; operation < OPERATION_COUNT; operation++) {
            FloatFormat format = round & 1 ? FLOAT_128 : random_below(&seed, 2);
            FloatEnv env = random_env(&seed);
            FloatBits x[3];

            random_operands(&seed, format, operation, x);
            if (is_nan(format, x[0]) || is_nan(format, x[1]) || is_nan(format, x[2]))
                continue;

            FloatBits got = apply(&env, format, operation, x);

            expect_outcome("operation", operation, &env, x, (Outcome){got, env.flags},
                           reference(format, operation, x, modes[env.rounding]));
        }
    }
}

Test(float_mpfr, quad_comparisons_agree)
{
    MPFR_DECL_INIT(a, PRECISION);
    MPFR_DECL_INIT(b, PRECISION);
    uint64_t seed = 7;

    for (int round = 0; round < ROUNDS; round++) {
        FloatEnv env = random_env(&seed);
        FloatBits x[3];

        random_operands(&seed, FLOAT_128, SUB, x);
        decode(a, FLOAT_128, x[0]);
        decode(b, FLOAT_128, x[1]);

        FloatOrder got = float_compare(&env, FLOAT_128, x[0], x[1], true);
        Outcome want = {mpfr_less_p(a, b) ? FLOAT_LESS : mpfr_greater_p(a, b) ? FLOAT_GREATER : FLOAT_EQUAL, 0};

        if (is_nan(FLOAT_128, x[0]) || is_nan(FLOAT_128, x[1]))
            want = (Outcome){FLOAT_UNORDERED, FLOAT_INVALID};
        expect_outcome("comparison", 0, &env, x, (Outcome){got, env.flags}, want);
    }
}

Test(float_mpfr, conversions_between_formats_agree)
{
    MPFR_DECL_INIT(value, PRECISION);
    uint64_t seed = 8;

    for (int round = 0; round < 2 * ROUNDS; round++) {
        FloatFormat from = random_below(&seed, 3);
        FloatFormat to = (from + 1 + random_below(&seed, 2)) % 3;
        FloatEnv env = random_env(&seed);
        FloatBits x[3] = {random_float(&seed, from)};
        FloatBits got = float_convert(&env, to, from, x[0]);

        decode(value, from, x[0]);
        if (!is_nan(from, x[0]))
            expect_outcome("conversion to", to, &env, x, (Outcome){got, env.flags},
                           encode(value, to, modes[env.rounding]));
    }
}

Test(float_mpfr, conversions_from_integers_agree)
{
    MPFR_DECL_INIT(value, PRECISION);
    uint64_t seed = 9;

    for (int round = 0; round < ROUNDS; round++) {
        FloatFormat format = random_below(&seed, 3);
        FloatEnv env = random_env(&seed);
        FloatBits x[3] = {(uint64_t)random_integer(&seed)};
        FloatBits got = float_from_int(&env, format, (int64_t)x[0]);

        mpfr_set_sj(value, (int64_t)x[0], MPFR_RNDN);
        expect_outcome("integer to", format, &env, x, (Outcome){got, env.flags},
                       encode(value, format, modes[env.rounding]));
    }
}

/* A NaN decodes as the infinity of its sign, which is how SPARC converts it. */
Test(float_mpfr, conversions_to_integers_saturate)
{
    MPFR_DECL_INIT(value, PRECISION);
    uint64_t seed = 10;

    for (int round = 0; round < 2 * ROUNDS; round++) {
        FloatFormat format = random_below(&seed, 3);
        int bits = round & 1 ? 64 : 32;
        int64_t largest = (int64_t)low_bits(bits - 1);
        FloatEnv env = random_env(&seed);
        FloatBits x[3] = {random_float(&seed, format)};
        uint64_t got = float_to_int(&env, format, x[0], bits);

        decode(value, format, x[0]);

        Outcome want = {.flags = mpfr_trunc(value, value) ? FLOAT_INEXACT : 0};

        if (mpfr_cmp_si(value, largest) > 0 || mpfr_cmp_si(value, ~largest) < 0)
            want = (Outcome){(uint64_t)(mpfr_signbit(value) ? ~largest : largest), FLOAT_INVALID};
        else
            want.bits = (uint64_t)mpfr_get_sj(value, MPFR_RNDZ);
        expect_outcome("to integer", bits, &env, x, (Outcome){got, env.flags}, want);
    }
}
