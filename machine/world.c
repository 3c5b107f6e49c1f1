/* Which threads are inside translated code, and how to get them all out. */
#include <utlist.h>

#include "machine/internal.h"

static bool takes_turns(const Machine *machine)
{
    return machine->options.engine == ENGINE_LOCKSTEP;
}

/* A thread counts itself in and then looks for a stop, while world_stop does the reverse, so one sees the other. */
void world_enter(Runner *runner)
{
    Machine *machine = runner->machine;

    if (!takes_turns(machine)) {
        machine->running++;
        if (!machine->stopping)
            return;
        world_leave(runner);
    }
    pthread_mutex_lock(&machine->lock);

    uint64_t ticket = machine->tickets++;

    while (machine->stopping || (takes_turns(machine) && machine->turn != ticket))
        pthread_cond_wait(&machine->changed, &machine->lock);
    machine->running++;
    pthread_mutex_unlock(&machine->lock);
}

void world_leave(Runner *runner)
{
    Machine *machine = runner->machine;

    machine->running--;
    if (!machine->stopping && !takes_turns(machine))
        return;
    pthread_mutex_lock(&machine->lock);
    machine->turn++;
    pthread_cond_broadcast(&machine->changed);
    pthread_mutex_unlock(&machine->lock);
}

void machine_begin_store(Cpu *cpu)
{
    if (takes_turns(cpu->runner->machine))
        world_enter(cpu->runner);
}

void machine_end_store(Cpu *cpu)
{
    if (takes_turns(cpu->runner->machine))
        world_leave(cpu->runner);
}

void world_stop(Machine *machine, const Runner *caller)
{
    Runner *runner;

    if (caller) {
        machine->running--;
        pthread_cond_broadcast(&machine->changed);
    }
    while (machine->stopping)
        pthread_cond_wait(&machine->changed, &machine->lock);
    machine->stopping = true;
    LL_FOREACH (machine->runners, runner)
        if (runner != caller)
            runner->cpu->interrupt = true;
    while (machine->running)
        pthread_cond_wait(&machine->changed, &machine->lock);
}

void world_resume(Machine *machine, const Runner *caller)
{
    machine->stopping = false;
    machine->running += caller != NULL;
    pthread_cond_broadcast(&machine->changed);
}
