/* Finds which bits of a result are in doubt, by trying other values for the operands' bits that are. Since it only
 * evaluates the operation, it needs no rule for each, and never doubts a bit that cannot change. */
#pragma once

#include "cpu/ir/ir.h"

typedef struct {
    IrWide value, doubt;
} Operand;

/* Whether the operation's result follows from its operands alone, and so can be found by the next two. */
bool probe_knows(const IrOp *op);
IrWide probe_evaluate(const Cpu *cpu, const IrOp *ops, const IrOp *op, const Operand operands[3]);
IrWide probe_operation(const Cpu *cpu, const IrOp *ops, const IrOp *op, const Operand operands[3]);
/* The same for the register that holds the flags. The processor is left as it was. */
uint64_t probe_flags(Cpu *cpu, IrSlot recipe, unsigned index, const FlagRecipe *doubt);
