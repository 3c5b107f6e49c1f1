/* Chooses a region's blocks, likeliest first. A region stays within a function and the small ones that it calls. */
#include "jit/graph.h"

#include <string.h>

#include "cpu/ir/lifter.h"

enum {
    UNPROFILED_LIMIT = 160, /* instructions, when there is nothing to say which of them will run */
    INLINE_LIMIT = 120,
    INLINE_BLOCKS = 40,
    INLINE_DEPTH = 4,
    RECURSION_DEPTH = 1,
    COPY_LIMIT = 2000,     /* bytes of generated code */
    QUICK_COPY_LIMIT = 24, /* instructions that some other region already has */
    NODE_RESERVE = 8,
};

#define INLINE_WEIGHT 0.02F
#define QUICK_WEIGHT 0.25F
#define LEAST_WEIGHT 0.01F /* rarer blocks are left to the code that they have */

static JitCounts counts_at(const Graph *graph, Location at)
{
    return graph->options->counts(graph->options->context, &at);
}

static void describe(SourceBlock *block)
{
    const IrOp *ops = block->ops;

    block->last = &ops[block->op_count - 1];
    for (const IrOp *op = ops; op < block->last; op++) {
        if (op->code == IR_BRANCH)
            block->branch = op;
        block->always_traps |= op->code == IR_TRAP_IF && ops[op->args[0]].code == IR_CONST;
    }
}

/* A side that was first taken by generated code has no count, and is probably the rarer one. */
static void count_late_path(const Graph *graph, uint32_t *count, Location target, uint32_t other_side)
{
    uint32_t arrivals = *count ? 0 : counts_at(graph, target).arrivals;

    *count += arrivals < other_side / 3 + 1 ? arrivals : other_side / 3 + 1;
}

/* Returns NULL if there is no room for it. */
static const SourceBlock *source_at(Graph *graph, Ir *scratch, Location at)
{
    for (unsigned i = 0; i < graph->block_count; i++)
        if (location_equal(&graph->blocks[i].extent.at, &at))
            return &graph->blocks[i];

    if (!graph->options->journal) /* a sealed page could not be put back as it was */
        memory_seal(graph->cpu->memory, at.pc);

    LiftedBlock lifted = lift_block(scratch, graph->cpu, at, 0);
    ir_remove_unused(scratch);
    if (graph->block_count == MAX_BLOCKS || scratch->count > sizeof graph->ops / sizeof(IrOp) - graph->op_count)
        return NULL;

    SourceBlock *block = &graph->blocks[graph->block_count++];
    *block = (SourceBlock){{at, lifted.own, lifted.context},
                           memcpy(&graph->ops[graph->op_count], scratch->ops, scratch->count * sizeof(IrOp)),
                           scratch->count,
                           lifted.instructions,
                           .counts = counts_at(graph, at)};
    graph->op_count += scratch->count;
    describe(block);
    if (block->branch && graph->options->style != JIT_QUICK) {
        Location onward;

        ir_jump_target(block->ops, block->last, &onward);
        count_late_path(graph, &block->counts.onward, onward, block->counts.branched);
        count_late_path(graph, &block->counts.branched, ir_branch_target(block->ops, block->branch),
                        block->counts.onward);
    }
    return block;
}

static bool is_cold(const Graph *graph, uint32_t count)
{
    return graph->has_profile && count == 0;
}

/* Where the block goes when it does not branch, if that is in the same function. */
static bool onward_target(const SourceBlock *block, Location *target)
{
    const IrOp *last = block->last, *mode = &block->ops[last->args[2]];

    if (last->code != IR_CALL)
        return last->code == IR_JUMP && ir_jump_target(block->ops, last, target);
    *target = (Location){last->imm, 0, mode->imm};
    return mode->code == IR_CONST;
}

/* An instruction that may change the mode seldom does. */
static bool may_keep_mode(const Graph *graph, const SourceBlock *block, Location *target)
{
    const IrOp *last = block->last, *pc = &block->ops[last->args[0]];

    *target = (Location){pc->imm, 0, block->extent.at.mode & MODE_GUEST};
    return last->code == IR_JUMP && pc->code == IR_CONST && !last->args[1] && runs_of(counts_at(graph, *target)) > 0;
}

static bool add_unseen(Location *list, unsigned *count, Location at)
{
    for (unsigned i = 0; i < *count; i++)
        if (location_equal(&list[i], &at))
            return true;
    if (*count == INLINE_BLOCKS)
        return false;
    list[(*count)++] = at;
    return true;
}

/* Whether the paths that the function takes are few, short, and all end in a return. */
static bool is_small_function(Graph *graph, Ir *scratch, Location entry)
{
    Location list[INLINE_BLOCKS] = {entry}, target;
    unsigned count = 1, instructions = 0;
    bool returns = false;

    for (unsigned i = 0; i < count; i++) {
        const SourceBlock *block = source_at(graph, scratch, list[i]);

        if (!block || block->always_traps || (instructions += block->instructions) > INLINE_LIMIT)
            return false;
        if (block->branch && !is_cold(graph, block->counts.branched) &&
            !add_unseen(list, &count, ir_branch_target(block->ops, block->branch)))
            return false;
        if (block->last->code == IR_RETURN)
            returns = true;
        else if (!is_cold(graph, block->counts.onward) &&
                 !(onward_target(block, &target) && add_unseen(list, &count, target)))
            return false;
    }
    return returns && graph->instructions + instructions <= graph->limit;
}

static bool should_inline(Graph *graph, Ir *scratch, const GraphNode *call, Location callee)
{
    if (graph->options->style != JIT_SPECULATIVE || call->weight < INLINE_WEIGHT ||
        graph->context_count == MAX_CONTEXTS || graph->contexts[call->context].depth == INLINE_DEPTH)
        return false;
    for (unsigned context = call->context, copies = 0;; context = graph->contexts[context].parent) {
        if (graph->contexts[context].callee == callee.pc && ++copies > RECURSION_DEPTH)
            return false;
        if (!context)
            return is_small_function(graph, scratch, callee);
    }
}

static unsigned add_node(Graph *graph, GraphNode node)
{
    graph->nodes[graph->node_count] = node;
    return graph->node_count++;
}

/* Whether to jump to code that exists or will, and not to compile it here. Where a call returns no register is live, so
 * a jump costs next to nothing. */
static bool stays_outside(const Graph *graph, Location at)
{
    JitCounts counts = counts_at(graph, at);
    const JitRegion *region = counts.entry ? counts.entry->region : NULL;

    if (graph->options->style == JIT_QUICK)
        return region || runs_of(counts) < QUICK_WEIGHT * graph->head_runs ||
               (counts.is_compiled && graph->copied > QUICK_COPY_LIMIT);
    return region && region->style != JIT_QUICK && (counts.entry != region->entries || region->size > COPY_LIMIT);
}

/* A block's node starts as an exit, and becomes a block if the region has room when its turn comes. */
static unsigned reach(Graph *graph, Location at, unsigned context, float weight)
{
    for (unsigned i = ENTRY_NODE; i < graph->node_count; i++) {
        GraphNode *node = &graph->nodes[i];

        if ((node->kind == NODE_BLOCK || node->kind == NODE_EXIT) && node->context == context &&
            location_equal(&node->at, &at)) {
            node->weight = node->weight + weight < 1 ? node->weight + weight : 1;
            return i;
        }
    }
    return add_node(graph, (GraphNode){NODE_EXIT, at, .context = context, .weight = weight,
                                       .stays_outside = !context && graph->instructions && stays_outside(graph, at)});
}

/* Makes an empty node that leads to a place. */
static unsigned lead_to(Graph *graph, NodeKind kind, const GraphNode *from, Location at, float share, bool cold)
{
    GraphNode node = {kind, at, .context = from->context, .weight = from->weight * share};

    if (cold)
        node.next[0] = add_node(graph, (GraphNode){graph->options->style == JIT_SPECULATIVE ? NODE_COLD : NODE_EXIT, at,
                                                   .context = MAX_CONTEXTS, .stays_outside = true});
    else
        node.next[0] = reach(graph, at, node.context, node.weight);
    return add_node(graph, node);
}

static void follow_branch(Graph *graph, GraphNode *node, Location onward)
{
    const SourceBlock *block = node->block;
    Location target = ir_branch_target(block->ops, block->branch);
    float total = runs_of(block->counts);
    float share = total > 0 ? (float)block->counts.branched / total : 0.4F;

    node->percent = (unsigned)(100 * share + 0.5F);
    node->next[0] = lead_to(graph, NODE_EDGE, node, onward, 1 - share, is_cold(graph, block->counts.onward));
    node->next[1] = lead_to(graph, NODE_EDGE, node, target, share, is_cold(graph, block->counts.branched));
}

static void follow_call(Graph *graph, Ir *scratch, GraphNode *node, Location resume)
{
    Location callee;

    if (ir_jump_target(node->block->ops, node->block->last, &callee) && should_inline(graph, scratch, node, callee)) {
        graph->contexts[graph->context_count] =
            (Context){node->context, graph->contexts[node->context].depth + 1, callee.pc, resume};
        node->is_inlined = true;
        node->next[0] = reach(graph, callee, graph->context_count++, node->weight);
        return;
    }

    JitCounts counts = counts_at(graph, resume);
    node->next[0] =
        lead_to(graph, NODE_RESUME, node, resume, 1, is_cold(graph, counts.onward | counts.branched | counts.arrivals));
}

static void follow_return(Graph *graph, GraphNode *node)
{
    const Context *context = &graph->contexts[node->context];
    const IrOp *mode = &node->block->ops[node->block->last->args[2]];

    if (node->context && mode->code == IR_CONST) {
        node->is_inlined = true;
        node->next[0] = reach(graph, (Location){context->resume.pc, 0, mode->imm}, context->parent, node->weight);
    }
}

static void guess_mode(Graph *graph, GraphNode *node)
{
    Location onward;

    node->guesses_mode = may_keep_mode(graph, node->block, &onward);
    if (node->guesses_mode)
        node->next[0] = lead_to(graph, NODE_EDGE, node, onward, 1, false);
}

static void expand(Graph *graph, Ir *scratch, GraphNode *node)
{
    const SourceBlock *block = node->block;
    Location onward;

    node->kind = NODE_BLOCK;
    /* Chances alone would make all that follows a loop look rare. */
    if (!node->context && graph->has_profile && runs_of(block->counts) > node->weight * graph->head_runs)
        node->weight = runs_of(block->counts) < graph->head_runs ? runs_of(block->counts) / graph->head_runs : 1;
    graph->instructions += block->instructions;
    graph->copied += block->counts.is_compiled ? block->instructions : 0;
    if (block->always_traps)
        return;
    if (block->last->code == IR_RETURN)
        follow_return(graph, node);
    else if (!onward_target(block, &onward))
        guess_mode(graph, node);
    else if (block->branch)
        follow_branch(graph, node, onward);
    else if (block->last->code == IR_CALL)
        follow_call(graph, scratch, node, onward);
    else
        node->next[0] = reach(graph, onward, node->context, node->weight);
}

/* An inlined function is finished first, since leaving from inside it would upset the prediction of returns. */
static GraphNode *likeliest_exit(Graph *graph)
{
    GraphNode *best = NULL;
    float best_score = graph->options->style == JIT_QUICK || !graph->has_profile ? -1 : LEAST_WEIGHT;

    for (GraphNode *node = &graph->nodes[ENTRY_NODE]; node < &graph->nodes[graph->node_count]; node++) {
        if (node->kind != NODE_EXIT || node->stays_outside)
            continue;

        float score = node->weight + (float)graph->contexts[node->context].depth;
        if (score > best_score) {
            best = node;
            best_score = score;
        }
    }
    return best;
}

static void grow(Graph *graph, Ir *scratch, Location at, unsigned limit)
{
    graph->head_runs = runs_of(counts_at(graph, at));
    graph->has_profile = graph->head_runs > 0;
    graph->limit = graph->has_profile || limit < UNPROFILED_LIMIT ? limit : UNPROFILED_LIMIT;
    graph->instructions = graph->copied = 0;
    graph->node_count = ENTRY_NODE;
    graph->context_count = 1;
    graph->contexts[0] = (Context){.callee = at.pc};
    add_node(graph, (GraphNode){NODE_EDGE, at, .weight = 1});
    graph->nodes[ENTRY_NODE].next[0] = reach(graph, at, 0, 1);

    GraphNode *node;
    while (graph->instructions < graph->limit && graph->node_count < MAX_NODES - NODE_RESERVE &&
           (node = likeliest_exit(graph)) && (node->block = source_at(graph, scratch, node->at)))
        expand(graph, scratch, node);
}

void graph_build(Graph *graph, Ir *scratch, const Cpu *cpu, Location at, const JitOptions *options, unsigned limit)
{
    graph->cpu = cpu;
    graph->options = options;
    graph->block_count = graph->op_count = 0;
    grow(graph, scratch, at, limit);

    const SourceBlock *outer = options->may_move_head ? graph_find_outer_head(graph) : NULL;
    if (outer)
        grow(graph, scratch, outer->extent.at, limit);
    graph_find_loops(graph);
    graph_lay_out(graph);
}
