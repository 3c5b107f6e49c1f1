/* The names and source lines of a guest's code and data. Files are read when first asked about, and only from the local
 * disk. Every string lives as long as the Symbols and, in a Place, the Memory. Strings come from the guest's files, so
 * they must be escaped to be shown. Arrays that are returned are the caller's to free. */
#pragma once

#include <stdio.h>

#include "cpu/cpu.h"
#include "system/locator.h"

typedef struct Symbols Symbols;

enum { SYMBOLS_ERROR_SIZE = 256 };

Symbols *symbols_create(const Guest *guest);
/* Adds Target.image, which may be NULL, to what every refresh finds. */
void symbols_fix(Symbols *symbols, const char *path);
void symbols_destroy(Symbols *symbols);
/* Looks at what is mapped now, and says whether the modules have changed. Call it after each stop, in either direction
 * of time. The memory may be another than before. */
bool symbols_refresh(Symbols *symbols, Memory *memory);
/* For code that no mapped file describes. With a size of 0, a label reaches to the next. */
void symbols_add_label(Symbols *symbols, const char *name, uint64_t address, uint64_t size);

typedef struct {
    const char *path;
    uint64_t start, end;
    uint64_t bias; /* from where it is linked to where it lies */
} ModuleInfo;

/* The program comes first. Returns false past the last. */
bool symbols_module(Symbols *symbols, size_t index, ModuleInfo *info);
bool symbols_module_has_lines(Symbols *symbols, size_t index);

/* A label's Place.file is "". */
Place symbols_place(Symbols *symbols, uint64_t address);
/* As in "0x10074 <main+8>", escaped. The second writes only what follows the number, and returns its length. */
void symbols_print_address(Symbols *symbols, uint64_t address, FILE *out);
int symbols_print_name(Symbols *symbols, uint64_t address, FILE *out);
/* A function, variable or label, in the first module that has one of that name. */
bool symbols_address(Symbols *symbols, const char *name, uint64_t *address);
/* Whether the address is in a linkage table, and so only on the way to a function. */
bool symbols_is_stub(Symbols *symbols, uint64_t address);

typedef struct {
    const char *name;
    uint64_t start, end;
    uint64_t body; /* just after the prologue */
} FunctionRange;

/* The function that holds an address, and not one that is inlined in it. */
bool symbols_function_at(Symbols *symbols, uint64_t address, FunctionRange *function);

typedef struct {
    const char *file; /* as the compiler was given it */
    const char *path; /* where to find it */
    unsigned line;
    uint64_t start, end; /* the adjacent instructions of this line */
    bool is_statement;   /* `start` is a good place to stop */
} SourceLine;

bool symbols_line_at(Symbols *symbols, uint64_t address, SourceLine *line);

/* Where `break` stops for "function", "file:function", "file:line" or, in the file at `current_path`, "line": after any
 * prologue, and in each inlined copy. A line with no code stands for the next that has some. Returns how many it found,
 * or else 0 and why; a library that is mapped later may change that. */
size_t symbols_resolve(Symbols *symbols, const char *text, const char *current_path, uint64_t **addresses,
                       char error[SYMBOLS_ERROR_SIZE]);
/* The same forms, for `list`. It gives only SourceLine.file, path and line: for a function, the line that names it. */
bool symbols_find_line(Symbols *symbols, const char *text, const char *current_path, SourceLine *line,
                       char error[SYMBOLS_ERROR_SIZE]);

/* A line of a file, from 1, without its ending. Returns NULL past the last. */
const char *symbols_source_text(Symbols *symbols, const char *path, unsigned line);
/* It is 0 for a file that cannot be read. */
unsigned symbols_source_length(Symbols *symbols, const char *path);

enum { SYMBOL_FUNCTIONS = 1 << 0, SYMBOL_VARIABLES = 1 << 1, SYMBOL_FILES = 1 << 2 };

/* Visits the names of these kinds that start with `prefix`, in no order and maybe more than once. A file's address is
 * 0. */
typedef void SymbolVisitor(void *context, const char *name, uint64_t address);
void symbols_each(Symbols *symbols, unsigned kinds, const char *prefix, SymbolVisitor *visit, void *context);
