/* The FPU's registers as IR: %f, FPRS, FSR and GSR. */
#include "cpu/sparc/fpu.h"
#include "cpu/sparc/lift.h"

void sparc_use_fpu(SparcLift *s, unsigned dirty)
{
    Ir *ir = s->ir;

    if (sparc_is_v9(s))
        ir_put(ir, IR_I64, SLOT(fprs), ir_op_imm(ir, IR_OR, ir_get(ir, IR_I64, SLOT(fprs)), SPARC_FPRS_FEF | dirty));
}

static IrSlot float_slot(IrType type, unsigned number)
{
    bool swapped = type == IR_F32 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

    return SLOT(f) + 4 * (number ^ swapped);
}

IrRef sparc_read_float(SparcLift *s, IrType type, unsigned number)
{
    return ir_get(s->ir, type, float_slot(type, number));
}

void sparc_write_float(SparcLift *s, IrType type, unsigned number, IrRef value)
{
    ir_put(s->ir, type, float_slot(type, number), value);
    sparc_use_fpu(s, sparc_dirty_bit(number));
}

static IrRef extract(Ir *ir, IrRef value, unsigned shift, uint64_t mask)
{
    return ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHR, value, shift), mask);
}

static IrRef merge(Ir *ir, IrRef value, IrRef field, unsigned shift)
{
    return ir_op(ir, IR_OR, value, ir_op_imm(ir, IR_SHL, field, shift));
}

/* FSR.TEM or GSR.IM, in its place. The mode may say that both are clear. */
static IrRef read_soft_control(SparcLift *s, IrSlot slot, uint64_t mask)
{
    if (!(s->lifter->mode & SPARC_MODE_SOFT_FLOAT))
        return ir_const(s->ir, 0);
    return ir_op_imm(s->ir, IR_AND, ir_get(s->ir, IR_I64, slot), mask);
}

static void choose_mode(SparcLift *s, IrRef tem, IrRef im)
{
    Ir *ir = s->ir;
    uint32_t mode = s->lifter->mode;

    s->next_mode = ir_select(ir, IR_I64, ir_cmp_imm(ir, COND_NE, ir_op(ir, IR_OR, tem, im), 0),
                             ir_const(ir, mode | SPARC_MODE_SOFT_FLOAT), ir_const(ir, mode & ~SPARC_MODE_SOFT_FLOAT));
}

static IrRef last_operand(Ir *ir, unsigned index)
{
    return ir_unary(ir, IR_BITCAST, IR_I64, ir_get(ir, IR_F64, SLOT(last_operands) + 8 * index));
}

static IrRef read_cexc(Ir *ir, IrRef last_fpop, IrRef rounding)
{
    IrRef addend = last_operand(ir, 2);
    IrRef untagged =
        ir_select(ir, IR_I64, ir_cmp_imm(ir, COND_LTU, addend, REPEAT_TAG), addend, ir_const(ir, REPEAT_TAG - 1));
    IrRef tag = merge(ir, ir_op_imm(ir, IR_OR, last_fpop, REPEAT_TAG), rounding, FSR_RD_SHIFT);
    IrRef third = ir_select(ir, IR_I64, ir_cmp_imm(ir, COND_GEU, last_fpop, LAST_FPOP_FUSED), untagged, tag);
    IrRef answers = ir_call(ir, IR_COMPUTE, &sparc_repeat_fpop, last_operand(ir, 0), last_operand(ir, 1), third);

    return ir_op_imm(ir, IR_AND, ir_op(ir, IR_SHR, answers, ir_op_imm(ir, IR_SHL, rounding, 3)), FSR_CEXC);
}

IrRef sparc_read_fsr(SparcLift *s)
{
    Ir *ir = s->ir;
    IrRef env = ir_emit(ir, (IrOp){.code = IR_GET_FENV});
    IrRef rounding = extract(ir, ir_emit(ir, (IrOp){.code = IR_GET_FENV, .aux = 1}), 8, 3);
    IrRef last_fpop = ir_get(ir, IR_I64, SLOT(last_fpop));
    IrRef fsr = read_cexc(ir, last_fpop, rounding);

    fsr = merge(ir, fsr, ir_op_imm(ir, IR_AND, env, FLOAT_IEEE_FLAGS), FSR_AEXC_SHIFT);
    fsr = merge(ir, fsr, rounding, FSR_RD_SHIFT);
    fsr = merge(ir, fsr, ir_op_imm(ir, IR_AND, last_fpop, FSR_FTT), 0);
    fsr = merge(ir, fsr, read_soft_control(s, SLOT(tem), FSR_TEM), 0);
    for (unsigned i = 0; i < (sparc_is_v9(s) ? 4 : 1); i++)
        fsr = merge(ir, fsr, ir_get(ir, IR_I64, SLOT(fcc) + 8 * i), fsr_fcc_shift(i));
    return ir_op_imm(ir, IR_OR, fsr, fsr_version(s->lifter->cpu->features));
}

void sparc_stored_fsr(SparcLift *s, IrRef fsr)
{
    ir_put(s->ir, IR_I64, SLOT(last_fpop), ir_op_imm(s->ir, IR_AND, fsr, FSR_CEXC));
    sparc_use_fpu(s, 0);
}

void sparc_write_fsr(SparcLift *s, IrRef value, bool wide)
{
    Ir *ir = s->ir;
    IrRef tem = ir_op_imm(ir, IR_AND, value, FSR_TEM);
    IrRef aexc = extract(ir, value, FSR_AEXC_SHIFT, FLOAT_IEEE_FLAGS);
    IrRef ftt = ir_op_imm(ir, IR_AND, s->in.op == SPARC_LDXEFSR ? value : ir_get(ir, IR_I64, SLOT(last_fpop)), FSR_FTT);

    ir_unary(ir, IR_SET_FENV, IR_I64, merge(ir, aexc, extract(ir, value, FSR_RD_SHIFT, 3), 8));
    ir_put(ir, IR_I64, SLOT(last_fpop), merge(ir, ftt, ir_op_imm(ir, IR_AND, value, FSR_CEXC), 0));
    ir_put(ir, IR_I64, SLOT(tem), tem);
    for (unsigned i = 0; i < (wide ? 4 : 1); i++)
        ir_put(ir, IR_I64, SLOT(fcc) + 8 * i, extract(ir, value, fsr_fcc_shift(i), 3));
    sparc_use_fpu(s, 0);
    choose_mode(s, tem, read_soft_control(s, SLOT(gsr), GSR_IM));
}

void sparc_write_gsr(SparcLift *s, IrRef value)
{
    Ir *ir = s->ir;
    IrRef gsr = ir_op_imm(ir, IR_AND, value, gsr_bits(s->lifter->cpu->features));

    ir_put(ir, IR_I64, SLOT(gsr), gsr);
    sparc_use_fpu(s, 0);
    choose_mode(s, read_soft_control(s, SLOT(tem), FSR_TEM), ir_op_imm(ir, IR_AND, gsr, GSR_IM));
}
