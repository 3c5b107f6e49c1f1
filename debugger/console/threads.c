/* Threads, wavefronts and lanes. */
#include <sys/param.h>

#include "debugger/console/session.h"
#include "decode/number.h"

static bool item_at(Console *console, unsigned thread, unsigned lane, uint32_t id[3], bool *is_active)
{
    Target *target = debugger_target(console->debugger);

    return target->ops->item_at && target->ops->item_at(target, thread, lane, id, is_active);
}

void print_thread_name(Console *console)
{
    unsigned thread = debugger_thread(console->debugger), lane = console->subject.lane;
    uint32_t id[3];
    bool is_active;

    if (item_at(console, thread, lane, id, &is_active))
        printf("[Wavefront %u, lane %u: work-item (%u, %u, %u)%s]\n", thread, lane, id[0], id[1], id[2],
               is_active ? "" : ", switched off");
    else if (debugger_target(console->debugger)->lanes)
        printf("[Wavefront %u, lane %u]\n", thread, lane);
    else
        printf("[Thread %u]\n", thread);
}

static bool show_selection(Console *console, bool is_selected)
{
    if (!is_selected)
        return fail_in_debugger(console);
    session_refresh(console);
    print_thread_name(console);
    return show_frame(console);
}

static bool select_by(Console *console, const char *text, bool (*select)(Debugger *, unsigned))
{
    uint64_t number;

    if (!*text) {
        print_thread_name(console);
        return true;
    }
    return number_of(console, text, &number) &&
           show_selection(console, select(console->debugger, MIN(number, UINT32_MAX)));
}

/* Runs a command in each thread. */
static bool apply_to_all(Console *console, const char *line)
{
    unsigned selected = debugger_thread(console->debugger);
    bool is_good = true;
    TargetThread thread;

    for (size_t i = 0; is_good && debugger_thread_at(console->debugger, i, &thread); i++) {
        debugger_select_thread(console->debugger, thread.id);
        session_refresh(console);
        print_thread_name(console);
        is_good = console_run_line(console, line);
    }
    debugger_select_thread(console->debugger, selected);
    session_refresh(console);
    return is_good;
}

bool do_thread(Console *console, char *text)
{
    if (!take_word(&text, "apply"))
        return select_by(console, text, debugger_select_thread);
    return take_word(&text, "all") ? apply_to_all(console, text) : fail(console, "write 'thread apply all COMMAND'");
}

static bool require_lanes(Console *console)
{
    return debugger_target(console->debugger)->lanes || fail(console, "%s has no lanes", console->guest->name);
}

bool do_lane(Console *console, char *text)
{
    return require_lanes(console) && select_by(console, text, debugger_select_lane);
}

bool parse_item(Console *console, const char *text, uint32_t id[3])
{
    char *copy = surely(strdup(text)), *rest = copy;
    uint64_t number = 0;
    int count = 0;

    memset(id, 0, 3 * sizeof *id);
    while (rest && count < 3 && number_parse(trim(strsep(&rest, ",")), &number) && number <= UINT32_MAX) {
        id[count++] = number;
        if (!rest)
            count = -1;
    }
    free(copy);
    if (!debugger_target(console->debugger)->ops->find_item)
        return fail(console, "only a kernel has work-items");
    return count < 0 || fail(console, "a work-item is its global id, X[,Y,Z], not '%s'", text);
}

bool do_item(Console *console, char *text)
{
    Target *target = debugger_target(console->debugger);
    unsigned thread, lane;
    uint32_t id[3];

    if (!parse_item(console, text, id))
        return false;
    if (!target->ops->find_item(target, id, &thread, &lane))
        return fail(console, "work-item %s is not running now; 'break LOCATION item %s' waits for it", text, text);
    return show_selection(console, debugger_select_thread(console->debugger, thread) &&
                                       debugger_select_lane(console->debugger, lane));
}

static void print_items(Console *console, unsigned thread)
{
    unsigned count = 0, active = 0;
    uint32_t id[3];
    bool is_active;

    for (unsigned lane = 0; lane < debugger_target(console->debugger)->lanes; lane++) {
        if (!item_at(console, thread, lane, id, &is_active))
            continue;
        if (!count++)
            printf("from (%u, %u, %u), ", id[0], id[1], id[2]);
        active += is_active;
    }
    if (count)
        printf("%u of %u lanes on  ", active, count);
}

bool info_threads(Console *console, char *text)
{
    const Cpu *selected = console->subject.cpu;
    TargetThread thread;
    StackFrame frame;

    (void)text;
    for (size_t i = 0; debugger_thread_at(console->debugger, i, &thread); i++) {
        printf("%c %-3u ", thread.id == debugger_thread(console->debugger) ? '*' : ' ', thread.id);
        if (thread.system_id)
            printf("id %" PRIu64 " ", thread.system_id);
        SAY("%s%s%s", thread.name, *thread.name ? "  " : "", thread.is_blocked ? "(blocked)  " : "");
        print_items(console, thread.id);
        console->subject.cpu = thread.cpu;
        stack_innermost(&console->subject, &frame);
        print_frame(console, &frame, false);
    }
    console->subject.cpu = selected;
    return true;
}

bool info_lanes(Console *console, char *text)
{
    uint32_t id[3];
    bool is_active;

    (void)text;
    if (!debugger_target(console->debugger)->ops->item_at)
        return fail(console, "only a kernel has work-items");
    for (unsigned lane = 0; lane < debugger_target(console->debugger)->lanes; lane++)
        if (item_at(console, debugger_thread(console->debugger), lane, id, &is_active))
            printf("%c %-3u %-3s  work-item (%u, %u, %u)\n", lane == console->subject.lane ? '*' : ' ', lane,
                   is_active ? "on" : "off", id[0], id[1], id[2]);
    return true;
}
