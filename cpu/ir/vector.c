#include "cpu/ir/vector.h"

#include "cpu/ir/wide.h"

_Static_assert(VECTOR_OP_COUNT <= 256, "an operation must fit in its byte of aux");

const char *vector_name(VectorOp op)
{
    static const char *const names[VECTOR_OP_COUNT] = {
#define VECTOR(id, name) [VECTOR_##id] = (name),
#include "cpu/ir/vector_float.def"
#include "cpu/ir/vector_integer.def"
#include "cpu/ir/vector_shuffle.def"
#undef VECTOR
    };

    return names[op];
}

IrRef ir_vector_splat(Ir *ir, Lane lane, IrType type, uint64_t value)
{
    uint64_t ones = UINT64_MAX >> (64 - 8 * lane_size(lane)), word = (value & ones) * (UINT64_MAX / ones);
    uint64_t upper = type == IR_V256 ? word : 0;

    return ir_vector_const(ir, type, (IrWide){.u64 = {word, word, upper, upper}});
}

void vector_evaluate(FloatEnv *env, IrType type, uint32_t aux, uint64_t imm, IrWide *result, const IrWide *a,
                     const IrWide *b, const IrWide *c)
{
    VectorCall call = {vector_op(aux), vector_lane(aux), vector_size(aux), type, imm, a, b, c, env};

    if (call.op < VECTOR_END_OF_INTEGER)
        vector_integer_evaluate(&call, result);
    else if (call.op < VECTOR_END_OF_SHUFFLE)
        vector_shuffle_evaluate(&call, result);
    else
        vector_float_evaluate(&call, result);
}
