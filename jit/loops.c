/* Finds a region's loops, and peels the first turn off the small ones. The checks that a loop's first turn makes, and
 * the state in which it leaves the flags, are then known at the head of all the others. */
#include "jit/graph.h"

enum { PEEL_LIMIT = 100 }; /* instructions */

#define PEEL_CHANCE 0.6F /* of another turn */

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

typedef struct {
    unsigned head, instructions, nodes;
    float chance[MAX_NODES]; /* of coming back to the head; negative for a node not yet seen */
    bool is_inside[MAX_NODES];
    bool is_simple;
    bool is_narrow; /* it has no path through the less likely side of a branch that closes it */
} Loop;

static bool runs_into(const Graph *graph, unsigned index, unsigned head)
{
    const GraphNode *node = &graph->nodes[index];

    while (!node->closes_loop && !node->next[1] && node->next[0])
        node = &graph->nodes[node->next[0]];
    return node->closes_loop && node->next[0] == head;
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
    if (loop->is_inside[index]) {
        loop->nodes++;
        loop->instructions += node->kind == NODE_BLOCK ? node->block->instructions : 0;
        loop->is_simple &= node->kind != NODE_RESUME && (!node->heads_loop || index == loop->head);
    }
    return loop->is_inside[index];
}

static unsigned copy_node(Graph *graph, const Loop *loop, unsigned index, uint16_t *copies)
{
    if (copies[index])
        return copies[index];

    GraphNode *copy = &graph->nodes[copies[index] = (uint16_t)graph->node_count++];
    *copy = graph->nodes[index];
    copy->heads_loop = false;
    copy->weight /= 4;
    if (!loop->is_inside[index])
        return copies[index];
    /* A branch's ways out of the loop are copied too, since each may have only one way in. */
    for (unsigned side = 0; side < 2 && !copy->closes_loop; side++)
        if (copy->next[side])
            copy->next[side] = copy_node(graph, loop, copy->next[side], copies);
    copy->closes_loop = false;
    return copies[index];
}

static bool is_worth_peeling(const Graph *graph, Loop *loop, unsigned head, bool is_narrow)
{
    *loop = (Loop){.head = head, .is_simple = true, .is_narrow = is_narrow};
    for (unsigned i = 0; i < graph->node_count; i++)
        loop->chance[i] = -1;
    explore(graph, loop, head);
    return loop->is_simple && loop->chance[head] >= PEEL_CHANCE && loop->instructions <= PEEL_LIMIT &&
           graph->instructions + loop->instructions <= graph->limit && graph->node_count + 2 * loop->nodes <= MAX_NODES;
}

/* A region often starts in an inner loop, whose head is then the outer loop's too. The first turn takes over as that.
 */
static void peel(Graph *graph, const Loop *loop)
{
    uint16_t copies[MAX_NODES] = {NO_NODE};
    unsigned first_turn = graph->node_count;
    bool heads_loop = false;

    for (unsigned i = ENTRY_NODE; i < first_turn; i++) {
        GraphNode *node = &graph->nodes[i];

        if (node->next[0] == loop->head && !loop->is_inside[i]) {
            node->next[0] = first_turn;
            heads_loop |= node->closes_loop;
        }
    }
    copy_node(graph, loop, loop->head, copies);
    graph->nodes[first_turn].heads_loop = heads_loop;
    graph->instructions += loop->instructions;
}

static void count_predecessors(Graph *graph)
{
    for (unsigned i = NO_NODE; i < graph->node_count; i++)
        graph->nodes[i].predecessors = i == ENTRY_NODE;
    for (unsigned i = ENTRY_NODE; i < graph->node_count; i++)
        for (int side = 0; side < 2; side++)
            graph->nodes[graph->nodes[i].next[side]].predecessors++;
}

void graph_find_loops(Graph *graph)
{
    uint8_t visits[MAX_NODES] = {UNSEEN};
    bool peels = graph->has_profile && graph->options->style != JIT_QUICK;
    Loop loop;

    search(graph, ENTRY_NODE, visits);
    for (unsigned head = ENTRY_NODE, count = graph->node_count; head < count && peels; head++)
        if (graph->nodes[head].heads_loop &&
            (is_worth_peeling(graph, &loop, head, true) || is_worth_peeling(graph, &loop, head, false)))
            peel(graph, &loop);
    count_predecessors(graph);
}

static unsigned measure(Graph *graph, unsigned index, bool *is_measured)
{
    GraphNode *node = &graph->nodes[index];

    if (is_measured[index])
        return node->reach;
    is_measured[index] = true;
    node->reach = 0;
    for (unsigned side = node->closes_loop || polls_before(graph, node->next[0]); side < 2; side++) {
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
