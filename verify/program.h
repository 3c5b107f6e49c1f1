/* The code of a case, from hex, assembly or a file, laid out for TC_SNIPPET_ADDRESS. */
#pragma once

#include <tercet/tercet.h>

#include "verify/support.h"

typedef struct {
    char *name;
    uint64_t address;
} Symbol;

/* Each undefined symbol stands for an unmapped range of its own, so that a fault there can name it. */
enum { UNDEFINED_SYMBOLS = 0x60000000, UNDEFINED_SYMBOL_SIZE = 1 << 12 };
#define UNDEFINED_SYMBOL_MESSAGE "uses the undefined symbol '%s'; join its object to this one with 'ld -r'"

typedef struct {
    const TcArch *arch;
    uint8_t *bytes;
    size_t size, code_size; /* data follows the code */
    uint64_t entry;
    bool is_function; /* it must be called */
    bool is_object;
    Symbol *symbols;
    size_t symbol_count;
} Program;

/* These take a Program that is zeroed but for its architecture, which only an object can do without. Whatever the
 * result, the caller ends with program_free. `function` may be NULL. */
bool program_from_hex(Program *program, const char *hex, char error[CASE_ERROR_SIZE]);
bool program_from_assembly(Program *program, const char *text, const char *function, char error[CASE_ERROR_SIZE]);
bool program_from_file(Program *program, const char *path, const char *function, char error[CASE_ERROR_SIZE]);
void program_free(Program *program);

const Symbol *program_symbol_named(const Program *program, const char *name);
/* The nearest symbol at or below an address of the program's, or the undefined one that it stands for; or NULL. */
const Symbol *program_symbol_at(const Program *program, uint64_t address);

/* For object.c. */
bool program_adopt_arch(Program *program, const char *name, char error[CASE_ERROR_SIZE]);
void program_add_symbol(Program *program, const char *name, uint64_t address);
/* Makes the named symbol the function to call. */
bool program_enter_at(Program *program, const char *function, char error[CASE_ERROR_SIZE]);
