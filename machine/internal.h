/* What the files of the run loop share. */
#pragma once

#include <pthread.h>

#include "cpu/interp/interp.h"
#include "cpu/journal.h"
#include "jit/jit.h"
#include "machine/machine.h"
#include "mem/arena.h"

/* A node's mode holds a multiple of this: the most instructions of a block that is cut short, or 0. */
enum { MODE_MOST = MODE_PENDING << 1 };

/* All that is known of one location. It outlives its translations, so that links to it stay good. */
typedef struct {
    JitEntry *_Atomic entry; /* see entry_of */
    _Atomic uint32_t arrivals;
    uint32_t birth;
    bool is_compiled;
    bool is_hinted;      /* a child of this process has needed it */
    bool lacks_baseline; /* its steps can have no such code */
    unsigned runs;       /* in lockstep, which recompiles once there is a profile */
    uint32_t settled;    /* the era of doubt in which it needs no following: see follow.c */
    Block block;         /* last, so that its steps come right after it */
} Node;

static inline Node *node_of(Block *block)
{
    return block ? (Node *)((char *)block - offsetof(Node, block)) : NULL;
}

static inline bool is_baseline(const JitEntry *entry)
{
    return entry && entry->is_baseline;
}

typedef struct Runner {
    Machine *machine;
    Cpu *cpu;
    struct Runner *next;
    atomic_bool stop_wanted;
    volatile bool in_jit;
    bool is_near_limit; /* punctual code has gone as far as it can in this run */
    uint64_t interpreted, float_traps;
    /* The jump that led to Cpu.at, if it waits for a link. A flush clears these. */
    Block *_Atomic *block_link;
    JitLink *jit_link;
    bool missed;                     /* a computed jump found no code */
    Node *likely;                    /* a guess at the node for Cpu.at */
    uint64_t stale_start, stale_end; /* code that a private machine changed while it ran */
    struct Follower *follower;
    char mismatch[4 * GUEST_TEXT_SIZE];
} Runner;

typedef struct {
    struct HintRing *ring; /* made at the first fork */
    uint64_t taken;
    bool is_child;
} Hints;

struct Machine {
    MachineOptions options;

    /* Guards all below. A thread that is running may read nodes and code without it. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Runner *runners;
    atomic_uint running; /* these two are also used without the lock */
    atomic_bool stopping;
    uint64_t tickets, turn;  /* in lockstep */
    atomic_bool has_threads; /* it has had two processors at once */
    atomic_bool has_company; /* its code allows for that, and for shared memory */
    MachineStats stats;

    Arena arena;
    struct CodePage *pages, *last_page;
    BlockTable *_Atomic table;
    size_t node_count;
    size_t live, dropped; /* translations since the last flush */
    bool has_lost_track;  /* of one, for want of memory */
    Ir *ir;
    void *memo;
    Jit *jit;              /* made at the first compile */
    const void *first_own; /* after a fork, the JIT's records below this are of the parent's code */
    bool lacks_jit;        /* the host cannot run it, or has no memory for it */
    Hints hints;
    struct Lockstep *lockstep;
};

static inline JitEntry *entry_of(const Machine *machine, const Node *node)
{
    JitEntry *entry = node->entry;

    return (uintptr_t)entry < (uintptr_t)machine->first_own ? NULL : entry;
}

/* world.c. Translations may be freed only while no thread is running. */
void world_enter(Runner *runner);
void world_leave(Runner *runner);
/* Both need the lock. `caller` is the calling thread's runner, if that is running. */
void world_stop(Machine *machine, const Runner *caller);
void world_resume(Machine *machine, const Runner *caller);

/* cache.c, tiers.c and dependents.c. Each of these may stop the world, after which earlier nodes and regions may be
 * gone. */
bool cache_create(Machine *machine);
void cache_destroy(Machine *machine);
/* The node for Cpu.at. It has steps if `for_interpreter` is set, or if it must be interpreted until it is hot.
 * `most` is as for lift_block. */
Node *cache_find(Runner *runner, unsigned most, bool for_interpreter);
/* Compiles the code at Cpu.at, unless it has some that is as good. A quick region may start earlier in its loop. */
void cache_compile(Runner *runner, JitStyle style);
/* Replaces a region that is still right by a better one. */
void cache_improve(Runner *runner, JitRegion *region);
void cache_invalidate(Machine *machine, const Runner *caller, uint64_t start, uint64_t end);
/* Points the runner's waiting link, or else computed jumps, at the node's code. */
void cache_link(Runner *runner, const Node *node);
/* Starts afresh, with code that tests its floats and so never traps on one. */
void cache_stop_trapping(Runner *runner);
/* Gives up any code that relies on nothing else reaching the guest's memory. */
void cache_expect_company(Runner *runner);
/* A child keeps its parent's steps, but not its code. The first needs the lock, and never stops the world. */
void cache_before_fork(Machine *machine, Cpu *cpu);
void cache_after_fork(Machine *machine);

/* hints.c. Where the host refuses the ring, there are no hints. */
void hints_open(Hints *hints);
void hints_close(const Hints *hints);
void hints_give(const Hints *hints, Location at);
bool hints_take(Hints *hints, Location *at);

/* run.c. Each runs until it has a reason to return, and leaves the state exact. */
void run_node(Runner *runner, Node *node, uint64_t limit);
void run_interpreted(Runner *runner, uint64_t limit);
void run_compiled(Runner *runner, const JitEntry *entry, uint64_t limit);

/* follow.c, for a private machine with checked memory. The first fails when memory runs out. */
bool follow_prepare(Runner *runner);
void follow_run(Runner *runner, uint64_t limit);

/* lockstep.c */
struct Lockstep *lockstep_create(const Guest *guest);
/* Returns false on a mismatch. */
bool lockstep_run(Runner *runner, const JitEntry *entry, uint64_t limit);
