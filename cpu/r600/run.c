/* A run's values. All that is regular comes first, and takes one vector operation for the whole wavefront. The loop
 * then does the rest, and finds the firsts that it needs in memory. */
#include "cpu/r600/run.h"

#include "cpu/ir/shuffle.h"
#include "decode/basics.h"

enum { RESULT = MOST_READS };

_Static_assert(RUN_OPERATIONS * 4 <= R600_SPARE_FIRSTS, "each source and result may need a place");

/* A place numbers a vector of firsts in the file: a row's own, or a spare one. */
typedef struct {
    Stretch *s;
    Ir *ir;
    const Run *run;
    const Live *after;
    IrRef firsts[NO_ROW + 1];                 /* of the rows that the run has written so far */
    const Operation *last_writer[NO_ROW + 1]; /* of each row whose firsts it must store */
    struct {
        IrRef value;
        uint16_t place;
    } placed[R600_SPARE_FIRSTS + RUN_OPERATIONS];
    unsigned placed_count, spare_count;
    uint16_t places[RUN_STEPS][R600_SLOTS][RESULT + 1]; /* of what the loop reads, by step, operation and source */
    IrRef origins[RUN_STEPS];
    IrRef misses, passes;
} Values;

#define FOR_EACH_STEP(step, run) for (const R600Step *step = (run)->first; (step) < (run)->end; (step)++)

static const R600Alu *alu_of(const R600Step *step, const Operation *op)
{
    return &step->at.group.alu[op - step->operations];
}

static bool is_direct(const Run *run, const R600Step *step, const Operation *op)
{
    return step->access.is_direct && op == &step->operations[step->access.operation] &&
           !(run->is_called && step == run->first);
}

static bool is_computed(const R600Step *step, const Operation *op)
{
    return op->is_needed && step->kind == STEP_GROUP &&
           r600_alu_kind(alu_of(step, op)->op, step->at.chip) != ALU_NOTHING;
}

static bool gives_lanes(const R600Step *step, const Operation *op)
{
    for (unsigned i = 0; i < MOST_WRITES; i++)
        if (has_row(&step[1].live.lanes, op->writes[i]))
            return true;
    return false;
}

static bool has_loop(const Run *run)
{
    FOR_EACH_STEP (step, run)
        FOR_EACH_OPERATION (op, step)
            if (is_direct(run, step, op) ||
                (is_computed(step, op) && (!op->result.is_regular || gives_lanes(step, op))))
                return true;
    return false;
}

bool run_needs_mask(const Run *run)
{
    FOR_EACH_STEP (step, run)
        FOR_EACH_OPERATION (op, step)
            if (op->is_needed && has_row(&step->kept.firsts, op->writes[1]))
                return true;
    return has_loop(run);
}

static size_t offset_of(unsigned place)
{
    return offsetof(R600Cpu, files) + R600_ROWS * sizeof(R600Lanes) + place * sizeof(IrWide);
}

static uint16_t *places_for(Values *v, const R600Step *step, const Operation *op)
{
    return v->places[step - v->run->first][op - step->operations];
}

/* Leaves out the slices that have no lane in the mask. */
static IrRef merge_firsts(Stretch *s, unsigned place, IrRef value)
{
    Ir *ir = s->ir;
    IrRef bytes = ir_vector_from_integer(ir, LANE_64, s->mask);
    IrRef is_off = lanes_with(ir, VECTOR_EQUAL, ir_resize_lanes(ir, IR_V256, bytes, IR_NONE, LANE_8, LANE_32, 8), 0);

    return lanes_choose(ir, is_off, ir_read(ir, IR_V256, s->file, offset_of(place)), value);
}

static unsigned put_at(Values *v, unsigned place, IrRef value)
{
    bool merges = place < NO_ROW && has_row(&v->run->first->kept.firsts, place) && !stretch_is_full(v->s);

    ir_write(v->ir, IR_V256, v->s->file, offset_of(place), merges ? merge_firsts(v->s, place, value) : value);
    v->placed[v->placed_count].value = value;
    return v->placed[v->placed_count++].place = place;
}

static unsigned place_of(Values *v, IrRef value)
{
    for (unsigned i = 0; i < v->placed_count; i++)
        if (v->placed[i].value == value)
            return v->placed[i].place;
    return put_at(v, R600_ROWS + v->spare_count++, value);
}

static IrRef firsts_of(Values *v, const R600Step *step, const Operation *op, unsigned source)
{
    unsigned row = op->reads[source];

    if (row == NO_ROW)
        return stretch_source(v->s, &step->at, alu_of(step, op), source);
    return v->firsts[row] ? v->firsts[row] : ir_read(v->ir, IR_V256, v->s->file, offset_of(row));
}

static unsigned place_of_source(Values *v, const R600Step *step, const Operation *op, unsigned source)
{
    unsigned row = op->reads[source];

    return row == NO_ROW || v->firsts[row] || v->last_writer[row] ? place_of(v, firsts_of(v, step, op, source)) : row;
}

/* The lanes of Stretch.mask whose slices are negative. */
static IrRef lanes_of_slices(Stretch *s, IrRef signs)
{
    IrRef bits = ir_op_imm(s->ir, IR_EXPAND, ir_vector_signs(s->ir, LANE_F32, IR_V256, signs), FIRST_LANES);

    return ir_op(s->ir, IR_AND, ir_op_imm(s->ir, IR_MUL, bits, WHOLE_SLICE), s->mask);
}

/* Those that truths leave out. */
static IrRef lanes_without(Stretch *s, IrRef truths)
{
    IrRef bytes = ir_resize_lanes(s->ir, IR_V128, truths, IR_NONE, LANE_32, LANE_8, SLICE_LANES);

    return ir_and_not(s->ir, s->mask, ir_vector_extract(s->ir, LANE_64, bytes, 0));
}

static IrRef compute_firsts(Values *v, const R600Step *step, const Operation *op)
{
    const R600Alu *alu = alu_of(step, op);
    AluInputs inputs = {v->ir, .group = &step->at.group};

    if (op->result.form != FORM_TRUTHS && (op->result.form != FORM_RAMP || op->result.shift)) /* the ramp stays */
        return firsts_of(v, step, op, op->rule == RULE_PLACE);
    if (op->result.form == FORM_TRUTHS && op->rule == RULE_MASK)
        return firsts_of(v, step, op, 0);
    for (unsigned i = 0; i < alu->sources; i++) {
        IrRef value = firsts_of(v, step, op, i);

        inputs.sources[alu->slot][i] = op->reads[i] == NO_ROW ? value : stretch_modify(v->ir, &alu->src[i], value);
    }

    AluResult result = r600_lift_alu(&inputs, alu);
    bool splits = op->result.form == FORM_TRUTHS && op->rule != RULE_LOGIC;

    if (splits)
        result.value = pattern_compare(v->ir, alu->op, op->sources, inputs.sources[alu->slot],
                                       result.passes ? result.passes : result.value);
    if (alu->update_exec || alu->update_pred)
        v->passes = splits ? lanes_without(v->s, result.value) : lanes_of_slices(v->s, result.passes);
    return result.value;
}

static void commit_firsts(Values *v, const R600Step *step, const Operation *op, IrRef value)
{
    for (unsigned i = 0; i < MOST_WRITES && op->writes[i] != NO_ROW; i++) {
        v->firsts[op->writes[i]] = value;
        if (v->last_writer[op->writes[i]] == op)
            put_at(v, op->writes[i], value);
    }
    if (gives_lanes(step, op))
        places_for(v, step, op)[RESULT] = place_of(v, value);
}

static void ready_address(Values *v, const R600Step *step, const Operation *op)
{
    IrRef firsts = firsts_of(v, step, op, 0), addresses = direct_addresses(v->ir, step, firsts);
    IrRef misses =
        direct_misses(v->ir, step, firsts, step->access.is_masked ? firsts_of(v, step, op, MASK_SOURCE) : IR_NONE);

    v->misses = v->misses ? lanes(v->ir, VECTOR_OR, v->misses, misses) : misses;
    places_for(v, step, op)[0] = addresses == firsts ? place_of_source(v, step, op, 0) : place_of(v, addresses);
}

static void do_firsts(Values *v, const R600Step *step)
{
    IrRef results[R600_SLOTS] = {0};

    FOR_EACH_OPERATION (op, step) {
        bool is_access = is_direct(v->run, step, op);

        if (is_access)
            ready_address(v, step, op);
        else if (!is_computed(step, op))
            continue;
        if (op->result.is_regular)
            results[op - step->operations] = compute_firsts(v, step, op);
        for (unsigned i = is_access; i < MOST_READS && !op->result.is_regular; i++)
            if (op->sources[i].is_regular && op->reads[i] != NO_ROW)
                places_for(v, step, op)[i] = place_of_source(v, step, op, i);
    }
    FOR_EACH_OPERATION (op, step)
        if (results[op - step->operations])
            commit_firsts(v, step, op, results[op - step->operations]);
}

static void do_all_firsts(Values *v, Run *run)
{
    *v = (Values){&run->s, run->s.ir, run, .after = &run->end->live};
    FOR_EACH_STEP (step, run)
        FOR_EACH_OPERATION (op, step)
            for (unsigned i = 0; i < MOST_WRITES; i++)
                if (has_row(&v->after->firsts, op->writes[i]))
                    v->last_writer[op->writes[i]] = op;
    FOR_EACH_STEP (step, run)
        do_firsts(v, step);
}

IrRef run_misses(Run *run)
{
    Ir *ir = run->s.ir;
    Values v;

    do_all_firsts(&v, run);
    for (IrOp *op = ir->ops; op < &ir->ops[ir->count]; op++)
        if (op->code == IR_WRITE)
            *op = (IrOp){.code = IR_NOP};
    return ir_cmp_imm(ir, COND_NE,
                      stretch_is_full(&run->s) ? ir_vector_signs(ir, LANE_F32, IR_V256, v.misses)
                                               : lanes_of_slices(&run->s, v.misses),
                      0);
}

/* Within the loop, where the slice's first is among those of a place. */
static IrRef first_index(Stretch *s)
{
    return ir_op(s->ir, IR_ADD, s->file, ir_op_imm(s->ir, IR_SHR, s->first_lane, 1));
}

static IrRef widen(Stretch *s, unsigned place, Pattern pattern)
{
    return pattern_lanes(s->ir, pattern, lanes_from(s->ir, first_index(s), offset_of(place)));
}

/* A constant need not come from its place, and then the builder can fold it. */
static IrRef widen_placed(Values *v, unsigned place, Pattern pattern)
{
    for (unsigned i = 0; i < v->placed_count; i++)
        if (v->placed[i].place == place && v->ir->ops[v->placed[i].value].code == IR_VCONST)
            return pattern_lanes(v->ir, pattern, v->placed[i].value);
    return widen(v->s, place, pattern);
}

static void write_lanes(Stretch *s, const R600Step *step, unsigned row, IrRef value)
{
    (has_row(&step->kept.lanes, row) ? stretch_write : stretch_stage)(s, row, value);
}

void run_widen_sources(Run *run)
{
    const R600Step *step = run->first;
    const Operation *op = &step->operations[step->access.operation];

    stretch_open_loop(&run->s);
    for (unsigned i = 0; i < MOST_READS; i++)
        if (op->sources[i].is_regular && op->reads[i] != NO_ROW)
            write_lanes(&run->s, step, op->reads[i], widen(&run->s, op->reads[i], op->sources[i]));
    stretch_close_loop(&run->s, IR_NONE);
}

static IrRef lanes_of(Values *v, const R600Step *step, const Operation *op, unsigned source)
{
    if (op->reads[source] == NO_ROW)
        return stretch_source(v->s, &step->at, alu_of(step, op), source);

    IrRef value = op->sources[source].is_regular ? widen_placed(v, places_for(v, step, op)[source], op->sources[source])
                                                 : stretch_read(v->s, op->reads[source]);
    return step->kind == STEP_GROUP ? stretch_modify(v->ir, &alu_of(step, op)->src[source], value) : value;
}

static IrRef compute_lanes(Values *v, const R600Step *step, const Operation *op, AluInputs *inputs)
{
    const R600Alu *alu = alu_of(step, op);
    unsigned slots = r600_partners(alu, step->at.chip->generation) | 1U << alu->slot;

    if (op->result.is_regular)
        return gives_lanes(step, op) ? widen_placed(v, places_for(v, step, op)[RESULT], op->result) : IR_NONE;
    if (op->rule == RULE_CALL)
        inputs->sources[alu->slot][0] =
            stretch_read(v->s, stage_row(clause_first_like(&step->at, alu), R600_STAGE_RESULT));
    FOR_EACH_OPERATION (other, step) {
        unsigned slot = alu_of(step, other)->slot;

        for (unsigned i = 0; slots >> slot & 1 && i < alu->sources; i++)
            if (!inputs->sources[slot][i])
                inputs->sources[slot][i] = lanes_of(v, step, other, i);
    }

    AluResult result = r600_lift_alu(inputs, alu);
    if (alu->update_exec || alu->update_pred)
        v->passes = result.passes;
    return result.value;
}

static void make_access(Values *v, const R600Step *step, const Operation *op, IrRef loaded[MOST_WRITES])
{
    IrRef address = ir_read(v->ir, IR_I32, first_index(v->s), offset_of(places_for(v, step, op)[0]));
    IrRef place = ir_op(v->ir, IR_ADD, address, v->origins[step - v->run->first]), items[MOST_READS - 1];

    direct_look_ahead(v->ir, step, place);
    for (unsigned i = 0; i < MOST_WRITES; i++)
        if (has_row(&step[1].live.lanes, op->writes[i]))
            loaded[i] = direct_load(v->ir, step, place, step->access.items[i]);
    if (!step->access.is_store)
        return;
    for (unsigned i = 0; i < step->access.count; i++)
        items[i] = lanes_of(v, step, op, 1 + i);
    direct_store(v->s, step, place, items);
}

/* Every result is made before any is written. */
static void do_lanes(Values *v, const R600Step *step)
{
    AluInputs inputs = {v->ir, .group = &step->at.group};
    IrRef results[R600_SLOTS][MOST_WRITES] = {0};

    FOR_EACH_OPERATION (op, step) {
        IrRef *own = results[op - step->operations];

        if (is_direct(v->run, step, op))
            make_access(v, step, op, own);
        else if (is_computed(step, op))
            own[0] = own[1] = compute_lanes(v, step, op, &inputs);
    }
    FOR_EACH_OPERATION (op, step)
        for (unsigned i = 0; i < MOST_WRITES; i++)
            if (results[op - step->operations][i] && has_row(&step[1].live.lanes, op->writes[i]))
                write_lanes(v->s, step, op->writes[i], results[op - step->operations][i]);
}

static IrRef do_loop(Values *v)
{
    stretch_open_loop(v->s);
    FOR_EACH_STEP (step, v->run)
        do_lanes(v, step);
    for (unsigned row = 0; row < NO_ROW; row++)
        if (!has_row(&v->after->lanes, row))
            stretch_drop(v->s, row);
    return stretch_close_loop(v->s, v->passes);
}

IrRef run_compute(Run *run)
{
    Values v;

    do_all_firsts(&v, run);

    IrRef by_slices = v.passes;
    if (!has_loop(run))
        return by_slices;
    FOR_EACH_STEP (step, run)
        if (step->access.is_direct)
            v.origins[step - run->first] = direct_origin(v.ir, step);
    v.passes = IR_NONE;

    IrRef by_lanes = do_loop(&v);
    return by_slices ? by_slices : by_lanes;
}
