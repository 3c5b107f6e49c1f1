/* Orders a region's nodes so that the likely path falls through. */
#include "jit/graph.h"

typedef enum { UNSEEN, OPEN, DONE } Visit;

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
