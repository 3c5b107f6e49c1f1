/* What the AVX-512 guests share. They use assembly, since the header of the intrinsics takes long to compile. */
#pragma once

#include <string.h>

#include "check.h"

enum { TURNS = 300 /* enough to be compiled */ };

typedef uint32_t Words __attribute__((vector_size(64)));

#define EACH(word) ((Words){0} + (word))
#define WORDS(...)           \
    ((union {                \
         uint32_t lanes[16]; \
         Words all;          \
     }){{__VA_ARGS__}}       \
         .all)
#define COUNTING ((Words){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})

static inline void check_words(const char *what, Words got, Words want)
{
    for (int i = 0; i < 16; i++)
        require(what, (uint64_t)i << 32 | got[i], (uint64_t)i << 32 | want[i]);
}
