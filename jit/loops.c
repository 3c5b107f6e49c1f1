/* Finds a region's loops, and peels the first turn off the small ones. The checks that a loop's first turn makes, and
 * the state in which it leaves the flags, are then known at the head of all the others. */
#include "jit/graph.h"

enum { PEEL_LIMIT = 64 }; /* instructions */

#define PEEL_CHANCE 0.7F /* of another turn */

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
} Loop;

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

static void peel(Graph *graph, unsigned head)
{
    Loop loop = {.head = head, .is_simple = true};
    uint16_t copies[MAX_NODES] = {NO_NODE};
    unsigned old_count = graph->node_count;

    for (unsigned i = 0; i < old_count; i++)
        loop.chance[i] = -1;
    explore(graph, &loop, head);
    if (!loop.is_simple || loop.chance[head] < PEEL_CHANCE || loop.instructions > PEEL_LIMIT ||
        graph->instructions + loop.instructions > graph->limit || old_count + 2 * loop.nodes > MAX_NODES)
        return;
    graph->instructions += loop.instructions;

    unsigned first_turn = copy_node(graph, &loop, head, copies);
    for (GraphNode *node = &graph->nodes[ENTRY_NODE]; node < &graph->nodes[old_count]; node++)
        if (node->next[0] == head && !node->closes_loop)
            node->next[0] = first_turn;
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

    search(graph, ENTRY_NODE, visits);
    for (unsigned head = ENTRY_NODE, count = graph->node_count; head < count && peels; head++)
        if (graph->nodes[head].heads_loop)
            peel(graph, head);
    count_predecessors(graph);
}
