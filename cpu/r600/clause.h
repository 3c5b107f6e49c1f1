/* The groups of an ALU clause, as the groups before them leave things: what their operands are, and whether they may
 * run. */
#pragma once

#include "cpu/r600/helpers.h"
#include "cpu/r600/lift_alu.h"

enum { NO_ROW = R600_ROWS };

/* A group, with what the groups before it in its clause have left. */
typedef struct {
    const R600Chip *chip;
    R600Kcache windows[4];
    R600Group group;
    unsigned offset;   /* in the clause */
    unsigned produced; /* a bit for each slot that has a PV or PS */
    /* Mostly each LDS result has a row of its own, which these give. But where the clause's predicates would leave
     * lanes at different places, each lane's queue has a length and starts at the first row. These then only bound it.
     */
    unsigned pushed[2], popped[2];
    bool is_uneven;
} ClauseGroup;

typedef enum {
    OPERAND_ILLEGAL,
    OPERAND_ROW,
    OPERAND_BITS,
    OPERAND_CONSTANT, /* value: its address */
    OPERAND_PARAMETER,
    OPERAND_INDIRECT_GPR,
    OPERAND_INDIRECT_CONSTANT,
} OperandKind;

typedef struct {
    OperandKind kind;
    uint32_t value;
    R600Indirect indirect;
    bool by_loop_index, by_loop_line; /* aL, or its multiple of 16, is added to an indirect one */
} Operand;

static inline unsigned stage_row(const R600Alu *alu, unsigned stage)
{
    return R600_ROW_STAGE + alu->slot * R600_STAGES + stage;
}

static inline unsigned queue_row(unsigned queue, unsigned position)
{
    return R600_ROW_QUEUES + queue * R600_QUEUE_DEPTH + position % R600_QUEUE_DEPTH;
}

static inline bool is_indirect(Operand operand)
{
    return operand.kind == OPERAND_INDIRECT_GPR || operand.kind == OPERAND_INDIRECT_CONSTANT;
}

static inline bool writes_indirectly(const R600Alu *alu)
{
    return alu->write && alu->dst_rel && alu->op != R600_ALU_NOP && alu->op != R600_ALU_GROUP_BARRIER;
}

static inline bool is_kill(const R600Alu *alu)
{
    return alu->op >= R600_ALU_KILLE && alu->op <= R600_ALU_KILLGE_UINT;
}

static inline bool pops_queue(const R600Alu *alu, unsigned queue)
{
    return r600_alu_reads(alu, R600_SRC_LDS_OQ_A_POP + queue);
}

/* The row of the AR that it loads, or 0. */
static inline unsigned address_row(const R600Chip *chip, const R600Alu *alu)
{
    if (alu->op != R600_ALU_MOVA && alu->op != R600_ALU_MOVA_FLOOR && alu->op != R600_ALU_MOVA_INT)
        return 0;
    return R600_ROW_AR + (chip->generation < R600_GEN_EVERGREEN ? alu->dst_chan : 0);
}

/* Decodes the first group, from those of the clause's bytes that can be read. */
void clause_open(ClauseGroup *at, const uint8_t *bytes, size_t size);
ClauseGroup clause_next(const ClauseGroup *at, const uint8_t *bytes, size_t size);

enum { LEGAL = -1 };
/* Returns an R600Illegal, or LEGAL. */
int clause_judge(const ClauseGroup *at);

bool clause_has(const ClauseGroup *at, R600AluOp op);
bool clause_reads(const ClauseGroup *at, unsigned first_sel, unsigned last_sel);
bool clause_moves_uneven_queue(const ClauseGroup *at);
/* The select that all of the group's instructions have, if none changes the predicate or moves an uneven queue, or else
 * R600_PRED_ALWAYS. */
unsigned clause_predicate(const ClauseGroup *at);
/* The group's first instruction that has the same result as this one. Cayman repeats many operations. */
const R600Alu *clause_first_like(const ClauseGroup *at, const R600Alu *alu);
Operand clause_operand(const ClauseGroup *at, const R600Alu *alu, unsigned index);
/* For one that writes indirectly. */
Operand clause_destination(const R600Alu *alu);
