/* AVX-512's operations on the parts of floats, in AVX2. Each is computed for ordinary numbers only, as a guess that has
 * all ones in any other lane. Generated code calls C if there is such a lane, so a guess raises no flag that C won't.
 */
#include "cpu/ir/shuffle.h"
#include "cpu/ir/vector_float.h"
#include "jit/x86_64/vector.h"

typedef struct {
    Ir *ir;
    IrType type;
    Lane floats, lanes;
    unsigned fraction_bits;
    uint64_t bias, sign, unit; /* the last is 1 in the exponent's field */
    IrRef a, field;            /* the operand, and its biased exponent */
    IrRef doubts;              /* all ones in the lanes that are left to C */
} Guess;

#define DO(op, a, b) ir_vector(g->ir, VECTOR_##op, g->lanes, g->type, a, b)
#define SHIFT(op, a, count) ir_vector_imm(g->ir, VECTOR_##op##_IMM, g->lanes, g->type, a, IR_NONE, count)
#define SPLAT(value) ir_vector_splat(g->ir, g->lanes, g->type, value)
#define FLOATS(op, a, b, imm)                                                                                          \
    ir_vector_emit(g->ir, IR_VECTOR_FLOAT, g->type, vector_aux(VECTOR_##op, g->floats, ir_type_size(g->type)), imm, a, \
                   b, IR_NONE)

static uint64_t power_of_two(const Guess *g, int exponent)
{
    return (g->bias + exponent) * g->unit;
}

static void doubt(Guess *g, IrRef lanes)
{
    g->doubts = g->doubts ? DO(OR, g->doubts, lanes) : lanes;
}

static void doubt_negatives(Guess *g)
{
    doubt(g, DO(GREATER_S, SPLAT(0), g->a));
}

/* An ordinary number is normal, and stays so if it is inverted, or scaled by 2^15. */
static void doubt_extremes(Guess *g, IrRef field)
{
    doubt(g, DO(OR, DO(GREATER_S, SPLAT(1), field), DO(GREATER_S, field, SPLAT(2 * g->bias - 15))));
}

static IrRef without_doubts(const Guess *g, IrRef value)
{
    return DO(AND_NOT, g->doubts, value);
}

static IrRef scale(Guess *g, IrRef b)
{
    enum { PAST_ANY_RANGE = 12 }; /* as a power of two */
    /* Adding this leaves a whole number in the low bits. */
    const IrRef offset = SPLAT(power_of_two(g, (int)g->fraction_bits) | g->unit / 2);

    doubt(g, DO(GREATER_S, DO(AND, b, SPLAT(g->sign - 1)), SPLAT(power_of_two(g, PAST_ANY_RANGE))));
    b = FLOATS(FROUND, without_doubts(g, b), IR_NONE, VECTOR_ROUND_DOWN | VECTOR_ROUND_QUIETLY);
    b = DO(SUB, FLOATS(FADD, b, offset, 0), offset);
    doubt_extremes(g, DO(ADD, g->field, b));
    return DO(ADD, g->a, SHIFT(SHL, b, g->fraction_bits));
}

static IrRef round_scaled(const Guess *g, uint64_t imm)
{
    const int fraction_bits = (uint8_t)imm >> 4;
    IrRef scaled = FLOATS(FMUL, without_doubts(g, g->a), SPLAT(power_of_two(g, fraction_bits)), 0);
    IrRef whole = FLOATS(FROUND, scaled, IR_NONE, imm % 16 | (imm & VECTOR_SILENT ? VECTOR_ROUND_QUIETLY : 0));

    return FLOATS(FMUL, whole, SPLAT(power_of_two(g, -fraction_bits)), 0);
}

static IrRef exponent_of(const Guess *g)
{
    const unsigned count = ir_type_size(g->type) / lane_size(g->lanes);
    IrRef exponent = DO(SUB, g->field, SPLAT(g->bias));

    if (g->lanes == LANE_64)
        exponent = ir_resize_lanes(g->ir, IR_V128, exponent, IR_NONE, LANE_64, LANE_32, count);
    return ir_vector_emit(g->ir, IR_VECTOR_FLOAT, g->type,
                          vector_aux(g->lanes == LANE_64 ? VECTOR_TO_F64 : VECTOR_TO_F32, LANE_32, 4 * count), 0,
                          exponent, IR_NONE, IR_NONE);
}

static IrRef mantissa_of(Guess *g, unsigned imm)
{
    /* By interval: what has the exponent's lowest bit set if the result is to be below 1. */
    IrRef halves = (IrRef[]){SPLAT(0), DO(XOR, g->a, SPLAT(g->unit)), SPLAT(g->unit), DO(ADD, g->a, g->a)}[imm & 3];
    IrRef kept = DO(AND, g->a, SPLAT((imm & VECTOR_MANTISSA_DROPS_SIGN ? 0 : g->sign) | (g->unit - 1)));

    if (imm & VECTOR_MANTISSA_REFUSES_NEGATIVES)
        doubt_negatives(g);
    return DO(OR, kept, DO(SUB, SPLAT(power_of_two(g, 0)), DO(AND, halves, SPLAT(g->unit))));
}

/* Of a lane of 64 bits, only the low half counts. */
static IrRef follow_lines(const Guess *g, const EstimateLine *lines, IrRef place)
{
    uint32_t words[ESTIMATE_LINES];

    for (unsigned i = 0; i < ESTIMATE_LINES; i++)
        words[i] = lines[i].start << 10 | lines[i].fall;

    IrRef line = look_up_words(g->ir, g->type, words, SHIFT(SHR, place, 10));
    IrRef fall = ir_vector(g->ir, VECTOR_DOT_HALVES_S, LANE_32, g->type, DO(AND, line, SPLAT(1023)),
                           DO(AND, place, SPLAT(1023)));

    return SHIFT(SHR, DO(SUB, SHIFT(SHR, DO(AND, line, SPLAT(0xfffffc00)), 3), fall), 9);
}

static IrRef estimate(Guess *g, bool of_root)
{
    /* The root is first taken as linear between powers of four. */
    IrRef x = of_root ? SHIFT(SHR, DO(ADD, g->a, SPLAT(power_of_two(g, 0))), 1) : g->a;
    IrRef fraction = DO(AND, x, SPLAT(g->unit - 1));
    IrRef significand = follow_lines(g, vector_estimate_lines[of_root], SHIFT(SHR, fraction, g->fraction_bits - 16));
    IrRef exact = DO(SUB, SPLAT(2 * power_of_two(g, 0)), DO(XOR, x, fraction));
    IrRef is_exact = DO(EQUAL, DO(OR, fraction, DO(AND, g->a, SPLAT(1))), SPLAT(0));
    IrRef below = DO(SUB, SPLAT(2 * g->unit), SHIFT(SHL, significand, g->fraction_bits - 16));

    if (of_root)
        doubt_negatives(g);
    return DO(SUB, exact, DO(AND_NOT, is_exact, below));
}

static IrRef guess(Guess *g, const IrOp *op)
{
    g->field = SHIFT(SHR, DO(ADD, g->a, g->a), g->fraction_bits + 1);
    doubt_extremes(g, g->field);
    switch (vector_op(op->aux)) {
    case VECTOR_FSCALE: return scale(g, op->args[1]);
    case VECTOR_FROUND_SCALED: return round_scaled(g, op->imm);
    case VECTOR_FEXPONENT: return exponent_of(g);
    case VECTOR_FMANTISSA: return mantissa_of(g, (uint8_t)op->imm);
    case VECTOR_FCLASS: return op->imm & VECTOR_CLASS_BELOW_ZERO ? DO(GREATER_S, SPLAT(0), g->a) : SPLAT(0);
    default: return estimate(g, vector_op(op->aux) == VECTOR_FRECIPROCAL_ROOT);
    }
}

IrRef lower_by_guess(Ir *ir, IrOp op)
{
    const VectorOp which = vector_op(op.aux);
    const Lane floats = vector_lane(op.aux);
    const bool has_guess =
        which == VECTOR_FSCALE || which == VECTOR_FROUND_SCALED || (which >= VECTOR_FEXPONENT && which < VECTOR_TO_F16);

    if (!has_guess || op.imm & VECTOR_REHEARSE || vector_is_scalar(floats, vector_size(op.aux)))
        return IR_NONE;

    Guess *g = floats == LANE_F64
                   ? &(Guess){ir, op.type, floats, LANE_64, 52, 1023, 1ULL << 63, 1ULL << 52, .a = op.args[0]}
                   : &(Guess){ir, op.type, floats, LANE_32, 23, 127, 1U << 31, 1U << 23, .a = op.args[0]};
    IrRef value = guess(g, &op);

    op.args[2] = DO(OR, value, g->doubts);
    op.imm |= VECTOR_GUESSED;
    return ir_emit(ir, op);
}
