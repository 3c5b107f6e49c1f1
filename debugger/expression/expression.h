/* C expressions over a guest's registers, memory and variables, and their values as GDB prints them. All that is
 * written to a FILE is escaped, and has no final newline unless that is said. Wherever a frame is asked for, NULL is
 * the innermost, which is then found only if it is needed. */
#pragma once

#include <stdio.h>

#include "debugger/symbols/stack.h"

/* It keeps types, the value history and the convenience variables, and must go before its Symbols. */
typedef struct Evaluator Evaluator;
typedef struct Expression Expression;
/* The result of an expression. It lasts until the next evaluation, unless it is put in the history. */
typedef struct Datum Datum;

Evaluator *evaluator_create(Symbols *symbols);
void evaluator_destroy(Evaluator *evaluator);
/* Why the last call here returned false or NULL: an escaped sentence with no final stop. */
const char *evaluator_error(const Evaluator *evaluator);
/* Sets a convenience variable, named without its $, such as "_exitcode". */
void evaluator_set(Evaluator *evaluator, const char *name, int64_t number);

/* Names are looked up once, as the code at `address` sees them: StackFrame.site and inner_frames, or a breakpoint's
 * address and 0. */
Expression *expression_parse(Evaluator *evaluator, const char *text, uint64_t address, unsigned inner_frames);
void expression_free(Expression *expression);
/* Whether it names a local variable, and so has a value only while that function's frame lives. */
bool expression_is_local(const Expression *expression);

/* For a breakpoint's condition. It is quick, and allocates nothing for scalars. */
bool expression_test(Expression *expression, const Subject *subject, const StackFrame *frame, bool *is_true);
/* Parses and evaluates at once. */
const Datum *evaluate(Evaluator *evaluator, const char *text, const Subject *subject, const StackFrame *frame);

/* The value as an integer or an address, as `x` and `break *` want it: an array or a function gives its address. */
bool datum_number(Evaluator *evaluator, const Datum *datum, uint64_t *number);
/* Where an lvalue lies in memory, for a watchpoint. */
bool datum_memory(Evaluator *evaluator, const Datum *datum, uint64_t *address, uint64_t *size);
/* The register or view that an lvalue is, numbered as in cpu/registers.h; or -1. */
int datum_register(const Datum *datum);
/* A copy that lasts as long as the Evaluator. It is read first if it can be. */
const Datum *datum_keep(Evaluator *evaluator, const Datum *datum);
/* Copies it to the history, and returns its number there; or 0 if it cannot be read. */
unsigned datum_remember(Evaluator *evaluator, const Datum *datum);

/* The format is 0 or one of GDB's letters: x z o t d u c a f s. It writes nothing if it fails. */
bool datum_print(Evaluator *evaluator, const Datum *datum, char format, FILE *out);
/* Prints an lvalue as it would be with these bytes in the memory that datum_memory gives. */
bool datum_print_bytes(Evaluator *evaluator, const Datum *datum, const Subject *subject, const void *bytes, FILE *out);
/* For `printf`. The text has a format and its values, as a call in C would. It writes nothing if it fails. */
bool print_by_format(Evaluator *evaluator, const char *text, const Subject *subject, const StackFrame *frame,
                     FILE *out);
/* For `whatis` and, with the members spelled out, `ptype`. The text may also name a type. */
bool print_type_of(Evaluator *evaluator, const char *text, const Subject *subject, const StackFrame *frame,
                   bool is_expanded, FILE *out);
/* One unit of `x`, from memory: `size` bytes in a format as above, or with 's' a string of characters of that size.
 * Returns how many bytes it covers, or 0. */
size_t print_unit(Evaluator *evaluator, const Subject *subject, uint64_t address, char format, unsigned size,
                  FILE *out);

typedef enum {
    VARIABLES_LOCALS,    /* for `info locals`: "name = value" and a newline for each */
    VARIABLES_ARGUMENTS, /* for `info args`, in the same form */
    VARIABLES_CALL,      /* for a backtrace: "a=1, s=..." */
} VariableListing;

/* Returns how many there are, or -1 if the function has no debug information. */
int print_variables(Evaluator *evaluator, const Subject *subject, const StackFrame *frame, VariableListing listing,
                    FILE *out);
/* For `finish`: what the function at `address` has just returned. NULL if nothing, or if that cannot be known. */
const Datum *returned_value(Evaluator *evaluator, const Subject *subject, uint64_t address);
/* Visits the names of a frame's arguments and locals, for completion. */
void each_local(Evaluator *evaluator, const StackFrame *frame, SymbolVisitor *visit, void *context);
