/* Finds the ifs and loops of a kernel. Their shape is checked, so that the depth of the stack is known everywhere, and
 * so is the place where each lane that is switched off will come back. */
#include <stdlib.h>

#include "cpu/r600/steps.h"

enum { MOST_SLOTS = 1 << 16 };

typedef struct {
    R600Plan *plan;
    const uint8_t *code;
    const R600Chip *chip;
    R600Cf cf;
    uint32_t cf_slot;
    R600Step *scope;
    unsigned depth, loops;
    R600CfOp awaited; /* the next instruction, within the head of an if */
} Outline;

static R600Step *add_mark(Outline *o)
{
    R600Step *step = o->plan->end++;

    *step = (R600Step){STEP_MARK,         .cf_offset = o->cf_slot * R600_SLOT_SIZE,
                       .cf = o->cf,       .depth = o->depth,
                       .loops = o->loops, .scope = o->scope};
    return step;
}

/* Fails outside the program, and at a slot that another step has. */
static R600Step *add_step(Outline *o, StepKind kind, size_t slot)
{
    if (slot >= o->plan->slot_count || o->plan->step_at[slot])
        return NULL;

    R600Step *step = add_mark(o);
    step->kind = kind;
    step->offset = (uint32_t)(slot * R600_SLOT_SIZE);
    o->plan->step_at[slot] = (uint32_t)(step - o->plan->steps);
    return step;
}

/* Ends an arm of an if, whose other lanes go on at the next step. */
static void close_arm(Outline *o)
{
    o->scope->target = o->scope->rejoin = o->plan->end;
    o->scope = o->scope->scope;
}

static void open_second_arm(Outline *o, R600Step *divider)
{
    o->scope->second_arm = divider;
    close_arm(o);
    divider->is_diverted = true;
    divider->scope = o->scope;
    o->scope = divider;
}

/* Predicated groups are the arms of an if. */
static void change_predicate(Outline *o, unsigned from, unsigned to)
{
    if (from == to)
        return;
    if (from && to && !o->scope->is_diverted) {
        open_second_arm(o, add_mark(o));
        return;
    }
    if (from)
        close_arm(o);
    if (to)
        o->scope = add_mark(o);
}

static bool changes_active_lanes(const ClauseGroup *at)
{
    FOR_EACH_ALU (alu, &at->group)
        if (alu->update_exec)
            return true;
    return false;
}

static bool add_groups(Outline *o, const uint8_t *bytes, size_t size)
{
    ClauseGroup at = {o->chip, .windows = {o->cf.kcache[0], o->cf.kcache[1]}};
    unsigned before = R600_PRED_ALWAYS;

    for (clause_open(&at, bytes, size); at.offset < size; at = clause_next(&at, bytes, size)) {
        unsigned pred_sel = clause_predicate(&at);

        /* PV holds a result in the lanes that fail a predicate, too. */
        if (clause_judge(&at) != LEGAL || at.is_uneven || (changes_active_lanes(&at) && o->awaited != R600_CF_JUMP) ||
            (before && pred_sel != before && clause_reads(&at, R600_SRC_PV, R600_SRC_PS)))
            return false;
        change_predicate(o, before, pred_sel);
        before = pred_sel;

        R600Step *step = add_step(o, STEP_GROUP, o->cf.address + at.offset / R600_SLOT_SIZE);
        if (!step)
            return false;
        step->at = at;
        step->pred_sel = pred_sel;
        if (!r600_describe_group(step))
            return false;
    }
    change_predicate(o, before, R600_PRED_ALWAYS);
    return true;
}

static bool add_fetches(Outline *o, const uint8_t *bytes, size_t size)
{
    for (size_t offset = 0; offset < size; offset += R600_FETCH_SIZE) {
        R600Step *step = add_step(o, STEP_FETCH, o->cf.address + offset / R600_SLOT_SIZE);
        R600Fetch fetch = r600_decode_fetch(bytes + offset, o->chip->generation);

        if (!step || !r600_describe_fetch(step, &fetch))
            return false;
    }
    return true;
}

static bool add_clause(Outline *o, R600Step *step)
{
    size_t size = r600_clause_size(&o->cf);

    step->kind = STEP_OPEN;
    if (!size || o->cf_slot >= R600_MODE_CLAUSE || o->cf.address + size / R600_SLOT_SIZE > o->plan->slot_count)
        return false;
    return (r600_cf_form(&o->cf) == R600_FORM_ALU ? add_groups : add_fetches)(
        o, o->code + (size_t)o->cf.address * R600_SLOT_SIZE, size);
}

static bool is_in(const Outline *o, R600CfOp opener)
{
    return o->scope->kind == STEP_CONTROL && o->scope->cf.op == opener;
}

/* Whether the instruction goes to that slot when it is taken, and pops so many masks. */
static bool leads_to(const R600Step *step, uint32_t slot, unsigned pop_count)
{
    return step->cf.address == slot && step->cf.pop_count == pop_count;
}

static bool close_if(Outline *o)
{
    if ((!is_in(o, R600_CF_JUMP) && !is_in(o, R600_CF_ELSE)) || !leads_to(o->scope, o->cf_slot + 1, 1))
        return false;
    close_arm(o);
    o->depth--;
    return true;
}

static bool close_loop(Outline *o, R600Step *end)
{
    R600Step *start = o->scope;

    if (!is_in(o, R600_CF_LOOP_START_DX10) || o->cf.address != start->offset / R600_SLOT_SIZE + 1 ||
        start->cf.address != o->cf_slot + 1)
        return false;
    for (R600Step *step = start; step < end; step++) {
        if (step->kind != STEP_CONTROL || step->cf.op != R600_CF_LOOP_BREAK || step->target)
            continue;
        if (step->cf.address != o->cf_slot)
            return false;
        step->target = end + 1;
    }
    end->is_diverted = true;
    end->target = start + 1;
    start->rejoin = end + 1;
    o->scope = start->scope;
    o->depth--;
    o->loops--;
    return true;
}

static bool add_instruction(Outline *o, R600Step *step)
{
    R600CfOp op = o->cf.op, awaited = o->awaited;

    if (o->cf.cond != R600_COND_ACTIVE || (awaited ? op != awaited : op == R600_CF_JUMP))
        return false;
    o->awaited = R600_CF_INVALID;
    switch (op) {
    case R600_CF_PUSH:
        o->depth++;
        o->awaited = R600_CF_ALU;
        return true;
    case R600_CF_ALU_PUSH_BEFORE:
        o->depth++;
        o->awaited = R600_CF_JUMP;
        return add_clause(o, step);
    case R600_CF_ALU: o->awaited = awaited ? R600_CF_JUMP : R600_CF_INVALID; return add_clause(o, step);
    case R600_CF_ALU_POP_AFTER: return add_clause(o, step) && close_if(o);
    case R600_CF_TEX:
    case R600_CF_VTX: return add_clause(o, step);
    case R600_CF_MEM_RAT:
    case R600_CF_MEM_RAT_CACHELESS: step->kind = STEP_EXPORT; return r600_describe_store(step, o->chip);
    case R600_CF_JUMP: o->scope = step; return true;
    case R600_CF_ELSE:
        if (!is_in(o, R600_CF_JUMP) || !leads_to(o->scope, o->cf_slot, 0))
            return false;
        open_second_arm(o, step);
        return true;
    case R600_CF_POP: return o->cf.pop_count == 1 && close_if(o);
    case R600_CF_LOOP_START_DX10:
        o->depth++;
        o->loops++;
        o->scope = step;
        return true;
    case R600_CF_LOOP_BREAK: step->is_diverted = true; return o->loops;
    case R600_CF_LOOP_END: return close_loop(o, step);
    default: return op == R600_CF_NOP || op == R600_CF_END || op == R600_CF_WAIT_ACK;
    }
}

/* The end leads to the start, since the next wavefront finds the registers as this one leaves them. */
static bool add_program(Outline *o)
{
    R600Step *start = o->scope = add_mark(o);

    for (; !r600_cf_ends_program(&o->cf); o->cf_slot++) {
        if (o->cf_slot == o->plan->slot_count || o->depth == R600_LOOP_DEPTH)
            return false;
        o->cf = r600_decode_cf(o->code + (size_t)o->cf_slot * R600_SLOT_SIZE, o->chip->generation);

        R600Step *step = add_step(o, STEP_CONTROL, o->cf_slot);
        if (!step || !add_instruction(o, step) || (o->cf.end_of_program && step->kind == STEP_CONTROL && step->depth))
            return false;
    }
    start->rejoin = add_mark(o);
    start->rejoin->is_diverted = true;
    start->rejoin->target = start;
    return !o->depth;
}

R600Plan *r600_outline(const uint8_t *code, size_t size, const R600Chip *chip)
{
    size_t slots = size / R600_SLOT_SIZE, most_steps = 2 * slots + 2; /* a mark may come before each instruction */
    R600Plan *plan =
        slots > MOST_SLOTS ? NULL : calloc(1, sizeof *plan + most_steps * sizeof(R600Step) + slots * sizeof(uint32_t));

    if (!plan)
        return NULL;
    plan->slot_count = slots;
    plan->step_at = (uint32_t *)&plan->steps[most_steps];
    plan->end = plan->steps;
    if (add_program(&(Outline){plan, code, .chip = chip}))
        return plan;
    free(plan);
    return NULL;
}
