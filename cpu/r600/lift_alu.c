/* The ALU's operations. The processor flushes denormals, so whatever merely chooses a value does it with a blend. */
#include "cpu/r600/lift_alu.h"

#include <float.h>
#include <math.h>

#include "cpu/ir/shuffle.h"
#include "cpu/r600/r600.h"

/* Predicates of VECTOR_FCOMPARE, and then the integer relations. */
enum { EQ = 0, LT = 1, LE = 2, UNORDERED = 3, NE = 4, NOT_GT = 10, ORDERED = 7, GE = 13, GT = 14 };
enum { SIGNED = 1 << 4, UNSIGNED = 1 << 5 };

enum { LEGACY = 1 << 2 /* beside an OMOD: zero times anything is zero */ };
typedef enum { KEEP_INFINITY, CLAMP_INFINITY, ZERO_INFINITY, OF_ROOT = 1 << 2 } Reciprocal;

typedef struct {
    Ir *ir;
    AluInputs *inputs;
    const R600Alu *alu;
    IrRef a, b, c;
    unsigned how; /* from the table */
    AluResult result;
} Op;

static IrRef zero(Ir *ir)
{
    return lanes_constant(ir, 0);
}

static IrRef magnitude(Ir *ir, IrRef a)
{
    return lanes_with(ir, VECTOR_AND, a, ~SIGN_BIT);
}

static IrRef compare(Ir *ir, unsigned relation, IrRef a, IrRef b)
{
    if (relation < SIGNED)
        return lanes_float_imm(ir, VECTOR_FCOMPARE, a, b, relation);
    switch (relation) {
    case SIGNED | EQ: return lanes(ir, VECTOR_EQUAL, a, b);
    case SIGNED | NE: return lanes_not(ir, lanes(ir, VECTOR_EQUAL, a, b));
    case SIGNED | GT: return lanes(ir, VECTOR_GREATER_S, a, b);
    case SIGNED | LT: return lanes(ir, VECTOR_GREATER_S, b, a);
    case SIGNED | GE: return lanes_not(ir, lanes(ir, VECTOR_GREATER_S, b, a));
    case SIGNED | LE: return lanes_not(ir, lanes(ir, VECTOR_GREATER_S, a, b));
    case UNSIGNED | GE: return lanes(ir, VECTOR_EQUAL, lanes(ir, VECTOR_MAX_U, a, b), a);
    default: return lanes_not(ir, compare(ir, UNSIGNED | GE, b, a));
    }
}

static IrRef one_where(Ir *ir, IrRef mask)
{
    return lanes(ir, VECTOR_AND, mask, lanes_number(ir, 1));
}

/* Floats */

static IrRef scaled(Ir *ir, IrRef a, unsigned omod)
{
    static const float factors[] = {[R600_OMOD_M2] = 2, [R600_OMOD_M4] = 4, [R600_OMOD_D2] = 0.5F};

    return omod ? lanes_float(ir, VECTOR_FMUL, a, lanes_number(ir, factors[omod])) : a;
}

static IrRef product(Ir *ir, IrRef a, IrRef b, bool is_legacy)
{
    IrRef ieee = lanes_float(ir, VECTOR_FMUL, a, b);

    if (!is_legacy)
        return ieee;
    ieee = lanes(ir, VECTOR_AND, ieee, compare(ir, NE, a, zero(ir)));
    return lanes(ir, VECTOR_AND, ieee, compare(ir, NE, b, zero(ir)));
}

static IrRef rounded(Ir *ir, IrRef a, unsigned rounding)
{
    return lanes_float_imm(ir, VECTOR_FROUND, a, IR_NONE, rounding | VECTOR_ROUND_QUIETLY);
}

static IrRef extreme(Ir *ir, unsigned relation, IrRef a, IrRef b)
{
    return lanes_choose(ir, compare(ir, relation, a, b), a, b);
}

static IrRef lift_float(Op *op)
{
    return lanes_float(op->ir, op->how, op->a, op->b);
}

static IrRef lift_mul(Op *op)
{
    return product(op->ir, op->a, op->b, true);
}

static IrRef lift_muladd(Op *op)
{
    IrRef sum = lanes_float(op->ir, VECTOR_FADD, product(op->ir, op->a, op->b, op->how & LEGACY), op->c);

    return scaled(op->ir, sum, op->how & ~LEGACY);
}

static IrRef lift_fma(Op *op)
{
    return ir_vector_emit(op->ir, IR_VECTOR_FLOAT, IR_V256, vector_aux(VECTOR_FMA, LANE_F32, sizeof(IrWide)), 0, op->a,
                          op->b, op->c);
}

static IrRef lift_mul_lit(Op *op)
{
    Ir *ir = op->ir;
    IrRef least = lanes_number(ir, -FLT_MAX), is_dark = compare(ir, NOT_GT, op->b, least);

    is_dark = lanes(ir, VECTOR_OR, is_dark, compare(ir, NOT_GT, op->c, zero(ir)));
    return lanes_choose(ir, is_dark, least, product(ir, op->a, op->b, true));
}

static IrRef lift_extreme(Op *op)
{
    return extreme(op->ir, op->how, op->a, op->b);
}

static IrRef lift_extreme_dx10(Op *op)
{
    IrRef result = extreme(op->ir, op->how, op->a, op->b);

    return lanes_choose(op->ir, compare(op->ir, UNORDERED, op->b, op->b), op->a, result);
}

static IrRef lift_round(Op *op)
{
    return rounded(op->ir, op->a, op->how);
}

static IrRef lift_fract(Op *op)
{
    return lanes_float(op->ir, VECTOR_FSUB, op->a, rounded(op->ir, op->a, VECTOR_ROUND_DOWN));
}

static IrRef lift_reciprocal(Op *op)
{
    Ir *ir = op->ir;
    IrRef divisor = op->how & OF_ROOT ? lanes_float(ir, VECTOR_FSQRT, op->a, IR_NONE) : op->a;
    IrRef result = lanes_float(ir, VECTOR_FDIV, lanes_number(ir, 1), divisor);

    if ((op->how & ~OF_ROOT) == KEEP_INFINITY)
        return result;

    /* The largest number lies one below infinity. */
    IrRef is_infinite = lanes(ir, VECTOR_EQUAL, magnitude(ir, result), lanes_number(ir, INFINITY));
    return op->how & CLAMP_INFINITY ? lanes(ir, VECTOR_ADD, result, is_infinite)
                                    : lanes(ir, VECTOR_AND_NOT, magnitude(ir, is_infinite), result);
}

/* Operations of several slots */

static IrRef lift_dot4(Op *op)
{
    AluInputs *inputs = op->inputs;

    for (unsigned slot = inputs->shared ? R600_SLOT_T : R600_SLOT_X; slot < R600_SLOT_T; slot++) {
        IrRef term = product(op->ir, inputs->sources[slot][0], inputs->sources[slot][1], op->how & LEGACY);

        inputs->shared = slot ? lanes_float(op->ir, VECTOR_FADD, inputs->shared, term) : term;
    }
    return inputs->shared;
}

static IrRef lift_max4(Op *op)
{
    AluInputs *inputs = op->inputs;

    for (unsigned slot = inputs->shared ? R600_SLOT_T : R600_SLOT_X; slot < R600_SLOT_T; slot++)
        inputs->shared =
            slot ? extreme(op->ir, GE, inputs->shared, inputs->sources[slot][0]) : inputs->sources[slot][0];
    return inputs->shared;
}

static IrRef lift_cube(Op *op)
{
    Ir *ir = op->ir;
    IrRef(*sources)[3] = op->inputs->sources;
    IrRef x = sources[R600_SLOT_Z][0], y = sources[R600_SLOT_W][0], z = sources[R600_SLOT_X][0];
    IrRef along_y = compare(ir, GE, magnitude(ir, y), magnitude(ir, x));
    IrRef along_z = compare(ir, GE, magnitude(ir, z), magnitude(ir, lanes_choose(ir, along_y, y, x)));
    IrRef major = lanes_choose(ir, along_z, z, lanes_choose(ir, along_y, y, x));
    IrRef sign = lanes_with(ir, VECTOR_AND, compare(ir, LT, major, zero(ir)), SIGN_BIT), face;

    switch (op->alu->slot) {
    case R600_SLOT_X:
        return lanes_choose(ir, lanes(ir, VECTOR_AND_NOT, along_z, along_y), lanes(ir, VECTOR_XOR, z, sign),
                            lanes_with(ir, VECTOR_XOR, y, SIGN_BIT));
    case R600_SLOT_Y:
        face = lanes_choose(ir, along_y, x, lanes_with(ir, VECTOR_XOR, lanes(ir, VECTOR_XOR, z, sign), SIGN_BIT));
        return lanes_choose(ir, along_z, lanes(ir, VECTOR_XOR, x, sign), face);
    case R600_SLOT_Z: return scaled(ir, major, R600_OMOD_M2);
    default:
        face = lanes_choose(ir, along_z, lanes_number(ir, 4), lanes(ir, VECTOR_AND, along_y, lanes_number(ir, 2)));
        return lanes_float(ir, VECTOR_FADD, face, lanes_choose(ir, sign, lanes_number(ir, 1), zero(ir)));
    }
}

IrRef r600_parameter(Ir *ir, unsigned sel, unsigned term, unsigned component)
{
    size_t word = ((sel - R600_SRC_PARAM) * 3 + term) * 4 + component;

    return lanes_from(ir, IR_NONE, offsetof(R600Cpu, parameters) + 4 * word);
}

/* Each pair of slots has j and then i. */
static IrRef lift_interpolate(Op *op)
{
    Ir *ir = op->ir;
    unsigned slot = op->alu->slot, sel = op->alu->src[1].sel;
    unsigned component =
        op->how + (op->alu->op == R600_ALU_INTERP_X || op->alu->op == R600_ALU_INTERP_Z ? 0 : slot % 2);
    IrRef sum = r600_parameter(ir, sel, 0, component);

    for (unsigned term = 1; term <= 2; term++)
        sum = lanes_float(ir, VECTOR_FADD, sum,
                          lanes_float(ir, VECTOR_FMUL, op->inputs->sources[(slot & 2) + 2 - term][0],
                                      r600_parameter(ir, sel, term, component)));
    return sum;
}

static IrRef lift_parameter(Op *op)
{
    return r600_parameter(op->ir, op->alu->src[0].sel, op->how, op->alu->src[0].chan);
}

/* Integers */

static IrRef shift(Ir *ir, VectorOp direction, IrRef a, IrRef count)
{
    return lanes(ir, direction, a, lanes_with(ir, VECTOR_AND, count, 31));
}

/* A shift by 32 gives zero. */
static IrRef rest_of_word(Ir *ir, IrRef count)
{
    return lanes(ir, VECTOR_SUB, lanes_constant(ir, 32), lanes_with(ir, VECTOR_AND, count, 31));
}

static IrRef low_ones(Ir *ir, IrRef count)
{
    return lanes(ir, VECTOR_SHR, lanes_constant(ir, UINT32_MAX), rest_of_word(ir, count));
}

static IrRef high_product(Ir *ir, IrRef a, IrRef b, bool is_signed)
{
    VectorOp multiply = is_signed ? VECTOR_MUL_HALVES_S : VECTOR_MUL_HALVES_U;
    IrRef even = ir_vector(ir, multiply, LANE_64, IR_V256, a, b);
    IrRef odd_a = ir_vector_imm(ir, VECTOR_SHR_IMM, LANE_64, IR_V256, a, IR_NONE, 32);
    IrRef odd = ir_vector(ir, multiply, LANE_64, IR_V256, odd_a,
                          ir_vector_imm(ir, VECTOR_SHR_IMM, LANE_64, IR_V256, b, IR_NONE, 32));
    IrWide mask;

    for (unsigned i = 0; i < sizeof mask; i++)
        mask.u8[i] = (uint8_t)(i & 4 ? SHUFFLE_B + i : i);
    return ir_shuffle(ir, IR_V256, ir_vector_imm(ir, VECTOR_SHR_IMM, LANE_64, IR_V256, even, IR_NONE, 32), odd, mask);
}

static IrRef low_24(Ir *ir, IrRef a, bool is_signed)
{
    return lanes_with(ir, is_signed ? VECTOR_SAR : VECTOR_SHR, lanes_with(ir, VECTOR_SHL, a, 8), 8);
}

static IrRef lift_integer(Op *op)
{
    return lanes(op->ir, op->how, op->a, op->b);
}

static IrRef lift_move(Op *op)
{
    return op->a;
}

static IrRef lift_not(Op *op)
{
    return lanes_not(op->ir, op->a);
}

static IrRef lift_shift(Op *op)
{
    return shift(op->ir, op->how, op->a, op->b);
}

static IrRef lift_carry(Op *op)
{
    Ir *ir = op->ir;
    IrRef has_none = compare(ir, UNSIGNED | GE, op->how == VECTOR_ADD ? lanes_not(ir, op->a) : op->a, op->b);

    return lanes_with(ir, VECTOR_ADD, has_none, 1);
}

static IrRef lift_mulhi(Op *op)
{
    return high_product(op->ir, op->a, op->b, op->how & SIGNED);
}

static IrRef lift_mul_24(Op *op)
{
    IrRef a = low_24(op->ir, op->a, op->how & SIGNED);
    IrRef low = lanes(op->ir, VECTOR_MUL, a, low_24(op->ir, op->b, op->how & SIGNED));

    return op->c ? lanes(op->ir, VECTOR_ADD, low, op->c) : low;
}

static IrRef lift_mulhi_24(Op *op)
{
    IrRef a = low_24(op->ir, op->a, op->how & SIGNED);

    return high_product(op->ir, a, low_24(op->ir, op->b, op->how & SIGNED), op->how & SIGNED);
}

static IrRef doubles(Ir *ir, VectorOp op, IrRef a, IrRef b)
{
    return ir_vector_emit(ir, IR_VECTOR_FLOAT, op == VECTOR_TRUNCATE_I32 ? IR_V128 : IR_V256,
                          vector_aux(op, LANE_F64, sizeof(IrWide)), 0, a, b, IR_NONE);
}

/* 2^32 / a, saturated. A quotient this small cannot round up to the next whole number. */
static IrRef whole_reciprocal(Ir *ir, IrRef a)
{
    const uint64_t two_to_31 = (1023ULL + 31) << 52, two_to_32 = (1023ULL + 32) << 52;
    IrRef large = lanes_with(ir, VECTOR_MAX_U, a, 3), biased = lanes_with(ir, VECTOR_XOR, large, SIGN_BIT), halves[2];

    for (unsigned i = 0; i < 2; i++) {
        IrRef part = ir_move_bytes(ir, IR_V128, biased, i * VECTOR_GROUP, 0, VECTOR_GROUP);

        part = ir_vector_emit(ir, IR_VECTOR_FLOAT, IR_V256, vector_aux(VECTOR_TO_F64, LANE_32, VECTOR_GROUP), 0, part,
                              IR_NONE, IR_NONE);
        part = doubles(ir, VECTOR_FADD, part, ir_vector_splat(ir, LANE_64, IR_V256, two_to_31));
        part = doubles(ir, VECTOR_FDIV, ir_vector_splat(ir, LANE_64, IR_V256, two_to_32), part);
        halves[i] = doubles(ir, VECTOR_TRUNCATE_I32, part, IR_NONE);
    }

    IrRef of_small = lanes_with(ir, VECTOR_OR, lanes_not(ir, lanes_with(ir, VECTOR_EQUAL, a, 2)), SIGN_BIT);
    return lanes_choose(ir, lanes(ir, VECTOR_EQUAL, large, a), ir_join_groups(ir, halves[0], halves[1]), of_small);
}

static IrRef lift_recip_uint(Op *op)
{
    return whole_reciprocal(op->ir, op->a);
}

static IrRef lift_recip_int(Op *op)
{
    Ir *ir = op->ir;
    IrRef size = lanes_with(ir, VECTOR_SHR, whole_reciprocal(ir, lanes(ir, VECTOR_ABS, op->a, IR_NONE)), 1);

    return lanes_choose(ir, op->a, lanes(ir, VECTOR_SUB, lanes_with(ir, VECTOR_EQUAL, op->a, UINT32_MAX), size), size);
}

static IrRef lift_bfm(Op *op)
{
    return shift(op->ir, VECTOR_SHL, low_ones(op->ir, op->a), op->b);
}

static IrRef lift_bfe(Op *op)
{
    IrRef spare = rest_of_word(op->ir, op->c), field = shift(op->ir, op->how, op->a, op->b);

    return lanes(op->ir, op->how, lanes(op->ir, VECTOR_SHL, field, spare), spare);
}

static IrRef lift_bfi(Op *op)
{
    IrRef inserted = lanes(op->ir, VECTOR_AND, op->a, op->b);

    return lanes(op->ir, VECTOR_OR, inserted, lanes(op->ir, VECTOR_AND_NOT, op->a, op->c));
}

static IrRef lift_align(Op *op)
{
    Ir *ir = op->ir;
    IrRef count = op->how ? lanes_with(ir, VECTOR_SHL, op->c, op->how) : op->c,
          low = shift(ir, VECTOR_SHR, op->b, count);

    return lanes(ir, VECTOR_OR, low, lanes(ir, VECTOR_SHL, op->a, rest_of_word(ir, count)));
}

/* Conversions */

static IrRef convert(Ir *ir, VectorOp op, Lane from, IrRef a)
{
    return ir_vector_emit(ir, IR_VECTOR_FLOAT, op == VECTOR_TO_F16 ? IR_V128 : IR_V256,
                          vector_aux(op, from, 8 * lane_size(from)), 0, a, IR_NONE, IR_NONE);
}

/* The conversion itself gives the least integer for whatever does not fit. */
static IrRef truncated(Ir *ir, IrRef a)
{
    IrRef whole = convert(ir, VECTOR_TRUNCATE_I32, LANE_F32, a);

    whole = lanes(ir, VECTOR_XOR, whole, compare(ir, GE, a, lanes_number(ir, 0x1p31F)));
    return lanes(ir, VECTOR_AND, whole, compare(ir, ORDERED, a, a));
}

static IrRef lift_to_int(Op *op)
{
    Ir *ir = op->ir;

    if (op->how == VECTOR_ROUND_TO_ZERO)
        return truncated(ir, op->a);

    IrRef floor = rounded(ir, op->a, VECTOR_ROUND_DOWN), whole = truncated(ir, floor);
    if (op->how == VECTOR_ROUND_DOWN)
        return whole;
    /* Adding a half first would round. */
    return lanes(ir, VECTOR_SUB, whole,
                 compare(ir, GE, lanes_float(ir, VECTOR_FSUB, op->a, floor), lanes_number(ir, 0.5F)));
}

static IrRef lift_to_uint(Op *op)
{
    Ir *ir = op->ir;
    IrRef a = lanes_float(ir, VECTOR_FMAX, op->a, zero(ir)), low = convert(ir, VECTOR_TRUNCATE_I32, LANE_F32, a);
    IrRef high = truncated(ir, lanes_float(ir, VECTOR_FSUB, a, lanes_number(ir, 0x1p31F)));

    return lanes_choose(ir, low, lanes(ir, VECTOR_OR, low, high), low);
}

static IrRef lift_from_int(Op *op)
{
    return convert(op->ir, VECTOR_TO_F32, LANE_32, op->a);
}

/* Only the sum rounds. */
static IrRef lift_from_uint(Op *op)
{
    Ir *ir = op->ir;
    IrRef high = convert(ir, VECTOR_TO_F32, LANE_32, lanes_with(ir, VECTOR_SHR, op->a, 16));

    high = lanes_float(ir, VECTOR_FMUL, high, lanes_number(ir, 0x1p16F));
    return lanes_float(ir, VECTOR_FADD, high,
                       convert(ir, VECTOR_TO_F32, LANE_32, lanes_with(ir, VECTOR_AND, op->a, 0xffff)));
}

static IrRef lift_from_byte(Op *op)
{
    IrRef byte = lanes_with(op->ir, VECTOR_AND, lanes_with(op->ir, VECTOR_SHR, op->a, 8 * op->how), 0xff);

    return convert(op->ir, VECTOR_TO_F32, LANE_32, byte);
}

static IrRef lift_to_half(Op *op)
{
    IrWide mask;

    for (unsigned i = 0; i < sizeof mask; i++)
        mask.u8[i] = (uint8_t)(i & 2 ? SHUFFLE_ZERO : i / 4 * 2 + i % 2);
    return ir_shuffle(op->ir, IR_V256, convert(op->ir, VECTOR_TO_F16, LANE_F32, op->a), IR_NONE, mask);
}

static IrRef lift_from_half(Op *op)
{
    IrWide mask = {0};

    for (unsigned i = 0; i < VECTOR_GROUP; i++)
        mask.u8[i] = (uint8_t)(i / 2 * 4 + i % 2);
    return convert(op->ir, VECTOR_TO_F32, LANE_16, ir_shuffle(op->ir, IR_V128, op->a, IR_NONE, mask));
}

/* Comparisons */

static IrRef lift_set_mask(Op *op)
{
    return compare(op->ir, op->how, op->a, op->b);
}

static IrRef lift_set(Op *op)
{
    return one_where(op->ir, lift_set_mask(op));
}

static IrRef lift_choose(Op *op)
{
    return lanes_choose(op->ir, compare(op->ir, op->how, op->a, zero(op->ir)), op->b, op->c);
}

static IrRef lift_kill(Op *op)
{
    op->result.kills = lift_set_mask(op);
    return one_where(op->ir, op->result.kills);
}

/* The value is a count of the branches that the lane is not taking, and so 0 where it passes. */
static IrRef predicate(Op *op, IrRef passes, IrRef otherwise)
{
    op->result.passes = passes;
    return lanes(op->ir, VECTOR_AND_NOT, passes, otherwise);
}

static IrRef lift_pred_set(Op *op)
{
    return predicate(op, lift_set_mask(op), lanes_number(op->ir, 1));
}

static IrRef lift_pred_push(Op *op)
{
    Ir *ir = op->ir;
    IrRef holds = compare(ir, op->how, op->b, zero(ir)),
          passes = lanes(ir, VECTOR_AND, holds, compare(ir, EQ, op->a, zero(ir)));

    return predicate(op, passes, lanes_float(ir, VECTOR_FADD, op->a, lanes_number(ir, 1)));
}

static IrRef lift_pred_invert(Op *op)
{
    Ir *ir = op->ir;
    IrRef one = lanes_number(ir, 1), passes = compare(ir, EQ, op->a, one);

    return predicate(op, passes, lanes_choose(ir, compare(ir, EQ, op->a, zero(ir)), one, op->a));
}

static IrRef lift_pred_pop(Op *op)
{
    IrRef passes = compare(op->ir, LE, op->a, op->b);

    return predicate(op, passes, lanes_float(op->ir, VECTOR_FSUB, op->a, op->b));
}

static IrRef lift_pred_clear(Op *op)
{
    return predicate(op, zero(op->ir), lanes_number(op->ir, FLT_MAX));
}

static IrRef lift_pred_restore(Op *op)
{
    return predicate(op, compare(op->ir, EQ, op->a, zero(op->ir)), op->a);
}

static const struct {
    IrRef (*lift)(Op *op);
    uint8_t kind, how;
} meanings[R600_ALU_OP_COUNT] = {
#define PLAIN(name, function, how) [R600_ALU_##name] = {lift_##function, ALU_PLAIN, how},
#define IN_C(name) [R600_ALU_##name] = {lift_move, ALU_IN_C, 0},
#define NOTHING(name) [R600_ALU_##name] = {NULL, ALU_NOTHING, 0},
#include "cpu/r600/alu.def"
};

AluKind r600_alu_kind(R600AluOp op, const R600Chip *chip)
{
    return op == R600_ALU_FMA && !chip->has_fma ? ALU_MISSING : meanings[op].kind;
}

unsigned r600_partners(const R600Alu *alu, R600Generation generation)
{
    if (r600_alu_rows[alu->op].unit[generation] == R600_UNIT_FOUR)
        return 0xf;
    return meanings[alu->op].lift == lift_interpolate ? 3U << (alu->slot & 2) : 0;
}

AluResult r600_lift_alu(AluInputs *inputs, const R600Alu *alu)
{
    Ir *ir = inputs->ir;
    const IrRef *sources = inputs->sources[alu->slot];
    Op op = {ir, inputs, alu, sources[0], sources[1], sources[2], .how = meanings[alu->op].how};

    if (!meanings[alu->op].lift)
        return op.result;

    IrRef value = scaled(ir, meanings[alu->op].lift(&op), alu->omod);
    if (alu->clamp) /* a NaN becomes 0 */
        value = lanes_float(ir, VECTOR_FMIN, lanes_float(ir, VECTOR_FMAX, value, zero(ir)), lanes_number(ir, 1));
    op.result.value = value;
    return op.result;
}
