/* The JIT: compiles hot regions of guest code for the host, and runs them.
 * The caller serialises every function but jit_run, jit_recover and jit_catch_fault. */
#pragma once

#include "cpu/interp/interp.h"

typedef struct Jit Jit;
typedef struct JitRegion JitRegion;

/* A jump from one region that can be pointed at another. */
typedef struct JitLink {
    Location to;
    const uint8_t *jump, *unlinked;
    bool is_linked;
    struct JitLink *next; /* of those that lead to one entry */
    void *note;           /* the caller's */
} JitLink;

typedef enum {
    JIT_BASELINE,    /* one block, straight from its steps; goes on counting as the interpreter did */
    JIT_QUICK,       /* only blocks that are warm and not yet compiled; reports samples of where time goes */
    JIT_SPECULATIVE, /* inlines small calls, and leaves the paths that were never taken to the interpreter */
    JIT_SETTLED,     /* for code on which speculation keeps failing */
} JitStyle;

/* A way into a region: its head, or the place to which one of its calls returns. */
typedef struct {
    Location at;
    JitRegion *region;
    const uint8_t *code;
    const uint8_t *checked; /* for a computed jump, which may have been meant for another place */
    JitLink *links;
    bool is_baseline, is_in_second; /* of the JumpTables */
} JitEntry;

/* A block, and the bytes that it was lifted from. */
typedef struct {
    Location at;
    CodeRange own, context;
} JitExtent;

struct JitRegion {
    const uint8_t *code;
    size_t size;
    JitEntry *entries;  /* the head is first */
    JitExtent *extents; /* the guest code that it was made from */
    const Block *block; /* or, for baseline code, the steps */
    JitLink *links;
    const struct JitSite *sites;
    const uint32_t *site_words;
    unsigned entry_count, extent_count, link_count, site_count;
    JitStyle style;
    /* The rest is the caller's. */
    unsigned generation;
    _Atomic unsigned cold_exits, samples;
    bool retired;
};

/* What the run so far has shown of a block. */
typedef struct {
    uint32_t onward, branched; /* how often it went each way */
    uint32_t arrivals;         /* how often generated code left for it */
    uint32_t birth;            /* greater for a block that first ran later */
    bool is_compiled;          /* as part of some region */
    const JitEntry *entry;     /* the code that already starts there, if any */
} JitCounts;

typedef struct {
    JitCounts (*counts)(void *context, const Location *at);
    void *context;
    JitStyle style;
    bool journal;       /* tell Cpu.journal of each store */
    bool is_punctual;   /* see jit_run; the same for all regions */
    bool is_alone;      /* no other thread or process can reach the guest's memory */
    bool may_move_head; /* to that of an outer loop */
} JitOptions;

/* Whether this host can run generated code. */
bool jit_is_available(void);
/* Returns NULL if the host refuses the memory. `near` is 0, or a function that the code will call often: from far
 * away, a call takes nearly twice as long. With `traps_floats`, the floats on which guest and host may differ are
 * found by the host's own traps, which is free until one occurs. A SIGFPE during this call is for jit_pass_trap. */
Jit *jit_create(const Guest *guest, size_t cache_size, uintptr_t near, bool traps_floats);
void jit_pass_trap(void *context);
void jit_destroy(Jit *jit);
/* After a fork the child has no code, and must call this first. Its records remain, but must be neither run nor
 * linked. They all lie below the address that is returned. With NULL, the Jit can only be destroyed. */
const void *jit_after_fork(Jit *jit);

/* Whether any code is right only while JitOptions.is_alone holds. */
bool jit_must_be_alone(const Jit *jit);

/* Returns NULL when the cache is full. */
JitRegion *jit_compile(Jit *jit, const Cpu *cpu, Location at, const JitOptions *options);
/* Gives NULL also for a block with a step that baseline code lacks. The code adds to the block's counts, and to its
 * fuse until that is no longer negative: then it stops. It must be retired with the block's steps. */
JitRegion *jit_compile_baseline(Jit *jit, const Cpu *cpu, const Block *block, const JitOptions *options);
void jit_link(Jit *jit, JitLink *link, JitEntry *to);
/* Cuts every jump to the entry, or passes it to the heir if there is one. Threads that are inside may finish. */
void jit_retire(Jit *jit, JitEntry *entry, JitEntry *heir);
/* Lets computed jumps find the entry. It must not race with the entry's retirement. */
void jit_publish(Jit *jit, JitEntry *entry);

/* Generated code checks its budget only now and then, so it stops up to this many instructions short of its limit. */
enum { JIT_MARGIN = 4096 };
/* Quick regions stop once in this many instructions. */
enum { JIT_SAMPLE_PERIOD = 1 << 16 };

typedef enum {
    JIT_EXIT_ONWARD, /* there is no code yet for Cpu.at, or Cpu.trap is set */
    JIT_EXIT_RETRY,  /* the next instruction is one for the interpreter, which must run it before any stop */
    JIT_EXIT_COLD,   /* the region took a path that it was compiled without */
    JIT_EXIT_POLL,   /* at a check of the budget */
    JIT_EXIT_SAMPLE, /* a quick region was running when a sample was due */
} JitExitKind;

typedef struct {
    JitExitKind kind;
    JitLink *link;      /* the unlinked jump that was taken, if any */
    JitRegion *region;  /* the one that was left, if it was left from the middle */
    bool guessed_wrong; /* it would be better if it were compiled again */
} JitExit;

/* Cpu.executed + JIT_MARGIN must be below `limit`, unless the code is punctual. Then each check of the budget knows how
 * far the next can be, and stops only if that is past the limit. It is for one thread alone. */
JitExit jit_run(Jit *jit, Cpu *cpu, const JitEntry *entry, uint64_t limit);
/* Makes the state exact after a C function has left jit_run through Cpu.guard. */
JitExit jit_recover(Jit *jit, Cpu *cpu);
/* For a fault in jit_run. If it is in generated code, arranges for the handler's return to leave the region. */
bool jit_catch_fault(const Jit *jit, Cpu *cpu, void *context);
