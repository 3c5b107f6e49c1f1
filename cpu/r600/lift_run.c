/* How far a run goes, and the tests that choose its form. Each test is a block that leaves its verdict in the mode. */
#include "cpu/r600/run.h"

enum { RUN_OPS = 1200, RUN_ORIGINS = 12 /* each is held through the loop */, SURELY_SHORT = 2 /* steps */ };

/* In the mode, which needs no clause under a plan. The first five say which lanes run. */
enum { UNTESTED, NOT_ALL, ALL, SOME, NONE, WHICH_LANES = 7, IN_WINDOWS = 8, BY_CALLS = 16 };

static bool is_direct(const R600Step *step, unsigned mode)
{
    const Access *access = &step->access;

    /* Lanes that are off cannot store what they found, since another thread may own those words. */
    return access->is_direct && !(mode & BY_CALLS) &&
           !(access->is_store && !access->is_local && (mode & WHICH_LANES) == SOME);
}

static bool needs_call(const Run *run, const R600Step *step, unsigned mode)
{
    return (mode & WHICH_LANES) != NONE && !is_direct(step, mode) &&
           (step->kind == STEP_GROUP ? r600_calls_before(&run->s, &step->at) : step->kind != STEP_OPEN);
}

/* Whether the same lanes run the next step. */
static bool goes_straight_on(const R600Step *step)
{
    return step[1].kind >= STEP_OPEN && step[1].scope == step->scope && !step->decides &&
           !clause_has(&step->at, R600_ALU_GROUP_BARRIER);
}

/* One slice does all of a loop before the next starts, so a store shares its run with no other access to its memory. */
static void choose_steps(Run *run, unsigned mode)
{
    bool has_access[2] = {false}, has_store[2] = {false};
    unsigned operations = 0, origins = 0;
    const R600Step *step = run->first;

    run->is_called = needs_call(run, step, mode);
    do {
        const Access *access = &step->access;

        operations += step->operation_count;
        if (step > run->first && (operations > RUN_OPERATIONS || needs_call(run, step, mode)))
            break;
        if (is_direct(step, mode)) {
            origins += !access->is_local;
            if (origins > RUN_ORIGINS || (access->is_store ? has_access : has_store)[access->is_local])
                break;
            has_access[access->is_local] = true;
            has_store[access->is_local] = access->is_store;
        }
    } while (goes_straight_on(step++) && step - run->first < RUN_STEPS && run->s.l->lifter->may_fuse);
    run->end = step;
}

static void start_block(Run *run, unsigned mode)
{
    R600Lifter *l = run->s.l;
    Ir *ir = l->ir;

    r600_follow_plan(l);
    if ((mode & WHICH_LANES) == ALL) /* as it is already, but now the builder knows */
        PUT(ir, active, ir_const(ir, UINT64_MAX));
    run->s.has_lanes = (mode & WHICH_LANES) == SOME;
    run->s.file = current_file(l);
    run->s.mask = (mode & WHICH_LANES) == ALL ? GET(ir, active) : r600_executing(ir, run->first->pred_sel);
}

/* Shortens the run until its IR fits in a block, of which it is the only content. */
static void fit(Run *run, unsigned mode)
{
    Ir *ir = run->s.ir;

    while (run->end - run->first > SURELY_SHORT) {
        run_compute(run);

        bool fits = ir->count < RUN_OPS;
        ir_reset(ir, ir->bank_slots);
        start_block(run, mode);
        if (fits)
            return;
        run->end -= (run->end - run->first) / 3;
    }
}

static bool has_direct_access(const Run *run)
{
    for (const R600Step *step = run->first + run->is_called; step < run->end; step++)
        if (step->access.is_direct)
            return true;
    return false;
}

static void fork_mode(R600Lifter *l, IrRef condition, unsigned then, unsigned otherwise)
{
    r600_branch(l, condition, l->lifter->pc, then);
    lift_end(l->lifter, ir_const(l->ir, otherwise));
}

static void call_first_step(Run *run)
{
    const R600Step *step = run->first;
    Stretch *s = &run->s;

    if (step->access.is_direct) {
        run_widen_sources(run);
        direct_aim(s, step);
    }
    if (step->kind == STEP_GROUP)
        r600_lift_calls_before(s, &step->at);
    else
        r600_call(s->l, step->helper, s->mask, step->word, ir_const(s->ir, step->registers));
}

static void decide(Stretch *s, const R600Step *step, IrRef passing)
{
    FOR_EACH_ALU (alu, &step->at.group) {
        if (alu->update_pred)
            PUT(s->ir, predicate, passing);
        if (alu->update_exec)
            stretch_narrow(s, passing);
    }
}

/* Does what the step does to the masks, and moves the pc past it. */
static void pass_step(R600Lifter *l, const R600Step *step)
{
    Lifter *lifter = l->lifter;

    l->cf = step->cf;
    l->cf_address = l->program + step->cf_offset;
    lifter->mode = 0;
    if (step->kind == STEP_OPEN) {
        r600_open_clause(l);
        lifter->pc = clause_start(l);
    } else if (step->kind == STEP_EXPORT) {
        r600_go_on(l);
    } else {
        lifter->pc += step->kind == STEP_GROUP ? step->at.group.size : R600_FETCH_SIZE;
        if (lifter->pc - clause_start(l) >= r600_clause_size(&l->cf))
            (step->kind == STEP_GROUP ? r600_close_clause : r600_go_on)(l);
    }
}

static void lift_steps(Run *run, unsigned mode)
{
    R600Lifter *l = run->s.l;
    const R600Step *last = run->end - 1;

    r600_begin(l, R600_SLOT_SIZE);
    if (run->is_called)
        call_first_step(run);

    IrRef passing = (mode & WHICH_LANES) == NONE ? ir_const(l->ir, 0) : run_compute(run);
    for (const R600Step *step = run->first; step < run->end; step++) {
        if (step > run->first)
            r600_begin(l, R600_SLOT_SIZE);
        if (step->decides)
            decide(&run->s, step, passing);
        pass_step(l, step);
    }
    /* What the tests have found still holds. After a miss, C makes the rest of the accesses, too. */
    if (goes_straight_on(last) && l->lifter->may_fuse)
        l->lifter->mode = mode & ~IN_WINDOWS;
    if (clause_has(&last->at, R600_ALU_GROUP_BARRIER))
        r600_yield(l);
}

void r600_lift_run(R600Lifter *l)
{
    Ir *ir = l->ir;
    Run run = {{l, .ir = ir}, .first = l->step};
    unsigned mode = l->lifter->may_fuse ? l->lifter->mode : BY_CALLS, lanes = mode & WHICH_LANES;

    start_block(&run, mode);
    choose_steps(&run, mode);
    if (mode == UNTESTED && run_needs_mask(&run)) {
        fork_mode(l, ir_cmp_imm(ir, COND_EQ, run.s.mask, UINT64_MAX), ALL, NOT_ALL);
    } else if (mode == NOT_ALL || (mode == UNTESTED && run.is_called && run.first->pred_sel)) {
        fork_mode(l, ir_cmp_imm(ir, COND_EQ, run.s.mask, 0), NONE, SOME);
    } else if (lanes == NONE) {
        lift_steps(&run, mode);
    } else {
        fit(&run, mode);
        if (mode == lanes && has_direct_access(&run))
            fork_mode(l, run_misses(&run), mode | BY_CALLS, mode | IN_WINDOWS);
        else
            lift_steps(&run, mode);
    }
}
