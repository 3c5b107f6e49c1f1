/* What the ALU's operations compute, on one slice of lanes. */
#pragma once

#include "cpu/r600/lanes.h"
#include "decode/r600/r600.h"

/* A group whose sources have been read, and their modifiers applied. */
typedef struct {
    Ir *ir;
    const R600Group *group;
    IrRef sources[R600_SLOTS][3];
    IrRef shared; /* the result of an operation that gives one to four slots, once it has been built */
} AluInputs;

typedef struct {
    IrRef value;
    IrRef passes; /* of a PRED_SET */
    IrRef kills;
} AluResult;

typedef enum {
    ALU_MISSING,
    ALU_PLAIN,
    ALU_IN_C,    /* r600_compute gives the value, which takes the place of the first source */
    ALU_NOTHING, /* no value at all */
} AluKind;

AluKind r600_alu_kind(R600AluOp op, const R600Chip *chip);
/* A bit for each slot that must hold the same operation as this one. */
unsigned r600_partners(const R600Alu *alu, R600Generation generation);
/* P0, P10 or P20 of an interpolated parameter. */
IrRef r600_parameter(Ir *ir, unsigned sel, unsigned term, unsigned component);
/* With the output modifiers applied. */
AluResult r600_lift_alu(AluInputs *inputs, const R600Alu *alu);
