/* The commands that move through time. */
#include <wordexp.h>

#include "debugger/console/session.h"

static void begin_move(Console *console)
{
    memcpy(console->before, console->subject.cpu, console->guest->cpu_size);
    console->thread_before = debugger_thread(console->debugger);
    console->move_count++;
    console->hit = NULL;
    console->is_fresh = false;
    fflush(stdout);
    terminal_lend();
}

/* After a step, only a new frame is named. */
static bool end_move(Console *console, bool is_step)
{
    uint64_t cfa = console->frame.cfa;
    const char *function = stack_function(&console->subject, &console->frame);

    terminal_take_back();
    session_refresh(console);
    return print_stop(console, is_step && console->frame.cfa == cfa &&
                                   stack_function(&console->subject, &console->frame) == function);
}

bool set_arguments(Console *console, const char *text)
{
    const Debuggee *debuggee = console->debuggee;
    wordexp_t words;

    if (!debuggee->set_arguments)
        return fail(console, "only a Linux program takes arguments here");
    if (wordexp(text, &words, WRDE_NOCMD) != 0)
        return fail(console, "arguments may have quotes, variables and wildcards, but no redirection or command");
    debuggee->set_arguments(debuggee->context, words.we_wordv);
    wordfree(&words);
    console->has_new_arguments = true;
    return true;
}

static bool start_afresh(Console *console, const char *arguments)
{
    if (*arguments && !set_arguments(console, arguments))
        return false;
    if (console->is_fresh && !console->has_new_arguments)
        return true;
    console->has_new_arguments = false;
    return session_restart(console);
}

bool do_run(Console *console, char *text)
{
    return start_afresh(console, text) && do_continue(console, "", FORWARD);
}

bool do_starti(Console *console, char *text)
{
    if (!start_afresh(console, text))
        return false;
    begin_move(console);
    console->stop = (DebuggerStop){.reason = STOPPED_DONE};
    return end_move(console, false);
}

bool do_start(Console *console, char *text)
{
    uint64_t address;

    if (!symbols_address(console->symbols, "main", &address))
        return do_starti(console, text);
    return start_afresh(console, text) && do_tbreak(console, (char[]){"main"}) && do_run(console, "");
}

/* A move passes the breakpoints where it starts, unless they have yet to be reported. */
static bool go_on(Console *console, Direction direction, bool has_just_arrived)
{
    begin_move(console);
    if (!has_just_arrived || !points_take_hits_here(console))
        step_continue(console, direction);
    return end_move(console, false);
}

bool do_continue(Console *console, char *text, Direction direction)
{
    uint64_t count;

    if (!count_of(console, text, &count))
        return false;
    if (*text)
        points_pass(console, count - 1);
    return go_on(console, direction, console->is_fresh && direction == FORWARD);
}

/* What `handle` has said of the pending signal then no longer applies. */
static bool replace_signal(Console *console, int number)
{
    if (!debugger_set_signal(console->debugger, number))
        return fail_in_debugger(console);
    console->stop.event = (TargetEvent){0};
    return true;
}

bool do_signal(Console *console, char *text)
{
    int number;

    return parse_signal(console, text, &number) && replace_signal(console, number) && do_continue(console, "", FORWARD);
}

/* As in GDB, a signal that has stopped the program is dropped. That is a tick, after which the core meets any
 * breakpoint at the new pc by itself. */
bool do_jump(Console *console, char *text)
{
    const Subject *subject = &console->subject;
    const Target *target = debugger_target(console->debugger);
    const bool has_signal = console->stop.event.kind == TARGET_SIGNAL;
    uint64_t *addresses;

    if (target->lanes)
        return fail(console, "a wavefront cannot jump, since its masks would be wrong");
    if (!*text)
        return fail(console, "jump needs a location");

    const size_t count = locate(console, text, &addresses);
    const uint64_t pc = count ? *addresses : 0;

    free(addresses);
    if (count != 1)
        return count && fail(console, "'%s' is at %zu places; choose one with *ADDRESS", text, count);
    if (!cpu_write_register(subject->cpu, guest_find_register(console->guest, "pc"), &pc, subject->write_register,
                            console) ||
        (target->ops->set_signal && !replace_signal(console, 0)))
        return false;
    debugger_goto(console->debugger, debugger_history(console->debugger).now); /* so that it forgets the last stop */
    session_refresh(console);
    return go_on(console, FORWARD, !has_signal);
}

static bool step(Console *console, const char *text, Direction direction, bool by_lines, LineStep how)
{
    uint64_t count;
    StackFrame callee = console->frame;
    bool leaves_callees = by_lines && how != LINE_STEP && callee.level;

    if (!count_of(console, text, &count))
        return false;
    begin_move(console);
    if (leaves_callees) {
        select_level(console, callee.level - 1);
        leaves_callees = !step_out(console, direction, &callee);
        console->frame = callee;
    }
    while (!leaves_callees && count-- &&
           (by_lines ? step_line(console, direction, how) : step_instruction(console, direction, how == LINE_STEP)))
        continue;
    return end_move(console, true);
}

bool do_stepi(Console *console, char *text, Direction direction)
{
    return step(console, text, direction, false, LINE_STEP);
}

bool do_nexti(Console *console, char *text, Direction direction)
{
    return step(console, text, direction, false, LINE_NEXT);
}

bool do_step(Console *console, char *text, Direction direction)
{
    return step(console, text, direction, true, LINE_STEP);
}

bool do_next(Console *console, char *text, Direction direction)
{
    return step(console, text, direction, true, LINE_NEXT);
}

bool do_finish(Console *console, char *text, Direction direction)
{
    StackFrame callee = console->frame, caller;

    (void)text;
    if (!stack_caller(&console->subject, &callee, &caller))
        return fail(console, "the selected frame has no caller");
    begin_move(console);

    bool has_returned = step_out(console, direction, &caller) && direction == FORWARD && !callee.is_inlined;

    if (!end_move(console, false))
        return false;

    const Datum *result = has_returned ? returned_value(console->evaluator, &console->subject, callee.site) : NULL;

    return !result || print_and_remember(console, "Value returned is ", result, 0);
}

static bool run_until(Console *console, const char *text, bool in_this_frame)
{
    uint64_t *addresses;
    size_t count = locate(console, text, &addresses);

    if (!count)
        return false;
    begin_move(console);
    step_to(console, addresses, count, in_this_frame);
    free(addresses);
    return end_move(console, false);
}

bool do_until(Console *console, char *text)
{
    return *text ? run_until(console, text, true) : step(console, text, FORWARD, true, LINE_UNTIL);
}

bool do_advance(Console *console, char *text)
{
    return *text ? run_until(console, text, false) : fail(console, "advance needs a location");
}

bool do_goto(Console *console, char *text)
{
    uint64_t count;

    if (!number_of(console, text, &count))
        return false;
    if ((int64_t)count < 0)
        return fail(console, "counts start at 0; for a relative one, write 'goto $_count - 5'");
    begin_move(console);
    console->stop = *debugger_goto(console->debugger, count);
    return end_move(console, false);
}

bool do_origin(Console *console, char *text)
{
    Wanted wanted;
    const char *problem =
        *text ? wanted_parse(console->evaluator, text, &console->subject, selected_frame(console), &wanted)
              : "this needs an expression; see 'help'";

    if (problem)
        return fail(console, "%s", problem);
    begin_move(console);
    console->stop = *wanted_origin(console->debugger, &wanted);
    if (console->stop.reason == STOPPED_HISTORY) {
        terminal_take_back();
        session_refresh(console);
        SAY("Nothing in the history has written %s.\n", text);
        return true;
    }
    if (console->stop.reason <= STOPPED_BREAKPOINT) {
        console->stop.reason = STOPPED_DONE;
        SAY("The next instruction is the last that wrote %s.\n", text);
    }
    return end_move(console, false);
}
