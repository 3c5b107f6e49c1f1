/* What each stop displays. */
#include "debugger/console/session.h"

typedef struct Display {
    struct Display *next;
    int number;
    Format format;
    char text[];
} Display;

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
