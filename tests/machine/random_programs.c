/* Random programs with loops, calls, windows and traps must leave the same state however they are run. The reference
 * steps one instruction at a time, so nothing is folded from one instruction into the next. */
#include <stdlib.h>
#include <string.h>

#include "tests/machine/bench.h"

enum {
    FUNCTIONS = 3,
    FUNCTION_LENGTH = 48,
    LENGTH = FUNCTIONS * FUNCTION_LENGTH,
    INSTRUCTIONS = 40000,
    POINTER = 6,
    INDEX = 7
};

/* Each program leans its own way, since an even mix never goes long without a branch or a stop. */
enum { NO_ACCESSES = 1, FEW_BRANCHES = 2, MANY_REGISTERS = 4, MOSTLY_FLOATS = 8, MANY_CONSTANTS = 16, STYLES = 32 };
static unsigned style;

static uint64_t random_bits(uint64_t *seed)
{
    uint64_t x = *seed += 0x9e3779b97f4a7c15;

    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static unsigned below(uint64_t *seed, unsigned limit)
{
    return (unsigned)(random_bits(seed) % limit);
}

static uint64_t edge_value(uint64_t *seed)
{
    uint64_t power = 1ULL << (below(seed, 2) ? below(seed, 64) : 31 + 32 * below(seed, 2));

    return below(seed, 3) ? (below(seed, 2) ? power : -power) + below(seed, 3) - 1 : random_bits(seed);
}

/* Few enough that values flow from one instruction to another, and enough to run the host out of registers. */
static uint8_t data_register(uint64_t *seed)
{
    static const uint8_t numbers[] = {0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 16, 17, 18, 19, 20, 24, 25, 26, 27};

    return numbers[below(seed, style & MANY_REGISTERS || below(seed, 2) ? sizeof numbers : 7)];
}

static bool is_transfer(SparcOp op)
{
    return op == SPARC_JMPL || op == SPARC_RETURN || op == SPARC_RETT || op == SPARC_SAVE || op == SPARC_RESTORE;
}

/* `top` is the two bits that choose the format, and `op3` is -1 for any. */
static SparcInsn random_operation(uint64_t *seed, uint32_t features, uint32_t top, int op3)
{
    SparcInsn insn;

    do {
        uint32_t word = (uint32_t)random_bits(seed) >> 2 | top << 30;
        insn = sparc_decode(op3 < 0 ? word : (word & ~(0x3fU << 19)) | (uint32_t)op3 << 19, features);
    } while (insn.op == SPARC_INVALID || is_transfer(insn.op));

    uint8_t *fields[] = {[SPARC_FIELD_RD] = &insn.rd, [SPARC_FIELD_RS1] = &insn.rs1, [SPARC_FIELD_RS2] = &insn.rs2};
    for (SparcRegisterField field = 0; field < 3; field++) {
        SparcRegisterKind kind = sparc_register_kind(insn.op, field);

        *fields[field] =
            kind <= SPARC_KIND_INTEGER ? data_register(seed) : *fields[field] % (style & MANY_REGISTERS ? 64 : 12);
    }
    insn.imm = below(seed, 2) ? insn.imm : below(seed, 34);
    return insn;
}

static SparcInsn random_access(uint64_t *seed, uint32_t features)
{
    static const uint8_t spaces[] = {0x80, 0x88, 0x82, 0x8a, 0xd2, 0xc2, 0xe2, 0xf0};
    SparcInsn insn = random_operation(seed, features, 3, below(seed, 3) ? (int)below(seed, 8) : -1);

    insn.rs1 = below(seed, 50) ? POINTER : insn.rs1;
    insn.rs2 = below(seed, 8) ? INDEX : insn.rs2;
    insn.imm = 8 * (int64_t)below(seed, 16) + (below(seed, 30) ? 0 : below(seed, 8));
    insn.asi = spaces[below(seed, sizeof spaces)];
    return insn;
}

static SparcInsn random_branch(uint64_t *seed, uint32_t features, int place)
{
    SparcInsn insn;

    do
        insn = sparc_decode((uint32_t)random_bits(seed) >> 2, features);
    while (insn.op != SPARC_BICC && insn.op != SPARC_BPCC && insn.op != SPARC_BPR && insn.op != SPARC_FBFCC);

    int target = place + (below(seed, 5) ? 2 + (int)below(seed, 8) : -(int)below(seed, 12));
    insn.rs1 = data_register(seed);
    insn.imm = 4L * ((target < 1 ? 1 : target > FUNCTION_LENGTH - 2 ? FUNCTION_LENGTH - 2 : target) - place);
    return insn;
}

static unsigned styled_roll(uint64_t *seed)
{
    for (;;) {
        unsigned roll = below(seed, 100);

        if (style & MOSTLY_FLOATS && roll >= 50 && below(seed, 4))
            return 30;
        if (style & MANY_CONSTANTS && !below(seed, 5))
            return 94;
        if (roll < 12 ? !(style & FEW_BRANCHES) || !below(seed, 8) : !(style & NO_ACCESSES) || roll >= 50)
            return roll;
    }
}

static uint32_t random_word(uint64_t *seed, uint32_t features, int function, int place)
{
    unsigned roll = styled_roll(seed), floats = *seed % 2 ? 0x34 : 0x34 + below(seed, features & SPARC_V9 ? 4 : 2);
    SparcInsn insn = roll < 12   ? random_branch(seed, features, place)
                     : roll < 30 ? random_access(seed, features)
                     : roll < 42 ? random_operation(seed, features, 2, (int)floats)
                     : roll < 50 ? random_operation(seed, features, 2, -1)
                     : roll < 60
                         ? random_operation(seed, features, 2, 0x25 + (int)below(seed, 3))
                         : random_operation(seed, features, 2, (int)(below(seed, 24) % 8 + 16 * below(seed, 2)));

    if (roll >= 94)
        insn = (SparcInsn){SPARC_SETHI, .rd = data_register(seed), .imm = (uint32_t)edge_value(seed) & ~0x3ffU};
    if (roll >= 97 && function < FUNCTIONS - 1 && place < FUNCTION_LENGTH - 3)
        insn = (SparcInsn){SPARC_CALL, .imm = 4L * (FUNCTION_LENGTH - place)};
    return sparc_encode(&insn);
}

/* The first function loops for ever, and each may call the next. */
static void write_program(uint64_t seed, uint32_t features, uint32_t *code)
{
    style = seed % STYLES;
    for (int function = 0; function < FUNCTIONS; function++, code += FUNCTION_LENGTH) {
        for (int place = 0; place < FUNCTION_LENGTH; place++)
            code[place] = random_word(&seed, features, function, place);
        code[0] = function ? immediate(SPARC_SAVE, SPARC_SP, -192, SPARC_SP) : NOP;
        code[FUNCTION_LENGTH - 2] =
            function ? immediate(SPARC_JMPL, SPARC_I7, 8, 0) : branch_always(2 - FUNCTION_LENGTH);
        code[FUNCTION_LENGTH - 1] = function ? immediate(SPARC_RESTORE, data_register(&seed), 1, SPARC_O0) : NOP;
    }
}

static void fill_state(const Bench *bench, uint64_t seed)
{
    for (int i = 0; i < 100; i++)
        *sparc_register(bench->sparc, data_register(&seed)) = edge_value(&seed);
    for (unsigned i = 0; i < 16; i++) {
        bench->sparc->f[i] = edge_value(&seed);
        cr_assert(memory_write(bench->memory, DATA + 8 * i, &(uint64_t){edge_value(&seed)}, 8));
    }
    bench->sparc->g[0] = 0;
    bench->sparc->g[POINTER] = DATA;
    bench->sparc->g[INDEX] = 64;
    sparc_set_asi(bench->sparc, 0x88);
}

typedef struct {
    uint64_t traps; /* a hash of each one, with its place and time */
    uint64_t registers[128];
    uint8_t data[DATA_SIZE];
} Outcome;

/* An instruction that traps is counted and skipped. Returns how many instructions ran as generated code. */
static uint64_t run_program(const Guest *guest, uint64_t seed, Engine engine, uint64_t budget, Outcome *outcome)
{
    uint32_t code[LENGTH];

    write_program(seed, guest->models->features, code);

    Bench bench = bench_create((MachineOptions){guest, .engine = engine, .is_private = seed % 7 < 2}, code, LENGTH);
    Cpu *cpu = bench.cpu;
    uint64_t skipped = 0;
    memset(outcome, 0, sizeof *outcome);
    fill_state(&bench, seed);
    while (cpu->executed < INSTRUCTIONS) {
        Stop stop = machine_run(cpu, budget < INSTRUCTIONS - cpu->executed ? budget : INSTRUCTIONS - cpu->executed);

        cr_assert_neq(stop, STOP_MISMATCH, "%s, seed %lu: %s", guest->name, seed, machine_mismatch(cpu));
        if (stop != STOP_TRAP)
            continue;
        outcome->traps =
            (outcome->traps + cpu->trap.kind + 3 * cpu->trap.value + 5 * cpu->at.pc) * 31 + cpu->executed++;
        sparc_set_pc(bench.sparc, sparc_npc(bench.sparc), sparc_npc(bench.sparc) + 4);
        skipped++;
    }
    for (unsigned i = 0; i < guest->register_count; i++)
        guest->read_register(cpu, i, &outcome->registers[i]);
    cr_assert(memory_read(bench.memory, DATA, outcome->data, DATA_SIZE));

    uint64_t compiled = INSTRUCTIONS - skipped - machine_stats(bench.machine).interpreted;
    bench_destroy(&bench);
    return compiled;
}

/* TERCET_PROGRAMS asks for a longer run. */
static void compare_engines(const Guest *guest)
{
    static Outcome stepped, other;
    const char *wanted = getenv("TERCET_PROGRAMS");
    uint64_t programs = wanted ? strtoull(wanted, NULL, 10) : 60, compiled = 0;
    /* With this in the way, guest memory cannot start at host address 0. */
    Memory *obstacle = NULL;

    for (uint64_t seed = 0; seed < programs; seed++) {
        if (seed == programs / 2)
            obstacle = memory_create(32, 4096);
        run_program(guest, seed, ENGINE_INTERP, 1, &stepped);
        for (Engine engine = ENGINE_AUTO; engine <= ENGINE_LOCKSTEP; engine++) {
            compiled += run_program(guest, seed, engine, UINT64_MAX, &other) * (engine == ENGINE_JIT);
            for (unsigned i = 0; i < guest->register_count; i++)
                cr_assert_eq(other.registers[i], stepped.registers[i], "seed %lu, engine %d: %s is %#lx, not %#lx",
                             seed, engine, guest->registers[i].name, other.registers[i], stepped.registers[i]);
            cr_assert(memcmp(&other, &stepped, sizeof other) == 0, "seed %lu, engine %d: memory or traps", seed,
                      engine);
        }
    }
    memory_destroy(obstacle);
    cr_expect_gt(compiled, programs * INSTRUCTIONS / 2);
}

Test(random_programs, agree_on_v8)
{
    compare_engines(&sparc_guest);
}

Test(random_programs, agree_on_v8plus)
{
    compare_engines(&sparc32plus_guest);
}

Test(random_programs, agree_on_v9)
{
    compare_engines(&sparc64_guest);
}
