/* The interpreter: blocks of IR, turned into steps whose operands are offsets in the processor's structure. */
#pragma once

#include "cpu/ir/ir.h"

typedef struct Steps Steps;

/* A table of blocks that were entered lately. */
enum { RECENT_BLOCKS = 1 << 16 };

static inline unsigned recent_index(const Location *at)
{
    /* A delay slot shares its pc with a block that should keep its own place. */
    return location_hash(at->pc, at->mode + at->mode / MODE_PENDING * 0x1555) % RECENT_BLOCKS;
}

enum { BLOCK_ONWARD, BLOCK_BRANCH };

/* A block's place in the flow of control. Threads update the counts without a lock, since they are only advice. */
typedef struct Block {
    const Steps *_Atomic steps;
    _Atomic int32_t fuse; /* how often it may yet be entered from another block; 0 while it has no steps */
    uint32_t instructions;
    struct Block *_Atomic next[2]; /* where its constant exits lead, once the caller has linked them */
    _Atomic uint32_t taken[2];
    Location at;
} Block;

/* Translates a block into `space`, which is aligned and holds `capacity` bytes. Returns the size used, or 0. */
size_t interp_translate(const Ir *ir, const Guest *guest, Steps *space, size_t capacity);

/* Runs `block` and those that follow it, while whole blocks fit before Cpu.executed reaches `limit`. Computed jumps
 * look in `recent`. Returns the link at which it stopped, if any; the caller fills it if it is empty. */
Block *_Atomic *interp_run(Cpu *cpu, Block *block, uint64_t limit, Block *_Atomic const *recent);
/* Makes the state exact after a trap or a fault has left interp_run through Cpu.guard. */
void interp_recover(Cpu *cpu);
