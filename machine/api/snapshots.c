/* Snapshots. */
#include <stdlib.h>

#include "machine/api/internal.h"

struct TcSnapshot {
    const TcMachine *machine;
    uint64_t birth, executed;
    Goal goal;
    MemoryImage *image;
    char room[];
};

/* The state is aligned as it is in a processor. */
static void *state_of(const TcSnapshot *snapshot)
{
    return (char *)snapshot->room + (offsetof(Cpu, at) - (uintptr_t)snapshot->room) % CPU_ALIGNMENT;
}

TcSnapshot *tc_snapshot(TcMachine *machine)
{
    const Cpu *cpu = machine->cpu;

    if (api_require_idle(machine, "take a snapshot"))
        return NULL;

    TcSnapshot *snapshot = calloc(1, sizeof *snapshot + CPU_ALIGNMENT + cpu_state_size(cpu->guest));
    MemoryImage *image = snapshot ? memory_save(machine->memory) : NULL;
    if (!image) {
        free(snapshot);
        api_out_of_memory(machine);
        return NULL;
    }
    *snapshot = (TcSnapshot){machine, machine->birth, cpu->executed, machine->goal, image};
    cpu_copy_state(cpu->guest, state_of(snapshot), cpu_state(cpu));
    return snapshot;
}

TcStatus tc_restore(TcMachine *machine, const TcSnapshot *snapshot)
{
    Cpu *cpu = machine->cpu;

    if (api_require_idle(machine, "restore a snapshot"))
        return TC_ERROR_RUNNING;
    if (!snapshot || snapshot->machine != machine || snapshot->birth != machine->birth)
        return api_fail(machine, TC_ERROR_ARGUMENT, "the snapshot is not of this machine");
    if (memory_restore(machine->memory, snapshot->image))
        return api_out_of_memory(machine);
    cpu_copy_state(cpu->guest, cpu_state(cpu), state_of(snapshot));
    cpu->executed = snapshot->executed;
    api_set_goal(machine, snapshot->goal);
    api_forget_past(machine);
    hooks_start_afresh(machine);
    return TC_OK;
}

void tc_free_snapshot(TcSnapshot *snapshot)
{
    if (snapshot)
        free(snapshot->image);
    free(snapshot);
}
