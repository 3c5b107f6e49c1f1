/* Chooses an engine for the code at hand, and stops exactly where it is asked to. */
#include "cpu/check/check.h"
#include "cpu/check/unset.h"
#include "cpu/checked.h"
#include "cpu/float/host.h"
#include "cpu/ir/instrument.h"
#include "machine/internal.h"

enum {
    INTERPRETER_SLICE = 1 << 14, /* instructions between looks at Cpu.interrupt */
    LOCKSTEP_TURN = 1 << 14,
    ARRIVAL_COST = 3,       /* of leaving generated code for a block, in runs of it in the interpreter */
    HOT_SAMPLES = 16,       /* before a quick region is compiled well */
    COLD_EXITS = 600,       /* before a region is compiled again with the paths that it lacked */
    FREE_FLOAT_TRAPS = 200, /* after these, a trap must be earned by running */
    FLOAT_TRAP_COST = 1 << 20,
    LOCKSTEP_BASELINE = 3, /* runs of a region, before its head gets baseline code in its place */
    LOCKSTEP_PROFILE = 8,  /* runs of a region, before it is compiled again as the default engine would have it */
};

/* For the fault handler, which has no other way to find it. */
static _Thread_local Runner *current;

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void enter_interpreter(Runner *runner, Node *node, uint64_t limit)
{
    Cpu *cpu = runner->cpu;
    const uint64_t start = cpu->executed;

    if (runner->block_link && node->block.at.mode < MODE_MOST)
        *runner->block_link = &node->block;
    runner->block_link = NULL;
    runner->jit_link = NULL;
    runner->missed = false;
    memory_guard_push(cpu->memory, cpu->guard);
    if (sigsetjmp(cpu->guard->resume, 0) == 0) {
        Block *_Atomic *link = interp_run(cpu, &node->block, limit, runner->machine->table, !runner->is_near_limit);

        runner->likely = link ? node_of(*link) : NULL;
        runner->block_link = runner->likely ? NULL : link;
    } else if (cpu->trap.kind == TRAP_LEFT) {
        cpu->trap.kind = 0;
    } else {
        cpu_catch(cpu);
        interp_recover(cpu);
    }
    memory_guard_pop(cpu->guard);
    runner->interpreted += cpu->executed - start;
}

/* Whoever runs a machine that is not private sees to the host's floats, once for many runs. */
void run_node(Runner *runner, Node *node, uint64_t limit)
{
    if (!runner->cpu->guest->uses_host_floats || !runner->machine->options.is_private) {
        enter_interpreter(runner, node, limit);
        return;
    }

    fenv_t callers = use_default_floats();
    enter_interpreter(runner, node, limit);
    fesetenv(&callers);
}

static void step(Runner *runner)
{
    Cpu *cpu = runner->cpu;

    runner->block_link = NULL;
    cpu->alone = 1;
    run_node(runner, cache_find(runner, 1, true), cpu->executed + 1);
    cpu->alone = 0;
    if (cpu->checked)
        checked_finish(cpu);
}

void run_interpreted(Runner *runner, uint64_t limit)
{
    Cpu *cpu = runner->cpu;
    const uint64_t room = limit - cpu->executed;
    Node *node = room > 1 ? cache_find(runner, 0, true) : NULL;

    /* Where runs keep ending within blocks, it pays to translate each part that they end with. */
    if (node && node->block.instructions > room && runner->machine->options.is_punctual)
        node = cache_find(runner, (unsigned)room, true);
    if (!node || node->block.instructions > room) {
        step(runner);
        return;
    }
    if (runner->machine->options.engine != ENGINE_AUTO || runner->machine->lacks_jit)
        node->block.fuse = INT32_MAX;
    else if (node->block.fuse > 0)
        node->block.fuse--;
    run_node(runner, node, least(limit, cpu->executed + INTERPRETER_SLICE));
    if (cpu->trap.kind == TRAP_ALONE) {
        cpu->trap.kind = 0;
        step(runner);
    }
}

static JitExit enter_jit(Runner *runner, const JitEntry *entry, uint64_t limit)
{
    Cpu *cpu = runner->cpu;

    if (sigsetjmp(cpu->guard->resume, 0) == 0)
        return jit_run(runner->machine->jit, cpu, entry, limit);

    bool is_exact = cpu->trap.kind == TRAP_LEFT;
    cpu->trap.kind = 0; /* the interpreter will meet it again */
    return is_exact ? (JitExit){.kind = JIT_EXIT_ONWARD} : jit_recover(runner->machine->jit, cpu);
}

static bool deserves_better(JitExit exit)
{
    JitRegion *region = exit.region;

    if (exit.kind == JIT_EXIT_SAMPLE)
        return ++region->samples == HOT_SAMPLES;
    return (exit.kind == JIT_EXIT_COLD || exit.guessed_wrong) && ++region->cold_exits == (unsigned)COLD_EXITS
                                                                                             << region->generation;
}

static void note_exit(Runner *runner, JitExit exit)
{
    if (exit.region && deserves_better(exit))
        cache_improve(runner, exit.region);
    if (exit.link)
        runner->likely = exit.link->note;
    if (!exit.link && exit.kind != JIT_EXIT_COLD)
        return;

    Node *node = cache_find(runner, 0, false);
    node->arrivals++;
    if (node->block.fuse > ARRIVAL_COST)
        node->block.fuse -= ARRIVAL_COST;
    if (runner->jit_link) /* there has been no flush */
        runner->jit_link->note = node;
}

/* Generated code keeps no record of the hooks that it calls. An instruction calls them once it is sure of its bytes. */
static void note_hooks_heard(Cpu *cpu, JitExitKind kind)
{
    uint32_t trap = cpu->trap.kind;
    bool has_begun =
        kind == JIT_EXIT_RETRY || (trap && trap != TRAP_FETCH && trap != TRAP_STALE_CODE && trap != TRAP_STOP);

    if (cpu->heard < cpu->executed + has_begun)
        cpu->heard = cpu->executed + has_begun;
}

/* Baseline code also stops at a poll when it has become hot. */
static bool lacks_budget(JitExit exit)
{
    const Block *block = exit.region ? exit.region->block : NULL;

    return exit.kind == JIT_EXIT_POLL && !(block && block->fuse >= 0);
}

void run_compiled(Runner *runner, const JitEntry *entry, uint64_t limit)
{
    memory_guard_push(runner->cpu->memory, runner->cpu->guard);
    runner->in_jit = true;

    JitExit exit = enter_jit(runner, entry, limit);
    runner->in_jit = false;
    memory_guard_pop(runner->cpu->guard);
    runner->block_link = NULL;
    runner->jit_link = exit.link;
    runner->missed = !exit.link && !exit.region && !runner->cpu->trap.kind;
    if (runner->cpu->trap.kind == TRAP_ALONE) {
        runner->cpu->trap.kind = 0;
        exit.kind = JIT_EXIT_RETRY;
    }
    runner->is_near_limit = lacks_budget(exit) && limit - runner->cpu->executed <= JIT_MARGIN;
    note_hooks_heard(runner->cpu, exit.kind);
    note_exit(runner, exit);
    if (exit.kind == JIT_EXIT_RETRY)
        step(runner);
}

/* Lockstep checks each kind of code in turn. */
static Node *vary_code(Runner *runner, Node *node, const JitEntry *entry)
{
    if (++node->runs == LOCKSTEP_BASELINE && !node->lacks_baseline)
        cache_compile(runner, JIT_BASELINE);
    else if (node->runs == LOCKSTEP_PROFILE)
        cache_improve(runner, entry->region);
    return cache_find(runner, 0, false);
}

static bool is_due(const Node *node, const JitEntry *entry)
{
    return entry ? is_baseline(entry) && node->block.fuse >= 0 : node->block.fuse <= 0;
}

/* The generated code for Cpu.at, if it has or deserves any. */
static const JitEntry *find_entry(Runner *runner)
{
    Engine engine = runner->machine->options.engine;
    Node *node = cache_find(runner, 0, false);
    const JitEntry *entry = entry_of(runner->machine, node);

    if (entry && engine == ENGINE_LOCKSTEP) {
        node = vary_code(runner, node, entry);
    } else if (engine == ENGINE_AUTO ? is_due(node, entry) : !entry) {
        cache_compile(runner, engine != ENGINE_AUTO           ? JIT_SPECULATIVE
                              : entry || node->lacks_baseline ? JIT_QUICK
                                                              : JIT_BASELINE);
        node = cache_find(runner, 0, false);
    }
    entry = entry_of(runner->machine, node);
    if (entry && (runner->jit_link || runner->missed))
        cache_link(runner, node);
    return entry;
}

static bool has_room_for_jit(const Runner *runner, uint64_t limit)
{
    const uint64_t room = limit - runner->cpu->executed;

    return runner->machine->options.is_punctual ? room > 1 && !runner->is_near_limit : room > JIT_MARGIN;
}

static bool run_some(Runner *runner, uint64_t limit)
{
    const Machine *machine = runner->machine;
    Engine engine = machine->options.engine;
    bool may_compile = engine != ENGINE_INTERP && !machine->lacks_jit && has_room_for_jit(runner, limit);
    bool is_resumed = runner->cpu->heard > runner->cpu->executed && instrument_calls_out(runner->cpu->instrument);
    const JitEntry *entry = may_compile && !is_resumed ? find_entry(runner) : NULL;

    if (is_resumed)
        step(runner);
    else if (!entry)
        run_interpreted(runner, limit);
    else if (engine == ENGINE_LOCKSTEP)
        return lockstep_run(runner, entry, limit);
    else
        run_compiled(runner, entry, limit);
    return true;
}

static bool open_sealed_page(Runner *runner)
{
    world_leave(runner); /* since this drops the page's code */

    bool was_sealed = memory_unseal(runner->cpu->memory, runner->cpu->trap.value);
    world_enter(runner);
    return was_sealed;
}

static void drop_stale_code(Runner *runner)
{
    if (runner->stale_end)
        cache_invalidate(runner->machine, runner, runner->stale_start, runner->stale_end);
    runner->stale_end = 0;
}

static Stop dispatch(Runner *runner, uint64_t limit)
{
    Cpu *cpu = runner->cpu;
    bool takes_turns = runner->machine->options.engine == ENGINE_LOCKSTEP;
    uint64_t turn_start = cpu->executed;

    for (;;) {
        drop_stale_code(runner);
        if (runner->float_traps > FREE_FLOAT_TRAPS + cpu->executed / FLOAT_TRAP_COST) {
            runner->float_traps = 0;
            cache_stop_trapping(runner);
        }
        if (instrument_stops_at(cpu->instrument, cpu->at.pc))
            return STOP_ADDRESS;
        if (cpu->executed == limit)
            return STOP_BUDGET;
        if (cpu->interrupt || (takes_turns && cpu->executed - turn_start >= LOCKSTEP_TURN)) {
            cpu->interrupt = false;
            if (atomic_exchange(&runner->stop_wanted, false))
                return STOP_INTERRUPT;
            world_leave(runner);
            world_enter(runner);
            turn_start = cpu->executed;
        }
        if (cpu->checker && cpu->checker->unset && unset_is_following(cpu->checker->unset))
            follow_run(runner, limit);
        else if (!run_some(runner, limit))
            return STOP_MISMATCH;
        if (cpu->trap.kind == TRAP_STALE_CODE) {
            cache_invalidate(runner->machine, runner, cpu->trap.value, cpu->trap.value + 1);
            cpu->trap.kind = 0;
        } else if (cpu->trap.kind == TRAP_AGAIN || cpu->trap.kind == TRAP_STOP ||
                   (cpu->trap.kind == TRAP_ACCESS && open_sealed_page(runner))) {
            cpu->trap.kind = 0;
        } else if (cpu->trap.kind) {
            return STOP_TRAP;
        }
    }
}

Stop machine_run(Cpu *cpu, uint64_t budget)
{
    Runner *runner = cpu->runner, *outer = current;
    MemoryGuard guard;

    world_enter(runner);
    cpu->guard = &guard;
    cpu->trap.kind = 0;
    runner->block_link = NULL;
    runner->jit_link = NULL;
    runner->is_near_limit = false;
    current = runner;
    if (!runner->machine->has_company && (runner->machine->has_threads || memory_has_shared(cpu->memory)))
        cache_expect_company(runner);
    for (unsigned i = 0; cpu->instrument && i < cpu->instrument->watch_count; i++)
        cpu->watches[i] = cpu->instrument->watches[i];

    Stop stop = dispatch(runner, cpu->executed + least(budget, INT64_MAX - cpu->executed));
    drop_stale_code(runner);
    current = outer;
    cpu->guard = NULL;
    world_leave(runner);
    return stop;
}

bool machine_is_running(const Cpu *cpu)
{
    return current && current->cpu == cpu;
}

void machine_interrupt(Cpu *cpu)
{
    cpu->runner->stop_wanted = true;
    cpu->interrupt = true;
}

bool machine_cancel_interrupt(Cpu *cpu)
{
    return cpu->runner->stop_wanted && atomic_exchange(&cpu->runner->stop_wanted, false);
}

uint64_t machine_locate(Cpu *cpu)
{
    const uint64_t before = cpu->executed;

    if (cpu->runner->in_jit)
        jit_recover(cpu->runner->machine->jit, cpu);
    else
        interp_recover(cpu);

    uint64_t count = cpu->executed;
    cpu->executed = before;
    cpu->is_located = true;
    if (cpu->heard <= count)
        cpu->heard = count + 1;
    return count;
}

void machine_leave(Cpu *cpu, uint64_t count)
{
    cpu->executed = count;
    cpu_trap(cpu, TRAP_LEFT, 0);
}

static bool recover_float(Runner *runner, const siginfo_t *info, void *context)
{
    if (info->si_code != FPE_FLTINV && info->si_code != FPE_FLTUND)
        return false;
    if (runner->in_jit) {
        runner->float_traps++;
        return jit_catch_fault(runner->machine->jit, runner->cpu, context);
    }
    jit_pass_trap(context);
    return info->si_code == FPE_FLTINV;
}

bool machine_recover(const siginfo_t *info, void *context)
{
    if (info->si_signo == SIGFPE)
        return current && recover_float(current, info, context);
    if (info->si_code == SI_KERNEL) /* not a page fault, so not the guest's */
        return false;
    if (current && current->in_jit && jit_catch_fault(current->machine->jit, current->cpu, context))
        return true;
    memory_recover(info->si_addr, info->si_signo == SIGBUS);
    return false;
}
