/* What the files behind the public interface share. */
#pragma once

#include <tercet/findings.h>

#include "cpu/ir/instrument.h"
#include "cpu/registers.h"
#include "decode/arch.h"
#include "machine/machine.h"

/* A TcArch is a row of arch_table. */
static inline const Arch *arch_of(const TcArch *arch)
{
    return (const Arch *)arch;
}

const Guest *guest_of(const TcArch *arch);

typedef enum { HOOK_CODE, HOOK_MEMORY, HOOK_TRAP, HOOK_KINDS } HookKind;

struct TcHook {
    TcHook *next;
    uint64_t first, last;
    union {
        TcCodeHook *on_code;
        TcMemoryHook *on_access;
        TcTrapHook *on_trap;
    };
    void *context;
    HookKind kind;
    unsigned access;
    bool is_removed; /* it is freed after the run */
    /* If it was added once an instruction had begun, one more than its count. It hears of that instruction only if
     * that had stopped by then. */
    uint64_t added_at;
    bool is_owed;
};

/* Where a run ends of itself. A snapshot keeps this. */
typedef struct {
    uint64_t end;    /* of the snippet, or 0 */
    uint64_t barred; /* how many bytes after that may not run */
    bool returns;    /* to TC_RETURN_ADDRESS */
} Goal;

/* What the memory hooks have heard: each is the first event that would be news. */
typedef struct {
    uint64_t access, helper_access;
} Heard;

struct TcMachine {
    Instrument instrument;
    Cpu *cpu;
    TcHook *hooks[HOOK_KINDS];
    Heard heard;
    bool is_running; /* so any call comes from a hook or a device */
    bool is_inside;  /* of machine_run, where the state is exact only once it has been located */
    bool is_in_device, has_removed_hooks;
    uint64_t count; /* once it has */

    const TcArch *arch;
    TcEngine engine;
    Memory *memory;
    Machine *core;
    uint64_t birth; /* tells it from an earlier machine at its address */
    struct Device *devices;
    Goal goal;
    struct Checking *checking; /* NULL while findings are off */
    TcFindingHook *on_finding;
    void *finding_context;
    FindingHook *on_report; /* the debugger's, which hears of a finding at once */
    void *report_context;
    TcStop stop;
    char error[TC_TEXT_SIZE], message[TC_TEXT_SIZE];
};

static inline TcMachine *machine_of(const Cpu *cpu)
{
    return (TcMachine *)cpu->instrument;
}

/* The processor, with its state exact. */
static inline Cpu *exact_cpu(TcMachine *machine)
{
    if (machine->is_inside && !machine->cpu->is_located)
        machine->count = machine_locate(machine->cpu);
    return machine->cpu;
}

/* Says that a hook has done what running code must not overlook. */
static inline void disturb(TcMachine *machine)
{
    if (machine->is_inside)
        machine->cpu->interrupt = true;
}

__attribute__((format(printf, 3, 4))) TcStatus api_fail(TcMachine *machine, TcStatus status, const char *format, ...);
TcStatus api_out_of_memory(TcMachine *machine);
/* Fails if a hook or a device is calling. */
TcStatus api_require_idle(TcMachine *machine, const char *action);

/* memory.c */
/* Maps whatever part of a range of pages is not mapped. */
TcStatus api_map_rest(TcMachine *machine, uint64_t start, uint64_t end, unsigned access);
void api_free_devices(TcMachine *machine);

/* registers.c */
TcStatus api_require_register(TcMachine *machine, int number);

/* findings.c. Each may be called while findings are off, but for the last two. */
void api_stop_checking(TcMachine *machine);
/* The caller is about to write a register, or has written memory or made a call. */
void api_note_register(TcMachine *machine, int number);
void api_note_memory(TcMachine *machine, uint64_t address, uint64_t size);
void api_note_call(TcMachine *machine, size_t argument_count);
/* The state has been replaced, and all of it counts as set. */
void api_forget_past(TcMachine *machine);
/* Before a run, and after each of its stops. */
void api_check_start(TcMachine *machine);
void api_check_stop(TcMachine *machine);

/* run.c */
void api_set_goal(TcMachine *machine, Goal goal);
/* Has the Instrument stop at the goal, and at `also` if that is not NULL. */
void api_set_stops(TcMachine *machine, const uint64_t *also);

/* hooks.c */
/* The instruction at hand is a new one, although the count has not moved on. */
void hooks_start_afresh(TcMachine *machine);
/* Returns whether the run goes on. */
bool hooks_handle_trap(TcMachine *machine, const TcStop *stop);
void hooks_free(TcMachine *machine, bool all);
