/* A stretch is a run of ALU groups that the lifter makes one loop over the slices of a wavefront. Within a turn, values
 * pass from group to group in the host's registers. Whatever can fault or needs C is done for the first group only,
 * before the loop, so no stop ever falls between the groups. */
#pragma once

#include "cpu/r600/clause.h"
#include "cpu/r600/lift.h"

enum { STRETCH_SLOTS = 40, STRETCH_CONSTANTS = 16, GROUP_CONSTANTS = 3 * R600_SLOTS };

typedef struct {
    R600Lifter *l;
    Ir *ir;
    IrRef file;
    IrRef mask;     /* the lanes that the loop is for */
    bool has_lanes; /* that is known not to be 0 */
    struct {
        uint32_t address;
        IrRef value;
    } constants[STRETCH_CONSTANTS + GROUP_CONSTANTS];
    unsigned constant_count;

    /* Within the open loop */
    IrRef first_lane, slice, off_lanes;
    IrRef values[R600_ROWS], stores[R600_ROWS];
} Stretch;

static inline bool stretch_is_full(const Stretch *s)
{
    return s->ir->bits[s->mask].ones == UINT64_MAX;
}

/* stretch.c */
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

/* Leaves a row as it was, unless the loop has had to read it back. */
void stretch_drop(Stretch *s, unsigned row);
/* The value in the lanes of Stretch.mask, and in the others what is at that place. */
IrRef stretch_merge(Stretch *s, IrRef index, size_t offset, IrRef value);
/* Of the lanes of Stretch.mask, only these stay active once the clause ends. */
void stretch_narrow(Stretch *s, IrRef staying);

IrRef stretch_modify(Ir *ir, const R600Source *source, IrRef value);
/* Before any loop that reads the group's sources. */
void stretch_load_constants(Stretch *s, const ClauseGroup *at);
/* With its modifiers. */
IrRef stretch_source(Stretch *s, const ClauseGroup *at, const R600Alu *alu, unsigned index);

/* lift_calls.c: the parts of a group that are done in C, before and after the loop. */
bool r600_calls_before(const Stretch *s, const ClauseGroup *at);
void r600_lift_calls_before(Stretch *s, const ClauseGroup *at);
void r600_lift_calls_after(Stretch *s, const ClauseGroup *at);
/* The active lanes that the predicate lets an instruction run in, as things stand in the slots. */
IrRef r600_executing(Ir *ir, unsigned pred_sel);
