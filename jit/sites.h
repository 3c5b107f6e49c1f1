/* Side tables: for each place where generated code can stop, how to get the guest's exact state back. */
#pragma once

#include "jit/allocator.h"

typedef enum {
    SITE_RETRY, /* before an instruction that the interpreter must run */
    SITE_GUESS, /* the same, since a guess was wrong */
    SITE_TRAP,  /* before an instruction that traps */
    SITE_COLD,  /* on a path that the region lacks */
    SITE_POLL,  /* at a spent budget */
} SiteKind;

/* A site's words are a list of values: the pc, the pending target, a trap's value, and then each unwritten slot. */
typedef struct JitSite {
    uint32_t offset; /* in the region's code; a site applies from here to the next */
    uint8_t kind, slot_count;
    int16_t debt;
    uint32_t mode;
    uint32_t trap;
    union {
        uint32_t first_word;
        uint32_t step; /* in baseline code, which has no words */
    };
} JitSite;

enum { MAX_SITES = 8192, MAX_SITE_WORDS = 1 << 18 };

typedef struct {
    JitSite sites[MAX_SITES];
    uint32_t words[MAX_SITE_WORDS];
    unsigned site_count, word_count;
    bool overflowed;
} SiteTable;

/* Where the guest stands. Each place is a register, a constant or nothing. */
typedef struct {
    Place pc, pending, trap_value;
    uint32_t mode;
    int debt;
} Standpoint;

/* Describes the state as the allocator now has it. */
JitSite site_describe(SiteTable *table, const Allocator *a, SiteKind kind, Standpoint standpoint);
/* Sites are added in the order of their offsets. */
void site_add(SiteTable *table, JitSite site, size_t offset);
/* The site that applies at an offset. */
const JitSite *site_find(const JitRegion *region, size_t offset);
/* Writes the state from the host's registers as they were at the site. Cpu.bank must be right. */
void site_restore(const JitRegion *region, const JitSite *site, Cpu *cpu);
/* The host supplies this: the bytes that a register had when generated code stopped. */
const void *host_register(Cpu *cpu, unsigned reg);
