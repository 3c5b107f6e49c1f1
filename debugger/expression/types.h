/* C's types, from DWARF or made here. */
#pragma once

#include "debugger/expression/expression.h"
#include "debugger/symbols/internal.h"

typedef struct DataType DataType;

typedef enum {
    TYPE_VOID,
    TYPE_INTEGER,
    TYPE_CHARACTER,
    TYPE_BOOLEAN,
    TYPE_ENUM,
    TYPE_FLOAT,
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_COMPLEX,
    TYPE_ARRAY,
    TYPE_STRUCT, /* or a union or class */
    TYPE_FUNCTION,
    TYPE_TYPEDEF,
    TYPE_QUALIFIER,
} TypeKind;

/* Of a structure; or else an enumerator or a parameter. */
typedef struct {
    const char *name;
    DataType *type;
    uint64_t position; /* in bits, from the lowest address; an enumerator's value */
    unsigned bit_size; /* 0 unless it is a bit-field */
    bool is_base;      /* a base class */
} Member;

struct DataType {
    TypeKind kind;
    const char *name;    /* NULL if it has none */
    const char *keyword; /* "struct", "union", "class" or "enum" */
    uint64_t size;
    bool is_signed;
    bool is_vector;
    bool is_guessed; /* for a symbol with no debug information */
    bool is_dynamic; /* an array whose bound `die` gives at run time */
    bool is_variadic;
    unsigned float_bits;
    DataType *target; /* what it points to, holds, returns or stands for */
    uint64_t count;

    bool is_loaded; /* see type_members */
    Member *members;
    size_t member_count;
    ModuleFile *file;
    Dwarf_Die die;

    DataType *pointer, *arrays, *next_array; /* those that were made from it */
    DataType *next;
    UT_hash_handle hh;
};

enum { INTEGER_SIZES = 5, FLOAT_FORMATS = 5, TYPE_NAME_SIZE = 512 };

typedef struct {
    Symbols *symbols;
    DataType *all, *by_die;
    DataType *void_type, *boolean, *character, *code, *unknown_code, *long_types[2], *bytes[2];
    DataType *integers[2][INTEGER_SIZES]; /* by sign and size */
    DataType *floats[FLOAT_FORMATS];
    DataType *vectors[4];
} Types;

void types_start(Types *types, Symbols *symbols);
void types_free(Types *types);
DataType *type_new(Types *types, DataType model);

/* Without its typedefs and qualifiers. */
static inline DataType *type_plain(DataType *type)
{
    while (type->kind == TYPE_TYPEDEF || type->kind == TYPE_QUALIFIER)
        type = type->target;
    return type;
}

static inline bool type_is_integer(const DataType *plain)
{
    return plain->kind >= TYPE_INTEGER && plain->kind <= TYPE_ENUM;
}

static inline bool type_is_scalar(const DataType *plain)
{
    return plain->kind >= TYPE_INTEGER && plain->kind <= TYPE_REFERENCE;
}

/* The smallest that has at least `size` bytes, up to 16. */
DataType *type_integer(Types *types, uint64_t size, bool is_signed);
/* The same, but a byte is a number and no character. */
DataType *type_lane(Types *types, uint64_t size, bool is_signed);
/* NULL if there is none of that many bits. */
DataType *type_float(Types *types, unsigned bits);
DataType *type_long_double(Types *types);
DataType *type_pointer(Types *types, DataType *target);
DataType *type_array(Types *types, DataType *element, uint64_t count);
/* The union of a vector register's lanes, as in GDB. */
DataType *type_vector(Types *types, unsigned bits);

/* dwarf_types.c */
DataType *type_from_die(Types *types, ModuleFile *file, Dwarf_Die *die);
/* The type that a variable has or a function returns. */
DataType *type_of_die(Types *types, ModuleFile *file, Dwarf_Die *die);
/* Members are read on first use, since types refer to each other. */
const Member *type_members(Types *types, DataType *plain);
/* The keyword is NULL for a typedef. */
DataType *type_named(Types *types, const Scopes *scopes, const char *keyword, const char *name);

/* type_names.c. The name is not yet escaped. */
const char *type_name(Types *types, DataType *type, char text[TYPE_NAME_SIZE]);
void type_print_expanded(Types *types, DataType *type, FILE *out);
