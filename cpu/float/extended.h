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
    memcpy(&sign_exponent, (const char *)bytes + 8, 2);
    return (Extended){le64toh(significand), le16toh(sign_exponent)};
}

static inline void float80_write(void *bytes, Extended a)
{
    memcpy(bytes, &(uint64_t){htole64(a.significand)}, 8);
    memcpy((char *)bytes + 8, &(uint16_t){htole16((uint16_t)a.sign_exponent)}, 2);
}
