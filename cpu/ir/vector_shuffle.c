/* What the operations that rearrange lanes compute. */
#include <string.h>

#include "cpu/ir/evaluate.h"
#include "cpu/ir/shuffle.h"
#include "decode/basics.h"

/* `evaluate` is compiled once for each operation and lane size, so that a lane costs little more than its load. */
ALWAYS_INLINE uint64_t read_lane(const IrWide *vector, unsigned offset, unsigned size)
{
    uint64_t value = 0;

    memcpy(&value, &vector->u8[offset], size);
    return value;
}

static inline uint64_t extract(const IrWide *vector, Lane lane, unsigned index)
{
    return lane == LANE_8    ? vector->u8[index]
           : lane == LANE_16 ? vector->u16[index]
           : lane == LANE_32 ? vector->u32[index]
                             : vector->u64[index];
}

/* The lane of the result that starts at byte `at`. */
ALWAYS_INLINE uint64_t result_lane(const VectorCall *call, VectorOp op, unsigned at, unsigned size)
{
    const IrWide *a = call->a, *b = call->b, *c = call->c;
    unsigned group = at & VECTOR_GROUP;

    switch (op) {
    case VECTOR_SHUFFLE:
        return c->u8[at] == SHUFFLE_ZERO ? 0 : read_lane(c->u8[at] & SHUFFLE_B ? b : a, c->u8[at] % SHUFFLE_B, size);
    case VECTOR_LOOK_UP: return a->u8[group + b->u8[at] % VECTOR_GROUP] & ((b->u8[at] >> 7) - 1);
    case VECTOR_PERMUTE_GROUPS: return read_lane(a, group + (4 * b->u8[at] & (VECTOR_GROUP - size)), size);
    case VECTOR_PERMUTE: return read_lane(b, 4 * a->u8[at] & (call->size - 1), size);
    case VECTOR_PERMUTE_TWO:
        return read_lane(size * a->u8[at] & call->size ? c : b, size * a->u8[at] & (call->size - 1), size);
    case VECTOR_BLEND: return read_lane(c->u8[at + size - 1] >> 7 ? b : a, at, size);
    case VECTOR_FROM_INTEGER: return at ? 0 : read_lane(a, 0, size);
    case VECTOR_BROADCAST: return read_lane(a, 0, size);
    case VECTOR_INSERT: return at == call->imm * size ? read_lane(b, 0, size) : read_lane(a, at, size);
    default:
        return sign_extend(extract(a, call->lane, at / size), 8 * lane_size(call->lane)) &
               UINT64_MAX >> (64 - 8 * size);
    }
}

/* A group is stored whole, because a host stalls if it loads a vector that it has just stored lane by lane. */
ALWAYS_INLINE void evaluate(const VectorCall *call, VectorOp op, unsigned size, IrWide *result)
{
    typedef uint64_t Group __attribute__((vector_size(VECTOR_GROUP), aligned(8)));

    for (unsigned group = 0; group < call->size; group += VECTOR_GROUP) {
        uint64_t low = 0, high = 0;

#pragma GCC unroll 8
        for (unsigned at = 0; at < 8; at += size) {
            low |= result_lane(call, op, group + at, size) << 8 * at;
            high |= result_lane(call, op, group + 8 + at, size) << 8 * at;
        }
        *(Group *)&result->u8[group] = (Group){low, high};
    }
}

ALWAYS_INLINE void evaluate_by_lane(const VectorCall *call, VectorOp op, Lane lane, IrWide *result)
{
    switch (lane) {
    case LANE_8: evaluate(call, op, 1, result); break;
    case LANE_16: evaluate(call, op, 2, result); break;
    case LANE_32: evaluate(call, op, 4, result); break;
    default: evaluate(call, op, 8, result);
    }
}

void vector_shuffle_evaluate(const VectorCall *call, IrWide *result)
{
    switch (call->op) {
    case VECTOR_SHUFFLE: evaluate_by_lane(call, VECTOR_SHUFFLE, call->lane, result); break;
    case VECTOR_LOOK_UP: evaluate(call, VECTOR_LOOK_UP, 1, result); break;
    case VECTOR_PERMUTE_GROUPS: evaluate_by_lane(call, VECTOR_PERMUTE_GROUPS, call->lane, result); break;
    case VECTOR_PERMUTE: evaluate(call, VECTOR_PERMUTE, 4, result); break;
    case VECTOR_PERMUTE_TWO: evaluate_by_lane(call, VECTOR_PERMUTE_TWO, call->lane, result); break;
    case VECTOR_BLEND: evaluate_by_lane(call, VECTOR_BLEND, call->lane, result); break;
    case VECTOR_SIGN_EXTEND: evaluate_by_lane(call, VECTOR_SIGN_EXTEND, call->imm, result); break;
    case VECTOR_FROM_INTEGER: evaluate_by_lane(call, VECTOR_FROM_INTEGER, call->lane, result); break;
    case VECTOR_BROADCAST: evaluate(call, VECTOR_BROADCAST, 4, result); break;
    case VECTOR_INSERT: evaluate_by_lane(call, VECTOR_INSERT, call->lane, result); break;
    default: result->u64[0] = extract(call->a, call->lane, call->imm);
    }
}
