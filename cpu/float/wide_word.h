/* What encoding.h asks for, with words of 128 bits. */
#pragma once

#include "cpu/float/float.h"

typedef FloatBits Word;

typedef struct {
    Word high, low;
} Pair;

static inline int leading_zeros(Word a)
{
    return a >> 64 ? __builtin_clzll((uint64_t)(a >> 64)) : 64 + __builtin_clzll((uint64_t)a);
}

static inline Pair multiply(Word a, Word b)
{
    Word low = (Word)(uint64_t)a * (uint64_t)b;
    Word first = (a >> 64) * (uint64_t)b + (low >> 64);
    Word second = (b >> 64) * (uint64_t)a + (uint64_t)first;

    return (Pair){(a >> 64) * (b >> 64) + (first >> 64) + (second >> 64), second << 64 | (uint64_t)low};
}

/* One 64-bit digit of a long division, by Knuth's algorithm D: guessed from the divisor's top half, then corrected. */
static inline uint64_t divide_step(Word *remainder, Word divisor)
{
    uint64_t top = (uint64_t)(divisor >> 64);
    uint64_t digit = *remainder >> 64 >= top ? UINT64_MAX : (uint64_t)(*remainder / top);
    Word rest = *remainder - (Word)digit * top;

    for (; rest >> 64 == 0 && (Word)digit * (uint64_t)divisor > rest << 64; rest += top)
        digit--;
    *remainder = (*remainder << 64) - digit * divisor;
    return digit;
}

/* high * 2^128 / divisor. The divisor is the larger, and its top bit is set. */
static inline Word divide(Word high, Word divisor)
{
    Word first = divide_step(&high, divisor);

    return first << 64 | divide_step(&high, divisor);
}
