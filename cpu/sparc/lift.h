/* What the routines that lift SPARC instructions share. insns.def names the routine for each instruction. */
#pragma once

#include "cpu/ir/lifter.h"
#include "cpu/sparc/sparc.h"

#define SLOT(field) ((IrSlot)offsetof(SparcCpu, field))

/* One instruction on its way to IR. */
typedef struct SparcLift {
    Lifter *lifter;
    Ir *ir;
    SparcInsn in;
    uint32_t word;
    IrRef next_mode; /* set by an instruction whose effect on the mode is known only at run time */
    bool moved;      /* it has set the lifter's pc itself */
    /* If set, it emits a load, store or exchange in place of ir_emit. */
    IrRef (*access)(struct SparcLift *s, IrOp access);
} SparcLift;

#define INSN(id, mnemonic, opcode, operands, feature, routine) void routine(SparcLift *s);
#include "decode/sparc/insns.def"
#undef INSN

static inline bool sparc_is_v9(const SparcLift *s)
{
    return s->lifter->cpu->features & SPARC_V9;
}

/* The field that tells most instructions apart. Its bits have meanings that whole families share. */
static inline unsigned sparc_op3(const SparcLift *s)
{
    return s->word >> 19 & 0x3f;
}

static inline IrSlot sparc_register_slot(unsigned number)
{
    return number < SPARC_O0 ? SLOT(g) + 8 * number : IR_BANKED + number - SPARC_O0;
}

/* sparc_wrap, as IR. */
static inline IrRef sparc_lift_wrap(SparcLift *s, IrRef address)
{
    return ir_op_imm(s->ir, IR_AND, address, sparc_wrap(s->lifter->cpu, UINT64_MAX));
}

IrRef sparc_read(SparcLift *s, unsigned number);
void sparc_write(SparcLift *s, unsigned number, IrRef value);
/* rs2 or the immediate. */
IrRef sparc_operand2(SparcLift *s);
/* Whether the instruction's cond holds for its cc, which may be an fcc; whether its rcond holds for rs1. */
IrRef sparc_condition(SparcLift *s);
IrRef sparc_register_condition(SparcLift *s);
/* The instruction at this distance from the one at hand, as a hint. */
SparcInsn sparc_peek(SparcLift *s, int64_t distance);
/* What a delayed transfer probably is: IR_CALL, IR_RETURN or IR_JUMP. */
IrCode sparc_transfer_code(const SparcInsn *transfer, const SparcInsn *slot);
/* rs1 plus the second operand. */
IrRef sparc_sum(SparcLift *s);
/* What restore and return do to the windows. */
void sparc_lift_restore(SparcLift *s);
/* Guest.lift */
void sparc_lift(Lifter *lifter);
/* Its three steps. The first fails if it has ended the block with a trap. */
bool sparc_fetch(SparcLift *s);
void sparc_lift_row(SparcLift *s);
void sparc_advance(SparcLift *s);

/* The FPU, in lift_fpu_state.c. An IR_F32 or IR_F64 register; a write also marks FPRS. */
IrRef sparc_read_float(SparcLift *s, IrType type, unsigned number);
void sparc_write_float(SparcLift *s, IrType type, unsigned number, IrRef value);
/* Sets FPRS.FEF, as Linux does at the first use of the FPU, and the bits `dirty`. An instruction that writes none of
 * the FPU's registers, such as a store or a branch, calls this itself, after all that can stop. */
void sparc_use_fpu(SparcLift *s, unsigned dirty);
/* Returns whether the instruction names a quad register that is not a multiple of 4, and then it traps. */
bool sparc_trap_misaligned_quad(SparcLift *s);
/* The whole FSR; and what must follow the store of that value, which clears ftt. */
IrRef sparc_read_fsr(SparcLift *s);
void sparc_stored_fsr(SparcLift *s, IrRef fsr);
/* A write of all that `ldx %fsr` or `ldx %efsr` writes or, unless `wide`, of what `ld %fsr` does; a write of GSR. */
void sparc_write_fsr(SparcLift *s, IrRef value, bool wide);
void sparc_write_gsr(SparcLift *s, IrRef value);

static inline unsigned sparc_dirty_bit(unsigned number)
{
    return number < 32 ? SPARC_FPRS_DL : SPARC_FPRS_DU;
}
