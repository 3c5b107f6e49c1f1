/* How a processor reaches a checked Memory: a cache of the pages that it may read and write with no more ado. */
#pragma once

#include "mem/memory.h"

enum { CHECKED_PAGE_BITS = 12, CHECKED_PAGE = 1 << CHECKED_PAGE_BITS, TLB_ENTRIES = 1024 };

/* All zeros is empty. */
typedef struct Tlb {
    uint64_t tags[2][TLB_ENTRIES];  /* for reads and for writes: the address of the page's last byte */
    uintptr_t offsets[TLB_ENTRIES]; /* from a guest address to the host's */
    Mapping recent;                 /* serves the next miss, if that is in it too */
    struct Tlb *next;
} Tlb;

static inline size_t tlb_index(uint64_t address)
{
    return address / CHECKED_PAGE % TLB_ENTRIES;
}

/* An access that crosses into another page misses, since its last byte has the wrong tag. */
static inline bool tlb_hits(const Tlb *tlb, uint64_t address, size_t size, unsigned access)
{
    return tlb->tags[(access & MEMORY_WRITE) != 0][tlb_index(address)] == ((address + size - 1) | (CHECKED_PAGE - 1));
}

/* A Memory keeps right the TLBs that are attached to it. */
void tlb_attach(Tlb *tlb, Memory *memory);
void tlb_detach(Tlb *tlb, Memory *memory);

/* Where the bytes are, if they lie in one mapping that is no device and allows the access; otherwise NULL. A sealed
 * page allows no write. */
uint8_t *tlb_fill(Tlb *tlb, Memory *memory, uint64_t address, size_t size, unsigned access);
