/* Builds operations on a slice of eight lanes, each of 32 bits. */
#pragma once

#include "cpu/ir/vector_float.h"

#define SIGN_BIT 0x80000000U

static inline IrRef lanes_constant(Ir *ir, uint32_t bits)
{
    uint64_t pair = bits * 0x100000001ULL;

    return ir_vector_const(ir, IR_V256, (IrWide){.u64 = {pair, pair, pair, pair}});
}

static inline IrRef lanes_number(Ir *ir, float value)
{
    union {
        float value;
        uint32_t bits;
    } number = {value};

    return lanes_constant(ir, number.bits);
}

static inline IrRef lanes(Ir *ir, VectorOp op, IrRef a, IrRef b)
{
    return ir_vector(ir, op, LANE_32, IR_V256, a, b);
}

/* A word of the R600Cpu, in every lane. */
static inline IrRef lanes_from(Ir *ir, IrRef index, size_t offset)
{
    return lanes(ir, VECTOR_BROADCAST, ir_read(ir, IR_I32, index, offset), IR_NONE);
}

static inline IrRef lanes_with(Ir *ir, VectorOp op, IrRef a, uint32_t b)
{
    return lanes(ir, op, a, lanes_constant(ir, b));
}

static inline IrRef lanes_not(Ir *ir, IrRef a)
{
    return lanes_with(ir, VECTOR_XOR, a, UINT32_MAX);
}

/* Only the sign of each lane of the condition counts. */
static inline IrRef lanes_choose(Ir *ir, IrRef condition, IrRef then, IrRef otherwise)
{
    return ir_vector_emit(ir, IR_VECTOR, IR_V256, vector_aux(VECTOR_BLEND, LANE_32, sizeof(IrWide)), 0, otherwise, then,
                          condition);
}

static inline IrRef lanes_float_imm(Ir *ir, VectorOp op, IrRef a, IrRef b, uint64_t imm)
{
    return ir_vector_emit(ir, IR_VECTOR_FLOAT, IR_V256, vector_aux(op, LANE_F32, sizeof(IrWide)), imm, a, b, IR_NONE);
}

static inline IrRef lanes_float(Ir *ir, VectorOp op, IrRef a, IrRef b)
{
    return lanes_float_imm(ir, op, a, b, 0);
}
