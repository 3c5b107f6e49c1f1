/* The tables' other direction, from opcode to operation. */
#pragma once

#include "decode/r600/r600.h"

/* An opcode is its own key, but those of a second, shorter field come after R600_KEY_SHORT. A row that a generation
 * lacks is parked from R600_KEY_LIMIT on, where no opcode reaches. */
enum { R600_KEY_SHORT = 256, R600_KEY_LIMIT = R600_KEY_SHORT + 32 };

extern const uint8_t r600_cf_keys[R600_GEN_COUNT][R600_KEY_LIMIT + R600_CF_OP_COUNT];
extern const uint8_t r600_alu_keys[R600_GEN_COUNT][R600_KEY_LIMIT + R600_ALU_OP_COUNT];
extern const uint8_t r600_fetch_keys[R600_GEN_COUNT][R600_KEY_LIMIT + R600_FETCH_OP_COUNT];
extern const uint8_t r600_rat_keys[R600_GEN_COUNT][R600_KEY_LIMIT + R600_RAT_OP_COUNT];
extern const uint8_t r600_lds_keys[64];

/* Sets of generations and of forms, as the field tables name them. */
enum {
    R6 = 1 << R600_GEN_R600,
    R7 = 1 << R600_GEN_R700,
    EG = 1 << R600_GEN_EVERGREEN,
    CM = 1 << R600_GEN_CAYMAN,
    OLD = R6 | R7,
    NEW = EG | CM,
    ALL = OLD | NEW,
};

enum {
    IN_PLAIN = 1 << R600_FORM_PLAIN,
    IN_BRANCH = 1 << R600_FORM_BRANCH,
    IN_CLAUSE = 1 << R600_FORM_CLAUSE,
    IN_CONTROL = IN_PLAIN | IN_BRANCH | IN_CLAUSE,
    IN_ALU = 1 << R600_FORM_ALU,
    IN_EXT = 1 << R600_FORM_ALU_EXT,
    IN_EXPORT = 1 << R600_FORM_EXPORT,
    IN_BUFFER = 1 << R600_FORM_BUFFER,
    IN_RAT = 1 << R600_FORM_RAT,
    IN_MEMORY = IN_BUFFER | IN_RAT,
    IN_OUTPUT = IN_EXPORT | IN_MEMORY,
    IN_CF = IN_CONTROL | IN_ALU | IN_EXT | IN_OUTPUT,
    IN_OP2 = 1 << R600_FORM_OP2,
    IN_OP3 = 1 << R600_FORM_OP3,
    IN_LDS = 1 << R600_FORM_LDS,
    IN_OP = IN_OP2 | IN_OP3,
    IN_SLOT = IN_OP | IN_LDS,
    IN_VERTEX = 1 << R600_FORM_VERTEX,
    IN_SEMANTIC = 1 << R600_FORM_SEMANTIC,
    IN_TEXTURE = 1 << R600_FORM_TEXTURE,
    IN_VTX = IN_VERTEX | IN_SEMANTIC,
    IN_FETCH = IN_VTX | IN_TEXTURE,
};
