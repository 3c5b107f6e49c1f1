/* The commands that take the numbers of breakpoints, watchpoints and catches. */
#include "debugger/console/point.h"
#include "decode/basics.h"

static Point *take_point(Console *console, char **text)
{
    char *word = strsep(text, " \t");
    uint64_t number;

    *text = *text ? trim(*text) : word + strlen(word);
    if (!*word) {
        fail(console, "this needs the number of a breakpoint");
        return NULL;
    }
    if (!number_of(console, word, &number))
        return NULL;
    for (Point *point = console->points; point; point = point->next)
        if ((uint64_t)point->number == number)
            return point;
    fail(console, "there is no breakpoint %s; see 'info breakpoints'", word);
    return NULL;
}

bool each_point(Console *console, char *text, void (*visit)(Point *point))
{
    take_word(&text, "breakpoints");
    do {
        uint64_t first = 0, last = *text ? 0 : UINT64_MAX;
        char *dash = memchr(text, '-', strcspn(text, " \t"));
        const Point *named = NULL;

        if (dash && dash > text)
            *dash = ' ';
        if (*text && !(named = take_point(console, &text)))
            return false;
        first = named ? (uint64_t)named->number : first;
        if (dash && !(named = take_point(console, &text)))
            return false;
        last = named ? (uint64_t)named->number : last;
        for (Point *point = console->points, *next; point; point = next) {
            next = point->next;
            if ((uint64_t)point->number >= first && (uint64_t)point->number <= last)
                visit(point);
        }
    } while (*text);
    return true;
}

static void switch_point(Point *point, bool is_disabled)
{
    point->model.is_disabled = is_disabled;
    for (size_t i = 0; i < point->site_count; i++) {
        Breakpoint breakpoint = *debugger_find_breakpoint(point->console->debugger, point->sites[i].id);

        breakpoint.is_disabled = is_disabled;
        debugger_change_breakpoint(point->console->debugger, &breakpoint);
    }
}

static void enable(Point *point)
{
    switch_point(point, false);
}

static void disable(Point *point)
{
    switch_point(point, true);
}

bool do_delete(Console *console, char *text)
{
    return take_word(&text, "display") ? do_undisplay(console, text) : each_point(console, text, point_delete);
}

bool do_enable(Console *console, char *text)
{
    return each_point(console, text, enable);
}

bool do_disable(Console *console, char *text)
{
    return each_point(console, text, disable);
}

bool do_condition(Console *console, char *text)
{
    Point *point = take_point(console, &text);

    if (!point)
        return false;

    size_t count = point->site_count;
    uint64_t *addresses = surely(calloc(count + 1, sizeof *addresses));
    char *old = point->condition;

    for (size_t i = 0; i < count; i++)
        addresses[i] = point->sites[i].address;
    point->condition = *text ? text : NULL;

    bool is_good = point_place(point, addresses, count);

    point->condition = !is_good ? old : *text ? surely(strdup(text)) : NULL;
    if (is_good)
        free(old);
    else
        point_place(point, addresses, count);
    free(addresses);
    return is_good;
}

bool do_ignore(Console *console, char *text)
{
    Point *point = take_point(console, &text);
    uint64_t count;

    if (!point || !number_of(console, text, &count))
        return false;
    point->ignore = (int64_t)count < 0 ? 0 : count;
    printf("The next %" PRIu64 " hits of %d will be passed.\n", point->ignore, point->number);
    return true;
}

void points_pass(Console *console, uint64_t count)
{
    if (console->hit)
        console->hit->ignore = count;
}

static void list_point(Point *point)
{
    const Breakpoint *model = &point->model;

    printf("%-4d %-16s %-5s %-4s ", point->number, point_type(point), point->is_temporary ? "del" : "keep",
           model->is_disabled ? "n" : "y");
    SAY("%s%s\n", *point->text ? point->text : "any", point->site_count && !point->is_unmapped ? "" : " (pending)");
    for (size_t i = 0; i < point->site_count && model->kind == BREAK_CODE && !point->is_unmapped; i++) {
        fputs("     at ", stdout);
        print_place(point->console, point->sites[i].address);
    }
    if (model->thread)
        printf("     only in thread %u\n", model->thread);
    if (model->has_item)
        printf("     only for work-item (%u, %u, %u)\n", model->item[0], model->item[1], model->item[2]);
    if (point->condition)
        SAY("     only if %s\n", point->condition);
    if (point->hits)
        printf("     hit %" PRIu64 " time%s\n", point->hits, plural(point->hits));
    if (point->ignore)
        printf("     the next %" PRIu64 " hits will be passed\n", point->ignore);
    for (const char *line = point->actions ?: ""; *line; line = strchr(line, '\n') + 1)
        SAY("        %.*s\n", (int)strcspn(line, "\n"), line);
}

bool info_breakpoints(Console *console, char *text)
{
    puts(console->points ? "Num  Type             Disp  Enb  What" : "There are no breakpoints or watchpoints.");
    return each_point(console, text, list_point);
}
