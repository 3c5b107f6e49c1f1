/* An 80-bit float as it lies in memory. */
#pragma once

#include "check.h"

typedef struct __attribute__((packed)) {
    uint64_t significand;
    uint16_t sign_exponent;
} F80;

static inline F80 f80(uint16_t sign_exponent, uint64_t significand)
{
    return (F80){significand, sign_exponent};
}

static inline void check80(const char *what, F80 got, F80 want)
{
    check(what, got.sign_exponent, want.sign_exponent);
    check(what, got.significand, want.significand);
}
