#include "decode/x86/shuffle.h"

#include <string.h>

/* Most shuffles work within each block of 128 bits. */
enum { BLOCK_SIZE = 16, SECOND = X86_LANE_SECOND, ZERO = X86_LANE_ZERO, UNDEFINED = X86_LANE_UNDEFINED };

typedef enum {
    NO_PATTERN,
    /* Of one source. */
    LOW_LANE,
    DUPLICATE_EVEN,
    DUPLICATE_ODD,
    SWAP_PAIRS,
    ZERO_EXTEND,
    BROADCAST,
    /* Of one source and an immediate. */
    PERMUTE_PAIRS,
    PERMUTE_FOURS,
    PERMUTE_LOW_FOUR,
    PERMUTE_HIGH_FOUR,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    EXTRACT_PART,
    EXTRACT_FIELD,
    /* Of two sources and an immediate. */
    BLEND,
    SHUFFLE_PAIRS,
    SHUFFLE_FOURS,
    SHUFFLE_BLOCKS,
    SELECT_BLOCKS,
    ALIGN_BLOCKS,
    ALIGN_WHOLE,
    INSERT_LANE,
    INSERT_PART,
    INSERT_FIELD,
    /* Of two sources. */
    UNPACK_LOW,
    UNPACK_HIGH,
    MERGE_LOW_LANE,
    LOW_TO_LOW,
    LOW_TO_HIGH,
    HIGH_TO_LOW,
} Pattern;

#define ONLY(name, ...) [ZYDIS_MNEMONIC_##name] = {__VA_ARGS__}
#define WITH_V(name, ...) ONLY(name, __VA_ARGS__), ONLY(V##name, __VA_ARGS__)
#define EITHER(verb, shape, ...) ONLY(verb##I##shape, __VA_ARGS__), ONLY(verb##F##shape, __VA_ARGS__)
#define PARTS(shape, ...)                                                                                \
    EITHER(VBROADCAST, shape, BROADCAST, __VA_ARGS__), EITHER(VINSERT, shape, INSERT_PART, __VA_ARGS__), \
        EITHER(VEXTRACT, shape, EXTRACT_PART, __VA_ARGS__)

/* Where the lane size is a matter of choice, it is LLVM's. */
// clang-format off
static const struct {
    uint8_t pattern, lane_size, group;
} forms[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    WITH_V(MOVD, LOW_LANE, 4),              WITH_V(MOVQ, LOW_LANE, 8),
    ONLY(MOVQ2DQ, LOW_LANE, 8),
    WITH_V(MOVSS, MERGE_LOW_LANE, 4),       WITH_V(MOVSD, MERGE_LOW_LANE, 8),
    WITH_V(MOVLPS, LOW_TO_LOW, 4),          WITH_V(MOVLPD, LOW_TO_LOW, 8),
    WITH_V(MOVHPS, LOW_TO_HIGH, 4),         WITH_V(MOVHPD, LOW_TO_HIGH, 8),
    WITH_V(MOVLHPS, LOW_TO_HIGH, 8),        WITH_V(MOVHLPS, HIGH_TO_LOW, 8),
    WITH_V(MOVSLDUP, DUPLICATE_EVEN, 4),    WITH_V(MOVDDUP, DUPLICATE_EVEN, 8),
    WITH_V(MOVSHDUP, DUPLICATE_ODD, 4),     ONLY(PSWAPD, SWAP_PAIRS, 4),

    WITH_V(PMOVZXBW, ZERO_EXTEND, 1, 2),    WITH_V(PMOVZXWD, ZERO_EXTEND, 2, 2),
    WITH_V(PMOVZXBD, ZERO_EXTEND, 1, 4),    WITH_V(PMOVZXWQ, ZERO_EXTEND, 2, 4),
    WITH_V(PMOVZXBQ, ZERO_EXTEND, 1, 8),    WITH_V(PMOVZXDQ, ZERO_EXTEND, 4, 2),

    ONLY(VPBROADCASTB, BROADCAST, 1, 1),    ONLY(VPBROADCASTW, BROADCAST, 2, 1),
    ONLY(VPBROADCASTD, BROADCAST, 4, 1),    ONLY(VBROADCASTSS, BROADCAST, 4, 1),
    ONLY(VPBROADCASTQ, BROADCAST, 8, 1),    ONLY(VBROADCASTSD, BROADCAST, 8, 1),
    EITHER(VBROADCAST, 32X2, BROADCAST, 4, 2),

    ONLY(PSHUFW, PERMUTE_FOURS, 2),         WITH_V(PSHUFD, PERMUTE_FOURS, 4),
    ONLY(VPERMILPS, PERMUTE_FOURS, 4),      ONLY(VPERMILPD, PERMUTE_PAIRS, 8),
    ONLY(VPERMQ, PERMUTE_FOURS, 8),         ONLY(VPERMPD, PERMUTE_FOURS, 8),
    WITH_V(PSHUFLW, PERMUTE_LOW_FOUR, 2),   WITH_V(PSHUFHW, PERMUTE_HIGH_FOUR, 2),
    WITH_V(PSLLDQ, SHIFT_LEFT, 1),          WITH_V(PSRLDQ, SHIFT_RIGHT, 1),

    WITH_V(PBLENDW, BLEND, 2),              ONLY(VPBLENDD, BLEND, 4),
    WITH_V(BLENDPS, BLEND, 4),              WITH_V(BLENDPD, BLEND, 8),
    WITH_V(SHUFPS, SHUFFLE_FOURS, 4),       WITH_V(SHUFPD, SHUFFLE_PAIRS, 8),
    ONLY(VSHUFI32X4, SHUFFLE_BLOCKS, 4),    ONLY(VSHUFF32X4, SHUFFLE_BLOCKS, 4),
    ONLY(VSHUFI64X2, SHUFFLE_BLOCKS, 8),    ONLY(VSHUFF64X2, SHUFFLE_BLOCKS, 8),
    ONLY(VPERM2I128, SELECT_BLOCKS, 8),     ONLY(VPERM2F128, SELECT_BLOCKS, 8),
    ONLY(VALIGND, ALIGN_WHOLE, 4),          ONLY(VALIGNQ, ALIGN_WHOLE, 8),
    WITH_V(PALIGNR, ALIGN_BLOCKS, 1),       WITH_V(INSERTPS, INSERT_LANE, 4),
    ONLY(INSERTQ, INSERT_FIELD, 1),         ONLY(EXTRQ, EXTRACT_FIELD, 1),

    PARTS(128, 8, 2), PARTS(32X4, 4, 4), PARTS(64X2, 8, 2), PARTS(32X8, 4, 8), PARTS(64X4, 8, 4),

    WITH_V(PUNPCKLBW, UNPACK_LOW, 1),       WITH_V(PUNPCKHBW, UNPACK_HIGH, 1),
    WITH_V(PUNPCKLWD, UNPACK_LOW, 2),       WITH_V(PUNPCKHWD, UNPACK_HIGH, 2),
    WITH_V(PUNPCKLDQ, UNPACK_LOW, 4),       WITH_V(PUNPCKHDQ, UNPACK_HIGH, 4),
    WITH_V(PUNPCKLQDQ, UNPACK_LOW, 8),      WITH_V(PUNPCKHQDQ, UNPACK_HIGH, 8),
    WITH_V(UNPCKLPS, UNPACK_LOW, 4),        WITH_V(UNPCKHPS, UNPACK_HIGH, 4),
    WITH_V(UNPCKLPD, UNPACK_LOW, 8),        WITH_V(UNPCKHPD, UNPACK_HIGH, 8),
};
// clang-format on

static bool is_field(Pattern pattern)
{
    return pattern == EXTRACT_FIELD || pattern == INSERT_FIELD;
}

bool x86_shuffle_of(ZydisMnemonic mnemonic, unsigned size, unsigned imm, X86Shuffle *shuffle)
{
    Pattern pattern = forms[mnemonic].pattern;
    unsigned lane_size = forms[mnemonic].lane_size;

    /* A bit field is a shuffle only if it starts and ends between bytes. */
    if (pattern == NO_PATTERN || size == lane_size || (is_field(pattern) && imm & 0x0707))
        return false;
    *shuffle = (X86Shuffle){pattern, forms[mnemonic].group, lane_size, pattern < BLEND ? 1 : 2, size / lane_size, imm};
    if (pattern == EXTRACT_PART)
        shuffle->group = 2; /* how many parts the source has */
    return true;
}

static bool is_vector(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value >= ZYDIS_REGISTER_MM0 &&
           operand->reg.value <= ZYDIS_REGISTER_ZMM31;
}

/* Some mnemonics also name stores, string moves, and shuffles that a register controls. */
static bool is_constant_form(Pattern pattern, const ZydisDecodedOperand *result, const ZydisDecodedOperand *last,
                             bool has_immediate)
{
    return (is_vector(result) || pattern == EXTRACT_PART) &&
           (is_vector(last) || last->type == ZYDIS_OPERAND_TYPE_MEMORY) &&
           has_immediate == (pattern >= PERMUTE_PAIRS && pattern < UNPACK_LOW);
}

bool x86_decode_shuffle(const ZydisDecodedInstruction *insn, const ZydisDecodedOperand *operands, X86Shuffle *shuffle,
                        const ZydisDecodedOperand *sources[2])
{
    Pattern pattern = forms[insn->mnemonic].pattern;
    unsigned count = insn->operand_count_visible, imm = 0;

    if (pattern == NO_PATTERN || !count)
        return false;
    while (operands[count - 1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        imm = imm << 8 | (uint8_t)operands[--count].imm.value.u;

    const ZydisDecodedOperand *last = &operands[count - 1];
    unsigned bits =
        is_vector(operands) ? ZydisRegisterGetWidth(insn->machine_mode, operands->reg.value) : operands->size;
    if (!is_constant_form(pattern, operands, last, count < insn->operand_count_visible) ||
        !x86_shuffle_of(insn->mnemonic, bits / 8, imm, shuffle))
        return false;
    if (last->type == ZYDIS_OPERAND_TYPE_MEMORY && pattern == MERGE_LOW_LANE) {
        shuffle->pattern = LOW_LANE;
        shuffle->sources = 1;
    } else if (last->type == ZYDIS_OPERAND_TYPE_MEMORY && pattern == INSERT_LANE) {
        shuffle->imm &= 0x3f; /* memory has only the one lane */
    } else if (pattern == EXTRACT_PART) {
        shuffle->group = ZydisRegisterGetWidth(insn->machine_mode, last->reg.value) / bits;
    }
    sources[0] = last + 1 - shuffle->sources;
    sources[1] = last;
    return true;
}

unsigned x86_shuffle_element_size(const X86Shuffle *shuffle)
{
    return shuffle->lane_size * (shuffle->pattern == ZERO_EXTEND ? shuffle->group : 1);
}

/* A lane of the second source with the first above it, and zeros above both. */
static unsigned aligned_lane(unsigned base, unsigned position, unsigned lanes)
{
    return position < lanes ? SECOND + base + position : position < 2 * lanes ? base + position - lanes : ZERO;
}

/* SSE4a defines only the low half, and only for a field that lies within it. */
static unsigned field_lane(const X86Shuffle *shuffle, unsigned i)
{
    unsigned length = shuffle->imm & 63 ? (shuffle->imm & 63) / 8 : 8, start = (shuffle->imm >> 8 & 63) / 8;

    if (i >= 8 || start + length > 8)
        return UNDEFINED;
    if (shuffle->pattern == EXTRACT_FIELD)
        return i < length ? start + i : ZERO;
    return i - start < length ? SECOND + i - start : i;
}

static unsigned second_if(unsigned condition)
{
    return condition ? SECOND : 0;
}

unsigned x86_shuffle_lane(const X86Shuffle *shuffle, unsigned lane)
{
    unsigned imm = shuffle->imm, lanes = shuffle->lanes, group = shuffle->group, i = lane;
    /* An MMX register is one short block. `j` counts from the block's `base`. */
    unsigned block = lanes * shuffle->lane_size < BLOCK_SIZE ? lanes : BLOCK_SIZE / shuffle->lane_size;
    unsigned j = i & (block - 1), base = i - j;
    unsigned of_two = (i & ~1U) + (imm >> i % 8 & 1), of_four = (i & ~3U) + (imm >> 2 * (i % 4) & 3);

    switch ((Pattern)shuffle->pattern) {
    case LOW_LANE: return i ? ZERO : 0;
    case DUPLICATE_EVEN: return i & ~1U;
    case DUPLICATE_ODD: return i | 1;
    case SWAP_PAIRS: return i ^ 1;
    case ZERO_EXTEND: return i % group ? ZERO : i / group;
    case BROADCAST: return i % group;
    case PERMUTE_PAIRS: return of_two;
    case PERMUTE_FOURS: return of_four;
    case PERMUTE_LOW_FOUR: return j < 4 ? of_four : i;
    case PERMUTE_HIGH_FOUR: return j < 4 ? i : of_four;
    case SHIFT_LEFT: return j < imm ? ZERO : i - imm;
    case SHIFT_RIGHT: return j + imm < block ? i + imm : ZERO;
    case EXTRACT_PART: return imm % shuffle->group * lanes + i;
    case BLEND: return second_if(imm >> i % 8 & 1) + i;
    case SHUFFLE_PAIRS: return second_if(i & 1) + of_two;
    case SHUFFLE_FOURS: return second_if(i & 2) + of_four;
    case SHUFFLE_BLOCKS: {
        unsigned blocks = lanes / block, selector = imm >> (i / block * (blocks / 2));
        return second_if(i >= lanes / 2) + selector % blocks * block + j;
    }
    case SELECT_BLOCKS: {
        unsigned selector = imm >> (base ? 4 : 0);
        return selector & 8 ? ZERO : second_if(selector & 2) + (selector & 1) * block + j;
    }
    case ALIGN_BLOCKS: return aligned_lane(base, j + imm, block);
    case ALIGN_WHOLE: return aligned_lane(0, i + imm % lanes, lanes);
    case INSERT_LANE: return imm >> i & 1 ? ZERO : i == (imm >> 4 & 3) ? SECOND + (imm >> 6) : i;
    case INSERT_PART: return i / group == imm % (lanes / group) ? SECOND + i % group : i;
    case EXTRACT_FIELD:
    case INSERT_FIELD: return field_lane(shuffle, i);
    case UNPACK_LOW: return second_if(i & 1) + base + j / 2;
    case UNPACK_HIGH: return second_if(i & 1) + base + (block + j) / 2;
    case MERGE_LOW_LANE: return i ? i : SECOND;
    case LOW_TO_LOW: return second_if(i < lanes / 2) + i;
    case LOW_TO_HIGH: return i < lanes / 2 ? i : SECOND + i - lanes / 2;
    case HIGH_TO_LOW: return i ? i : SECOND + 1;
    case NO_PATTERN: break;
    }
    return UNDEFINED;
}

unsigned x86_shuffle_bytes(const X86Shuffle *shuffle, unsigned second, uint8_t *bytes, unsigned capacity)
{
    unsigned size = shuffle->lane_size;

    memset(bytes, ZERO, capacity);
    for (unsigned i = 0; i < shuffle->lanes; i++) {
        unsigned entry = x86_shuffle_lane(shuffle, i);

        for (unsigned k = 0; k < size && entry < ZERO; k++)
            bytes[i * size + k] = (entry & SECOND ? second : 0) + entry % SECOND * size + k;
    }
    return shuffle->lanes * size;
}
