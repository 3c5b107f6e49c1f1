/* What the JIT's cache and a host's code generator give each other. */
#pragma once

#include "jit/sites.h"

/* The offsets of the entries that a computed jump should try. Some that must share a place in the first table are in
 * the second as well. */
typedef struct {
    _Atomic uint32_t second[LOCATION_HASHES]; /* by second_hash */
    _Atomic uint32_t first[LOCATION_HASHES];  /* by location_hash */
} JumpTables;

enum { SECOND_HASH_FACTOR = 0x61c88647, SECOND_HASH_SHIFT = 14 };

static inline unsigned second_hash(uint64_t pc, uint64_t mode)
{
    return location_hash((uint32_t)(pc * SECOND_HASH_FACTOR) >> SECOND_HASH_SHIFT, mode);
}

/* The cache is mapped twice, so that no address is both writable and executable. */
typedef struct {
    const uint8_t *code; /* starts with the host's shared routines, the first of which handles a missed jump */
    ptrdiff_t to_writable;
    size_t used, size, huge; /* the last counts from the tables */
    JumpTables *tables;      /* just below the code */
} CodeSpace;

/* A child of fork inherits neither view. */
bool code_space_create(CodeSpace *space, size_t size, uintptr_t near);
void code_space_destroy(const CodeSpace *space);
void code_space_advance(CodeSpace *space, size_t used);

/* A region's code and tables, before the cache copies them to where they will stay. */
typedef struct {
    const uint8_t *code;
    size_t size;
    SiteTable sites;
    JitEntry entries[MAX_NODES];
    JitLink links[MAX_NODES];
    unsigned entry_count, link_count;
} Output;

/* With neither an address nor a link, Cpu.at is already right. */
typedef struct {
    const uint8_t *address; /* within a site */
    JitLink *link;
    bool is_sample;
} HostStop;

typedef enum { EMIT_DONE, EMIT_TOO_LARGE, EMIT_NO_ROOM } EmitResult;

bool host_is_capable(void);
/* Whether an unmasked float exception is raised, as under some emulators it is not. Its handler calls the second. */
bool host_can_trap(void);
void host_pass_trap(void *context);
/* Returns NULL if memory runs out; the result is freed with free. */
Emitter *host_create(const Guest *guest, bool traps_floats);
/* Writes the shared routines into an empty space. */
void host_emit_routines(Emitter *emitter, CodeSpace *space);
EmitResult host_emit(Emitter *emitter, const Program *program, Output *output);
/* Gives EMIT_TOO_LARGE for a block that can have no baseline code. */
EmitResult host_emit_baseline(Emitter *emitter, const Cpu *cpu, const Block *block, const JitOptions *options,
                              Output *output);
/* Tells an unlinked jump where its link has come to lie. */
void host_place_link(const CodeSpace *space, JitLink *link);
void host_patch(const CodeSpace *space, const uint8_t *jump, const uint8_t *target);

/* These leave Cpu.bank and Cpu.float_env right, and Cpu.executed right but for the site's debt. */
HostStop host_run(const Emitter *emitter, Cpu *cpu, const uint8_t *code, uint64_t limit, unsigned margin);
HostStop host_recover(const Emitter *emitter, Cpu *cpu);
bool host_catch_fault(const Emitter *emitter, Cpu *cpu, void *context);
