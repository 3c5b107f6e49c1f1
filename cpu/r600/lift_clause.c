/* ALU clauses: how far a stretch goes, and what its groups do with their results. */
#include <string.h>

#include "cpu/ir/instrument.h"
#include "cpu/r600/unset.h"

enum { STRETCH_OPS = 1200 };

typedef struct {
    uint8_t bytes[R600_MAX_ALU_CLAUSE * R600_SLOT_SIZE];
    size_t readable;
    ClauseGroup groups[STRETCH_SLOTS + 1]; /* the stretch's, and the one after them unless the clause ends */
    unsigned count;
    bool shares_predicate; /* every instruction has the same, so the loop leaves out the lanes that fail it */
    bool is_idle;          /* and no lane passes */
} Clause;

/* The lanes in which these hold after the stretch, as signs; IR_NONE for one that it does not change. */
enum { PREDICATE, STAYS_ACTIVE, STAYS_ALIVE, OUTCOMES };

typedef struct {
    IrRef old_predicate; /* as the current group found it */
    IrRef outcomes[OUTCOMES];
} Turn;

static bool ends_clause(const R600Lifter *l, const ClauseGroup *at)
{
    return at->offset + at->group.size >= r600_clause_size(&l->cf);
}

static bool ends_stretch(const R600Lifter *l, const ClauseGroup *at)
{
    FOR_EACH_ALU (alu, &at->group)
        if (writes_indirectly(alu))
            return true;
    return !l->lifter->may_fuse || r600_is_followed(l) || clause_moves_uneven_queue(at) || ends_clause(l, at) ||
           clause_has(at, R600_ALU_GROUP_BARRIER) ||
           instrument_stops_at(l->lifter->cpu->instrument, clause_start(l) + at[1].offset);
}

/* Loads the constants of the groups that it takes. */
static void choose_groups(Stretch *s, Clause *clause)
{
    unsigned slots = 0;

    for (ClauseGroup *at = clause->groups;; at++) {
        stretch_load_constants(s, at);
        slots += at->group.count;
        clause->count++;
        at[1] = clause_next(at, clause->bytes, clause->readable);
        if (ends_stretch(s->l, at) || slots + R600_SLOTS > STRETCH_SLOTS || s->constant_count > STRETCH_CONSTANTS ||
            clause_judge(&at[1]) != LEGAL || r600_calls_before(s, &at[1]) ||
            (clause->is_idle && clause_predicate(&at[1]) != clause_predicate(at)))
            return;
    }
}

static bool shares_predicate(const Clause *clause)
{
    unsigned pred_sel = clause->groups[0].group.alu[0].pred_sel;

    for (const ClauseGroup *at = clause->groups; at < &clause->groups[clause->count]; at++) {
        /* PV holds a result in the lanes that fail, too. */
        if (clause_predicate(at) != pred_sel || clause_reads(&at[1], R600_SRC_PV, R600_SRC_PS))
            return false;
    }
    return pred_sel != R600_PRED_ALWAYS;
}

static bool is_predicated(const Clause *clause, const R600Alu *alu)
{
    return alu->pred_sel && !clause->shares_predicate;
}

static IrRef if_executed(Stretch *s, const Turn *turn, const R600Alu *alu, IrRef value, IrRef otherwise)
{
    return alu->pred_sel == R600_PRED_ONE ? lanes_choose(s->ir, turn->old_predicate, value, otherwise)
                                          : lanes_choose(s->ir, turn->old_predicate, otherwise, value);
}

static void write_result(Stretch *s, const Turn *turn, const R600Alu *alu, bool is_partial, unsigned row, IrRef value)
{
    stretch_write(s, row, is_partial ? if_executed(s, turn, alu, value, stretch_read(s, row)) : value);
}

static void narrow_outcome(Stretch *s, Turn *turn, const R600Alu *alu, bool is_partial, unsigned outcome, IrRef stays)
{
    IrRef *own = &turn->outcomes[outcome];

    if (is_partial)
        stays = if_executed(s, turn, alu, stays, lanes_constant(s->ir, UINT32_MAX));
    *own = *own ? lanes(s->ir, VECTOR_AND, *own, stays) : stays;
}

static void commit(Stretch *s, Turn *turn, const R600Alu *alu, bool is_partial, AluResult result)
{
    s->values[R600_ROW_FORWARD + alu->slot] = result.value;
    if (address_row(s->l->chip, alu))
        write_result(s, turn, alu, is_partial, address_row(s->l->chip, alu), result.value);
    if (writes_indirectly(alu))
        stretch_stage(s, stage_row(alu, R600_STAGE_RESULT), result.value);
    else if (alu->write)
        write_result(s, turn, alu, is_partial, 4U * alu->dst_gpr + alu->dst_chan, result.value);
    if (result.passes && alu->update_pred) {
        IrRef before = turn->outcomes[PREDICATE] ? turn->outcomes[PREDICATE] : turn->old_predicate;

        turn->outcomes[PREDICATE] = is_partial ? if_executed(s, turn, alu, result.passes, before) : result.passes;
    }
    if (result.passes && alu->update_exec)
        narrow_outcome(s, turn, alu, is_partial, STAYS_ACTIVE, result.passes);
    if (result.kills)
        narrow_outcome(s, turn, alu, is_partial, STAYS_ALIVE, lanes_not(s->ir, result.kills));
}

static void read_sources(Stretch *s, const ClauseGroup *at, const R600Alu *alu, AluInputs *inputs)
{
    AluKind kind = r600_alu_kind(alu->op, s->l->chip);

    if (kind == ALU_IN_C)
        inputs->sources[alu->slot][0] = stretch_read(s, stage_row(alu, R600_STAGE_RESULT));
    for (unsigned i = 0; kind == ALU_PLAIN && i < alu->sources; i++)
        if (!inputs->sources[alu->slot][i])
            inputs->sources[alu->slot][i] = stretch_source(s, at, alu, i);
}

/* Every result is made before any is written. `predicate` is the slot's value. */
static void lift_group(Stretch *s, const Clause *clause, const ClauseGroup *at, Turn *turn, IrRef predicate)
{
    AluInputs inputs = {s->ir, .group = &at->group};
    AluResult results[R600_SLOTS] = {0};

    if (turn->outcomes[PREDICATE])
        turn->old_predicate = turn->outcomes[PREDICATE];
    FOR_EACH_ALU (alu, &at->group) {
        unsigned partners = r600_partners(alu, s->l->chip->generation) | 1U << alu->slot;
        const R600Alu *like = clause_first_like(at, alu);

        if (is_predicated(clause, alu) && !turn->old_predicate)
            turn->old_predicate = stretch_spread(s, predicate);
        FOR_EACH_ALU (other, &at->group)
            if (like == alu && partners >> other->slot & 1)
                read_sources(s, at, other, &inputs);
        results[alu->slot] = like == alu ? r600_lift_alu(&inputs, alu) : results[like->slot];
    }
    FOR_EACH_ALU (alu, &at->group)
        if (results[alu->slot].value)
            commit(s, turn, alu, is_predicated(clause, alu), results[alu->slot]);
}

/* Keeps the last group's results for the next, and returns the slots of those that a user may be shown. */
static unsigned keep_forwarded(Stretch *s, const ClauseGroup *last)
{
    unsigned shown = 0;

    FOR_EACH_ALU (alu, &last->group) {
        unsigned row = R600_ROW_FORWARD + alu->slot;

        if (ends_clause(s->l, last) || !(last[1].produced >> alu->slot & 1))
            continue;
        if (!alu->pred_sel || clause_reads(&last[1], R600_SRC_PV, R600_SRC_PS))
            stretch_stage(s, row, s->values[row]);
        shown |= (unsigned)!alu->pred_sel << alu->slot;
    }
    return shown;
}

/* Turns the outcomes into masks. A loop gathers only one, so any other that differs waits in a row. */
static void close_loop(Stretch *s, IrRef outcomes[OUTCOMES])
{
    IrRef gathered = IR_NONE;

    for (unsigned i = 0; i < OUTCOMES; i++) {
        gathered = gathered ? gathered : outcomes[i];
        if (outcomes[i] && outcomes[i] != gathered)
            stretch_stage(s, R600_ROW_STAGE + i, outcomes[i]);
    }

    IrRef mask = stretch_close_loop(s, gathered);
    for (unsigned i = 0; i < OUTCOMES; i++) {
        if (outcomes[i] && outcomes[i] != gathered) {
            stretch_open_loop(s);
            outcomes[i] = stretch_close_loop(s, stretch_read(s, R600_ROW_STAGE + i));
        } else if (outcomes[i]) {
            outcomes[i] = mask;
        }
    }
}

static bool has_results(const Clause *clause)
{
    for (unsigned i = 1; i <= clause->count; i++)
        if (clause->groups[i].produced)
            return true;
    return false;
}

/* May find that it has room for fewer groups than were chosen. */
static void lift_loop(Stretch *s, Clause *clause)
{
    Ir *ir = s->ir;
    IrRef predicate = GET(ir, predicate);
    Turn turn = {0};
    unsigned shown = 0, count = 0;

    if (has_results(clause)) {
        stretch_open_loop(s);
        do
            lift_group(s, clause, &clause->groups[count++], &turn, predicate);
        while (count < clause->count && ir->count < STRETCH_OPS);
        clause->count = count;
        shown = keep_forwarded(s, &clause->groups[count - 1]);
        close_loop(s, turn.outcomes);
    }
    r600_lift_calls_after(s, &clause->groups[clause->count - 1]);
    PUT(ir, forwarded, ir_const(ir, shown));
    if (turn.outcomes[PREDICATE])
        PUT(ir, predicate, turn.outcomes[PREDICATE]);
    if (turn.outcomes[STAYS_ACTIVE])
        stretch_narrow(s, turn.outcomes[STAYS_ACTIVE]);
    if (turn.outcomes[STAYS_ALIVE])
        r600_kill(ir, ir_op(ir, IR_XOR, s->mask, turn.outcomes[STAYS_ALIVE]));
}

static void add_count(Ir *ir, IrSlot slot, IrRef amount)
{
    ir_put(ir, IR_I64, slot, ir_op(ir, IR_ADD, ir_get(ir, IR_I64, slot), amount));
}

static void count_work(R600Lifter *l, const Clause *clause)
{
    Ir *ir = l->ir;
    IrRef lanes = ir_read(ir, IR_I64, current_wavefront(l), WAVEFRONT(lanes));
    IrRef idle = ir_unary(ir, IR_POPCOUNT, IR_I64, ir_and_not(ir, lanes, GET(ir, active)));
    unsigned slots = 0;

    for (unsigned i = 0; i < clause->count; i++)
        slots += clause->groups[i].group.count;
    add_count(ir, offsetof(R600Cpu, counts.groups), ir_const(ir, clause->count));
    add_count(ir, offsetof(R600Cpu, counts.slots), ir_const(ir, slots));
    add_count(ir, offsetof(R600Cpu, counts.lanes),
              ir_op_imm(ir, IR_MUL, ir_unary(ir, IR_POPCOUNT, IR_I64, lanes), clause->count));
    add_count(ir, offsetof(R600Cpu, counts.idle_lanes), ir_op_imm(ir, IR_MUL, idle, clause->count));
}

static void find_windows(const R600Lifter *l, R600Kcache windows[4])
{
    uint8_t bytes[R600_SLOT_SIZE];

    memcpy(windows, l->cf.kcache, sizeof l->cf.kcache);
    if (l->cf_address == l->program || !lift_peek(l->lifter, l->cf_address - sizeof bytes, bytes, sizeof bytes))
        return;

    R600Cf before = r600_decode_cf(bytes, l->chip->generation);
    if (before.op == R600_CF_ALU_EXT)
        memcpy(&windows[2], before.kcache, sizeof before.kcache);
}

/* Starts the group at the pc. Returns an R600Illegal, or LEGAL. */
static int begin_stretch(Stretch *s, Clause *clause)
{
    R600Lifter *l = s->l;
    ClauseGroup *at = clause->groups;
    uint64_t offset = l->lifter->pc - clause_start(l);

    clause->readable = lift_peek_some(l->lifter, clause_start(l), clause->bytes, r600_clause_size(&l->cf));
    if (l->lifter->mode & R600_MODE_FULL) /* as it is already, but now the builder knows */
        PUT(l->ir, active, ir_const(l->ir, UINT64_MAX));
    *at = (ClauseGroup){.chip = l->chip};
    find_windows(l, at->windows);
    clause_open(at, clause->bytes, clause->readable);
    while (at->offset < offset && !at->group.error)
        *at = clause_next(at, clause->bytes, clause->readable);
    r600_begin(l, at->group.size ? at->group.size : R600_SLOT_SIZE);
    return at->offset == offset ? clause_judge(at) : R600_ILLEGAL_PLACE;
}

static void lift_stretch(Stretch *s, Clause *clause)
{
    Ir *ir = s->ir;

    choose_groups(s, clause);
    clause->shares_predicate = shares_predicate(clause);
    clause->is_idle &= clause->shares_predicate;
    s->file = current_file(s->l);
    s->mask = r600_executing(ir, clause->shares_predicate ? clause_predicate(clause->groups) : R600_PRED_ALWAYS);
    if (clause->is_idle) {
        PUT(ir, forwarded, ir_const(ir, 0));
    } else {
        r600_follow_sources(s, clause->groups);
        r600_lift_calls_before(s, clause->groups);
        r600_follow_results(s, clause->groups);
        lift_loop(s, clause);
    }
    if (s->l->lifter->cpu->features & R600_FEATURE_COUNTS)
        count_work(s->l, clause);
}

/* LLVM turns a short branch into predicates, so this is where a wavefront that does not take it can pass it by. */
static void end_stretch(R600Lifter *l, const ClauseGroup *last)
{
    Lifter *lifter = l->lifter;
    unsigned pred_sel = ends_clause(l, last) ? R600_PRED_ALWAYS : clause_predicate(&last[1]);

    if (ends_clause(l, last))
        r600_close_clause(l);
    if (clause_has(last, R600_ALU_GROUP_BARRIER)) {
        r600_yield(l);
        return;
    }
    if (pred_sel != R600_PRED_ALWAYS && lifter->may_fuse && !r600_is_followed(l))
        r600_branch(l, ir_cmp_imm(l->ir, COND_EQ, r600_executing(l->ir, pred_sel), 0), lifter->pc,
                    lifter->mode | R600_MODE_IDLE);
    lift_end(lifter, ir_const(l->ir, lifter->mode));
}

void r600_lift_groups(R600Lifter *l)
{
    Lifter *lifter = l->lifter;
    Stretch s = {l, .ir = l->ir};
    Clause clause;
    int verdict = begin_stretch(&s, &clause);

    clause.count = 0;
    clause.is_idle = lifter->mode & R600_MODE_IDLE;
    lifter->mode &= ~R600_MODE_IDLE;
    if (verdict == LEGAL)
        lift_stretch(&s, &clause);
    for (unsigned i = 0; i < clause.count; i++) {
        if (i)
            r600_begin(l, clause.groups[i].group.size);
        lifter->pc += clause.groups[i].group.size;
    }
    lifter->start = clause_start(l);
    lifter->end = clause_start(l) + r600_clause_size(&l->cf);
    if (verdict == LEGAL)
        end_stretch(l, &clause.groups[clause.count - 1]);
    else
        r600_refuse(l, verdict);
}
