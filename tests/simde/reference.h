/* What AVX-512's instructions compute, stated apart from Tercet: by SIMDe's plain C, or else from Intel's manual. A
 * reference knows nothing of registers, memory, broadcasts or write masks; the differential tester's model.c adds
 * those.
 */
#pragma once

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef union {
    uint8_t u8[64];
    uint64_t u64[8];
} Vector;

typedef struct {
    Vector a, b, old; /* the sources in the order of the text, and the destination; zeros follow a narrow one */
    unsigned size, a_size, b_size; /* in bytes; the first is the instruction's vector length */
    unsigned from, to;             /* the sizes of a source's lane and of the result's */
    unsigned imm, variant;
    uint64_t mask; /* of the lanes that are wanted */
} Operands;

enum {
    /* Which forms a row is for, if not all. */
    ONLY_128 = 1 << 0,
    ONLY_256 = 1 << 1,
    ONLY_512 = 1 << 2,
    WITH_IMM = 1 << 3,
    WITHOUT_IMM = 1 << 4,

    SCALAR = 1 << 5,   /* the rest of an xmm result comes from the first of two sources */
    UNARY = 1 << 6,    /* a scalar then works on the second, which the reference gets as `a` */
    IN_PLACE = 1 << 7, /* the rest comes from the destination */
    BLENDS = 1 << 8,   /* merging takes the first source */
    COMPRESSES = 1 << 9,
    EXPANDS = 1 << 10,
    ALIGNED = 1 << 11,
    SETS_EFLAGS = 1 << 12, /* and has no destination */
    READS_ALL = 1 << 13,   /* the manual gives it no fault suppression, though Zydis does */

    /* A reference runs under the instruction's MXCSR, and raises the flags that are wanted. */
    FLOATS = 1 << 14,    /* lanes that are not wanted hold 1.0, which raises none */
    ANY_NAN = 1 << 15,   /* C leaves open which NaN comes out */
    ANY_FLAGS = 1 << 16, /* its flags mean nothing */
    TAME = 1 << 17,      /* it holds only in the default mode, for numbers of everyday size */
    ESTIMATE = 1 << 18,  /* to within 2^-14, and with no flags */
    NEVER_TRAPS = 1 << 19,
};

/* A row has one of the two functions. A mask that `whole` gives is its first word; otherwise each lane is a bit. */
typedef struct {
    ZydisMnemonic mnemonic;
    uint8_t from, to; /* 0 for the size of the operand, which may be a general register */
    unsigned traits, variant;
    void (*whole)(const Operands *in, Vector *result);
    uint64_t (*lane)(const Operands *in, unsigned i);
} Reference;

/* Each ends with an empty row. */
extern const Reference simde_references[], integer_references[], float_references[];

static inline uint64_t lane_of(const Vector *vector, unsigned size, unsigned i)
{
    uint64_t value = 0;

    memcpy(&value, vector->u8 + (size_t)size * i, size);
    return value;
}

static inline int64_t signed_lane_of(const Vector *vector, unsigned size, unsigned i)
{
    return (int64_t)(lane_of(vector, size, i) << (64 - 8 * size)) >> (64 - 8 * size);
}

static inline void set_lane_of(Vector *vector, unsigned size, unsigned i, uint64_t value)
{
    memcpy(vector->u8 + (size_t)size * i, &value, size);
}

/* Of a single or a double. */
static inline double number_of(uint64_t bits, unsigned size)
{
    union {
        uint64_t bits;
        float single;
        double twice;
    } lane = {bits};

    return size == 4 ? lane.single : lane.twice;
}

static inline uint64_t bits_of(double number, unsigned size)
{
    uint64_t bits = 0;

    memcpy(&bits, size == 4 ? (void *)&(float){(float)number} : &number, size);
    return bits;
}

#define LANES_BY(name, source, result, function, ...)                                                        \
    {                                                                                                        \
        .mnemonic = ZYDIS_MNEMONIC_##name, .from = (source), .to = (result), .lane = (function), __VA_ARGS__ \
    }
