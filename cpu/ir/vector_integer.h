/* The details of the integer vector operations that a row of their table has no room for. */
#pragma once

#include "cpu/ir/vector.h"

/* The imm of VECTOR_MATCH, which compares a pattern in a with a text in b, each of one group. */
enum {
    MATCH_WIDE = 1 << 0, /* the lanes have 16 bits */
    MATCH_SIGNED = 1 << 1,
    /* Bit i of the result says that lane i of the text */
    MATCH_ANY = 0 << 2,       /* is in the pattern, */
    MATCH_RANGES = 1 << 2,    /* lies within one of its pairs, */
    MATCH_EACH = 2 << 2,      /* equals its lane i, or both have ended, */
    MATCH_SUBSTRING = 3 << 2, /* or starts a copy of it, as far as the group shows. */
    MATCH_KIND = 3 << 2,
    MATCH_INVERT = 1 << 4,
    MATCH_INVERT_ONLY_TEXT = 1 << 5, /* with MATCH_INVERT, spares the bits past the text's end */
    MATCH_COUNTED = 1 << 6,          /* the low two bytes of c are the lengths; otherwise a zero lane ends a string */
};

/* Above those bits, the result has a word of flags: whether any is set, and which strings are shorter than the group.
 */
enum { MATCH_FLAGS_PLACE = 16, MATCH_FOUND = FLAG_C, MATCH_TEXT_ENDS = FLAG_Z, MATCH_PATTERN_ENDS = FLAG_N };

typedef union {
    uint8_t u8[16];
    uint16_t u16[8];
    uint32_t u32[4];
    uint64_t u64[2];
} VectorGroup;

uint32_t vector_match(const VectorCall *call);
VectorGroup vector_crypto(const VectorCall *call, const VectorGroup *first, const VectorGroup *second);
