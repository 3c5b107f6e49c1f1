/* A stretch is a run of ALU groups that the lifter makes one loop over the slices of a wavefront. Within a turn, values
 * pass from group to group in the host's registers. Whatever can fault or needs C is done for the first group only,
 * before the loop, so no stop ever falls between the groups. */
#pragma once

#include "cpu/r600/lift.h"
#include "cpu/r600/lift_alu.h"

enum { STRETCH_SLOTS = 40, STRETCH_CONSTANTS = 16, GROUP_CONSTANTS = 3 * R600_SLOTS };

/* A group, with what the groups before it in its clause have left. */
typedef struct {
    R600Group group;
    unsigned offset;   /* in the clause */
    unsigned produced; /* a bit for each slot that has a PV or PS */
    unsigned pushed[2], popped[2];
} ClauseGroup;

typedef enum {
    OPERAND_ILLEGAL,
    OPERAND_ROW,
    OPERAND_BITS,
    OPERAND_CONSTANT, /* value: its address */
    OPERAND_PARAMETER,
    OPERAND_INDIRECT_GPR,
    OPERAND_INDIRECT_CONSTANT,
} OperandKind;

typedef struct {
    OperandKind kind;
    uint32_t value;
    R600Indirect indirect;
    bool by_loop_index, by_loop_line; /* aL, or its multiple of 16, is added to an indirect one */
} Operand;

typedef struct {
    R600Lifter *l;
    Ir *ir;
    R600Kcache windows[4];
    IrRef file;
    IrRef mask; /* the lanes that the loop is for */
    struct {
        uint32_t address;
        IrRef value;
    } constants[STRETCH_CONSTANTS + GROUP_CONSTANTS];
    unsigned constant_count;

    /* Within the open loop */
    IrRef first_lane, slice, off_lanes;
    IrRef values[R600_ROWS], stores[R600_ROWS];
} Stretch;

static inline unsigned stage_row(const R600Alu *alu, unsigned stage)
{
    return R600_ROW_STAGE + alu->slot * R600_STAGES + stage;
}

static inline unsigned queue_row(unsigned queue, unsigned position)
{
    return R600_ROW_QUEUES + queue * R600_QUEUE_DEPTH + position % R600_QUEUE_DEPTH;
}

static inline bool is_indirect(Operand operand)
{
    return operand.kind == OPERAND_INDIRECT_GPR || operand.kind == OPERAND_INDIRECT_CONSTANT;
}

static inline bool writes_indirectly(const R600Alu *alu)
{
    return alu->write && alu->dst_rel && alu->op != R600_ALU_NOP && alu->op != R600_ALU_GROUP_BARRIER;
}

/* The row of the AR that it loads, or 0. */
static inline unsigned address_row(const R600Lifter *l, const R600Alu *alu)
{
    if (alu->op != R600_ALU_MOVA && alu->op != R600_ALU_MOVA_FLOOR && alu->op != R600_ALU_MOVA_INT)
        return 0;
    return R600_ROW_AR + (l->chip->generation < R600_GEN_EVERGREEN ? alu->dst_chan : 0);
}

#define FOR_EACH_ALU(each, at) \
    for (const R600Alu *each = (at)->group.alu; (each) < &(at)->group.alu[(at)->group.count]; (each)++)

/* stretch.c */
/* The group's first instruction that has the same result as this one. Cayman repeats many operations. */
const R600Alu *stretch_first_like(const Stretch *s, const ClauseGroup *at, const R600Alu *alu);
void stretch_open_loop(Stretch *s);
/* Gives a mask of the lanes in which the vector, if there is one, was negative. */
IrRef stretch_close_loop(Stretch *s, IrRef signs);
/* The slice's lanes of a mask, as signs. */
IrRef stretch_spread(Stretch *s, IrRef mask);
IrRef stretch_read(Stretch *s, unsigned row);
/* Changes the lanes of Stretch.mask. */
void stretch_write(Stretch *s, unsigned row, IrRef value);
/* Changes the others too, in a row where they do not matter. */
void stretch_stage(Stretch *s, unsigned row, IrRef value);

Operand stretch_operand(const Stretch *s, const ClauseGroup *at, const R600Alu *alu, unsigned index);
Operand stretch_indirect_gpr(const R600Alu *alu, unsigned gpr, unsigned component);
/* Before any loop that reads the group's sources. */
void stretch_load_constants(Stretch *s, const ClauseGroup *at);
/* With its modifiers. */
IrRef stretch_source(Stretch *s, const ClauseGroup *at, const R600Alu *alu, unsigned index);

/* lift_calls.c: the parts of a group that are done in C, before and after the loop. */
bool r600_has_lds_op(R600LdsOp op);
bool r600_calls_before(const Stretch *s, const ClauseGroup *at);
void r600_lift_calls_before(Stretch *s, const ClauseGroup *at);
void r600_lift_calls_after(Stretch *s, const ClauseGroup *at);
/* The active lanes that the predicate lets an instruction run in, as things stand in the slots. */
IrRef r600_executing(Ir *ir, unsigned pred_sel);
