/* Orders a region's nodes so that the likely path falls through. */
#include <string.h>

#include "jit/graph.h"

typedef enum { UNSEEN, OPEN, DONE } Visit;

static unsigned likelier_side(const GraphNode *node)
{
    return node->next[1] && node->percent > 50;
}

/* An edge back to a node whose search is still open closes a loop, and every cycle has such an edge. */
static void find_loops(Graph *graph, unsigned index, uint8_t *visits)
{
    GraphNode *node = &graph->nodes[index];

    visits[index] = OPEN;
    for (unsigned i = 0; i < 2; i++) {
        unsigned next = node->next[i ^ likelier_side(node)];

        if (next && visits[next] == OPEN)
            node->closes_loop = graph->nodes[next].heads_loop = true;
        else if (next && visits[next] == UNSEEN)
            find_loops(graph, next, visits);
    }
    visits[index] = DONE;
}

static unsigned heaviest_open(const Graph *graph, const uint8_t *visits)
{
    unsigned best = NO_NODE;

    for (unsigned i = ENTRY_NODE; i < graph->node_count; i++)
        if (visits[i] == OPEN && (!best || graph->nodes[i].weight > graph->nodes[best].weight))
            best = i;
    return best;
}

void graph_lay_out(Graph *graph)
{
    uint8_t visits[MAX_NODES] = {UNSEEN};

    find_loops(graph, ENTRY_NODE, visits);
    memset(visits, UNSEEN, sizeof visits);
    graph->order_count = 0;
    for (unsigned index = ENTRY_NODE; index;) {
        const GraphNode *node = &graph->nodes[index];

        visits[index] = DONE;
        graph->order[graph->order_count++] = (uint16_t)index;
        for (int i = 0; i < 2; i++)
            if (node->next[i] && visits[node->next[i]] == UNSEEN)
                visits[node->next[i]] = OPEN;
        index = node->next[likelier_side(node)];
        if (!index || visits[index] == DONE)
            index = heaviest_open(graph, visits);
    }
}
