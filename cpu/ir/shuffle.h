/* Builds the operations that rearrange lanes. */
#pragma once

#include "cpu/ir/vector.h"

/* Each byte of a mask is the index of a byte of a, SHUFFLE_B plus that of a byte of b, or SHUFFLE_ZERO. */
enum { SHUFFLE_B = 32, SHUFFLE_ZERO = 128 };

/* The operands may be of either width. In the operation that this builds, b is IR_NONE unless the mask takes from two
 * different values, and the lane type is the widest whose lanes all move whole. */
IrRef ir_shuffle(Ir *ir, IrType type, IrRef a, IrRef b, IrWide mask);

/* `count` bytes from `from`, placed at `to` among zeros. */
IrRef ir_move_bytes(Ir *ir, IrType type, IrRef vector, unsigned from, unsigned to, unsigned count);
/* `count` bytes from `from`, over and over. */
IrRef ir_repeat_bytes(Ir *ir, IrType type, IrRef vector, unsigned from, unsigned count);
/* The first `count` lanes of a and then b, each cut or zero-extended, and zeros above them. */
IrRef ir_resize_lanes(Ir *ir, IrType type, IrRef a, IrRef b, Lane from, Lane to, unsigned count);
/* The first group of each. */
IrRef ir_join_groups(Ir *ir, IrRef low, IrRef high);

static inline bool ir_is_shuffle(const IrOp *op)
{
    return op->code == IR_VECTOR && vector_op(op->aux) == VECTOR_SHUFFLE;
}

static inline IrRef ir_vector_from_integer(Ir *ir, Lane lane, IrRef value)
{
    return ir_vector(ir, VECTOR_FROM_INTEGER, lane, IR_V128, value, IR_NONE);
}

static inline IrRef ir_vector_extract(Ir *ir, Lane lane, IrRef vector, unsigned index)
{
    return ir_vector_emit(ir, IR_VECTOR, IR_I64, vector_aux(VECTOR_EXTRACT, lane, VECTOR_GROUP), index, vector, IR_NONE,
                          IR_NONE);
}
