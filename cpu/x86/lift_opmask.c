/* The instructions that work on AVX-512's mask registers. A row gives the width, and above that an IrCode. */
#include "cpu/x86/integer.h"

IrRef x86_get_opmask(X86Lift *s, ZydisRegister reg)
{
    return ir_get(s->ir, IR_I64, x86_opmask_slot(reg - ZYDIS_REGISTER_K0));
}

void x86_put_opmask(X86Lift *s, ZydisRegister reg, IrRef value)
{
    ir_put(s->ir, IR_I64, x86_opmask_slot(reg - ZYDIS_REGISTER_K0), value);
}

static unsigned width(const X86Lift *s)
{
    return (uint8_t)s->parameter;
}

static IrRef cut(X86Lift *s, IrRef value)
{
    return ir_op_imm(s->ir, IR_AND, value, low_mask(width(s)));
}

static IrRef combine(X86Lift *s, IrRef a, IrRef b)
{
    return ir_op(s->ir, (IrCode)(s->parameter >> 8), a, b);
}

static IrRef invert(X86Lift *s, IrRef value)
{
    return ir_op_imm(s->ir, IR_XOR, value, UINT64_MAX);
}

static void write_cut(X86Lift *s, IrRef value)
{
    x86_write_opmask(s, 0, cut(s, value));
}

void x86_lift_opmask_move(X86Lift *s)
{
    IrRef value = x86_is_opmask(s, 1) ? x86_read_opmask(s, 1) : x86_read(s, 1);

    if (x86_is_opmask(s, 0))
        write_cut(s, value);
    else
        x86_write(s, 0, cut(s, value));
}

void x86_lift_opmask_binary(X86Lift *s)
{
    write_cut(s, combine(s, x86_read_opmask(s, 1), x86_read_opmask(s, 2)));
}

void x86_lift_opmask_not(X86Lift *s)
{
    write_cut(s, invert(s, x86_read_opmask(s, 1)));
}

void x86_lift_opmask_and_not(X86Lift *s)
{
    write_cut(s, combine(s, invert(s, x86_read_opmask(s, 1)), x86_read_opmask(s, 2)));
}

void x86_lift_opmask_xnor(X86Lift *s)
{
    write_cut(s, invert(s, combine(s, x86_read_opmask(s, 1), x86_read_opmask(s, 2))));
}

void x86_lift_opmask_shift(X86Lift *s)
{
    IrRef shifted = combine(s, cut(s, x86_read_opmask(s, 1)), ir_const(s->ir, x86_imm8(s) % 64));

    write_cut(s, x86_imm8(s) < width(s) ? shifted : ir_const(s->ir, 0));
}

void x86_lift_opmask_unpack(X86Lift *s)
{
    IrRef low = ir_op_imm(s->ir, IR_AND, x86_read_opmask(s, 2), low_mask(width(s) / 2));

    write_cut(s, combine(s, ir_op_imm(s->ir, IR_SHL, x86_read_opmask(s, 1), width(s) / 2), low));
}

/* ZF says whether the combination is empty. CF says whether kortest's is full, or ktest's has all of the second. */
void x86_lift_opmask_test(X86Lift *s)
{
    Ir *ir = s->ir;
    IrRef second = x86_read_opmask(s, 1), both = cut(s, combine(s, x86_read_opmask(s, 0), second));
    IrRef full = cut(s, s->parameter >> 8 == IR_OR ? ir_const(ir, UINT64_MAX) : second);
    IrRef zero = ir_op_imm(ir, IR_SHL, ir_cmp_imm(ir, COND_EQ, both, 0), (unsigned)__builtin_ctz(X86_ZF));

    x86_set_status(s, ir_op(ir, IR_OR, zero, ir_cmp(ir, COND_EQ, IR_I64, both, full)));
}
