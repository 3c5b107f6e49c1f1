/* Bytes to be listed, with what their file says of them. */
#pragma once

#include "cli/disasm_listing.h"

/* What the linker will put into a field of an object file. */
typedef struct {
    const char *symbol;
    int64_t addend;
} Relocation;

typedef struct {
    const uint8_t *bytes;
    size_t size;
    uint64_t address;
    const Arch *arch;
    const Image *symbols;
    const Relocation *relocations; /* one for each place that a field can start at, or NULL */
} Code;

/* Prints a name from a file, made harmless, with an offset unless that is 0. */
void print_reference(const char *before, const char *name, int64_t offset, const char *after);
/* Prints `before` and the symbol, for each relocation in these bytes. */
void print_relocations(const Code *code, size_t offset, size_t length, const char *before);
/* Lists each function as a program, and the rest as data. Returns what has gone wrong, or NULL. */
const char *list_r600_section(const Code *code);
