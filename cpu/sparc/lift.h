/* What the routines that lift SPARC instructions share. insns.def names the routine for each instruction. */
#pragma once

#include "cpu/ir/lifter.h"
#include "cpu/sparc/sparc.h"

#define SLOT(field) ((IrSlot)offsetof(SparcCpu, field))

/* One instruction on its way to IR. */
typedef struct {
    Lifter *lifter;
    Ir *ir;
    SparcInsn in;
    uint32_t word;
    IrRef next_mode; /* set by an instruction whose effect on the mode is known only at run time */
    bool moved;      /* it has set the lifter's pc itself */
} SparcLift;

IrRef sparc_read(SparcLift *s, unsigned number);
void sparc_write(SparcLift *s, unsigned number, IrRef value);
/* rs2 or the immediate. */
IrRef sparc_operand2(SparcLift *s);
/* Whether the instruction's cond holds for its cc, which may be an fcc; whether its rcond holds for rs1. */
IrRef sparc_condition(SparcLift *s);
IrRef sparc_register_condition(SparcLift *s);
void sparc_lift_illegal(SparcLift *s);

/* The FPU, in lift_float.c. An IR_F32 or IR_F64 register; a write also marks FPRS. */
IrRef sparc_read_float(SparcLift *s, IrType type, unsigned number);
void sparc_write_float(SparcLift *s, IrType type, unsigned number, IrRef value);
/* The whole FSR; a write of all that `ldx %fsr` writes or, unless `wide`, of what `ld %fsr` does; a write of GSR. */
IrRef sparc_read_fsr(SparcLift *s);
void sparc_write_fsr(SparcLift *s, IrRef value, bool wide);
void sparc_write_gsr(SparcLift *s, IrRef value);
