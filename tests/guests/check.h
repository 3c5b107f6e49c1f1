/* What the self-checking guests share. A guest's main returns `failed`. */
#pragma once

#include <stdint.h>

static int failed;

#if __STDC_HOSTED__
#include <stdio.h>
#include <stdlib.h>

static inline void report_mismatch(const char *what, uint64_t got, uint64_t want)
{
    printf("%s: got %#llx, wanted %#llx\n", what, (unsigned long long)got, (unsigned long long)want);
    fflush(stdout);
}
#else
/* From v8_start.S. */
long write(int descriptor, const void *bytes, unsigned long size);
_Noreturn void exit(int status);

static inline void print(const char *text)
{
    for (; *text; text++)
        write(1, text, 1);
}

static inline void print_hex(uint64_t value)
{
    print("0x");
    for (int digit = 0; digit < 16; digit++, value <<= 4)
        write(1, &"0123456789abcdef"[value >> 60], 1);
}

static inline void report_mismatch(const char *what, uint64_t got, uint64_t want)
{
    print(what);
    print(": got ");
    print_hex(got);
    print(", wanted ");
    print_hex(want);
    print("\n");
}
#endif

static inline void check(const char *what, uint64_t got, uint64_t want)
{
    if (got != want) {
        report_mismatch(what, got, want);
        failed = 1;
    }
}

/* A check after whose failure the guest cannot go on. */
static inline void require(const char *what, uint64_t got, uint64_t want)
{
    check(what, got, want);
    if (got != want)
        exit(1);
}

/* What lies between %sp and the frame. */
#ifdef __arch64__
enum { STACK_BIAS = 2047 };
#else
enum { STACK_BIAS = 0 };
#endif
