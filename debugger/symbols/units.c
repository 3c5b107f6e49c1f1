/* Finds DWARF's entries by address and by name. */
#include <dwarf.h>

#include "debugger/symbols/internal.h"
#include "decode/basics.h"

enum { DEEPEST_NAMESPACE = 16 };

uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise)
{
    Dwarf_Attribute found;
    Dwarf_Word number;

    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) ? otherwise : number;
}

bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute found;

    return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target);
}

/* The linker leaves the address 0 to code that it has discarded. */
bool die_entry(Dwarf_Die *function, uint64_t *address)
{
    Dwarf_Addr base, end;

    return (!dwarf_entrypc(function, address) || dwarf_ranges(function, 0, &base, address, &end) > 0) && *address;
}

bool file_next_unit(ModuleFile *file, Dwarf_CU **cursor, Dwarf_Die *unit)
{
    uint8_t type;

    while (file_dwarf(file) && !dwarf_get_units(file->dwarf, *cursor, cursor, NULL, &type, unit, NULL))
        if (type == DW_UT_compile || type == DW_UT_partial || type == DW_UT_skeleton)
            return true;
    return false;
}

static int compare_ranges(const void *left, const void *right)
{
    const UnitRange *a = left;
    const UnitRange *b = right;

    return three_way(a->start, b->start);
}

static int find_in_range(const void *key, const void *item)
{
    const uint64_t *address = key;
    const UnitRange *range = item;

    return *address < range->start ? -1 : *address >= range->end;
}

/* From the units themselves, since Clang writes no .debug_aranges. */
static void read_ranges(ModuleFile *file)
{
    Dwarf_CU *cursor = NULL;
    UnitRange range = {0};
    Dwarf_Addr base;

    *APPEND(file->units, file->unit_count) = range;
    while (file_next_unit(file, &cursor, &range.die))
        for (ptrdiff_t at = 0; (at = dwarf_ranges(&range.die, at, &base, &range.start, &range.end)) > 0;)
            if (range.start && range.start < range.end)
                *APPEND(file->units, file->unit_count) = range;
    qsort(file->units, file->unit_count, sizeof *file->units, compare_ranges);
}

bool file_unit_at(ModuleFile *file, uint64_t address, Dwarf_Die *unit)
{
    if (!file->units)
        read_ranges(file);

    const UnitRange *range = bsearch(&address, file->units, file->unit_count, sizeof *file->units, find_in_range);

    if (range)
        *unit = range->die;
    return range;
}

static void add_name(ModuleFile *file, Dwarf_Die *die)
{
    const char *text = dwarf_diename(die);
    GlobalName *name;

    if (!text)
        return;
    HASH_FIND_STR(file->names, text, name);
    if (!name) {
        name = surely(calloc(1, sizeof *name));
        HASH_ADD_KEYPTR(hh, file->names, text, strlen(text), name);
    }
    *APPEND(name->dies, name->count) = *die;
}

static void add_names(ModuleFile *file, Dwarf_Die *parent, unsigned depth)
{
    Dwarf_Die child;

    EACH_CHILD (child, parent) {
        int tag = dwarf_tag(&child);

        if ((tag == DW_TAG_namespace || tag == DW_TAG_enumeration_type) && depth < DEEPEST_NAMESPACE)
            add_names(file, &child, depth + 1);
        if (tag != DW_TAG_namespace && (tag == DW_TAG_variable || !dwarf_hasattr(&child, DW_AT_declaration)))
            add_name(file, &child);
    }
}

const GlobalName *file_find_name(ModuleFile *file, const char *name)
{
    Dwarf_CU *cursor = NULL;
    Dwarf_Die unit;
    GlobalName *found;

    while (!file->tried_names && file_next_unit(file, &cursor, &unit))
        add_names(file, &unit, 0);
    file->tried_names = true;
    HASH_FIND_STR(file->names, name, found);
    return found;
}

static bool is_function(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_subprogram || dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

static bool find_inner_scope(Dwarf_Die *parent, uint64_t address, unsigned depth, Dwarf_Die *inner)
{
    Dwarf_Die child;

    EACH_CHILD (child, parent) {
        int tag = dwarf_tag(&child);

        if ((is_function(&child) || tag == DW_TAG_lexical_block) && dwarf_haspc(&child, address) > 0) {
            *inner = child;
            return true;
        }
        if (tag == DW_TAG_namespace && depth < DEEPEST_NAMESPACE && find_inner_scope(&child, address, depth + 1, inner))
            return true;
    }
    return false;
}

static unsigned function_below(Scopes *scopes, unsigned count)
{
    while (count && !is_function(&scopes->dies[--count]))
        continue;
    return count;
}

bool scopes_at(const Symbols *symbols, uint64_t address, unsigned inner_frames, Scopes *scopes)
{
    const Module *module = module_at(symbols, address);
    uint64_t entry;

    *scopes = (Scopes){.module = module};
    if (!module || !file_unit_at(module->file, address - module->bias, &scopes->unit))
        return false;
    for (Dwarf_Die *parent = &scopes->unit;
         scopes->count < MOST_SCOPES &&
         find_inner_scope(parent, address - module->bias, 0, &scopes->dies[scopes->count]);)
        parent = &scopes->dies[scopes->count++];
    scopes->function = function_below(scopes, scopes->count);
    /* What is inlined at a function's very entry has not begun, as far as a user can see. */
    if (scopes->function && die_entry(scopes->dies, &entry) && entry == address - module->bias)
        inner_frames = UINT_MAX;
    for (; inner_frames && scopes->function; inner_frames--) {
        scopes->count = scopes->function;
        scopes->function = function_below(scopes, scopes->count);
        scopes->has_callee = true;
    }
    return true;
}

unsigned scopes_inlined(Scopes *scopes)
{
    unsigned count = 0;

    for (unsigned i = 1; i < scopes->count; i++)
        count += is_function(&scopes->dies[i]);
    return count;
}
