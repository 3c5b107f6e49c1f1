/* The ancillary state registers, and the ordering of memory. */
#include "cpu/sparc/lift.h"

enum { ASR_Y = 0, ASR_CCR = 2, ASR_ASI, ASR_TICK, ASR_PC, ASR_FPRS, ASR_GSR = 19, ASR_STICK = 24 };

static bool exists(const SparcLift *s, unsigned asr)
{
    return asr == ASR_Y || s->lifter->cpu->features & (asr == ASR_GSR ? SPARC_VIS1 : SPARC_V9);
}

/* The performance and interrupt registers of UltraSPARC, and its timers when written. */
static void refuse(SparcLift *s, unsigned asr)
{
    const uint32_t privileged = 1U << ASR_TICK | 3U << 16 | 0x3fU << 20;

    if (sparc_is_v9(s) && privileged >> asr & 1)
        lift_privileged(s);
    else
        lift_illegal(s);
}

static uint64_t evaluate_ccr(Cpu *cpu, uint64_t kind, uint64_t a, uint64_t b)
{
    (void)cpu;
    return flags_nzvc(flags_evaluate(kind, a, b, 64)) << 4 | flags_nzvc(flags_evaluate(kind, a, b, 32));
}

unsigned sparc_ccr(const SparcCpu *sparc)
{
    return (unsigned)evaluate_ccr(NULL, sparc->cc.kind, sparc->cc.a, sparc->cc.b);
}

static IrRef read_ccr(Ir *ir)
{
    static const IrHelper helper = {"evaluate_ccr", evaluate_ccr};
    IrRef kind = ir_get(ir, IR_I64, SLOT(cc.kind)), a = ir_get(ir, IR_I64, SLOT(cc.a));

    return ir_call(ir, IR_COMPUTE, &helper, kind, a, ir_get(ir, IR_I64, SLOT(cc.b)));
}

static IrRef read_asr(SparcLift *s, unsigned asr)
{
    switch (asr) {
    case ASR_Y: return ir_get(s->ir, IR_I64, SLOT(y));
    case ASR_CCR: return read_ccr(s->ir);
    case ASR_ASI: return ir_get(s->ir, IR_I64, SLOT(asi));
    case ASR_PC: return ir_const(s->ir, s->lifter->pc);
    case ASR_FPRS: return ir_get(s->ir, IR_I64, SLOT(fprs));
    case ASR_GSR: return ir_get(s->ir, IR_I64, SLOT(gsr));
    case ASR_TICK: /* a tick for each instruction, so that a run can be repeated */
    case ASR_STICK: return ir_emit(s->ir, (IrOp){.code = IR_COUNT});
    default: return IR_NONE;
    }
}

void lift_rdasr(SparcLift *s)
{
    IrRef value = exists(s, s->in.rs1) ? read_asr(s, s->in.rs1) : IR_NONE;

    if (value)
        sparc_write(s, s->in.rd, value);
    else
        refuse(s, s->in.rs1);
}

static void write_asi(SparcLift *s, IrRef asi)
{
    ir_put(s->ir, IR_I64, SLOT(asi), asi);
    s->lifter->mode &= ~(uint32_t)(SPARC_MODE_ASI_KNOWN | SPARC_MODE_ASI);
    if (ir_is_const(s->ir, asi))
        s->lifter->mode |= SPARC_MODE_ASI_KNOWN | (uint32_t)s->ir->ops[asi].imm;
}

void lift_wrasr(SparcLift *s)
{
    Ir *ir = s->ir;
    IrRef first = sparc_read(s, s->in.rs1);
    IrRef value = ir_op(ir, IR_XOR, first, sparc_operand2(s));

    if (!exists(s, s->in.rd)) {
        refuse(s, s->in.rd);
        return;
    }
    switch (s->in.rd) {
    case ASR_Y: ir_put(ir, IR_I64, SLOT(y), ir_zext32(ir, value)); break;
    case ASR_CCR: ir_set_flags(ir, SLOT(cc), FLAGS_BITS, value, ir_const(ir, 0)); break;
    case ASR_ASI: write_asi(s, ir_op_imm(ir, IR_AND, value, SPARC_MODE_ASI)); break;
    case ASR_FPRS: ir_put(ir, IR_I64, SLOT(fprs), ir_op_imm(ir, IR_AND, value, 7)); break;
    case ASR_GSR: sparc_write_gsr(s, value); break;
    default: refuse(s, s->in.rd);
    }
}

/* IR keeps total store order, as Linux has SPARC do, so only a store followed by a load needs a fence. */
void lift_membar(SparcLift *s)
{
    enum { STORE_LOAD = 0x02, LOOKASIDE = 0x10, MEM_ISSUE = 0x20, SYNC = 0x40 };

    if (s->in.imm & (STORE_LOAD | LOOKASIDE | MEM_ISSUE | SYNC))
        ir_emit(s->ir, (IrOp){.code = IR_FENCE});
}

/* There is no cache to flush: rewritten code takes effect at once. */
void lift_flush(SparcLift *s)
{
    (void)s;
}
