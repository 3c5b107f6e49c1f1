/* VECTOR_MATCH, worked out on masks with a bit for each lane of the text. */
#include "cpu/ir/vector_integer.h"

typedef struct {
    int lanes[VECTOR_GROUP];
    unsigned length;
} String;

static String read_string(const IrWide *vector, uint64_t control, unsigned count, const uint8_t *length)
{
    String string = {.length = count};

    for (unsigned i = count; i--;) {
        int lane = control & MATCH_WIDE ? vector->u16[i] : vector->u8[i];
        int sign = !(control & MATCH_SIGNED) ? 0 : control & MATCH_WIDE ? 0x8000 : 0x80;

        string.lanes[i] = (lane ^ sign) - sign;
        string.length = lane ? string.length : i;
    }
    if (control & MATCH_COUNTED)
        string.length = *length < count ? *length : count;
    return string;
}

static uint32_t lanes_between(const String *text, int least, int greatest)
{
    uint32_t mask = 0;

    for (unsigned i = 0; i < text->length; i++) {
        int lane = text->lanes[i];

        mask |= (uint32_t)(lane >= least && lane <= greatest) << i;
    }
    return mask;
}

static uint32_t compare(const String *pattern, const String *text, unsigned kind, uint32_t all)
{
    const int *wanted = pattern->lanes;
    uint32_t mask = 0;

    switch (kind) {
    case MATCH_ANY:
        for (unsigned i = 0; i < pattern->length; i++)
            mask |= lanes_between(text, wanted[i], wanted[i]);
        return mask;
    case MATCH_RANGES:
        for (unsigned i = 0; i + 1 < pattern->length; i += 2)
            mask |= lanes_between(text, wanted[i], wanted[i + 1]);
        return mask;
    case MATCH_EACH:
        for (unsigned i = 0; i < pattern->length && i < text->length; i++)
            mask |= (uint32_t)(wanted[i] == text->lanes[i]) << i;
        return mask | (all & all << pattern->length & all << text->length);
    default:
        mask = all;
        for (unsigned i = 0; i < pattern->length; i++)
            mask &= (lanes_between(text, wanted[i], wanted[i]) | ~all) >> i;
        return mask;
    }
}

uint32_t vector_match(const VectorCall *call)
{
    unsigned count = call->imm & MATCH_WIDE ? VECTOR_GROUP / 2 : VECTOR_GROUP;
    String pattern = read_string(call->a, call->imm, count, &call->c->u8[0]);
    String text = read_string(call->b, call->imm, count, &call->c->u8[1]);
    uint32_t mask = compare(&pattern, &text, call->imm & MATCH_KIND, (1U << count) - 1);

    if (call->imm & MATCH_INVERT)
        mask ^= (1U << (call->imm & MATCH_INVERT_ONLY_TEXT ? text.length : count)) - 1;

    uint32_t flags = (mask ? MATCH_FOUND : 0) | (text.length < count ? MATCH_TEXT_ENDS : 0) |
                     (pattern.length < count ? MATCH_PATTERN_ENDS : 0);
    return mask | flags << MATCH_FLAGS_PLACE;
}
