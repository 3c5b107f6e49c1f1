/* The operations of IR_VECTOR and IR_VECTOR_FLOAT, in three families, each with a table of its own.
 *
 * aux packs the operation, the type of its operands' lanes and how many bytes of them it reads; imm is the operation's
 * own. The IR type is the result's, which may be an integer. A "group" is an aligned 128 bits of a vector. */
#pragma once

#include "cpu/ir/ir.h"

typedef enum { LANE_8, LANE_16, LANE_32, LANE_64, LANE_F32, LANE_F64, LANE_TYPES } Lane;

typedef enum {
#define VECTOR(id, name) VECTOR_##id,
#include "cpu/ir/vector_integer.def"
    VECTOR_END_OF_INTEGER,
#include "cpu/ir/vector_shuffle.def"
    VECTOR_END_OF_SHUFFLE,
#include "cpu/ir/vector_float.def"
#undef VECTOR
    VECTOR_OP_COUNT
} VectorOp;

enum { VECTOR_GROUP = 16 };

static inline unsigned lane_size(Lane lane)
{
    return (const uint8_t[]){1, 2, 4, 8, 4, 8}[lane];
}

/* `size` is in bytes: 16, 32, or for an operation on lane 0 alone, the lane's. */
static inline uint32_t vector_aux(VectorOp op, Lane lane, unsigned size)
{
    return op | lane << 8 | size << 16;
}

static inline VectorOp vector_op(uint32_t aux)
{
    return aux & 0xff;
}

static inline Lane vector_lane(uint32_t aux)
{
    return aux >> 8 & 0xff;
}

static inline unsigned vector_size(uint32_t aux)
{
    return aux >> 16;
}

/* The general case. `code` is IR_VECTOR or IR_VECTOR_FLOAT, and operands that are not wanted are IR_NONE. */
static inline IrRef ir_vector_emit(Ir *ir, IrCode code, IrType result, uint32_t aux, uint64_t imm, IrRef a, IrRef b,
                                   IrRef c)
{
    return ir_emit(ir, (IrOp){.code = code, .type = result, .args = {a, b, c}, .aux = aux, .imm = imm});
}

/* A pure operation whose result is as wide as its operands. */
static inline IrRef ir_vector_imm(Ir *ir, VectorOp op, Lane lane, IrType type, IrRef a, IrRef b, uint64_t imm)
{
    return ir_vector_emit(ir, IR_VECTOR, type, vector_aux(op, lane, ir_type_size(type)), imm, a, b, IR_NONE);
}

static inline IrRef ir_vector(Ir *ir, VectorOp op, Lane lane, IrType type, IrRef a, IrRef b)
{
    return ir_vector_imm(ir, op, lane, type, a, b, 0);
}

/* The integer lanes of a size, in bits. */
static inline Lane lane_of_bits(unsigned bits)
{
    return (Lane)(__builtin_ctz(bits) - 3);
}

/* A constant with the low bits of `value` in every lane. */
IrRef ir_vector_splat(Ir *ir, Lane lane, IrType type, uint64_t value);

static inline IrRef ir_vector_not(Ir *ir, IrType type, IrRef a)
{
    return ir_vector(ir, VECTOR_XOR, LANE_64, type, a, ir_vector_splat(ir, LANE_64, type, UINT64_MAX));
}

/* `chosen` where the selector's lanes are negative. Lanes of 16 bits in the selector must be all ones or zero. */
static inline IrRef ir_vector_blend(Ir *ir, Lane lane, IrType type, IrRef otherwise, IrRef chosen, IrRef selector)
{
    uint32_t aux = vector_aux(VECTOR_BLEND, lane == LANE_16 ? LANE_8 : lane, ir_type_size(type));

    return ir_vector_emit(ir, IR_VECTOR, type, aux, 0, otherwise, chosen, selector);
}

static inline IrRef ir_vector_signs(Ir *ir, Lane lane, IrType type, IrRef a)
{
    return ir_vector_emit(ir, IR_VECTOR, IR_I32, vector_aux(VECTOR_SIGNS, lane, ir_type_size(type)), 0, a, IR_NONE,
                          IR_NONE);
}

/* The vector whose bits are the opposite of this one's, if it was made from that, or else IR_NONE. */
IrRef ir_vector_complement(const Ir *ir, IrRef vector);

/* One operation, as vector_evaluate hands it to a family. */
typedef struct {
    VectorOp op;
    Lane lane;
    unsigned size;
    IrType type;
    uint64_t imm;
    const IrWide *a, *b, *c;
    FloatEnv *env;
} VectorCall;

/* `result` is zeroed and is no operand. */
void vector_integer_evaluate(const VectorCall *call, IrWide *result);
void vector_shuffle_evaluate(const VectorCall *call, IrWide *result);
void vector_float_evaluate(const VectorCall *call, IrWide *result);

const char *vector_name(VectorOp op);
