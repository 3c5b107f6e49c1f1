/* A region as optimised IR, and what the passes have found out about it.
 *
 * The IR is a list of runs. Each starts at a label, and may leave at many places but is entered only there. Values do
 * not cross labels: only slots do, along with what is known of their bits. A branch's target has no other way in. */
#pragma once

#include "jit/graph.h"

enum { MAX_SLOTS = 128, MAX_FACTS = 48, MAX_STORED = 12, MAX_USED = 16, MAX_PINNED = 8, MAX_OPERANDS = 6 };

/* The slots that a region uses are numbered from 0, the banked ones first. */
typedef unsigned __int128 SlotSet;

#define ALL_SLOTS (~(SlotSet)0)

static inline SlotSet slot_bit(unsigned slot)
{
    return (SlotSet)1 << slot;
}

static inline unsigned first_slot(SlotSet set)
{
    return (uint64_t)set ? (unsigned)__builtin_ctzll((uint64_t)set)
                         : 64 + (unsigned)__builtin_ctzll((uint64_t)(set >> 64));
}

#define FOR_EACH_SLOT(slot, set)                                                               \
    for (SlotSet rest_##slot = (set); rest_##slot && ((slot) = first_slot(rest_##slot), true); \
         rest_##slot &= rest_##slot - 1)

typedef struct {
    IrSlot slot;
    IrType type;
    SlotSet overlaps, covers; /* both include the slot itself */
} SlotInfo;

typedef struct {
    IrSlot slot;
    uint8_t group; /* if not 0, it equals the other slots of that group */
    bool is_near;  /* to the guest's address space: see range.c */
    IrBits bits;
} Fact;

/* How many operations until a slot is next wanted. An odd distance is to a write, and an even one to a read. */
typedef uint16_t Distance;
enum { FAR = 0x7fff };

/* How many slides down, and how many up, are sure to need no help. */
typedef struct {
    uint8_t slides[2];
} Room;

/* Labels are numbered as the graph's nodes. */
typedef struct {
    bool is_reached, is_stale;
    unsigned position; /* in the graph's order */
    unsigned fact_count;
    Fact facts[MAX_FACTS];
    Room room;
    SlotSet live;
    Distance soon[MAX_SLOTS];
} Label;

typedef struct {
    SlotSet live;       /* the slots whose values may yet be seen, after this operation */
    uint32_t slot_next; /* for a GET or PUT: the operation at which its slot is next wanted */
    uint8_t slot;
    bool is_fused; /* each of its users works it out afresh */
    uint8_t operand_count;
    IrRef operands[MAX_OPERANDS]; /* the values that it needs, through any fused ones */
    IrRef next_uses[MAX_OPERANDS];
    IrRef first_use;
    IrRef first_put;
} OpInfo;

/* A store whose bytes the run has not changed since. */
typedef struct {
    IrRef root, value, when;
    uint32_t access;
    uint64_t offset;
} Stored;

/* The pointers that are near the guest's address space. */
typedef struct {
    IrSlot slots[MAX_FACTS]; /* at the start of the run; forgotten when a slot may have changed unseen */
    IrRef used[MAX_USED];    /* the bases of its latest accesses */
    unsigned slot_count, next;
} Near;

typedef struct {
    Graph graph;
    Ir ir;
    Label labels[MAX_NODES];
    SlotInfo slots[MAX_SLOTS];
    unsigned slot_count;
    uint8_t pinned[MAX_PINNED]; /* the slots that stay in registers between regions */
    unsigned pinned_count;
    bool has_loops;
    bool goes_back;       /* to an earlier label, so that one backward sweep is not enough */
    bool has_split_loads; /* this lasts from one region to the next */
    IrRef last_load;
    Stored stored[MAX_STORED];
    unsigned stored_count;
    Near near;
    Room room;
    uint64_t pc; /* of the instruction that is being built */
    OpInfo info[IR_CAPACITY];
} Program;

static inline unsigned count_pinned(const Guest *guest)
{
    unsigned count = 0;

    while (guest->busiest_slots && count < MAX_PINNED && guest->busiest_slots[count])
        count++;
    return count;
}

/* A value as a small constant away from one that is not fused. */
typedef struct {
    IrRef base;
    bool is_narrow; /* the sum is taken modulo 2^32 */
    uint64_t offset;
} Sum;

static inline uint64_t added_constant(const Ir *ir, const IrOp *add)
{
    const uint64_t constant = ir->ops[add->args[1]].imm;

    return add->type == IR_I32 ? (uint64_t)(int32_t)constant : constant;
}

static inline Sum program_sum(const Program *program, IrRef value)
{
    const IrOp *ops = program->ir.ops;
    Sum sum = {.base = value};

    for (; program->info[sum.base].is_fused && ops[sum.base].code == IR_ADD; sum.base = ops[sum.base].args[0]) {
        sum.is_narrow |= ops[sum.base].type == IR_I32;
        sum.offset += added_constant(&program->ir, &ops[sum.base]);
    }
    return sum;
}

/* Each fails if the region is too large. */
bool program_optimise(Program *program);
bool program_analyse(Program *program);

/* Returns MAX_SLOTS for a slot that the region does not use. */
unsigned program_find_slot(const Program *program, IrSlot slot, IrType type);
/* Appends a load, store or atomic, behind the checks that let the host make it directly. */
IrRef lower_access(Program *program, IrOp op);
/* Appends an IR_VECTOR or IR_VECTOR_FLOAT or, if the host lacks it, others that give the same. */
IrRef host_lower_vector(Ir *ir, IrOp op);
/* range.c hears of the start of each run, and of each load and store. */
void range_start(Program *program, const Label *label);
void range_note_access(Program *program, IrRef base);
bool range_needs_no_test(const Program *program, IrRef address);
bool range_is_near(const Program *program, const IrKnown *known);
/* Hears of a store; gives the value of a load if it follows from earlier stores, or else IR_NONE. */
void forward_note(Program *program, const IrOp *op);
IrRef forward_load(Program *program, const IrOp *op);
/* The size of the latest stores, if they are narrower than the load and may have made its bytes, or else 0. */
unsigned forward_piece_size(const Program *program, const IrOp *op);
