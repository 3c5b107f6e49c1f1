/* Finds a region's loops, and peels the first turn off the small ones. The checks that a loop's first turn makes, and
 * the state in which it leaves the flags, are then known at the head of all the others. A loop that has always made the
 * same few turns is unrolled instead, and its counter becomes a constant. */
#include <math.h>

#include "jit/graph.h"

enum { PEEL_LIMIT = 100, SMALL_NEST = 250, UNROLL_LIMIT = 500 }; /* instructions: of a loop, a nest and a region */
enum { MOST_TURNS = 8, LEAST_EXITS = 10 };

#define PEEL_CHANCE 0.6F    /* of another turn */
#define OUTER_WEIGHT 0.002F /* the guest must come round to an outer head soon */

typedef enum { UNSEEN, OPEN, DONE } Visit;

/* An edge back to a node whose search is still open closes a loop, and every cycle has such an edge. */
static void search(Graph *graph, unsigned index, uint8_t *visits)
{
    GraphNode *node = &graph->nodes[index];

    visits[index] = OPEN;
    for (unsigned i = 0; i < 2; i++) {
        unsigned next = node->next[i ^ likelier_side(node)];

        if (next && visits[next] == OPEN)
            node->closes_loop = graph->nodes[next].heads_loop = true;
        else if (next && visits[next] == UNSEEN)
            search(graph, next, visits);
    }
    visits[index] = DONE;
}

/* Entered in the middle, a nest seems to have one head for two loops. Its true head is the block that ran first. */
const SourceBlock *graph_find_outer_head(const Graph *graph)
{
    const unsigned start = graph->nodes[ENTRY_NODE].next[0];
    const SourceBlock *head = graph->nodes[start].block;
    bool leads_back[MAX_NODES] = {false};
    unsigned instructions = 0;

    leads_back[start] = true;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (unsigned i = graph->node_count; --i > ENTRY_NODE;) {
            const GraphNode *node = &graph->nodes[i];

            if (leads_back[i] || !(leads_back[node->next[0]] || leads_back[node->next[1]]))
                continue;
            leads_back[i] = has_grown = true;
            if (node->kind != NODE_BLOCK)
                continue;
            instructions += node->block->instructions;
            if (!node->context && node->block->counts.birth < head->counts.birth &&
                runs_of(node->block->counts) >= OUTER_WEIGHT * graph->head_runs)
                head = node->block;
        }
    }
    if (head == graph->nodes[start].block || instructions > SMALL_NEST)
        return NULL;
    return head->counts.entry && head->counts.entry->region->style > JIT_QUICK ? NULL : head;
}

typedef struct {
    unsigned head, instructions, nodes;
    float chance[MAX_NODES]; /* of coming back to the head; negative for a node not yet seen */
    bool is_inside[MAX_NODES];
    bool is_simple;
    bool is_narrow;      /* it has no path through the less likely side of a branch that closes it */
    unsigned test, stay; /* the branch by which it most often ends, and the side of it that does not end it */
} Loop;

static uint32_t runs_by(const GraphNode *branch, unsigned side)
{
    return side ? branch->block->counts.branched : branch->block->counts.onward;
}

static bool runs_into(const Graph *graph, unsigned index, unsigned head)
{
    const GraphNode *node = &graph->nodes[index];

    while (!node->closes_loop && !node->next[1] && node->next[0])
        node = &graph->nodes[node->next[0]];
    return node->closes_loop && node->next[0] == head;
}

static void note_inside(const Graph *graph, Loop *loop, unsigned index)
{
    const GraphNode *node = &graph->nodes[index];
    unsigned stay = loop->is_inside[node->next[1]];

    loop->nodes++;
    loop->instructions += node->kind == NODE_BLOCK ? node->block->instructions : 0;
    loop->is_simple &= node->kind != NODE_RESUME && (!node->heads_loop || index == loop->head);
    if (node->next[1] && !loop->is_inside[node->next[!stay]] &&
        (!loop->test || runs_by(node, !stay) > runs_by(&graph->nodes[loop->test], !loop->stay))) {
        loop->test = index;
        loop->stay = stay;
    }
}

static bool explore(const Graph *graph, Loop *loop, unsigned index)
{
    const GraphNode *node = &graph->nodes[index];

    if (loop->chance[index] >= 0)
        return loop->is_inside[index];
    loop->chance[index] = 0;
    if (node->closes_loop) {
        loop->is_inside[index] = node->next[0] == loop->head;
        loop->chance[index] = loop->is_inside[index];
    }
    for (unsigned side = 0; side < 2 && !node->closes_loop; side++) {
        float share = !node->next[1] ? 1 : (float)(side ? node->percent : 100 - node->percent) / 100;

        if (loop->is_narrow && side != likelier_side(node) && node->next[1] &&
            runs_into(graph, node->next[!side], loop->head))
            continue;
        if (node->next[side] && explore(graph, loop, node->next[side])) {
            loop->is_inside[index] = true;
            loop->chance[index] += share * loop->chance[node->next[side]];
        }
    }
    if (loop->is_inside[index])
        note_inside(graph, loop, index);
    return loop->is_inside[index];
}

static void describe(const Graph *graph, Loop *loop, unsigned head, bool is_narrow)
{
    *loop = (Loop){.head = head, .is_simple = true, .is_narrow = is_narrow};
    for (unsigned i = 0; i < graph->node_count; i++)
        loop->chance[i] = -1;
    explore(graph, loop, head);
}

static bool has_room(const Graph *graph, const Loop *loop, unsigned turns)
{
    return loop->is_simple && graph->instructions + turns * loop->instructions <= graph->limit &&
           graph->node_count + turns * (2 * loop->nodes + 1) <= MAX_NODES;
}

static unsigned copy_node(Graph *graph, const Loop *loop, unsigned index, uint16_t *copies)
{
    if (copies[index])
        return copies[index];

    GraphNode *copy = &graph->nodes[copies[index] = (uint16_t)graph->node_count++];
    *copy = graph->nodes[index];
    copy->heads_loop = false;
    if (!loop->is_inside[index])
        return copies[index];
    /* A branch's ways out of the loop are copied too, since each may have only one way in. */
    for (unsigned side = 0; side < 2 && !copy->closes_loop; side++)
        if (copy->next[side])
            copy->next[side] = copy_node(graph, loop, copy->next[side], copies);
    copy->closes_loop = false;
    return copies[index];
}

/* Puts a copy of one turn before the loop, on the ways in from the nodes from `first` on, and returns the copy of its
 * test. A region often starts in an inner loop, whose head is then the outer loop's too. The copy takes over as that.
 */
static GraphNode *peel(Graph *graph, const Loop *loop, unsigned first, float share)
{
    uint16_t copies[MAX_NODES] = {NO_NODE};
    unsigned turn = graph->node_count;
    bool heads_loop = false;

    for (unsigned i = first; i < turn; i++) {
        GraphNode *node = &graph->nodes[i];

        if (node->next[0] == loop->head && !loop->is_inside[i]) {
            node->next[0] = turn;
            heads_loop |= node->closes_loop;
        }
    }
    copy_node(graph, loop, loop->head, copies);
    graph->nodes[turn].heads_loop = heads_loop;
    graph->instructions += loop->instructions;
    while (turn < graph->node_count)
        graph->nodes[turn++].weight *= share;
    return &graph->nodes[copies[loop->test]];
}

/* How many turns it has made each time, or 0. */
static unsigned count_turns(const Graph *graph, const Loop *loop)
{
    if (!loop->test || graph->options->style != JIT_SPECULATIVE)
        return 0;
    for (unsigned i = ENTRY_NODE + 1; i < graph->node_count; i++) { /* another way in would start out of step */
        unsigned next = graph->nodes[i].next[0];

        if (!loop->is_inside[i] && loop->is_inside[next] && next != loop->head)
            return 0;
    }

    const GraphNode *test = &graph->nodes[loop->test];
    for (int side = 0; side < 2; side++)
        if (*doubt_at(graph, graph->nodes[test->next[side]].at.pc))
            return 0;

    float exits = (float)runs_by(test, !loop->stay), runs = exits + (float)runs_by(test, loop->stay);
    float turns = roundf(runs / fmaxf(exits, 1));

    return exits >= LEAST_EXITS && turns <= MOST_TURNS && fabsf(runs - turns * exits) < turns ? (unsigned)turns : 0;
}

static void rule_out(Graph *graph, GraphNode *branch, unsigned side)
{
    GraphNode *edge = &graph->nodes[branch->next[side]];

    graph->nodes[graph->node_count] = (GraphNode){NODE_COLD, edge->at, .context = MAX_CONTEXTS, .stays_outside = true};
    *edge = (GraphNode){NODE_EDGE, edge->at, .context = edge->context, .next = {graph->node_count++}};
    branch->percent = side ? 0 : 100;
}

static bool has_way_in(const Graph *graph, const Loop *loop, unsigned first)
{
    for (unsigned i = first; i < graph->node_count; i++)
        if (graph->nodes[i].next[0] == loop->head && !loop->is_inside[i])
            return true;
    return false;
}

/* The region's entry knows nothing of the counter, so it keeps the loop if there is any other way in. */
static void unroll(Graph *graph, const Loop *loop, unsigned turns)
{
    unsigned first = ENTRY_NODE + has_way_in(graph, loop, ENTRY_NODE + 1);

    for (unsigned turn = 1; turn <= turns; turn++)
        rule_out(graph, peel(graph, loop, first, 1), turn == turns ? loop->stay : !loop->stay);
}

static void improve(Graph *graph, unsigned head)
{
    Loop loop;

    describe(graph, &loop, head, true);

    unsigned turns = count_turns(graph, &loop);
    if (turns > 1 && has_room(graph, &loop, turns) && graph->instructions + turns * loop.instructions <= UNROLL_LIMIT) {
        unroll(graph, &loop, turns);
        return;
    }
    if (loop.chance[head] < PEEL_CHANCE)
        describe(graph, &loop, head, false);
    if (loop.chance[head] >= PEEL_CHANCE && loop.instructions <= PEEL_LIMIT && has_room(graph, &loop, 1))
        peel(graph, &loop, ENTRY_NODE, 0.25F);
}

static void count_predecessors(Graph *graph, unsigned index)
{
    GraphNode *node = &graph->nodes[index];

    if (!index || node->predecessors++)
        return;
    node->predecessors += node->heads_loop; /* so that it has a label, even if unrolling has left one way in */
    for (int side = 0; side < 2; side++)
        count_predecessors(graph, node->next[side]);
}

void graph_find_loops(Graph *graph)
{
    uint8_t visits[MAX_NODES] = {UNSEEN};
    bool improves = graph->has_profile && graph->options->style != JIT_QUICK;

    search(graph, ENTRY_NODE, visits);
    for (unsigned head = ENTRY_NODE, count = graph->node_count; head < count && improves; head++)
        if (graph->nodes[head].heads_loop)
            improve(graph, head);
    count_predecessors(graph, ENTRY_NODE);
}

static unsigned measure(Graph *graph, unsigned index, bool *is_measured)
{
    GraphNode *node = &graph->nodes[index];

    if (is_measured[index])
        return node->reach;
    is_measured[index] = true;
    node->reach = 0;
    for (unsigned side = node->closes_loop; side < 2; side++) {
        const unsigned next = node->next[side];
        const unsigned reach = next && graph->nodes[next].kind != NODE_RESUME ? measure(graph, next, is_measured) : 0;

        node->reach = reach > node->reach ? reach : node->reach;
    }
    return node->reach += node->kind == NODE_BLOCK ? node->block->instructions : 0;
}

unsigned graph_measure(Graph *graph)
{
    bool is_measured[MAX_NODES] = {false};
    unsigned greatest = 0;

    for (unsigned i = ENTRY_NODE; i < graph->node_count; i++)
        if (measure(graph, i, is_measured) > greatest)
            greatest = graph->nodes[i].reach;
    return greatest;
}
