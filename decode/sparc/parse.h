/* A SPARC statement as it was written, before it is matched with a row. */
#pragma once

#include "decode/asm/backend.h"
#include "decode/sparc/table.h"

/* An operand is a sum of up to two integer registers and a number, or else one register of another kind. */
typedef struct {
    const char *at;
    bool in_brackets, has_value;
    uint8_t register_count, registers[2];
    AsmValue value;
    AsmWord name; /* the other register, without its '%' */
} SparcArgument;

typedef struct {
    AsmWord word;
    char mnemonic[16];
    bool annul, has_prediction, predict;
    int count;
    SparcArgument arguments[MAX_OPERANDS];
} SparcStatement;

/* Parses the flags and operands after the mnemonic. */
void sparc_parse_operands(Asm *as, SparcStatement *statement);
/* %hi(x) and its like, and names such as #Sync. */
bool sparc_parse_term(Asm *as, AsmValue *value);

/* set, setuw, setsw and setx */
bool sparc_is_set(const char *mnemonic);
void sparc_assemble_set(Asm *as, const SparcStatement *statement);
