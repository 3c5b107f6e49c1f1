/* The general shuffle, with masks that no guest's instruction has, and the search for a host instruction. */
#include <stdlib.h>
#include <string.h>

#include "cpu/ir/lifter.h"
#include "cpu/ir/shuffle.h"
#include "decode/x86/shuffle.h"
#include "jit/x86_64/shuffle_match.h"
#include "tests/machine/bench.h"

enum { MASKS = 1500, RESULTS = DATA + 2 * sizeof(IrWide) };

/* Seeded by its number: lanes of one size, from a part of the sources, with or without zeros. */
static IrType random_mask(unsigned number, IrWide *mask)
{
    unsigned short state[] = {number, number * 40503, 1};
    unsigned size = 16 << number % 2, lane = 1 << nrand48(state) % 5, reach = (unsigned)nrand48(state) % 4 << 4 | 15;
    bool has_zeros = nrand48(state) % 2;

    *mask = (IrWide){0};
    for (unsigned i = 0; i < size; i += lane) {
        unsigned from = nrand48(state) >> 8 & reach & -lane;
        bool is_zero = has_zeros && nrand48(state) % 4 == 0;

        for (unsigned k = 0; k < lane; k++)
            mask->u8[i + k] = is_zero ? SHUFFLE_ZERO : from + k;
    }
    return size == 16 ? IR_V128 : IR_V256;
}

/* Instruction n stores shuffle n of the two vectors at DATA. */
static void lift_random_shuffle(Lifter *lifter)
{
    Ir *ir = lifter->ir;
    unsigned number = (lifter->pc - CODE) / 4;
    IrWide mask;
    IrType type = random_mask(number, &mask);

    lift_begin(lifter, &(uint32_t){0}, 4);
    if (number == MASKS) {
        lift_trap(lifter, TRAP_GUEST, IR_NONE);
        return;
    }

    IrRef a = ir_load(ir, IR_V256, IR_256, ir_const(ir, DATA));
    IrRef b = ir_load(ir, IR_V256, IR_256, ir_const(ir, DATA + sizeof mask));
    ir_store(ir, type, type == IR_V128 ? IR_128 : IR_256, ir_const(ir, RESULTS + number * sizeof mask),
             ir_shuffle(ir, type, a, b, mask));
    lifter->pc += 4;
}

static void run_random_shuffles(Engine engine)
{
    Guest guest = sparc64_guest;
    uint8_t sources[2 * sizeof(IrWide)];

    guest.lift = lift_random_shuffle;
    for (unsigned i = 0; i < sizeof sources; i++)
        sources[i] = i + 1;

    Bench bench = bench_create((MachineOptions){&guest, .engine = engine}, NULL, 0);
    cr_assert(memory_write(bench.memory, DATA, sources, sizeof sources));
    cr_assert_eq(machine_run(bench.cpu, UINT32_MAX), STOP_TRAP);
    for (unsigned number = 0; number < MASKS; number++) {
        IrWide mask, got, want = {0};
        unsigned size = ir_type_size(random_mask(number, &mask));

        for (unsigned i = 0; i < size; i++)
            want.u8[i] = mask.u8[i] == SHUFFLE_ZERO ? 0 : sources[mask.u8[i]];
        cr_assert(memory_read(bench.memory, RESULTS + number * sizeof got, &got, sizeof got));
        cr_assert_arr_eq(got.u8, want.u8, sizeof got, "mask %u", number);
    }
    bench_destroy(&bench);
}

Test(shuffles, any_mask_is_interpreted)
{
    run_random_shuffles(ENGINE_INTERP);
}

Test(shuffles, any_mask_is_compiled)
{
    run_random_shuffles(ENGINE_JIT);
}

static bool is_one_instruction(const X86Shuffle *shuffle, bool has_equal_sources)
{
    static Ir ir;
    IrWide mask;
    uint64_t immediate;

    ir_reset(&ir, 0);

    IrType type = x86_shuffle_bytes(shuffle, SHUFFLE_B, mask.u8, sizeof mask) > 16 ? IR_V256 : IR_V128;
    IrRef a = ir_get(&ir, IR_V256, sizeof(Cpu)), b = ir_get(&ir, IR_V256, sizeof(Cpu) + sizeof mask);
    const IrOp *op = &ir.ops[ir_shuffle(&ir, type, a, has_equal_sources ? a : b, mask)];
    if (!ir_is_shuffle(op))
        return true;
    mask = ir_vector_constant(ir.ops, &ir.ops[op->args[2]]);
    return match_shuffle(op, &mask, &immediate).mnemonic;
}

/* Whether AVX2 has the instruction at that size. It is tried with and without a second source and an immediate. */
static bool is_encodable(ZydisMnemonic mnemonic, unsigned size)
{
    uint8_t bytes[X86_MAX_LENGTH];

    for (unsigned form = 0; form < 8; form++) {
        X86Insn insn = {mnemonic, .operands = {sized(XMM0, size), sized(XMM0, size)}};
        unsigned last = 1 + form % 2;

        insn.operands[last] = sized(XMM0, form & 2 ? 32 : 16);
        insn.operands[last + 1] = form & 4 ? imm(0) : (X86Operand){0};
        if (x86_encode(&insn, bytes))
            return true;
    }
    return false;
}

Test(shuffles, every_shuffle_of_avx2_finds_one_host_instruction)
{
    unsigned forms = 0;

    for (ZydisMnemonic mnemonic = ZYDIS_MNEMONIC_VADDPD; mnemonic < ZYDIS_MNEMONIC_VZEROALL; mnemonic++) {
        for (unsigned size = 16; size <= 32; size *= 2) {
            X86Shuffle shuffle;

            if (!x86_shuffle_of(mnemonic, size, 0, &shuffle) || !is_encodable(mnemonic, size))
                continue;
            forms++;
            while (shuffle.imm < 256 && is_one_instruction(&shuffle, false) && is_one_instruction(&shuffle, true))
                shuffle.imm++;
            cr_expect_eq(shuffle.imm, 256, "%s of %u bytes, with %#x", ZydisMnemonicGetString(mnemonic), size,
                         shuffle.imm);
        }
    }
    cr_expect_gt(forms, 80);
}
