/* References from the manual, for the moves and integer operations that SIMDe lacks or has wrong. */
#include <immintrin.h>

#include "tests/simde/reference.h"

#define A(i) lane_of(&in->a, in->from, i)
#define B(i) lane_of(&in->b, in->from, i)
#define OLD(i) lane_of(&in->old, in->to, i)
#define SIGNED_A(i) signed_lane_of(&in->a, in->from, i)
#define BITS (8 * in->from)
#define LANE_FUNCTION(name, expression)                  \
    static uint64_t name(const Operands *in, unsigned i) \
    {                                                    \
        (void)i;                                         \
        return expression;                               \
    }

static uint64_t ones(unsigned count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Moves. `variant` is the number of lanes in a part. */

LANE_FUNCTION(copy, A(i))
LANE_FUNCTION(copy_last, in->b_size ? B(i) : A(i))
LANE_FUNCTION(low_lane, i ? 0 : A(0))
LANE_FUNCTION(repeat_part, A(i % in->variant))
LANE_FUNCTION(repeat_mask, A(0) & ones(in->variant))
LANE_FUNCTION(extract_part, i < in->variant ? A(in->imm % (in->size / in->from / in->variant) * in->variant + i) : 0)
LANE_FUNCTION(insert_part, i / in->variant == in->imm % (in->size / in->from / in->variant) ? B(i % in->variant) : A(i))
/* `variant` says which half is loaded or stored. */
LANE_FUNCTION(move_half, !in->b_size ? A(in->variant) : i == in->variant ? B(0) : A(i))
LANE_FUNCTION(expand, A(__builtin_popcountll(in->mask &ones(i))))

static uint64_t compress(const Operands *in, unsigned i)
{
    uint64_t left = in->mask;

    while (i--)
        left &= left - 1;
    return A(__builtin_ctzll(left));
}

static uint64_t align(const Operands *in, unsigned i)
{
    unsigned lanes = in->size / in->from, place = i + in->imm % lanes;

    return place < lanes ? B(place) : A(place - lanes);
}

/* Arithmetic */

LANE_FUNCTION(saturate_unsigned, least(A(i), ones(8 * in->to)))
LANE_FUNCTION(leading_zeros, A(i) ? __builtin_clzll(A(i)) - (64 - BITS) : BITS)
LANE_FUNCTION(shift_by_lane, SIGNED_A(i) >> least(B(i), 63))
LANE_FUNCTION(shift_by_count, SIGNED_A(i) >> least(in->b_size ? in->b.u64[0] : in->imm, 63))

static uint64_t funnel(const Operands *in, uint64_t kept, uint64_t filler, uint64_t count)
{
    count %= BITS;
    if (!count)
        return kept;
    return in->variant == '<' ? kept << count | filler >> (BITS - count) : kept >> count | filler << (BITS - count);
}

LANE_FUNCTION(funnel_by_imm, funnel(in, A(i), B(i), in->imm))
LANE_FUNCTION(funnel_by_lane, funnel(in, OLD(i), A(i), B(i)))
LANE_FUNCTION(add_52, OLD(i) + ((unsigned __int128)(A(i) & ones(52)) * (B(i) & ones(52)) >> in->variant & ones(52)))

static uint64_t saturated_dot(const Operands *in, unsigned i)
{
    int64_t sum = signed_lane_of(&in->old, 4, i);

    for (unsigned word = 2 * i; word < 2 * i + 2; word++)
        sum += signed_lane_of(&in->a, 2, word) * signed_lane_of(&in->b, 2, word);
    return sum > INT32_MAX ? INT32_MAX : sum < INT32_MIN ? INT32_MIN : sum;
}

/* The host's own, on 128 bits. */
__attribute__((target("aes"))) static uint64_t aes_round(const Operands *in, unsigned i)
{
    __m128i state = _mm_loadu_si128((const __m128i *)&in->a + i / 2),
            key = _mm_loadu_si128((const __m128i *)&in->b + i / 2);
    __m128i rounds[] = {_mm_aesenc_si128(state, key), _mm_aesenclast_si128(state, key), _mm_aesdec_si128(state, key),
                        _mm_aesdeclast_si128(state, key)};

    return rounds[in->variant][i % 2];
}

/* Comparisons */

static bool holds(unsigned predicate, bool is_equal, bool is_less)
{
    return (bool[]){is_equal, is_less, is_equal || is_less, false}[predicate % 4] != (predicate >> 2 & 1);
}

LANE_FUNCTION(is_equal, A(i) == B(i))
LANE_FUNCTION(is_greater, SIGNED_A(i) > signed_lane_of(&in->b, in->from, i))
LANE_FUNCTION(is_disjoint, !(A(i) & B(i)))
LANE_FUNCTION(compare_signed, holds(in->imm, A(i) == B(i), SIGNED_A(i) < signed_lane_of(&in->b, in->from, i)))
LANE_FUNCTION(compare_unsigned, holds(in->imm, A(i) == B(i), A(i) < B(i)))

/* Masks, each of which is one lane. */

enum { CF = 0x01, ZF = 0x40 };

LANE_FUNCTION(mask_add, A(0) + B(0))
LANE_FUNCTION(mask_and, A(0) & B(0))
LANE_FUNCTION(mask_and_not, ~A(0) & B(0))
LANE_FUNCTION(mask_or, A(0) | B(0))
LANE_FUNCTION(mask_xor, A(0) ^ B(0))
LANE_FUNCTION(mask_xnor, ~(A(0) ^ B(0)))
LANE_FUNCTION(mask_not, ~A(0))
LANE_FUNCTION(mask_left, in->imm < BITS ? A(0) << in->imm : 0)
LANE_FUNCTION(mask_right, in->imm < BITS ? A(0) >> in->imm : 0)
LANE_FUNCTION(mask_join, A(0) << BITS | B(0))
LANE_FUNCTION(mask_or_test, (A(0) | B(0) ? 0 : ZF) | ((A(0) | B(0)) == ones(BITS) ? CF : 0))
LANE_FUNCTION(mask_test, (A(0) & B(0) ? 0 : ZF) | (~A(0) & B(0) ? 0 : CF))

/* clang-format off */
#define ROW(name, size, ...) LANES_BY(name, size, size, __VA_ARGS__)
#define DQ(stem, ...) ROW(stem##D, 4, __VA_ARGS__), ROW(stem##Q, 8, __VA_ARGS__)
#define WDQ(stem, ...) ROW(stem##W, 2, __VA_ARGS__), DQ(stem, __VA_ARGS__)
#define BWDQ(stem, ...) ROW(stem##B, 1, __VA_ARGS__), WDQ(stem, __VA_ARGS__)
#define PS_PD(stem, ...) ROW(stem##PS, 4, __VA_ARGS__), ROW(stem##PD, 8, __VA_ARGS__)
#define EITHER(verb, shape, ...) ROW(verb##I##shape, __VA_ARGS__), ROW(verb##F##shape, __VA_ARGS__)
#define PARTS(shape, size, lanes) \
    EITHER(VBROADCAST, shape, size, repeat_part, .variant = (lanes)), \
    EITHER(VINSERT, shape, size, insert_part, .variant = (lanes)), \
    EITHER(VEXTRACT, shape, size, extract_part, .variant = (lanes))
#define NARROWS(shape, from, to) \
    LANES_BY(VPMOV##shape, from, to, copy), LANES_BY(VPMOVUS##shape, from, to, saturate_unsigned)

const Reference integer_references[] = {
    ROW(VMOVDQU8, 1, copy), ROW(VMOVDQU16, 2, copy), ROW(VMOVDQU32, 4, copy), ROW(VMOVDQU64, 8, copy),
    ROW(VMOVDQA32, 4, copy, .traits = ALIGNED), ROW(VMOVDQA64, 8, copy, .traits = ALIGNED),
    ROW(VMOVNTDQ, 4, copy, .traits = ALIGNED), ROW(VMOVNTDQA, 4, copy, .traits = ALIGNED),
    PS_PD(VMOVU, copy), PS_PD(VMOVA, copy, .traits = ALIGNED), PS_PD(VMOVNT, copy, .traits = ALIGNED),
    ROW(VMOVSS, 4, copy_last, .traits = SCALAR), ROW(VMOVSD, 8, copy_last, .traits = SCALAR), DQ(VMOV, low_lane),
    ROW(VMOVLPS, 8, move_half), ROW(VMOVHPS, 8, move_half, .variant = 1),
    ROW(VMOVLPD, 8, move_half), ROW(VMOVHPD, 8, move_half, .variant = 1),
    BWDQ(VPBLENDM, copy_last, .traits = BLENDS), PS_PD(VBLENDM, copy_last, .traits = BLENDS),
    BWDQ(VPCOMPRESS, compress, .traits = COMPRESSES), PS_PD(VCOMPRESS, compress, .traits = COMPRESSES),
    BWDQ(VPEXPAND, expand, .traits = EXPANDS), PS_PD(VEXPAND, expand, .traits = EXPANDS),

    BWDQ(VPBROADCAST, repeat_part, .variant = 1), EITHER(VBROADCAST, 32X2, 4, repeat_part, .variant = 2),
    ROW(VBROADCASTSS, 4, repeat_part, .variant = 1), ROW(VBROADCASTSD, 8, repeat_part, .variant = 1),
    ROW(VPBROADCASTMW2D, 4, repeat_mask, .variant = 16), ROW(VPBROADCASTMB2Q, 8, repeat_mask, .variant = 8),
    PARTS(32X4, 4, 4), PARTS(32X8, 4, 8), PARTS(64X2, 8, 2), PARTS(64X4, 8, 4), DQ(VALIGN, align),
    BWDQ(VPINSR, insert_part, .variant = 1), BWDQ(VPEXTR, extract_part, .variant = 1),
    ROW(VEXTRACTPS, 4, extract_part, .variant = 1),
    NARROWS(WB, 2, 1), NARROWS(DB, 4, 1), NARROWS(DW, 4, 2), NARROWS(QB, 8, 1), NARROWS(QW, 8, 2), NARROWS(QD, 8, 4),

    DQ(VPLZCNT, leading_zeros), WDQ(VPSRAV, shift_by_lane), WDQ(VPSRA, shift_by_count),
    WDQ(VPSHLD, funnel_by_imm, .variant = '<'), WDQ(VPSHLDV, funnel_by_lane, .variant = '<'),
    WDQ(VPSHRD, funnel_by_imm, .variant = '>'), WDQ(VPSHRDV, funnel_by_lane, .variant = '>'),
    ROW(VPMADD52LUQ, 8, add_52), ROW(VPMADD52HUQ, 8, add_52, .variant = 52), ROW(VPDPWSSDS, 4, saturated_dot),
    ROW(VAESENC, 8, aes_round), ROW(VAESENCLAST, 8, aes_round, .variant = 1),
    ROW(VAESDEC, 8, aes_round, .variant = 2), ROW(VAESDECLAST, 8, aes_round, .variant = 3),
    ROW(VPCMPEQW, 2, is_equal), ROW(VPCMPGTW, 2, is_greater), BWDQ(VPTESTNM, is_disjoint),
    BWDQ(VPCMP, compare_signed), BWDQ(VPCMPU, compare_unsigned),

#define MASKS(stem, function) BWDQ(stem, function, .traits = SCALAR)
    MASKS(KMOV, copy), MASKS(KADD, mask_add), MASKS(KAND, mask_and), MASKS(KANDN, mask_and_not), MASKS(KOR, mask_or),
    MASKS(KXOR, mask_xor), MASKS(KXNOR, mask_xnor), MASKS(KNOT, mask_not), MASKS(KSHIFTL, mask_left),
    MASKS(KSHIFTR, mask_right), LANES_BY(KUNPCKBW, 1, 2, mask_join, .traits = SCALAR),
    LANES_BY(KUNPCKWD, 2, 4, mask_join, .traits = SCALAR), LANES_BY(KUNPCKDQ, 4, 8, mask_join, .traits = SCALAR),
    BWDQ(KORTEST, mask_or_test, .traits = SCALAR | SETS_EFLAGS), BWDQ(KTEST, mask_test, .traits = SCALAR | SETS_EFLAGS),
    {0},
};
/* clang-format on */
