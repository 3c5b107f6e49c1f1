/* Which bits of the registers and of memory are in doubt, and where each doubt comes from. */
#pragma once

#include "cpu/check/check.h"

/* What has happened to a value since it left the register that was never set. */
typedef enum { UNTOUCHED, COPIED, STORED, COMPUTED } History;

typedef struct {
    uint64_t pc : 48;   /* of the instruction that read it */
    uint64_t index : 8; /* of the register */
    uint64_t history : 2;
    uint64_t is_undefined : 1; /* a flag that was set, but to no defined value */
} Origin;

typedef struct {
    IrWide bits;
    Origin origin; /* that of the lowest */
} Doubt;

enum { SHADOW_BYTES = 4096, SHADOW_BANK_WORDS = 1024, SHADOW_GRAIN = 4, SHADOW_LINES = 512 };

/* Eight bytes of memory. One that shares its place with a later one comes to count as set. */
typedef struct {
    uint64_t address, era;
    uint8_t bits[8];
    Origin origin;
} ShadowLine;

typedef struct {
    /* The slots from the end of the Cpu on, and then all that the bank slides over. */
    uint8_t bits[SHADOW_BYTES + 8 * SHADOW_BANK_WORDS];
    Origin origins[(SHADOW_BYTES + 8 * SHADOW_BANK_WORDS) / SHADOW_GRAIN];
    unsigned bank; /* where banked slot 0 is, in words */
    uint64_t era;  /* of the lines that count */
    bool has_lines;
    ShadowLine lines[SHADOW_LINES];
} Shadow;

static inline bool wide_is_zero(const IrWide *bits)
{
    return !(bits->u64[0] | bits->u64[1] | bits->u64[2] | bits->u64[3]);
}

/* Everything counts as set. */
void shadow_clear(Shadow *shadow, const Guest *guest);
void shadow_clear_memory(Shadow *shadow);
/* Returns whether any bit is in doubt. */
bool shadow_get(const Shadow *shadow, IrSlot slot, unsigned size, Doubt *doubt);
/* In these two, a `doubt` of NULL is none. */
void shadow_put(Shadow *shadow, IrSlot slot, unsigned size, const Doubt *doubt);
void shadow_store(Shadow *shadow, uint64_t address, uint64_t size, const Doubt *doubt);
bool shadow_load(const Shadow *shadow, uint64_t address, unsigned size, Doubt *doubt);
/* Fails at the end of its room. Slots that come into view for the first time count as set. */
bool shadow_slide(Shadow *shadow, const Guest *guest, int slots);
