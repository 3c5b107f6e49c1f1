/* Values, types and settings: print, printf, whatis, ptype and set. */
#include "debugger/console/session.h"
#include "decode/basics.h"

/* The value gets its number only if it can be printed, and the number comes first. */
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

bool do_printf(Console *console, char *text)
{
    return print_by_format(console->evaluator, text, &console->subject, selected_frame(console), stdout) ||
           fail_in_evaluator(console);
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
