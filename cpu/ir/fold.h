/* The builder's algebra. */
#pragma once

#include "cpu/ir/ir.h"

/* Returns a value equal to the pure operation, or IR_NONE after perhaps rewriting the operation to a cheaper one. */
IrRef fold(Ir *ir, IrOp *op);
/* Expands an IR_FLAG if enough is known of its kind, and otherwise returns IR_NONE. */
IrRef fold_flag(Ir *ir, const IrOp *op);
/* Returns IR_NONE unless an IR_OR gathers the bytes of one value, or a mask or shift takes a whole value out of an
 * IR_OR. */
IrRef fold_bytes(Ir *ir, const IrOp *op);
/* The same as fold, for IR_VECTOR and IR_LOW_HALF. */
IrRef fold_vector(Ir *ir, IrOp *op);
IrRef fold_low_half(Ir *ir, IrOp *op);
IrBits known_bits(const Ir *ir, const IrOp *op);

/* A bit of the sum is known if both operands' are, and the least and greatest sums carry alike into it. */
static inline IrBits sum_bits(IrBits a, IrBits b, unsigned carry)
{
    uint64_t greatest = ~a.zeros + ~b.zeros + carry, least = a.ones + b.ones + carry;
    uint64_t carries_known = ~(greatest ^ a.zeros ^ b.zeros) | (least ^ a.ones ^ b.ones);
    uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & carries_known;

    return (IrBits){~least & known, least & known};
}

static inline IrBits loaded_bits(unsigned access)
{
    const unsigned size = access & IR_SIZE;

    return (IrBits){access & IR_SIGNED || size >= IR_64 ? 0 : UINT64_MAX << (8 << size), 0};
}

static inline bool is_op_imm(const Ir *ir, IrRef ref, IrCode code, uint64_t *imm)
{
    const IrOp *op = &ir->ops[ref];

    if (op->code != code || !ir_is_const(ir, op->args[1]))
        return false;
    *imm = ir->ops[op->args[1]].imm;
    return true;
}

/* A value with the same low 32 bits. */
static inline IrRef without_extension(const Ir *ir, IrRef ref)
{
    const IrOp *op = &ir->ops[ref];
    uint64_t mask;
    bool extends = (op->code == IR_SEXT && op->aux == 32) || (is_op_imm(ir, ref, IR_AND, &mask) && mask == UINT32_MAX);

    return extends && ir_can_bypass(ir, ref, op->args[0]) ? op->args[0] : ref;
}

/* Moves what it can of a memory operation's address into its displacement. */
ALWAYS_INLINE void fold_address(const Ir *ir, IrOp *op)
{
    bool narrow = op->aux & IR_ADDRESS_32;

    for (;;) {
        IrRef address = narrow ? without_extension(ir, op->args[0]) : op->args[0];
        const IrOp *sum = &ir->ops[address];
        uint64_t k;

        op->args[0] = address;
        if (!is_op_imm(ir, address, IR_ADD, &k) || (sum->type == IR_I32 && !narrow) ||
            !ir_can_bypass(ir, address, sum->args[0]))
            return;
        k = narrow ? sign_extend(op->imm + k, 32) : op->imm + k;
        if (k + MAX_DISPLACEMENT > 2ULL * MAX_DISPLACEMENT)
            return;
        op->args[0] = sum->args[0];
        op->imm = k;
    }
}
