/* Checks the JIT against the interpreter: runs generated code, undoes it, interprets as many instructions, and
 * compares the registers and memory. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "machine/internal.h"

enum {
    STRETCH = 512, /* instructions, after which generated code stops at its next check */
    JOURNAL_CAPACITY = (STRETCH + JIT_MARGIN) * 256,
    /* The kernel or another process may write to memory between the two runs, so a difference must repeat. */
    ATTEMPTS = 3,
    MAX_REGISTER_SIZE = 256,
};

typedef struct Lockstep {
    Journal compiled, interpreted;
    Cpu *before, *after_jit, *previous;
    JournalEntry entries[2][JOURNAL_CAPACITY];
    _Alignas(CPU_ALIGNMENT) char cpus[];
} Lockstep;

Lockstep *lockstep_create(const Guest *guest)
{
    size_t size = cpu_footprint(guest);
    Lockstep *lockstep = aligned_alloc(CPU_ALIGNMENT, sizeof *lockstep + 3 * size);

    if (!lockstep)
        return NULL;
    memset(lockstep->cpus, 0, 3 * size);
    lockstep->compiled = (Journal){lockstep->entries[0], .capacity = JOURNAL_CAPACITY};
    lockstep->interpreted = (Journal){lockstep->entries[1], .capacity = JOURNAL_CAPACITY};
    lockstep->before = (Cpu *)lockstep->cpus;
    lockstep->after_jit = (Cpu *)(lockstep->cpus + size);
    lockstep->previous = (Cpu *)(lockstep->cpus + 2 * size);
    return lockstep;
}

static void copy_state(Cpu *to, const Cpu *from)
{
    to->guest = from->guest;
    to->features = from->features;
    to->executed = from->executed;
    to->trap = from->trap;
    memcpy(cpu_state(to), cpu_state(from), cpu_state_size(from->guest));
}

static void start_journal(Cpu *cpu, Journal *journal)
{
    journal->count = 0;
    cpu->journal = journal;
}

static void take_back(Cpu *cpu, const Journal *journal)
{
    journal_undo(journal, cpu->memory);
    copy_state(cpu, cpu->runner->machine->lockstep->before);
}

static void interpret_until(Runner *runner, uint64_t count)
{
    runner->block_link = NULL; /* the processor may have been taken back from where that leads */
    while (runner->cpu->executed < count && !runner->cpu->trap.kind)
        run_interpreted(runner, count);
}

static bool have_same_state(Cpu *a, Cpu *b)
{
    if (a->guest->normalise) {
        a->guest->normalise(a);
        b->guest->normalise(b);
    }
    return a->executed == b->executed && a->at.pc == b->at.pc && a->at.pending == b->at.pending && a->bank == b->bank &&
           (a->float_env.flags & FLOAT_STICKY_FLAGS) == (b->float_env.flags & FLOAT_STICKY_FLAGS) &&
           a->float_env.rounding == b->float_env.rounding && a->float_env.flush == b->float_env.flush &&
           memcmp(a + 1, b + 1, a->guest->cpu_size - sizeof *a) == 0;
}

/* Both engines make the same stores in the same order, so the journals match entry for entry. Either may end with
 * stores that faulted, which changed nothing. Returns the index of the first difference, or SIZE_MAX. */
static size_t first_wrong_store(const Journal *compiled, const Journal *interpreted)
{
    for (size_t i = 0; i < compiled->count || i < interpreted->count; i++) {
        const JournalEntry *a = &compiled->entries[i], *b = &interpreted->entries[i];

        if (i < compiled->count && i < interpreted->count ? a->address != b->address || a->after != b->after
            : i < interpreted->count                      ? b->before != b->after
                                                          : false)
            return i;
    }
    return SIZE_MAX;
}

static bool register_differs(const Cpu *a, const Cpu *b, unsigned index, uint64_t values[2])
{
    uint64_t first[MAX_REGISTER_SIZE / 8] = {0}, second[MAX_REGISTER_SIZE / 8] = {0};

    a->guest->read_register(a, index, first);
    b->guest->read_register(b, index, second);
    values[0] = first[0];
    values[1] = second[0];
    return memcmp(first, second, sizeof first) != 0;
}

/* Steps through the stretch again, to find the last instruction that changed a register. */
static uint64_t last_change(Runner *runner, unsigned index, uint64_t count, uint64_t *pc)
{
    Lockstep *lockstep = runner->machine->lockstep;
    Cpu *cpu = runner->cpu;
    uint64_t found = count, values[2];

    take_back(cpu, &lockstep->interpreted);
    start_journal(cpu, &lockstep->interpreted);
    while (cpu->executed < count && !cpu->trap.kind) {
        copy_state(lockstep->previous, cpu);
        interpret_until(runner, cpu->executed + 1);
        if (register_differs(lockstep->previous, cpu, index, values)) {
            found = lockstep->previous->executed;
            *pc = lockstep->previous->at.pc;
        }
    }
    return found;
}

static uint64_t maker_of_store(Runner *runner, size_t index, uint64_t count, uint64_t *pc)
{
    Journal *journal = &runner->machine->lockstep->interpreted;
    Cpu *cpu = runner->cpu;
    uint64_t found = count;

    take_back(cpu, journal);
    start_journal(cpu, journal);
    while (cpu->executed < count && !cpu->trap.kind) {
        if (journal->count <= index) {
            found = cpu->executed;
            *pc = cpu->at.pc;
        }
        interpret_until(runner, cpu->executed + 1);
    }
    return found;
}

static void report(Runner *runner, size_t wrong_store)
{
    const Lockstep *lockstep = runner->machine->lockstep;
    Cpu *cpu = runner->cpu;
    const Cpu *jit = lockstep->after_jit;
    uint64_t earliest = UINT64_MAX, culprit = lockstep->before->at.pc, pc = culprit, values[2];
    char what[GUEST_TEXT_SIZE] = "a register that is out of view differs", text[GUEST_TEXT_SIZE] = "?";

    if (wrong_store != SIZE_MAX) {
        const JournalEntry *got = &lockstep->compiled.entries[wrong_store];
        const JournalEntry *want = &lockstep->interpreted.entries[wrong_store];

        snprintf(what, sizeof what, "the JIT stored 0x%02x at 0x%" PRIx64 " and the interpreter 0x%02x at 0x%" PRIx64,
                 got->after, got->address, want->after, want->address);
        earliest = maker_of_store(runner, wrong_store, jit->executed, &culprit);
    }
    for (unsigned index = 0; index < cpu->guest->register_count; index++) {
        if (!register_differs(jit, cpu, index, values))
            continue;

        uint64_t when = last_change(runner, index, jit->executed, &pc);
        if (when < earliest) {
            snprintf(what, sizeof what, "%s is 0x%" PRIx64 " from the JIT and 0x%" PRIx64 " from the interpreter",
                     cpu->guest->registers[index].name, values[0], values[1]);
            earliest = when;
            culprit = when < jit->executed ? pc : lockstep->before->at.pc;
        }
    }
    cpu->guest->disassemble(cpu, culprit, text);
    snprintf(runner->mismatch, sizeof runner->mismatch,
             "the engines differ at 0x%" PRIx64 " (%s): %s, %" PRIu64 " instructions after 0x%" PRIx64, culprit, text,
             what, jit->executed - lockstep->before->executed, lockstep->before->at.pc);
}

/* Whether the interpreter raises the trap that ended the JIT's run. */
static bool confirm_trap(Runner *runner, Trap trap)
{
    Cpu *cpu = runner->cpu;

    if (trap.kind && trap.kind != TRAP_STALE_CODE && trap.kind != TRAP_AGAIN && trap.kind != TRAP_STOP)
        interpret_until(runner, cpu->executed + 1);
    else
        cpu->trap = trap;
    return cpu->trap.kind == trap.kind && (!trap.kind || cpu->trap.value == trap.value);
}

bool lockstep_run(Runner *runner, const JitEntry *entry, uint64_t limit)
{
    Lockstep *lockstep = runner->machine->lockstep;
    Cpu *cpu = runner->cpu;
    const Cpu *jit = lockstep->after_jit;
    const uint64_t flushes = runner->machine->stats.flushes;
    const uint64_t end = MIN(limit, cpu->executed + JIT_MARGIN + STRETCH);
    bool agree = false;

    copy_state(lockstep->before, cpu);
    for (int attempt = 1; !agree; attempt++) {
        start_journal(cpu, &lockstep->compiled);
        run_compiled(runner, entry, end);
        runner->is_near_limit &= end == limit;
        if (cpu->interrupt && runner->machine->options.is_private)
            break; /* a hook or a device has done what cannot be done again */
        journal_close(&lockstep->compiled, cpu->memory);
        copy_state(lockstep->after_jit, cpu);
        take_back(cpu, &lockstep->compiled);

        JitLink *link = runner->jit_link;
        start_journal(cpu, &lockstep->interpreted);
        interpret_until(runner, jit->executed);
        if (cpu->trap.kind == TRAP_STALE_CODE || runner->machine->stats.flushes != flushes)
            break; /* the interpreter's state stands, and the comparison is lost */
        agree = confirm_trap(runner, jit->trap) && have_same_state(lockstep->after_jit, cpu);
        journal_close(&lockstep->interpreted, cpu->memory);

        size_t wrong_store = first_wrong_store(&lockstep->compiled, &lockstep->interpreted);
        agree &= wrong_store == SIZE_MAX;
        if (runner->machine->stats.flushes != flushes)
            break;
        if (agree) {
            cpu->at = jit->at;
            runner->jit_link = link && location_equal(&link->to, &cpu->at) ? link : NULL; /* normalising may move it */
        } else if (attempt < ATTEMPTS) {
            take_back(cpu, &lockstep->interpreted);
        } else {
            report(runner, wrong_store);
            cpu->journal = NULL;
            return false;
        }
    }
    cpu->journal = NULL;
    /* Code that ran no instruction may have changed the mode. The comparison undoes that, so it would run for ever. */
    if (agree && cpu->executed == lockstep->before->executed)
        interpret_until(runner, cpu->executed + 1);
    runner->block_link = NULL;
    return true;
}
