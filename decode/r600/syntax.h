/* What the printer, the listing and the parser agree on: names, options, and the values that go without saying. */
#pragma once

#include "decode/r600/print.h"

/* The text's name for a member of R600Cf, R600Alu or R600Fetch. */
typedef struct {
    const char *name;
    uint32_t forms;
    uint8_t offset, size;
    enum { R600_UNSIGNED, R600_SIGNED, R600_LENGTH, R600_BITS } coding;
    const char *const *values; /* names for the lowest values, up to a NULL */
} R600Option;

/* Ends with a row that has no name. */
extern const R600Option r600_options[];

int64_t r600_option_get(const R600Option *option, const void *insn);
void r600_option_set(const R600Option *option, void *insn, int64_t value);
/* False if the instruction has no such field. */
bool r600_option_range(const R600Option *option, R600Form form, R600Generation generation, int64_t *min, int64_t *max);

/* Sources that are a name and perhaps a number. The first row that holds a select gives its text. */
typedef struct {
    const char *name;
    uint16_t first, count;
    uint8_t generations;
    bool has_channel; /* without it, the channel is written only if it is not x */
} R600SourceName;

extern const R600SourceName r600_source_names[];

/* The constants that need no literal, from R600_SRC_ZERO on. */
enum { R600_INLINE_COUNT = R600_SRC_LITERAL - R600_SRC_ZERO };
extern const struct R600Inline {
    const char *text;
    uint32_t value;
} r600_inlines[R600_INLINE_COUNT];

/* LLVM's names for the vertex fetches that it uses as loads. */
enum { R600_LOAD_COUNT = 5 };
extern const struct R600Load {
    const char *name;
    uint8_t format, size;
} r600_loads[R600_LOAD_COUNT];

extern const char *const r600_index_names[8], *const r600_export_names[4];
extern const char *const r600_vector_swizzles[], *const r600_trans_swizzles[];
#define R600_SELECT_LETTERS "XYZW01?_"
#define R600_SLOT_LETTERS "xyzwt"

/* An instruction as it is when its text gives no option. `load` is NULL, or the name that it goes by. */
R600Cf r600_plain_cf(R600CfOp op);
R600Fetch r600_plain_fetch(R600FetchOp op, const struct R600Load *load, R600Generation generation);

/* Finds the value among the first `*count` literals, or adds it. Gives its channel, or -1 if there is no room. */
int r600_place_literal(uint32_t literals[4], unsigned *count, uint32_t value);

/* For the listing. `target` stands for the address, and with `counted` the clause's length goes without saying. */
void r600_print_cf_to(const R600Cf *cf, const char *target, bool counted, R600Generation generation, char *text);
/* A line for each instruction, and one more that is empty unless the literals must be spelled out. */
enum { R600_LINE_SIZE = R600_TEXT_SIZE / (R600_SLOTS + 1) - 4 };
void r600_print_slots(const R600Group *group, R600Generation generation, char lines[R600_SLOTS + 1][R600_LINE_SIZE]);
