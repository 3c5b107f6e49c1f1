/* SPARC's floats on the host's unit, which picks other NaNs and judges tininess later. tests/cpu checks the software
 * that the interpreter uses, and generated code must agree with it, whether it finds such operands by traps or by
 * tests. */
#include "cpu/sparc/fpu.h"
#include "tests/machine/bench.h"

enum { A = 0, B = 2, C = 4, RESULT = 6, WORDS = 2 };

/* The last two of each make a product that is tiny only before it is rounded. */
static const uint32_t singles[] = {0,          0x80000000, 0x3fc00000, 0xc0490fdb, 0x7f7fffff,
                                   0x7f800000, 0xff800000, 0x7fc00001, 0xffc00002, 0x7f800003,
                                   0x00000001, 0x00800000, 0x4f000000, 0x3f7ffffe, 0x00800001};
static const uint64_t doubles[] = {0,
                                   1ULL << 63,
                                   0x3ff8000000000000,
                                   0x380fffffffffffff,
                                   0x7fefffffffffffff,
                                   0x7ff0000000000000,
                                   0xfff0000000000000,
                                   0x7ff8000000000001,
                                   0xfff8000000000002,
                                   0x7ff0000000000003,
                                   1,
                                   0x0010000000000000,
                                   0x43e0000000000000,
                                   0x3feffffffffffffe,
                                   0x0010000000000001};
static const SparcOp operations[] = {SPARC_FADDS,  SPARC_FADDD, SPARC_FSUBS,  SPARC_FSUBD,  SPARC_FMULS,
                                     SPARC_FMULD,  SPARC_FDIVS, SPARC_FDIVD,  SPARC_FSMULD, SPARC_FSQRTS,
                                     SPARC_FSQRTD, SPARC_FSTOD, SPARC_FDTOS,  SPARC_FSTOI,  SPARC_FDTOI,
                                     SPARC_FDTOX,  SPARC_FCMPS, SPARC_FCMPED, SPARC_FMADDS, SPARC_FNMSUBD};

enum { EDGES = sizeof singles / sizeof *singles, OPERATIONS = sizeof operations / sizeof *operations };

static Bench create(Engine engine, bool hears_sigfpe)
{
    uint32_t words[WORDS * OPERATIONS];

    for (size_t i = 0; i < OPERATIONS; i++) {
        SparcInsn insn = {operations[i], .rd = RESULT, .rs1 = A, .rs2 = B, .rs3 = C};

        words[WORDS * i] = sparc_encode(&insn);
        words[WORDS * i + 1] = 0;
    }
    return bench_create((MachineOptions){&sparc64_guest, .engine = engine, .hears_sigfpe = hears_sigfpe}, words,
                        sizeof words / sizeof *words);
}

static uint64_t edge(unsigned operation, unsigned number)
{
    bool is_single = sparc_register_kind(operations[operation], SPARC_FIELD_RS2) != SPARC_KIND_DOUBLE;

    return is_single ? (uint64_t)singles[number % EDGES] << 32 : doubles[number % EDGES];
}

static void run(const Bench *bench, unsigned operation, unsigned operands)
{
    uint64_t pc = CODE + 4ULL * WORDS * operation;

    bench->sparc->f[A / 2] = edge(operation, operands);
    bench->sparc->f[B / 2] = edge(operation, operands / EDGES);
    bench->sparc->f[C / 2] = edge(operation, operands / (EDGES * EDGES) * (operands % 7));
    sparc_set_fsr(bench->sparc, (uint64_t)(operands / (EDGES * EDGES)) << FSR_RD_SHIFT);
    sparc_set_pc(bench->sparc, pc, pc + 4);
    cr_assert_eq(machine_run(bench->cpu, UINT32_MAX), STOP_TRAP);
    cr_assert_eq(bench->cpu->at.pc, pc + 4);
}

/* Returns how often the cache was emptied. */
static uint64_t compare(bool hears_sigfpe, uint64_t age)
{
    Bench want = create(ENGINE_INTERP, false), got = create(ENGINE_JIT, hears_sigfpe);

    got.cpu->executed = age;
    for (unsigned operation = 0; operation < OPERATIONS; operation++) {
        for (unsigned operands = 0; operands < 4 * EDGES * EDGES; operands++) {
            run(&want, operation, operands);
            run(&got, operation, operands);
            cr_assert_eq(got.sparc->f[RESULT / 2], want.sparc->f[RESULT / 2], "%u on %u", operation, operands);
            cr_assert_eq(sparc_fsr(got.sparc), sparc_fsr(want.sparc), "%u on %u", operation, operands);
        }
    }

    uint64_t flushes = machine_stats(got.machine).flushes;
    bench_destroy(&want);
    bench_destroy(&got);
    return flushes;
}

Test(floats, tests_find_what_the_host_gets_wrong)
{
    cr_assert_eq(compare(false, 0), 0);
}

Test(floats, so_do_traps_in_a_program_that_has_run_for_long)
{
    cr_assert_eq(compare(true, 1ULL << 50), 0);
}

Test(floats, frequent_traps_give_way_to_tests)
{
    cr_assert_eq(compare(true, 0), 1);
}
