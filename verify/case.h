/* A case: code, the state that it starts from, and what it should leave. */
#pragma once

#include "verify/program.h"
#include "verify/value.h"

/* The keys of a case file, which are also the options of `exec`. */
typedef enum {
    KEY_NAME,
    KEY_ARCH,
    KEY_CPU,
    KEY_ENGINE,
    KEY_LIMIT,
    KEY_HEX,
    KEY_ASM,
    KEY_FILE,
    KEY_FUNCTION,
    KEY_CALL,
    KEY_NO_FINDINGS,
    KEY_SET,
    KEY_MEMORY,
    KEY_EXPECT, /* from here on, they say what should happen */
    KEY_EXPECT_MEMORY,
    KEY_EXPECT_TRAP,
    KEY_EXPECT_FINDINGS,
    KEY_SAME_AS,
    KEY_IGNORE,
    KEY_COUNT
} CaseKey;

typedef enum { SHAPE_TEXT, SHAPE_NUMBER, SHAPE_FLAG, SHAPE_PAIRS, SHAPE_LIST } KeyShape;

typedef struct {
    const char *key, *option;
    KeyShape shape;
} KeyRow;

extern const KeyRow case_keys[KEY_COUNT];

/* One option, as it was written. Only a pair has a name that is not empty. */
typedef struct {
    CaseKey key;
    char *name, *text; /* in one allocation */
} Setting;

typedef struct {
    int number;
    Value value;
} Assignment;

typedef struct {
    int base; /* the register whose starting value the offset counts from, or -1 */
    uint64_t offset;
    uint8_t *bytes;
    size_t size;
} Patch;

typedef struct {
    Assignment *registers;
    Patch *memory;
    size_t register_count, memory_count;
} State;

#define ANY_TRAP "any"
enum { DEFAULT_LIMIT = 10000000, DEFAULT_REWRITE_LIMIT = 250000 };

/* It starts zeroed, and ends with case_free. */
typedef struct {
    Setting *settings;
    size_t setting_count;
    bool has_options; /* messages name options, not keys */

    /* What case_resolve makes of the settings. */
    const TcArch *arch;
    TcOptions options;
    uint64_t limit;
    Program program, reference; /* the reference has no bytes without `same_as` */
    bool calls, has_findings;
    State set, expected;
    const char *expected_trap;
    uint64_t expected_findings; /* a bit for each of tc_finding_name_at */
    int *ignored;
    size_t ignored_count;
} Case;

/* Copies the strings. */
void case_add(Case *c, CaseKey key, const char *name, const char *text);
/* The text of the first setting of a key, or NULL. */
const char *case_setting(const Case *c, CaseKey key);
/* Adds each of the settings whose key the case lacks. */
void case_add_defaults(Case *c, const Case *defaults);
/* Checks `engine` and `limit`, which need no architecture. */
bool case_resolve_run(Case *c, char error[CASE_ERROR_SIZE]);
bool case_resolve(Case *c, char error[CASE_ERROR_SIZE]);
void case_free(Case *c);

/* These two change a resolved case. The setting must be a valid one. */
void case_extend(Case *c, CaseKey key, const char *name, const char *text);
void case_forget_expectations(Case *c);
