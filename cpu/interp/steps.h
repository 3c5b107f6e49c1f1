/* The interpreter's own code, shared by its translator, its loop and the JIT's baseline code. */
#pragma once

#include "cpu/interp/interp.h"

/* clang-format off */
/* Operations common enough for steps of their own, with a second operand in a register or in the step. */
#define FAST_WIDTH(X, type) X(ADD, type) X(SUB, type) X(MUL, type) X(AND, type) X(OR, type) X(XOR, type) \
    X(SHL, type) X(SHR, type) X(SAR, type)
#define FAST_OPERATIONS(X) FAST_WIDTH(X, I64) FAST_WIDTH(X, I32)
#define FAST_CONDITIONS(X, type) X(EQ, type) X(NE, type) X(LTU, type) X(GEU, type) X(LEU, type) X(GTU, type) \
    X(LT, type) X(GE, type) X(LE, type) X(GT, type)
#define FAST_BRANCHES(X) FAST_CONDITIONS(X, I64) FAST_CONDITIONS(X, I32) FAST_CONDITIONS(X, I16) FAST_CONDITIONS(X, I8)
/* At the guest's own address width: aligned and big-endian, or else neither. */
#define FAST_SIZES(X, order, access) X(U8_##order, IR_8 | (access)) X(U16_##order, IR_16 | (access)) \
    X(U32_##order, IR_32 | (access)) X(U64_##order, IR_64 | (access))
#define FAST_SIGNED(X, order, access) X(S8_##order, IR_8 | IR_SIGNED | (access)) \
    X(S16_##order, IR_16 | IR_SIGNED | (access)) X(S32_##order, IR_32 | IR_SIGNED | (access))
#define FAST_STORES(X) FAST_SIZES(X, BIG, IR_BIG_ENDIAN | IR_ALIGNED) FAST_SIZES(X, LITTLE, 0)
#define FAST_LOADS(X) FAST_STORES(X) FAST_SIGNED(X, BIG, IR_BIG_ENDIAN | IR_ALIGNED) FAST_SIGNED(X, LITTLE, 0)
#define OTHER_STEPS(X) \
    X(CONST) X(MOVE) X(MOVES) X(GET_32) X(PUT_32) X(SEXT_32) X(SELECT) X(PURE) X(COUNT) X(FLOAT) X(MEMORY) \
    X(MOVE_128) X(MOVE_256) X(WIDE_CONST) X(WIDE) X(WIDE_MEMORY) X(EXTENDED) X(COMPUTE) X(HELPER) X(SLIDE) \
    X(REMARK) X(READ) X(WRITE) X(EACH) X(AGAIN) X(TRAP_IF) X(BRANCH) X(ONWARD) X(JUMP) X(CALLING)

/* Every step, as STEP(name). */
#define OPERATION_STEPS(code, type) STEP(code##_##type) STEP(code##_##type##_IMM)
#define BRANCH_STEPS(cond, type) STEP(IF_##cond##_##type) STEP(IF_##cond##_##type##_IMM)
#define LOAD_STEP(name, access) STEP(LOAD_##name)
#define STORE_STEP(name, access) STEP(STORE_##name)
#define ALL_STEPS FAST_OPERATIONS(OPERATION_STEPS) FAST_BRANCHES(BRANCH_STEPS) FAST_LOADS(LOAD_STEP) \
    FAST_STORES(STORE_STEP) OTHER_STEPS(STEP)
/* clang-format on */

#define STEP(name) STEP_##name,
typedef enum { ALL_STEPS } StepKind;
#undef STEP

typedef struct {
    uint8_t kind;
    uint8_t code, type; /* of the operation */
    uint8_t instruction;
    uint32_t aux;
    uint16_t d, a, b, c;
    union {
        uint64_t imm;
        const IrHelper *helper;
        /* STEP_MOVES: d = a, then to = from, then b = aux and c = constant. Those that are not needed go to the sink.
         */
        struct {
            uint16_t to, from;
            uint32_t constant;
        };
    };
} Step;

/* Where an instruction starts. */
typedef struct {
    uint16_t offset;  /* from the block's pc */
    uint16_t pending; /* the operand that holds it, or 0 if it is constant */
    uint32_t mode;
} Mark;

/* What is seldom read comes after the steps. */
typedef struct {
    Location exits[2]; /* those that are constant */
    uint64_t pending;  /* a block has at most one delay slot */
    Mark marks[];
} Tail;

struct Steps {
    const Tail *tail;
    Step steps[];
};

enum { MAX_BANK_SLOTS = 32, TEMPORARIES = 400, WIDE_TEMPORARIES = 128 };

/* The interpreter's use of Cpu.scratch. */
typedef struct {
    const Block *block;
    const Step *step; /* the last that could stop */
    uint64_t zero, sink;
    const Step *each; /* the open loop, with the bits that it has yet to visit and what it has gathered */
    uint64_t unvisited, gathered;
    uint64_t bank[MAX_BANK_SLOTS]; /* a copy, so that every operand has a fixed offset */
    uint64_t temporaries[TEMPORARIES];
    IrWide wide_temporaries[WIDE_TEMPORARIES];
} Workspace;

_Static_assert(sizeof(Workspace) <= sizeof(((Cpu *)0)->scratch), "the workspace fits");

#define WORKSPACE(field) (offsetof(Cpu, scratch) + offsetof(Workspace, field))

static inline uint16_t step_offset(IrSlot slot)
{
    return (uint16_t)(slot & IR_BANKED ? WORKSPACE(bank) + 8 * (size_t)(slot - IR_BANKED) : slot);
}

static inline const Step *steps_end(const Steps *steps)
{
    return (const Step *)steps->tail;
}

/* A wide constant's bytes take the place of two more steps. */
static inline const Step *step_after(const Step *step)
{
    return step + (step->kind == STEP_WIDE_CONST ? 3 : 1);
}

/* Whether its second operand is `imm`, not `b`. */
static inline bool step_has_constant(const Step *step)
{
    return step->kind <= STEP_IF_GT_I8_IMM && step->kind % 2;
}

/* The IrAccess of a fast load or store, but for IR_ADDRESS_32. */
static inline unsigned step_access(const Step *step)
{
#define X(name, access) access,
    static const uint8_t accesses[] = {FAST_LOADS(X) FAST_STORES(X)};
#undef X

    return accesses[step->kind - STEP_LOAD_U8_BIG];
}

/* For code that runs steps in the interpreter's stead, with the bank in its own place. The first does one of the steps
 * that may be left to it, and the second makes the state that before the step's instruction. */
bool interp_can_perform(const Step *step);
void interp_perform(Cpu *cpu, const Step *step);
void interp_stop_at(Cpu *cpu, const Block *block, const Step *step);
