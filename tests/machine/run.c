#include <pthread.h>
#include <string.h>

#include "cpu/sparc/lift.h"
#include "tests/machine/bench.h"

static const Engine engines[] = {ENGINE_AUTO, ENGINE_INTERP, ENGINE_JIT, ENGINE_LOCKSTEP};

#define EACH_ENGINE(engine) for (const Engine *engine = engines; (engine) < engines + 4; (engine)++)

/* Counts in %o0 before the branch, and in %o1 in its delay slot. */
static Bench counting_loop(Engine engine)
{
    const uint32_t code[] = {immediate(SPARC_ADD, SPARC_O0, 1, SPARC_O0), branch_always(-1),
                             immediate(SPARC_ADD, SPARC_O1, 1, SPARC_O1)};

    return bench_create((MachineOptions){&sparc64_guest, .engine = engine}, code, 3);
}

static void expect_whole_instructions(const Bench *bench)
{
    uint64_t count = bench->cpu->executed;

    cr_expect_eq(*sparc_register(bench->sparc, SPARC_O0), (count + 2) / 3);
    cr_expect_eq(*sparc_register(bench->sparc, SPARC_O1), count / 3);
    cr_expect_eq(bench->cpu->at.pc, CODE + 4 * (count % 3));
    cr_expect_eq(sparc_npc(bench->sparc), CODE + 4 * ((count + 1) % 3));
}

Test(run, a_budget_is_spent_exactly_even_in_a_delay_slot)
{
    EACH_ENGINE (engine) {
        Bench bench = counting_loop(*engine);
        uint64_t total = 0;

        for (uint64_t budget = 0; budget < 300000; budget = budget * 2 + 1) {
            cr_assert_eq(machine_run(bench.cpu, budget), STOP_BUDGET);
            cr_assert_eq(bench.cpu->executed, total += budget);
            expect_whole_instructions(&bench);
        }
        cr_expect_eq(machine_stats(bench.machine).regions > 0, *engine != ENGINE_INTERP);
        bench_destroy(&bench);
    }
}

static void *interrupt_soon(void *cpu)
{
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    machine_interrupt(cpu);
    return NULL;
}

Test(run, an_endless_loop_can_be_interrupted, .timeout = 30)
{
    EACH_ENGINE (engine) {
        Bench bench = counting_loop(*engine);
        pthread_t thread;

        cr_assert_eq(pthread_create(&thread, NULL, interrupt_soon, bench.cpu), 0);
        cr_expect_eq(machine_run(bench.cpu, UINT64_MAX), STOP_INTERRUPT);
        pthread_join(thread, NULL);
        expect_whole_instructions(&bench);
        bench_destroy(&bench);
    }
}

Test(run, a_fault_in_a_hot_loop_finds_every_register_exact)
{
    enum { WORDS = DATA_SIZE / 4 };
    const uint32_t code[] = {immediate(SPARC_SUBCC, SPARC_O1, 1, SPARC_O1), immediate(SPARC_ADD, SPARC_O0, 4, SPARC_O0),
                             branch_always(-2), immediate(SPARC_STW, SPARC_O0, -4, SPARC_O1)};

    EACH_ENGINE (engine) {
        Bench bench = bench_create((MachineOptions){&sparc32plus_guest, .engine = *engine}, code, 4);

        *sparc_register(bench.sparc, SPARC_O0) = DATA;
        *sparc_register(bench.sparc, SPARC_O1) = WORDS;
        cr_assert_eq(machine_run(bench.cpu, UINT64_MAX), STOP_TRAP);
        cr_expect_eq(bench.cpu->trap.kind, TRAP_ACCESS);
        cr_expect_eq(bench.cpu->trap.value, DATA + DATA_SIZE);
        cr_expect_eq(bench.cpu->executed, 4 * WORDS + 3);
        cr_expect_eq(bench.cpu->at.pc, CODE + 12);
        cr_expect_eq(sparc_npc(bench.sparc), CODE);
        cr_expect_eq(*sparc_register(bench.sparc, SPARC_O1), UINT64_MAX);
        cr_expect_eq(sparc_ccr(bench.sparc), 0x99); /* N and C, at both widths */
        bench_destroy(&bench);
    }
}

Test(run, a_wild_address_reaches_neither_guest_nor_host_memory)
{
    static uint64_t secret = 0x1234;
    const uint32_t code[] = {immediate(SPARC_STX, SPARC_O0, 0, 0)};

    EACH_ENGINE (engine) {
        Bench bench = bench_create((MachineOptions){&sparc64_guest, .engine = *engine}, code, 1);
        const uint64_t addresses[] = {(uintptr_t)&secret - bench.cpu->layout.base,
                                      DATA + (1ULL << 32),
                                      DATA + (1ULL << 42),
                                      DATA + (1ULL << 44),
                                      DATA + (1ULL << 63),
                                      -8ULL};

        for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++) {
            *sparc_register(bench.sparc, SPARC_O0) = addresses[i];
            cr_assert_eq(machine_run(bench.cpu, UINT64_MAX), STOP_TRAP);
            cr_expect_eq(bench.cpu->trap.kind, TRAP_ACCESS);
            cr_expect_eq(bench.cpu->trap.value, addresses[i]);
        }
        cr_expect_eq(secret, 0x1234);
        bench_destroy(&bench);
    }
}

Test(run, calls_that_never_return_do_not_exhaust_the_hosts_stack)
{
    const uint32_t code[] = {sparc_encode(&(SparcInsn){SPARC_CALL, .imm = 0}), NOP};
    Bench bench = bench_create((MachineOptions){&sparc64_guest, .engine = ENGINE_JIT}, code, 2);

    cr_expect_eq(machine_run(bench.cpu, 20000000), STOP_BUDGET);
    cr_expect_eq(bench.cpu->at.pc, CODE);
    bench_destroy(&bench);
}

Test(cache, a_full_cache_is_emptied_and_the_run_goes_on)
{
    enum { PAIRS = 20000 };
    static uint32_t code[2 * PAIRS];

    for (size_t i = 0; i < PAIRS; i++) {
        code[2 * i] = branch_always(i == PAIRS - 1 ? -2 * (int64_t)i : 2);
        code[2 * i + 1] = immediate(SPARC_ADD, SPARC_O0, 1, SPARC_O0);
    }
    EACH_ENGINE (engine) {
        Bench bench =
            bench_create((MachineOptions){&sparc_guest, .engine = *engine, .cache_size = 1}, code, 2UL * PAIRS);

        cr_assert_eq(machine_run(bench.cpu, 4UL * PAIRS), STOP_BUDGET);
        cr_expect_eq(*sparc_register(bench.sparc, SPARC_O0), 2UL * PAIRS);
        cr_expect_gt(machine_stats(bench.machine).flushes, 0);
        bench_destroy(&bench);
    }
}

Test(cache, rewritten_code_takes_effect_without_a_flush)
{
    const uint32_t faster = immediate(SPARC_ADD, SPARC_O0, 100, SPARC_O0);

    EACH_ENGINE (engine) {
        Bench bench = counting_loop(*engine);

        machine_run(bench.cpu, 30000);
        bench_write_code(&bench, CODE, &faster, 1, MEMORY_READ | MEMORY_WRITE | MEMORY_EXECUTE);
        machine_run(bench.cpu, 30000);
        cr_assert(memory_write(bench.memory, CODE + 8, &(uint32_t){htobe32(NOP)}, 4));
        machine_run(bench.cpu, 30000);
        cr_expect_eq(*sparc_register(bench.sparc, SPARC_O0), 10000 + 20000 * 100);
        cr_expect_eq(*sparc_register(bench.sparc, SPARC_O1), 20000);
        bench_destroy(&bench);
    }
}

Test(cache, hot_code_that_overwrites_itself_goes_on_in_its_new_form)
{
    /* Makes %o2 the immediate of its own next instruction when %o1 runs out. */
    const uint32_t code[] = {
        immediate(SPARC_SUBCC, SPARC_O1, 1, SPARC_O1),
        sparc_encode(&(SparcInsn){SPARC_BICC, .cond = 1, .annul = true, .cc = SPARC_ICC, .imm = 8}),
        immediate(SPARC_STB, SPARC_G1, 15, SPARC_O2),
        immediate(SPARC_ADD, SPARC_O0, 1, SPARC_O0),
        branch_always(-4),
        NOP};

    EACH_ENGINE (engine) {
        Bench bench = bench_create((MachineOptions){&sparc64_guest, .engine = *engine}, code, 6);

        bench_write_code(&bench, CODE, code, 6, MEMORY_READ | MEMORY_WRITE | MEMORY_EXECUTE);
        bench.sparc->g[SPARC_G1] = CODE;
        for (uint64_t step = 2; step < 20; step++) {
            *sparc_register(bench.sparc, SPARC_O0) = 0;
            *sparc_register(bench.sparc, SPARC_O1) = 2001;
            *sparc_register(bench.sparc, SPARC_O2) = step;
            cr_assert_eq(machine_run(bench.cpu, 5 * 5000 + 1), STOP_BUDGET);
            cr_assert_eq(*sparc_register(bench.sparc, SPARC_O0), 2000 * (step - 1) + 3000 * step);
        }
        bench_destroy(&bench);
    }
}

/* The JIT lifts first, so only it sees the fault. */
static void lift_wrongly_once(Lifter *lifter)
{
    static bool has_lied;
    bool lies = lifter->pc == CODE + 4 && !has_lied;

    sparc_lift(lifter);
    if (lies)
        ir_put(lifter->ir, IR_I64, SLOT(g[3]), ir_const(lifter->ir, 99));
    has_lied |= lies;
}

Test(lockstep, a_difference_names_its_instruction_and_register)
{
    const uint32_t code[] = {immediate(SPARC_OR, 0, 1, 2), immediate(SPARC_OR, 0, 7, 3), branch_always(0), NOP};
    Guest liar = sparc64_guest;

    liar.lift = lift_wrongly_once;

    Bench bench = bench_create((MachineOptions){&liar, .engine = ENGINE_LOCKSTEP}, code, 4);
    cr_assert_eq(machine_run(bench.cpu, 100000), STOP_MISMATCH);
    cr_expect(strstr(machine_mismatch(bench.cpu), "at 0x20004 (mov"), "%s", machine_mismatch(bench.cpu));
    cr_expect(strstr(machine_mismatch(bench.cpu), "g3 is 0x63 from the JIT and 0x7 from the interpreter"));
    bench_destroy(&bench);
}
