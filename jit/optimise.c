/* Joins a region's blocks into runs by building their IR again, this time knowing what came before. What is known at a
 * label starts from the first way in and is weakened by the others, until nothing changes. */
#include <assert.h>
#include <string.h>

#include "cpu/ir/lifter.h"
#include "jit/program.h"

enum { MAX_BLOCK_OPS = 2048, MAX_HOISTED = 32, ALIGNMENT_BITS = 15 };

/* Keeps of a fact only what a loop is likely to preserve: alignment, and a range. Without this, a counter would lose
 * its known bits one pass at a time. */
static IrBits widen(const Program *program, IrBits bits)
{
    const uint64_t ranges[] = {~(uint64_t)UINT32_MAX, -program->graph.cpu->layout.size};
    uint64_t kept = ALIGNMENT_BITS;

    for (int i = 0; i < 2; i++)
        if ((bits.zeros & ranges[i]) == ranges[i])
            kept |= ranges[i];
    return (IrBits){bits.zeros & kept, bits.ones & ALIGNMENT_BITS};
}

static IrBits bits_of(const Ir *ir, const IrKnown *known)
{
    return !known ? (IrBits){0, 0} : known->value ? ir->bits[known->value] : known->bits;
}

static bool are_equal(const IrKnown *a, const IrKnown *b)
{
    return a && b && (a->value ? a->value == b->value : a->group && a->group == b->group);
}

/* One more than the index of the first slot that shares its value, or 0 if there is no other. */
static unsigned group_of(const Ir *ir, const IrKnown *known)
{
    if (known->value ? ir->holders[known->value] < 2 || ir_is_const(ir, known->value) : !known->group)
        return 0;
    for (unsigned i = 0;; i++)
        if (are_equal(known, &ir->known[i]))
            return i + 1;
}

static bool says_anything(const Fact *fact)
{
    return fact->group || fact->is_near || fact->bits.zeros | fact->bits.ones;
}

static void take_facts(Label *label, const Program *program)
{
    const Ir *ir = &program->ir;

    label->room = program->room;
    for (const IrKnown *known = ir->known; known < &ir->known[ir->known_count]; known++) {
        Fact fact = {known->slot, (uint8_t)group_of(ir, known), range_is_near(program, known), bits_of(ir, known)};

        if (known->type == IR_I64 && label->fact_count < MAX_FACTS && says_anything(&fact))
            label->facts[label->fact_count++] = fact;
    }
}

/* Control may go from here to the label. */
static void arrive(Program *program, unsigned index)
{
    Label *label = &program->labels[index];
    const Ir *ir = &program->ir;
    const Fact *leaders[IR_KNOWN_SLOTS + 1];
    unsigned kept = 0;

    if (!label->is_reached) {
        /* With no facts where paths meet, one pass is enough. */
        if (program->graph.options->style != JIT_QUICK || program->graph.nodes[index].predecessors == 1)
            take_facts(label, program);
        label->is_reached = label->is_stale = true;
        return;
    }
    for (int way = 0; way < 2; way++) {
        if (label->room.slides[way] > program->room.slides[way]) {
            label->room.slides[way] = program->room.slides[way];
            label->is_stale = true;
        }
    }
    for (unsigned i = label->fact_count; i--;)
        leaders[label->facts[i].group] = &label->facts[i];
    for (Fact *fact = label->facts; fact < &label->facts[label->fact_count]; fact++) {
        const IrKnown *known = ir_known(ir, fact->slot, IR_I64);
        const Fact *leader = leaders[fact->group];
        IrBits here = bits_of(ir, known), common = {fact->bits.zeros & here.zeros, fact->bits.ones & here.ones};

        if (fact->group && fact != leader && !are_equal(known, ir_known(ir, leader->slot, IR_I64))) {
            fact->group = 0;
            label->is_stale = true;
        }
        if (fact->is_near && !range_is_near(program, known)) {
            fact->is_near = false;
            label->is_stale = true;
        }
        if (common.zeros != fact->bits.zeros || common.ones != fact->bits.ones) {
            fact->bits = widen(program, common);
            label->is_stale = true;
        }
    }
    for (const Fact *fact = label->facts; fact < &label->facts[label->fact_count]; fact++)
        if (says_anything(fact))
            label->facts[kept++] = *fact;
    label->fact_count = kept;
}

static IrOp slide(Program *program, IrOp op)
{
    unsigned way = (int32_t)op.aux > 0;
    uint8_t *ahead = &program->room.slides[way], *behind = &program->room.slides[!way];

    *behind += *behind < program->graph.cpu->guest->bank_depth;
    if (!*ahead)
        return op;
    --*ahead;
    return (IrOp){.code = IR_GLIDE, .aux = op.aux};
}

/* No stop may be added, since the block has already lost the writes that only a stop there would see. */
static IrRef lower_vector(Ir *ir, IrOp op)
{
    IrRef last_look = ir->last_look, value = host_lower_vector(ir, op);

    assert(ir->last_look == last_look);
    return value;
}

static IrRef replay_effect(Program *program, IrOp op)
{
    if ((op.code == IR_REMARK || op.code == IR_OBSERVE) && program->graph.options->journal)
        return IR_NONE;
    if (op.code == IR_NOTIFY && op.aux == IR_CALLS_HOOK)
        op.args[0] = IR_NONE; /* the hook itself needs no count */
    if (op.code == IR_SLIDE || op.code == IR_HELPER)
        program->near.slot_count = 0;
    if (op.code == IR_SLIDE)
        op = slide(program, op);
    if (op.code == IR_HELPER)
        program->room = (Room){0};
    if (op.code >= IR_SWAP && op.code <= IR_SLIDE && ir_properties[op.code] & IR_EFFECT) /* it may use memory */
        program->stored_count = 0;
    if (op.code >= IR_LOAD && op.code <= IR_PROBE && op.code != IR_FENCE)
        return lower_access(program, op);
    if (op.code == IR_VECTOR || op.code == IR_VECTOR_FLOAT)
        return lower_vector(&program->ir, op);
    return ir_emit(&program->ir, op);
}

/* Adds an operation of a block to the region. `values` has what the block's earlier ones became. */
ALWAYS_INLINE IrRef replay(Program *program, const IrOp *source, const IrRef *values)
{
    IrOp op = {
        source->code, source->type,     {values[source->args[0]], values[source->args[1]], values[source->args[2]]},
        source->aux,  source->extended, .imm = source->imm};

    program->pc = op.code == IR_INSN ? op.imm : program->pc;
    return op.code <= IR_BITCAST ? ir_emit(&program->ir, op) : replay_effect(program, op);
}

/* Replays, ahead of a loop, those of its operations that give the same on every turn. */
static void hoist(Program *program, const IrOp *ops, unsigned each, IrRef *values, bool *is_hoisted)
{
    unsigned count = 0;

    for (unsigned ref = each + 1; ops[ref].code != IR_NEXT; ref++) {
        const IrOp *op = &ops[ref];
        bool is_steady = op->code == IR_CONST || ir_properties[op->code] & IR_SHARED || op->code == IR_VECTOR_FLOAT;

        for (int i = 0; i < 3; i++)
            is_steady &= op->args[i] < each || is_hoisted[op->args[i]];
        if (is_steady && (op->code == IR_CONST || count++ < MAX_HOISTED)) {
            values[ref] = replay(program, op, values);
            is_hoisted[ref] = true;
        }
    }
}

static IrOp leave_for(Ir *ir, IrCode code, IrRef condition, Location at)
{
    IrRef pending = at.mode & MODE_PENDING ? ir_const(ir, at.pending) : IR_NONE;

    return (IrOp){.code = code, .args = {condition, ir_const(ir, at.pc), pending}, .aux = at.mode & MODE_GUEST};
}

/* Returns the side on which the run goes on, which is the one that comes next in the order unless that is ruled out. */
static unsigned branch(Program *program, const GraphNode *node, IrRef condition, unsigned following)
{
    Ir *ir = &program->ir;
    unsigned side = node->next[1] == following;

    if (ir_is_const(ir, condition))
        return node->next[ir->ops[condition].imm];

    const GraphNode *beyond = &program->graph.nodes[program->graph.nodes[node->next[!side]].next[0]];

    condition = side ? ir_cmp_imm(ir, COND_EQ, condition, 0) : condition;
    if (beyond->kind == NODE_COLD) {
        ir_emit(ir, leave_for(ir, IR_LEAVE_IF, condition, beyond->at));
        return node->next[side];
    }
    ir_emit(ir, (IrOp){.code = IR_GOTO_IF,
                       .args = {condition},
                       .aux = node->next[!side],
                       .imm = side ? 100 - node->percent : node->percent});
    arrive(program, node->next[!side]);
    return node->next[side];
}

static void check_return(Program *program, const GraphNode *node, IrRef target)
{
    Ir *ir = &program->ir;
    const Location *expected = &program->graph.nodes[node->next[0]].at;
    IrRef elsewhere = ir_cmp_imm(ir, COND_NE, target, expected->pc);

    if (!ir_is_const(ir, elsewhere) || ir->ops[elsewhere].imm)
        ir_emit(ir, (IrOp){.code = IR_LEAVE_IF, .args = {elsewhere, target}, .aux = (uint32_t)expected->mode});
}

static void stay_if_mode_holds(Program *program, const GraphNode *node, IrRef mode)
{
    IrRef holds = ir_cmp_imm(&program->ir, COND_EQ, mode, program->graph.nodes[node->next[0]].at.mode);

    ir_emit(&program->ir, (IrOp){.code = IR_GOTO_IF, .args = {holds}, .aux = node->next[0], .imm = 100});
    arrive(program, node->next[0]);
}

/* Returns the node to which control passes, or NO_NODE if the run has ended. */
static unsigned add_block(Program *program, const GraphNode *node, unsigned following)
{
    const SourceBlock *block = node->block;
    IrRef values[MAX_BLOCK_OPS];
    bool is_hoisted[MAX_BLOCK_OPS];
    IrOp last = *block->last;

    values[IR_NONE] = IR_NONE;
    memset(is_hoisted, false, block->op_count);
    for (unsigned ref = 1; ref < block->op_count - 1; ref++) {
        const IrOp *op = &block->ops[ref];

        if (op->code == IR_EACH)
            hoist(program, block->ops, ref, values, is_hoisted);
        if (op->code != IR_NOP && op != block->branch && !is_hoisted[ref])
            values[ref] = replay(program, op, values);
    }
    if (block->always_traps) { /* so this is never reached */
        ir_emit(&program->ir, (IrOp){.code = IR_LEAVE, .args = {IR_NONE, ir_const(&program->ir, node->at.pc)}});
        return NO_NODE;
    }
    if (block->branch)
        return branch(program, node, values[block->branch->args[0]], following);
    if (node->is_inlined && last.code == IR_RETURN)
        check_return(program, node, values[last.args[0]]);
    if (node->guesses_mode)
        stay_if_mode_holds(program, node, values[last.args[2]]);
    else if (node->is_inlined || (last.code == IR_JUMP && node->next[0]))
        return node->next[0];

    if (last.code == IR_CALL && node->next[0]) {
        last.aux = node->next[0];
        program->labels[last.aux].is_stale |= !program->labels[last.aux].is_reached;
        program->labels[last.aux].is_reached = true;
    } else if (last.code == IR_CALL) {
        last.code = IR_JUMP;
    }
    replay(program, &last, values);
    return NO_NODE;
}

static unsigned add_node(Program *program, const GraphNode *node, unsigned following)
{
    Ir *ir = &program->ir;

    if (node->kind == NODE_BLOCK)
        return add_block(program, node, following);
    if (node->kind == NODE_EDGE || node->kind == NODE_RESUME)
        return node->next[0];

    IrOp leave = leave_for(ir, IR_LEAVE, IR_NONE, node->at);

    if (node->kind == NODE_COLD)
        ir_emit(ir, leave);
    else
        ir_emit(ir, (IrOp){.code = IR_JUMP, .args = {leave.args[1], leave.args[2], ir_const(ir, leave.aux)}});
    return NO_NODE;
}

static void add_run(Program *program, unsigned index)
{
    const Graph *graph = &program->graph;
    Label *label = &program->labels[index];
    Ir *ir = &program->ir;

    label->is_stale = false;
    program->stored_count = program->last_load = 0;
    program->room = label->room;
    ir_emit(ir, (IrOp){.code = IR_LABEL, .aux = index});
    ir_forget(ir);
    range_start(program, label);
    for (unsigned i = 0; i < label->fact_count; i++)
        ir_know(ir, label->facts[i].slot, label->facts[i].bits, label->facts[i].group);
    for (;;) {
        const GraphNode *node = &graph->nodes[index];
        unsigned position = program->labels[index].position + 1;
        unsigned following = position < graph->order_count ? graph->order[position] : NO_NODE;

        index = add_node(program, node, following);
        if (!index || ir->full)
            return;
        if (index != following || graph->nodes[index].predecessors > 1) {
            ir_emit(ir, (IrOp){.code = IR_GOTO, .aux = index, .imm = node->closes_loop});
            program->goes_back |= program->labels[index].position < position;
            arrive(program, index);
            return;
        }
    }
}

/* Builds the runs whose facts have changed, only to learn more, or else all runs, to keep. */
static void add_runs(Program *program, bool keep)
{
    const Graph *graph = &program->graph;

    for (unsigned i = 0; i < graph->order_count && !program->ir.full; i++) {
        const Label *label = &program->labels[graph->order[i]];

        if (keep ? !label->is_reached : !label->is_stale)
            continue;
        if (!keep || i == 0)
            ir_reset(&program->ir, graph->cpu->guest->bank_slots);
        add_run(program, graph->order[i]);
    }
}

static bool is_settled(const Program *program)
{
    for (unsigned i = 0; i < program->graph.order_count; i++)
        if (program->labels[program->graph.order[i]].is_stale)
            return false;
    return true;
}

bool program_optimise(Program *program)
{
    const Graph *graph = &program->graph;

    program->has_loops = program->goes_back = false;
    for (unsigned i = 0; i < graph->order_count; i++) {
        Label *label = &program->labels[graph->order[i]];

        label->is_reached = label->is_stale = i == 0;
        label->position = i;
        label->fact_count = 0;
        label->room = (Room){0};
        program->has_loops |= graph->nodes[graph->order[i]].heads_loop;
    }
    program->ir.full = false;
    for (;;) {
        add_runs(program, true);
        if (program->ir.full || is_settled(program))
            break;
        while (!program->ir.full && !is_settled(program))
            add_runs(program, false);
        if (program->ir.full)
            break;
    }
    return !program->ir.full;
}
