/* Mappings in order of address. Every operation takes logarithmic time. */
#pragma once

#include "mem/memory.h"

typedef struct RangeNode RangeNode;

/* All zeros is an empty set. */
typedef struct {
    RangeNode *root, *spares;
    unsigned spare_count;
    uint64_t seed;
} Ranges;

void ranges_destroy(Ranges *ranges);
/* Sets aside what the next two changes need, so that they cannot fail. */
bool ranges_prepare(Ranges *ranges);
void ranges_clear(Ranges *ranges, uint64_t start, uint64_t end);
/* Replaces what was there, and joins the mapping to neighbours that continue it. */
void ranges_set(Ranges *ranges, const Mapping *mapping);
/* The mapping that holds `address`, or else the next one above it, or NULL. It lasts until the next change. */
const Mapping *ranges_find(const Ranges *ranges, uint64_t address);
bool ranges_find_gap(const Ranges *ranges, uint64_t low, uint64_t high, uint64_t size, uint64_t *start);

/* The part of a mapping that lies within a range which overlaps it. */
Mapping mapping_part(const Mapping *mapping, uint64_t start, uint64_t end);
