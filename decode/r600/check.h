/* Finds where a program breaks the hardware's rules, without running it. docs/findings.md gives the rules. */
#pragma once

#include "decode/r600/r600.h"

typedef enum {
#define FINDING(id, name) RULE_##id,
#include "decode/r600/rules.def"
#undef FINDING
    RULE_R600_RESERVED_BITS, /* the finding that all guests share */
} R600Rule;

enum { R600_UNDECLARED = -1 };

typedef struct {
    const uint8_t *bytes; /* from the first CF instruction on */
    size_t size;
    const R600Chip *chip;
    int gprs, stack_entries; /* as declared, or R600_UNDECLARED */
} R600Program;

/* `offset` is in bytes. The text says what is wrong and then what to change, with no capital and no full stop. */
typedef void R600RuleHook(void *context, R600Rule rule, size_t offset, const char *text);

/* Checks all that control flow can reach. A clause that is started twice is reported twice. Gives false when memory
 * runs out. */
bool r600_check(const R600Program *program, R600RuleHook *hook, void *context);
