/* Breakpoints in code. */
#include "debugger/console/point.h"

static bool is_address(const char *text)
{
    return !*text || *text == '*' || strncasecmp(text, "0x", 2) == 0;
}

size_t locate(Console *console, const char *text, uint64_t **addresses)
{
    char error[SYMBOLS_ERROR_SIZE];
    uint64_t address = console->frame.pc;

    *addresses = NULL;
    if (!is_address(text))
        return symbols_resolve(console->symbols, text, current_path(console), addresses, error)
                   ?: fail(console, "%s", error);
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
    point->is_symbolic = !is_address(point->text);
    point->path = current_path(console);
    if (!point->is_symbolic)
        count = locate(console, point->text, &addresses);
    else if (!(count = symbols_resolve(console->symbols, point->text, point->path, &addresses, error)) &&
             !may_come_later(point))
        return point_end(point, fail(console, "%s", error));

    bool is_good = point_end(point, (count || point->is_symbolic) && point_place(point, addresses, count));

    if (is_good && !count) {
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
