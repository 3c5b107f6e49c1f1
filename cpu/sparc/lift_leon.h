/* What the files that lift LEON's own instructions share. */
#pragma once

#include "cpu/sparc/leon.h"
#include "cpu/sparc/lift.h"

#define LEON_SLOT(field) ((IrSlot)offsetof(LeonCpu, field))
#define LEON_GET(s, field) ir_get((s)->ir, IR_I64, LEON_SLOT(field))
#define LEON_PUT(s, field, value) ir_put((s)->ir, IR_I64, LEON_SLOT(field), value)

typedef struct {
    SparcLift s;
    Verdict verdict;
} LeonLift;

static inline bool leon_is_alone(const SparcLift *s)
{
    return ((const LeonLift *)s)->verdict == VERDICT_ALONE;
}

static inline IrRef leon_has_bits(Ir *ir, IrRef value, uint64_t bits)
{
    return ir_cmp_imm(ir, COND_NE, ir_op_imm(ir, IR_AND, value, bits), 0);
}

static inline IrRef leon_lacks_bits(Ir *ir, IrRef value, uint64_t bits)
{
    return ir_cmp_imm(ir, COND_EQ, ir_op_imm(ir, IR_AND, value, bits), 0);
}

/* Makes the instruction start again, alone, if the condition holds. */
static inline void leon_need_alone(SparcLift *s, IrRef condition)
{
    if (!leon_is_alone(s))
        ir_trap_if(s->ir, condition, LEON_TRAP_ALONE, IR_NONE);
}

/* lift_leon_state.c */
void leon_lift_read_state(SparcLift *s);
void leon_lift_write_state(SparcLift *s);
/* Whether the instruction, as a write to the PSR, would change CWP or EF. */
IrRef leon_would_switch(SparcLift *s);
/* Whether this value of LeonCpu.psr lets an interrupt in. */
IrRef leon_lets_interrupt_in(SparcLift *s, IrRef psr);

/* lift_leon_bus.c: sets SparcLift.access. */
void leon_choose_access(LeonLift *l);
