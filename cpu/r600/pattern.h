/* How the lanes of a regular row follow from the first of their slice, and how operations pass that on. */
#pragma once

#include "cpu/r600/lanes.h"
#include "decode/r600/r600.h"

/* Each says what lane i of a slice holds. Its ramp is the slice's first + i * stride, modulo 2^32. */
typedef enum {
    FORM_RAMP,   /* ramp >> shift */
    FORM_TRUTHS, /* stride << shift if the first has bit i, and otherwise 0 */
    /* LLVM stores a byte or a half, of `stride` bytes at the ramp, by a mask that it makes in these three steps. */
    FORM_BYTE,  /* ramp & 3 */
    FORM_BIT,   /* eight times that */
    FORM_FIELD, /* 8 * stride ones, from that bit on */
} Form;

typedef struct {
    bool is_regular;
    uint8_t form, shift;
    int16_t stride;
    /* What else is known of one with equal lanes. */
    bool is_boolean;   /* it is 0 or all ones, and so may serve as truths */
    uint16_t argument; /* it is a copy of the one at this offset, unless that is 0 */
} Pattern;

/* Under all before RULE_IRREGULAR, sources with equal lanes give a result with equal lanes. */
typedef enum {
    RULE_EQUAL,
    RULE_ADD,
    RULE_SUBTRACT,
    RULE_PRODUCT, /* as RULE_SCALE, if a plan knows one source */
    /* These four have a constant `amount`. */
    RULE_SCALE,
    RULE_SHIFT,
    RULE_MASK,
    RULE_PLACE, /* the amount is shifted left by the second source */
    RULE_LOGIC,
    RULE_COMPARE, /* of integers; `amount` is 1 if it only tells 0 from the rest */
    RULE_TEST,    /* the same, but it gives 1.0 where it fails */
    RULE_IRREGULAR,
    RULE_CALL,  /* the same, and C reads the lanes of the sources */
    RULE_GIVEN, /* the launch sets it */
} Rule;

static inline bool same_pattern(Pattern a, Pattern b)
{
    return a.is_regular == b.is_regular && a.form == b.form && a.shift == b.shift && a.stride == b.stride;
}

static inline bool has_equal_lanes(Pattern pattern)
{
    return same_pattern(pattern, (Pattern){.is_regular = true});
}

/* Where paths meet. Returns whether less is now known. */
static inline bool pattern_merge(Pattern *met, Pattern other)
{
    const Pattern before = *met;

    if (!same_pattern(before, other))
        *met = (Pattern){.is_regular = false};
    met->is_boolean &= other.is_boolean;
    met->argument = met->argument == other.argument ? met->argument : 0;
    return met->is_regular != before.is_regular || met->is_boolean != before.is_boolean ||
           met->argument != before.argument;
}

Pattern pattern_after(Rule rule, uint32_t amount, const Pattern sources[3]);
/* The lanes of a slice, from a vector that has its first in every lane. */
IrRef pattern_lanes(Ir *ir, Pattern pattern, IrRef first);
/* The firsts of a comparison that gives truths. `outcome` is all ones where it holds for the firsts themselves. */
IrRef pattern_compare(Ir *ir, R600AluOp op, const Pattern patterns[2], const IrRef firsts[2], IrRef outcome);
