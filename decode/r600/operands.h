/* The parts of an R600 instruction's text, for parse.c. */
#pragma once

#include "decode/r600/parse.h"
#include "decode/r600/syntax.h"

static inline R600Generation generation_of(const Asm *as)
{
    return as->arch->variant;
}

static inline bool at_instruction_end(const Asm *as)
{
    return as->failed || !*as->at || (as->at[0] == '|' && as->at[1] == '|');
}

/* Takes the name, in any case, from the start of the text, whatever follows. It skips no blanks. */
bool r600_accept_prefix(Asm *as, const char *name);
/* The place of the character among the letters, in any case, or -1. */
int r600_letter_index(const char *letters, char c);
/* A number or an expression in brackets: a bare expression would swallow the "|" of what follows. */
int64_t r600_parse_integer(Asm *as, int64_t min, int64_t max, const char *what);

typedef struct {
    uint8_t gpr;
    bool rel;
    uint8_t select[4]; /* R600_SEL_MASK past those that were written */
    uint8_t count;
} R600Vector;

/* T1.XY01, or T[1+AL].XYZW. With no letters it is XYZW, and the count is 0. */
R600Vector r600_parse_vector(Asm *as);
void r600_parse_result(Asm *as, R600Statement *statement);
void r600_parse_source(Asm *as, R600Statement *statement, unsigned index);
