/* The interpreter's own code, shared by its translator and its loop. */
#pragma once

#include "cpu/interp/interp.h"

/* Operations common enough for steps of their own, with a second operand in a register or in the step. */
#define FAST_OPERATIONS(X)                                                                                     \
    X(ADD, I64)                                                                                                \
    X(SUB, I64)                                                                                                \
    X(MUL, I64)                                                                                                \
    X(AND, I64) X(OR, I64) X(XOR, I64) X(SHL, I64) X(SHR, I64) X(SAR, I64) X(SHR, I32) X(ADD, I32) X(SUB, I32) \
        X(MUL, I32) X(AND, I32) X(OR, I32) X(XOR, I32) X(SHL, I32) X(SAR, I32)
#define FAST_CONDITIONS(X, type) \
    X(EQ, type)                  \
    X(NE, type) X(LTU, type) X(GEU, type) X(LEU, type) X(GTU, type) X(LT, type) X(GE, type) X(LE, type) X(GT, type)
#define FAST_BRANCHES(X) FAST_CONDITIONS(X, I64) FAST_CONDITIONS(X, I32)
/* At the guest's own address width: aligned and big-endian, or else neither. */
#define FAST_SIZES(X, order, access) \
    X(U8_##order, IR_8 | (access))   \
    X(U16_##order, IR_16 | (access)) X(U32_##order, IR_32 | (access)) X(U64_##order, IR_64 | (access))
#define FAST_SIGNED(X, order, access)          \
    X(S8_##order, IR_8 | IR_SIGNED | (access)) \
    X(S16_##order, IR_16 | IR_SIGNED | (access)) X(S32_##order, IR_32 | IR_SIGNED | (access))
#define FAST_STORES(X) FAST_SIZES(X, BIG, IR_BIG_ENDIAN | IR_ALIGNED) FAST_SIZES(X, LITTLE, 0)
#define FAST_LOADS(X) FAST_STORES(X) FAST_SIGNED(X, BIG, IR_BIG_ENDIAN | IR_ALIGNED) FAST_SIGNED(X, LITTLE, 0)
#define OTHER_STEPS(X)                                                                                        \
    X(CONST)                                                                                                  \
    X(MOVE)                                                                                                   \
    X(MOVE_2)                                                                                                 \
    X(MOVE_2_CONST) X(GET_32) X(PUT_32) X(SEXT_32) X(SELECT) X(PURE) X(COUNT) X(FLOAT) X(MEMORY) X(MOVE_128)  \
        X(MOVE_256) X(WIDE_CONST) X(WIDE) X(WIDE_MEMORY) X(EXTENDED) X(COMPUTE) X(HELPER) X(SLIDE) X(TRAP_IF) \
            X(BRANCH) X(ONWARD) X(JUMP)

typedef enum {
#define X(code, type) STEP_##code##_##type, STEP_##code##_##type##_IMM,
    FAST_OPERATIONS(X)
#undef X
#define X(cond, type) STEP_IF_##cond##_##type, STEP_IF_##cond##_##type##_IMM,
        FAST_BRANCHES(X)
#undef X
#define X(name, access) STEP_LOAD_##name,
            FAST_LOADS(X)
#undef X
#define X(name, access) STEP_STORE_##name,
                FAST_STORES(X)
#undef X
#define X(name) STEP_##name,
                    OTHER_STEPS(X)
#undef X
} StepKind;

typedef struct {
    uint8_t kind;
    uint8_t code, type; /* of the operation, for the steps that serve several */
    uint8_t instruction;
    uint32_t aux;
    uint16_t d, a, b, c;
    union {
        uint64_t imm;
        const IrHelper *helper;
    };
} Step;

/* Where an instruction starts. */
typedef struct {
    uint64_t pc;
    uint32_t mode;
    uint16_t pending; /* the operand that holds it, or 0 if it is `pending_imm` */
    uint64_t pending_imm;
} Mark;

struct Steps {
    Location exits[2]; /* those that are constant */
    const Mark *marks;
    Step steps[];
};

enum { MAX_BANK_SLOTS = 32, TEMPORARIES = 400, WIDE_TEMPORARIES = 128 };

/* The interpreter's use of Cpu.scratch. */
typedef struct {
    const Block *block;
    const Step *step; /* the last that could stop */
    uint64_t zero;
    uint64_t bank[MAX_BANK_SLOTS]; /* a copy, so that every operand has a fixed offset */
    uint64_t temporaries[TEMPORARIES];
    IrWide wide_temporaries[WIDE_TEMPORARIES];
} Workspace;

_Static_assert(sizeof(Workspace) <= sizeof(((Cpu *)0)->scratch), "the workspace fits");

#define WORKSPACE(field) (offsetof(Cpu, scratch) + offsetof(Workspace, field))
