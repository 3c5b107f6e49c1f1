/* The run loop: processors that share an address space and the code translated from it. */
#pragma once

#include <signal.h>

#include "cpu/cpu.h"

typedef struct Machine Machine;

typedef enum { ENGINE_AUTO, ENGINE_INTERP, ENGINE_JIT, ENGINE_LOCKSTEP } Engine;

#define ENGINE_NAMES "auto, interp, jit, lockstep"

/* The name may be in any case. */
bool engine_named(const char *name, Engine *engine);

/* Hears of each piece of generated code, for a profiler. */
typedef void MachineCodeHook(void *context, const void *code, size_t size, uint64_t pc);

typedef struct {
    const Guest *guest;
    const CpuModel *model;
    Memory *memory; /* must outlive the machine */
    Engine engine;
    size_t cache_size; /* the bound on translated code, in bytes; 0 for the default */
    /* It has one processor, which one thread at a time uses, and may live only briefly. Code that the processor calls
     * may change the memory and the Instrument. */
    bool is_private;
    bool hears_sigfpe; /* machine_recover gets that signal too, which makes some guests' floats faster */
    /* With is_private: its runs are short, so generated code must go nearly to the end of each. */
    bool is_punctual;
    const struct Instrument *instrument; /* may be NULL; must outlive the machine */
    struct Checks *checks;               /* the same */
    MachineCodeHook *on_code;
    void *context;
} MachineOptions;

/* These two return NULL when memory runs out. A new processor is a copy of `like`, with a count of 0, or else reset. */
Machine *machine_create(const MachineOptions *options);
Cpu *machine_add_cpu(Machine *machine, const Cpu *like);
void machine_remove_cpu(Cpu *cpu);
/* Has a processor checked by these or, with NULL, no longer. Code that was translated before must then be forgotten.
 * Fails when memory runs out. */
bool machine_check(Cpu *cpu, struct Checks *checks);
void machine_destroy(Machine *machine);

typedef enum {
    STOP_BUDGET,
    STOP_TRAP,      /* see Cpu.trap */
    STOP_INTERRUPT, /* machine_interrupt was called */
    STOP_ADDRESS,   /* at one of Instrument.stops */
    STOP_MISMATCH,  /* lockstep found a difference: see machine_mismatch */
} Stop;

/* Runs at most `budget` instructions, on the calling thread, which needs MACHINE_STACK_SIZE of stack. Whatever the
 * reason for stopping, the state is exactly that after Cpu.executed whole instructions. */
Stop machine_run(Cpu *cpu, uint64_t budget);

enum { MACHINE_STACK_SIZE = 1 << 20 };

/* Makes the current or else the next machine_run return soon. It is safe in a signal handler. */
void machine_interrupt(Cpu *cpu);
/* Takes back a machine_interrupt that has yet to stop a run, and says whether there was one. */
bool machine_cancel_interrupt(Cpu *cpu);
const char *machine_mismatch(const Cpu *cpu);
/* Whether the caller has been called from within machine_run on this processor. */
bool machine_is_running(const Cpu *cpu);

/* Drops the translations of a range of code, as a change to the Instrument needs. */
void machine_forget_code(Machine *machine, uint64_t start, uint64_t end);

/* The least range that holds all the translated code within another, or an empty one. */
CodeRange machine_translated(Machine *machine, CodeRange within);

/* For C code that an instruction has called out to: a device, or an Instrument's helper. The first makes the state that
 * before the instruction, and returns the count then; call it only while Cpu.is_located is clear. If the state is
 * changed, or Cpu.interrupt is set, the second must follow, and the run goes on from the state as it is. */
uint64_t machine_locate(Cpu *cpu);
_Noreturn void machine_leave(Cpu *cpu, uint64_t count);

/* Call these around a store, made outside machine_run, to memory that other threads are using. Lockstep would otherwise
 * undo it, or let its two runs see different values. */
void machine_begin_store(Cpu *cpu);
void machine_end_store(Cpu *cpu);

/* For the SIGSEGV, SIGBUS and SIGFPE handler, which must have SA_SIGINFO, SA_NODEFER and an empty mask. A fault on
 * guest memory becomes a trap or a failed copy: then this does not return, or returns true and the handler must return
 * too. */
bool machine_recover(const siginfo_t *info, void *context);

/* Call these around fork, outside machine_run and before memory_lock. In the child only `survivor` is left; the parent
 * passes NULL. */
void machine_before_fork(Machine *machine, Cpu *caller);
void machine_after_fork(Machine *machine, Cpu *survivor);

typedef struct {
    uint64_t executed, interpreted; /* instructions, on all processors, past and present */
    uint64_t blocks, regions;       /* translated for the interpreter; compiled */
    uint64_t code_bytes, compile_nanoseconds;
    uint64_t invalidations, flushes;
} MachineStats;

MachineStats machine_stats(Machine *machine);
