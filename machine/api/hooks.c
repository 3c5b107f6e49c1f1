/* The caller's hooks, behind the helpers of an Instrument. */
#include <stdlib.h>
#include <utlist.h>

#include "decode/basics.h"
#include "machine/api/internal.h"

static bool touches(const TcHook *hook, uint64_t address, uint64_t size)
{
    return !hook->is_removed && (address - hook->first <= hook->last - hook->first || hook->first - address < size);
}

/* Events only grow, but for wrapping round. */
static bool is_news(uint64_t *heard, uint64_t event)
{
    if ((int64_t)(event - *heard) < 0)
        return false;
    *heard = event + 1;
    return true;
}

void hooks_start_afresh(TcMachine *machine)
{
    uint64_t count = tc_executed(machine);

    for (TcHook *hook = machine->hooks[HOOK_CODE]; hook; hook = hook->next)
        hook->added_at = 0;
    machine->cpu->heard = count;
    machine->heard = (Heard){count << EVENT_COUNT_SHIFT, count << EVENT_COUNT_SHIFT};
}

static void finish_hooks(TcMachine *machine)
{
    if (atomic_load_explicit(&machine->cpu->interrupt, memory_order_relaxed))
        machine_leave(machine->cpu, tc_executed(machine));
}

static uint64_t on_interrupt(Cpu *cpu, uint64_t a, uint64_t b, uint64_t c)
{
    (void)a, (void)b, (void)c;
    finish_hooks(machine_of(cpu));
    return 0;
}

static bool wants(const Instrument *instrument, uint64_t pc, CodeHook *sole)
{
    TcMachine *machine = (TcMachine *)instrument;
    unsigned count = 0;

    for (const TcHook *hook = machine->hooks[HOOK_CODE]; hook; hook = hook->next)
        if (touches(hook, pc, 1))
            *sole = count++ ? (CodeHook){0} : (CodeHook){(typeof(sole->function))hook->on_code, machine, hook->context};
    return count;
}

/* Once a hook has moved the pc, the instruction is no concern of the others. Nor is it of those that they add. */
static uint64_t on_code(Cpu *cpu, uint64_t count, uint64_t pc, uint64_t size)
{
    TcMachine *machine = machine_of(cpu);
    const bool is_new = is_news(&cpu->heard, count);

    if (!is_new && cpu->heard != count + 1)
        return 0;
    machine->cpu->is_located = false;
    for (TcHook *hook = machine->hooks[HOOK_CODE]; hook && cpu->heard > count; hook = hook->next) {
        const bool is_due = hook->added_at == count + 1 ? hook->is_owed : is_new;

        hook->is_owed = false;
        if (is_due && touches(hook, pc, 1))
            hook->on_code(machine, pc, (unsigned)size, hook->context);
    }
    finish_hooks(machine);
    return 0;
}

static const TcHook *next_to_hear(const TcHook *hook, const TcAccess *access)
{
    while (hook && !(hook->access & access->access && touches(hook, access->address, access->size)))
        hook = hook->next;
    return hook;
}

static void report(TcMachine *machine, const TcHook *first, const TcAccess *access, const uint64_t *heard)
{
    const uint64_t before = *heard;

    for (const TcHook *hook = first; hook && *heard == before; hook = next_to_hear(hook->next, access))
        hook->on_access(machine, access, hook->context);
    finish_hooks(machine);
}

static uint64_t on_access(Cpu *cpu, uint64_t event, uint64_t address, uint64_t value)
{
    TcMachine *machine = machine_of(cpu);
    bool has_value = event & EVENT_HAS_VALUE;
    TcAccess access = {address, event & EVENT_SIZE, event >> EVENT_ACCESS_SHIFT & (TC_READ | TC_WRITE), has_value,
                       has_value ? value : 0};
    const TcHook *first = next_to_hear(machine->hooks[HOOK_MEMORY], &access);

    machine->cpu->is_located = false;
    if (first && is_news(&machine->heard.access, event))
        report(machine, first, &access, &machine->heard.access);
    return 0;
}

static void on_helper_access(Cpu *cpu, uint64_t address, size_t size, unsigned kind, const void *stored)
{
    TcMachine *machine = machine_of(cpu);
    TcAccess access = {address, (unsigned)size, kind, stored && size <= sizeof access.value, 0};
    const TcHook *first = next_to_hear(machine->hooks[HOOK_MEMORY], &access);

    if (!first)
        return;
    if (!cpu->alone)
        cpu_trap(cpu, TRAP_ALONE, 0);
    if (access.has_value)
        access.value = number_from_bytes(stored, size, cpu->guest->big_endian);
    machine->cpu->is_located = false;
    if (is_news(&machine->heard.helper_access, (tc_executed(machine) << EVENT_COUNT_SHIFT) + cpu->alone++))
        report(machine, first, &access, &machine->heard.helper_access);
}

bool hooks_handle_trap(TcMachine *machine, const TcStop *stop)
{
    Cpu *cpu = machine->cpu;

    for (const TcHook *hook = machine->hooks[HOOK_TRAP]; hook; hook = hook->next) {
        TcTrapAction action = hook->is_removed ? TC_TRAP_STOP : hook->on_trap(machine, stop, hook->context);

        if (action == TC_TRAP_SKIP) {
            if (cpu->at.pc == stop->pc)
                cpu->guest->skip(cpu);
            cpu->executed++;
        }
        if (action != TC_TRAP_STOP)
            return true;
    }
    return false;
}

/* Makes the instrument suit the hooks, after one of them has come or gone. */
static void update(TcMachine *machine, const TcHook *changed)
{
    static const IrHelper code_helper = {"on_code", on_code}, access_helper = {"on_access", on_access},
                          interrupt_helper = {"on_interrupt", on_interrupt};
    Instrument *instrument = &machine->instrument;
    const Instrument old = *instrument;
    const TcHook *hook;

    instrument->on_code = &code_helper;
    instrument->on_interrupt = &interrupt_helper;
    instrument->on_access = &access_helper;
    instrument->on_helper_access = on_helper_access;
    instrument->wants = NULL;
    instrument->watched = 0;
    LL_FOREACH (machine->hooks[HOOK_CODE], hook)
        instrument->wants = hook->is_removed ? instrument->wants : wants;
    LL_FOREACH (machine->hooks[HOOK_MEMORY], hook)
        instrument->watched |= hook->is_removed ? 0 : hook->access;
    if (instrument->watched != old.watched || instrument_calls_out(instrument) != instrument_calls_out(&old))
        machine_forget_code(machine->core, 0, UINT64_MAX);
    else if (changed->kind == HOOK_CODE)
        machine_forget_code(machine->core, changed->first, changed->last + (changed->last < UINT64_MAX));
}

static TcHook *add(TcMachine *machine, TcHook wanted)
{
    if (!wanted.on_code || wanted.first > wanted.last) {
        api_fail(machine, TC_ERROR_ARGUMENT, "a hook needs a function, and a first address that is not above its last");
        return NULL;
    }

    TcHook *hook = malloc(sizeof *hook);
    if (!hook) {
        api_out_of_memory(machine);
        return NULL;
    }
    *hook = wanted;
    if (machine->is_inside || machine->cpu->heard > tc_executed(machine)) {
        hook->added_at = tc_executed(machine) + 1;
        hook->is_owed = !machine->is_inside;
    }
    LL_APPEND(machine->hooks[hook->kind], hook);
    update(machine, hook);
    disturb(machine); /* or lockstep would run the past again for it */
    return hook;
}

TcHook *tc_hook_code(TcMachine *machine, uint64_t first, uint64_t last, TcCodeHook *hook, void *context)
{
    return add(machine, (TcHook){.first = first, .last = last, .on_code = hook, .context = context, .kind = HOOK_CODE});
}

TcHook *tc_hook_memory(TcMachine *machine, uint64_t first, uint64_t last, unsigned access, TcMemoryHook *hook,
                       void *context)
{
    if (!access || access & ~(unsigned)(TC_READ | TC_WRITE)) {
        api_fail(machine, TC_ERROR_ARGUMENT, "a memory hook hears of TC_READ, TC_WRITE or both");
        return NULL;
    }
    return add(machine, (TcHook){NULL, first, last, .on_access = hook, context, HOOK_MEMORY, .access = access});
}

TcHook *tc_hook_traps(TcMachine *machine, TcTrapHook *hook, void *context)
{
    return add(machine, (TcHook){.on_trap = hook, .context = context, .kind = HOOK_TRAP});
}

void tc_unhook(TcMachine *machine, TcHook *hook)
{
    if (!hook)
        return;
    hook->is_removed = machine->has_removed_hooks = true;
    update(machine, hook);
    if (!machine->is_running)
        hooks_free(machine, false);
}

void hooks_free(TcMachine *machine, bool all)
{
    for (int kind = 0; kind < HOOK_KINDS; kind++) {
        for (TcHook **link = &machine->hooks[kind], *hook; (hook = *link);) {
            if (all || hook->is_removed) {
                *link = hook->next;
                free(hook);
            } else {
                link = &hook->next;
            }
        }
    }
    machine->has_removed_hooks = false;
}
