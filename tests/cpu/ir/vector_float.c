/* Each operation on float lanes against the host's instruction, under any MXCSR: results, flags and traps. */
#ifdef __x86_64__

#include "cpu/ir/vector_float.h"

#include <ctype.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/platform/x86.h>

#include "cpu/ir/wide.h"
#include "cpu/x86/mxcsr.h"
#include "jit/x86_64/assembler.h"
#include "tests/cpu/float/operands.h"

#ifndef TRIALS
#define TRIALS 4000
#endif

/* An operand is a letter: a, b and c are xmm registers that hold those operands, r is the result's, and capitals are
 * ymm registers. 4 and 8 are eax and rax, which start as b. # is a random immediate, below `imm`. */
typedef struct {
    VectorOp op;
    Lane lane;
    unsigned size, imm;
    ZydisMnemonic mnemonic;
    const char *operands;
} Row;

#define ROW(op, lane, size, imm, name, operands)                             \
    {                                                                        \
        VECTOR_##op, LANE_##lane, size, imm, ZYDIS_MNEMONIC_##name, operands \
    }
#define PACKED(op, imm, stem, narrow, wide)                                         \
    ROW(op, F32, 16, imm, stem##PS, narrow), ROW(op, F32, 32, imm, stem##PS, wide), \
        ROW(op, F64, 16, imm, stem##PD, narrow), ROW(op, F64, 32, imm, stem##PD, wide)
#define SCALAR(op, imm, stem, operands) \
    ROW(op, F32, 4, imm, stem##SS, operands), ROW(op, F64, 8, imm, stem##SD, operands)
#define BINARY(op, stem) PACKED(op, 0, stem, "rab", "RAB"), SCALAR(op, 0, stem, "rab")
#define FUSED(imm, stem)                                                           \
    PACKED(FMA, imm, stem##132, "acb", "ACB"), SCALAR(FMA, imm, stem##132, "acb"), \
        SCALAR(FMA, (imm) | VECTOR_FMA_INTO_B, stem##213, "bac"),                  \
        SCALAR(FMA, (imm) | VECTOR_FMA_INTO_C, stem##231, "cab")
#define TO_INTEGERS(op, stem)                                                                      \
    ROW(op##_I32, F32, 32, 0, stem##PS2DQ, "RA"), ROW(op##_I32, F64, 16, 0, stem##PD2DQ, "ra"),    \
        ROW(op##_I32, F64, 32, 0, stem##PD2DQ, "rA"), ROW(op##_I32, F32, 4, 0, stem##SS2SI, "4a"), \
        ROW(op##_I32, F64, 8, 0, stem##SD2SI, "4a"), ROW(op##_I64, F32, 4, 0, stem##SS2SI, "8a"),  \
        ROW(op##_I64, F64, 8, 0, stem##SD2SI, "8a")

static const Row rows[] = {
    BINARY(FADD, VADD),
    BINARY(FSUB, VSUB),
    BINARY(FMUL, VMUL),
    BINARY(FDIV, VDIV),
    BINARY(FMIN, VMIN),
    BINARY(FMAX, VMAX),
    PACKED(FCOMPARE, 32, VCMP, "rab#", "RAB#"),
    SCALAR(FCOMPARE, 32, VCMP, "rab#"),
    PACKED(FSUB_ADD, 0, VADDSUB, "rab", "RAB"),
    PACKED(FADD_PAIRS, 0, VHADD, "rab", "RAB"),
    PACKED(FSUB_PAIRS, 0, VHSUB, "rab", "RAB"),
    FUSED(0, VFMADD),
    FUSED(FLOAT_NEGATE_ADDEND, VFMSUB),
    FUSED(FLOAT_NEGATE_PRODUCT, VFNMADD),
    FUSED(FLOAT_NEGATE_PRODUCT | FLOAT_NEGATE_ADDEND, VFNMSUB),
    PACKED(FMA, VECTOR_FMA_ALTERNATE, VFMSUBADD213, "bac", "BAC"),
    PACKED(FMA, VECTOR_FMA_ALTERNATE | FLOAT_NEGATE_ADDEND, VFMADDSUB231, "cab", "CAB"),
    PACKED(FSQRT, 0, VSQRT, "ra", "RA"),
    SCALAR(FSQRT, 0, VSQRT, "rab"),
    PACKED(FROUND, 16, VROUND, "ra#", "RA#"),
    SCALAR(FROUND, 16, VROUND, "rab#"),
    ROW(TO_F16, F32, 16, 8, VCVTPS2PH, "ra#"),
    ROW(TO_F16, F32, 32, 8, VCVTPS2PH, "rA#"),
    ROW(TO_F32, 16, 8, 0, VCVTPH2PS, "ra"),
    ROW(TO_F32, 16, 16, 0, VCVTPH2PS, "Ra"),
    ROW(TO_F32, 32, 4, 0, VCVTSI2SS, "ra4"),
    ROW(TO_F32, 32, 32, 0, VCVTDQ2PS, "RA"),
    ROW(TO_F32, 64, 8, 0, VCVTSI2SS, "ra8"),
    ROW(TO_F32, F64, 8, 0, VCVTSD2SS, "rab"),
    ROW(TO_F32, F64, 16, 0, VCVTPD2PS, "ra"),
    ROW(TO_F32, F64, 32, 0, VCVTPD2PS, "rA"),
    ROW(TO_F64, 32, 4, 0, VCVTSI2SD, "ra4"),
    ROW(TO_F64, 32, 8, 0, VCVTDQ2PD, "ra"),
    ROW(TO_F64, 32, 16, 0, VCVTDQ2PD, "Ra"),
    ROW(TO_F64, 64, 8, 0, VCVTSI2SD, "ra8"),
    ROW(TO_F64, F32, 4, 0, VCVTSS2SD, "rab"),
    ROW(TO_F64, F32, 8, 0, VCVTPS2PD, "ra"),
    ROW(TO_F64, F32, 16, 0, VCVTPS2PD, "Ra"),
    TO_INTEGERS(TO, VCVT),
    TO_INTEGERS(TRUNCATE, VCVTT),
    SCALAR(FORDER, 0, VUCOMI, "ab"),
    SCALAR(FORDER, 1, VCOMI, "ab"),
};

static const char vector_letters[] = "abcr";

typedef struct {
    IrWide v[4];
    uint64_t rax;
    uint32_t mxcsr;
    bool carry, zero, parity, trapped;
} Trial;

static sigjmp_buf escape;
static volatile uint32_t mxcsr_at_trap;

static void on_trap(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    mxcsr_at_trap = ((ucontext_t *)context)->uc_mcontext.fpregs->mxcsr;
    siglongjmp(escape, 1);
}

static int vector_number(char letter)
{
    return (int)(strchr(vector_letters, tolower(letter)) - vector_letters);
}

static void write_instruction(uint8_t *code, const Row *row, unsigned immediate)
{
    X86Insn insn = {.mnemonic = row->mnemonic};

    for (int i = 0; row->operands[i]; i++) {
        char letter = row->operands[i];

        insn.operands[i] = letter == '#'     ? imm(immediate)
                           : isdigit(letter) ? sized(RAX, letter - '0')
                                             : sized(XMM0 + vector_number(letter), isupper(letter) ? 32 : 16);
    }

    size_t length = x86_encode(&insn, code);
    cr_assert(length && x86_encode(&(X86Insn){.mnemonic = ZYDIS_MNEMONIC_RET}, code + length));
}

static void call_instruction(Trial *t, const uint8_t *code)
{
    static const uint32_t initial = X86_MXCSR_INITIAL;

    __asm__ volatile("vmovdqu (%[v]), %%ymm0\n vmovdqu 32(%[v]), %%ymm1\n vmovdqu 64(%[v]), %%ymm2\n"
                     "ldmxcsr %[mxcsr]\n"
                     "lea -128(%%rsp), %%rsp\n call *%[code]\n lea 128(%%rsp), %%rsp\n"
                     "stmxcsr %[mxcsr]\n ldmxcsr %[initial]\n"
                     "vmovdqu %%ymm0, (%[v])\n vmovdqu %%ymm1, 32(%[v])\n"
                     "vmovdqu %%ymm2, 64(%[v])\n vmovdqu %%ymm3, 96(%[v])\n vzeroupper"
                     : [mxcsr] "+m"(t->mxcsr), "+a"(t->rax), "=@ccc"(t->carry), "=@ccz"(t->zero), "=@ccp"(t->parity)
                     : [v] "r"(t->v), [code] "r"(code), [initial] "m"(initial)
                     : "xmm0", "xmm1", "xmm2", "xmm3", "memory");
}

static IrWide run_on_host(Trial *t, const Row *row, const uint8_t *code)
{
    if (sigsetjmp(escape, 0)) {
        t->trapped = true;
        t->mxcsr = mxcsr_at_trap;
        return (IrWide){0};
    }
    call_instruction(t, code);
    if (row->op == VECTOR_FORDER)
        return (IrWide){.u64 = {t->carry * FLAG_C | t->zero * FLAG_Z | t->parity * FLAG_P}};
    return isdigit(row->operands[0]) ? (IrWide){.u64 = {t->rax}} : t->v[vector_number(row->operands[0])];
}

static IrWide run_in_c(Trial *t, const Row *row, unsigned imm)
{
    static MemoryGuard guard;
    static X86Cpu x86 = {.cpu = {.guard = &guard, .float_env.policy = {FLOAT_NAN_FIRST, .reports_denormals = true}}};
    FloatEnv *env = &x86.cpu.float_env;
    uint32_t aux = vector_aux(row->op, row->lane, row->size);
    IrWide rehearsal = {0}, result = {0};

    x86_set_mxcsr(&x86, t->mxcsr);
    vector_evaluate(env, IR_I64, aux, imm | VECTOR_REHEARSE, &rehearsal, &t->v[0], &t->v[1], &t->v[2]);
    if (sigsetjmp(guard.resume, 0)) {
        t->trapped = true;
    } else {
        x86_check_simd(&x86.cpu, rehearsal.u64[0], x86.simd_unmasked, 0);
        vector_evaluate(env, IR_V256, aux, imm, &result, &t->v[0], &t->v[1], &t->v[2]);
    }
    t->mxcsr = x86_mxcsr(&x86);
    return result;
}

static void random_lanes(uint64_t *seed, const Row *row, FloatBits x[3])
{
    enum { SINGLE_TO_HALF = 127 - 15 - 12 };
    Operation related = row->op == VECTOR_FMUL ? MUL : row->op == VECTOR_FDIV ? DIV : row->op == VECTOR_FMA ? FMA : ADD;

    if (row->lane == LANE_F32 || row->lane == LANE_F64)
        random_operands(seed, row->lane == LANE_F32 ? FLOAT_32 : FLOAT_64, related, x);
    else
        x[0] = x[1] = x[2] = random_below(seed, 2) ? (uint64_t)random_integer(seed) : next_random(seed);
    if (row->op == VECTOR_TO_F16 && random_below(seed, 2))
        x[0] = (x[0] & 0x807fffff) | (unsigned)(SINGLE_TO_HALF + random_below(seed, 46)) << 23;
}

/* Half the time the lanes are alike, so that one lane's flags do not hide another's. */
static Trial random_trial(uint64_t *seed, const Row *row)
{
    Trial t = {.mxcsr = next_random(seed) & X86_MXCSR_DEFINED & ~X86_MXCSR_FLAGS};
    unsigned size = lane_size(row->lane);
    bool are_alike = random_below(seed, 2);
    FloatBits x[3];

    t.mxcsr |= (random_below(seed, 2) ? UINT32_MAX : next_random(seed)) & X86_MXCSR_MASKS;
    for (unsigned offset = 0; offset < sizeof(IrWide); offset += size) {
        if (!offset || !are_alike)
            random_lanes(seed, row, x);
        for (int i = 0; i < 3; i++)
            memcpy(&t.v[i].u8[offset], &x[i], size);
    }
    t.rax = t.v[1].u64[0];
    return t;
}

static void compare_row(uint64_t *seed, const Row *row, uint8_t *code)
{
    enum { TRIALS_PER_IMMEDIATE = 20 };
    unsigned imm = row->imm;

    for (int i = 0; i < TRIALS; i++) {
        if (i % TRIALS_PER_IMMEDIATE == 0) {
            imm = strchr(row->operands, '#') ? (unsigned)random_below(seed, (int)row->imm) : imm;
            write_instruction(code, row, imm);
        }

        Trial start = random_trial(seed, row), host = start, own = start;
        IrWide want = run_on_host(&host, row, code), got = run_in_c(&own, row, imm);
        if (memcmp(&got, &want, sizeof got) != 0 || own.mxcsr != host.mxcsr || own.trapped != host.trapped) {
            cr_expect_fail(
                "%s %s, imm %u, MXCSR %#x, of %#lx %#lx %#lx: got %#lx, %#x, trap %d; wanted %#lx, %#x, trap %d",
                ZydisMnemonicGetString(row->mnemonic), row->operands, imm, start.mxcsr, start.v[0].u64[0],
                start.v[1].u64[0], start.v[2].u64[0], got.u64[0], own.mxcsr, own.trapped, want.u64[0], host.mxcsr,
                host.trapped);
            return;
        }
    }
}

Test(vector_float, c_agrees_with_the_host)
{
    uint8_t *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint64_t seed = 1;

    if (!CPU_FEATURE_ACTIVE(FMA) || !CPU_FEATURE_ACTIVE(F16C))
        cr_skip_test("the host lacks FMA or F16C");
    cr_assert_neq(code, MAP_FAILED);
    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_NODEFER}, NULL);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        compare_row(&seed, &rows[i], code);
}

#endif
