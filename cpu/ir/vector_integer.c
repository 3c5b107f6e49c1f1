/* The integer vector operations. Each is written once for any width of lane. The code is inlined for each width, and
 * works on one group at a time, so that the compiler can turn its loops back into vector instructions. */
#include "cpu/ir/vector_integer.h"

#include <assert.h>
#include <stdlib.h>

#define FOR_ANY_WIDTH static inline __attribute__((always_inline))

FOR_ANY_WIDTH uint64_t lane_u(const VectorGroup *v, unsigned bits, unsigned i)
{
    return bits == 8 ? v->u8[i] : bits == 16 ? v->u16[i] : bits == 32 ? v->u32[i] : v->u64[i];
}

FOR_ANY_WIDTH int64_t lane_s(const VectorGroup *v, unsigned bits, unsigned i)
{
    return bits == 8    ? (int8_t)v->u8[i]
           : bits == 16 ? (int16_t)v->u16[i]
           : bits == 32 ? (int32_t)v->u32[i]
                        : (int64_t)v->u64[i];
}

FOR_ANY_WIDTH void set_lane(VectorGroup *v, unsigned bits, unsigned i, uint64_t value)
{
    if (bits == 8)
        v->u8[i] = (uint8_t)value;
    else if (bits == 16)
        v->u16[i] = (uint16_t)value;
    else if (bits == 32)
        v->u32[i] = (uint32_t)value;
    else
        v->u64[i] = value;
}

/* Only lanes of 8 and 16 bits saturate. */
FOR_ANY_WIDTH int32_t clamp(int32_t value, int32_t least, int32_t greatest)
{
    value = value < least ? least : value;
    return value > greatest ? greatest : value;
}

FOR_ANY_WIDTH int32_t saturate_s(int64_t value, unsigned bits)
{
    return bits == 8 ? clamp((int32_t)value, INT8_MIN, INT8_MAX) : clamp((int32_t)value, INT16_MIN, INT16_MAX);
}

FOR_ANY_WIDTH int32_t saturate_u(int64_t value, unsigned bits)
{
    return clamp((int32_t)value, 0, bits == 8 ? UINT8_MAX : UINT16_MAX);
}

static inline unsigned byte_distance(const uint8_t *a, const uint8_t *b, unsigned count)
{
    unsigned sum = 0;

    for (unsigned i = 0; i < count; i++)
        sum += (unsigned)abs(a[i] - b[i]);
    return sum;
}

/* These name the operands `a` and `b`, the width `bits` and the lane `i`. */
#define A_U lane_u(a, bits, i)
#define B_U lane_u(b, bits, i)
#define A_S lane_s(a, bits, i)
#define B_S lane_s(b, bits, i)
#define HALF_U(v, which) lane_u(v, bits / 2, 2 * i + (which))
#define HALF_S(v, which) lane_s(v, bits / 2, 2 * i + (which))

#define RETURN_LANES(width, value)                                \
    do {                                                          \
        VectorGroup result;                                       \
        for (unsigned i = 0; i < 8 * VECTOR_GROUP / (width); i++) \
            set_lane(&result, width, i, (uint64_t)(value));       \
        return result;                                            \
    } while (0)

FOR_ANY_WIDTH VectorGroup shift_all(VectorOp direction, unsigned bits, const VectorGroup *a, uint64_t count)
{
    if (direction == VECTOR_SAR)
        RETURN_LANES(bits, A_S >> (count < bits ? count : bits - 1));
    if (count >= bits)
        return (VectorGroup){0};
    if (direction == VECTOR_SHL)
        RETURN_LANES(bits, A_U << count);
    RETURN_LANES(bits, A_U >> count);
}

/* The operations that treat a and b as one vector of twice the length. */
FOR_ANY_WIDTH VectorGroup reduce(VectorOp op, unsigned bits, const VectorGroup *a, const VectorGroup *b)
{
    const union {
        VectorGroup groups[2];
        int16_t s16[VECTOR_GROUP];
        int32_t s32[VECTOR_GROUP / 2];
    } joined = {{*a, *b}};

#define JOINED(i) (bits == 16 ? (int64_t)joined.s16[i] : joined.s32[i])
    switch (op) {
    case VECTOR_ADD_PAIRS: RETURN_LANES(bits, JOINED(2 * i) + JOINED(2 * i + 1));
    case VECTOR_SUB_PAIRS: RETURN_LANES(bits, JOINED(2 * i) - JOINED(2 * i + 1));
    case VECTOR_ADD_PAIRS_SATURATE_S: RETURN_LANES(bits, saturate_s(JOINED(2 * i) + JOINED(2 * i + 1), bits));
    case VECTOR_SUB_PAIRS_SATURATE_S: RETURN_LANES(bits, saturate_s(JOINED(2 * i) - JOINED(2 * i + 1), bits));
    case VECTOR_NARROW_S: RETURN_LANES(bits / 2, saturate_s(JOINED(i), bits / 2));
    default: RETURN_LANES(bits / 2, saturate_u(JOINED(i), bits / 2));
    }
#undef JOINED
}

static VectorGroup window_distances(const VectorGroup *a, const VectorGroup *b, uint64_t starts)
{
    RETURN_LANES(16, byte_distance(&a->u8[(starts & 4) + i], &b->u8[4 * (starts & 3)], 4));
}

static VectorGroup find_min(const VectorGroup *a)
{
    uint16_t least = 0;

    for (unsigned i = 1; i < VECTOR_GROUP / 2; i++)
        least = a->u16[i] < a->u16[least] ? (uint16_t)i : least;
    return (VectorGroup){.u16 = {a->u16[least], least}};
}

FOR_ANY_WIDTH VectorGroup evaluate_group(const VectorCall *call, unsigned bits, unsigned group)
{
    const VectorGroup *a = (const VectorGroup *)call->a + group, *b = (const VectorGroup *)call->b + group;

    switch (call->op) {
    case VECTOR_AND: RETURN_LANES(bits, A_U & B_U);
    case VECTOR_AND_NOT: RETURN_LANES(bits, ~A_U & B_U);
    case VECTOR_OR: RETURN_LANES(bits, A_U | B_U);
    case VECTOR_XOR: RETURN_LANES(bits, A_U ^ B_U);
    case VECTOR_ADD: RETURN_LANES(bits, A_U + B_U);
    case VECTOR_SUB: RETURN_LANES(bits, A_U - B_U);
    case VECTOR_MUL: RETURN_LANES(bits, A_U * B_U);
    case VECTOR_MIN_S: RETURN_LANES(bits, A_S < B_S ? A_S : B_S);
    case VECTOR_MIN_U: RETURN_LANES(bits, A_U < B_U ? A_U : B_U);
    case VECTOR_MAX_S: RETURN_LANES(bits, A_S > B_S ? A_S : B_S);
    case VECTOR_MAX_U: RETURN_LANES(bits, A_U > B_U ? A_U : B_U);
    case VECTOR_ABS: RETURN_LANES(bits, A_S < 0 ? -A_U : A_U);
    case VECTOR_TIMES_SIGN: RETURN_LANES(bits, A_U * (uint64_t)((B_S > 0) - (B_S < 0)));
    case VECTOR_EQUAL: RETURN_LANES(bits, -(A_U == B_U));
    case VECTOR_GREATER_S: RETURN_LANES(bits, -(A_S > B_S));
    case VECTOR_SHL: RETURN_LANES(bits, B_U < bits ? A_U << B_U : 0);
    case VECTOR_SHR: RETURN_LANES(bits, B_U < bits ? A_U >> B_U : 0);
    case VECTOR_SAR: RETURN_LANES(bits, A_S >> (B_U < bits ? B_U : bits - 1));
    case VECTOR_SHL_ALL: return shift_all(VECTOR_SHL, bits, a, call->b->u64[0]);
    case VECTOR_SHR_ALL: return shift_all(VECTOR_SHR, bits, a, call->b->u64[0]);
    case VECTOR_SAR_ALL: return shift_all(VECTOR_SAR, bits, a, call->b->u64[0]);
    case VECTOR_SHL_IMM: return shift_all(VECTOR_SHL, bits, a, call->imm);
    case VECTOR_SHR_IMM: return shift_all(VECTOR_SHR, bits, a, call->imm);
    case VECTOR_SAR_IMM: return shift_all(VECTOR_SAR, bits, a, call->imm);
    case VECTOR_BYTE_DISTANCE: RETURN_LANES(bits, byte_distance(&a->u8[bits / 8 * i], &b->u8[bits / 8 * i], bits / 8));
    case VECTOR_WINDOW_DISTANCES: return window_distances(a, b, call->imm >> 3 * group);
    case VECTOR_FIND_MIN_U: return find_min(a);
    case VECTOR_AES_ENCRYPT ... VECTOR_SHA256_SCHEDULE_END: return vector_crypto(call, a, b);
    default: break;
    }
    if (bits <= 16) {
        switch (call->op) {
        case VECTOR_ADD_SATURATE_S: RETURN_LANES(bits, saturate_s(A_S + B_S, bits));
        case VECTOR_SUB_SATURATE_S: RETURN_LANES(bits, saturate_s(A_S - B_S, bits));
        case VECTOR_ADD_SATURATE_U: RETURN_LANES(bits, saturate_u((int64_t)(A_U + B_U), bits));
        case VECTOR_SUB_SATURATE_U: RETURN_LANES(bits, A_U > B_U ? A_U - B_U : 0);
        case VECTOR_AVERAGE_U: RETURN_LANES(bits, (A_U + B_U + 1) >> 1);
        case VECTOR_MUL_HIGH_S: RETURN_LANES(bits, A_S * B_S >> bits);
        case VECTOR_MUL_HIGH_U: RETURN_LANES(bits, A_U * B_U >> bits);
        case VECTOR_MUL_FRACTION: RETURN_LANES(bits, ((A_S * B_S >> (bits - 2)) + 1) >> 1);
        default: break;
        }
    }
    assert(bits > 8);
    switch (call->op) {
    case VECTOR_MUL_HALVES_S: RETURN_LANES(bits, HALF_S(a, 0) * HALF_S(b, 0));
    case VECTOR_MUL_HALVES_U: RETURN_LANES(bits, HALF_U(a, 0) * HALF_U(b, 0));
    case VECTOR_DOT_HALVES_S:
        RETURN_LANES(bits, (uint64_t)(HALF_S(a, 0) * HALF_S(b, 0)) + (uint64_t)(HALF_S(a, 1) * HALF_S(b, 1)));
    case VECTOR_DOT_HALVES_US:
        assert(bits == 16);
        RETURN_LANES(bits,
                     saturate_s((int64_t)HALF_U(a, 0) * HALF_S(b, 0) + (int64_t)HALF_U(a, 1) * HALF_S(b, 1), bits));
    default: assert(bits < 64 && call->op >= VECTOR_ADD_PAIRS); return reduce(call->op, bits, a, b);
    }
}

FOR_ANY_WIDTH void evaluate_groups(const VectorCall *call, unsigned bits, IrWide *result)
{
    for (unsigned group = 0; group < call->size / VECTOR_GROUP; group++)
        ((VectorGroup *)result)[group] = evaluate_group(call, bits, group);
}

static uint64_t signs(const VectorCall *call)
{
    unsigned size = lane_size(call->lane);
    uint64_t mask = 0;

    /* The product gathers the top bits of eight bytes in its own top byte. */
    for (unsigned i = call->size / 8; size == 1 && i--;)
        mask = mask << 8 | (call->a->u64[i] & 0x8080808080808080) * 0x0002040810204081 >> 56;
    for (unsigned end = call->size; size > 1 && end; end -= size)
        mask = mask << 1 | call->a->u8[end - 1] >> 7;
    return mask;
}

static bool is_disjoint(const VectorCall *call, uint64_t flip)
{
    uint64_t common = 0;

    for (unsigned i = 0; i < call->size / 8; i++)
        common |= (call->a->u64[i] ^ flip) & call->b->u64[i];
    return !(common & (call->lane == LANE_F32 ? 0x8000000080000000 : call->lane == LANE_F64 ? 1ULL << 63 : UINT64_MAX));
}

static VectorGroup match_lanes(const VectorCall *call)
{
    uint32_t mask = vector_match(call);

    RETURN_LANES(8, -(mask >> (call->imm & MATCH_WIDE ? i / 2 : i) & 1));
}

void vector_integer_evaluate(const VectorCall *call, IrWide *result)
{
    switch (call->op) {
    case VECTOR_SIGNS: result->u64[0] = signs(call); return;
    case VECTOR_DISJOINT: result->u64[0] = is_disjoint(call, 0); return;
    case VECTOR_SUBSET: result->u64[0] = is_disjoint(call, UINT64_MAX); return;
    case VECTOR_MATCH: result->u64[0] = vector_match(call); return;
    case VECTOR_MATCH_LANES: *(VectorGroup *)result = match_lanes(call); return;
    default: break;
    }
    switch (lane_size(call->lane)) {
    case 1: evaluate_groups(call, 8, result); break;
    case 2: evaluate_groups(call, 16, result); break;
    case 4: evaluate_groups(call, 32, result); break;
    default: evaluate_groups(call, 64, result);
    }
}
