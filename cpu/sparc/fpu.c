/* FPops in C, and FSR and GSR as whole registers.
 *
 * Most FPops run as IR, which accrues aexc but cannot say what one operation raised. They leave their operands behind,
 * and whoever reads FSR repeats the last of them here to learn cexc. The others run here in the first place: those on
 * quads, the rare ones, and all of them while a trap is enabled or GSR chooses the rounding. */
#include "cpu/sparc/fpu.h"

#include <assert.h>

static unsigned format_bits(FloatFormat format)
{
    return 32U << format;
}

static FloatBits sign_bit(FloatFormat format)
{
    return (FloatBits)1 << (format_bits(format) - 1);
}

static FloatOrder quiet_order(FloatFormat format, FloatBits a, FloatBits b)
{
    return float_compare(&(FloatEnv){0}, format, a, b, false);
}

static bool is_nan(FloatFormat format, FloatBits a)
{
    return quiet_order(format, a, a) == FLOAT_UNORDERED;
}

static FloatBits negate_number(FloatFormat format, FloatBits a, bool negate)
{
    return negate && !is_nan(format, a) ? a ^ sign_bit(format) : a;
}

/* Widening would quieten a signalling NaN and so lose its precedence: between NaNs, the choice comes first. */
static FloatBits multiply_widening(FloatEnv *env, FloatFormat to, FloatFormat from, FloatBits a, FloatBits b)
{
    if (quiet_order(from, a, b) == FLOAT_UNORDERED)
        return float_convert(env, to, from, float_mul(env, from, a, b));
    return float_mul(env, to, float_convert(env, to, from, a), float_convert(env, to, from, b));
}

static FloatBits evaluate(FloatEnv *env, Fpop fpop, FloatBits a, FloatBits b, FloatBits c)
{
    FloatFormat from = fpop.source;
    FloatFormat to = fpop.result;

    if (fpop.kind == FPOP_FMA)
        return float_fma(env, to, a, b, c, fpop.negate);
    a = negate_number(from, a, fpop.negate & FPOP_NEGATE_FIRST);
    b = negate_number(from, b, fpop.negate & FPOP_NEGATE_LAST);
    switch (fpop.kind) {
    case FPOP_ADD: return float_add(env, to, a, b);
    case FPOP_SUB: return float_sub(env, to, a, b);
    case FPOP_MUL: return to == from ? float_mul(env, to, a, b) : multiply_widening(env, to, from, a, b);
    case FPOP_DIV: return float_div(env, to, a, b);
    case FPOP_HALF_SUM: return float_half_sum(env, to, a, b);
    case FPOP_SQRT: return float_sqrt(env, to, a);
    case FPOP_CONVERT: return float_convert(env, to, from, a);
    case FPOP_FROM_INT: return float_from_int(env, to, from == FLOAT_32 ? (int32_t)a : (int64_t)a);
    case FPOP_TO_INT: return (uint64_t)float_to_int(env, from, a, format_bits(to));
    default: assert(fpop_compares(fpop)); return float_compare(env, from, a, b, fpop.kind == FPOP_COMPARE_SIGNALLING);
    }
}

static FloatBits read_register(const SparcCpu *sparc, FloatFormat format, unsigned number)
{
    const uint64_t *pair = &sparc->f[number / 2];

    switch (format) {
    case FLOAT_32: return (uint32_t)(*pair >> (number % 2 ? 0 : 32));
    case FLOAT_64: return *pair;
    default: return (FloatBits)pair[0] << 64 | pair[1];
    }
}

static void write_register(SparcCpu *sparc, FloatFormat format, unsigned number, FloatBits value)
{
    uint64_t *pair = &sparc->f[number / 2];

    switch (format) {
    case FLOAT_32: *pair = number % 2 ? *pair >> 32 << 32 | (uint32_t)value : value << 32 | (uint32_t)*pair; break;
    case FLOAT_64: *pair = (uint64_t)value; break;
    default: pair[0] = (uint64_t)(value >> 64); pair[1] = (uint64_t)value;
    }
}

static FloatEnv fresh_env(FloatRounding rounding)
{
    return (FloatEnv){.rounding = rounding, .policy = sparc_guest.float_policy};
}

/* A trap reports one exception: overflow or underflow if that is enabled, and only otherwise the inexact result that
 * comes with it. An enabled underflow needs no loss of accuracy. */
static unsigned trapped_exception(unsigned flags, unsigned enabled)
{
    unsigned trapped = (flags & FLOAT_TINY ? flags | FLOAT_UNDERFLOW : flags) & enabled;

    return trapped == FLOAT_INEXACT ? trapped : trapped & ~FLOAT_INEXACT;
}

static uint64_t run_fpop(Cpu *cpu, uint64_t fpop_word, uint64_t registers_word, uint64_t unused)
{
    SparcCpu *sparc = (SparcCpu *)cpu;
    Fpop fpop = {.word = (uint16_t)fpop_word};
    FpopRegisters registers = {.word = (uint32_t)registers_word};
    FloatEnv env = fresh_env(sparc->gsr & GSR_IM ? (sparc->gsr & GSR_IRND) >> GSR_IRND_SHIFT : cpu->float_env.rounding);
    FloatBits result = evaluate(&env, fpop, read_register(sparc, fpop.source, registers.sources[0]),
                                read_register(sparc, fpop.source, registers.sources[1]),
                                read_register(sparc, fpop.source, registers.sources[2]));
    unsigned trapped = trapped_exception(env.flags, (unsigned)(sparc->tem >> FSR_TEM_SHIFT));

    (void)unused;
    if (trapped) {
        sparc->last_fpop = FTT_IEEE_754_EXCEPTION | trapped;
        cpu_trap(cpu, SPARC_TRAP_FP_EXCEPTION, 0);
    }
    sparc->last_fpop = env.flags & FSR_CEXC;
    cpu->float_env.flags |= env.flags & FLOAT_IEEE_FLAGS;
    if (fpop_compares(fpop))
        sparc->fcc[registers.rd] = (uint64_t)result;
    else
        write_register(sparc, fpop.result, registers.rd, result);
    return 0;
}

const IrHelper sparc_run_fpop = {"run_fpop", run_fpop};

static uint64_t invalid_fp_register(Cpu *cpu, uint64_t a, uint64_t b, uint64_t c)
{
    SparcCpu *sparc = (SparcCpu *)cpu;

    (void)a, (void)b, (void)c;
    sparc->last_fpop = (sparc->last_fpop & ~(uint64_t)FSR_FTT) | FTT_INVALID_FP_REGISTER;
    cpu_trap(cpu, SPARC_TRAP_FP_EXCEPTION, 0);
}

const IrHelper sparc_invalid_fp_register = {"invalid_fp_register", invalid_fp_register};

static Fpop noted_fpop(uint64_t last_fpop)
{
    return (Fpop){.word = last_fpop >> LAST_FPOP_SHIFT & ((1 << LAST_FPOP_BITS) - 1)};
}

static unsigned current_exceptions(uint64_t last_fpop, const SparcOperands *x, FloatRounding rounding)
{
    Fpop fpop = noted_fpop(last_fpop);
    FloatEnv env = fresh_env(rounding);

    if (last_fpop & LAST_FPOP_FUSED)
        float_fma(&env, FLOAT_64, x->doubles[0], x->doubles[1], x->doubles[2], 0);
    else if (fpop.kind == FPOP_NONE)
        return last_fpop & FSR_CEXC;
    else if (fpop.source == FLOAT_32)
        evaluate(&env, fpop, x->singles[0], x->singles[1], x->singles[2]);
    else
        evaluate(&env, fpop, x->doubles[0], x->doubles[1], 0);
    return env.flags & FSR_CEXC;
}

/* Three doubles leave no room in a call to name the operation or the rounding. So theirs is the operation that a call
 * without a tag means, with any negation already in the operands, and it is repeated under every rounding. */
__attribute__((noinline)) static uint64_t exceptions_by_rounding(uint64_t a, uint64_t b, uint64_t c)
{
    SparcOperands operands = {.doubles = {a, b, c}};
    uint64_t answers = 0;

    if (c >= REPEAT_TAG)
        return UINT64_C(0x01010101) * current_exceptions(c, &operands, c >> FSR_RD_SHIFT & 3);
    for (FloatRounding rounding = FLOAT_NEAREST; rounding <= FLOAT_DOWN; rounding++)
        answers |= current_exceptions(LAST_FPOP_FUSED, &operands, rounding) << 8 * rounding;
    return answers;
}

/* The C library's quad arithmetic raises each exception by the same operation, and then reads the FSR. */
static uint64_t repeat_fpop(Cpu *cpu, uint64_t a, uint64_t b, uint64_t c)
{
    static _Thread_local struct Repeated {
        uint64_t a, b, c, answers;
    } recent[16]; /* zeros are right: 0 * 0 + 0 raises nothing */

    (void)cpu;
    if (c >= REPEAT_TAG && noted_fpop(c).kind == FPOP_NONE) /* the operands are stale */
        a = b = 0;

    struct Repeated *last = &recent[(a + 3 * b + c) * 0x9e3779b97f4a7c15 >> 60];
    if (last->a != a || last->b != b || last->c != c)
        *last = (struct Repeated){a, b, c, exceptions_by_rounding(a, b, c)};
    return last->answers;
}

const IrHelper sparc_repeat_fpop = {"repeat_fpop", repeat_fpop};

static uint64_t compare_lexicographically(Cpu *cpu, uint64_t a, uint64_t b, uint64_t format)
{
    FloatOrder order = quiet_order(format, a, b);

    (void)cpu;
    if (order == FLOAT_UNORDERED)
        return is_nan(format, b) ? 3 : 2;
    return order == FLOAT_LESS || (a == sign_bit(format) && b == 0);
}

const IrHelper sparc_compare_lexicographically = {"compare_lexicographically", compare_lexicographically};

uint64_t sparc_fsr(const SparcCpu *sparc)
{
    const FloatEnv *env = &sparc->cpu.float_env;
    uint64_t fsr = (uint64_t)env->rounding << FSR_RD_SHIFT | sparc->tem | (sparc->last_fpop & FSR_FTT) |
                   (env->flags & FLOAT_IEEE_FLAGS) << FSR_AEXC_SHIFT |
                   current_exceptions(sparc->last_fpop, &sparc->last_operands, env->rounding);

    for (unsigned i = 0; i < 4; i++)
        fsr |= sparc->fcc[i] << fsr_fcc_shift(i);
    return fsr | fsr_version(sparc->cpu.features);
}

static void update_mode(SparcCpu *sparc)
{
    sparc->cpu.at.mode &= ~(uint64_t)SPARC_MODE_SOFT_FLOAT;
    if (sparc->tem || sparc->gsr & GSR_IM)
        sparc->cpu.at.mode |= SPARC_MODE_SOFT_FLOAT;
}

void sparc_set_fsr(SparcCpu *sparc, uint64_t fsr)
{
    sparc->cpu.float_env.rounding = fsr >> FSR_RD_SHIFT & 3;
    sparc->cpu.float_env.flags = fsr >> FSR_AEXC_SHIFT & FLOAT_IEEE_FLAGS;
    sparc->tem = fsr & FSR_TEM;
    sparc->last_fpop = fsr & FSR_CEXC;
    for (unsigned i = 0; i < (sparc->cpu.features & SPARC_V9 ? 4 : 1); i++)
        sparc->fcc[i] = fsr >> fsr_fcc_shift(i) & 3;
    update_mode(sparc);
}

void sparc_set_gsr(SparcCpu *sparc, uint64_t gsr)
{
    sparc->gsr = gsr & gsr_bits(sparc->cpu.features);
    update_mode(sparc);
}
