/* The interpreter: blocks of IR, turned into steps whose operands are offsets in the processor's structure. */
#pragma once

#include "cpu/ir/ir.h"

typedef struct Steps Steps;

enum { BLOCK_ONWARD, BLOCK_BRANCH };

/* A block's place in the flow of control. Threads update the counts without a lock, since they are only advice. */
typedef struct Block {
    const Steps *_Atomic steps;
    _Atomic int32_t fuse; /* how often it may yet be entered from another block; 0 while it has no steps */
    uint32_t instructions;
    struct Block *_Atomic next[2]; /* where its constant exits lead, once the caller has linked them */
    _Atomic uint32_t taken[2];
    Location at;
    struct Block *_Atomic sibling; /* in its BlockTable */
} Block;

/* Every block, by location. It is not a library's table because every return looks in it, without a lock: a search that
 * races with a change may miss, but finds nothing wrong. Blocks that are near in the guest are near here too. */
typedef struct {
    size_t mask;
    Block *_Atomic chains[];
} BlockTable;

static inline uint32_t block_hash(const Location *at)
{
    return (uint32_t)(at->pc / 4 + (at->pc >> 22) * 0x9e3779b1 + (at->mode + at->pending) * LOCATION_MODE_STRIDE);
}

static inline Block *block_find(const BlockTable *table, const Location *at)
{
    Block *block = table->chains[block_hash(at) & table->mask];

    while (block && !location_equal(&block->at, at))
        block = block->sibling;
    return block;
}

/* Translates a block into `space`, which is aligned and holds `capacity` bytes. Returns the size used, or 0. */
size_t interp_translate(const Ir *ir, const Cpu *cpu, Steps *space, size_t capacity);

/* Runs `block` and those that follow it, while whole blocks fit before Cpu.executed reaches `limit`. Computed jumps
 * look in `table`. Unless it heeds fuses, it enters any block that has steps. Returns the link at which it stopped, if
 * any; the caller fills it if it is empty. */
Block *_Atomic *interp_run(Cpu *cpu, Block *block, uint64_t limit, const BlockTable *table, bool heeds_fuses);
/* Makes the state exact after a trap or a fault has left interp_run through Cpu.guard. */
void interp_recover(Cpu *cpu);
