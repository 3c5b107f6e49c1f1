/* What the three parts of the cache share. Each function needs the machine's lock, unless it only looks. */
#pragma once

#include "machine/internal.h"

/* A translation that was made from the guest code in this range. */
typedef struct Dependent {
    uint64_t start, end;
    Node *node;
    const Steps *steps; /* those that the node then had */
    JitRegion *region;
    struct Dependent *next;
} Dependent;

static inline Node *existing_node(const Machine *machine, const Location *at)
{
    return node_of(block_find(machine->table, at));
}

/* cache.c. The first makes the node if there is none, and the second needs the world stopped. */
Node *cache_node_at(Machine *machine, const Location *at);
void cache_flush(Machine *machine);
void cache_flush_when_full(Runner *runner, bool is_full);

/* tiers.c */
void cache_set_fuse(const Machine *machine, Node *node);
void cache_retire(Machine *machine, JitRegion *region);
void cache_drop_steps(Machine *machine, Node *node);

/* dependents.c */
void cache_depend(Machine *machine, CodeRange range, Dependent dependent);
void cache_forget_dependents(Machine *machine);
