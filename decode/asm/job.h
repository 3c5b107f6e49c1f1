/* One run of the assembler, as the files of the front end share it.
 *
 * The first pass reads all the text and emits it. Whatever depends on an address that may yet move is noted as an Item.
 * Each later pass runs only the items again, and copies the bytes between them. */
#pragma once

#include "decode/asm/backend.h"
#include "decode/hex.h"

#include <setjmp.h>

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} Buffer;

typedef struct Symbol Symbol;
typedef struct Definition Definition;

typedef enum {
    ITEM_STATEMENT,
    ITEM_LISTED,       /* a statement after the columns of a listing */
    ITEM_FIRST_LISTED, /* the first such of a section */
    ITEM_LABEL,
} ItemKind;

typedef struct {
    const char *text;
    Symbol *symbol;
    uint64_t address; /* in the latest pass, as is `size` */
    uint32_t size;
    uint32_t offset, first_size; /* its place in the first pass's bytes */
    ItemKind kind;
    uint32_t shortcut; /* counted from 1, or 0 for none */
} Item;

/* In the order of the output. */
typedef enum { SECTION_CODE, SECTION_DATA, SECTION_COMMON, SECTION_DISCARDED } SectionId;

typedef struct {
    Buffer bytes, items;
} Section;

enum { SECTION_ALIGNMENT = 16 };

typedef struct {
    Asm as;
    const AsmBackEnd *back_end;
    const char *given;
    char *text, *end; /* a copy, which the first pass cuts into statements */
    char *start;      /* after any byte order mark */
    jmp_buf give_up;

    Section sections[SECTION_DISCARDED + 1];
    SectionId section, previous_section;
    uint64_t common_alignment;
    Buffer *out, output;
    size_t code_size;
    uint64_t origin;
    uint64_t base;       /* the address of `out`, which each section of a listing may change */
    uint64_t first_base; /* what that is at the first item */
    bool at_listed_section;

    unsigned pass;
    const char *changed; /* something that has another value or size than in the pass before */
    int64_t stretch;     /* how far the current item has moved since then */
    bool provisional;    /* this statement has used something that may yet change */
    unsigned depth;      /* of the expression */
    Item *item;          /* the one that a later pass is running */
    size_t item_offset, previous_size;
    unsigned uses;               /* of names and addresses, in this statement */
    const Definition *last_used; /* if that was a label */
    Buffer shortcuts;
    Symbol *symbols;
    Buffer errors;
    Buffer scratches[ASM_SCRATCHES];
} Job;

static inline Job *job_of(const Asm *as)
{
    return (Job *)as;
}

/* output.c */

/* Adds bytes that the caller fills in. */
void *buffer_append(Job *job, Buffer *buffer, size_t size);
/* Emits zeros and gives the first, or gives NULL after an error. */
uint8_t *emit_zeros(Job *job, uint64_t size);
/* Emits no-operations in code, and zeros elsewhere. */
void emit_padding(Job *job, uint64_t size);
/* Whether the address of the next byte is final already in the first pass. */
bool address_is_final(const Job *job);
void select_section(Job *job, SectionId section);

/* errors.c */

_Noreturn void give_up_for_memory(Job *job);
bool errors_are_full(const Job *job);
/* Sorts the errors and finds their lines in the text as it was given. */
void locate_errors(Job *job);

/* source.c */

/* Ends the statement that starts at `at`, and blanks its comments. Gives the start of the next. */
char *cut_statement(Job *job, char *at, bool *ends_line);
/* Reads one character of a string, or its escape. */
uint8_t read_character(Asm *as);

/* symbols.c */

/* Gives a name a value from the place `from` in the text onwards, whatever it had before. */
Symbol *define_symbol(Job *job, AsmWord name, const char *from, AsmValue value, bool is_label);
/* Does so from the end of this statement, and refuses the name of a label. */
void define_constant(Job *job, AsmWord name, AsmValue value);
/* Defines a label at the next byte. */
void define_label(Job *job, AsmWord name);
void move_label(Job *job, const Item *item);
AsmValue symbol_value(Job *job, AsmWord name);
/* `number` is the 1 of 1b or 1f. */
AsmValue local_label_value(Job *job, AsmWord number, bool forward);
uint64_t label_address(const Job *job, const Definition *label);
void export_labels(Job *job, TcAssembly *assembly);
void free_symbols(Job *job);

/* reach.c */

void take_shortcut(Job *job, const Item *item);

/* directives.c */

void report_unknown_directive(Job *job, AsmWord name);

/* listing.c */

bool is_listed_line(const Job *job, const char *line);
/* Takes a line that names a section or symbol of a listing, and gives the next line. For any other, gives NULL. */
char *take_listing_heading(Job *job, char *line);
/* Reads the columns at the cursor and goes to their address. Gives true if that has dealt with the statement too. */
bool take_listing_columns(Job *job, bool starts_section);
