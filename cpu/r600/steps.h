/* The inside of a plan: a kernel as the steps that one lane takes through it. */
#pragma once

#include "cpu/r600/clause.h"
#include "cpu/r600/pattern.h"

enum { MOST_READS = 5, MOST_WRITES = 4, MASK_SOURCE = 4 /* of a masked store */ };

typedef struct {
    uint64_t words[NO_ROW / 64 + 1];
} RowSet;

static inline bool has_row(const RowSet *set, unsigned row)
{
    return set->words[row / 64] >> row % 64 & 1;
}

/* An ALU instruction, a fetch or an export. Rows that it lacks are NO_ROW. */
typedef struct {
    uint16_t reads[MOST_READS], writes[MOST_WRITES];
    Rule rule;
    uint32_t amount;
    uint16_t argument; /* the offset of one that is a source, or 0 */
    bool has_effect;   /* other than on rows */

    bool is_needed;
    Pattern sources[MOST_READS], result; /* a source that is not regular here is read as lanes */
} Operation;

/* A plain copy between rows and memory. Its operation first reads the address, and then any rows that it stores. */
typedef struct {
    uint8_t size, count; /* of the items in a lane's element; a size of 0 means that the step has none */
    bool is_store, is_local;
    bool is_masked; /* a store of the bytes that its last source names; its size is then its address's stride */
    uint8_t operation, buffer;
    uint8_t items[MOST_WRITES]; /* which of them each write takes */
    uint16_t offset, window;
    bool is_direct; /* its address is regular, so generated code can make it: see direct.h */
} Access;

typedef enum {
    STEP_MARK,    /* no instruction: the start, the end, or a fork by the predicate */
    STEP_CONTROL, /* one that changes the masks */
    /* The rest can form runs. */
    STEP_OPEN, /* starts a clause */
    STEP_GROUP,
    STEP_FETCH,
    STEP_EXPORT,
} StepKind;

/* The rows that will be read, in each of their two forms. */
typedef struct {
    RowSet lanes, firsts;
} Live;

typedef struct R600Step {
    StepKind kind;
    uint32_t offset, cf_offset; /* in the program, of the instruction and of its CF instruction */
    R600Cf cf;
    unsigned depth, loops; /* as in R600Control */
    unsigned pred_sel;
    bool decides;           /* it changes the predicate, or which lanes stay active */
    ClauseGroup at;         /* of a group */
    const IrHelper *helper; /* of a fetch or an export, with its second and third arguments */
    uint64_t word, registers;
    Operation operations[R600_SLOTS];
    unsigned operation_count;
    Access access;

    /* A lane goes to the next step unless it is diverted, and may go to any target. */
    bool is_diverted;
    struct R600Step *target;
    /* A scope is named by the step that opens it. The lanes that it leaves out wait at that step's `rejoin`. */
    struct R600Step *scope, *rejoin, *second_arm;
    bool splits_slices; /* the scope may leave out part of one */
    RowSet spoiled;     /* the rows that are not regular here, since such a scope has written them */

    Live live; /* before it */
    Live kept; /* for the lanes that wait */
} R600Step;

struct R600Plan {
    bool has_barriers, knows_arguments;
    unsigned window_count;
    uint8_t arguments[R600_ARGUMENTS_SIZE], relied_on[R600_ARGUMENTS_SIZE]; /* the second masks the first */
    size_t slot_count;
    uint32_t *step_at; /* for each slot of the program, an index of `steps`, or 0 */
    R600Step *end;     /* just past the last step */
    R600Step steps[];  /* the first is the start, and the last the end */
};

#define FOR_EACH_OPERATION(each, step)                               \
    for (__typeof__(&*(step)->operations) each = (step)->operations; \
         (each) < &(step)->operations[(step)->operation_count]; (each)++)

/* NULL if the unit has no plan, or no instruction starts there. */
static inline const R600Step *r600_step_at(const Cpu *cpu, uint64_t address)
{
    const R600Cpu *r600 = (const R600Cpu *)cpu;
    const R600Plan *plan = r600->plan;
    uint64_t slot = (address - r600->dispatch.entry) / R600_SLOT_SIZE;

    return plan && slot < plan->slot_count && plan->step_at[slot] ? &plan->steps[plan->step_at[slot]] : NULL;
}

/* outline.c. Lists the steps, and links them. Fails as r600_plan does. */
R600Plan *r600_outline(const uint8_t *code, size_t size, const R600Chip *chip);

/* operations.c. Each fills in a step's operations and its access, or fails if no plan can have the instruction. */
void r600_describe_start(R600Step *step, bool has_regular_ids);
bool r600_describe_group(R600Step *step);
bool r600_describe_fetch(R600Step *step, const R600Fetch *fetch);
bool r600_describe_store(R600Step *step, const R600Chip *chip);
