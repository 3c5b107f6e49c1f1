/* Finds what kind of instruction is at the pc. */
#include "cpu/r600/lift.h"

#include "cpu/r600/steps.h"

/* No guest can write its code, so there is none to compare as it runs. */
void r600_begin(R600Lifter *l, size_t size)
{
    l->lifter->saw_volatile = false;
    lift_begin(l->lifter, NULL, size);
}

void r600_refuse(R600Lifter *l, R600Illegal why)
{
    lift_trap(l->lifter, R600_TRAP_ILLEGAL, ir_const(l->ir, why));
}

void r600_call(R600Lifter *l, const IrHelper *helper, IrRef mask, uint64_t operation, IrRef third)
{
    ir_call(l->ir, IR_NOTIFY, helper, mask, ir_const(l->ir, operation), third ? third : ir_const(l->ir, 0));
}

void r600_follow_plan(R600Lifter *l)
{
    PUT(l->ir, depth, ir_const(l->ir, l->step->depth));
    PUT(l->ir, loop, ir_const(l->ir, l->step->loops));
}

/* Each block is one run or one CF instruction. A planned kernel's code is only ever forgotten whole, so a block need
 * name no more of it than its own start. */
static void lift_planned(R600Lifter *l)
{
    Lifter *lifter = l->lifter;
    const R600Plan *plan = ((const R600Cpu *)lifter->cpu)->plan;

    l->is_alone = !plan->has_barriers;
    l->cf = l->step->cf;
    if (l->step->kind == STEP_CONTROL || lifter->mode == R600_MODE_ENDING) {
        r600_follow_plan(l);
        r600_lift_control(l);
    } else {
        r600_lift_run(l);
    }
    if (!lifter->ended)
        lift_end(lifter, ir_const(l->ir, lifter->mode));
    lifter->end = lifter->start + R600_SLOT_SIZE;
}

void r600_lift(Lifter *lifter)
{
    R600Lifter l = {lifter,
                    lifter->ir,
                    r600_chip(lifter->cpu),
                    r600_program_start(lifter->cpu, lifter->pc),
                    .cf_address = lifter->pc,
                    .step = r600_step_at(lifter->cpu, lifter->pc)};
    unsigned clause = lifter->mode & R600_MODE_CLAUSE;
    uint8_t bytes[R600_SLOT_SIZE];

    if (l.step) {
        lift_planned(&l);
        return;
    }
    if (clause)
        l.cf_address = l.program + (clause - 1ULL) * R600_SLOT_SIZE;
    if (!lift_peek(lifter, l.cf_address, bytes, sizeof bytes)) {
        r600_begin(&l, sizeof bytes);
        lift_trap(lifter, TRAP_FETCH, ir_const(l.ir, l.cf_address));
        return;
    }
    l.cf = r600_decode_cf(bytes, l.chip->generation);
    if (!clause) {
        r600_lift_control(&l);
        return;
    }
    /* An ALU_EXT may come just before it. */
    lifter->context = (CodeRange){l.cf_address - (clause > 1 ? R600_SLOT_SIZE : 0), l.cf_address + R600_SLOT_SIZE};
    if (lifter->pc - clause_start(&l) >= r600_clause_size(&l.cf)) {
        r600_begin(&l, R600_SLOT_SIZE);
        r600_refuse(&l, R600_ILLEGAL_PLACE);
    } else if (r600_cf_form(&l.cf) == R600_FORM_ALU) {
        r600_lift_groups(&l);
    } else {
        r600_lift_fetch(&l);
    }
}
