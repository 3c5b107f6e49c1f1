/* Breakpoints in code. */
#include <sys/param.h>

#include "debugger/console/point.h"
#include "decode/basics.h"

/* Whether it is a name, which means the same wherever the program stands. */
static bool is_symbolic(const char *text)
{
    return *text && !strchr("*+-", *text) && !after_prefix_in_any_case(text, "0x");
}

static size_t resolve(Console *console, const char *text, const char *path, uint64_t **addresses)
{
    char error[SYMBOLS_ERROR_SIZE];

    return symbols_resolve(console->symbols, text, path, addresses, error) ?: fail(console, "%s", error);
}

/* +N or -N lines from the selected frame's. */
static size_t locate_relative(Console *console, const char *text, uint64_t **addresses)
{
    char number[sizeof "18446744073709551615"];
    uint64_t offset;
    SourceLine line;

    if (!number_of(console, text, &offset))
        return 0;
    if (!stack_line(&console->subject, &console->frame, &line))
        return fail(console, "there is no line here to count from; for an address, write *$pc%s", text);
    sprintf(number, "%" PRId64, MAX((int64_t)(line.line + offset), 1));
    return resolve(console, number, line.path, addresses);
}

size_t locate(Console *console, const char *text, uint64_t **addresses)
{
    uint64_t address = console->frame.pc;

    *addresses = NULL;
    if (is_symbolic(text))
        return resolve(console, text, current_path(console), addresses);
    if (*text == '+' || *text == '-')
        return locate_relative(console, text, addresses);
    if (*text && !number_of(console, text + (*text == '*'), &address))
        return 0;
    *addresses = surely(malloc(sizeof address));
    **addresses = address;
    return 1;
}

static bool has_sites(const Point *point, const uint64_t *addresses, size_t count)
{
    for (size_t i = 0; i < count && count == point->site_count; i++)
        if (point->sites[i].address != addresses[i])
            return false;
    return count == point->site_count;
}

void points_resolve(Console *console)
{
    char error[SYMBOLS_ERROR_SIZE];

    for (Point *point = console->points; point; point = point->next) {
        uint64_t *addresses = NULL;

        if (!point->is_symbolic)
            continue;

        size_t count = symbols_resolve(console->symbols, point->text, point->path, &addresses, error);

        point->is_unmapped = !count;
        if (count && !has_sites(point, addresses, count))
            point_place(point, addresses, count);
        free(addresses);
    }
}

/* Only a program that has a loader can get more code with names. */
static bool may_come_later(const Point *point)
{
    Target *target = debugger_target(point->console->debugger);
    TargetModule module;

    return point->text[strspn(point->text, "0123456789")] && target->ops->module_at &&
           target->ops->module_at(target, 1, &module);
}

static bool add_breakpoint(Console *console, char *text, bool is_temporary)
{
    Point *point = point_begin(console, BREAK_CODE, text);
    char error[SYMBOLS_ERROR_SIZE];
    uint64_t *addresses = NULL;
    size_t count;

    if (!point)
        return false;
    point->is_temporary = is_temporary;
    point->is_symbolic = is_symbolic(point->text);
    point->path = current_path(console);
    if (!point->is_symbolic)
        count = locate(console, point->text, &addresses);
    else if (!(count = symbols_resolve(console->symbols, point->text, point->path, &addresses, error)) &&
             !may_come_later(point))
        return point_end(point, fail(console, "%s", error));

    bool is_good = point_end(point, (count || point->is_symbolic) && point_place(point, addresses, count));

    if (is_good && !addresses) {
        SAY("%s %d is pending on a library: %s\n", point_title(point), point->number, error);
    } else if (is_good) {
        printf("%s %d ", point_title(point), point->number);
        printf(count > 1 ? "at %zu places, first " : "at ", count);
        print_place(console, *addresses);
    }
    free(addresses);
    return is_good;
}

bool do_break(Console *console, char *text)
{
    return add_breakpoint(console, text, false);
}

bool do_tbreak(Console *console, char *text)
{
    return add_breakpoint(console, text, true);
}

static bool stops_at(const Point *point, const uint64_t *addresses, size_t count)
{
    for (size_t i = 0; i < point->site_count && point->model.kind == BREAK_CODE; i++)
        for (size_t j = 0; j < count; j++)
            if (point->sites[i].address == addresses[j])
                return true;
    return false;
}

bool do_clear(Console *console, char *text)
{
    uint64_t *addresses;
    size_t count = locate(console, text, &addresses);
    bool has_any = false;

    for (Point *point = console->points, *next; point; point = next) {
        next = point->next;
        if (!stops_at(point, addresses, count))
            continue;
        printf("%s %d is deleted.\n", point_title(point), point->number);
        point_delete(point);
        has_any = true;
    }
    free(addresses);
    return has_any || (count && fail(console, "there is no breakpoint there; see 'info breakpoints'"));
}
