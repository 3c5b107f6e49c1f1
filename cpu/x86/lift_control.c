/* Near transfers, and the instructions that trap on purpose. */
#include "cpu/x86/integer.h"

static bool is_far(const X86Lift *s)
{
    return s->in->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
}

static uint64_t relative_target(const X86Lift *s)
{
    return (s->next + s->operands[0].imm.value.u) & low_mask(x86_width(s));
}

static IrRef read_target(X86Lift *s)
{
    if (s->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return ir_const(s->ir, relative_target(s));
    return x86_read_unsigned(s, 0);
}

void x86_lift_jmp(X86Lift *s)
{
    if (is_far(s))
        x86_lift_far(s);
    else
        x86_jump(s, IR_JUMP, read_target(s));
}

void x86_lift_call(X86Lift *s)
{
    if (is_far(s)) {
        x86_lift_far(s);
        return;
    }

    IrRef target = read_target(s);
    x86_push(s, ir_const(s->ir, s->next));
    /* A call of the next instruction only fetches its address, and will never return. */
    if (!ir_is_const(s->ir, target) || s->ir->ops[target].imm != s->next)
        x86_jump(s, IR_CALL, target);
}

void x86_lift_ret(X86Lift *s)
{
    if (is_far(s)) {
        x86_lift_far(s);
        return;
    }

    IrRef target = x86_load_stack(s, 0);
    x86_move_stack(s, 1, x86_popped_bytes(s));
    x86_jump(s, IR_RETURN, target);
}

static void branch_if(X86Lift *s, IrRef condition)
{
    x86_branch(s, condition, relative_target(s), s->lifter->mode);
}

void x86_lift_jcc(X86Lift *s)
{
    branch_if(s, x86_condition(s, s->parameter));
}

IrRef x86_count_is(X86Lift *s, Cond cond)
{
    return ir_cmp(s->ir, cond, ir_integer_type(s->in->address_width), x86_get(s, X86_RCX), ir_const(s->ir, 0));
}

void x86_advance(X86Lift *s, unsigned number, int64_t step)
{
    unsigned bits = s->in->address_width;

    x86_put(s, number, bits,
            ir_binary(s->ir, IR_ADD, x86_type(bits), x86_get(s, number), ir_const(s->ir, (uint64_t)step)));
}

void x86_lift_jcxz(X86Lift *s)
{
    branch_if(s, x86_count_is(s, COND_EQ));
}

void x86_lift_loop(X86Lift *s)
{
    x86_advance(s, X86_RCX, -1);

    IrRef goes_on = x86_count_is(s, COND_NE);
    if (s->in->mnemonic != ZYDIS_MNEMONIC_LOOP)
        goes_on = ir_op(s->ir, IR_AND, goes_on, x86_condition(s, s->parameter));
    branch_if(s, goes_on);
}

/* The parameter is the X86Trap. */
void x86_lift_trap(X86Lift *s)
{
    x86_trap(s, s->parameter, s->next);
}

/* Linux opens three gates to user code. */
void x86_lift_int(X86Lift *s)
{
    enum { NAMES_A_GATE = 1 << 1 };

    switch (x86_imm8(s)) {
    case 3: x86_trap(s, X86_TRAP_BREAKPOINT, s->next); break;
    case 4: x86_trap(s, X86_TRAP_OVERFLOW, s->next); break;
    case 0x80: x86_trap(s, X86_TRAP_INT80, s->next); break;
    default: x86_trap(s, X86_TRAP_PROTECTION, x86_imm8(s) << 3 | NAMES_A_GATE);
    }
}

void x86_lift_into(X86Lift *s)
{
    ir_trap_if(s->ir, x86_condition(s, COND_OVERFLOW), X86_TRAP_OVERFLOW, ir_const(s->ir, s->next));
}

void x86_lift_bound(X86Lift *s)
{
    unsigned size = x86_size(x86_width(s));
    IrRef index = x86_read(s, 0), address = x86_address(s, 1), lower = x86_load(s, IR_I64, size, address);
    IrRef upper = x86_load(s, IR_I64, size, ir_op_imm(s->ir, IR_ADD, address, x86_width(s) / 8));

    x86_trap_if(s, x86_compare(s, COND_LT, index, lower), X86_TRAP_BOUND);
    x86_trap_if(s, x86_compare(s, COND_GT, index, upper), X86_TRAP_BOUND);
}
