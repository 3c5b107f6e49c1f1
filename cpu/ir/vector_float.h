/* The immediates of the float family, and the approximations that are built from the integer one. */
#pragma once

#include "cpu/ir/vector.h"

/* VECTOR_FCOMPARE takes one of the 32 predicates that vector_float.c lists. VECTOR_FROUND and VECTOR_TO_F16 take: */
enum {
    VECTOR_ROUND_NEAREST,
    VECTOR_ROUND_DOWN,
    VECTOR_ROUND_UP,
    VECTOR_ROUND_TO_ZERO,
    VECTOR_ROUND_CURRENT = 1 << 2, /* overrides those */
    VECTOR_ROUND_QUIETLY = 1 << 3, /* VECTOR_FROUND is never inexact */
};

static inline FloatRounding vector_rounding(const FloatEnv *env, unsigned imm)
{
    static const uint8_t roundings[] = {FLOAT_NEAREST, FLOAT_DOWN, FLOAT_UP, FLOAT_TO_ZERO};

    return imm & VECTOR_ROUND_CURRENT ? env->rounding : roundings[imm % sizeof roundings];
}

/* VECTOR_FMA takes the FLOAT_NEGATE bits, and: */
enum {
    VECTOR_FMA_ALTERNATE = 1 << 2, /* FLOAT_NEGATE_ADDEND is the opposite in odd lanes */
    VECTOR_FMA_INTO_B = 1 << 3,    /* a scalar merges into this operand, and not into a */
    VECTOR_FMA_INTO_C = 1 << 4,
};

enum { VECTOR_MANTISSA_DROPS_SIGN = 1 << 2, VECTOR_MANTISSA_REFUSES_NEGATIVES = 1 << 3 };
enum { VECTOR_CLASS_BELOW_ZERO = 1 << 6 };

/* With this, VECTOR_FREDUCE flushes a result only where c is zero. */
enum { VECTOR_FLUSHES_BY_C = 1 << 14 };

/* Any operation with this bit leaves the environment alone. It gives an integer: the flags that it would raise, and in
 * the next byte those that it would raise if overflow and underflow trapped. */
enum { VECTOR_REHEARSE = 1 << 8 };

/* And any may have these. */
enum {
    VECTOR_UNSIGNED = 1 << 9,      /* a conversion's integers have no sign, and an invalid one is all ones */
    VECTOR_SILENT = 1 << 10,       /* it raises no flag */
    VECTOR_OWN_ROUNDING = 1 << 11, /* nor does it heed the environment's rounding, but the mode that follows */
    VECTOR_ROUNDING_SHIFT = 12,
};

static inline bool vector_is_scalar(Lane lane, unsigned size)
{
    return size == lane_size(lane);
}

/* FSCALE to FFIX_UP, and FROUND_SCALED to FRECIPROCAL_ROOT. imm is as in AVX-512. */
void vector_special_evaluate(const VectorCall *call, IrWide *result);

/* VECTOR_FRECIPROCAL follows straight lines over [1, 2), and then VECTOR_FRECIPROCAL_ROOT over [1, 2) and [2, 4). A
 * line starts at a multiple of 2^-19, and falls by a multiple of 2^-26 in each of its 1,024 steps. */
typedef struct {
    uint32_t start, fall;
} EstimateLine;

enum { ESTIMATE_LINES = 64 };
extern const EstimateLine vector_estimate_lines[2][ESTIMATE_LINES];

/* 1 / x and 1 / sqrt(x) of each single, with a relative error below 2^-12. Denormals count as zero, both as operands
 * and as results. These raise no flag, and are the same in every rounding mode and on every host. */
IrRef ir_estimate_reciprocal(Ir *ir, IrType type, IrRef x);
IrRef ir_estimate_reciprocal_root(Ir *ir, IrType type, IrRef x);
