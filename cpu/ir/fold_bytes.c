/* A guest with no instruction to reverse bytes gathers them with shifts and masks. */
#include "cpu/ir/evaluate.h"
#include "cpu/ir/fold.h"

enum { DEPTH = 3 };

#define EACH_BYTE 0x0101010101010101ULL
#define IN_ORDER 0x0807060504030201ULL

/* Each byte of `places` is 0 where the value's is zero, and otherwise one more than the byte of `source` that it is. */
typedef struct {
    IrRef source;
    uint64_t places;
} Bytes;

/* All ones in each byte that is not zero. */
static uint64_t filled(uint64_t places)
{
    return ((places + 0x7f * EACH_BYTE) >> 7 & EACH_BYTE) * 0xff;
}

static bool moves_bytes(const Ir *ir, const IrOp *op)
{
    uint64_t k = ir->ops[op->args[1]].imm;

    if (op->code == IR_BSWAP)
        return true;
    if (!ir_is_const(ir, op->args[1]))
        return false;
    return op->code == IR_AND ? k == (k & EACH_BYTE) * 0xff : (op->code == IR_SHL || op->code == IR_SHR) && k % 8 == 0;
}

static Bytes bytes_of(const Ir *ir, IrRef ref, unsigned depth)
{
    const IrOp *op = &ir->ops[ref];

    if (!depth || !moves_bytes(ir, op))
        return (Bytes){ref, IN_ORDER};

    Bytes bytes = bytes_of(ir, op->args[0], depth - 1);
    bytes.places = ir_evaluate(op->code, op->type, 0, bytes.places, ir->ops[op->args[1]].imm, 0);
    return bytes;
}

IrRef fold_reversal(Ir *ir, const IrOp *op)
{
    Bytes a = bytes_of(ir, op->args[0], DEPTH), b = bytes_of(ir, op->args[1], DEPTH);

    if (a.source != b.source || filled(a.places) & filled(b.places))
        return IR_NONE;

    uint64_t places = (a.places | b.places) & ir_type_mask(op->type), mask = filled(places);
    for (IrType type = IR_I64; type <= IR_I32; type++)
        if (places == (ir_evaluate(IR_BSWAP, type, 0, IN_ORDER, 0, 0) & mask))
            return ir_op_imm(ir, IR_AND, ir_unary(ir, IR_BSWAP, type, a.source), mask);
    return IR_NONE;
}
