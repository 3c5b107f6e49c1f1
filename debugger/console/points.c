/* What breakpoints, watchpoints and catches have in common: their making and end, their sites and their conditions. */
#include <ctype.h>

#include "debugger/console/point.h"

static const struct {
    const char *title, *type;
} kinds[] = {
    [BREAK_CODE] = {"Breakpoint", "breakpoint"},           [BREAK_CHANGE] = {"Watchpoint", "watchpoint"},
    [BREAK_READ] = {"Read watchpoint", "read watchpoint"}, [BREAK_ACCESS] = {"Access watchpoint", "acc watchpoint"},
    [BREAK_REGISTER] = {"Watchpoint", "watchpoint"},       [BREAK_FINDING] = {"Catchpoint", "catch finding"},
    [BREAK_SIGNAL] = {"Catchpoint", "catch signal"},       [BREAK_SYSTEM_CALL] = {"Catchpoint", "catch syscall"},
};

const char *point_title(const Point *point)
{
    return point->is_temporary ? "Temporary breakpoint" : kinds[point->model.kind].title;
}

const char *point_type(const Point *point)
{
    return kinds[point->model.kind].type;
}

static bool changes_bits(const Point *point, const DebuggerStop *hit)
{
    for (size_t i = 0; i < guest_register_size(&point->console->guest->registers[point->bits.index]); i++)
        if ((hit->before[i] ^ hit->after[i]) & point->bits.mask[i])
            return true;
    return false;
}

bool site_test(const Site *site, bool *is_true)
{
    const Point *point = site->point;
    Subject subject = point->console->subject;
    bool has_own_frame = point_watches(point) && expression_is_local(site->condition);

    subject.cpu = debugger_cpu(point->console->debugger);
    subject.lane = debugger_lane(point->console->debugger);
    if (site->uses_count)
        note_count(point->console);
    subject.write = NULL;
    subject.write_register = NULL;
    return expression_test(site->condition, &subject, has_own_frame ? &point->frame : NULL, is_true);
}

bool site_holds(const Site *site)
{
    bool is_true;

    return !site->condition || !site_test(site, &is_true) || is_true;
}

static bool counts(Debugger *debugger, const DebuggerStop *hit, void *context)
{
    const Site *site = context;

    (void)debugger;
    return (site->point->model.kind != BREAK_REGISTER || changes_bits(site->point, hit)) && site_holds(site);
}

static void remove_sites(Point *point)
{
    for (size_t i = 0; i < point->site_count; i++) {
        if (point->sites[i].id)
            debugger_remove_breakpoint(point->console->debugger, point->sites[i].id);
        expression_free(point->sites[i].condition);
    }
    free(point->sites);
    point->sites = NULL;
    point->site_count = 0;
}

static bool add_site(Point *point, Site *site)
{
    Console *console = point->console;
    Breakpoint breakpoint = point->model;
    bool is_code = breakpoint.kind == BREAK_CODE;

    if (point->condition && !(site->condition = expression_parse(console->evaluator, point->condition,
                                                                 is_code ? site->address : point->frame.site,
                                                                 is_code ? 0 : point->frame.inner_frames)))
        return fail_in_evaluator(console);
    site->uses_count = point->condition && strstr(point->condition, "$_count");
    breakpoint.address = site->address;
    breakpoint.condition = site->condition || breakpoint.kind == BREAK_REGISTER ? counts : NULL;
    breakpoint.context = site;
    return (site->id = debugger_add_breakpoint(console->debugger, &breakpoint)) || fail_in_debugger(console);
}

bool point_place(Point *point, const uint64_t *addresses, size_t count)
{
    Site *sites = surely(calloc(count + 1, sizeof *sites));

    for (size_t i = 0; i < count; i++)
        sites[i] = (Site){.point = point, .address = addresses[i]};
    remove_sites(point);
    point->sites = sites;
    point->site_count = count;
    for (size_t i = 0; i < count; i++) {
        if (!add_site(point, &sites[i])) {
            remove_sites(point);
            return false;
        }
    }
    return true;
}

/* Cuts "KEYWORD REST" off the end of the text, and returns the rest. */
static char *cut_clause(char *text, const char *keyword, bool needs_digit)
{
    for (char *at = text; (at = strstr(at, keyword)); at++) {
        char *rest = at + strlen(keyword);

        if ((at > text && !isspace((unsigned char)at[-1])) || !(isspace((unsigned char)*rest) || *rest == '(') ||
            (needs_digit && !isdigit((unsigned char)rest[strspn(rest, " \t")])))
            continue;
        *at = '\0';
        return rest;
    }
    return NULL;
}

Point *point_begin(Console *console, BreakKind kind, char *text)
{
    Breakpoint model = {.kind = kind, .number = BREAK_ANY};
    char *condition = cut_clause(text, "if", false), *item = kind == BREAK_CODE ? cut_clause(text, "item", true) : NULL;
    char *thread = cut_clause(text, "thread", true) ?: cut_clause(text, "wavefront", true);
    uint64_t id = 0;

    if ((thread && !count_of(console, trim(thread), &id)) || (item && !parse_item(console, trim(item), model.item)))
        return NULL;
    model.thread = id;
    model.has_item = item;

    Point *point = surely(malloc(sizeof *point));

    *point = (Point){.console = console, .model = model, .text = surely(strdup(trim(text))), .frame = console->frame};
    point->condition = condition ? surely(strdup(trim(condition))) : NULL;
    return point;
}

void point_delete(Point *point)
{
    Console *console = point->console;

    for (Point **link = &console->points; *link; link = &(*link)->next) {
        if (*link == point) {
            *link = point->next;
            break;
        }
    }
    if (console->hit == point)
        console->hit = NULL;
    if (point->scope_id)
        debugger_remove_breakpoint(console->debugger, point->scope_id);
    remove_sites(point);
    free(point->text);
    free(point->condition);
    free(point->actions);
    free(point);
}

bool point_end(Point *point, bool is_good)
{
    Point **link = &point->console->points;

    if (!is_good) {
        point_delete(point);
        return false;
    }
    while (*link)
        link = &(*link)->next;
    *link = point;
    point->number = ++point->console->last_point;
    evaluator_set(point->console->evaluator, "bpnum", point->number);
    return true;
}

void points_free(Console *console)
{
    while (console->points)
        point_delete(console->points);
}

void points_forget_locals(Console *console)
{
    for (Point *point = console->points, *next; point; point = next) {
        next = point->next;
        if (point->scope_id)
            point_delete(point);
    }
}
