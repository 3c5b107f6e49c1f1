/* The builder's algebra. */
#pragma once

#include "cpu/ir/ir.h"

/* Returns a value equal to the pure operation, or IR_NONE after perhaps rewriting the operation to a cheaper one. */
IrRef fold(Ir *ir, IrOp *op);
/* Moves what it can of a memory operation's address into its displacement. */
void fold_address(const Ir *ir, IrOp *op);
/* Expands an IR_FLAG if enough is known of its kind, and otherwise returns IR_NONE. */
IrRef fold_flag(Ir *ir, const IrOp *op);
/* Returns IR_NONE unless an IR_OR gathers bytes of one value in reverse. */
IrRef fold_reversal(Ir *ir, const IrOp *op);
/* The same as fold, for IR_VECTOR and IR_LOW_HALF. */
IrRef fold_vector(Ir *ir, IrOp *op);
IrRef fold_low_half(Ir *ir, IrOp *op);
IrBits known_bits(const Ir *ir, const IrOp *op);
