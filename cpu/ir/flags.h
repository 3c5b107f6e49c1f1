/* Condition codes as a recipe: an operation and its operands, from which a flag is worked out only if it is read.
 *
 * A recipe keeps its operands alive until the next one, so several kinds describe one operation by different values,
 * and a lifter picks the kind whose values it has in registers anyway. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The word of flags. P is the even parity of the result's low byte, and A the carry out of its bit 3. */
enum { FLAG_C = 1 << 0, FLAG_P = 1 << 2, FLAG_A = 1 << 4, FLAG_Z = 1 << 6, FLAG_N = 1 << 7, FLAG_V = 1 << 11 };

/* The low bits of a kind say by how many bits its operation is narrower than 64. Whoever reads the flags also gives a
 * width, and the narrower of the two counts. */
enum { FLAGS_NARROWING = 63, FLAGS_OPERATION = 31 << 6, FLAGS_PLAIN = FLAGS_OPERATION | FLAGS_NARROWING };

/* Flags that a row does not name come from the result if they are N, Z or P, and are otherwise clear. A shift
 * is that of an IR_I32 or IR_I64, whose count is not 0. */
typedef enum {
    FLAGS_BITS = 0 << 6,       /* a holds NZVC for 32 bits, and above that NZVC for 64 */
    FLAGS_WORD = 1 << 6,       /* a is the word of flags */
    FLAGS_ORDER = 2 << 6,      /* a is a FloatOrder: Z if equal, C if less, and Z, C and P if unordered */
    FLAGS_SUB = 3 << 6,        /* all of a - b; a logical result is itself minus 0 */
    FLAGS_ADD = 4 << 6,        /* all of a + b */
    FLAGS_DIFFERENCE = 5 << 6, /* all of the subtraction of b that gave a */
    FLAGS_SUM = 6 << 6,        /* all of the addition of b that gave a */
    FLAGS_DECREMENT = 7 << 6,  /* V and A of the subtraction of 1 that gave a; C is b, which is 0 or 1 */
    FLAGS_INCREMENT = 8 << 6,  /* the same of an addition */
    FLAGS_CARRIES = 9 << 6,    /* a is the result, and b has the carry out of each of its bits */
    FLAGS_AND = 10 << 6,       /* of a & b */
    FLAGS_SCAN = 11 << 6,      /* a is the result, and C is set if b is 0 */
    FLAGS_SHL = 12 << 6,       /* of a << b; C is the last bit out, and V is C xor N */
    FLAGS_SHR = 13 << 6,       /* V is the sign of a */
    FLAGS_SAR = 14 << 6,
    FLAGS_MUL_UNSIGNED = 15 << 6, /* of a * b; C and V are set if it does not fit */
    FLAGS_MUL_SIGNED = 16 << 6,
} FlagsKind;

static inline uint64_t flags_kind(FlagsKind operation, unsigned bits)
{
    return operation | (64 - bits);
}

/* An operation that changes only C and V leaves the recipe in place and amends it. The kind then names two bits of
 * `amendment`: the one that is C, and the one that is C xor V. Settling copies C and V themselves into the kind. */
enum {
    FLAGS_AMENDED = 1 << 11,
    FLAGS_SETTLED_C = 1 << 12,
    FLAGS_SETTLED_V = 1 << 13,
    FLAGS_CARRY_PLACE = 14, /* these two are where 6-bit fields start */
    FLAGS_DIFFERENCE_PLACE = 20,
    FLAGS_KIND_BITS = 26,
};

typedef struct {
    uint64_t kind, a, b, amendment;
} FlagRecipe;

/* Named for what they mean after a subtraction. Bit 0 negates. */
typedef enum {
    COND_EQ,
    COND_NE,
    COND_LTU,
    COND_GEU,
    COND_LEU,
    COND_GTU,
    COND_LT,
    COND_GE,
    COND_LE,
    COND_GT,
    COND_NEGATIVE, /* from here on they are for flags alone, and not for comparisons */
    COND_POSITIVE,
    COND_OVERFLOW,
    COND_NO_OVERFLOW,
    COND_PARITY,
    COND_NO_PARITY,
} Cond;

uint64_t flags_settle(uint64_t kind, uint64_t amendment);
/* The word of flags, of a kind that is settled. */
unsigned flags_evaluate(uint64_t kind, uint64_t a, uint64_t b, unsigned bits);
bool flags_satisfy(unsigned flags, Cond cond);
/* The four that FLAGS_BITS holds. */
unsigned flags_nzvc(unsigned flags);
