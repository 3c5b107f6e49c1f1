/* For guests that write code and then run it. */
#pragma once

#include <stdint.h>
#include <string.h>

enum { FUNCTION_SIZE = 16 };

/* `assemble` writes a function that returns a value below 2^31, and `publish` makes it ready to run. */
#ifdef __sparc__
static inline void assemble(unsigned char *at, uint32_t value)
{
    uint32_t *words = (uint32_t *)at;

    words[0] = 0x11000000 | value >> 10;     /* sethi %hi(value), %o0 */
    words[1] = 0x81c3e008;                   /* retl */
    words[2] = 0x90122000 | (value & 0x3ff); /* or %o0, %lo(value), %o0 */
}

/* GCC emits nothing for __builtin___clear_cache on SPARC, but the architecture requires a flush. */
static inline void publish(const unsigned char *at)
{
    __asm__ volatile("flush %0\n flush %0 + 8" : : "r"(at) : "memory");
}
#else
static inline void assemble(unsigned char *at, uint32_t value)
{
    at[0] = 0xb8; /* mov eax, value */
    memcpy(at + 1, &value, sizeof value);
    at[5] = 0xc3; /* ret */
}

static inline void publish(const unsigned char *at)
{
    __asm__ volatile("" : : "r"(at) : "memory");
}
#endif

static inline uint32_t call(const unsigned char *at)
{
    return ((uint32_t(*)(void))at)();
}
