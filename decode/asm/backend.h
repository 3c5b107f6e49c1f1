/* What an architecture gives the assembler's front end, and what it may call there.
 *
 * The front end takes care of comments, labels, expressions and data, and hands over one statement at a time. One that
 * uses a label is handed over again in later passes, until no address changes; only the last pass's errors count.
 * The first error in a statement sticks and the later ones are dropped, so a parser can go on and check once. */
#pragma once

#include "decode/asm/asm.h"
#include "decode/nearest.h"

#include <string.h>

typedef struct {
    const char *at; /* the cursor, never at a blank. A statement ends with '\0', and its comments are gone. */
    const Arch *arch;
    void *state;  /* the back end's own */
    bool hurried; /* the passes have gone on for long: take the size that always fits */
    bool failed;  /* this statement has an error */
} Asm;

typedef struct {
    const char *text; /* as it was written; not terminated */
    size_t length;
} AsmWord;

typedef struct {
    int64_t number; /* 0 unless it is known */
    const char *at;
    bool known;    /* false while it depends on a label that has no address yet */
    int addresses; /* labels added less labels subtracted: 1 for an address, 0 for a plain number */
} AsmValue;

typedef struct {
    char comment;      /* starts a comment anywhere, as "//" does, and as '#' does at the start of a line */
    uint8_t word_size; /* of .word */
    size_t state_size; /* zeroed at the start */
    /* The statements depend on each other. Each pass then starts with a zeroed state and hands over all of them in
     * order, and sections are ignored. */
    bool sequential;
    /* Parses the statement at the cursor and emits it. Text that it leaves is an error. */
    void (*statement)(Asm *as);

    /* The rest are optional. */
    /* The cursor is after `name`, which starts with '.'. Gives false to leave the directive to the front end. */
    bool (*directive)(Asm *as, AsmWord name);
    /* If sequential: is called before a label or a directive of the front end's, and before `finish`. */
    void (*flush)(Asm *as);
    /* If sequential: is called at the end of each pass. */
    void (*finish)(Asm *as);
    /* Writes no-operations over zeros. */
    void (*pad)(const Arch *arch, uint8_t *bytes, size_t size);
    /* Writes what `tercet disasm` prints for exactly these bytes, or gives false. With it, a listing's lines keep their
     * addresses and encodings. Without it, the columns of a listing are skipped. */
    bool (*print)(const Arch *arch, const uint8_t *bytes, size_t size, uint64_t pc, char *text);
    /* Parses a term of an expression that the front end does not know, such as %hi(x), or gives false. */
    bool (*term)(Asm *as, AsmValue *value);
    /* Tells the names that no label may have. */
    bool (*is_register)(AsmWord name);
    /* Offers the registers' names, since an unknown label may be a mistyped register. */
    void (*offer_registers)(Nearest *nearest);
} AsmBackEnd;

/* An instruction with a field for the distance from its end to a target. */
typedef struct {
    uint8_t bytes[15], length, field, field_size;
} AsmReachForm;

typedef struct {
    AsmReachForm forms[2]; /* the second, if it has a length, is for a distance that does not fit in a byte */
    uint8_t wrap_bits;     /* of the addresses */
} AsmReach;

enum { ASM_PRINT_SIZE = 1024 };

extern const AsmBackEnd sparc_assembler, x86_assembler, r600_assembler;

/* Reading. Each of these also skips the blanks that follow. */

static inline const char *asm_after(AsmWord word)
{
    const char *at = word.text + word.length;

    while (*at == ' ')
        at++;
    return at;
}

static inline void asm_skip(Asm *as, size_t length)
{
    as->at = asm_after((AsmWord){as->at, length});
}

static inline bool asm_accept(Asm *as, char c)
{
    if (*as->at != c)
        return false;
    asm_skip(as, 1);
    return true;
}

bool asm_expect(Asm *as, char c);
/* The run of letters, digits, '_', '.' and '$' at `text`. It may be empty. */
AsmWord asm_word_at(const char *text);
AsmWord asm_word(Asm *as);
/* These two ignore letter case. */
bool asm_word_is(AsmWord word, const char *name);
bool asm_accept_word(Asm *as, const char *name);

/* The n of a name that is the prefix and a number n below `limit`, or -1. */
int asm_numbered_name(AsmWord name, const char *prefix, int limit);
/* Copies a word in lower case, padded with zeros. One that is too long comes out empty. */
void asm_lower_case(AsmWord word, char *name, size_t size);

/* Of such a name, by its first eight bytes. */
static inline unsigned asm_hash(const char *name)
{
    uint64_t start;

    memcpy(&start, name, sizeof start);
    return start * 0x9e3779b97f4a7c15 >> 48;
}

/* Reads an integer expression, and stops before anything that cannot continue it. */
AsmValue asm_expression(Asm *as);
/* The same, but stops at a '+' or '-' outside brackets. */
AsmValue asm_product(Asm *as);
/* The same, but stops at any operator outside brackets. */
AsmValue asm_term(Asm *as);
/* Adds or subtracts a term. A sum starts as (AsmValue){.known = true}. */
void asm_add(AsmValue *sum, AsmValue term, bool subtract);
/* Reads a number as strtod does, and gives its bits as a float of 4 or 8 bytes. */
uint64_t asm_float(Asm *as, size_t size);
/* Gives the number if it lies in the range. If not: "WHAT 4096 does not fit; the range is -4096 to 4095", and 0. */
int64_t asm_in_range(Asm *as, AsmValue value, int64_t min, int64_t max, const char *what);
/* Runs the directive `name`, which the cursor is after, or gives false. NASM's, such as `db`, have no dot. */
bool asm_directive(Asm *as, AsmWord name);

/* Writing */

/* The address of the next byte. */
uint64_t asm_address(const Asm *as);
void asm_emit(Asm *as, const void *bytes, size_t size);
/* In the architecture's byte order; `size` is at most 8. */
void asm_emit_number(Asm *as, uint64_t number, size_t size);
void asm_emit_reach(Asm *as, const AsmReach *reach, AsmValue target);
/* If sequential: the bytes that this pass has emitted from the origin on, to be patched. Valid until the next emit. */
uint8_t *asm_output(Asm *as, size_t *size);
/* One of ASM_SCRATCHES blocks that the front end frees, grown to `size` bytes if it is smaller. It keeps its contents,
 * but may move. */
enum { ASM_SCRATCHES = 3 };
void *asm_scratch(Asm *as, unsigned which, size_t size);

/* Errors. Each gives false. `at` is any place in the text, also one kept from an earlier statement. */

__attribute__((format(printf, 3, 4))) bool asm_error(Asm *as, const char *at, const char *format, ...);
/* "expected WHAT, not 'the text at the cursor'" */
bool asm_expected(Asm *as, const char *what);
/* "unknown WHAT 'word'; did you mean ...?" */
bool asm_unknown(Asm *as, AsmWord word, const char *what, Nearest *nearest);
/* The same for a statement's first word, with the likely causes. */
bool asm_unknown_instruction(Asm *as, AsmWord word, Nearest *nearest);
