/* The stack. */
#include "cpu/x86/integer.h"

static IrRef offset_by(X86Lift *s, IrRef pointer, int operands, uint64_t bytes)
{
    uint64_t distance = (uint64_t)((int64_t)operands * (x86_width(s) / 8)) + bytes;

    return distance ? ir_binary(s->ir, IR_ADD, x86_type(s->in->stack_width), pointer, ir_const(s->ir, distance))
                    : pointer;
}

static IrRef load_at(X86Lift *s, IrRef pointer, int index)
{
    IrRef address = x86_segment_address(s, ZYDIS_REGISTER_SS, offset_by(s, pointer, index, 0));

    return x86_load(s, IR_I64, x86_size(x86_width(s)), address);
}

IrRef x86_load_stack(X86Lift *s, int index)
{
    return load_at(s, x86_get(s, X86_RSP), index);
}

void x86_store_stack(X86Lift *s, int index, IrRef value)
{
    IrRef address = x86_segment_address(s, ZYDIS_REGISTER_SS, offset_by(s, x86_get(s, X86_RSP), index, 0));

    x86_store(s, IR_I64, x86_size(x86_width(s)), address, value);
}

void x86_move_stack(X86Lift *s, int operands, uint64_t bytes)
{
    x86_put(s, X86_RSP, s->in->stack_width, offset_by(s, x86_get(s, X86_RSP), operands, bytes));
}

void x86_push(X86Lift *s, IrRef value)
{
    x86_store_stack(s, -1, value);
    x86_move_stack(s, -1, 0);
}

void x86_lift_push(X86Lift *s)
{
    x86_push(s, x86_is_selector(s, 0) ? x86_read_selector(s, s->operands[0].reg.value) : x86_read(s, 0));
}

/* The destination is found, and written, after the stack pointer has moved. */
void x86_lift_pop(X86Lift *s)
{
    const ZydisDecodedOperand *op = &s->operands[0];
    IrRef value = x86_load_stack(s, 0);

    if (x86_is_selector(s, 0)) {
        x86_write_selector(s, op->reg.value, value);
        x86_move_stack(s, 1, 0);
    } else if (x86_is_memory(s, 0)) {
        IrRef address = x86_address(s, 0);
        bool follows_stack = op->mem.base == ZYDIS_REGISTER_RSP || op->mem.base == ZYDIS_REGISTER_ESP;

        x86_store(s, IR_I64, x86_size(op->size), offset_by(s, address, follows_stack, 0), value);
        x86_move_stack(s, 1, 0);
    } else {
        x86_move_stack(s, 1, 0);
        x86_write(s, 0, value);
    }
}

void x86_lift_pusha(X86Lift *s)
{
    for (int number = X86_RAX; number <= X86_RDI; number++)
        x86_store_stack(s, -1 - number, x86_get(s, (unsigned)number));
    x86_move_stack(s, -8, 0);
}

void x86_lift_popa(X86Lift *s)
{
    IrRef values[8];

    for (int number = X86_RDI; number >= X86_RAX; number--)
        values[number] = x86_load_stack(s, X86_RDI - number);
    for (unsigned number = X86_RAX; number <= X86_RDI; number++)
        if (number != X86_RSP)
            x86_put(s, number, x86_width(s), values[number]);
    x86_move_stack(s, 8, 0);
}

static void rewrite(X86Lift *s, unsigned size, IrRef offset)
{
    IrRef address = x86_segment_address(s, ZYDIS_REGISTER_SS, offset);

    x86_store(s, IR_I64, size, address, x86_load(s, IR_I64, size, address));
}

void x86_lift_enter(X86Lift *s)
{
    unsigned size = x86_size(x86_width(s));
    int level = (int)(x86_imm8(s) % 32);
    IrRef outer = x86_get(s, X86_RBP), frame = offset_by(s, x86_get(s, X86_RSP), -1, 0);
    IrRef bottom = offset_by(s, frame, -level, -(uint64_t)(uint16_t)s->operands[0].imm.value.u);

    /* The copy may overwrite its source and so cannot start over. A rehearsal that changes nothing meets any fault,
     * including the one for a new top of the stack that cannot be written. */
    for (int i = 0; i <= level; i++) {
        if (i > 0 && i < level)
            load_at(s, outer, -i);
        rewrite(s, size, offset_by(s, frame, -i, 0));
    }
    rewrite(s, IR_8, bottom);

    x86_store_stack(s, -1, outer);
    for (int i = 1; i <= level; i++)
        x86_store_stack(s, -1 - i, i < level ? load_at(s, outer, -i) : frame);
    x86_put(s, X86_RBP, x86_width(s), frame);
    x86_put(s, X86_RSP, s->in->stack_width, bottom);
}

void x86_lift_leave(X86Lift *s)
{
    IrRef frame = x86_get(s, X86_RBP), outer = load_at(s, frame, 0);

    x86_put(s, X86_RSP, s->in->stack_width, offset_by(s, frame, 1, 0));
    x86_put(s, X86_RBP, x86_width(s), outer);
}
