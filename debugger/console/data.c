/* Values and memory: print, x, display and set. */
#include <ctype.h>

#include "debugger/console/session.h"
#include "decode/basics.h"

typedef struct Display {
    struct Display *next;
    int number;
    Format format;
    char text[];
} Display;

static bool take_format(Console *console, char **text, Format *format)
{
    static const char sizes[] = "bhwg";
    char *at = *text;

    *format = (Format){0};
    if (*at != '/')
        return true;
    format->count = strtoll(at + 1, &at, 10);
    for (; isalpha((unsigned char)*at); at++) {
        if (strchr(sizes, *at))
            format->size = 1U << (strchr(sizes, *at) - sizes);
        else if (strchr("xzotducafsi", *at))
            format->letter = *at;
        else
            return fail(console, "'%c' is no format (x z o t d u c a f s i) and no size (b h w g)", *at);
    }
    *text = trim(at);
    return true;
}

/* Nothing is written unless all of it can be. */
static char *text_of(Console *console, const Datum *datum, char letter)
{
    char *text;
    size_t size;
    FILE *out = surely(open_memstream(&text, &size));
    bool is_good = datum_print(console->evaluator, datum, letter, out);

    if (fclose(out) == 0 && is_good)
        return text;
    free(text);
    return NULL;
}

bool print_and_remember(Console *console, const char *prefix, const Datum *datum, char letter)
{
    char *text = text_of(console, datum, letter);
    unsigned number = text ? datum_remember(console->evaluator, datum) : 0;

    if (number)
        printf("%s$%u = %s\n", prefix, number, text);
    free(text);
    return number || fail_in_evaluator(console);
}

bool do_print(Console *console, char *text)
{
    Format format;

    if (!take_format(console, &text, &format))
        return false;
    if (format.count || format.size || format.letter == 'i')
        return fail(console, "a count, a size and 'i' are for 'x', not for 'print'");

    const Datum *datum = value_of(console, *text ? text : "$");

    return datum && print_and_remember(console, "", datum, format.letter);
}

/* What is left out is as it was last time, if that suits the format. */
static Format complete_format(const Console *console, Format format)
{
    const Format *last = &console->examined;

    format.count = format.count ?: 1;
    format.letter = format.letter ?: format.size && last->letter == 'i' ? 'x' : last->letter ?: 'x';
    if (format.letter == 'a')
        format.size = console->guest->address_bits / 8;
    else if (!format.size && strchr("cs", format.letter))
        format.size = 1;
    else if (!format.size && format.letter == 'f')
        format.size = last->size == 4 ? 4 : 8;
    else if (!format.size)
        format.size = last->letter == 's' ? 4 : last->size ?: 4;
    return format;
}

static size_t print_one(Console *console, uint64_t address, const Format *format, bool starts_row)
{
    uint8_t byte;

    if (format->letter == 'i')
        return view_instruction(&console->subject, address, false, stdout);
    if (!debugger_read(console->debugger, address, &byte, 1))
        return 0;
    if (starts_row) {
        view_address(console->symbols, address, stdout);
        putchar(':');
    }
    putchar('\t');
    return print_unit(console->evaluator, &console->subject, address, format->letter, format->size, stdout);
}

static bool examine(Console *console, uint64_t address, const Format *format)
{
    unsigned per_row = strchr("si", format->letter) ? 1 : format->size == 8 ? 2 : format->size == 4 ? 4 : 8;
    size_t size = 1;

    for (int64_t i = 0; i < format->count && size && !console->is_interrupted; i++, address += size) {
        size = print_one(console, address, format, i % per_row == 0);
        if (format->letter != 'i' && (size ? (i + 1) % per_row == 0 || i + 1 == format->count : i % per_row != 0))
            putchar('\n');
    }
    console->examine_next = address;
    return size || fail(console, "cannot read memory at 0x%" PRIx64, address);
}

bool do_examine(Console *console, char *text)
{
    uint64_t address = console->examine_next;
    Format format = console->examined;

    if (*text && !take_format(console, &text, &format))
        return false;
    if (*text ? !number_of(console, text, &address) : !console->examined.count)
        return *text ? false : fail(console, "x needs an address");
    format = complete_format(console, format);
    if (format.count < 0 && (strchr("si", format.letter) || format.count < INT32_MIN))
        return fail(console, "only units of a fixed size can be counted backwards");
    if (format.count < 0) {
        format.count = -format.count;
        address -= format.count * format.size;
    }
    console->examined = format;
    return examine(console, address, &format);
}

static bool print_type(Console *console, const char *text, bool is_expanded)
{
    char *type;
    size_t size;
    FILE *out = surely(open_memstream(&type, &size));
    bool is_good =
        print_type_of(console->evaluator, text, &console->subject, selected_frame(console), is_expanded, out);

    if (fclose(out) == 0 && is_good)
        printf("type = %s\n", type);
    free(type);
    return is_good || fail_in_evaluator(console);
}

bool do_whatis(Console *console, char *text)
{
    return print_type(console, text, false);
}

bool do_ptype(Console *console, char *text)
{
    return print_type(console, text, true);
}

static bool is_examined(const Format *format)
{
    return format->count || format->size || format->letter == 'i';
}

/* One whose variables are out of scope is left out. */
static void print_display(Console *console, const Display *display)
{
    const Datum *datum = evaluate(console->evaluator, display->text, &console->subject, selected_frame(console));
    uint64_t address;

    if (!datum)
        return;
    if (is_examined(&display->format) && datum_number(console->evaluator, datum, &address)) {
        Format format = complete_format(console, display->format);

        SAY("%d: x/%" PRId64 "%c %s\n", display->number, format.count, format.letter, display->text);
        examine(console, address, &format);
        return;
    }
    SAY("%d: %s = ", display->number, display->text);
    if (!datum_print(console->evaluator, datum, display->format.letter, stdout))
        printf("<%s>", evaluator_error(console->evaluator));
    putchar('\n');
}

void print_displays(Console *console)
{
    for (const Display *display = console->displays; display; display = display->next)
        print_display(console, display);
}

bool do_display(Console *console, char *text)
{
    Display **link = &console->displays;
    Format format;

    if (!*text) {
        print_displays(console);
        return true;
    }
    if (!take_format(console, &text, &format) || !value_of(console, text))
        return false;
    while (*link)
        link = &(*link)->next;
    *link = surely(malloc(sizeof **link + strlen(text) + 1));
    **link = (Display){.number = ++console->last_display, .format = format};
    memcpy((*link)->text, text, strlen(text) + 1);
    print_display(console, *link);
    return true;
}

static void remove_display(Display **link)
{
    Display *display = *link;

    *link = display->next;
    free(display);
}

void displays_free(Console *console)
{
    while (console->displays)
        remove_display(&console->displays);
}

bool do_undisplay(Console *console, char *text)
{
    if (!*text)
        displays_free(console);
    for (char *word, *rest = NULL; (word = strtok_r(rest ? NULL : text, " \t", &rest));) {
        Display **link = &console->displays;
        uint64_t number;

        if (!number_of(console, word, &number))
            return false;
        while (*link && (uint64_t)(*link)->number != number)
            link = &(*link)->next;
        if (!*link)
            return fail(console, "there is no display %s", word);
        remove_display(link);
    }
    return true;
}

bool info_display(Console *console, char *text)
{
    (void)text;
    if (!console->displays)
        puts("Nothing is displayed.");
    for (const Display *display = console->displays; display; display = display->next)
        SAY("%d: %s\n", display->number, display->text);
    return true;
}

static bool take_setting(Console *console, const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
    return number_of(console, text, number) &&
           ((*number >= least && *number <= most) ||
            fail(console, "this must be from %" PRIu64 " to %" PRIu64, least, most));
}

bool do_set(Console *console, char *text)
{
    /* GDB's scripts often ask for these, which always hold here. */
    static const char *const givens[] = {"pagination off", "confirm off", "width 0", "height 0",
                                         "disassembly-flavor intel"};
    uint64_t number;

    for (size_t i = 0; i < COUNT_OF(givens); i++)
        if (strcmp(text, givens[i]) == 0)
            return true;
    if (take_word(&text, "args"))
        return set_arguments(console, text);
    if (take_word(&text, "context")) {
        if (!take_setting(console, text, 0, 100, &number))
            return false;
        console->context_instructions = number;
    } else if (take_word(&text, "history-limit")) {
        if (!take_setting(console, text, 1, 1 << 20, &number))
            return false;
        debugger_limit_history(console->debugger, number << 20);
    } else if (!take_word(&text, "var") && !take_word(&text, "variable") && !strpbrk(text, "=+-")) {
        return fail(console, "set takes an assignment, args, context or history-limit");
    } else {
        return value_of(console, text);
    }
    return true;
}
