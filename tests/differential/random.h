/* Seeded random numbers. */
#pragma once

#include "decode/basics.h"
#include "verify/random.h"

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random)
{
    return next_random(&random->state);
}

/* One of many independent streams of a seed. */
static inline Random random_stream(uint64_t seed, uint64_t stream)
{
    Random random = {seed};

    random.state = random_bits(&random) ^ stream;
    return (Random){random_bits(&random)};
}

static inline unsigned below(Random *random, unsigned limit)
{
    return (random_bits(random) >> 32) * limit >> 32;
}

static inline int between(Random *random, int low, int high)
{
    return low + (int)below(random, high - low + 1);
}

static inline bool one_in(Random *random, unsigned n)
{
    return below(random, n) == 0;
}

#define PICK(random, array) ((array)[below(random, COUNT_OF(array))])

static inline uint64_t low_bits(unsigned count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}
