/* Programs aimed at single steps of the JIT, which random ones seldom reach. */
#include <stdlib.h>

#include "tests/machine/bench.h"

enum { LONG_ENOUGH = 20000 }; /* a budget that lets generated code run */

static uint32_t registers(SparcOp op, unsigned rs1, unsigned rs2, unsigned rd)
{
    return sparc_encode(&(SparcInsn){op, .rd = (uint8_t)rd, .rs1 = (uint8_t)rs1, .rs2 = (uint8_t)rs2});
}

static uint32_t branch_if_equal(int64_t instructions)
{
    return sparc_encode(&(SparcInsn){SPARC_BICC, .cond = 1, .annul = true, .cc = SPARC_ICC, .imm = 4 * instructions});
}

static void expect_engines_agree(const uint32_t *code, size_t count, unsigned seed)
{
    Bench benches[] = {bench_create((MachineOptions){&sparc64_guest, .engine = ENGINE_INTERP}, code, count),
                       bench_create((MachineOptions){&sparc64_guest, .engine = ENGINE_JIT}, code, count)};

    for (int i = 0; i < 2; i++) {
        for (unsigned number = 1; number < 32; number++)
            *sparc_register(benches[i].sparc, number) = number * 0x9e3779b97f4a7c15;
        cr_assert_eq(machine_run(benches[i].cpu, LONG_ENOUGH), STOP_BUDGET);
    }
    for (unsigned number = 1; number < 32; number++)
        cr_assert_eq(*sparc_register(benches[1].sparc, number), *sparc_register(benches[0].sparc, number),
                     "seed %u, register %u", seed, number);
    bench_destroy(&benches[0]);
    bench_destroy(&benches[1]);
}

static unsigned any_register(unsigned *state)
{
    return 1 + (unsigned)rand_r(state) % 31;
}

/* With no access to memory most writes are dead, so the values that they held have no slot to go back to. */
Test(optimiser, arithmetic_on_every_register_spills_and_stays_right)
{
    enum { LENGTH = 140 };
    static const SparcOp ops[] = {SPARC_ADD, SPARC_SUB, SPARC_XOR};
    uint32_t code[LENGTH + 2] = {[LENGTH] = branch_always(-LENGTH), NOP};

    for (unsigned seed = 0; seed < 20; seed++) {
        unsigned state = seed;

        for (int i = 0; i < LENGTH; i++) {
            unsigned rd = any_register(&state), other = any_register(&state);

            code[i] = other == rd ? NOP : registers(ops[rand_r(&state) % 3], rd, other, rd);
            if (rand_r(&state) % 4 == 0)
                code[i] = registers(SPARC_ADD, other, any_register(&state), rd);
        }
        expect_engines_agree(code, LENGTH + 2, seed);
    }
}

/* Each path sets the flags from a constant, one by adding and one by subtracting. `busy` varies which registers are
 * free. */
Test(optimiser, flags_of_an_unknown_kind_may_have_a_constant_operand)
{
    for (unsigned busy = 0; busy < 12; busy++) {
        uint32_t code[32], *next = code;

        *next++ = immediate(SPARC_OR, 0, 5, SPARC_O2);
        *next++ = immediate(SPARC_XOR, SPARC_G1, 1, SPARC_G1);
        *next++ = immediate(SPARC_ANDCC, SPARC_G1, 1, 0);
        *next++ = branch_if_equal(4);
        *next++ = registers(SPARC_SUBCC, SPARC_O2, SPARC_O0, 0);
        *next++ = branch_always(2);
        *next++ = registers(SPARC_ADDCC, SPARC_O2, SPARC_O0, 0);
        for (unsigned i = 0; i < busy; i++)
            *next++ = immediate(SPARC_ADD, SPARC_L0 + i, 1, SPARC_L0 + i);
        *next++ = branch_if_equal(2);
        *next++ = immediate(SPARC_ADD, SPARC_O1, 1, SPARC_O1);
        next[0] = branch_always(code - next);
        next[1] = immediate(SPARC_OR, 0, -5, SPARC_O0);
        expect_engines_agree(code, (size_t)(next + 2 - code), busy);
    }
}

/* The builder finds a chain's carries by other means than the recipe has, and for both engines alike. */
Test(optimiser, sums_of_three_words_carry_and_borrow)
{
    enum { WORDS = 3, A = SPARC_O0, B = SPARC_L0, RESULT = SPARC_I0, EDGES = 4, CASES = 1 << 2 * 2 * WORDS };
    static const uint32_t edges[EDGES] = {0, 1, 0x80000000, 0xffffffff};
    static const SparcOp ops[2][WORDS + 1] = {{SPARC_ADDCC, SPARC_ADDXCC, SPARC_ADDXCC, SPARC_ADDX},
                                              {SPARC_SUBCC, SPARC_SUBXCC, SPARC_SUBXCC, SPARC_SUBX}};

    for (int subtracts = 0; subtracts < 2; subtracts++) {
        uint32_t code[WORDS + 2] = {0};

        for (unsigned i = 0; i <= WORDS; i++)
            code[i] = registers(ops[subtracts][i], A + i, B + i, RESULT + i);

        Bench bench = bench_create((MachineOptions){&sparc64_guest, .engine = ENGINE_JIT}, code, WORDS + 2);
        for (unsigned choice = 0; choice < CASES; choice++) {
            unsigned __int128 terms[2] = {0};

            for (unsigned i = 0; i < 2 * WORDS; i++) {
                uint32_t word = edges[choice >> 2 * i & 3];

                *sparc_register(bench.sparc, (i % 2 ? B : A) + i / 2) = 0xfedcba98ULL << 32 | word;
                terms[i % 2] |= (unsigned __int128)word << 32 * (i / 2);
            }
            sparc_set_pc(bench.sparc, CODE, CODE + 4);
            cr_assert_eq(machine_run(bench.cpu, LONG_ENOUGH), STOP_TRAP);

            unsigned __int128 want = subtracts ? terms[0] - terms[1] : terms[0] + terms[1];
            for (unsigned i = 0; i <= WORDS; i++)
                cr_assert_eq((uint32_t)*sparc_register(bench.sparc, RESULT + i), (uint32_t)(want >> 32 * i), "case %u",
                             choice);
        }
        bench_destroy(&bench);
    }
}
