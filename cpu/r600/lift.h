/* What the files of R600's lifter share. */
#pragma once

#include "cpu/ir/lifter.h"
#include "cpu/r600/helpers.h"

typedef struct {
    Lifter *lifter;
    Ir *ir;
    const R600Chip *chip;
    uint64_t program, cf_address;
    R600Cf cf;                   /* the instruction at the pc, or the one whose clause that is in */
    const struct R600Step *step; /* of the instruction at the pc, if there is a plan */
    bool is_alone;               /* the plan has one wavefront run at a time */
} R600Lifter;

#define CONTROL_SLOT(field) offsetof(R600Cpu, now.field)
#define GET(ir, field) ir_get(ir, IR_I64, CONTROL_SLOT(field))
#define PUT(ir, field, value) ir_put(ir, IR_I64, CONTROL_SLOT(field), value)
#define WAVEFRONT(field) (offsetof(R600Cpu, wavefronts) + offsetof(R600Wavefront, field))

static inline IrRef ir_not(Ir *ir, IrRef a)
{
    return ir_op_imm(ir, IR_XOR, a, UINT64_MAX);
}

static inline IrRef ir_and_not(Ir *ir, IrRef a, IrRef b)
{
    return ir_op(ir, IR_AND, a, ir_not(ir, b));
}

static inline IrRef current_wavefront(const R600Lifter *l)
{
    return l->is_alone ? ir_const(l->ir, 0) : ir_read(l->ir, IR_I64, IR_NONE, offsetof(R600Cpu, wavefront));
}

static inline IrRef current_file(const R600Lifter *l)
{
    return l->is_alone ? ir_const(l->ir, 0) : ir_read(l->ir, IR_I64, IR_NONE, offsetof(R600Cpu, file));
}

static inline uint64_t clause_start(const R600Lifter *l)
{
    return l->program + (uint64_t)l->cf.address * R600_SLOT_SIZE;
}

static inline void r600_branch(R600Lifter *l, IrRef condition, uint64_t pc, uint32_t mode)
{
    ir_emit(l->ir, (IrOp){.code = IR_BRANCH, .args = {condition, ir_const(l->ir, pc)}, .aux = mode});
}

static inline bool r600_is_followed(const R600Lifter *l)
{
    return l->lifter->cpu->findings && !(l->lifter->cpu->features & R600_FEATURE_LAUNCHED);
}

/* lift.c */
void r600_lift(Lifter *lifter);
/* Starts the instruction at the pc. */
void r600_begin(R600Lifter *l, size_t size);
/* Tells the builder what the plan knows of the stack. */
void r600_follow_plan(R600Lifter *l);
void r600_refuse(R600Lifter *l, R600Illegal why);
void r600_call(R600Lifter *l, const IrHelper *helper, IrRef mask, uint64_t operation, IrRef third);

/* lift_control.c */
void r600_lift_control(R600Lifter *l);
/* Moves the pc past the CF instruction. */
void r600_go_on(R600Lifter *l);
/* These do what a clause's CF instruction does before it, and after one of ALU groups. The second goes on. */
void r600_open_clause(R600Lifter *l);
void r600_close_clause(R600Lifter *l);
/* Ends the block by handing over to the next wavefront. This one will resume at the pc. */
void r600_yield(R600Lifter *l);
void r600_kill(Ir *ir, IrRef lanes);
IrRef r600_loop_index(const R600Lifter *l);

/* lift_transfer.c */
void r600_lift_fetch(R600Lifter *l);
void r600_lift_export(R600Lifter *l);

/* lift_clause.c */
void r600_lift_groups(R600Lifter *l);

/* lift_run.c */
void r600_lift_run(R600Lifter *l);
