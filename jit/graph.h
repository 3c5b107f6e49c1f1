/* A region as a graph of blocks: which ones it has, and in what order their code will lie. */
#pragma once

#include "cpu/ir/ir.h"
#include "jit/jit.h"

enum { MAX_NODES = 768, MAX_BLOCKS = 512, MAX_CONTEXTS = 64, MAX_REGION_INSTRUCTIONS = 1200, NO_NODE = 0 };
enum { DOUBTS = 4093 };

typedef struct {
    JitExtent extent;
    const IrOp *ops;
    unsigned op_count, instructions;
    const IrOp *branch, *last; /* the branch may be NULL */
    bool always_traps;
    JitCounts counts;
} SourceBlock;

typedef enum {
    NODE_BLOCK,
    NODE_EDGE,   /* empty: gives a branch a target of its own */
    NODE_RESUME, /* empty: where a call comes back */
    NODE_EXIT,   /* jumps to another region */
    NODE_COLD,   /* hands over to the interpreter */
} NodeKind;

typedef struct {
    NodeKind kind;
    Location at;
    const SourceBlock *block;
    unsigned context;  /* the inlined call that it belongs to, or 0 */
    bool is_inlined;   /* its call or return stays inside the region */
    bool guesses_mode; /* it goes onward only if that is unchanged, and otherwise leaves */
    unsigned next[2];  /* onward, and by the branch */
    bool closes_loop;  /* its onward edge does */
    bool heads_loop;
    bool stays_outside; /* an exit that is not to become a block */
    unsigned predecessors;
    unsigned reach;   /* see graph_measure */
    unsigned percent; /* how often the branch is taken */
    float weight;     /* how likely a run of the region is to get here */
} GraphNode;

typedef struct {
    unsigned parent, depth;
    uint64_t callee;
    Location resume;
} Context;

typedef struct {
    const Cpu *cpu;
    const JitOptions *options;
    bool has_profile;
    float head_runs;
    unsigned instructions, copied, limit;

    GraphNode nodes[MAX_NODES]; /* the first is unused, and the second is the entry */
    uint16_t order[MAX_NODES];  /* a node that is not the entry comes after one of its predecessors */
    Context contexts[MAX_CONTEXTS];
    SourceBlock blocks[MAX_BLOCKS];
    unsigned node_count, order_count, context_count, block_count, op_count;
    IrOp ops[4 * IR_CAPACITY];
    atomic_bool doubts[DOUBTS]; /* by pc: a guess has failed there. These last from one region to the next. */
} Graph;

enum { ENTRY_NODE = 1 };

static inline atomic_bool *doubt_at(const Graph *graph, uint64_t pc)
{
    return (atomic_bool *)&graph->doubts[pc % DOUBTS];
}

static inline float runs_of(JitCounts counts)
{
    return (float)counts.onward + (float)counts.branched;
}

static inline unsigned likelier_side(const GraphNode *node)
{
    return node->next[1] && node->percent > 50;
}

/* Whether the budget is checked on every edge to a node, and not only on those that close a loop. */
static inline bool polls_before(const Graph *graph, unsigned index)
{
    return graph->options->is_punctual && graph->nodes[index].heads_loop;
}

/* Grows a region of about `limit` instructions at most. `scratch` is used for lifting. */
void graph_build(Graph *graph, Ir *scratch, const Cpu *cpu, Location at, const JitOptions *options, unsigned limit);
/* The head of the nest of loops in which the graph starts, if that is small and has no good code yet, or else NULL. */
const SourceBlock *graph_find_outer_head(const Graph *graph);
void graph_find_loops(Graph *graph);
void graph_lay_out(Graph *graph);
/* Gives each node the most instructions that can run from its start to the next check of the budget, and returns the
 * greatest. */
unsigned graph_measure(Graph *graph);
