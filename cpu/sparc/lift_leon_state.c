/* LEON's state registers, and the accumulator that lives in two of them. A write takes effect at once. */
#include "cpu/sparc/lift_leon.h"
#include "decode/basics.h"

enum { ASR_Y = 0, ASR_CONFIGURATION = 17, ASR_ACCUMULATOR, ASR_POWER_DOWN };

/* Every trap's handler starts with this, so the usual recipes do not take the general way. */
static uint64_t evaluate_icc(Cpu *cpu, uint64_t kind, uint64_t a, uint64_t b)
{
    int32_t difference;

    (void)cpu;
    if (kind == FLAGS_BITS)
        return a & 15;
    if (kind != FLAGS_SUB)
        return flags_nzvc(flags_evaluate(kind, a, b, 32));

    const bool overflows = __builtin_sub_overflow((int32_t)a, (int32_t)b, &difference);
    return (difference < 0) << 3 | !difference << 2 | overflows << 1 | ((uint32_t)a < (uint32_t)b);
}

static uint64_t ef_in_mode(const SparcLift *s)
{
    return s->lifter->mode & SPARC_MODE_FPU_ON ? PSR_EF : 0;
}

static IrRef read_psr(SparcLift *s)
{
    static const IrHelper helper = {"evaluate_icc", evaluate_icc};
    Ir *ir = s->ir;
    IrRef kind = ir_get(ir, IR_I64, SLOT(cc.kind)), a = ir_get(ir, IR_I64, SLOT(cc.a));
    IrRef icc = ir_call(ir, IR_COMPUTE, &helper, kind, a, ir_get(ir, IR_I64, SLOT(cc.b)));
    IrRef low = ir_op(ir, IR_OR, LEON_GET(s, psr), LEON_GET(s, cwp));

    return ir_op_imm(ir, IR_OR, ir_op(ir, IR_OR, ir_op_imm(ir, IR_SHL, icc, PSR_ICC_SHIFT), low),
                     PSR_VERSION | ef_in_mode(s));
}

/* Kernels probe for the optional ones, such as the up-counter, and expect zeros. */
static IrRef read_asr(SparcLift *s)
{
    switch (s->in.rs1) {
    case ASR_Y: return LEON_GET(s, sparc.y);
    case ASR_CONFIGURATION: return LEON_GET(s, asr17);
    case ASR_ACCUMULATOR: return LEON_GET(s, asr18);
    default: return ir_const(s->ir, 0);
    }
}

void leon_lift_read_state(SparcLift *s)
{
    switch (s->in.op) {
    case SPARC_RDPSR: sparc_write(s, s->in.rd, read_psr(s)); break;
    case SPARC_RDWIM: sparc_write(s, s->in.rd, LEON_GET(s, wim)); break;
    case SPARC_RDTBR: sparc_write(s, s->in.rd, LEON_GET(s, tbr)); break;
    default: sparc_write(s, s->in.rd, read_asr(s));
    }
}

IrRef leon_lets_interrupt_in(SparcLift *s, IrRef psr)
{
    Ir *ir = s->ir;
    IrRef is_urgent = ir_cmp(ir, COND_LTU, IR_I64, ir_op_imm(ir, IR_AND, psr, PSR_PIL), LEON_GET(s, urgency));

    return ir_op(ir, IR_AND, is_urgent, leon_has_bits(ir, psr, PSR_ET));
}

/* `old` with the bits of `mask` from `value`. */
static IrRef merge(Ir *ir, IrRef old, IrRef value, uint64_t mask)
{
    return ir_op(ir, IR_OR, ir_op_imm(ir, IR_AND, old, ~mask), ir_op_imm(ir, IR_AND, value, mask));
}

static void write_control(SparcLift *s, IrRef psr)
{
    IrRef enables_traps = leon_has_bits(s->ir, psr, PSR_ET);

    LEON_PUT(s, trap_window, ir_select(s->ir, IR_I64, enables_traps, ir_const(s->ir, 0), LEON_GET(s, trap_window)));
    LEON_PUT(s, psr, psr);
}

static uint64_t set_cwp(Cpu *cpu, uint64_t cwp, uint64_t b, uint64_t c)
{
    (void)b, (void)c;
    if (cwp >= leon_windows(cpu))
        cpu_trap(cpu, LEON_TRAP_TYPE, TT_ILLEGAL_INSTRUCTION);
    leon_set_cwp((LeonCpu *)cpu, (unsigned)cwp);
    return 0;
}

static IrRef written_value(SparcLift *s)
{
    IrRef first = sparc_read(s, s->in.rs1);

    return ir_zext32(s->ir, ir_op(s->ir, IR_XOR, first, sparc_operand2(s)));
}

IrRef leon_would_switch(SparcLift *s)
{
    IrRef usual = ir_op_imm(s->ir, IR_OR, LEON_GET(s, cwp), ef_in_mode(s));

    return ir_cmp(s->ir, COND_NE, IR_I64, ir_op_imm(s->ir, IR_AND, written_value(s), PSR_CWP | PSR_EF), usual);
}

/* Most writes leave CWP and EF alone. They test that again, since their guard may be that of an older instruction. */
static void write_psr(SparcLift *s, IrRef value)
{
    static const IrHelper helper = {"set_cwp", set_cwp};
    Ir *ir = s->ir;
    IrRef psr = ir_op_imm(ir, IR_AND, value, PSR_CONTROL);
    const bool may_switch = ((const LeonLift *)s)->verdict != VERDICT_STAYS;

    if (!may_switch)
        leon_need_alone(s, leon_would_switch(s));
    leon_need_alone(s, leon_lets_interrupt_in(s, psr));
    if (may_switch) {
        ir_call(ir, IR_HELPER, &helper, ir_op_imm(ir, IR_AND, value, PSR_CWP), IR_NONE, IR_NONE);
        s->next_mode =
            ir_select(ir, IR_I64, leon_has_bits(ir, value, PSR_EF), ir_const(ir, s->lifter->mode | SPARC_MODE_FPU_ON),
                      ir_const(ir, s->lifter->mode & ~SPARC_MODE_FPU_ON));
    }
    ir_set_flags(ir, SLOT(cc), FLAGS_BITS, ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHR, value, PSR_ICC_SHIFT), 15),
                 ir_const(ir, 0));
    write_control(s, psr);
}

static void write_et(SparcLift *s, IrRef value)
{
    IrRef psr = merge(s->ir, LEON_GET(s, psr), value, PSR_ET);

    leon_need_alone(s, leon_lets_interrupt_in(s, psr));
    write_control(s, psr);
}

static void write_asr(SparcLift *s, IrRef value)
{
    switch (s->in.rd) {
    case ASR_Y: LEON_PUT(s, sparc.y, value); break;
    case ASR_CONFIGURATION: LEON_PUT(s, asr17, merge(s->ir, LEON_GET(s, asr17), value, ASR17_SV | ASR17_DWT)); break;
    case ASR_ACCUMULATOR: LEON_PUT(s, asr18, value); break;
    case ASR_POWER_DOWN:
        leon_need_alone(s, ir_const(s->ir, 1));
        LEON_PUT(s, is_asleep, ir_const(s->ir, true));
        break;
    default: break;
    }
}

void leon_lift_write_state(SparcLift *s)
{
    Ir *ir = s->ir;
    IrRef value = written_value(s);

    switch (s->in.op) {
    case SPARC_WRPSR: write_psr(s, value); break;
    case SPARC_PWR: write_et(s, value); break;
    case SPARC_WRWIM: LEON_PUT(s, wim, ir_op_imm(ir, IR_AND, value, low_mask(leon_windows(s->lifter->cpu)))); break;
    case SPARC_WRTBR: LEON_PUT(s, tbr, merge(ir, LEON_GET(s, tbr), value, TBR_TBA)); break;
    default: write_asr(s, value);
    }
}

static IrRef low_half(SparcLift *s, IrRef value)
{
    return s->in.op == SPARC_SMAC ? ir_sext(s->ir, value, 16) : ir_op_imm(s->ir, IR_AND, value, UINT16_MAX);
}

/* The accumulator has 40 bits: the lowest byte of %y, and %asr18. */
void lift_accumulate(SparcLift *s)
{
    Ir *ir = s->ir;
    IrRef a = low_half(s, sparc_read(s, s->in.rs1)), b = low_half(s, sparc_operand2(s)), y = LEON_GET(s, sparc.y);
    IrRef accumulator = ir_op(ir, IR_OR, ir_op_imm(ir, IR_SHL, y, 32), LEON_GET(s, asr18));
    IrRef sum = ir_op(ir, IR_ADD, accumulator, ir_op(ir, IR_MUL, a, b));

    LEON_PUT(s, sparc.y, merge(ir, y, ir_op_imm(ir, IR_SHR, sum, 32), UINT8_MAX));
    LEON_PUT(s, asr18, ir_zext32(ir, sum));
    sparc_write(s, s->in.rd, ir_zext32(ir, sum));
}
