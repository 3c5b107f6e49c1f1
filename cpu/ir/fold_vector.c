/* The builder's algebra for vectors. */
#include "cpu/ir/fold.h"
#include "cpu/ir/vector.h"
#include "cpu/ir/wide.h"

IrRef fold_low_half(Ir *ir, IrOp *op)
{
    const IrOp *source = &ir->ops[op->args[0]];

    if (source->type == op->type && (source->code == IR_LOW_HALF || op->type == IR_V128))
        return op->args[0];
    if (source->code == IR_LOW_HALF && ir_can_bypass(ir, op->args[0], source->args[0]))
        return ir_unary(ir, IR_LOW_HALF, op->type, source->args[0]);
    if (source->code == IR_VCONST) {
        IrWide value = ir_vector_constant(ir->ops, source);

        return ir_vector_const(ir, op->type, (IrWide){.u64 = {value.u64[0], value.u64[1]}});
    }
    return IR_NONE;
}

/* These idioms must not keep their operand alive, or wait for it. */
static IrRef fold_equal_vectors(Ir *ir, const IrOp *op)
{
    uint64_t upper = op->type == IR_V256 ? UINT64_MAX : 0;

    switch (vector_op(op->aux)) {
    case VECTOR_XOR:
    case VECTOR_AND_NOT:
    case VECTOR_SUB ... VECTOR_SUB_SATURATE_U:
    case VECTOR_GREATER_S: return ir_vector_const(ir, op->type, (IrWide){0});
    case VECTOR_EQUAL: return ir_vector_const(ir, op->type, (IrWide){.u64 = {UINT64_MAX, UINT64_MAX, upper, upper}});
    case VECTOR_SUBSET: return ir_const(ir, 1);
    default: return IR_NONE;
    }
}

/* Whether the value is a constant of 256 bits, with the same word in each lane. */
static bool is_splat(const Ir *ir, IrRef value, uint32_t *word)
{
    const IrOp *op = &ir->ops[value];

    *word = (uint32_t)op->imm;
    return op->code == IR_VCONST && op->type == IR_V256 && op->imm >> 32 == *word && op->args[0] == op->args[1] &&
           op->args[0] == op->args[2] && ir->ops[op->args[0]].imm == op->imm;
}

IrRef ir_vector_complement(const Ir *ir, IrRef vector)
{
    const IrOp *op = &ir->ops[vector];
    uint32_t word;
    bool inverts = op->code == IR_VECTOR && vector_op(op->aux) == VECTOR_XOR && op->type == IR_V256 &&
                   is_splat(ir, op->args[1], &word) && word == UINT32_MAX;

    return inverts ? op->args[0] : IR_NONE;
}

static IrRef fold_constants(Ir *ir, const IrOp *op)
{
    IrWide a = ir_vector_constant(ir->ops, &ir->ops[op->args[0]]), result = {0};
    IrWide b = ir_vector_constant(ir->ops, &ir->ops[op->args[1]]);

    vector_evaluate(NULL, op->type, op->aux, op->imm, &result, &a, &b, NULL);
    return ir_vector_const(ir, op->type, result);
}

/* Whether each lane of the size is all ones or zero. */
static bool is_selector(const Ir *ir, IrRef value, unsigned size)
{
    const IrOp *op = &ir->ops[ir_vector_complement(ir, value) ?: value];
    VectorOp which = vector_op(op->aux);

    return (op->code == IR_VECTOR || op->code == IR_VECTOR_FLOAT) && vector_size(op->aux) == ir_type_size(op->type) &&
           lane_size(vector_lane(op->aux)) == size &&
           (which == VECTOR_EQUAL || which == VECTOR_GREATER_S || which == VECTOR_FCOMPARE);
}

/* A comparison that was packed into bits is still at hand as a vector. `bits` and `first` stand for the operation's. */
static IrRef find_spread(Ir *ir, const IrOp *spread, IrRef bits, uint64_t first, unsigned depth)
{
    const IrOp op = ir->ops[bits];
    Lane lane = vector_lane(spread->aux);
    uint64_t wanted = ((1ULL << vector_size(spread->aux) / lane_size(lane)) - 1) << first;

    if (op.code == IR_VECTOR)
        return op.aux == vector_aux(VECTOR_SIGNS, lane, vector_size(spread->aux)) && !first &&
                       ir->ops[op.args[0]].type == spread->type && is_selector(ir, op.args[0], lane_size(lane))
                   ? op.args[0]
                   : IR_NONE;
    if (!depth-- || (op.type != IR_I64 && wanted > UINT32_MAX))
        return IR_NONE;
    if (op.code == IR_SHL && ir_is_const(ir, op.args[1]) && ir->ops[op.args[1]].imm <= first)
        return find_spread(ir, spread, op.args[0], first - ir->ops[op.args[1]].imm, depth);
    for (int i = 0; i < 2 && (op.code == IR_OR || op.code == IR_AND); i++) {
        IrBits other = ir->bits[op.args[!i]];

        if (!(wanted & ~(op.code == IR_OR ? other.zeros : other.ones)))
            return find_spread(ir, spread, op.args[i], first, depth);

        IrRef found = find_spread(ir, spread, op.args[i], first, depth);
        if (found)
            return ir_vector(ir, op.code == IR_OR ? VECTOR_OR : VECTOR_AND, lane, spread->type, found,
                             ir_vector_imm(ir, VECTOR_SPREAD, lane, spread->type, op.args[!i], IR_NONE, first));
    }
    return IR_NONE;
}

static IrRef fold_spread(Ir *ir, const IrOp *op)
{
    enum { DEPTH = 4 };
    IrWide bits = {.u64 = {ir->ops[op->args[0]].imm}}, result = {0};

    if (!ir_is_const(ir, op->args[0]))
        return find_spread(ir, op, op->args[0], op->imm, DEPTH);
    vector_evaluate(NULL, op->type, op->aux, op->imm, &result, &bits, &bits, NULL);
    return ir_vector_const(ir, op->type, result);
}

static IrRef fold_signs(Ir *ir, const IrOp *op)
{
    const IrOp spread = ir->ops[op->args[0]];
    Lane lane = vector_lane(op->aux);

    if (spread.code != IR_VECTOR || spread.aux != vector_aux(VECTOR_SPREAD, lane, vector_size(op->aux)))
        return IR_NONE;
    return ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHR, spread.args[0], spread.imm),
                     (1ULL << vector_size(op->aux) / lane_size(lane)) - 1);
}

/* Truth values that are tested again, as R600's compiler does before each branch. */
static IrRef fold_with_word(Ir *ir, const IrOp *op, uint32_t word)
{
    IrRef a = op->args[0];
    const IrOp source = ir->ops[a];
    uint32_t kept;

    if (vector_op(op->aux) == VECTOR_XOR && word == UINT32_MAX)
        return ir_vector_complement(ir, a);
    if (op->aux != vector_aux(VECTOR_EQUAL, LANE_32, sizeof(IrWide)) || word)
        return IR_NONE;
    if (source.code == IR_VECTOR && vector_op(source.aux) == VECTOR_AND && source.type == IR_V256 &&
        is_splat(ir, source.args[1], &kept) && kept)
        a = source.args[0];
    return ir->ops[a].type == IR_V256 && is_selector(ir, a, 4) ? ir_vector_not(ir, IR_V256, a) : IR_NONE;
}

IrRef fold_vector(Ir *ir, IrOp *op)
{
    IrRef *args = op->args;
    VectorOp which = vector_op(op->aux);
    uint32_t count;

    if (args[0] == args[1])
        return fold_equal_vectors(ir, op);
    if (which == VECTOR_SPREAD)
        return fold_spread(ir, op);
    if (which == VECTOR_SIGNS)
        return fold_signs(ir, op);
    if (op->type != IR_V256)
        return IR_NONE;
    if (ir->ops[args[0]].code == IR_VCONST && ir->ops[args[1]].code == IR_VCONST && !args[2])
        return fold_constants(ir, op);
    if (which >= VECTOR_SHL && which <= VECTOR_SAR && vector_lane(op->aux) == LANE_32 && is_splat(ir, args[1], &count))
        return ir_vector_imm(ir, which - VECTOR_SHL + VECTOR_SHL_IMM, LANE_32, op->type, args[0], IR_NONE,
                             count < 32 ? count : 32);
    if ((which == VECTOR_XOR || which == VECTOR_EQUAL) && is_splat(ir, args[1], &count))
        return fold_with_word(ir, op, count);
    if (which == VECTOR_BLEND && ir_vector_complement(ir, args[2]))
        return ir_vector_emit(ir, IR_VECTOR, op->type, op->aux, 0, args[1], args[0], ir_vector_complement(ir, args[2]));
    return IR_NONE;
}
