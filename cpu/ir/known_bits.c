/* Which bits of a value are the same on every run. They remove extensions, and checks of alignment and range. */
#include "cpu/ir/evaluate.h"
#include "cpu/ir/fold.h"
#include "cpu/ir/vector.h"

static uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : (1ULL << count) - 1;
}

static unsigned trailing_zeros(IrBits a)
{
    return ~a.zeros ? (unsigned)__builtin_ctzll(~a.zeros) : 64;
}

static unsigned significant_bits(IrBits a)
{
    return ~a.zeros ? 64 - (unsigned)__builtin_clzll(~a.zeros) : 0;
}

static IrBits shifted_bits(const IrOp *op, IrBits a, uint64_t count)
{
    /* Bits that may be one move as the value's do, and so do those that must be. */
    return (IrBits){~ir_evaluate(op->code, op->type, op->aux, ~a.zeros, count, 0),
                    ir_evaluate(op->code, op->type, op->aux, a.ones, count, 0)};
}

static unsigned vector_result_bits(uint32_t aux)
{
    switch (vector_op(aux)) {
    case VECTOR_SIGNS: return vector_size(aux) / lane_size(vector_lane(aux));
    case VECTOR_DISJOINT:
    case VECTOR_SUBSET: return 1;
    default: return 64;
    }
}

static IrBits wide_bits(const Ir *ir, const IrOp *op)
{
    const IrBits a = ir->bits[op->args[0]], b = ir->bits[op->args[1]];

    switch (op->code) {
    case IR_ADD: return sum_bits(a, b, 0);
    case IR_SUB: return sum_bits(a, (IrBits){b.ones, b.zeros}, 1);
    case IR_MUL:
        return (IrBits){
            low_bits(trailing_zeros(a) + trailing_zeros(b)) | ~low_bits(significant_bits(a) + significant_bits(b)), 0};
    case IR_AND: return (IrBits){a.zeros | b.zeros, a.ones & b.ones};
    case IR_OR: return (IrBits){a.zeros & b.zeros, a.ones | b.ones};
    case IR_XOR: return (IrBits){(a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros)};
    case IR_SHL:
    case IR_SHR:
    case IR_SAR:
        if (ir_is_const(ir, op->args[1]))
            return shifted_bits(op, a, b.ones);
        return (IrBits){op->code == IR_SHR ? ~low_bits(significant_bits(a)) : 0, 0};
    case IR_DIVU: return (IrBits){~low_bits(significant_bits(a)), 0};
    case IR_SEXT: return shifted_bits(op, a, 0);
    case IR_POPCOUNT:
    case IR_CTZ:
    case IR_CLZ: return (IrBits){~low_bits(7), 0};
    case IR_CMP:
    case IR_FLAG: return (IrBits){~low_bits(1), 0};
    case IR_FCMP: return (IrBits){~low_bits(2), 0};
    case IR_VECTOR: return (IrBits){~low_bits(vector_result_bits(op->aux)), 0};
    case IR_GET_FENV: return (IrBits){~(uint64_t)FLOAT_ENV_BITS, 0};
    case IR_SELECT: return (IrBits){b.zeros & ir->bits[op->args[2]].zeros, b.ones & ir->bits[op->args[2]].ones};
    case IR_LOAD:
    case IR_SWAP:
    case IR_CAS: return loaded_bits(op->aux);
    default: return (IrBits){0, 0};
    }
}

IrBits known_bits(const Ir *ir, const IrOp *op)
{
    if (ir_is_float(op->type) && op->code != IR_FCMP)
        return (IrBits){0, 0};

    IrBits bits = wide_bits(ir, op);
    uint64_t mask = ir_type_mask(op->type);
    return (IrBits){bits.zeros | ~mask, bits.ones & mask};
}
