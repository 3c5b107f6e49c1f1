/* The inside of a checked Memory, for the files of this folder. Each function needs the lock. */
#pragma once

#include <sys/param.h>

#include "mem/space.h"
#include "mem/tlb.h"

enum {
    PAGE_BREAKS = 15,      /* how often a store has broken its seal */
    PAGE_SEALED = 1 << 4,  /* no TLB lets a store through */
    PAGE_WRITTEN = 1 << 5, /* it may hold something other than zeros */
    PAGE_DIRTY = 1 << 6,   /* written since Memory.baseline; until then no TLB lets a store through */
};

/* What one call mapped. It lasts as long as any part of it is mapped. */
typedef struct Backing {
    uint64_t start, size, mapped;
    uint64_t first_used, last_used; /* no page outside these has a state, so a vast mapping need not be searched */
    uint8_t *bytes;                 /* NULL for a device */
    MemoryDevice device;
    uint8_t pages[];
} Backing;

static inline uint64_t page_of(uint64_t address)
{
    return address & -(uint64_t)CHECKED_PAGE;
}

/* The last page of all has no end that 64 bits can hold. */
static inline uint64_t end_of(uint64_t start, uint64_t size)
{
    return start + size < start ? UINT64_MAX : start + size;
}

static inline uint64_t page_count(uint64_t start, uint64_t end)
{
    return (end - 1 - start) / CHECKED_PAGE + 1;
}

static inline uint8_t *page_state(const Mapping *mapping, uint64_t address)
{
    return &mapping->backing->pages[(address - mapping->backing->start) / CHECKED_PAGE];
}

static inline void set_page_state(const Mapping *mapping, uint64_t address, uint8_t bits)
{
    Backing *backing = mapping->backing;

    *page_state(mapping, address) |= bits;
    backing->first_used = MIN(backing->first_used, page_of(address));
    backing->last_used = MAX(backing->last_used, page_of(address));
}

/* Moves `*index`, which counts the mapping's pages, on to the next that has one of these bits. */
bool next_page_with(const Mapping *mapping, uint8_t bits, uint64_t *index);

static inline uint8_t *backed_bytes(const Mapping *mapping, uint64_t address)
{
    return mapping->backing->bytes + (address - mapping->backing->start);
}

/* The mapping that holds an address, or NULL. */
const Mapping *checked_find(const Memory *memory, uint64_t address);
/* The map must be prepared. `device` is NULL for zeroed memory. */
int checked_map(Memory *memory, Mapping mapping, const MemoryDevice *device);
/* Hears of each range that enters or leaves the map. */
void checked_account(Memory *memory, const Mapping *mapping, bool added);
bool checked_pointer(Memory *memory, uint64_t address, uint64_t size, unsigned access, void **pointer);
void checked_seal(Memory *memory, uint64_t address);
bool checked_unseal(Memory *memory, uint64_t address);

/* tlb.c */
void tlbs_forget(const Memory *memory, uint64_t start, uint64_t end);
void tlbs_forbid_writes(const Memory *memory, uint64_t page);

/* image.c */
void note_dirty(Memory *memory, const Mapping *mapping, uint64_t page);
