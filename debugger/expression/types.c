/* The types that need no debug information. */
#include "debugger/expression/types.h"

#include <utlist.h>

#include "decode/basics.h"

DataType *type_new(Types *types, DataType model)
{
    DataType *type = surely(malloc(sizeof *type));

    *type = model;
    LL_PREPEND(types->all, type);
    return type;
}

static DataType *new_scalar(Types *types, TypeKind kind, const char *name, uint64_t size, bool is_signed)
{
    return type_new(types, (DataType){.kind = kind, .name = name, .size = size, .is_signed = is_signed});
}

static void start_integers(Types *types, unsigned word)
{
    static const char *const names[2][INTEGER_SIZES] = {
        {"unsigned char", "unsigned short", "unsigned int", "unsigned long long", "unsigned __int128"},
        {"signed char", "short", "int", "long long", "__int128"}};

    for (int sign = 0; sign < 2; sign++) {
        for (unsigned i = 0; i < INTEGER_SIZES; i++)
            types->integers[sign][i] =
                new_scalar(types, i ? TYPE_INTEGER : TYPE_CHARACTER, names[sign][i], 1U << i, sign);
        types->bytes[sign] = new_scalar(types, TYPE_INTEGER, sign ? "int8_t" : "uint8_t", 1, sign);
        types->long_types[sign] = new_scalar(types, TYPE_INTEGER, sign ? "long" : "unsigned long", word, sign);
    }
    types->boolean = new_scalar(types, TYPE_BOOLEAN, "_Bool", 1, false);
    types->character = new_scalar(types, TYPE_CHARACTER, "char", 1, true);
}

static void start_floats(Types *types, unsigned word)
{
    static const char *const names[FLOAT_FORMATS] = {"_Float16", "float", "double", "_Float64x", "_Float128"};
    static const unsigned bits[FLOAT_FORMATS] = {16, 32, 64, 80, 128};

    for (unsigned i = 0; i < FLOAT_FORMATS; i++) {
        types->floats[i] = new_scalar(types, TYPE_FLOAT, names[i], bits[i] == 80 ? 8 + word : bits[i] / 8, true);
        types->floats[i]->float_bits = bits[i];
    }
    type_long_double(types)->name = "long double";
}

void types_start(Types *types, Symbols *symbols)
{
    *types = (Types){.symbols = symbols};
    start_integers(types, symbols_word_size(symbols));
    start_floats(types, symbols_word_size(symbols));
    types->void_type = new_scalar(types, TYPE_VOID, "void", 1, false);

    DataType code = {.kind = TYPE_FUNCTION, .size = 1, .target = types->void_type, .is_loaded = true};

    types->code = type_new(types, code);
    code.name = "<text variable, no debug info>";
    types->unknown_code = type_new(types, code);
}

void types_free(Types *types)
{
    DataType *type;
    DataType *next;

    HASH_CLEAR(hh, types->by_die);
    LL_FOREACH_SAFE (types->all, type, next) {
        free(type->members);
        free(type);
    }
}

DataType *type_integer(Types *types, uint64_t size, bool is_signed)
{
    unsigned i = 0;

    while (i + 1 < INTEGER_SIZES && 1U << i < size)
        i++;
    return size == symbols_word_size(types->symbols) && size > 4 ? types->long_types[is_signed]
                                                                 : types->integers[is_signed][i];
}

DataType *type_lane(Types *types, uint64_t size, bool is_signed)
{
    return size == 1 ? types->bytes[is_signed] : type_integer(types, size, is_signed);
}

DataType *type_float(Types *types, unsigned bits)
{
    for (unsigned i = 0; i < FLOAT_FORMATS; i++)
        if (types->floats[i]->float_bits == bits)
            return types->floats[i];
    return NULL;
}

DataType *type_long_double(Types *types)
{
    return type_float(types, types->symbols->guest->extended_unit ? 80 : 128);
}

DataType *type_pointer(Types *types, DataType *target)
{
    if (!target->pointer)
        target->pointer = type_new(
            types, (DataType){.kind = TYPE_POINTER, .size = symbols_word_size(types->symbols), .target = target});
    return target->pointer;
}

/* A size that would overflow stays too large to be read. */
DataType *type_array(Types *types, DataType *element, uint64_t count)
{
    DataType *array;
    uint64_t size;

    LL_SEARCH_SCALAR2(element->arrays, array, count, count, next_array);
    if (array)
        return array;
    if (__builtin_mul_overflow(element->size, count, &size))
        size = UINT64_MAX;
    array = type_new(types, (DataType){.kind = TYPE_ARRAY, .size = size, .target = element, .count = count});
    LL_PREPEND2(element->arrays, array, next_array);
    return array;
}

DataType *type_vector(Types *types, unsigned bits)
{
    static const struct {
        const char *names[4]; /* in registers of 64, 128, 256 and 512 bits */
        unsigned bits;
        bool is_float;
    } lanes[] = {
        {{"v2_float", "v4_float", "v8_float", "v16_float"}, 32, true},
        {{NULL, "v2_double", "v4_double", "v8_double"}, 64, true},
        {{"v8_int8", "v16_int8", "v32_int8", "v64_int8"}, 8, false},
        {{"v4_int16", "v8_int16", "v16_int16", "v32_int16"}, 16, false},
        {{"v2_int32", "v4_int32", "v8_int32", "v16_int32"}, 32, false},
        {{"uint64", "v2_int64", "v4_int64", "v8_int64"}, 64, false},
        {{NULL, "uint128", "v2_int128", "v4_int128"}, 128, false},
    };
    static const char *const names[] = {"vec64", "vec128", "vec256", "vec512"};
    unsigned width = (bits > 64) + (bits > 128) + (bits > 256);
    DataType **type = &types->vectors[width];

    if (*type)
        return *type;
    *type = type_new(
        types,
        (DataType){
            .kind = TYPE_STRUCT, .name = names[width], .keyword = "union", .size = 8U << width, .is_loaded = true});
    for (size_t i = 0; i < COUNT_OF(lanes); i++) {
        unsigned count = (64U << width) / lanes[i].bits;
        DataType *lane =
            lanes[i].is_float ? type_float(types, lanes[i].bits) : type_lane(types, lanes[i].bits / 8, count > 1);

        if (lanes[i].names[width])
            *APPEND((*type)->members, (*type)->member_count) =
                (Member){.name = lanes[i].names[width], .type = count > 1 ? type_array(types, lane, count) : lane};
    }
    return *type;
}
