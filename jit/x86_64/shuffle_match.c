/* For each candidate in turn, this guesses the immediate from the mask and asks the decoder what the instruction would
 * then do. So a wrong guess costs only a missed match, and most fail at their first lane. */
#include "jit/x86_64/shuffle_match.h"

#include "cpu/ir/shuffle.h"
#include "decode/x86/shuffle.h"

/* A mask in the decoder's terms, seen at the lane size of one candidate. */
typedef struct {
    const IrWide *mask;
    unsigned swap; /* SHUFFLE_B to exchange the sources, or 0 */
    unsigned shift, lanes;
} View;

static unsigned entry(const View *view, unsigned lane)
{
    unsigned byte = view->mask->u8[lane << view->shift];

    if (byte == SHUFFLE_ZERO)
        return X86_LANE_ZERO;
    return ((byte ^ view->swap) & SHUFFLE_B ? X86_LANE_SECOND : 0) + (byte % SHUFFLE_B >> view->shift);
}

static unsigned guess_blend(const View *view)
{
    unsigned imm = 0;

    for (unsigned i = 0; i < view->lanes && i < 8; i++)
        imm |= (entry(view, i) & X86_LANE_SECOND ? 1U : 0) << i;
    return imm;
}

static unsigned selectors(const View *view, unsigned first, unsigned count, unsigned bits)
{
    unsigned imm = 0;

    for (unsigned i = 0; i < count; i++)
        imm |= entry(view, first + i) % (1U << bits) << bits * i;
    return imm;
}

static unsigned guess_pairs(const View *view)
{
    return selectors(view, 0, view->lanes, 1);
}

static unsigned guess_low_four(const View *view)
{
    return selectors(view, 0, 4, 2);
}

static unsigned guess_high_four(const View *view)
{
    return selectors(view, 4, 4, 2);
}

static unsigned guess_right_shift(const View *view)
{
    return entry(view, 0) % VECTOR_GROUP;
}

static unsigned guess_left_shift(const View *view)
{
    return ~entry(view, VECTOR_GROUP - 1) % VECTOR_GROUP;
}

static unsigned guess_insertion(const View *view)
{
    unsigned zeros = 0, move = 0;

    for (unsigned i = 0; i < 4; i++) {
        unsigned from = entry(view, i);

        zeros |= (from == X86_LANE_ZERO ? 1U : 0) << i;
        move = from == X86_LANE_ZERO || from == i ? move : from % 4 << 6 | i << 4;
    }
    return move | zeros;
}

static unsigned guess_upper_group(const View *view)
{
    (void)view;
    return 1;
}

static unsigned group_selector(unsigned from)
{
    return from == X86_LANE_ZERO ? 8 : (from & X86_LANE_SECOND ? 2 : 0) + from / 2 % 2;
}

static unsigned guess_groups(const View *view)
{
    return group_selector(entry(view, 0)) | group_selector(entry(view, 2)) << 4;
}

typedef struct {
    uint16_t mnemonic;
    uint8_t sizes;        /* of the result: 16, 32 or their sum */
    uint8_t shape;        /* FORM_NO_MEMORY or 0 */
    uint8_t source_size;  /* of the last source, if that is fixed */
    uint8_t source_shift; /* or how much smaller it is than the result */
    unsigned (*guess)(const View *view);
} Candidate;

enum { XMM = 16, YMM = 32, BOTH = XMM + YMM };

#define TRY(name, ...)                     \
    {                                      \
        ZYDIS_MNEMONIC_##name, __VA_ARGS__ \
    }

/* The quicker come first. Those that these cover, such as vmovlhps, are left out. */
static const Candidate candidates[] = {
    TRY(VMOVQ, XMM, .source_size = 8),
    TRY(VPSHUFD, BOTH, .guess = guess_low_four),
    TRY(VPERMILPD, YMM, .guess = guess_pairs),
    TRY(VBLENDPS, BOTH, .guess = guess_blend),
    TRY(VSHUFPS, BOTH, .guess = guess_low_four),
    TRY(VSHUFPD, YMM, .guess = guess_pairs),
    TRY(VPUNPCKLDQ, .sizes = BOTH),
    TRY(VPUNPCKHDQ, .sizes = BOTH),
    TRY(VPUNPCKLWD, .sizes = BOTH),
    TRY(VPUNPCKHWD, .sizes = BOTH),
    TRY(VPUNPCKLBW, .sizes = BOTH),
    TRY(VPUNPCKHBW, .sizes = BOTH),
    TRY(VPBLENDW, BOTH, .guess = guess_blend),
    TRY(VPSHUFLW, BOTH, .guess = guess_low_four),
    TRY(VPSHUFHW, BOTH, .guess = guess_high_four),
    TRY(VPSRLDQ, BOTH, FORM_NO_MEMORY, .guess = guess_right_shift),
    TRY(VPSLLDQ, BOTH, FORM_NO_MEMORY, .guess = guess_left_shift),
    TRY(VPALIGNR, BOTH, .guess = guess_right_shift),
    TRY(VINSERTPS, XMM, FORM_NO_MEMORY, .guess = guess_insertion),
    TRY(VEXTRACTI128, XMM, FORM_NO_MEMORY, .source_size = YMM, .guess = guess_upper_group),
    TRY(VINSERTI128, YMM, .source_size = XMM, .guess = guess_upper_group),
    TRY(VPBROADCASTQ, YMM, .source_size = 8),
    TRY(VPBROADCASTD, YMM, .source_size = 4),
    TRY(VPBROADCASTW, BOTH, .source_size = 2),
    TRY(VPBROADCASTB, BOTH, .source_size = 1),
    TRY(VPERM2I128, YMM, .guess = guess_groups),
    TRY(VPERMQ, YMM, .guess = guess_low_four),
    TRY(VPMOVZXDQ, BOTH, .source_shift = 1),
    TRY(VPMOVZXWD, BOTH, .source_shift = 1),
    TRY(VPMOVZXWQ, BOTH, .source_shift = 2),
    TRY(VPMOVZXBW, BOTH, .source_shift = 1),
    TRY(VPMOVZXBD, BOTH, .source_shift = 2),
    TRY(VPMOVZXBQ, BOTH, .source_shift = 3),
};

/* An operation with one source gives it as both of the instruction's. */
static bool has_mask(const X86Shuffle *shuffle, const View *view, bool has_one_source)
{
    unsigned ignored = has_one_source ? X86_LANE_SECOND : 0;

    for (unsigned i = 0; i < view->lanes; i++)
        if ((x86_shuffle_lane(shuffle, i) & ~ignored) != entry(view, i))
            return false;
    return true;
}

VectorForm match_shuffle(const IrOp *op, const IrWide *mask, uint64_t *immediate)
{
    unsigned size = vector_size(op->aux), sources = op->args[1] ? 2 : 1;
    X86Shuffle shuffle;

    for (const Candidate *c = candidates; c < &candidates[sizeof candidates / sizeof *c]; c++) {
        if (!(c->sizes & size) || !x86_shuffle_of(c->mnemonic, size, 0, &shuffle) || shuffle.sources < sources ||
            shuffle.lane_size > lane_size(vector_lane(op->aux)))
            continue;
        for (unsigned swap = 0; swap < sources; swap++) {
            View view = {mask, swap * SHUFFLE_B, (unsigned)__builtin_ctz(shuffle.lane_size), shuffle.lanes};

            *immediate = shuffle.imm = c->guess ? c->guess(&view) : 0;
            if (has_mask(&shuffle, &view, sources == 1))
                return (VectorForm){c->mnemonic,
                                    c->shape | (c->guess ? FORM_IMMEDIATE : 0) | (swap ? FORM_SWAPPED : 0) |
                                        (shuffle.sources > sources ? FORM_DOUBLED : 0),
                                    .source_size = c->source_size ? c->source_size : size >> c->source_shift};
        }
    }
    return (VectorForm){0};
}
