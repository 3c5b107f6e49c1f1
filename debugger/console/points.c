/* What breakpoints, watchpoints and catches have in common: sites, conditions and the list. */
#include <ctype.h>

#include "debugger/console/point.h"
#include "decode/basics.h"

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
        if (point->sites[i].condition)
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

/* The text has numbers and ranges such as 2-4, or nothing for all. */
static bool each_point(Console *console, char *text, void (*visit)(Point *point))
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

    printf("%-4d %-16s %-5s %-4s ", point->number, kinds[model->kind].type, point->is_temporary ? "del" : "keep",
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
}

bool info_breakpoints(Console *console, char *text)
{
    puts(console->points ? "Num  Type             Disp  Enb  What" : "There are no breakpoints or watchpoints.");
    return each_point(console, text, list_point);
}
