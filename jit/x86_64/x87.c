/* 80-bit floats on the host's x87. Its stack is used as a flat file: TOP is the same between any two operations, st0 to
 * st6 are allocated, and st7 stays empty so that an operation can push one value. */
#include "jit/x86_64/emitter.h"

static X86Operand st(int index)
{
    return (X86Operand){ZYDIS_OPERAND_TYPE_REGISTER, .reg = (uint16_t)(ZYDIS_REGISTER_ST0 + index)};
}

/* `depth` is how many values have been pushed. The scratch register is a place in the frame. */
static X86Operand extended_at(const Emitter *e, Place place, int depth)
{
    if (place.kind == IN_REGISTER && place.index == host_scratch[CLASS_EXTENDED])
        place = (Place){IN_SPILL, IR_F80, OPERAND_SPILL, 0};
    return place.kind == IN_REGISTER ? st(place.index - FIRST_EXTENDED_REGISTER + depth) : operand_at(e, place, 10);
}

void copy_extended(Emitter *e, Place to, Place from)
{
    if (to.kind == from.kind && to.index == from.index)
        return;
    ASM(&e->as, FLD, extended_at(e, from, 0));
    ASM(&e->as, FSTP, extended_at(e, to, 1));
}

void load_extended(Emitter *e, int result, X86Operand address)
{
    ASM(&e->as, FLD, address);
    ASM(&e->as, FSTP, extended_at(e, register_place(result, IR_F80), 1));
}

/* A fault here finds one value pushed. */
void store_extended(Emitter *e, X86Operand address, int value)
{
    ASM(&e->as, FLD, extended_at(e, register_place(value, IR_F80), 0));
    ASM(&e->as, FSTP, address);
}

void emit_extended(Emitter *e, const IrOp *op)
{
    (void)e, (void)op;
    __builtin_trap(); /* no guest uses 80-bit floats yet */
}
