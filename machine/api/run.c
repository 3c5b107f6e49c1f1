/* Snippets, calls, and runs. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "decode/basics.h"
#include "machine/api/internal.h"

/* The stack pointer starts this far below the top, which leaves room for arguments and for a caller's frame. */
enum { CALLER_ROOM = TC_PAGE_SIZE, MAX_ARGUMENTS = 64 };

static void forget_at(TcMachine *machine, uint64_t address)
{
    machine_forget_code(machine->core, MIN(address, UINT64_MAX - 1), MIN(address, UINT64_MAX - 1) + 1);
}

void api_set_stops(TcMachine *machine, const uint64_t *also)
{
    const Instrument old = machine->instrument;
    Instrument *now = &machine->instrument;

    now->stop_count = 0;
    if (machine->goal.end)
        now->stops[now->stop_count++] = machine->goal.end;
    if (machine->goal.returns)
        now->stops[now->stop_count++] = TC_RETURN_ADDRESS;
    if (also)
        now->stops[now->stop_count++] = *also;
    for (unsigned i = 0; i < old.stop_count; i++)
        if (!instrument_stops_at(now, old.stops[i]))
            forget_at(machine, old.stops[i]);
    for (unsigned i = 0; i < now->stop_count; i++)
        if (!instrument_stops_at(&old, now->stops[i]))
            forget_at(machine, now->stops[i]);
}

void api_set_goal(TcMachine *machine, Goal goal)
{
    Instrument *instrument = &machine->instrument;
    uint64_t old_start = instrument->barred, old_end = old_start + instrument->barred_size;

    machine->goal = goal;
    instrument->barred = goal.end;
    instrument->barred_size = goal.barred;
    if (old_start != goal.end)
        machine_forget_code(machine->core, MIN(old_start, goal.end), MAX(old_start, goal.end));
    if (old_end != goal.end + goal.barred)
        machine_forget_code(machine->core, MIN(old_end, goal.end + goal.barred), MAX(old_end, goal.end + goal.barred));
}

static TcStatus map_stack(TcMachine *machine)
{
    return api_map_rest(machine, TC_STACK_TOP - TC_STACK_SIZE, TC_STACK_TOP, TC_READ | TC_WRITE);
}

static void enter(TcMachine *machine, GuestEntry entry)
{
    entry.stack_top = TC_STACK_TOP - CALLER_ROOM;
    machine->cpu->guest->enter(machine->cpu, &entry);
    hooks_start_afresh(machine);
}

TcStatus tc_load_snippet(TcMachine *machine, const void *code, size_t size)
{
    static const uint8_t zeros[TC_PAGE_SIZE];
    const uint64_t end = TC_SNIPPET_ADDRESS + size, pages_end = roundup(end, TC_PAGE_SIZE);
    TcStatus status = api_require_idle(machine, "load a snippet");

    if (size > TC_SNIPPET_LIMIT)
        return api_fail(machine, TC_ERROR_ARGUMENT, "a snippet of %zu bytes is over the limit of %d", size,
                        TC_SNIPPET_LIMIT);
    if (!status)
        status = api_map_rest(machine, TC_SNIPPET_ADDRESS, pages_end, TC_ALL);
    if (!status)
        status = map_stack(machine);
    if (status)
        return status;
    memory_lock(machine->memory);
    memory_poke(machine->memory, TC_SNIPPET_ADDRESS, code, size);
    for (uint64_t at = end; at < machine->goal.end; at += sizeof zeros)
        memory_poke(machine->memory, at, zeros, MIN(sizeof zeros, machine->goal.end - at));
    memory_unlock(machine->memory);
    api_note_memory(machine, TC_SNIPPET_ADDRESS, MAX(end, machine->goal.end) - TC_SNIPPET_ADDRESS);
    api_set_goal(machine, (Goal){end, pages_end - end, false});
    enter(machine, (GuestEntry){.pc = TC_SNIPPET_ADDRESS});
    return TC_OK;
}

TcStatus tc_call(TcMachine *machine, uint64_t function, const uint64_t *arguments, size_t count)
{
    TcStatus status = api_require_idle(machine, "call a function");

    if (count > MAX_ARGUMENTS)
        return api_fail(machine, TC_ERROR_ARGUMENT, "%zu arguments are over the limit of %d", count, MAX_ARGUMENTS);
    if (function > low_mask(tc_address_bits(machine->arch)))
        return api_fail(machine, TC_ERROR_ARGUMENT, "0x%" PRIx64 " is outside the address space", function);
    if (!status)
        status = map_stack(machine);
    if (status)
        return status;
    machine->goal.returns = true;
    enter(machine, (GuestEntry){function, TC_RETURN_ADDRESS, .arguments = arguments, .argument_count = count});
    api_note_call(machine, count);
    return TC_OK;
}

static TcStop describe(const TcMachine *machine, Stop stop, uint64_t start)
{
    const Cpu *cpu = machine->cpu;
    TcStop result = {TC_STOP_LIMIT, cpu->at.pc, .executed = cpu->executed - start};

    switch (stop) {
    case STOP_BUDGET: break;
    case STOP_INTERRUPT: result.reason = TC_STOP_REQUEST; break;
    case STOP_MISMATCH: result.reason = TC_STOP_MISMATCH; break;
    case STOP_ADDRESS:
        result.reason = machine->goal.returns && result.pc == TC_RETURN_ADDRESS ? TC_STOP_RETURN
                        : machine->goal.end && result.pc == machine->goal.end   ? TC_STOP_END
                                                                                : TC_STOP_ADDRESS;
        break;
    case STOP_TRAP:
        if (cpu->trap.kind == TRAP_END) {
            result.reason = machine->goal.returns ? TC_STOP_RETURN : TC_STOP_END;
            break;
        }
        result.reason = TC_STOP_TRAP;
        result.trap = cpu_trap_name(cpu->guest, cpu->trap.kind);
        result.value = cpu->trap.value;
    }
    return result;
}

/* A trap that a hook resumes from uses up one instruction of the limit, so that a run with a limit always ends. */
static TcStop run(TcMachine *machine, const uint64_t *address, uint64_t limit)
{
    Cpu *cpu = machine->cpu;
    const uint64_t start = cpu->executed;
    uint64_t resumed = 0;

    if (api_require_idle(machine, "start a run"))
        return (TcStop){TC_STOP_ERROR, .pc = exact_cpu(machine)->at.pc};
    api_set_stops(machine, address);
    if (machine->checking)
        api_check_start(machine);
    machine->is_running = true;
    for (bool goes_on = true; goes_on;) {
        machine->is_inside = true;

        const uint64_t rest = limit - resumed - (cpu->executed - start);
        const bool steps = machine->checking && machine->on_finding && rest > 1; /* so that the hook comes at once */
        Stop stop = machine_run(cpu, steps ? 1 : rest);
        const uint64_t count = cpu->executed;
        machine->is_inside = false;
        machine->stop = describe(machine, stop, start);
        if (machine->checking)
            api_check_stop(machine);
        goes_on = machine->stop.reason == TC_STOP_TRAP ? hooks_handle_trap(machine, &machine->stop)
                                                       : stop == STOP_BUDGET && steps;
        resumed += stop == STOP_TRAP && cpu->executed == count;
    }
    if (machine_cancel_interrupt(cpu) && machine->stop.reason == TC_STOP_LIMIT)
        machine->stop.reason = TC_STOP_REQUEST;
    machine->is_running = false;
    if (machine->has_removed_hooks)
        hooks_free(machine, false);
    return machine->stop;
}

TcStop tc_run(TcMachine *machine, uint64_t limit)
{
    return run(machine, NULL, limit);
}

TcStop tc_run_to(TcMachine *machine, uint64_t address, uint64_t limit)
{
    return run(machine, &address, limit);
}

TcStop tc_step(TcMachine *machine)
{
    return run(machine, NULL, 1);
}

void tc_stop(TcMachine *machine)
{
    machine_interrupt(machine->cpu);
}

uint64_t tc_executed(TcMachine *machine)
{
    const Cpu *cpu = exact_cpu(machine);

    return machine->is_inside ? machine->count : cpu->executed;
}

const char *tc_stop_message(TcMachine *machine)
{
    const TcStop *stop = &machine->stop;
    char *text = machine->message;

    switch (stop->reason) {
    case TC_STOP_END: return "reached the end of the code";
    case TC_STOP_RETURN: return "the function returned";
    case TC_STOP_REQUEST: return "stopped on request";
    case TC_STOP_MISMATCH: return machine_mismatch(machine->cpu);
    case TC_STOP_ERROR: return machine->error;
    case TC_STOP_ADDRESS: snprintf(text, TC_TEXT_SIZE, "reached 0x%" PRIx64, stop->pc); break;
    case TC_STOP_LIMIT:
        snprintf(text, TC_TEXT_SIZE, "reached the limit after %" PRIu64 " instruction%s", stop->executed,
                 plural(stop->executed));
        break;
    case TC_STOP_TRAP:
        if (machine->cpu->trap.kind != TRAP_FETCH || stop->value - machine->goal.end > machine->goal.barred ||
            !machine->goal.end)
            cpu_describe_trap(machine->cpu, text);
        else if (stop->pc < machine->goal.end)
            return "the last instruction is cut short by the end of the code";
        else
            snprintf(text, TC_TEXT_SIZE, "jump to 0x%" PRIx64 ", which is past the end of the code", stop->value);
    }
    return text;
}
