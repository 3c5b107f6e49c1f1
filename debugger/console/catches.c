/* Catches: of findings, signals and system calls. */
#include "debugger/console/point.h"
#include "decode/basics.h"
#include "decode/nearest.h"
#include "decode/number.h"

static bool parse_finding(Console *console, const char *text, int *number)
{
    Nearest nearest = nearest_to(text, strlen(text));

    for (*number = 0; *number < FINDING_KINDS; ++*number) {
        if (same_name(finding_name(*number), text))
            return true;
        nearest_offer(&nearest, finding_name(*number));
    }
    return fail(console, "unknown finding '%s'%s", text, nearest_hint(&nearest));
}

static bool parse_system_call(Console *console, const char *text, int *number)
{
    enum { MOST_CALLS = 1024 };
    Target *target = debugger_target(console->debugger);
    Nearest nearest = nearest_to(text, strlen(text));
    uint64_t given;
    bool is_number = number_parse(text, &given);

    for (*number = 0; *number < MOST_CALLS; ++*number) {
        const char *name = target->ops->system_call_name(target, *number);

        if (is_number ? given == (uint64_t)*number : name && same_name(name, text))
            return true;
        if (name)
            nearest_offer(&nearest, name);
    }
    return fail(console, "unknown system call '%s'%s", text, nearest_hint(&nearest));
}

static bool add_catch(Console *console, char *text, BreakKind kind, bool (*parse)(Console *, const char *, int *))
{
    Point *point = point_begin(console, kind, text);

    if (!point || !point_end(point, (!*point->text || parse(console, point->text, &point->model.number)) &&
                                        point_place(point, &(uint64_t){0}, 1)))
        return false;
    SAY("Catchpoint %d: %s\n", point->number, *point->text ? point->text : "any");
    return true;
}

/* Checks cannot begin in the middle of a run. */
static bool catch_finding(Console *console, char *text)
{
    if (console->debuggee->has_no_checks)
        return fail(console, "a board is not checked for findings");
    console->wants_checks = true;
    if (!debugger_target(console->debugger)->is_checked) {
        if (!console->is_fresh || console->is_altered)
            puts("This run is not being checked. The next 'run' will be.");
        else if (!session_restart(console))
            return false;
    }
    return add_catch(console, text, BREAK_FINDING, parse_finding);
}

static bool catch_signal(Console *console, char *text)
{
    return require_linux(console) && add_catch(console, text, BREAK_SIGNAL, parse_signal);
}

static bool catch_system_call(Console *console, char *text)
{
    return require_linux(console) && add_catch(console, text, BREAK_SYSTEM_CALL, parse_system_call);
}

const Command catch_commands[] = {
    {"finding", "", "[NAME]", "stop after the instruction that shows a finding", TAKES_TEXT, .run = catch_finding},
    {"signal", "", "[SIGNAL]", "stop before a signal is delivered", TAKES_TEXT, .run = catch_signal},
    {"syscall", "", "[NAME | NUMBER]", "stop before and after a system call", TAKES_TEXT, .run = catch_system_call},
    {0},
};

bool do_catch(Console *console, char *text)
{
    if (!*text)
        return fail(console, "catch needs 'finding', 'signal' or 'syscall'");

    const Command *command = command_take(console, catch_commands, "event", &text);

    return command && command_perform(console, command, text);
}

void catch_report(const Point *point, const DebuggerStop *stop)
{
    const TargetEvent *event = &stop->event;

    if (point->model.kind == BREAK_FINDING)
        report_finding(point->console, stop->finding);
    else if (point->model.kind == BREAK_SIGNAL)
        SAY("signal %s%s%s\n", event->name, *event->text ? ": " : "", event->text);
    else
        SAY("%s system call %s (%d)\n", event->kind == TARGET_SYSTEM_CALL ? "before" : "after", event->name ?: "?",
            event->number);
}
