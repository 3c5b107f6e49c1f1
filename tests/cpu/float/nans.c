/* SPARC's rules for NaNs, from appendix B.2 of the V9 manual. */
#include "tests/cpu/float/operands.h"

typedef enum { ZERO, ONE, INFINITE, QUIET, SIGNALLING } Kind;

static const FloatEnv sparc = {.policy = {FLOAT_NAN_SECOND, true}};

/* Each operand has its own payload, and the second is negative. */
static FloatBits make(FloatFormat format, Kind kind, int position)
{
    int places = fraction_bits[format];
    FloatBits infinity = low_bits(exponent_bits[format]) << places;
    FloatBits nan = infinity + 1 + position;
    const FloatBits values[] = {0, (FloatBits)bias_of(format) << places, infinity, nan | (FloatBits)1 << (places - 1),
                                nan};

    return values[kind] | (position == 1 ? sign_of(format) : 0);
}

typedef struct {
    Kind kinds[3];
    int chosen;
    unsigned flags;
} Row;

static void expect_choice(Operation operation, const Row *row)
{
    for (FloatFormat format = FLOAT_32; format <= FLOAT_128; format++) {
        FloatEnv env = sparc;
        FloatBits x[3];

        for (int i = 0; i < 3; i++)
            x[i] = make(format, row->kinds[i], i);

        FloatBits got = apply(&env, format, operation, x);

        expect_outcome("operation", operation, &env, x, (Outcome){got, env.flags},
                       (Outcome){make(format, QUIET, row->chosen), row->flags});
    }
}

Test(float_nans, signalling_comes_first_and_then_the_second_operand)
{
    static const Operation operations[] = {ADD, SUB, MUL, DIV, HALF_SUM};
    static const Row rows[] = {
        {{ONE, QUIET}, 1, 0},
        {{QUIET, ONE}, 0, 0},
        {{QUIET, ZERO}, 0, 0},
        {{QUIET, QUIET}, 1, 0},
        {{ONE, SIGNALLING}, 1, FLOAT_INVALID},
        {{QUIET, SIGNALLING}, 1, FLOAT_INVALID},
        {{SIGNALLING, ONE}, 0, FLOAT_INVALID},
        {{SIGNALLING, QUIET}, 0, FLOAT_INVALID},
        {{SIGNALLING, SIGNALLING}, 1, FLOAT_INVALID},
    };

    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        for (size_t j = 0; j < sizeof rows / sizeof *rows; j++)
            expect_choice(operations[i], &rows[j]);
    expect_choice(SQRT, &(Row){{QUIET}, 0, 0});
    expect_choice(SQRT, &(Row){{SIGNALLING}, 0, FLOAT_INVALID});
}

Test(float_nans, a_fused_operation_prefers_its_addend_and_negates_no_nan)
{
    static const Row rows[] = {
        {{QUIET, ONE, ONE}, 0, 0},
        {{QUIET, QUIET, ONE}, 1, 0},
        {{QUIET, QUIET, QUIET}, 2, 0},
        {{SIGNALLING, QUIET, QUIET}, 0, FLOAT_INVALID},
        {{SIGNALLING, SIGNALLING, QUIET}, 1, FLOAT_INVALID},
        {{SIGNALLING, SIGNALLING, SIGNALLING}, 2, FLOAT_INVALID},
        {{ZERO, INFINITE, QUIET}, 2, FLOAT_INVALID},
    };

    for (Operation operation = FMA; operation <= FNMS; operation++)
        for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
            expect_choice(operation, &rows[i]);
}

#define QUAD(high, low) ((FloatBits)(high) << 64 | (low))

Test(float_nans, a_conversion_keeps_the_sign_and_the_top_of_the_fraction)
{
    static const struct {
        FloatFormat from, to;
        FloatBits operand;
        Outcome want;
    } rows[] = {
        {FLOAT_32, FLOAT_64, 0xffc00001, {0xfff8000020000000, 0}},
        {FLOAT_32, FLOAT_128, 0x7f800001, {QUAD(0x7fff800002000000, 0), FLOAT_INVALID}},
        {FLOAT_64, FLOAT_32, 0x7ff0000000000001, {0x7fc00000, FLOAT_INVALID}},
        {FLOAT_64, FLOAT_128, 0xfff8000000000011, {QUAD(0xffff800000000001, 0x1000000000000000), 0}},
        {FLOAT_128, FLOAT_32, QUAD(0x7fffffffffffffff, 1), {0x7fffffff, 0}},
        {FLOAT_128, FLOAT_64, QUAD(0xffff000000000001, 0x2fffffffffffffff), {0xfff8000000000012, FLOAT_INVALID}},
    };

    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        FloatEnv env = sparc;
        FloatBits got = float_convert(&env, rows[i].to, rows[i].from, rows[i].operand);

        expect_outcome("row", (int)i, &env, (FloatBits[3]){rows[i].operand}, (Outcome){got, env.flags}, rows[i].want);
    }
}
