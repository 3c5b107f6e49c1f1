/* Estimates of 1 / x and 1 / sqrt(x). Processors differ in these, and a division would raise flags and follow the
 * rounding mode, so they are made of integer operations: a polynomial in the top 16 bits of the fraction. */
#include "cpu/ir/vector_float.h"

enum { FRACTION_BITS = 23, BIAS = 127, FIXED_BITS = 16 };

#define SIGN 0x80000000U
#define INFINITE 0x7f800000U /* also the mask of the exponent */
#define QUIET 0x00400000U
#define LEAST_NORMAL (1U << FRACTION_BITS)

/* Operations on lanes of 32 bits. */
typedef struct {
    Ir *ir;
    IrType type;
} Lanes;

static IrRef apply(Lanes l, VectorOp op, IrRef a, IrRef b)
{
    return ir_vector(l.ir, op, LANE_32, l.type, a, b);
}

static IrRef shift(Lanes l, VectorOp op, IrRef a, unsigned count)
{
    return ir_vector_imm(l.ir, op, LANE_32, l.type, a, IR_NONE, count);
}

static IrRef each(Lanes l, uint32_t value)
{
    IrWide lanes = {0};

    for (unsigned i = 0; i < ir_type_size(l.type) / sizeof value; i++)
        lanes.u32[i] = value;
    return ir_vector_const(l.ir, l.type, lanes);
}

static IrRef with(Lanes l, VectorOp op, IrRef a, uint32_t b)
{
    return apply(l, op, a, each(l, b));
}

/* Of fractions of 2^16. Only `a` must have a clear upper half. */
static IrRef times(Lanes l, IrRef a, IrRef b)
{
    return ir_vector(l.ir, VECTOR_MUL_HIGH_U, LANE_16, l.type, a, b);
}

/* c0 - t (c1 - t (c2 ...)), where 1 + t is the significand of x. */
static IrRef polynomial(Lanes l, IrRef x, const uint16_t *terms, unsigned count)
{
    IrRef t = shift(l, VECTOR_SHR_IMM, x, FRACTION_BITS - FIXED_BITS);
    IrRef sum = each(l, terms[--count]);

    while (count--) {
        IrRef product = times(l, sum, t);

        sum = apply(l, VECTOR_SUB, each(l, terms[count]), product);
    }
    return sum;
}

/* The single that is `fraction`, from a half to 1, times 2 to the power of `base` less `exponent`. The latter is in its
 * place in a single. The fraction's leading bit adds 1 to the field. */
static IrRef scale(Lanes l, IrRef fraction, unsigned base, IrRef exponent)
{
    IrRef field = apply(l, VECTOR_SUB, each(l, (base + BIAS - 2) << FRACTION_BITS), exponent);

    return apply(l, VECTOR_ADD, field, shift(l, VECTOR_SHL_IMM, fraction, FRACTION_BITS + 1 - FIXED_BITS));
}

static IrRef is_nan(Lanes l, IrRef x)
{
    return with(l, VECTOR_GREATER_S, with(l, VECTOR_AND, x, ~SIGN), INFINITE);
}

static IrRef is_tiny(Lanes l, IrRef exponent)
{
    return with(l, VECTOR_EQUAL, exponent, 0);
}

/* `estimate` is positive, and zero where x is a NaN. */
static IrRef finish(Lanes l, IrRef estimate, IrRef x, IrRef exponent)
{
    IrRef infinite = with(l, VECTOR_AND, is_tiny(l, exponent), INFINITE);
    IrRef nan = apply(l, VECTOR_AND, is_nan(l, x), with(l, VECTOR_OR, x, QUIET));
    IrRef magnitude = apply(l, VECTOR_MAX_U, estimate, apply(l, VECTOR_OR, infinite, nan));

    return apply(l, VECTOR_OR, magnitude, with(l, VECTOR_AND, x, SIGN));
}

/* The terms interpolate each function at Chebyshev's points. */
IrRef ir_estimate_reciprocal(Ir *ir, IrType type, IrRef x)
{
    static const uint16_t terms[] = {65533, 65292, 62483, 50500, 27390, 6847};
    Lanes l = {ir, type};
    IrRef fraction = polynomial(l, x, terms, sizeof terms / sizeof *terms);
    IrRef exponent = with(l, VECTOR_AND, x, INFINITE);
    IrRef estimate = scale(l, fraction, BIAS, exponent);
    IrRef is_normal = with(l, VECTOR_GREATER_S, estimate, LEAST_NORMAL - 1);

    return finish(l, apply(l, VECTOR_AND, estimate, is_normal), x, exponent);
}

IrRef ir_estimate_reciprocal_root(Ir *ir, IrType type, IrRef x)
{
    static const uint16_t terms[] = {65530, 32486, 22109, 12066, 3257};
    enum { ROOT_OF_HALF = 46341 };
    Lanes l = {ir, type};
    IrRef is_even_power = shift(l, VECTOR_SAR_IMM, shift(l, VECTOR_SHL_IMM, x, 31 - FRACTION_BITS), 31);
    IrRef fraction = times(l, polynomial(l, x, terms, sizeof terms / sizeof *terms),
                           with(l, VECTOR_OR, is_even_power, ROOT_OF_HALF));
    IrRef exponent = with(l, VECTOR_AND, x, INFINITE);
    IrRef half =
        with(l, VECTOR_AND, shift(l, VECTOR_SHR_IMM, with(l, VECTOR_ADD, exponent, LEAST_NORMAL), 1), INFINITE);
    IrRef is_finite = apply(l, VECTOR_GREATER_S, each(l, INFINITE), exponent);
    IrRef estimate = apply(l, VECTOR_AND, scale(l, fraction, (BIAS + 1) / 2, half), is_finite);
    IrRef is_exempt = apply(l, VECTOR_OR, is_tiny(l, exponent), is_nan(l, x));
    IrRef is_invalid = apply(l, VECTOR_AND_NOT, is_exempt, shift(l, VECTOR_SAR_IMM, x, 31));

    return finish(l, apply(l, VECTOR_MAX_U, estimate, with(l, VECTOR_AND, is_invalid, INFINITE | QUIET)), x, exponent);
}
