/* An ALU group while its instructions are being read. */
#pragma once

#include "decode/r600/parse.h"

/* All zero when it is empty. */
typedef struct {
    R600Group group;
    const char *at;
    unsigned filled;        /* a bit for each slot */
    unsigned has_swizzle;   /* a bit for each instruction */
    unsigned literal_count; /* so far */
    bool has_values;        /* a source gave a literal by its value */
    const char *named;      /* a source that gave one by its channel */
    bool has_list;          /* LITERALS has been read */
} R600Bundle;

void r600_bundle_add(Asm *as, R600Bundle *bundle, R600Statement *statement);
/* The cursor is after the word LITERALS, which is at `at`. */
void r600_bundle_literals(Asm *as, R600Bundle *bundle, const char *at);
/* Works out what the text left open. */
void r600_bundle_complete(Asm *as, R600Bundle *bundle);
