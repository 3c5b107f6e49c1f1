/* Finds which rows are live, and which are regular. Both follow a single lane from step to step.
 *
 * A first serves a whole slice, so a write to it reaches any lanes there that are waiting. Where those come back, the
 * row is no longer regular. */
#include "cpu/r600/plan.h"

#include <stdlib.h>
#include <string.h>

#include "cpu/r600/steps.h"
#include "decode/basics.h"

/* A pass may move a fact by just one register, so each analysis gives up once it has visited this many steps. */
enum { MOST_VISITS = 1 << 20 };

static const Pattern irregular = {.is_regular = false}, equal = {.is_regular = true};

static void add_row(RowSet *set, unsigned row)
{
    set->words[row / 64] |= (uint64_t)(row != NO_ROW) << row % 64;
}

static void remove_row(RowSet *set, unsigned row)
{
    set->words[row / 64] &= ~(1ULL << row % 64);
}

static void unite(Live *live, const Live *other)
{
    for (size_t i = 0; i < COUNT_OF(live->lanes.words); i++) {
        live->lanes.words[i] |= other->lanes.words[i];
        live->firsts.words[i] |= other->firsts.words[i];
    }
}

/* Turns what is live after the step into what is live before it. */
static void pass_back(R600Step *step, Live *live)
{
    FOR_EACH_OPERATION (op, step) {
        op->is_needed = op->has_effect;
        for (unsigned i = 0; i < MOST_WRITES; i++) {
            op->is_needed |= has_row(&live->lanes, op->writes[i]) || has_row(&live->firsts, op->writes[i]);
            remove_row(&live->lanes, op->writes[i]);
            remove_row(&live->firsts, op->writes[i]);
        }
    }
    FOR_EACH_OPERATION (op, step)
        for (unsigned i = 0; op->is_needed && i < MOST_READS; i++)
            add_row(op->sources[i].is_regular ? &live->firsts : &live->lanes, op->reads[i]);
}

static size_t most_passes(const R600Plan *plan)
{
    return MOST_VISITS / (size_t)(plan->end - plan->steps);
}

static bool find_live_rows(R600Plan *plan)
{
    bool has_changed = true;

    for (size_t passes = most_passes(plan); has_changed && passes; passes--) {
        has_changed = false;
        for (R600Step *step = plan->end; step-- > plan->steps;) {
            Live live = step->is_diverted ? (Live){0} : step[1].live;

            if (step->target)
                unite(&live, &step->target->live);
            pass_back(step, &live);
            has_changed |= memcmp(&live, &step->live, sizeof live) != 0;
            step->live = live;
        }
    }
    return !has_changed;
}

static void find_kept_rows(R600Plan *plan)
{
    for (R600Step *step = &plan->steps[1]; step < plan->end; step++) {
        step->kept = step->scope->kept;
        unite(&step->kept, &step->scope->rejoin->live);
    }
}

/* A store must fill its slice's bytes. In global memory its address counts in words. */
static bool can_be_direct(const Access *access, Pattern address, Pattern mask)
{
    if (!access->size || !address.is_regular || address.form != FORM_RAMP || access->window >= R600_WINDOWS)
        return false;
    if (access->is_masked)
        return address.shift == 2 && mask.form == FORM_FIELD && mask.stride == address.stride;
    if (!access->is_store)
        return !address.shift && address.stride >= 0;
    return address.shift == (access->is_local ? 0 : 2) && address.stride == access->size * access->count;
}

typedef struct {
    bool is_reached;
    bool exec_splits, predicate_splits; /* by the tests in this clause */
    Pattern rows[NO_ROW + 1];
} Patterns;

/* The offset of an argument that one of the first two sources is known to be, or 0. */
static unsigned argument_of(const Operation *op)
{
    return op->argument ?: op->sources[0].argument ?: op->sources[1].argument;
}

static Pattern result_of(const R600Plan *plan, const Operation *op)
{
    bool scales = op->rule == RULE_PRODUCT && plan->knows_arguments && argument_of(op);
    uint32_t amount = op->amount;

    if (op->rule == RULE_GIVEN)
        return op->result;
    if (scales)
        memcpy(&amount, &plan->arguments[argument_of(op)], sizeof amount);

    Pattern result = pattern_after(scales ? RULE_SCALE : op->rule, amount, op->sources);

    if (op->rule == RULE_SCALE && amount == 1)
        result.argument = (uint16_t)argument_of(op);
    return result;
}

static void pass_forward(const R600Plan *plan, R600Step *step, Patterns *now)
{
    Access *access = &step->access;

    FOR_EACH_OPERATION (op, step) {
        bool is_access = op == &step->operations[access->operation];

        now->rows[NO_ROW] = equal;
        if (is_access)
            access->is_direct = can_be_direct(access, now->rows[op->reads[0]], now->rows[op->reads[MASK_SOURCE]]);
        for (unsigned i = 0; i < MOST_READS; i++)
            op->sources[i] =
                op->rule != RULE_CALL || (is_access && access->is_direct) ? now->rows[op->reads[i]] : irregular;
        op->result = result_of(plan, op);
    }
    FOR_EACH_OPERATION (op, step)
        for (unsigned i = 0; i < MOST_WRITES; i++)
            now->rows[op->writes[i]] = op->result;
}

static void split_scope(R600Step *opener)
{
    if (opener->splits_slices)
        return;
    opener->splits_slices = true;
    for (const R600Step *step = opener; step < opener->rejoin; step++)
        FOR_EACH_OPERATION (op, step)
            for (unsigned i = 0; i < MOST_WRITES; i++)
                add_row(&opener->rejoin->spoiled, op->writes[i]);
    if (opener->second_arm)
        split_scope(opener->second_arm);
}

/* A loop splits slices if a BREAK lies within an if that does. */
static void follow_tests(R600Step *step, Patterns *now)
{
    if (step->kind == STEP_OPEN) {
        now->exec_splits = false;
        now->predicate_splits = true;
    }
    for (unsigned i = 0; step->decides && i < step->operation_count; i++) {
        bool splits = !has_equal_lanes(step->operations[i].result);

        now->exec_splits |= step->at.group.alu[i].update_exec && splits;
        if (step->at.group.alu[i].update_pred)
            now->predicate_splits = splits;
    }
    if (step->kind == STEP_MARK && step->target && !step->is_diverted && now->predicate_splits)
        split_scope(step);
    if (step->kind == STEP_CONTROL && step->cf.op == R600_CF_JUMP && now->exec_splits)
        split_scope(step);
    if (step->kind == STEP_CONTROL && step->cf.op == R600_CF_LOOP_BREAK) {
        R600Step *scope = step->scope;
        bool splits = false;

        for (; scope->cf.op != R600_CF_LOOP_START_DX10; scope = scope->scope)
            splits |= scope->splits_slices;
        if (splits)
            split_scope(scope);
    }
}

/* Returns whether that has changed what is known where the paths meet. */
static bool merge(Patterns *met, const Patterns *path)
{
    bool has_changed = path->is_reached && !met->is_reached;

    if (has_changed)
        *met = *path;
    for (unsigned row = 0; path->is_reached && row < NO_ROW; row++)
        has_changed |= pattern_merge(&met->rows[row], path->rows[row]);
    return has_changed;
}

static bool settle_patterns(R600Plan *plan, Patterns *const *meetings)
{
    bool has_changed = true;

    for (size_t passes = most_passes(plan); has_changed && passes; passes--) {
        Patterns now = {.is_reached = true};

        has_changed = false;
        for (R600Step *step = plan->steps; step < plan->end; step++) {
            Patterns *met = meetings[step - plan->steps];

            if (met) {
                merge(met, &now);
                now.is_reached = met->is_reached;
                for (unsigned row = 0; row < NO_ROW; row++)
                    now.rows[row] = has_row(&step->spoiled, row) ? irregular : met->rows[row];
            }
            pass_forward(plan, step, &now);
            follow_tests(step, &now);
            if (step->target)
                has_changed |= merge(meetings[step->target - plan->steps], &now) && step->target < step;
            if (step->is_diverted)
                now.is_reached = false;
        }
    }
    return !has_changed;
}

static bool find_patterns(R600Plan *plan)
{
    size_t targets = 0;
    Patterns **meetings = calloc((uint32_t)(plan->end - plan->steps), sizeof(Patterns *));

    for (const R600Step *step = plan->steps; step < plan->end; step++)
        targets += step->target != NULL;

    Patterns *pool = calloc(targets, sizeof *pool), *next = pool;
    bool has_room = meetings && pool;
    for (const R600Step *step = plan->steps; has_room && step < plan->end; step++)
        if (step->target)
            meetings[step->target - plan->steps] = next++;

    bool is_settled = has_room && settle_patterns(plan, meetings);
    free(meetings);
    free(pool);
    return is_settled;
}

static void note_factors_relied_on(R600Plan *plan)
{
    for (const R600Step *step = plan->steps; step < plan->end; step++)
        FOR_EACH_OPERATION (op, step)
            if (op->rule == RULE_PRODUCT && op->result.is_regular &&
                !(has_equal_lanes(op->sources[0]) && has_equal_lanes(op->sources[1])))
                memset(&plan->relied_on[argument_of(op)], UINT8_MAX, sizeof op->amount);
}

bool r600_plan_suits(const R600Plan *plan, const uint8_t arguments[R600_ARGUMENTS_SIZE])
{
    uint8_t differences = 0;

    for (size_t i = 0; i < R600_ARGUMENTS_SIZE; i++)
        differences |= (arguments[i] ^ plan->arguments[i]) & plan->relied_on[i];
    return !differences;
}

R600Plan *r600_plan(const R600Kernel *kernel)
{
    bool shares_rows = kernel->has_barriers && kernel->chip->wavefront_size < R600_LANES;
    R600Plan *plan = shares_rows ? NULL : r600_outline(kernel->code, kernel->size, kernel->chip);

    if (!plan)
        return NULL;
    plan->has_barriers = kernel->has_barriers;
    r600_describe_start(plan->steps, kernel->has_regular_ids);
    for (R600Step *step = plan->steps; step < plan->end; step++) {
        step->access.window = plan->window_count;
        plan->window_count += step->access.size && plan->window_count < R600_WINDOWS;
    }
    plan->knows_arguments = kernel->arguments;
    if (kernel->arguments)
        memcpy(plan->arguments, kernel->arguments, sizeof plan->arguments);
    if (!find_patterns(plan) || !find_live_rows(plan)) {
        free(plan);
        return NULL;
    }
    find_kept_rows(plan);
    note_factors_relied_on(plan);
    return plan;
}
