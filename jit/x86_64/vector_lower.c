/* Vector operations that AVX2 lacks, made of those that it has. What is rare is left to C. */
#include "cpu/ir/evaluate.h"
#include "cpu/ir/shuffle.h"
#include "jit/x86_64/vector.h"

typedef struct {
    Ir *ir;
    IrType type;
    Lane lane;
    IrRef a, b;
} Lowering;

#define DO(op, lane, a, b) ir_vector(l->ir, VECTOR_##op, lane, l->type, a, b)
#define SHIFT(op, lane, a, count) ir_vector_imm(l->ir, VECTOR_##op##_IMM, lane, l->type, a, IR_NONE, count)
#define SPLAT(lane, value) ir_vector_splat(l->ir, lane, l->type, value)

static IrRef choose_64(const Lowering *l, VectorOp op)
{
    bool is_signed = op == VECTOR_MIN_S || op == VECTOR_MAX_S, is_least = op == VECTOR_MIN_S || op == VECTOR_MIN_U;
    IrRef a = is_signed ? l->a : DO(XOR, LANE_64, l->a, SPLAT(LANE_64, 1ULL << 63));
    IrRef b = is_signed ? l->b : DO(XOR, LANE_64, l->b, SPLAT(LANE_64, 1ULL << 63));

    return ir_vector_blend(l->ir, LANE_64, l->type, l->a, l->b,
                           is_least ? DO(GREATER_S, LANE_64, a, b) : DO(GREATER_S, LANE_64, b, a));
}

static IrRef multiply_64(const Lowering *l)
{
    IrRef high_low = DO(MUL_HALVES_U, LANE_64, SHIFT(SHR, LANE_64, l->a, 32), l->b);
    IrRef low_high = DO(MUL_HALVES_U, LANE_64, SHIFT(SHR, LANE_64, l->b, 32), l->a);
    IrRef high = SHIFT(SHL, LANE_64, DO(ADD, LANE_64, high_low, low_high), 32);

    return DO(ADD, LANE_64, DO(MUL_HALVES_U, LANE_64, l->a, l->b), high);
}

/* A negative lane is inverted before and after a shift that brings in zeros. */
static IrRef shift_signed_64(const Lowering *l, VectorOp logical, uint64_t imm)
{
    IrRef signs = DO(GREATER_S, LANE_64, SPLAT(LANE_64, 0), l->a), positive = DO(XOR, LANE_64, l->a, signs);

    return DO(XOR, LANE_64, ir_vector_imm(l->ir, logical, LANE_64, l->type, positive, l->b, imm), signs);
}

/* The even lanes and then the odd ones are shifted as the upper halves of wider lanes. */
static IrRef shift_16(const Lowering *l, VectorOp op)
{
    IrRef upper = SPLAT(LANE_32, 0xffff0000);
    IrRef even =
        ir_vector(l->ir, op, LANE_32, l->type, SHIFT(SHL, LANE_32, l->a, 16), DO(AND_NOT, LANE_32, upper, l->b));
    IrRef odd = ir_vector(l->ir, op, LANE_32, l->type, DO(AND, LANE_32, l->a, upper), SHIFT(SHR, LANE_32, l->b, 16));

    return DO(OR, LANE_32, SHIFT(SHR, LANE_32, even, 16), DO(AND, LANE_32, odd, upper));
}

static IrRef count_bits(const Lowering *l, IrRef a)
{
    IrWide counts = {0};

    for (unsigned i = 0; i < ir_type_size(l->type); i++)
        counts.u8[i] = (uint8_t)__builtin_popcount(i % VECTOR_GROUP);

    IrRef table = ir_vector_const(l->ir, l->type, counts), nibble = SPLAT(LANE_8, 15);
    IrRef low = DO(LOOK_UP, LANE_8, table, DO(AND, LANE_8, a, nibble));
    IrRef high = DO(LOOK_UP, LANE_8, table, DO(AND, LANE_8, SHIFT(SHR, LANE_16, a, 4), nibble));
    IrRef sum = DO(ADD, LANE_8, low, high);

    if (l->lane == LANE_64)
        return DO(BYTE_DISTANCE, LANE_64, sum, SPLAT(LANE_8, 0));
    sum = l->lane >= LANE_16 ? DO(DOT_HALVES_US, LANE_16, sum, SPLAT(LANE_8, 1)) : sum;
    return l->lane == LANE_32 ? DO(DOT_HALVES_S, LANE_32, sum, SPLAT(LANE_16, 1)) : sum;
}

static IrRef count_leading_zeros(const Lowering *l)
{
    IrRef smeared = l->a;

    for (unsigned distance = 1; distance < 8 * lane_size(l->lane); distance *= 2)
        smeared = DO(OR, l->lane, smeared, SHIFT(SHR, l->lane, smeared, distance));
    return count_bits(l, ir_vector_not(l->ir, l->type, smeared));
}

/* For at most 16 bits. The host compresses or expands a word that has each number in 4 bits. */
static IrRef number_lanes(const Lowering *l, IrCode code, uint64_t first)
{
    Ir *ir = l->ir;
    IrRef nibbles = ir_op_imm(ir, IR_MUL, ir_op_imm(ir, IR_EXPAND, l->a, 0x1111111111111111), 15);
    IrRef numbers = ir_op_imm(ir, IR_SHR, ir_op(ir, code, ir_const(ir, 0xfedcba9876543210), nibbles), 4 * first);
    IrWide places = {0};

    for (unsigned at = 0; at < ir_type_size(l->type); at += lane_size(l->lane))
        places.u8[at] = (uint8_t)(4 * at / lane_size(l->lane));
    numbers = DO(SHR, l->lane, DO(BROADCAST, LANE_32, numbers, IR_NONE), ir_vector_const(ir, l->type, places));
    return DO(AND, l->lane, numbers, SPLAT(l->lane, 15));
}

/* For any number of lanes. The host compresses or expands one bit of every lane's number at a time. */
static IrRef number_many_lanes(const Lowering *l, IrCode code, uint64_t first)
{
    IrRef numbers = SPLAT(l->lane, 0);

    for (unsigned bit = 1; bit < 64 / lane_size(l->lane); bit *= 2) {
        IrRef plane = ir_op(l->ir, code, ir_const(l->ir, UINT64_MAX / ((1ULL << bit) + 1) << bit), l->a);
        IrRef is_set = ir_vector_imm(l->ir, VECTOR_SPREAD, l->lane, l->type, plane, IR_NONE, first);

        numbers = DO(OR, l->lane, numbers, DO(AND, l->lane, is_set, SPLAT(l->lane, bit)));
    }
    return numbers;
}

static IrRef equals_among(const Lowering *l)
{
    const unsigned size = lane_size(l->lane);
    IrRef found = SPLAT(l->lane, 0);

    for (unsigned i = 0; i < ir_type_size(l->type) / size; i++) {
        IrRef is_equal = DO(EQUAL, l->lane, l->a, ir_repeat_bytes(l->ir, l->type, l->b, i * size, size));

        found = DO(OR, l->lane, found, DO(AND, l->lane, is_equal, SPLAT(l->lane, 1U << i)));
    }
    return found;
}

static IrRef lower_64(const Lowering *l, VectorOp op, uint64_t imm)
{
    switch (op) {
    case VECTOR_MIN_S ... VECTOR_MAX_U: return choose_64(l, op);
    case VECTOR_ABS:
        return ir_vector_blend(l->ir, LANE_64, l->type, l->a, DO(SUB, LANE_64, SPLAT(LANE_64, 0), l->a), l->a);
    case VECTOR_MUL: return multiply_64(l);
    case VECTOR_SAR: return shift_signed_64(l, VECTOR_SHR, imm);
    case VECTOR_SAR_ALL: return shift_signed_64(l, VECTOR_SHR_ALL, imm);
    case VECTOR_SAR_IMM: return shift_signed_64(l, VECTOR_SHR_IMM, imm);
    default: return IR_NONE;
    }
}

static IrRef lower(Ir *ir, const IrOp *op)
{
    VectorOp which = vector_op(op->aux);
    Lowering l = {ir, vector_size(op->aux) > VECTOR_GROUP ? IR_V256 : IR_V128, vector_lane(op->aux), op->args[0],
                  op->args[1]};

    if (which == VECTOR_POPCOUNT)
        return count_bits(&l, l.a);
    if (which == VECTOR_LEADING_ZEROS)
        return count_leading_zeros(&l);
    if (which == VECTOR_EQUALS_AMONG)
        return equals_among(&l);
    if ((which == VECTOR_RANKS || which == VECTOR_PLACES) &&
        !(~ir->bits[l.a].zeros & ~low_mask(64 / lane_size(l.lane))))
        return (l.lane >= LANE_32 ? number_lanes
                                  : number_many_lanes)(&l, which == VECTOR_RANKS ? IR_EXPAND : IR_COMPRESS, op->imm);
    if (l.lane == LANE_16 && which == VECTOR_SIGNS)
        return ir_op_imm(ir, IR_COMPRESS, ir_vector_signs(ir, LANE_8, l.type, l.a), 0xaaaaaaaa);
    if (l.lane == LANE_16 && which >= VECTOR_SHL && which <= VECTOR_SAR)
        return shift_16(&l, which);
    return l.lane == LANE_64 ? lower_64(&l, which, op->imm) : IR_NONE;
}

IrRef host_lower_vector(Ir *ir, IrOp op)
{
    VectorOp which = vector_op(op.aux);
    IrRef value = IR_NONE;

    if (which < VECTOR_END_OF_INTEGER && !host_has_form(integer_form(&op)))
        value = lower(ir, &op);
    else if (which == VECTOR_PERMUTE_TWO && !host_has_form(shuffle_form(&op)))
        value = lower_permutation(ir, &op);
    else if (which > VECTOR_END_OF_SHUFFLE && !host_has_form(float_form(&op)))
        value = lower_by_guess(ir, op) ?: lower_conversion(ir, &op);
    return value ?: ir_emit(ir, op);
}
