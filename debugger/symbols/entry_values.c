/* What a register held when its function was entered, from the caller's description of the call. */
#include <dwarf.h>

#include "debugger/symbols/location.h"

enum { DEEPEST_BLOCK = 32, MOST_CALLERS = 8 };

static bool has_either(Dwarf_Die *die, unsigned standard, unsigned gnu, Dwarf_Attribute *attribute)
{
    return dwarf_attr(die, standard, attribute) || dwarf_attr(die, gnu, attribute);
}

/* GCC gives a SPARC call's delay slot as the place to which it returns. */
static bool find_call(Dwarf_Die *scope, uint64_t site, uint64_t returns_to, unsigned depth, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr address;
    Dwarf_Die child;

    EACH_CHILD (child, scope) {
        bool is_call = dwarf_tag(&child) == DW_TAG_call_site || dwarf_tag(&child) == DW_TAG_GNU_call_site;

        if (is_call && has_either(&child, DW_AT_call_return_pc, DW_AT_low_pc, &attribute) &&
            !dwarf_formaddr(&attribute, &address) && address > site && address <= returns_to) {
            *call = child;
            return true;
        }
        if (!is_call && depth < DEEPEST_BLOCK && find_call(&child, site, returns_to, depth + 1, call))
            return true;
    }
    return false;
}

/* A call to another function has come here by a tail call, with other arguments. */
static bool calls_function(Dwarf_Die *call, Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Die callee;

    return has_either(call, DW_AT_call_origin, DW_AT_abstract_origin, &attribute) &&
           dwarf_formref_die(&attribute, &callee) &&
           strcmp(dwarf_diename(&callee) ?: "", dwarf_diename(function) ?: "?") == 0;
}

static bool names_register(Dwarf_Attribute *attribute, unsigned *number)
{
    Dwarf_Op *ops;
    size_t length;

    if (dwarf_getlocation(attribute, &ops, &length) || length != 1 || ops->atom < DW_OP_reg0 || ops->atom > DW_OP_reg31)
        return false;
    *number = ops->atom - DW_OP_reg0;
    return true;
}

static bool find_argument(Dwarf_Die *call, unsigned wanted, Dwarf_Attribute *value)
{
    Dwarf_Die parameter;
    unsigned number;

    EACH_CHILD (parameter, call)
        if (names_register(dwarf_attr(&parameter, DW_AT_location, value), &number) && number == wanted)
            return has_either(&parameter, DW_AT_call_value, DW_AT_GNU_call_site_value, value);
    return false;
}

bool location_entry_value(const LocationContext *context, const Dwarf_Op *op, uint64_t *value)
{
    const Subject *subject = context->subject;
    Dwarf_Attribute attribute, base;
    Scopes inner, outer;
    StackFrame caller;
    Dwarf_Die call;
    Dwarf_Op *ops, *base_ops = NULL;
    size_t length, base_length;
    unsigned number;

    if (!context->frame || context->depth == MOST_CALLERS ||
        dwarf_getlocation_attr(context->attribute, op, &attribute) || !names_register(&attribute, &number) ||
        !stack_real_caller(subject, context->frame, &caller) || caller.is_signal)
        return false;
    if (!scopes_at(subject->symbols, context->frame->site, 0, &inner) || !inner.count ||
        !scopes_at(subject->symbols, caller.site, 0, &outer) || !outer.count ||
        !find_call(outer.dies, caller.site - outer.module->bias, caller.pc - outer.module->bias, 0, &call) ||
        !calls_function(&call, inner.dies) || !find_argument(&call, number, &attribute) ||
        dwarf_getlocation(&attribute, &ops, &length))
        return false;
    if (dwarf_getlocation(dwarf_attr(outer.dies, DW_AT_frame_base, &base), &base_ops, &base_length))
        base_length = 0;
    return location_number(
        &(LocationContext){subject, &caller, outer.module, &attribute, base_ops, base_length, context->depth + 1}, ops,
        length, value);
}
