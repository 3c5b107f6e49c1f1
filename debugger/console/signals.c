/* Signals: their names, and what `handle` has said of each. */
#include "debugger/console/session.h"
#include "decode/basics.h"
#include "decode/nearest.h"
#include "decode/number.h"

static const char *without_sig(const char *name)
{
    return after_prefix_in_any_case(name, "SIG") ?: name;
}

bool parse_signal(Console *console, const char *text, int *number)
{
    Nearest nearest = nearest_to(without_sig(text), strlen(without_sig(text)));
    uint64_t given;

    if (number_parse(text, &given) && given < NSIG) {
        *number = (int)given;
        return true;
    }
    for (*number = 1; sigabbrev_np(*number); ++*number) {
        if (strcasecmp(sigabbrev_np(*number), without_sig(text)) == 0)
            return true;
        nearest_offer(&nearest, sigabbrev_np(*number));
    }
    return fail(console, "unknown signal '%s'%s", text, nearest_hint(&nearest));
}

static uint64_t bit_of(int number)
{
    return number ? 1ULL << (number - 1) : 0;
}

/* Going back, only a stop is of interest. */
static bool is_handled(Debugger *debugger, const DebuggerStop *hit, void *context)
{
    const Handling *handling = context;

    (void)debugger;
    return (handling->stopping | (handling->direction == FORWARD ? handling->printed | handling->withheld : 0)) &
           bit_of(hit->event.number);
}

/* As in GDB, a signal that stops is printed, and one that is not printed does not stop. */
static bool take_action(char **text, uint64_t signals, Handling *handling)
{
    if (take_word(text, "stop")) {
        handling->stopping |= signals;
        handling->printed |= signals;
        handling->unstopped &= ~signals;
    } else if (take_word(text, "print")) {
        handling->printed |= signals;
    } else if (take_word(text, "nostop")) {
        handling->stopping &= ~signals;
        handling->unstopped |= signals;
    } else if (take_word(text, "noprint")) {
        handling->stopping &= ~signals;
        handling->printed &= ~signals;
        handling->unstopped |= signals;
    } else if (take_word(text, "pass") || take_word(text, "noignore")) {
        handling->withheld &= ~signals;
    } else if (take_word(text, "nopass") || take_word(text, "ignore")) {
        handling->withheld |= signals;
    } else {
        return false;
    }
    return true;
}

static bool take_signal(Console *console, char **text, uint64_t *signals)
{
    if (take_word(text, "all")) {
        *signals = UINT64_MAX;
        return true;
    }

    char *word = strsep(text, " \t");
    int number;

    *text = *text ? trim(*text) : word + strlen(word);
    if (!parse_signal(console, word, &number))
        return false;
    *signals |= bit_of(number);
    return true;
}

/* A catch makes steps back slower, so there is one only while it is needed. */
static bool catch_handled(Console *console)
{
    Handling *handling = &console->handling;

    if (handling->catch_id)
        debugger_remove_breakpoint(console->debugger, handling->catch_id);
    handling->catch_id = 0;
    if (!(handling->stopping | handling->printed | handling->withheld))
        return true;
    handling->catch_id = debugger_add_breakpoint(
        console->debugger,
        &(Breakpoint){BREAK_SIGNAL, .number = BREAK_ANY, .condition = is_handled, handling, .is_internal = true});
    return handling->catch_id || fail_in_debugger(console);
}

bool do_handle(Console *console, char *text)
{
    Handling changed = console->handling;
    uint64_t signals = 0;
    bool has_action = false;

    if (!require_linux(console))
        return false;
    while (*text && !(has_action = take_action(&text, signals, &changed)))
        if (!take_signal(console, &text, &signals))
            return false;
    while (take_action(&text, signals, &changed))
        continue;
    if (!signals || !has_action || *text)
        return fail(console, "handle takes signals, and then any of stop, nostop, print, noprint, pass and nopass");
    console->handling = changed;
    return catch_handled(console);
}

/* The last stop may have announced it. The past cannot be changed, so there it comes anyway. */
static void withhold_signal(Console *console)
{
    const DebuggerStop *stop = &console->stop;

    if (stop->event.kind != TARGET_SIGNAL || !(console->handling.withheld & bit_of(stop->event.number)))
        return;

    const HistoryExtent history = debugger_history(console->debugger);
    const unsigned selected = debugger_thread(console->debugger);

    if (stop->count == history.now && history.now == history.frontier &&
        debugger_select_thread(console->debugger, stop->thread))
        debugger_set_signal(console->debugger, 0);
    debugger_select_thread(console->debugger, selected);
}

/* Returns whether the last stop is for a signal that the user does not want to stop for. */
static bool lets_by(Console *console)
{
    const Handling *handling = &console->handling;
    DebuggerStop *stop = &console->stop;
    const bool is_caught =
        stop->reason == STOPPED_BREAKPOINT && handling->catch_id && stop->breakpoint.id == handling->catch_id;

    if (!is_caught && stop->reason != STOPPED_SIGNAL)
        return false;

    const uint64_t bit = bit_of(stop->event.number);

    stop->reason = STOPPED_SIGNAL;
    if (debugger_is_interrupted(console->debugger) || bit & (is_caught ? handling->stopping : ~handling->unstopped))
        return false;
    if (handling->printed & bit)
        report_signal(&stop->event);
    fflush(stdout);
    return true;
}

void move_with_signals(Console *console, const DebuggerStop *(*move)(Debugger *, Direction), Direction direction)
{
    const unsigned thread = debugger_thread(console->debugger);

    console->handling.direction = direction;
    for (;; debugger_select_thread(console->debugger, thread)) {
        if (direction == FORWARD)
            withhold_signal(console);
        console->stop = *move(console->debugger, direction);
        if (!lets_by(console))
            return;
    }
}
