/* The builder's algebra for vectors. */
#include "cpu/ir/fold.h"
#include "cpu/ir/vector.h"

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

IrRef fold_vector(Ir *ir, IrOp *op)
{
    return op->args[0] == op->args[1] ? fold_equal_vectors(ir, op) : IR_NONE;
}
