/* IEEE 754 arithmetic in integer code, with the choices that the standard leaves to each processor as data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { FLOAT_32, FLOAT_64, FLOAT_128, FLOAT_16 /* only for float_convert */ } FloatFormat;
typedef enum { FLOAT_NEAREST, FLOAT_TO_ZERO, FLOAT_UP, FLOAT_DOWN } FloatRounding;
typedef enum { FLOAT_EQUAL, FLOAT_LESS, FLOAT_GREATER, FLOAT_UNORDERED } FloatOrder;

enum {
    FLOAT_INEXACT = 1 << 0,
    FLOAT_DIVIDE_BY_ZERO = 1 << 1,
    FLOAT_UNDERFLOW = 1 << 2,
    FLOAT_OVERFLOW = 1 << 3,
    FLOAT_INVALID = 1 << 4,
    FLOAT_IEEE_FLAGS = (1 << 5) - 1,
    FLOAT_DENORMAL = 1 << 6,   /* an operand was, under a policy that reports it */
    FLOAT_ROUNDED_UP = 1 << 7, /* in magnitude; only extended.h reports it */
    FLOAT_TINY = 1 << 5,       /* tiny even if exact, which is what an enabled underflow trap asks */
};

/* Which NaN an operation returns, the default NaN, and what an invalid conversion to an integer gives. */
typedef enum {
    FLOAT_NAN_SECOND, /* signalling first, then the second operand; the default is all ones; integers saturate */
    FLOAT_NAN_FIRST,  /* the first operand; the default is negative and bare; integers get their minimum */
} FloatNanRule;

typedef struct {
    uint8_t nan_rule; /* a FloatNanRule */
    bool tiny_before_rounding;
    bool reports_denormals;
} FloatPolicy;

typedef struct {
    uint8_t flags;    /* operations only ever add to these */
    uint8_t rounding; /* a FloatRounding */
    uint8_t flush;    /* FLOAT_FLUSH bits */
    FloatPolicy policy;
    /* FLOAT_OVERFLOW and FLOAT_UNDERFLOW, if they trap. Such a result is rounded as if exponents had no limit, and is
     * then scaled back into range by three quarters of that range. */
    uint8_t wraps;
    uint8_t spare_bits; /* how many of its 64 bits extended.h's basic arithmetic leaves zero */
} FloatEnv;

/* Which denormals count as zero. */
enum { FLOAT_FLUSH_RESULTS = 1 << 0, FLOAT_FLUSH_OPERANDS = 1 << 1 };

/* Of the first three bytes of a FloatEnv, the bits that a guest can see. */
enum { FLOAT_STICKY_FLAGS = FLOAT_IEEE_FLAGS | FLOAT_DENORMAL, FLOAT_ENV_BITS = FLOAT_STICKY_FLAGS | 3 << 8 | 3 << 16 };

/* An encoding in the low bits, and zero above it. */
typedef unsigned __int128 FloatBits;

FloatBits float_add(FloatEnv *env, FloatFormat format, FloatBits a, FloatBits b);
FloatBits float_sub(FloatEnv *env, FloatFormat format, FloatBits a, FloatBits b);
/* (a + b) / 2, rounded once. */
FloatBits float_half_sum(FloatEnv *env, FloatFormat format, FloatBits a, FloatBits b);
FloatBits float_mul(FloatEnv *env, FloatFormat format, FloatBits a, FloatBits b);
FloatBits float_div(FloatEnv *env, FloatFormat format, FloatBits a, FloatBits b);
FloatBits float_sqrt(FloatEnv *env, FloatFormat format, FloatBits a);

enum { FLOAT_NEGATE_PRODUCT = 1 << 0, FLOAT_NEGATE_ADDEND = 1 << 1 };

/* a * b + c, rounded once. `negate` changes no NaN's sign. Zero times infinity plus a quiet NaN is invalid under
 * FLOAT_NAN_SECOND alone. */
FloatBits float_fma(FloatEnv *env, FloatFormat format, FloatBits a, FloatBits b, FloatBits c, unsigned negate);
/* With `signalling`, a quiet NaN is invalid too. */
FloatOrder float_compare(FloatEnv *env, FloatFormat format, FloatBits a, FloatBits b, bool signalling);
/* A FLOAT_16 is never flushed, nor reported as a denormal. */
FloatBits float_convert(FloatEnv *env, FloatFormat to, FloatFormat from, FloatBits a);
FloatBits float_from_int(FloatEnv *env, FloatFormat format, int64_t a);
/* These give a signed integer of up to 64 bits. The first rounds toward zero. Neither reports a denormal. */
int64_t float_to_int(FloatEnv *env, FloatFormat format, FloatBits a, unsigned bits);
int64_t float_round_to_int(FloatEnv *env, FloatFormat format, FloatBits a, unsigned bits);
/* Rounds to a whole number in the same format. It may be inexact, and reports no denormal. */
FloatBits float_round(FloatEnv *env, FloatFormat format, FloatBits a);
/* `a` as every operation sees it: a zero, if it is a denormal under FLOAT_FLUSH_OPERANDS. */
FloatBits float_operand(const FloatEnv *env, FloatFormat format, FloatBits a);
