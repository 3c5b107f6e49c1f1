/* The conversions that AVX2 lacks: those of unsigned integers, and of vectors of 64-bit ones. Each is made of
 * conversions that it has, and raises the same flags. */
#include "cpu/ir/shuffle.h"
#include "cpu/ir/vector_float.h"
#include "jit/x86_64/vector.h"

static IrRef convert(Ir *ir, VectorOp op, Lane lane, IrType type, IrRef a, IrRef b)
{
    return ir_vector_emit(ir, IR_VECTOR_FLOAT, type, vector_aux(op, lane, lane_size(lane)), 0, a, b, IR_NONE);
}

static void interpret_if(Ir *ir, IrRef condition)
{
    ir_emit(ir, (IrOp){.code = IR_ASSUME, .args = {condition}, .imm = 1});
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

/* The interpreter takes over an unsigned conversion, unless the float is positive and well within range. */
static IrRef to_integer(Ir *ir, const IrOp *op, IrRef source)
{
    static const uint64_t limits[2][2] = {{0x4f800000, 0x5f000000}, {0x41efffffffe00000, 0x43e0000000000000}};
    VectorOp which = vector_op(op->aux);
    Lane lane = vector_lane(op->aux);

    if (op->imm & VECTOR_UNSIGNED) {
        IrRef bits = ir_vector_extract(ir, lane == LANE_F64 ? LANE_64 : LANE_32, source, 0);

        interpret_if(ir, ir_cmp_imm(ir, COND_GEU, bits, limits[lane == LANE_F64][result_lane(which) == LANE_64]));
    }
    return convert(ir, which <= VECTOR_TO_I64 ? VECTOR_TO_I64 : VECTOR_TRUNCATE_I64, lane, IR_I64, source, IR_NONE);
}

static IrRef convert_lane(Ir *ir, const IrOp *op, IrRef zero, unsigned at)
{
    Lane lane = vector_lane(op->aux), result = result_lane(vector_op(op->aux));
    IrRef group = op->args[0];

    if (at >= VECTOR_GROUP)
        group = ir_move_bytes(ir, IR_V128, group, VECTOR_GROUP, 0, VECTOR_GROUP);
    at %= VECTOR_GROUP;
    if (lane >= LANE_F32)
        return to_integer(ir, op, ir_repeat_bytes(ir, IR_V128, group, at, lane_size(lane)));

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

#define DO(which, a, b) ir_vector(ir, VECTOR_##which, LANE_32, op->type, a, b)
#define SHIFT(which, a, count) ir_vector_imm(ir, VECTOR_##which##_IMM, LANE_32, op->type, a, IR_NONE, count)
#define SPLAT(value) ir_vector_splat(ir, LANE_32, op->type, value)
#define FLOATS(which, lane, a, b) \
    ir_vector_emit(ir, IR_VECTOR_FLOAT, op->type, vector_aux(which, lane, vector_size(op->aux)), 0, a, b, IR_NONE)

/* Each half of a word converts exactly, so only their sum is rounded. */
static IrRef singles_from_unsigned(Ir *ir, const IrOp *op)
{
    IrRef high = FLOATS(VECTOR_TO_F32, LANE_32, SHIFT(SHR, op->args[0], 16), IR_NONE);
    IrRef low = FLOATS(VECTOR_TO_F32, LANE_32, DO(AND, op->args[0], SPLAT(UINT16_MAX)), IR_NONE);

    high = FLOATS(VECTOR_FMUL, LANE_F32, high, SPLAT(0x47800000));
    return FLOATS(VECTOR_FADD, LANE_F32, high, low);
}

/* From 2^31 every single is even, and its half is a signed integer. */
static IrRef singles_to_unsigned(Ir *ir, const IrOp *op)
{
    IrRef x = op->args[0], beyond = DO(OR, x, DO(GREATER_S, x, SPLAT(0x4f7fffff)));
    IrRef is_large = SHIFT(SHR, DO(GREATER_S, x, SPLAT(0x4effffff)), 31);

    interpret_if(ir, ir_cmp_imm(ir, COND_NE, ir_vector_signs(ir, LANE_32, op->type, beyond), 0));
    return DO(SHL, FLOATS(vector_op(op->aux), LANE_F32, DO(SUB, x, SHIFT(SHL, is_large, 23)), IR_NONE), is_large);
}

IrRef lower_conversion(Ir *ir, const IrOp *op)
{
    VectorOp which = vector_op(op->aux);
    Lane lane = vector_lane(op->aux);
    bool is_scalar = vector_is_scalar(lane, vector_size(op->aux));
    bool has_wide_integers = lane == LANE_64 || which == VECTOR_TO_I64 || which == VECTOR_TRUNCATE_I64;

    if (op->imm == VECTOR_UNSIGNED && is_scalar)
        return lane == LANE_64 ? from_integer(ir, op, op->args[0], op->args[1]) : to_integer(ir, op, op->args[0]);
    if (op->imm == VECTOR_UNSIGNED && lane_size(lane) == 4 && result_lane(which) == LANE_32)
        return (lane == LANE_32 ? singles_from_unsigned : singles_to_unsigned)(ir, op);
    if (op->imm == VECTOR_UNSIGNED || (!op->imm && has_wide_integers && !is_scalar))
        return convert_each(ir, op);
    return IR_NONE;
}
