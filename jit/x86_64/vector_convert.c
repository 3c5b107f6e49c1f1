/* The conversions that AVX2 lacks: those of unsigned integers, and of vectors of 64-bit ones. Each is made of
 * conversions that it has, and raises the same flags. */
#include "cpu/ir/shuffle.h"
#include "cpu/ir/vector_float.h"
#include "jit/x86_64/vector.h"

static IrRef convert(Ir *ir, VectorOp op, Lane lane, IrType type, IrRef a, IrRef b)
{
    return ir_vector_emit(ir, IR_VECTOR_FLOAT, type, vector_aux(op, lane, lane_size(lane)), 0, a, b, IR_NONE);
}

static Lane result_lane(VectorOp op)
{
    return op == VECTOR_TO_F32 || op == VECTOR_TO_I32 || op == VECTOR_TRUNCATE_I32 ? LANE_32 : LANE_64;
}

/* A large integer is halved, with the bit that is lost still counted, and the float's exponent then goes up. */
static IrRef from_integer(Ir *ir, const IrOp *op, IrRef rest, IrRef integer)
{
    VectorOp which = vector_op(op->aux);
    IrRef is_large = op->imm & VECTOR_UNSIGNED ? ir_op_imm(ir, IR_SHR, integer, 63) : ir_const(ir, 0);
    IrRef fitted = ir_op(ir, IR_OR, ir_op(ir, IR_SHR, integer, is_large), ir_op(ir, IR_AND, integer, is_large));
    IrRef result = convert(ir, which, LANE_64, IR_V128, rest, fitted);

    if (ir_is_const(ir, is_large) && !ir->ops[is_large].imm)
        return result;

    IrRef doubling = ir_op_imm(ir, IR_SHL, is_large, which == VECTOR_TO_F64 ? 52 : 23);
    return ir_vector(ir, VECTOR_ADD, result_lane(which), IR_V128, result,
                     ir_vector_from_integer(ir, LANE_64, doubling));
}

static VectorOp widest(VectorOp op)
{
    return op <= VECTOR_TO_I64 ? VECTOR_TO_I64 : VECTOR_TRUNCATE_I64;
}

static IrRef convert_lane(Ir *ir, const IrOp *op, IrRef zero, unsigned at)
{
    Lane lane = vector_lane(op->aux), result = result_lane(vector_op(op->aux));
    IrRef group = op->args[0];

    if (at >= VECTOR_GROUP)
        group = ir_move_bytes(ir, IR_V128, group, VECTOR_GROUP, 0, VECTOR_GROUP);
    at %= VECTOR_GROUP;
    if (lane >= LANE_F32)
        return convert(ir, vector_op(op->aux), lane, IR_I64, ir_repeat_bytes(ir, IR_V128, group, at, lane_size(lane)),
                       IR_NONE);

    IrRef integer = ir_vector_extract(ir, lane, group, at / lane_size(lane));
    return ir_vector_extract(ir, result, from_integer(ir, op, zero, lane == LANE_32 ? ir_zext32(ir, integer) : integer),
                             0);
}

static IrRef convert_each(Ir *ir, const IrOp *op)
{
    Lane result = result_lane(vector_op(op->aux));
    unsigned from = lane_size(vector_lane(op->aux)), per_group = VECTOR_GROUP / lane_size(result);
    IrRef zero = ir_vector_const(ir, IR_V128, (IrWide){0}), groups[] = {zero, zero};

    for (unsigned i = 0; i * from < vector_size(op->aux); i++) {
        IrRef lane = convert_lane(ir, op, zero, i * from), *group = &groups[i / per_group];

        *group = ir_vector_imm(ir, VECTOR_INSERT, result, IR_V128, *group, lane, i % per_group);
    }
    return op->type == IR_V256 ? ir_join_groups(ir, groups[0], groups[1]) : groups[0];
}

/* These work on the `lanes` and `type` of the function that uses them. */
#define DO(which, a, b) ir_vector(ir, VECTOR_##which, lanes, type, a, b)
#define SHIFT(which, a, count) ir_vector_imm(ir, VECTOR_##which##_IMM, lanes, type, a, IR_NONE, count)
#define SPLAT(value) ir_vector_splat(ir, lanes, type, value)
#define FLOATS(which, lane, a, b, imm) \
    ir_vector_emit(ir, IR_VECTOR_FLOAT, type, vector_aux(which, lane, ir_type_size(type)), imm, a, b, IR_NONE)

static IrType type_for(unsigned size)
{
    return size > VECTOR_GROUP ? IR_V256 : IR_V128;
}

/* Each half of a word converts exactly, so only their sum is rounded. */
static IrRef singles_from_unsigned(Ir *ir, const IrOp *op)
{
    const Lane lanes = LANE_32;
    IrType type = op->type;
    IrRef high = FLOATS(VECTOR_TO_F32, LANE_32, SHIFT(SHR, op->args[0], 16), IR_NONE, 0);
    IrRef low = FLOATS(VECTOR_TO_F32, LANE_32, DO(AND, op->args[0], SPLAT(UINT16_MAX)), IR_NONE, 0);

    high = FLOATS(VECTOR_FMUL, LANE_F32, high, SPLAT(0x47800000), 0);
    return FLOATS(VECTOR_FADD, LANE_F32, high, low, 0);
}

/* Floats that are ready for a signed conversion. Those that no unsigned integer can hold have become NaNs, and those
 * that only an unsigned one can hold are even, and have been halved. */
typedef struct {
    IrRef floats, halvings;
} Fitted;

static Fitted fit(Ir *ir, const IrOp *op, unsigned signed_bits)
{
    Lane lane = vector_lane(op->aux), lanes = lane == LANE_F64 ? LANE_64 : LANE_32;
    unsigned size = vector_size(op->aux), top = 8 * lane_size(lane) - 1, fraction = lane == LANE_F64 ? 52 : 23;
    uint64_t bias = lane == LANE_F64 ? 1023 : 127, bits = 8 * lane_size(result_lane(vector_op(op->aux)));
    IrType type = type_for(size);
    IrRef x = ir_move_bytes(ir, type, op->args[0], 0, 0, size);
    unsigned rounding = vector_op(op->aux) <= VECTOR_TO_I64 ? VECTOR_ROUND_CURRENT : VECTOR_ROUND_TO_ZERO;
    IrRef whole = FLOATS(VECTOR_FROUND, lane, x, IR_NONE, rounding | VECTOR_ROUND_QUIETLY);
    IrRef is_negative = DO(GREATER_S, DO(XOR, whole, SPLAT(1ULL << top)), SPLAT(0));
    IrRef is_invalid = DO(OR, is_negative, DO(GREATER_S, whole, SPLAT(((bias + bits) << fraction) - 1)));
    IrRef halvings = SHIFT(SHR, DO(GREATER_S, x, SPLAT(((bias + signed_bits - 1) << fraction) - 1)), top);

    return (Fitted){DO(OR, DO(SUB, x, SHIFT(SHL, halvings, fraction)), is_invalid), halvings};
}

/* Here and below, only a NaN converts to a negative integer, and it must give all ones. */
static IrRef to_unsigned(Ir *ir, const IrOp *op)
{
    Fitted fitted = fit(ir, op, 64);
    IrRef integer = convert(ir, widest(vector_op(op->aux)), vector_lane(op->aux), IR_I64, fitted.floats, IR_NONE);
    IrRef doubled = ir_op(ir, IR_SHL, integer, ir_vector_extract(ir, LANE_32, fitted.halvings, 0));

    return ir_binary(ir, IR_OR, op->type, doubled, ir_op_imm(ir, IR_SAR, integer, 63));
}

static IrRef each_to_unsigned(Ir *ir, const IrOp *op)
{
    Lane lane = vector_lane(op->aux), result = result_lane(vector_op(op->aux));
    Lane lanes = lane == LANE_F64 ? LANE_64 : result;
    unsigned count = vector_size(op->aux) / lane_size(lane);
    IrType type = type_for(count * lane_size(lanes));
    Fitted fitted = fit(ir, op, 8 * lane_size(lanes));
    IrOp wide = {.type = type,
                 .args = {fitted.floats},
                 .aux = vector_aux(widest(vector_op(op->aux)), lane, vector_size(op->aux))};
    IrRef integers =
        lanes == LANE_64 ? convert_each(ir, &wide) : FLOATS(vector_op(op->aux), lane, fitted.floats, IR_NONE, 0);
    IrRef doubled = DO(SHL, integers, ir_resize_lanes(ir, type, fitted.halvings, IR_NONE, lane, lanes, count));

    return ir_resize_lanes(ir, op->type, DO(OR, doubled, DO(GREATER_S, SPLAT(0), integers)), IR_NONE, lanes, result,
                           count);
}

IrRef lower_conversion(Ir *ir, const IrOp *op)
{
    VectorOp which = vector_op(op->aux);
    Lane lane = vector_lane(op->aux);
    bool is_scalar = vector_is_scalar(lane, vector_size(op->aux));
    bool has_wide_integers = lane == LANE_64 || which == VECTOR_TO_I64 || which == VECTOR_TRUNCATE_I64;

    if (op->imm != VECTOR_UNSIGNED)
        return !op->imm && has_wide_integers && !is_scalar ? convert_each(ir, op) : IR_NONE;
    if (lane >= LANE_F32)
        return (is_scalar ? to_unsigned : each_to_unsigned)(ir, op);
    if (is_scalar)
        return from_integer(ir, op, op->args[0], op->args[1]);
    return (lane == LANE_32 && which == VECTOR_TO_F32 ? singles_from_unsigned : convert_each)(ir, op);
}
