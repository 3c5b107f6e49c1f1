#include "tests/differential/engines.h"

#include <err.h>
#include <string.h>

#include "cpu/x86/xsave.h"

enum { HLT = 0xf4, BUDGET = 1 << 20, WARM_UP_RUNS = 128 };

const Guest *guest_of(unsigned bits)
{
    return bits == 64 ? &x86_64_guest : &i386_guest;
}

static uint8_t *pointer_to(const Memory *memory, uint64_t address)
{
    return (uint8_t *)(memory_layout(memory)->base + address);
}

static void map(Memory *memory, uint64_t start, uint64_t size, unsigned access, int filler)
{
    if (memory_map(memory, &(Mapping){.start = start, .end = start + size, .access = MEMORY_READ | MEMORY_WRITE}, -1))
        errx(2, "cannot map the guest's pages");
    memset(pointer_to(memory, start), filler, size);
    memory_protect(memory, start, start + size, access);
}

static void rewrite(Memory *memory, uint64_t address, const void *bytes, size_t size, unsigned access)
{
    uint64_t page = address & -PAGE;

    memory_protect(memory, page, page + PAGE, MEMORY_READ | MEMORY_WRITE);
    memcpy(pointer_to(memory, address), bytes, size);
    memory_protect(memory, page, page + PAGE, access);
}

void engines_create(Engines *engines, unsigned bits)
{
    *engines = (Engines){.bits = bits};
    for (int i = 0; i < 2; i++) {
        Memory *memory = engines->memories[i] = memory_create(bits, PAGE);

        if (!memory)
            err(2, "cannot reserve the guest's memory");
        memory_expect_faults(memory);
        map(memory, CODE_ADDRESS, CODE_SIZE, MEMORY_READ | MEMORY_EXECUTE, HLT);
        map(memory, EXIT_ADDRESS, PAGE, MEMORY_READ | MEMORY_EXECUTE, HLT);
        map(memory, DATA_ADDRESS, WRITABLE_SIZE, MEMORY_READ | MEMORY_WRITE, 0);
        map(memory, DATA_ADDRESS + WRITABLE_SIZE, PAGE, MEMORY_READ, 0);
    }
}

static void stop(Engines *engines)
{
    if (!engines->jit.machine)
        return;

    MachineStats stats = machine_stats(engines->jit.machine);
    engines->jit_executed += stats.executed;
    engines->jit_interpreted += stats.interpreted;
    machine_destroy(engines->interp.machine);
    machine_destroy(engines->jit.machine);
}

void engines_destroy(Engines *engines)
{
    stop(engines);
    memory_destroy(engines->memories[0]);
    memory_destroy(engines->memories[1]);
}

static Subject start(const Guest *guest, Memory *memory, Engine engine)
{
    Machine *machine =
        machine_create(&(MachineOptions){.guest = guest, .model = guest->models, .memory = memory, .engine = engine});
    Cpu *cpu = machine ? machine_add_cpu(machine, NULL) : NULL;

    if (!cpu)
        errx(2, "cannot create a machine");
    return (Subject){memory, machine, (X86Cpu *)cpu, false};
}

void engines_restart(Engines *engines, Engine compiler, bool jit_has_base)
{
    stop(engines);
    engines->compiler = compiler;
    engines->interp = start(guest_of(engines->bits), engines->memories[!jit_has_base], ENGINE_INTERP);
    engines->jit = start(guest_of(engines->bits), engines->memories[jit_has_base], compiler);
}

static void write_wide(X86Cpu *x86, const Wide *wide)
{
    memcpy(x86->k, wide->k, sizeof wide->k);
    memcpy(&x86->v[16], wide->zmm_more, sizeof wide->zmm_more);
    for (int i = 0; i < 16; i++)
        memcpy(x86->v[i].u8 + 32, wide->zmm_high[i], sizeof *wide->zmm_high);
}

static void read_wide(const X86Cpu *x86, Wide *wide)
{
    memcpy(wide->k, x86->k, sizeof wide->k);
    memcpy(wide->zmm_more, &x86->v[16], sizeof wide->zmm_more);
    for (int i = 0; i < 16; i++)
        memcpy(wide->zmm_high[i], x86->v[i].u8 + 32, sizeof *wide->zmm_high);
}

static void warm_up(Engines *engines, const Shared *batch)
{
    MachineStats before = machine_stats(engines->jit.machine);
    Sample after;

    for (unsigned i = 0; i < WARM_UP_RUNS; i++)
        subject_run(&engines->jit, &batch->before[i % batch->count], batch->window, &after);

    MachineStats stats = machine_stats(engines->jit.machine);
    engines->jit_executed -= stats.executed - before.executed;
    engines->jit_interpreted -= stats.interpreted - before.interpreted;
}

void engines_load(Engines *engines, const Program *program, const uint8_t *data, const Shared *batch)
{
    for (int i = 0; i < 2; i++) {
        Subject *subject = i ? &engines->jit : &engines->interp;
        Memory *memory = subject->memory;

        subject->is_wide = program->is_wide;
        write_wide(subject->x86, &(Wide){0});
        rewrite(memory, program->slot, program->code, SLOT_SIZE, MEMORY_READ | MEMORY_EXECUTE);
        memcpy(pointer_to(memory, DATA_ADDRESS), data, WRITABLE_SIZE);
        if (memcmp(pointer_to(memory, DATA_ADDRESS + WRITABLE_SIZE), data + WRITABLE_SIZE, PAGE) != 0)
            rewrite(memory, DATA_ADDRESS + WRITABLE_SIZE, data + WRITABLE_SIZE, PAGE, MEMORY_READ);
    }
    if (engines->compiler == ENGINE_AUTO) {
        warm_up(engines, batch);
        memcpy(pointer_to(engines->jit.memory, DATA_ADDRESS), data, WRITABLE_SIZE);
    }
}

const uint8_t *subject_data(const Subject *subject)
{
    return pointer_to(subject->memory, DATA_ADDRESS);
}

static void write_state(X86Cpu *x86, const State *state)
{
    x86->cpu.at = (Location){.pc = state->rip};
    memcpy(x86->r, state->r, sizeof x86->r);
    x86_set_eflags(x86, state->flags);
    for (int i = 0; i < X86_SEGMENTS; i++)
        x86->segments[i] = (X86Segment){state->selectors[i], i == X86_FS   ? state->fs_base
                                                             : i == X86_GS ? state->gs_base
                                                                           : 0};
    if (!x86_xrstor(x86, &state->image, true, HAS_ALL))
        errx(2, "the guest refuses a valid XSAVE image");
}

/* Gives the trap as the hardware would report it. */
static void read_trap(const Cpu *cpu, State *state)
{
    uint64_t value = cpu->trap.value;
    bool is_memory = cpu->trap.kind == TRAP_FETCH || cpu->trap.kind == TRAP_ACCESS;
    uint32_t refusal = is_memory ? x86_faulting_access((const X86Cpu *)cpu).refusal : 0;

    switch (refusal ? refusal : cpu->trap.kind) {
    case TRAP_FETCH:
    case TRAP_ACCESS:
        state->fault = FAULT_PF;
        state->fault_address = value;
        break;
    case TRAP_ALIGNMENT: state->fault = FAULT_GP; break;
    case X86_TRAP_DIVIDE: state->fault = FAULT_DE; break;
    case X86_TRAP_STEP:
    case X86_TRAP_DEBUG: state->fault = FAULT_DB; break;
    case X86_TRAP_BREAKPOINT: state->fault = FAULT_BP; break;
    case X86_TRAP_OVERFLOW: state->fault = FAULT_OF; break;
    case X86_TRAP_BOUND: state->fault = FAULT_BR; break;
    case X86_TRAP_UNDEFINED: state->fault = FAULT_UD; break;
    case X86_TRAP_NOT_PRESENT: state->fault = FAULT_NP; break;
    case X86_TRAP_STACK: state->fault = FAULT_SS; break;
    case X86_TRAP_PROTECTION: state->fault = cpu->at.pc - EXIT_ADDRESS < PAGE ? FAULT_NONE : FAULT_GP; break;
    case X86_TRAP_X87: state->fault = FAULT_MF; break;
    case X86_TRAP_SIMD: state->fault = FAULT_XM; break;
    default: state->fault = FAULT_OTHER;
    }
    if (state->fault == FAULT_DB || state->fault == FAULT_BP || state->fault == FAULT_OF)
        state->rip = value;
}

static void read_state(const X86Cpu *x86, State *state)
{
    memset(state, 0, sizeof *state);
    x86_xsave(x86, &state->image, true, HAS_ALL, X86_XSAVE_STANDARD);
    memcpy(state->r, x86->r, sizeof state->r);
    state->rip = x86->cpu.at.pc;
    state->flags = x86_eflags(x86);
    state->fs_base = x86->segments[X86_FS].base;
    state->gs_base = x86->segments[X86_GS].base;
    for (int i = 0; i < X86_SEGMENTS; i++)
        state->selectors[i] = x86->segments[i].selector;
    read_trap(&x86->cpu, state);
    /* As 64, because in 32-bit mode the guest promises upper halves of zero. */
    state_normalise(state, 64);
}

uint64_t subject_run(Subject *subject, const Sample *before, Window window, Sample *after)
{
    Cpu *cpu = &subject->x86->cpu;
    uint8_t *bytes = pointer_to(subject->memory, window.start);
    uint64_t start = cpu->executed;

    if (subject->is_wide)
        write_wide(subject->x86, &before->wide);
    write_state(subject->x86, &before->state);
    memcpy(bytes, before->window, window.size);
    machine_run(cpu, BUDGET);
    read_state(subject->x86, &after->state);
    if (subject->is_wide)
        read_wide(subject->x86, &after->wide);
    memcpy(after->window, bytes, window.size);
    return cpu->executed - start;
}
