/* The builder's algebra. */
#pragma once

#include "cpu/ir/ir.h"

/* Returns a value equal to the pure operation, or IR_NONE after perhaps rewriting the operation to a cheaper one. */
IrRef fold(Ir *ir, IrOp *op);
/* Moves what it can of a memory operation's address into its displacement. */
void fold_address(const Ir *ir, IrOp *op);
/* Expands an IR_FLAG whose kind is a constant. */
IrRef fold_flag(Ir *ir, const IrOp *op);
IrBits known_bits(const Ir *ir, const IrOp *op);
