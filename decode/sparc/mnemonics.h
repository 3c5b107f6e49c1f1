/* From a SPARC mnemonic to the rows and aliases that it may mean. */
#pragma once

#include "decode/asm/backend.h"
#include "decode/sparc/table.h"

typedef struct {
    const uint8_t *operands;
    uint32_t facts;
    uint16_t op;       /* a SparcOp */
    uint8_t condition; /* where that starts in the mnemonic */
} Candidate;

enum { MAX_CANDIDATES = 16, REMEMBERED = 128 };

/* The forms that go by one mnemonic. */
typedef struct {
    char mnemonic[16];
    int count;
    Candidate candidates[MAX_CANDIDATES];
} Choice;

/* Searches the tables when it meets a mnemonic, and remembers the answer, so nothing has to be built at the start. */
const Choice *sparc_find_choice(Choice remembered[REMEMBERED], const char mnemonic[16]);
void sparc_report_unknown_mnemonic(Asm *as, AsmWord word);

/* Whether a form's mnemonic ends in a condition. */
bool sparc_has_condition(const uint8_t *operands);
/* Gives the value of the cond or rcond field, or -1. */
int sparc_find_condition(const char *name, Syntax syntax, bool of_floats);
