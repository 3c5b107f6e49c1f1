/* Variables, functions and constants by name. */
#pragma once

#include "debugger/expression/datum.h"
#include "debugger/symbols/location.h"

/* What a name stands for. Its file may be mapped elsewhere, or not at all, by the time that it is read. */
typedef struct {
    enum { BINDING_ADDRESS, BINDING_THREAD, BINDING_CONSTANT, BINDING_DESCRIBED } kind;
    const char *name;
    DataType *type;
    ModuleFile *file; /* NULL for a label */
    uint64_t number;  /* the address at which it is linked, its offset in a thread's block, or the constant */
    Dwarf_Die die;
    bool is_local;
    Dwarf_Die function; /* whose frame a local is in */

    /* Where it was found at the last site, which is kept because a condition meets the same one again and again. */
    bool is_placed;
    uint64_t site;
    Dwarf_Attribute attribute;
    Dwarf_Op *ops, *frame_base;
    size_t length, frame_base_length;
} Binding;

/* names.c */
bool binding_find(Evaluator *e, Scopes *scopes, const char *name, Binding *binding);
bool binding_find_local(Evaluator *e, Scopes *scopes, const char *name, Binding *binding);
_Noreturn void binding_refuse(Evaluator *e, Scopes *scopes, const char *name);
Binding binding_of_variable(Evaluator *e, const Scopes *scopes, ModuleFile *file, Dwarf_Die *die);
/* Visits the arguments or the other variables of the innermost function, from the inside out, until it returns true. */
typedef bool LocalVisitor(void *context, Dwarf_Die *variable, const char *name);
bool visit_locals(Scopes *scopes, int tag, LocalVisitor *visit, void *context);

/* variables.c */
Datum binding_read(Evaluator *e, Binding *binding);
