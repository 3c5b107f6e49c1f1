/* What the board's test guests share. Expected values come from the SPARC V8 manual and from GRLIB. */
#pragma once

#include "boot.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define WAIT "nop; nop; nop; " /* for a write to a state register */

static int failed;

static inline void check(const char *name, uint32_t got, uint32_t wanted)
{
    if (got != wanted)
        print("%s: got 0x%x, wanted 0x%x\n", name, got, wanted);
    failed |= got != wanted;
}

static inline void check_range(const char *name, uint32_t got, uint32_t least, uint32_t most)
{
    check(name, got, got < least ? least : got > most ? most : got);
}

/* QEMU confirms the rest of a guest, and is spared what it lacks or gets wrong. Its board has no keyboard. */
static inline bool is_qemu(void)
{
    return !find_device(APBPS2).registers;
}

/* Takes three cycles for each turn. */
static inline void spin(uint32_t turns)
{
    __asm__ volatile("1: deccc %0; bnz 1b; nop" : "+r"(turns) : : "cc", "memory");
}

static inline int finish(void)
{
    print(failed ? "failed\n" : "passed\n");
    return failed;
}
