/* Values as GDB prints them. */
#include <inttypes.h>

#include "debugger/expression/datum.h"
#include "decode/text.h"
#include "verify/value.h"

enum { DEEPEST_VALUE = 20, MOST_PARTS = 100000 };

typedef struct {
    Evaluator *e;
    FILE *out;
    char format;
    unsigned depth, parts;
} Printer;

static void print_digits(FILE *out, Wide value, unsigned base, unsigned least)
{
    char digits[8 * sizeof value + 1] = "", *first = digits + sizeof digits - 1;

    for (unsigned count = 0; value || count < least; count++, value /= base)
        *--first = "0123456789abcdef"[value % base];
    fputs(first, out);
}

static void print_decimal(FILE *out, Wide value, bool is_signed)
{
    bool is_negative = is_signed && (__int128)value < 0;

    fputs(is_negative ? "-" : "", out);
    print_digits(out, is_negative ? -value : value, 10, 1);
}

static void print_with_character(FILE *out, Wide value, bool is_signed)
{
    print_decimal(out, value, is_signed);
    fputs(" '", out);
    print_character(out, (uint8_t)value, '\'');
    fputc('\'', out);
}

static void print_float(const Printer *p, const DataType *plain, const uint8_t *bytes)
{
    static const struct {
        unsigned bits, digits, fraction_bits;
    } formats[] = {{16, 5, 10}, {32, 9, 23}, {64, 17, 52}, {80, 21, 64}, {128, 36, 112}};
    __float128 value = float_from(p->e, plain, bytes);
    char text[VALUE_TEXT_SIZE];
    size_t i = 0;

    while (formats[i].bits != plain->float_bits)
        i++;
    if (!__builtin_isnan(value)) {
        fputs(value_digits(value, (int)formats[i].digits, text), p->out);
        return;
    }

    Wide bits = integer_from(p->e, &(DataType){.size = plain->float_bits / 8}, bytes);

    fputs(bits >> (plain->float_bits - 1) ? "-nan(0x" : "nan(0x", p->out);
    print_digits(p->out, bits & (((Wide)1 << formats[i].fraction_bits) - 1), 16, 1);
    fputc(')', p->out);
}

static bool is_set_of_flags(const DataType *type)
{
    for (size_t i = 0; i < type->member_count; i++)
        if ((int64_t)type->members[i].position < 0 || __builtin_popcountll(type->members[i].position) > 1)
            return false;
    return true;
}

static void print_enum(const Printer *p, DataType *type, Wide value)
{
    const Member *members = type_members(&p->e->types, type);
    const char *separator = "(";

    for (size_t i = 0; i < type->member_count; i++)
        if (members[i].position == (uint64_t)value) {
            text_print(p->out, "%s", members[i].name ?: "");
            return;
        }
    if (!value || !is_set_of_flags(type)) {
        print_decimal(p->out, value, type->is_signed);
        return;
    }
    for (size_t i = 0; i < type->member_count; i++)
        if (value & members[i].position) {
            text_print(p->out, "%s%s", separator, members[i].name ?: "");
            value &= ~(Wide)members[i].position;
            separator = " | ";
        }
    if (value)
        fprintf(p->out, "%sunknown: 0x%" PRIx64, separator, (uint64_t)value);
    fputc(')', p->out);
}

/* A letter takes the bits as they are, whatever their type. */
static void print_formatted(const Printer *p, const DataType *plain, const uint8_t *bytes)
{
    uint64_t size = plain->kind == TYPE_FLOAT ? plain->float_bits / 8 : plain->size;
    Wide bits = integer_from(p->e, &(DataType){.size = size}, bytes);
    Wide number = integer_from(p->e, &(DataType){.size = size, .is_signed = true}, bytes);
    const DataType *as_float = plain->kind == TYPE_FLOAT ? plain
                               : size >= 4               ? type_float(&p->e->types, 8 * size)
                                                         : NULL;

    fputs(p->format == 'x' || p->format == 'z' ? "0x" : p->format == 'o' && bits ? "0" : "", p->out);
    switch (p->format) {
    case 'x': print_digits(p->out, bits, 16, 1); break;
    case 'z': print_digits(p->out, bits, 16, 2 * size); break;
    case 'o': print_digits(p->out, bits, 8, 1); break;
    case 't': print_digits(p->out, bits, 2, 1); break;
    case 'u': print_decimal(p->out, bits, false); break;
    case 'd': print_decimal(p->out, number, true); break;
    case 'a': symbols_print_address(p->e->symbols, symbols_wrap(p->e->symbols, (uint64_t)bits), p->out); break;
    case 'c': print_with_character(p->out, plain->is_signed ? (Wide)(int8_t)bits : (uint8_t)bits, true); break;
    default:
        if (as_float)
            print_float(p, as_float, bytes);
        else
            print_decimal(p->out, plain->is_signed ? number : bits, plain->is_signed);
    }
}

static bool is_textual(const Printer *p, DataType *element)
{
    return type_plain(element)->kind == TYPE_CHARACTER && (!p->format || p->format == 's');
}

static void print_pointer(const Printer *p, DataType *target, uint64_t address)
{
    symbols_print_address(p->e->symbols, address, p->out);
    if (address && is_textual(p, target)) {
        fputc(' ', p->out);
        print_string_at(p->e, address, 1, p->out);
    }
}

static void print_scalar(const Printer *p, DataType *plain, const uint8_t *bytes)
{
    Wide value = integer_from(p->e, plain, bytes);

    switch (p->format && p->format != 's' ? TYPE_VOID : plain->kind) {
    case TYPE_INTEGER: print_decimal(p->out, value, plain->is_signed); break;
    case TYPE_CHARACTER: print_with_character(p->out, value, plain->is_signed); break;
    case TYPE_BOOLEAN: fprintf(p->out, value > 1 ? "%u" : value ? "true" : "false", (unsigned)value); break;
    case TYPE_ENUM: print_enum(p, plain, value); break;
    case TYPE_FLOAT: print_float(p, plain, bytes); break;
    case TYPE_POINTER: print_pointer(p, plain->target, (uint64_t)value); break;
    case TYPE_REFERENCE: fprintf(p->out, "@0x%" PRIx64, (uint64_t)value); break;
    default: print_formatted(p, plain, bytes);
    }
}

static void print_any(Printer *p, Datum *datum);

/* An array of unknown length is shown as a pointer to its start. */
static void print_array(Printer *p, Datum *datum, DataType *plain)
{
    const uint64_t size = plain->target->size;
    const uint8_t *bytes = datum_bytes(datum);
    uint64_t done = 0;

    if (!plain->size) {
        print_pointer(p, plain->target, datum->address);
        return;
    }
    if (is_textual(p, plain->target) && !plain->is_vector && !datum->lost) {
        print_characters(p->out, bytes, plain->count - !bytes[plain->count - 1]);
        return;
    }
    fputc('{', p->out);
    for (unsigned shown = 0; done < plain->count && shown < MOST_ELEMENTS;) {
        Datum element = datum_part(p->e, datum, plain->target, done * size);
        uint64_t run = 1;

        while (!datum->lost && done + run < plain->count &&
               !memcmp(bytes + done * size, bytes + (done + run) * size, size))
            run++;
        fputs(done ? ", " : "", p->out);
        print_any(p, &element);
        if (run > MOST_REPEATS)
            fprintf(p->out, " <repeats %" PRIu64 " times>", run);
        done += run > MOST_REPEATS ? run : 1;
        shown += run > MOST_REPEATS ? MOST_REPEATS : 1;
    }
    fputs(done < plain->count ? "...}" : "}", p->out);
}

static void print_struct(Printer *p, Datum *datum, DataType *plain)
{
    const Member *members = type_members(&p->e->types, plain);

    fputs(plain->member_count ? "{" : plain->size ? "{<No data fields>" : "{<incomplete type>", p->out);
    for (size_t i = 0; i < plain->member_count; i++) {
        Datum member = datum_member(p->e, datum, &members[i]);

        fputs(i ? ", " : "", p->out);
        if (members[i].is_base)
            text_print(p->out, "<%s> = ", member.type->name ?: "");
        else if (members[i].name)
            text_print(p->out, "%s = ", members[i].name);
        print_any(p, &member);
    }
    fputc('}', p->out);
}

static void print_complex(Printer *p, Datum *datum, DataType *plain)
{
    print_scalar(p, plain->target, datum_bytes(datum));
    fputs(" + ", p->out);
    print_scalar(p, plain->target, datum_bytes(datum) + plain->target->size);
    fputc('i', p->out);
}

static void print_function(Printer *p, Datum *datum)
{
    char name[TYPE_NAME_SIZE];

    text_print(p->out, "{%s} ", type_name(&p->e->types, datum->type, name));
    symbols_print_address(p->e->symbols, datum->address, p->out);
}

static void print_any(Printer *p, Datum *datum)
{
    DataType *plain = type_plain(datum->type);

    p->depth++;
    if (datum->is_lost)
        fputs(datum->home == HOME_REGISTER && !datum->is_variable ? "<not saved>" : "<optimized out>", p->out);
    else if (type_is_scalar(plain))
        print_scalar(p, plain, datum_bytes(datum));
    else if (p->depth > DEEPEST_VALUE || ++p->parts > MOST_PARTS)
        fputs("{...}", p->out);
    else if (plain->kind == TYPE_ARRAY)
        print_array(p, datum, plain);
    else if (plain->kind == TYPE_STRUCT)
        print_struct(p, datum, plain);
    else if (plain->kind == TYPE_COMPLEX)
        print_complex(p, datum, plain);
    else if (plain->kind == TYPE_FUNCTION)
        print_function(p, datum);
    else
        fputs("void", p->out);
    p->depth--;
}

void print_nested(Evaluator *e, Datum *datum, FILE *out)
{
    print_any(&(Printer){.e = e, .out = out}, datum);
}

static DataType *unqualified(DataType *type)
{
    while (type->kind == TYPE_QUALIFIER)
        type = type->target;
    return type;
}

/* A string says for itself that it is a pointer to char. */
static bool needs_type_shown(DataType *type)
{
    if (type_plain(type)->kind != TYPE_POINTER)
        return false;
    type = unqualified(type);
    return type->name || strcmp(unqualified(type->target)->name ?: "", "char") != 0;
}

static void print_whole(Evaluator *e, Datum *datum, char format, FILE *out)
{
    char name[TYPE_NAME_SIZE];

    if (format && !strchr("xzotducafs", format))
        evaluator_fail(e, "'%c' is no format; use one of x z o t d u c a f s", format);
    if (format && type_plain(datum->type)->kind == TYPE_FUNCTION)
        *datum = datum_unary(e, '&', *datum);
    if (!datum->is_lost)
        datum_fetch(e, datum);
    if (!format && !datum->is_lost && needs_type_shown(datum->type))
        text_print(out, "(%s) ", type_name(&e->types, datum->type, name));
    print_any(&(Printer){.e = e, .out = out, .format = format}, datum);
}

bool datum_print(Evaluator *evaluator, const Datum *datum, char format, FILE *out)
{
    if (_setjmp(evaluator->on_error))
        return false;

    Datum copy = *datum;

    print_whole(evaluator, &copy, format, out);
    return true;
}

bool datum_print_bytes(Evaluator *evaluator, const Datum *datum, const Subject *subject, const void *bytes, FILE *out)
{
    Datum copy = *datum;

    evaluator->subject = *subject;
    datum_load(evaluator, &copy, bytes);
    return datum_print(evaluator, &copy, 0, out);
}

static void print_unit_at(Evaluator *e, uint64_t address, char format, unsigned size, FILE *out)
{
    Datum unit = datum_at(e, type_integer(&e->types, size, true), address);

    if (format == 't')
        print_digits(out, integer_from(e, type_integer(&e->types, size, false), datum_fetch(e, &unit)), 2,
                     8 * unit.type->size);
    else
        print_whole(e, &unit, format == 'x' ? 'z' : format, out);
}

size_t print_unit(Evaluator *evaluator, const Subject *subject, uint64_t address, char format, unsigned size, FILE *out)
{
    evaluator_begin(evaluator, subject, NULL);
    if (_setjmp(evaluator->on_error))
        return 0;
    if (format != 's') {
        print_unit_at(evaluator, address, format, size, out);
        return size;
    }

    Datum first = datum_at(evaluator, type_integer(&evaluator->types, size, false), address);

    datum_fetch(evaluator, &first);
    return print_string_at(evaluator, first.address, size == 2 || size == 4 ? size : 1, out);
}
