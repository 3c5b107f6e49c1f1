/* Reads types from DWARF. One that makes no sense becomes void. */
#include <dwarf.h>

#include "debugger/expression/types.h"
#include "decode/basics.h"

enum { DEEPEST_TYPE = 64, MOST_DIMENSIONS = 16, LARGEST_SCALAR = 16 };

static DataType *read_type(Types *types, ModuleFile *file, Dwarf_Die *die, unsigned depth);

static DataType *read_target(Types *types, ModuleFile *file, Dwarf_Die *die, unsigned depth)
{
    Dwarf_Die target;

    return die_reference(die, DW_AT_type, &target) ? read_type(types, file, &target, depth + 1) : types->void_type;
}

static const char *keyword_of(int tag)
{
    switch (tag) {
    case DW_TAG_structure_type: return "struct";
    case DW_TAG_union_type: return "union";
    case DW_TAG_class_type: return "class";
    case DW_TAG_enumeration_type: return "enum";
    default: return NULL;
    }
}

/* GCC spells these as nobody else does. */
static const char *usual_name(const char *name)
{
    static const char *const names[][2] = {
        {"short int", "short"},         {"short unsigned int", "unsigned short"},
        {"long int", "long"},           {"long unsigned int", "unsigned long"},
        {"long long int", "long long"}, {"long long unsigned int", "unsigned long long"},
    };

    for (size_t i = 0; name && i < COUNT_OF(names); i++)
        if (strcmp(name, names[i][0]) == 0)
            return names[i][1];
    return name;
}

static DataType *float_of_size(Types *types, const char *name, uint64_t size)
{
    DataType *wide = type_long_double(types);

    return size == wide->size && !strstr(name ?: "", "128") ? wide : size == 10 ? NULL : type_float(types, 8 * size);
}

static bool read_base(Types *types, Dwarf_Die *die, DataType *type)
{
    uint64_t encoding = die_number(die, DW_AT_encoding, 0);
    bool is_complex = encoding == DW_ATE_complex_float;

    type->name = usual_name(type->name);
    type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    if (!type->size || type->size > (is_complex ? 2U : 1U) * LARGEST_SCALAR)
        return false;
    if (encoding == DW_ATE_float || is_complex) {
        type->kind = is_complex ? TYPE_COMPLEX : TYPE_FLOAT;
        type->target = float_of_size(types, type->name, type->size >> is_complex);
        type->float_bits = type->target ? type->target->float_bits : 0;
        return type->target;
    }
    type->kind = encoding == DW_ATE_boolean ? TYPE_BOOLEAN : type->size == 1 ? TYPE_CHARACTER : TYPE_INTEGER;
    return true;
}

static bool is_constant(Dwarf_Die *range, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;

    return !dwarf_attr(range, name, &attribute) ||
           (dwarf_whatform(&attribute) != DW_FORM_sec_offset && !dwarf_formudata(&attribute, &number));
}

static DataType *read_array(Types *types, ModuleFile *file, Dwarf_Die *die, unsigned depth)
{
    DataType *type = read_target(types, file, die, depth);
    Dwarf_Die ranges[MOST_DIMENSIONS], child;
    unsigned count = 0;

    EACH_CHILD (child, die)
        if (count < MOST_DIMENSIONS)
            ranges[count++] = child;
    while (count) {
        Dwarf_Die *range = &ranges[--count];
        bool is_dynamic = !is_constant(range, DW_AT_upper_bound) || !is_constant(range, DW_AT_count);
        uint64_t length = is_dynamic ? 0 : die_number(range, DW_AT_count, die_number(range, DW_AT_upper_bound, -1) + 1);

        type = type_new(types, (DataType){.kind = TYPE_ARRAY,
                                          .size = type_array(types, type, length)->size,
                                          .is_vector = dwarf_hasattr(die, DW_AT_GNU_vector),
                                          .is_dynamic = is_dynamic,
                                          .target = type,
                                          .count = length,
                                          .file = file,
                                          .die = *range});
    }
    return type;
}

static bool find_definition(ModuleFile *file, const char *keyword, const char *text, const Dwarf_CU *unit,
                            Dwarf_Die *die)
{
    const GlobalName *name = file_find_name(file, text);
    bool is_found = false;

    for (size_t i = 0; name && i < name->count; i++) {
        Dwarf_Die *other = &name->dies[i];
        int tag = dwarf_tag(other);
        bool matches = keyword ? strcmp(keyword_of(tag) ?: "", keyword) == 0 : tag == DW_TAG_typedef;

        if (matches && (!is_found || other->cu == unit))
            *die = *other;
        is_found |= matches;
    }
    return is_found;
}

static DataType *make_type(Types *types, ModuleFile *file, Dwarf_Die *die, unsigned depth)
{
    const int tag = dwarf_tag(die);
    DataType type = {.name = dwarf_diename(die),
                     .keyword = keyword_of(tag),
                     .size = die_number(die, DW_AT_byte_size, 0),
                     .file = file,
                     .die = *die};
    Dwarf_Die definition;

    if (tag == DW_TAG_array_type)
        return read_array(types, file, die, depth);
    if (tag == DW_TAG_base_type)
        return read_base(types, die, &type) ? type_new(types, type) : types->void_type;
    if (type.keyword && type.name && dwarf_hasattr(die, DW_AT_declaration) && file->has_own_dwarf &&
        find_definition(file, type.keyword, type.name, NULL, &definition))
        return read_type(types, file, &definition, depth + 1);
    type.target = read_target(types, file, die, depth);
    switch (tag) {
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_class_type: type.kind = TYPE_STRUCT; break;
    case DW_TAG_enumeration_type:
        type.kind = type.size && type.size <= LARGEST_SCALAR ? TYPE_ENUM : TYPE_VOID;
        type.is_signed = type_plain(type.target)->is_signed;
        break;
    case DW_TAG_pointer_type: return type_pointer(types, type.target);
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return type_new(
            types,
            (DataType){.kind = TYPE_REFERENCE, .size = symbols_word_size(types->symbols), .target = type.target});
    case DW_TAG_subprogram:
    case DW_TAG_subroutine_type:
        type = (DataType){.kind = TYPE_FUNCTION, .size = 1, .target = type.target, .file = file, .die = *die};
        break;
    case DW_TAG_typedef:
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
        type.kind = tag == DW_TAG_typedef ? TYPE_TYPEDEF : TYPE_QUALIFIER;
        type.name = tag == DW_TAG_typedef ? type.name : tag == DW_TAG_const_type ? "const" : "volatile";
        type.size = type.target->size;
        break;
    default: return type.target;
    }
    return type_new(types, type);
}

/* A type is remembered only once it is whole, so no chain of targets is a cycle. */
static DataType *read_type(Types *types, ModuleFile *file, Dwarf_Die *die, unsigned depth)
{
    DataType *entry;

    HASH_FIND_PTR(types->by_die, &die->addr, entry);
    if (entry)
        return entry->target;
    if (depth > DEEPEST_TYPE)
        return types->void_type;
    entry = type_new(types, (DataType){.target = make_type(types, file, die, depth), .die = *die});
    HASH_ADD_PTR(types->by_die, die.addr, entry);
    return entry->target;
}

DataType *type_from_die(Types *types, ModuleFile *file, Dwarf_Die *die)
{
    return read_type(types, file, die, 0);
}

DataType *type_of_die(Types *types, ModuleFile *file, Dwarf_Die *die)
{
    return read_target(types, file, die, 0);
}

/* Before DWARF 4, a bit-field was placed from the most significant bit of a word that holds it. */
static uint64_t position_of(const Types *types, Dwarf_Die *die, const Member *member)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t length;
    Dwarf_Sword from_top;
    bool has_offset = !dwarf_getlocation(dwarf_attr(die, DW_AT_data_member_location, &attribute), &ops, &length) &&
                      length == 1 && ops->atom == DW_OP_plus_uconst;
    uint64_t position = 8 * die_number(die, DW_AT_data_member_location, has_offset ? ops->number : 0);

    if (!dwarf_attr(die, DW_AT_bit_offset, &attribute))
        return die_number(die, DW_AT_data_bit_offset, position);
    from_top = (Dwarf_Sword)die_number(die, DW_AT_bit_offset, 0);
    if (types->symbols->guest->big_endian)
        return position + from_top;
    return position + 8 * die_number(die, DW_AT_byte_size, member->type->size) - from_top - member->bit_size;
}

static void add_member(Types *types, DataType *type, Dwarf_Die *die)
{
    const int tag = dwarf_tag(die);
    Member member = {.name = dwarf_diename(die), .is_base = tag == DW_TAG_inheritance};

    type->is_variadic |= tag == DW_TAG_unspecified_parameters;
    if (tag == DW_TAG_enumerator && type->kind == TYPE_ENUM) {
        member.type = type;
        member.position = die_number(die, DW_AT_const_value, 0);
    } else if (tag == DW_TAG_formal_parameter) {
        member.type = type_of_die(types, type->file, die);
    } else if ((tag == DW_TAG_member && !dwarf_hasattr(die, DW_AT_declaration)) ||
               (member.is_base && !dwarf_hasattr(die, DW_AT_virtuality))) {
        member.type = type_of_die(types, type->file, die);
        member.bit_size = (unsigned)die_number(die, DW_AT_bit_size, 0);
        member.position = position_of(types, die, &member);

        uint64_t bits = member.bit_size ?: 8 * member.type->size;
        bool is_sound = !member.bit_size || (member.bit_size <= 64 && type_is_integer(type_plain(member.type)));

        if (!is_sound || member.type->size > UINT64_MAX / 8 || member.position > 8 * type->size ||
            bits > 8 * type->size - member.position)
            return;
    }
    if (member.type)
        *APPEND(type->members, type->member_count) = member;
}

const Member *type_members(Types *types, DataType *plain)
{
    Dwarf_Die child;

    if (!plain->is_loaded && plain->file)
        EACH_CHILD (child, &plain->die)
            add_member(types, plain, &child);
    plain->is_loaded = true;
    return plain->members;
}

DataType *type_named(Types *types, const Scopes *scopes, const char *keyword, const char *name)
{
    const Symbols *symbols = types->symbols;
    ModuleFile *file = scopes->module ? scopes->module->file : NULL;
    Dwarf_Die die;

    for (unsigned i = scopes->count; i--;) {
        Dwarf_Die scope = scopes->dies[i];

        EACH_CHILD (die, &scope)
            if (strcmp(dwarf_diename(&die) ?: "", name) == 0 &&
                (keyword ? keyword_of(dwarf_tag(&die)) != NULL : dwarf_tag(&die) == DW_TAG_typedef))
                return type_from_die(types, file, &die);
    }
    if (file && find_definition(file, keyword, name, scopes->unit.cu, &die))
        return type_from_die(types, file, &die);
    for (size_t i = 0; i < symbols->module_count; i++) {
        file = symbols->modules[i].file;
        if (file_is_quick(file) && find_definition(file, keyword, name, NULL, &die))
            return type_from_die(types, file, &die);
    }
    return NULL;
}
