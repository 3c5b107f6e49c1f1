/* What the operations that rearrange lanes compute. */
#include <string.h>

#include "cpu/ir/evaluate.h"
#include "cpu/ir/shuffle.h"

/* Each routine is compiled once for each lane size, so that a lane is one load and one store. */
#define BY_LANE static inline __attribute__((always_inline)) void

static inline uint64_t read_lane(const IrWide *vector, unsigned offset, unsigned size)
{
    uint64_t value = 0;

    memcpy(&value, &vector->u8[offset], size);
    return value;
}

BY_LANE shuffle(const VectorCall *call, IrWide *restrict result, unsigned size)
{
    static const IrWide zeros;
    const IrWide *sources[] = {call->a, call->b, [SHUFFLE_ZERO / SHUFFLE_B] = &zeros};

    for (unsigned i = 0; i < call->size; i += size)
        memcpy(&result->u8[i], &sources[call->c->u8[i] / SHUFFLE_B]->u8[call->c->u8[i] % SHUFFLE_B], size);
}

BY_LANE look_up(const VectorCall *call, IrWide *restrict result)
{
    for (unsigned i = 0; i < call->size; i++) {
        unsigned index = call->b->u8[i];

        result->u8[i] = call->a->u8[(i & VECTOR_GROUP) + index % VECTOR_GROUP] & ((index >> 7) - 1);
    }
}

BY_LANE permute_groups(const VectorCall *call, IrWide *restrict result, unsigned size)
{
    for (unsigned i = 0; i < call->size; i += size)
        memcpy(&result->u8[i], &call->a->u8[(i & VECTOR_GROUP) + (4 * call->b->u8[i] & (VECTOR_GROUP - size))], size);
}

BY_LANE permute(const VectorCall *call, IrWide *restrict result)
{
    for (unsigned i = 0; i < call->size / 4; i++)
        result->u32[i] = call->b->u32[call->a->u32[i] & (call->size / 4 - 1)];
}

BY_LANE blend(const VectorCall *call, IrWide *restrict result, unsigned size)
{
    const IrWide *sources[] = {call->a, call->b};

    for (unsigned i = 0; i < call->size; i += size)
        memcpy(&result->u8[i], &sources[call->c->u8[i + size - 1] >> 7]->u8[i], size);
}

/* Each lane is written as 64 bits, whose excess the next one covers. */
BY_LANE extend_signs(const VectorCall *call, IrWide *restrict result, unsigned size)
{
    uint8_t wide[sizeof *result + sizeof(uint64_t)];

    for (unsigned from = 0, to = 0; to < call->size; from += size, to += lane_size(call->imm)) {
        uint64_t value = sign_extend(read_lane(call->a, from, size), 8 * size);

        memcpy(&wide[to], &value, sizeof value);
    }
    memcpy(result, wide, call->size);
}

BY_LANE evaluate(const VectorCall *call, IrWide *restrict result, unsigned size)
{
    switch (call->op) {
    case VECTOR_SHUFFLE: shuffle(call, result, size); break;
    case VECTOR_LOOK_UP: look_up(call, result); break;
    case VECTOR_PERMUTE_GROUPS: permute_groups(call, result, size); break;
    case VECTOR_PERMUTE: permute(call, result); break;
    case VECTOR_BLEND: blend(call, result, size); break;
    case VECTOR_SIGN_EXTEND: extend_signs(call, result, size); break;
    case VECTOR_FROM_INTEGER: result->u64[0] = read_lane(call->a, 0, size); break;
    case VECTOR_INSERT:
        memcpy(result, call->a, VECTOR_GROUP);
        memcpy(&result->u8[call->imm * size], call->b, size);
        break;
    case VECTOR_EXTRACT: result->u64[0] = read_lane(call->a, call->imm * size, size); break;
    default: __builtin_trap();
    }
}

void vector_shuffle_evaluate(const VectorCall *call, IrWide *result)
{
    switch (lane_size(call->lane)) {
    case 1: evaluate(call, result, 1); break;
    case 2: evaluate(call, result, 2); break;
    case 4: evaluate(call, result, 4); break;
    default: evaluate(call, result, 8);
    }
}
