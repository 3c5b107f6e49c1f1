/* The life of a machine and of its processors. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <utlist.h>

#include "cpu/check/check.h"
#include "cpu/checked.h"
#include "machine/internal.h"

/* Above this, a processor's pages are touched only as it uses them. */
enum { LARGEST_IN_HEAP = 96 << 10 };

void machine_forget_code(Machine *machine, uint64_t start, uint64_t end)
{
    Runner *runner = machine->runners;

    if (!machine->options.is_private || !runner || !runner->cpu->guard) {
        cache_invalidate(machine, NULL, start, end);
        return;
    }
    runner->stale_start = runner->stale_end ? MIN(start, runner->stale_start) : start;
    runner->stale_end = MAX(end, runner->stale_end);
    runner->cpu->interrupt = true;
}

static void on_code_change(void *context, uint64_t start, uint64_t end)
{
    machine_forget_code(context, start, end);
}

static void create_locks(Machine *machine)
{
    /* It is held for the few microseconds of a translation, which is less than a thread takes to sleep and wake. */
    machine->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    pthread_cond_init(&machine->changed, NULL);
}

Machine *machine_create(const MachineOptions *options)
{
    Machine *machine = calloc(1, sizeof *machine);

    if (!machine)
        return NULL;
    machine->options = *options;
    machine->lacks_jit = !jit_is_available();
    if (options->engine == ENGINE_LOCKSTEP)
        machine->lockstep = lockstep_create(options->guest);
    if ((options->engine == ENGINE_LOCKSTEP && !machine->lockstep) || !cache_create(machine)) {
        free(machine->lockstep);
        free(machine);
        return NULL;
    }
    create_locks(machine);
    memory_listen(options->memory, on_code_change, machine);
    return machine;
}

static size_t size_before_cpu(const Machine *machine)
{
    return memory_is_checked(machine->options.memory) ? CHECKED_SIZE : 0;
}

static Cpu *allocate_cpu(const Machine *machine)
{
    size_t before = size_before_cpu(machine), size = before + cpu_footprint(machine->options.guest);
    char *block = size <= LARGEST_IN_HEAP
                      ? aligned_alloc(CPU_ALIGNMENT, size)
                      : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (!block || block == MAP_FAILED)
        return NULL;
    if (size <= LARGEST_IN_HEAP)
        memset(block, 0, size);

    Cpu *cpu = (Cpu *)(block + before);
    if (before) {
        cpu->checked = (Checked *)block;
        tlb_attach(&cpu->checked->tlb, machine->options.memory);
    }
    return cpu;
}

bool machine_check(Cpu *cpu, Checks *checks)
{
    bool has_checker = checks && cpu->guest->rules;

    checker_destroy(cpu->checker);
    cpu->checker = has_checker ? checker_create(checks, cpu) : NULL;
    cpu->findings = checks ? checks->findings : NULL;
    return !has_checker || (cpu->checker && (!cpu->checker->unset || follow_prepare(cpu->runner)));
}

static void free_cpu(const Machine *machine, Cpu *cpu)
{
    size_t before = size_before_cpu(machine), size = before + cpu_footprint(machine->options.guest);

    checker_destroy(cpu->checker);
    if (before)
        tlb_detach(&cpu->checked->tlb, machine->options.memory);
    if (size <= LARGEST_IN_HEAP)
        free((char *)cpu - before);
    else
        munmap((char *)cpu - before, size);
}

Cpu *machine_add_cpu(Machine *machine, const Cpu *like)
{
    const MachineOptions *options = &machine->options;
    Runner *runner = calloc(1, sizeof *runner);
    Cpu *cpu = runner ? allocate_cpu(machine) : NULL;

    if (!cpu) {
        free(runner);
        return NULL;
    }
    cpu->guest = options->guest;
    cpu->features = options->model->features;
    cpu->memory = options->memory;
    cpu->layout = *memory_layout(options->memory);
    cpu->instrument = options->instrument;
    cpu->runner = runner;
    cpu->memo = options->is_private ? NULL : machine->memo; /* which stays in its place through a flush */
    cpu->float_env.policy = options->guest->float_policy;
    if (like)
        memcpy(cpu_state(cpu), cpu_state(like), cpu_state_size(options->guest));
    else
        options->guest->reset(cpu);
    if (options->checks && !machine_check(cpu, options->checks)) {
        free_cpu(machine, cpu);
        free(runner);
        return NULL;
    }
    runner->machine = machine;
    runner->cpu = cpu;
    pthread_mutex_lock(&machine->lock);
    machine->has_threads |= machine->runners != NULL;
    LL_PREPEND(machine->runners, runner);
    pthread_mutex_unlock(&machine->lock);
    return cpu;
}

static void add_counts(MachineStats *stats, const Runner *runner)
{
    stats->executed += runner->cpu->executed;
    stats->interpreted += runner->interpreted;
}

void machine_remove_cpu(Cpu *cpu)
{
    Runner *runner = cpu->runner;
    Machine *machine = runner->machine;

    pthread_mutex_lock(&machine->lock);
    add_counts(&machine->stats, runner);
    LL_DELETE(machine->runners, runner);
    pthread_mutex_unlock(&machine->lock);
    free(runner->follower);
    free(runner);
    free_cpu(machine, cpu);
}

static void remove_all_but(Machine *machine, const Cpu *kept)
{
    Runner *runner, *next;

    LL_FOREACH_SAFE (machine->runners, runner, next)
        if (runner->cpu != kept)
            machine_remove_cpu(runner->cpu);
}

void machine_destroy(Machine *machine)
{
    if (!machine)
        return;
    memory_listen(machine->options.memory, NULL, NULL);
    remove_all_but(machine, NULL);
    cache_destroy(machine);
    pthread_cond_destroy(&machine->changed);
    pthread_mutex_destroy(&machine->lock);
    free(machine->lockstep);
    free(machine);
}

/* The lock is enough: running threads only read the tables, and the child keeps none of those threads. */
void machine_before_fork(Machine *machine, Cpu *caller)
{
    pthread_mutex_lock(&machine->lock);
    cache_before_fork(machine, caller);
}

void machine_after_fork(Machine *machine, Cpu *survivor)
{
    if (!survivor) {
        pthread_mutex_unlock(&machine->lock);
        return;
    }
    create_locks(machine);
    machine->running = 0;
    machine->stopping = false;
    machine->turn = machine->tickets;
    remove_all_but(machine, survivor);
    cache_after_fork(machine);
}

MachineStats machine_stats(Machine *machine)
{
    const Runner *runner;

    pthread_mutex_lock(&machine->lock);
    MachineStats stats = machine->stats;
    LL_FOREACH (machine->runners, runner)
        add_counts(&stats, runner);
    pthread_mutex_unlock(&machine->lock);
    return stats;
}

const char *machine_mismatch(const Cpu *cpu)
{
    return cpu->runner->mismatch;
}
