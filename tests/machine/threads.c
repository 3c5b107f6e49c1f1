/* Processors that share a machine, while its code is rewritten and its cache overflows. */
#include <pthread.h>

#include "tests/machine/bench.h"

enum { THREADS = 3, CALLS = 1500, TURNS = 6, LOOP_LENGTH = 2 * CALLS + 2, TURN = 4 * CALLS + 2 };

static atomic_uint finished;

static void *run_turns(void *cpu)
{
    cr_expect_eq(machine_run(cpu, (uint64_t)TURNS * TURN), STOP_BUDGET, "%s", machine_mismatch(cpu));
    finished++;
    return NULL;
}

/* Each function adds 1 to %o0, in one of two ways. */
static uint32_t increment(unsigned way)
{
    return way % 2 ? immediate(SPARC_ADD, SPARC_O0, 1, SPARC_O0) : immediate(SPARC_SUB, SPARC_O0, -1, SPARC_O0);
}

static void run_while_rewriting(Engine engine)
{
    static uint32_t code[LOOP_LENGTH + 2 * CALLS];

    for (size_t i = 0; i < CALLS; i++) {
        code[2 * i] = sparc_encode(&(SparcInsn){SPARC_CALL, .imm = 4L * LOOP_LENGTH});
        code[2 * i + 1] = immediate(SPARC_ADD, SPARC_O1, 1, SPARC_O1);
        code[LOOP_LENGTH + 2 * i] = immediate(SPARC_JMPL, SPARC_O7, 8, 0);
        code[LOOP_LENGTH + 2 * i + 1] = increment(0);
    }
    code[LOOP_LENGTH - 2] = branch_always(2 - LOOP_LENGTH);
    code[LOOP_LENGTH - 1] = NOP;

    Bench bench = bench_create((MachineOptions){&sparc64_guest, .engine = engine, .cache_size = 1}, code,
                               sizeof code / sizeof *code);
    Cpu *cpus[THREADS];
    pthread_t threads[THREADS];

    cr_assert_eq(memory_protect(bench.memory, CODE, CODE + CODE_SIZE, MEMORY_READ | MEMORY_WRITE | MEMORY_EXECUTE), 0);
    finished = 0;
    for (int i = 0; i < THREADS; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, run_turns, cpus[i] = machine_add_cpu(bench.machine, bench.cpu)),
                     0);
    for (unsigned i = 0; finished < THREADS; i++) {
        machine_begin_store(bench.cpu);
        cr_assert(memory_write(bench.memory, CODE + 4 * (LOOP_LENGTH + 2 * (i * 97 % CALLS) + 1),
                               &(uint32_t){htobe32(increment(i + 1))}, 4));
        machine_end_store(bench.cpu);
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        cr_expect_eq(*sparc_register((SparcCpu *)cpus[i], SPARC_O0), (uint64_t)TURNS * CALLS);
        cr_expect_eq(*sparc_register((SparcCpu *)cpus[i], SPARC_O1), (uint64_t)TURNS * CALLS);
        cr_expect_eq(cpus[i]->at.pc, CODE);
    }
    cr_expect_gt(machine_stats(bench.machine).flushes, 0);
    bench_destroy(&bench);
}

Test(threads, stay_exact_through_invalidations_and_flushes, .timeout = 100)
{
    for (Engine engine = ENGINE_AUTO; engine <= ENGINE_LOCKSTEP; engine++)
        run_while_rewriting(engine);
}
