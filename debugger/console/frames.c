/* Frames, threads and lanes. */
#include <sys/param.h>

#include "debugger/console/session.h"
#include "decode/number.h"

void print_frame(Console *console, const StackFrame *frame, bool with_level)
{
    Place place = symbols_place(console->symbols, frame->site);
    SourceLine line;
    bool has_line = stack_line(&console->subject, frame, &line);

    if (with_level)
        printf("#%-2u ", frame->level);
    if (frame->is_signal) {
        puts("<signal handler called>");
        return;
    }
    if (!frame->inner_frames && (!has_line || !frame->is_interrupted || line.start != frame->pc))
        printf("0x%0*" PRIx64 " in ", (int)console->guest->address_bits / 4, frame->pc);
    SAY("%s (", stack_function(&console->subject, frame) ?: "??");
    print_variables(console->evaluator, &console->subject, frame, VARIABLES_CALL, stdout);
    if (has_line)
        SAY(") at %s:%u\n", line.file, line.line);
    else if (place.file && *place.file == '/')
        SAY(") from %s\n", place.file);
    else
        puts(")");
}

static uint64_t count_frames(Console *console)
{
    StackFrame frame;

    stack_innermost(&console->subject, &frame);
    for (StackFrame caller; !console->is_interrupted && stack_caller_within_main(&console->subject, &frame, &caller);)
        frame = caller;
    return frame.level + 1;
}

bool do_backtrace(Console *console, char *text)
{
    bool is_full = take_word(&text, "full") || take_word(&text, "-full"), is_outermost = *text == '-', has_more = true;
    uint64_t count = UINT64_MAX, first = 0;
    StackFrame frame;

    if (*text && !count_of(console, text + is_outermost, &count))
        return false;
    if (is_outermost && (first = count_frames(console)))
        first = first > count ? first - count : 0;
    stack_innermost(&console->subject, &frame);
    for (; has_more && count && !console->is_interrupted;
         has_more = stack_caller_within_main(&console->subject, &frame, &frame)) {
        if (frame.level < first)
            continue;
        print_frame(console, &frame, true);
        if (is_full)
            print_variables(console->evaluator, &console->subject, &frame, VARIABLES_LOCALS, stdout);
        count--;
    }
    if (has_more)
        puts("More frames follow.");
    return true;
}

/* If there is no such frame, it selects the outermost. */
bool select_level(Console *console, uint64_t level)
{
    StackFrame caller;

    stack_innermost(&console->subject, &console->frame);
    while (console->frame.level < level && stack_caller_within_main(&console->subject, &console->frame, &caller))
        console->frame = caller;
    return console->frame.level == level;
}

static bool show_frame(Console *console)
{
    print_frame(console, &console->frame, true);
    print_source_line(console, &console->frame);
    return true;
}

bool do_frame(Console *console, char *text)
{
    StackFrame old = console->frame;
    uint64_t level = old.level;

    if (*text && !number_of(console, text, &level))
        return false;
    if (select_level(console, level))
        return show_frame(console);
    console->frame = old;
    return fail(console, "there is no frame %s", text);
}

bool do_up(Console *console, char *text)
{
    uint64_t level = console->frame.level, count;

    if (!count_of(console, text, &count))
        return false;
    select_level(console, level + count);
    return console->frame.level > level ? show_frame(console) : fail(console, "this is the outermost frame");
}

bool do_down(Console *console, char *text)
{
    uint64_t level = console->frame.level, count;

    if (!count_of(console, text, &count))
        return false;
    select_level(console, count < level ? level - count : 0);
    return level ? show_frame(console) : fail(console, "this is the innermost frame");
}

bool info_frame(Console *console, char *text)
{
    const StackFrame *frame = &console->frame;
    StackFrame caller;

    (void)text;
    print_frame(console, frame, true);
    printf("Its frame is at 0x%" PRIx64 ", and its stack pointer is 0x%" PRIx64 ".\n", frame->cfa, frame->sp);
    if (!stack_caller(&console->subject, frame, &caller) || frame->is_inlined)
        return true;
    fputs("It returns to ", stdout);
    print_place(console, caller.pc);
    for (unsigned i = 0; i < FRAME_REGISTERS; i++)
        if (caller.registers[i].kept == KEPT_IN_MEMORY)
            printf("The caller's %s is at 0x%" PRIx64 ".\n", console->guest->registers[i].name,
                   caller.registers[i].home);
    return true;
}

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

/* Runs a command in each thread. It must not move. */
static bool apply_to_all(Console *console, const char *line)
{
    unsigned selected = debugger_thread(console->debugger);
    bool is_good = true;
    TargetThread thread;

    for (size_t i = 0; is_good && debugger_thread_at(console->debugger, i, &thread); i++) {
        debugger_select_thread(console->debugger, thread.id);
        session_refresh(console);
        print_thread_name(console);
        is_good = console_execute(console, line, NULL);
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
