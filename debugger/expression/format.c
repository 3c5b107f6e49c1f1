/* GDB's `printf`. */
#include "debugger/expression/syntax.h"
#include "decode/basics.h"
#include "decode/text.h"

enum { MOST_FLAGS = 5, MOST_DIGITS = 4 };

/* As in "%-8.3lx". */
typedef struct {
    int flags, width, precision; /* the lengths of those parts of `text`, which starts at the % */
    const char *text;
    unsigned bits; /* of an integer */
    bool is_long_double;
    char letter;
} Conversion;

static const char *read_size(const char *at, Conversion *c)
{
    static const struct {
        char name[3];
        unsigned bits;
    } sizes[] = {{"hh", 8}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}, {"L", 64}, {"", 32}};
    size_t i = 0;

    while (!after_prefix(at, sizes[i].name))
        i++;
    c->bits = sizes[i].bits;
    c->is_long_double = *at == 'L';
    return at + strlen(sizes[i].name);
}

/* Returns what follows it. */
static const char *read_conversion(Evaluator *e, const char *text, Conversion *c)
{
    const char *at = text + 1;

    c->text = text;
    at += c->flags = (int)strspn(at, "-+ #0");
    at += c->width = (int)strspn(at, "0123456789");
    at += c->precision = *at == '.' ? 1 + (int)strspn(at + 1, "0123456789") : 0;
    at = read_size(at, c);
    c->letter = *at;
    if (!*at || !strchr("diouxXcspfeEgGaA", *at) || (strchr("csp", *at) && c->bits != 32))
        evaluator_fail(e, "'%.*s' is no conversion; use d i o u x X c s p f e E g G a or A", (int)(at + 1 - text),
                       text);
    if (c->flags > MOST_FLAGS || c->width > MOST_DIGITS || c->precision > 1 + MOST_DIGITS)
        evaluator_fail(e, "a conversion has at most %d flags, and numbers of %d digits", MOST_FLAGS, MOST_DIGITS);
    return at + 1;
}

/* Hands the value to the C library, with the size that it is passed in. */
static void print_converted(FILE *out, const Conversion *c, const char *size, ...)
{
    char format[32];
    va_list value;

    snprintf(format, sizeof format, "%.*s%s%c", 1 + c->flags + c->width + c->precision, c->text, size, c->letter);
    va_start(value, size);
    vfprintf(out, format, value);
    va_end(value);
}

/* It may be the guest's, so controls but for tabs and line ends become escapes. */
static void print_padded(FILE *out, const Conversion *c, const char *text)
{
    const size_t width = strtoul(c->text + 1 + c->flags, NULL, 10);
    const int padding = width > strlen(text) ? (int)(width - strlen(text)) : 0;
    const bool pads_after = memchr(c->text, '-', 1 + c->flags);

    fprintf(out, "%*s", pads_after ? 0 : padding, "");
    for (int length; *text; text += length + (text[length] != '\0')) {
        length = (int)strcspn(text, "\t\n");
        text_print(out, "%.*s", length, text);
        fprintf(out, "%.1s", text + length);
    }
    fprintf(out, "%*s", pads_after ? padding : 0, "");
}

static const char *string_of(Evaluator *e, Datum datum, size_t most)
{
    char *text = (char *)evaluator_scratch(e, LARGEST_DATUM);

    if (type_plain(datum.type)->kind == TYPE_ARRAY && datum.home != HOME_MEMORY)
        return strncat(text, (const char *)datum_fetch(e, &datum), most < datum.type->size ? most : datum.type->size);

    const uint64_t address = (uint64_t)datum_integer(e, datum);

    for (size_t i = 0; address && i < most; i++) {
        Datum character = datum_at(e, e->types.character, address + i);

        if (!(text[i] = (char)*datum_fetch(e, &character)))
            break;
    }
    return address ? text : "(null)";
}

static void print_string(Evaluator *e, const Conversion *c, Datum datum, FILE *out)
{
    const char *digits = c->text + 1 + c->flags + c->width + 1;

    print_padded(out, c, string_of(e, datum, c->precision ? strtoul(digits, NULL, 10) : LARGEST_DATUM));
}

static void print_pointer(const Conversion *c, uint64_t address, FILE *out)
{
    char text[32];

    snprintf(text, sizeof text, address ? "%#llx" : "(nil)", (unsigned long long)address);
    print_padded(out, c, text);
}

static void print_real(Evaluator *e, const Conversion *c, Datum datum, FILE *out)
{
    DataType *quad = type_float(&e->types, 128);

    datum_fetch(e, &datum); /* or a symbol that has no type would be read as a quad */

    const __float128 value = float_from(e, quad, datum_cast(e, datum, quad).small);

    if (!c->is_long_double)
        print_converted(out, c, "", (double)value);
    else if ((long double)value == value || __builtin_isnan(value))
        print_converted(out, c, "L", (long double)value);
    else
        evaluator_fail(e, "%%L has 64 bits of precision, and the value has more; use 'print'");
}

static void print_argument(Evaluator *e, const Conversion *c, Datum datum, FILE *out)
{
    if (c->letter == 's')
        print_string(e, c, datum, out);
    else if (strchr("feEgGaA", c->letter))
        print_real(e, c, datum, out);
    else if (c->letter == 'p')
        print_pointer(c, symbols_wrap(e->symbols, (uint64_t)datum_integer(e, datum)), out);
    else if (c->letter == 'c')
        print_padded(out, c, (char[]){(char)datum_integer(e, datum), '\0'});
    else if (strchr("di", c->letter))
        print_converted(out, c, "ll", (long long)sign_extend((uint64_t)datum_integer(e, datum), c->bits));
    else
        print_converted(out, c, "ll", (unsigned long long)datum_integer(e, datum) & low_mask(c->bits));
}

static bool print_list(Evaluator *e, const Node *list, FILE *out)
{
    if (_setjmp(e->on_error))
        return false;

    const Node *format = list->operands[0], *rest = list->operands[1];
    Conversion c;

    if (format->kind != NODE_LITERAL || !format->literal.large)
        evaluator_fail(e, "the format must come first, in double quotes");
    for (const char *at = format->text; *at;) {
        if (*at != '%' || *++at == '%') {
            fputc(*at++, out);
            continue;
        }
        at = read_conversion(e, at - 1, &c);
        if (!rest)
            evaluator_fail(e, "the format needs more values");
        print_argument(e, &c, node_value(e, rest->operands[0]), out);
        rest = rest->operands[1];
    }
    if (rest)
        evaluator_fail(e, "there are more values than the format takes");
    return true;
}

bool print_by_format(Evaluator *evaluator, const char *text, const Subject *subject, const StackFrame *frame, FILE *out)
{
    Expression *expression = parse_in_frame(evaluator, text, subject, frame, PARSE_ARGUMENTS);
    char *printed;
    size_t size;

    if (!expression)
        return false;
    evaluator_begin(evaluator, subject, frame);

    FILE *draft = surely(open_memstream(&printed, &size));
    const bool is_good = print_list(evaluator, expression->root, draft);

    if (fclose(draft) != 0)
        out_of_memory();
    fwrite(printed, 1, is_good ? size : 0, out);
    free(printed);
    expression_free(expression);
    return is_good;
}
