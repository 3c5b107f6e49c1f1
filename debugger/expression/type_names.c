/* Writes types as C declares them. */
#include <dwarf.h>
#include <inttypes.h>

#include "debugger/expression/types.h"
#include "decode/text.h"

enum { DEEPEST_NESTING = 8, INDENT = 4 };

/* A declaration grows outwards from its name. What does not fit is dropped. */
typedef struct {
    char qualifiers[TYPE_NAME_SIZE], declarator[TYPE_NAME_SIZE];
    DataType *base;
} Declaration;

static void wrap(char text[TYPE_NAME_SIZE], const char *before, const char *after)
{
    char whole[TYPE_NAME_SIZE];

    if (snprintf(whole, sizeof whole, "%s%s%s", before, text, after) < (int)sizeof whole)
        memcpy(text, whole, sizeof whole);
}

static void name_at_depth(Types *types, DataType *type, unsigned depth, char text[TYPE_NAME_SIZE]);

static void add_parameters(Types *types, DataType *function, unsigned depth, char declarator[TYPE_NAME_SIZE])
{
    const Member *parameters = type_members(types, function);
    bool has_prototype = function->file && dwarf_hasattr_integrate(&function->die, DW_AT_prototyped);
    char name[TYPE_NAME_SIZE];

    wrap(declarator, "", "(");
    for (size_t i = 0; i < function->member_count && depth < DEEPEST_NESTING; i++) {
        name_at_depth(types, parameters[i].type, depth + 1, name);
        wrap(name, i ? ", " : "", "");
        wrap(declarator, "", name);
    }
    if (function->member_count)
        wrap(declarator, "", function->is_variadic ? ", ...)" : ")");
    else
        wrap(declarator, "", has_prototype ? "void)" : ")");
}

static void add_bound(const DataType *array, char declarator[TYPE_NAME_SIZE])
{
    char bound[32];

    snprintf(bound, sizeof bound, "[%.0" PRIu64 "]", array->count);
    wrap(declarator, "", array->is_dynamic ? "[variable length]" : bound);
}

static void add_pointer(const DataType *pointer, Declaration *d, bool sees_through)
{
    const DataType *target = sees_through ? type_plain(pointer->target) : pointer->target;

    if (*d->qualifiers) {
        if (!*d->declarator)
            d->qualifiers[strlen(d->qualifiers) - 1] = '\0';
        wrap(d->declarator, d->qualifiers, "");
        wrap(d->declarator, " ", "");
        *d->qualifiers = '\0';
    }
    wrap(d->declarator, pointer->kind == TYPE_POINTER ? "*" : "&", "");
    if (target->kind == TYPE_ARRAY || (target->kind == TYPE_FUNCTION && !target->name))
        wrap(d->declarator, "(", ")");
}

static void declare(Types *types, DataType *type, bool sees_through, unsigned depth, Declaration *d)
{
    for (;; type = type->target) {
        if (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE) {
            add_pointer(type, d, sees_through);
        } else if (type->kind == TYPE_ARRAY) {
            add_bound(type, d->declarator);
        } else if (type->kind == TYPE_FUNCTION && !type->name) {
            add_parameters(types, type, depth, d->declarator);
        } else if (type->kind == TYPE_QUALIFIER) {
            if (!strstr(d->qualifiers, type->name))
                wrap(d->qualifiers, *type->name == 'c' ? "const " : "", *type->name == 'v' ? "volatile " : "");
        } else if (type->kind != TYPE_TYPEDEF || !sees_through) {
            break;
        }
    }
    d->base = type;
    wrap(d->declarator, *d->declarator ? " " : "", "");
}

static void write_declaration(const Declaration *d, char text[TYPE_NAME_SIZE])
{
    const DataType *base = d->base;

    snprintf(text, TYPE_NAME_SIZE, "%s%s%s", base->keyword ?: "", base->keyword ? " " : "", base->name ?: "{...}");
    wrap(text, d->qualifiers, d->declarator);
}

static void name_at_depth(Types *types, DataType *type, unsigned depth, char text[TYPE_NAME_SIZE])
{
    Declaration d = {0};

    declare(types, type, false, depth, &d);
    write_declaration(&d, text);
}

const char *type_name(Types *types, DataType *type, char text[TYPE_NAME_SIZE])
{
    name_at_depth(types, type, 0, text);
    return text;
}

static void print_enumerators(Types *types, DataType *type, FILE *out)
{
    const Member *members = type_members(types, type);

    for (size_t i = 0; i < type->member_count; i++) {
        text_print(out, "%s%s", i ? ", " : "", members[i].name ?: "");
        if (members[i].position != (i ? members[i - 1].position + 1 : 0))
            fprintf(out, " = %" PRId64, (int64_t)members[i].position);
    }
}

static void print_declaration(Types *types, DataType *type, const char *name, int depth, FILE *out);

static void print_members(Types *types, DataType *type, int depth, FILE *out)
{
    const Member *members = type_members(types, type);

    fputc('\n', out);
    for (size_t i = 0; i < type->member_count; i++) {
        fprintf(out, "%*s", INDENT * (depth + 1), "");
        print_declaration(types, members[i].type, members[i].name ?: "", depth + 1, out);
        fprintf(out, members[i].bit_size ? " : %u;\n" : ";\n", members[i].bit_size);
    }
    if (!type->member_count)
        fprintf(out, "%*s%s\n", INDENT * (depth + 1), "", type->size ? "<no data fields>" : "<incomplete type>");
    fprintf(out, "%*s", INDENT * depth, "");
}

/* The outermost type is spelled out, and those of its members that have no name. */
static void print_declaration(Types *types, DataType *type, const char *name, int depth, FILE *out)
{
    Declaration d = {0};
    char text[TYPE_NAME_SIZE];

    wrap(d.declarator, name, "");
    declare(types, type, !depth, 0, &d);
    if (!d.base->keyword || depth > (d.base->name ? 0 : 1)) {
        write_declaration(&d, text);
        text_print(out, "%s", text);
        return;
    }
    text_print(out, "%s%s %s%s{", d.qualifiers, d.base->keyword, d.base->name ?: "", d.base->name ? " " : "");
    if (d.base->kind == TYPE_ENUM)
        print_enumerators(types, d.base, out);
    else
        print_members(types, d.base, depth, out);
    text_print(out, "}%s", d.declarator);
}

void type_print_expanded(Types *types, DataType *type, FILE *out)
{
    print_declaration(types, type, "", 0, out);
}
