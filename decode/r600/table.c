#include "decode/r600/table.h"

#define NO R600_NO_OPCODE
#define INVALID_ROW                                     \
    {                                                   \
        .name = "INVALID", .opcode = { NO, NO, NO, NO } \
    }
#define IF_UNIT(unit, opcode) (R600_UNIT_##unit == R600_UNIT_NONE ? NO : (opcode))

const R600Row r600_cf_rows[R600_CF_OP_COUNT] = {
    INVALID_ROW,
#define CF(id, shape, ...) {.name = #id, .opcode = {__VA_ARGS__}, .form = R600_FORM_##shape},
#include "decode/r600/cf.def"
#undef CF
};

const R600Row r600_alu_rows[R600_ALU_OP_COUNT] = {
    INVALID_ROW,
#define ALU(id, count, old, new, r6, r7, eg, cm)                                         \
    {.name = #id,                                                                        \
     .opcode = {IF_UNIT(r6, old), IF_UNIT(r7, old), IF_UNIT(eg, new), IF_UNIT(cm, new)}, \
     .form = R600_ALU_##id == R600_ALU_LDS ? R600_FORM_LDS                               \
             : count == 3                  ? R600_FORM_OP3                               \
                                           : R600_FORM_OP2,                                               \
     .sources = count,                                                                   \
     .unit = {R600_UNIT_##r6, R600_UNIT_##r7, R600_UNIT_##eg, R600_UNIT_##cm}},
#include "decode/r600/alu.def"
#undef ALU
};

const R600Row r600_lds_rows[R600_LDS_OP_COUNT] = {
    INVALID_ROW,
#define LDS(id, code, count, returned) \
    {.name = "LDS_" #id, .opcode = {NO, NO, code, code}, .form = R600_FORM_LDS, .sources = count, .results = returned},
#include "decode/r600/lds.def"
#undef LDS
};

const R600Row r600_rat_rows[R600_RAT_OP_COUNT] = {
    INVALID_ROW,
#define RAT(id, eg, cm) {.name = #id, .opcode = {NO, NO, eg, cm}, .form = R600_FORM_RAT},
#include "decode/r600/rat.def"
#undef RAT
};

const R600Row r600_fetch_rows[R600_FETCH_OP_COUNT] = {
    INVALID_ROW,
#define FETCH(id, shape, ...) {.name = #id, .opcode = {__VA_ARGS__}, .form = R600_FORM_##shape},
#include "decode/r600/fetch.def"
#undef FETCH
};

/* Two rows with one opcode would set one element twice, which the compiler reports. */
#define KEY(op, is_short, code) [(code) == NO ? R600_KEY_LIMIT + op : (is_short)*R600_KEY_SHORT + (code)] = op
#define KEYS(op, is_short, r6, r7, eg, cm) \
    [0] KEY(op, is_short, r6), [1] KEY(op, is_short, r7), [2] KEY(op, is_short, eg), [3] KEY(op, is_short, cm),

const uint8_t r600_cf_keys[R600_GEN_COUNT][R600_KEY_LIMIT + R600_CF_OP_COUNT] = {
#define CF(id, shape, ...) KEYS(R600_CF_##id, (1 << R600_FORM_##shape & (IN_ALU | IN_EXT)) != 0, __VA_ARGS__)
#include "decode/r600/cf.def"
#undef CF
};

const uint8_t r600_alu_keys[R600_GEN_COUNT][R600_KEY_LIMIT + R600_ALU_OP_COUNT] = {
#define ALU(id, count, old, new, r6, r7, eg, cm) \
    KEYS(R600_ALU_##id, count == 3, IF_UNIT(r6, old), IF_UNIT(r7, old), IF_UNIT(eg, new), IF_UNIT(cm, new))
#include "decode/r600/alu.def"
#undef ALU
};

const uint8_t r600_fetch_keys[R600_GEN_COUNT][R600_KEY_LIMIT + R600_FETCH_OP_COUNT] = {
#define FETCH(id, shape, ...) KEYS(R600_FETCH_##id, false, __VA_ARGS__)
#include "decode/r600/fetch.def"
#undef FETCH
};

const uint8_t r600_rat_keys[R600_GEN_COUNT][R600_KEY_LIMIT + R600_RAT_OP_COUNT] = {
#define RAT(id, eg, cm) KEYS(R600_RAT_##id, false, NO, NO, eg, cm)
#include "decode/r600/rat.def"
#undef RAT
};

const uint8_t r600_lds_keys[64] = {
#define LDS(id, code, ...) [code] = R600_LDS_##id,
#include "decode/r600/lds.def"
#undef LDS
};
