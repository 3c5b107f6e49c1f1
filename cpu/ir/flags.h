/* Condition codes as a recipe: an operation and its operands, from which a flag is worked out only if it is read. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FLAGS_BITS,    /* a holds them: NZVC for 32 bits, and above that NZVC for 64 */
    FLAGS_SUB,     /* of a - b; a logical result is itself minus 0 */
    FLAGS_ADD,     /* of a + b */
    FLAGS_CARRIES, /* a is the result, and b has the carry out of each of its bits */
} FlagsKind;

typedef struct {
    uint64_t kind, a, b;
} FlagRecipe;

enum { FLAG_C = 1 << 0, FLAG_V = 1 << 1, FLAG_Z = 1 << 2, FLAG_N = 1 << 3 };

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
    COND_NEGATIVE,
    COND_POSITIVE, /* these four are for flags alone, and not for comparisons */
    COND_OVERFLOW,
    COND_NO_OVERFLOW,
} Cond;

/* NZVC at a width of 32 or 64 bits. */
unsigned flags_evaluate(FlagRecipe recipe, unsigned bits);
bool flags_satisfy(unsigned flags, Cond cond);
