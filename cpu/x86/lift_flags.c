/* The instructions that take the flags as a register. */
#include "cpu/x86/integer.h"

void x86_lift_pushf(X86Lift *s)
{
    IrRef known =
        ir_op_imm(s->ir, IR_OR, ir_get(s->ir, IR_I64, X86_SLOT(stored_flags)), x86_mode_flags(s->lifter->mode));

    x86_push(s, ir_op(s->ir, IR_OR, x86_status(s), known));
}

void x86_write_eflags(X86Lift *s, IrRef eflags)
{
    Ir *ir = s->ir;
    uint64_t written = X86_STORED_FLAGS & low_mask(x86_width(s));
    IrRef kept = ir_op_imm(ir, IR_AND, ir_get(ir, IR_I64, X86_SLOT(stored_flags)), X86_STORED_FLAGS & ~written);
    IrRef direction = ir_op_imm(ir, IR_MUL, ir_op_imm(ir, IR_AND, eflags, X86_DF), X86_MODE_DF / X86_DF);
    IrRef trap = ir_op_imm(ir, IR_MUL, ir_op_imm(ir, IR_AND, eflags, X86_TF), X86_MODE_TF / X86_TF);

    ir_put(ir, IR_I64, X86_SLOT(stored_flags), ir_op(ir, IR_OR, kept, ir_op_imm(ir, IR_AND, eflags, written)));
    x86_set_status(s, ir_op_imm(ir, IR_AND, eflags, X86_STATUS_FLAGS));
    s->next_mode = ir_op_imm(ir, IR_OR, ir_op(ir, IR_OR, direction, trap),
                             s->lifter->mode & ~(uint32_t)(X86_MODE_DF | X86_MODE_TF));
}

void x86_lift_popf(X86Lift *s)
{
    IrRef eflags = x86_load_stack(s, 0);

    x86_move_stack(s, 1, 0);
    x86_write_eflags(s, eflags);
}

void x86_lift_lahf(X86Lift *s)
{
    Ir *ir = s->ir;
    IrRef ah = ir_op_imm(ir, IR_SHL, ir_op_imm(ir, IR_OR, x86_status(s), X86_FIXED_FLAGS), 8);

    x86_put(s, X86_RAX, 16, ir_op(ir, IR_OR, ah, x86_zero_extend(s, x86_get(s, X86_RAX), 8)));
}

void x86_lift_sahf(X86Lift *s)
{
    Ir *ir = s->ir;
    IrRef low = ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHR, x86_get(s, X86_RAX), 8), X86_STATUS_FLAGS & UINT8_MAX);

    x86_set_status(s, ir_op(ir, IR_OR, low, ir_op_imm(ir, IR_MUL, x86_condition(s, COND_OVERFLOW), X86_OF)));
}

/* clc and stc. */
void x86_lift_set_carry(X86Lift *s)
{
    x86_set_carry_and_overflow(s, ir_const(s->ir, s->parameter), x86_condition(s, COND_OVERFLOW));
}

void x86_lift_cmc(X86Lift *s)
{
    IrRef carry = x86_condition(s, COND_GEU);

    x86_set_carry_and_overflow(s, carry, x86_condition(s, COND_OVERFLOW));
}

/* cld and std. */
void x86_lift_set_direction(X86Lift *s)
{
    s->lifter->mode = (s->lifter->mode & ~(uint32_t)X86_MODE_DF) | (uint32_t)s->parameter;
}
