/* The 80-bit format, whose leading bit is explicit. */
#pragma once

#include <endian.h>
#include <string.h>

#include "cpu/float/float.h"

typedef struct {
    uint64_t significand;
    uint64_t sign_exponent; /* 16 bits */
} Extended;

enum { EXTENDED_SIZE = 10, EXTENDED_SIGN = 0x8000, EXTENDED_EXPONENT = 0x7fff, EXTENDED_BIAS = 0x3fff };

/* A denormal may have its leading bit set. Any other number without that bit is unsupported. */
typedef enum { FLOAT_UNSUPPORTED, FLOAT_NAN, FLOAT_NORMAL, FLOAT_INFINITE, FLOAT_ZERO, FLOAT_SUBNORMAL = 6 } FloatClass;

static inline FloatClass float80_classify(Extended a)
{
    unsigned exponent = a.sign_exponent & EXTENDED_EXPONENT;

    if (exponent == 0)
        return a.significand ? FLOAT_SUBNORMAL : FLOAT_ZERO;
    if (!(a.significand >> 63))
        return FLOAT_UNSUPPORTED;
    return exponent != EXTENDED_EXPONENT ? FLOAT_NORMAL : a.significand << 1 ? FLOAT_NAN : FLOAT_INFINITE;
}

/* From and to the ten bytes in memory. */
static inline Extended float80_read(const void *bytes)
{
    uint64_t significand;
    uint16_t sign_exponent;

    memcpy(&significand, bytes, 8);
    __atomic_signal_fence(__ATOMIC_SEQ_CST); /* a fault names the first byte that it can */
    memcpy(&sign_exponent, (const char *)bytes + 8, 2);
    return (Extended){le64toh(significand), le16toh(sign_exponent)};
}

static inline void float80_write(void *bytes, Extended a)
{
    memcpy(bytes, &(uint64_t){htole64(a.significand)}, 8);
    memcpy((char *)bytes + 8, &(uint16_t){htole16((uint16_t)a.sign_exponent)}, 2);
}

#define FLOAT80_INDEFINITE ((Extended){3ULL << 62, EXTENDED_SIGN | EXTENDED_EXPONENT})
#define FLOAT80_ZERO ((Extended){0, 0})
#define FLOAT80_ONE ((Extended){1ULL << 63, EXTENDED_BIAS})

static inline bool float80_is_number(Extended a)
{
    return float80_classify(a) > FLOAT_NAN;
}

/* The result of an operation of which an operand is no number. Of two NaNs, the larger significand wins. */
Extended float80_not_a_number(FloatEnv *env, Extended a, Extended b);

/* Arithmetic takes only numbers, and leaves it to the caller to report denormals. Its policy is FLOAT_NAN_FIRST. A
 * function of one operand ignores the second. */
typedef Extended Float80Function(FloatEnv *env, Extended a, Extended b);

/* These five alone follow FloatEnv.spare_bits. */
Float80Function float80_add, float80_sub, float80_mul, float80_div, float80_sqrt;
Float80Function float80_round;
/* a * 2^b, with b cut to an integer. */
Float80Function float80_scale;
Float80Function float80_exponent, float80_significand;

typedef struct {
    Extended value;
    bool is_partial; /* the exponents were over 63 apart, and have come 32 to 63 closer */
    uint64_t quotient;
} Float80Remainder;

/* The quotient is rounded toward zero, or to `nearest`. */
Float80Remainder float80_remainder(FloatEnv *env, Extended a, Extended b, bool nearest);

/* The rest of these take any encoding. */
FloatOrder float80_compare(FloatEnv *env, Extended a, Extended b, bool signalling);
/* From FLOAT_32 or FLOAT_64. It is exact, and a signalling NaN stays so. */
Extended float80_widen(FloatFormat format, uint64_t a);
uint64_t float80_narrow(FloatEnv *env, FloatFormat format, Extended a);
Extended float80_from_int(int64_t a);
int64_t float80_to_int(FloatEnv *env, Extended a, unsigned bits);
/* Eighteen packed decimal digits and a sign, in the same ten bytes. */
Extended float80_from_decimal(Extended digits);
Extended float80_to_decimal(FloatEnv *env, Extended a);

/* transcendental.c works to about 80 bits and rounds once. An angle is below 2^63, and is reduced by a pi of 66 bits.
 */
Float80Function float80_sin, float80_cos, float80_tan;
Float80Function float80_atan2;  /* the angle of the point (a, b) */
Float80Function float80_exp2m1; /* 2^a - 1, for a from -1 to 1 */
Float80Function float80_log2;   /* b * log2(a) */
Float80Function float80_log2p1; /* b * log2(a + 1) */

typedef enum {
    FLOAT80_1,
    FLOAT80_LOG2_10,
    FLOAT80_LOG2_E,
    FLOAT80_PI,
    FLOAT80_LOG10_2,
    FLOAT80_LN_2,
    FLOAT80_0
} Float80Constant;

Extended float80_constant(FloatRounding rounding, Float80Constant which);
