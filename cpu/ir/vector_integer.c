/* The integer vector operations. Each is written once for any width of lane. The code is inlined for each width, and
 * works on one group at a time, so that the compiler can turn its loops back into vector instructions. */
#include "cpu/ir/vector_integer.h"

#include <assert.h>
#include <stdlib.h>

#include "decode/basics.h"

ALWAYS_INLINE uint64_t lane_u(const VectorGroup *v, unsigned bits, unsigned i)
{
    return bits == 8 ? v->u8[i] : bits == 16 ? v->u16[i] : bits == 32 ? v->u32[i] : v->u64[i];
}

ALWAYS_INLINE int64_t lane_s(const VectorGroup *v, unsigned bits, unsigned i)
{
    return bits == 8    ? (int8_t)v->u8[i]
           : bits == 16 ? (int16_t)v->u16[i]
           : bits == 32 ? (int32_t)v->u32[i]
                        : (int64_t)v->u64[i];
}

ALWAYS_INLINE void set_lane(VectorGroup *v, unsigned bits, unsigned i, uint64_t value)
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
ALWAYS_INLINE int32_t clamp(int32_t value, int32_t least, int32_t greatest)
{
    value = value < least ? least : value;
    return value > greatest ? greatest : value;
}

ALWAYS_INLINE int32_t saturate_s(int32_t value, unsigned bits)
{
    return bits == 8 ? clamp(value, INT8_MIN, INT8_MAX) : clamp(value, INT16_MIN, INT16_MAX);
}

ALWAYS_INLINE int32_t saturate_u(int32_t value, unsigned bits)
{
    return clamp(value, 0, bits == 8 ? UINT8_MAX : UINT16_MAX);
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

#define SET_LANES(width, value)                               \
    for (unsigned i = 0; i < 8 * VECTOR_GROUP / (width); i++) \
    set_lane(result, width, i, (uint64_t)(value))

ALWAYS_INLINE void shift_all(VectorOp direction, unsigned bits, VectorGroup *restrict result, const VectorGroup *a,
                             uint64_t count)
{
    if (direction == VECTOR_SAR)
        SET_LANES(bits, A_S >> (count < bits ? count : bits - 1));
    else if (count < bits && direction == VECTOR_SHL)
        SET_LANES(bits, A_U << count);
    else if (count < bits)
        SET_LANES(bits, A_U >> count);
}

/* The operations that treat a and b as one vector of twice the length. */
ALWAYS_INLINE void reduce(VectorOp op, unsigned bits, VectorGroup *result, const VectorGroup *a, const VectorGroup *b)
{
    const union {
        VectorGroup groups[2];
        int16_t s16[VECTOR_GROUP];
        int32_t s32[VECTOR_GROUP / 2];
    } joined = {{*a, *b}};

    assert(bits == 16 || bits == 32);
#define JOINED(i) (bits == 16 ? joined.s16[i] : joined.s32[i])
    switch (op) {
    case VECTOR_ADD_PAIRS: SET_LANES(bits, (uint32_t)JOINED(2 * i) + JOINED(2 * i + 1)); break;
    case VECTOR_SUB_PAIRS: SET_LANES(bits, (uint32_t)JOINED(2 * i) - JOINED(2 * i + 1)); break;
    case VECTOR_ADD_PAIRS_SATURATE_S:
        SET_LANES(bits, saturate_s(joined.s16[2 * i] + joined.s16[2 * i + 1], bits));
        break;
    case VECTOR_SUB_PAIRS_SATURATE_S:
        SET_LANES(bits, saturate_s(joined.s16[2 * i] - joined.s16[2 * i + 1], bits));
        break;
    case VECTOR_NARROW_S: SET_LANES(bits / 2, saturate_s(JOINED(i), bits / 2)); break;
    default: SET_LANES(bits / 2, saturate_u(JOINED(i), bits / 2)); break;
    }
#undef JOINED
}

static void window_distances(VectorGroup *result, const VectorGroup *a, const VectorGroup *b, uint64_t starts)
{
    SET_LANES(16, byte_distance(&a->u8[(starts & 4) + i], &b->u8[4 * (starts & 3)], 4));
}

static VectorGroup find_min(const VectorGroup *a)
{
    uint16_t least = 0;

    for (unsigned i = 1; i < VECTOR_GROUP / 2; i++)
        least = a->u16[i] < a->u16[least] ? (uint16_t)i : least;
    return (VectorGroup){.u16 = {a->u16[least], least}};
}

/* The operations that need a wider number than their lanes of 8 or 16 bits. */
ALWAYS_INLINE void evaluate_narrow(VectorOp op, unsigned bits, VectorGroup *restrict result, const VectorGroup *a,
                                   const VectorGroup *b)
{
    assert(bits <= 16);
    switch (op) {
    case VECTOR_ADD_SATURATE_S: SET_LANES(bits, saturate_s((int32_t)(A_S + B_S), bits)); break;
    case VECTOR_SUB_SATURATE_S: SET_LANES(bits, saturate_s((int32_t)(A_S - B_S), bits)); break;
    case VECTOR_ADD_SATURATE_U: SET_LANES(bits, saturate_u((int32_t)(A_U + B_U), bits)); break;
    case VECTOR_SUB_SATURATE_U: SET_LANES(bits, A_U > B_U ? A_U - B_U : 0); break;
    case VECTOR_AVERAGE_U: SET_LANES(bits, (A_U + B_U + 1) >> 1); break;
    /* GCC 12 vectorises this as unsigned if the product has 64 bits. */
    case VECTOR_MUL_HIGH_S: SET_LANES(bits, (int32_t)A_S * (int32_t)B_S >> bits % 32); break;
    case VECTOR_MUL_HIGH_U: SET_LANES(bits, (uint32_t)A_U * (uint32_t)B_U >> bits % 32); break;
    default: SET_LANES(bits, (((int32_t)A_S * (int32_t)B_S >> (bits - 2) % 32) + 1) >> 1);
    }
}

ALWAYS_INLINE void evaluate_halves(VectorOp op, unsigned bits, VectorGroup *restrict result, const VectorGroup *a,
                                   const VectorGroup *b)
{
#define PRODUCT(first, half) ((int64_t)first(a, half) * HALF_S(b, half))
    assert(bits >= 16);
    switch (op) {
    case VECTOR_MUL_HALVES_S: SET_LANES(bits, PRODUCT(HALF_S, 0)); break;
    case VECTOR_MUL_HALVES_U: SET_LANES(bits, HALF_U(a, 0) * HALF_U(b, 0)); break;
    case VECTOR_DOT_HALVES_S: SET_LANES(bits, (uint64_t)PRODUCT(HALF_S, 0) + (uint64_t)PRODUCT(HALF_S, 1)); break;
    default: assert(bits == 16); SET_LANES(bits, saturate_s((int32_t)(PRODUCT(HALF_U, 0) + PRODUCT(HALF_U, 1)), bits));
    }
#undef PRODUCT
}

static uint64_t bit_field(uint64_t word, unsigned start)
{
    return word >> start % 64 | word << -start % 64;
}

ALWAYS_INLINE uint64_t equals_among(const VectorCall *call, unsigned bits, uint64_t value)
{
    const unsigned per_group = 8 * VECTOR_GROUP / bits;
    uint64_t found = 0;

    for (unsigned j = 8 * call->size / bits; j--;)
        found = found << 1 | (lane_u((const VectorGroup *)call->b + j / per_group, bits, j % per_group) == value);
    return found;
}

/* `first` is the number of the group's first lane. */
ALWAYS_INLINE void from_bits(VectorOp op, unsigned bits, VectorGroup *result, uint64_t word, unsigned first)
{
    unsigned rank = op == VECTOR_SPREAD ? 0 : (unsigned)__builtin_popcountll(word & ((1ULL << first) - 1));

    for (unsigned i = 0; op == VECTOR_PLACES && i < first; i++)
        word &= word - 1;
    for (unsigned i = 0; i < 8 * VECTOR_GROUP / bits; i++) {
        uint64_t bit = word >> (first + i) & 1;

        if (op == VECTOR_PLACES) {
            set_lane(result, bits, i, word ? (unsigned)__builtin_ctzll(word) : 0);
            word &= word - 1;
        } else {
            set_lane(result, bits, i, op == VECTOR_SPREAD ? -bit : rank & -bit);
            rank += bit;
        }
    }
}

ALWAYS_INLINE void evaluate_group(const VectorCall *call, unsigned bits, unsigned group, VectorGroup *restrict result)
{
    const VectorGroup *a = (const VectorGroup *)call->a + group, *b = (const VectorGroup *)call->b + group;

    switch (call->op) {
    case VECTOR_AND: SET_LANES(bits, A_U & B_U); break;
    case VECTOR_AND_NOT: SET_LANES(bits, ~A_U & B_U); break;
    case VECTOR_OR: SET_LANES(bits, A_U | B_U); break;
    case VECTOR_XOR: SET_LANES(bits, A_U ^ B_U); break;
    case VECTOR_ADD: SET_LANES(bits, A_U + B_U); break;
    case VECTOR_SUB: SET_LANES(bits, A_U - B_U); break;
    case VECTOR_MUL: SET_LANES(bits, A_U * B_U); break;
    case VECTOR_MIN_S: SET_LANES(bits, A_S < B_S ? A_S : B_S); break;
    case VECTOR_MIN_U: SET_LANES(bits, A_U < B_U ? A_U : B_U); break;
    case VECTOR_MAX_S: SET_LANES(bits, A_S > B_S ? A_S : B_S); break;
    case VECTOR_MAX_U: SET_LANES(bits, A_U > B_U ? A_U : B_U); break;
    case VECTOR_ABS: SET_LANES(bits, A_S < 0 ? -A_U : A_U); break;
    case VECTOR_TIMES_SIGN: SET_LANES(bits, B_S < 0 ? -A_U : B_S ? A_U : 0); break;
    case VECTOR_EQUAL: SET_LANES(bits, -(A_U == B_U)); break;
    case VECTOR_GREATER_S: SET_LANES(bits, -(A_S > B_S)); break;
    case VECTOR_SHL: SET_LANES(bits, B_U < bits ? A_U << B_U : 0); break;
    case VECTOR_SHR: SET_LANES(bits, B_U < bits ? A_U >> B_U : 0); break;
    case VECTOR_SAR: SET_LANES(bits, A_S >> (B_U < bits ? B_U : bits - 1)); break;
    case VECTOR_SHL_ALL: shift_all(VECTOR_SHL, bits, result, a, call->b->u64[0]); break;
    case VECTOR_SHR_ALL: shift_all(VECTOR_SHR, bits, result, a, call->b->u64[0]); break;
    case VECTOR_SAR_ALL: shift_all(VECTOR_SAR, bits, result, a, call->b->u64[0]); break;
    case VECTOR_SHL_IMM: shift_all(VECTOR_SHL, bits, result, a, call->imm); break;
    case VECTOR_SHR_IMM: shift_all(VECTOR_SHR, bits, result, a, call->imm); break;
    case VECTOR_SAR_IMM: shift_all(VECTOR_SAR, bits, result, a, call->imm); break;
    case VECTOR_BYTE_DISTANCE:
        SET_LANES(bits, byte_distance(&a->u8[bits / 8 * i], &b->u8[bits / 8 * i], bits / 8));
        break;
    case VECTOR_WINDOW_DISTANCES: window_distances(result, a, b, call->imm >> 3 * group); break;
    case VECTOR_HALF_DISTANCES:
        SET_LANES(16, byte_distance(&a->u8[2 * i & ~3U], &b->u8[(2 * i & 8) + i % 4], 4));
        break;
    case VECTOR_POPCOUNT: SET_LANES(bits, __builtin_popcountll(A_U)); break;
    case VECTOR_LEADING_ZEROS: SET_LANES(bits, A_U ? __builtin_clzll(A_U) + bits - 64 : bits); break;
    case VECTOR_BIT_FIELDS: SET_LANES(8, bit_field(b->u64[i / 8], a->u8[i])); break;
    case VECTOR_EQUALS_AMONG: SET_LANES(bits, equals_among(call, bits, A_U)); break;
    case VECTOR_SPREAD ... VECTOR_PLACES:
        from_bits(call->op, bits, result, call->a->u64[0], (unsigned)call->imm + group * 8 * VECTOR_GROUP / bits);
        break;
    case VECTOR_FIND_MIN_U: *result = find_min(a); break;
    case VECTOR_MUL_HALVES_S ... VECTOR_DOT_HALVES_US: evaluate_halves(call->op, bits, result, a, b); break;
    case VECTOR_ADD_PAIRS ... VECTOR_NARROW_U: reduce(call->op, bits, result, a, b); break;
    case VECTOR_AES_ENCRYPT ... VECTOR_SHA256_SCHEDULE_END: *result = vector_crypto(call, a, b); break;
    default: evaluate_narrow(call->op, bits, result, a, b);
    }
}

ALWAYS_INLINE void evaluate_groups(const VectorCall *call, unsigned bits, IrWide *result)
{
    for (unsigned group = 0; group < call->size / VECTOR_GROUP; group++)
        evaluate_group(call, bits, group, (VectorGroup *)result + group);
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

static void match_lanes(const VectorCall *call, VectorGroup *result)
{
    uint32_t mask = vector_match(call);

    SET_LANES(8, -(mask >> (call->imm & MATCH_WIDE ? i / 2 : i) & 1));
}

void vector_integer_evaluate(const VectorCall *call, IrWide *result)
{
    switch (call->op) {
    case VECTOR_SIGNS: result->u64[0] = signs(call); return;
    case VECTOR_DISJOINT: result->u64[0] = is_disjoint(call, 0); return;
    case VECTOR_SUBSET: result->u64[0] = is_disjoint(call, UINT64_MAX); return;
    case VECTOR_MATCH: result->u64[0] = vector_match(call); return;
    case VECTOR_MATCH_LANES: match_lanes(call, (VectorGroup *)result); return;
    default: break;
    }
    switch (lane_size(call->lane)) {
    case 1: evaluate_groups(call, 8, result); break;
    case 2: evaluate_groups(call, 16, result); break;
    case 4: evaluate_groups(call, 32, result); break;
    default: evaluate_groups(call, 64, result);
    }
}
