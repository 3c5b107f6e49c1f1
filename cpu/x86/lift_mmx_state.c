/* The x87's registers, lent to MMX. In X86_MODE_MMX they are plain slots, all valid, with TOP at 0. */
#include "cpu/x86/lift.h"
#include "cpu/x86/x87.h"

static uint64_t await_x87(Cpu *cpu, uint64_t empties, uint64_t b, uint64_t c)
{
    ExtendedUnit *unit = &((X86Cpu *)cpu)->x87;

    (void)b, (void)c;
    x87_wait((X86Cpu *)cpu);
    if (empties)
        unit->top = unit->valid = 0;
    x87_note_tags(cpu);
    return 0;
}

static const IrHelper helper = {"await_x87", await_x87};

void x86_before_mmx(X86Lift *s)
{
    if (!(s->lifter->mode & X86_MODE_MMX))
        ir_call_sparing(s->ir, &helper, ir_const(s->ir, 0));
}

void x86_after_mmx(X86Lift *s)
{
    if (s->lifter->ended || s->lifter->mode & X86_MODE_MMX)
        return;
    ir_put(s->ir, IR_I64, X86_SLOT(x87.top), ir_const(s->ir, 0));
    ir_put(s->ir, IR_I64, X86_SLOT(x87.valid), ir_const(s->ir, 0xff));
    if (s->lifter->cpu->checker)
        ir_put(s->ir, IR_I64, X86_SLOT(x87_filled), ir_const(s->ir, 0xff));
    s->lifter->mode |= X86_MODE_MMX;
}

void x86_lift_emms(X86Lift *s)
{
    ir_call_sparing(s->ir, &helper, ir_const(s->ir, 1));
    s->lifter->mode &= ~(uint32_t)X86_MODE_MMX;
}
