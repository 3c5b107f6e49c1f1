/* The text of one R600 instruction. assemble.c puts instructions together into groups, clauses and programs. */
#pragma once

#include "decode/asm/backend.h"
#include "decode/r600/r600.h"

typedef struct {
    enum { R600_IS_UNKNOWN, R600_IS_CF, R600_IS_FETCH, R600_IS_ALU } kind;
    const char *at;
    union {
        struct {
            R600Cf cf; /* a clause's count is 0 unless it was given */
            bool has_address, address_is_known;
        };
        R600Fetch fetch;
        struct {
            R600Alu alu;
            int slot;          /* an R600Slot, or -1 if none was given */
            bool has_channel;  /* if not, any will do */
            bool has_swizzle;  /* likewise */
            bool has_value[3]; /* the source is a literal that has yet to get its channel */
            uint32_t values[3];
        };
    };
} R600Statement;

/* `start` is the program's address, from which CF addresses count. Stops at the statement's end or at "||". */
bool r600_parse(Asm *as, uint64_t start, bool in_group, R600Statement *statement);
/* Reads an integer, a float, or an expression in brackets. */
uint32_t r600_parse_value(Asm *as);
