/* What a stop shows: why, where, what comes next and what has changed. */
#include "debugger/console/session.h"

void report_finding(Console *console, const Finding *finding)
{
    SAY("%s: %s\n", finding_name(finding->kind), finding->text);
    fputs("  at ", stdout);
    print_place(console, finding->address);
}

static void report_new_findings(Console *console)
{
    const Finding *caught = console->hit ? console->stop.finding : NULL, *finding;
    uint64_t count;

    for (; (finding = debugger_finding_at(console->debugger, console->findings_shown, &count));
         console->findings_shown++) {
        if (caught && caught->kind == finding->kind && caught->address == finding->address)
            continue;
        printf("Finding at count %" PRIu64 ": ", count);
        report_finding(console, finding);
    }
}

static void print_event(const char *before, const TargetEvent *event)
{
    const char *name = event->name ?: "";

    SAY("%s%s%s%s.\n", before, name, *event->text && *name ? ": " : "", event->text);
}

void report_signal(const TargetEvent *event)
{
    print_event("The program has received ", event);
}

static void report_end(Console *console)
{
    const TargetEvent *event = &console->stop.event;

    evaluator_set(console->evaluator, event->is_fatal ? "_exitsignal" : "_exitcode", event->number);
    if (event->is_fatal)
        print_event("The program has died of ", event);
    else if (*event->text)
        SAY("The program has ended: %s.\n", event->text);
    else if (console->debuggee->set_arguments)
        printf("The program has exited with status %d.\n", event->number);
    else
        puts("The program has ended.");
}

/* Returns whether it has left a line open. */
static bool report_reason(Console *console)
{
    const DebuggerStop *stop = &console->stop;

    switch (stop->reason) {
    case STOPPED_BREAKPOINT: return points_report_hits(console);
    case STOPPED_SIGNAL: report_signal(&stop->event); break;
    case STOPPED_TRAP: print_event("The program cannot go on: ", &stop->event); break;
    case STOPPED_END: report_end(console); break;
    case STOPPED_INTERRUPT: puts("\nInterrupted."); break;
    case STOPPED_HISTORY: puts("The history goes back no further."); break;
    default: break;
    }
    return false;
}

static void print_next_instructions(Console *console)
{
    Location at = console->subject.cpu->at;

    for (unsigned i = 0; i < console->context_instructions; i++) {
        size_t size = view_instruction(&console->subject, at.pc, false, stdout);

        if (!size || !view_advance(console->subject.cpu, &at, size) ||
            (console->debuggee->code.end && at.pc == console->debuggee->code.end))
            break;
    }
    if (console->context_instructions)
        view_stop(&console->subject, stdout);
}

static void print_changes(Console *console, uint64_t count, bool is_same_thread)
{
    if (!console->context_instructions)
        return;
    set_colour(console, YELLOW);
    view_changes(&console->subject, is_same_thread ? console->before : console->subject.cpu,
                 printf("Count %" PRIu64 ".", count), stdout);
    set_colour(console, PLAIN);
}

bool print_stop(Console *console, bool is_same_frame)
{
    StopReason reason = console->stop.reason;
    uint64_t count = debugger_history(console->debugger).now;
    bool is_same_thread = debugger_thread(console->debugger) == console->thread_before;

    report_new_findings(console);
    if (reason == STOPPED_ERROR)
        return fail_in_debugger(console);
    if (reason == STOPPED_BREAKPOINT && !points_queue_actions(console))
        return true;
    if (reason != STOPPED_END && (!is_same_thread || (console->hit && console->stop.breakpoint.has_item)))
        print_thread_name(console);
    set_colour(console, BOLD);

    bool is_line_open = report_reason(console);

    if (reason != STOPPED_END && (is_line_open || !is_same_frame || !is_same_thread))
        print_frame(console, &console->frame, false);
    set_colour(console, PLAIN);
    if (reason != STOPPED_END) {
        print_source_line(console, &console->frame);
        print_next_instructions(console);
    }
    print_changes(console, count, is_same_thread && (reason != STOPPED_END || console->debuggee->code.end));
    if (reason != STOPPED_END)
        print_displays(console);
    if ((reason == STOPPED_END || reason == STOPPED_TRAP) && !console->is_altered && console->debuggee->on_end)
        console->debuggee->on_end(console->debuggee->context, stdout);
    return true;
}
