/* Guests take words apart and put them together again, and one with no instruction to reverse bytes does that so. */
#include "cpu/ir/fold.h"

enum { DEPTH = 10, NEARBY = 64 }; /* in operations */

/* A byte of a value. A byte that is always zero has no source. */
typedef struct {
    IrRef source;
    uint8_t index;
} Byte;

static bool is_zero(const Ir *ir, IrRef value, unsigned index)
{
    return (uint8_t)(ir->bits[value].zeros >> 8 * index) == UINT8_MAX;
}

/* Moves to the operand's byte that the operation copies. Known bits have ruled out those that a shift brings in. */
static bool step_back(const Ir *ir, const IrOp *op, Byte *byte)
{
    const unsigned size = ir_type_size(op->type), index = byte->index;
    const uint64_t k = ir->ops[op->args[1]].imm;
    Byte from = {op->args[0], byte->index};

    if (op->code == IR_BSWAP)
        from.index ^= size - 1;
    else if (op->code == IR_OR && is_zero(ir, op->args[0], index))
        from.source = op->args[1];
    else if ((op->code == IR_SHL || op->code == IR_SHR) && ir_is_const(ir, op->args[1]) && k % 8 == 0 && k / 8 < size)
        from.index += op->code == IR_SHL ? -k / 8 : k / 8;
    else if (!(op->code == IR_OR && is_zero(ir, op->args[1], index)) &&
             !(op->code == IR_AND && (uint8_t)(ir->bits[op->args[1]].ones >> 8 * index) == UINT8_MAX))
        return false;
    *byte = from;
    return true;
}

static Byte trace(const Ir *ir, Byte byte)
{
    for (unsigned depth = 0; !is_zero(ir, byte.source, byte.index); depth++)
        if (depth == DEPTH || !step_back(ir, &ir->ops[byte.source], &byte))
            return byte;
    return (Byte){0};
}

/* Finds the one value whose bytes the result has. `turn` is each one's index there xor its place here. */
static IrRef sole_source(const Ir *ir, const IrOp *op, unsigned *turn, uint64_t *mask)
{
    const uint64_t zeros = known_bits(ir, op).zeros;
    IrRef source = IR_NONE;

    *turn = *mask = 0;
    for (uint8_t place = 0; place < 8; place++) {
        Byte byte = {.index = place};

        if ((uint8_t)(zeros >> 8 * place) == UINT8_MAX)
            continue;
        if (!step_back(ir, op, &byte))
            return IR_NONE;
        byte = trace(ir, byte);
        if (*mask && (byte.source != source || (byte.index ^ place) != *turn))
            return IR_NONE;
        source = byte.source;
        *turn = byte.index ^ place;
        *mask |= 0xffULL << 8 * place;
    }
    return source;
}

static IrRef fold_gathering(Ir *ir, const IrOp *op)
{
    unsigned turn;
    uint64_t mask;
    const IrRef source = sole_source(ir, op, &turn, &mask);

    if (source && (turn == 7 || (turn == 3 && mask <= UINT32_MAX)))
        return ir_op_imm(ir, IR_AND, ir_unary(ir, IR_BSWAP, turn == 7 ? IR_I64 : IR_I32, source), mask);
    return source && !turn && ir->count - source < NEARBY ? ir_op_imm(ir, IR_AND, source, mask) : IR_NONE;
}

static IrRef fold_extraction(const Ir *ir, const IrOp *op)
{
    unsigned turn;
    uint64_t mask;
    const IrRef source = sole_source(ir, op, &turn, &mask);
    const bool is_whole = source && !turn && (ir->bits[source].zeros | mask) == UINT64_MAX;

    return is_whole && ir_can_bypass(ir, op->args[0], source) ? source : IR_NONE;
}

IrRef fold_bytes(Ir *ir, const IrOp *op)
{
    if (!ir_is_const(ir, op->args[1]))
        return op->code == IR_OR ? fold_gathering(ir, op) : IR_NONE;
    return ir->ops[op->args[0]].code == IR_OR ? fold_extraction(ir, op) : IR_NONE;
}
