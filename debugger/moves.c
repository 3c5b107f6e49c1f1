/* The moves that the fronts ask for, and the stops that they end in. */
#include "debugger/core.h"

void move_begin(Debugger *d, Scan scan)
{
    d->is_moving = true;
    d->start = d->target->now;
    d->next_code = d->start + 1;
    d->elapsed = d->awaited = 0;
    d->scan = scan;
    d->has_hit = false;
    FOR_EACH_ENTRY (entry, d)
        entry->hit.reason = STOPPED_DONE;
}

const DebuggerStop *move_end(Debugger *d, StopReason reason)
{
    DebuggerStop *stop = &d->stop;

    if (reason == STOPPED_INTERRUPT || reason == STOPPED_HISTORY || reason == STOPPED_ERROR ||
        (reason == STOPPED_DONE && !d->has_hit)) {
        *stop = (DebuggerStop){.thread = reason == STOPPED_DONE && d->awaited ? d->awaited : running_thread(d)};
        d->stop_lane = d->lane;
    }
    d->thread = stop->thread;
    d->lane = d->stop_lane;
    core_settle_selection(d);
    stop->reason = reason;
    stop->count = d->target->now;
    stop->thread = d->thread;
    d->scan = SCAN_NONE;
    d->is_moving = d->is_shown = false;
    history_tell_of_loss(d);
    core_check_modules(d);
    return stop;
}

const DebuggerStop *debugger_hit_at(const Debugger *debugger, size_t index)
{
    FOR_EACH_ENTRY (entry, debugger)
        if (entry->hit.reason == STOPPED_BREAKPOINT && entry->hit.count == debugger->stop.count && !index--)
            return &entry->hit;
    return NULL;
}

/* A stop for what the last tick did has said nothing of a code breakpoint on the next. */
static bool hides_code(const Debugger *d)
{
    const DebuggerStop *stop = &d->stop;

    return stop->reason == STOPPED_BREAKPOINT && stop->count == d->target->now && !d->is_reversed &&
           stop->breakpoint.kind != BREAK_CODE && !d->announced;
}

const DebuggerStop *debugger_continue(Debugger *debugger, Direction direction)
{
    const bool is_hidden = hides_code(debugger);

    move_begin(debugger, direction == FORWARD ? SCAN_FIRST : SCAN_LAST);
    debugger->next_code -= is_hidden;
    debugger->is_reversed = direction == BACKWARD;
    return move_end(debugger, direction == FORWARD ? advance(debugger, UINT64_MAX) : continue_back(debugger));
}

StopReason move_judge_arrival(Debugger *d)
{
    const Scan scan = d->scan;
    TargetThread thread;

    d->scan = SCAN_FIRST;
    d->has_hit = false;
    if (is_armed(d, BREAK_CODE) && debugger_find_thread(d, running_thread(d), &thread) && thread.id == d->awaited)
        hits_judge_code(d, thread.cpu, d->target->now);
    d->scan = scan;
    return d->has_hit ? STOPPED_BREAKPOINT : STOPPED_DONE;
}

/* A system call that blocks is still one step. */
static StopReason step_forward(Debugger *d)
{
    const unsigned id = d->thread;
    TargetThread thread;
    StopReason reason;

    do {
        d->awaited = id;
        reason = advance(d, UINT64_MAX);
        d->awaited = 0;
        if (reason == STOPPED_DONE && (d->target->now == d->start || is_alive(d, id)))
            reason = advance(d, d->target->now + 1);
    } while (reason == STOPPED_DONE && debugger_find_thread(d, id, &thread) && thread.is_blocked);
    d->awaited = id;
    return reason == STOPPED_DONE ? move_judge_arrival(d) : reason;
}

const DebuggerStop *debugger_step(Debugger *debugger, Direction direction)
{
    move_begin(debugger, direction == FORWARD ? SCAN_FIRST : SCAN_LAST);
    debugger->is_reversed = direction == BACKWARD;
    return move_end(debugger, direction == FORWARD ? step_forward(debugger) : step_back(debugger));
}

const DebuggerStop *debugger_goto(Debugger *debugger, uint64_t count)
{
    move_begin(debugger, SCAN_NONE);
    return move_end(debugger, seek(debugger, count));
}

void debugger_interrupt(Debugger *debugger)
{
    debugger->is_interrupted = true;
    if (debugger->is_moving) /* Between moves there may be no target. */
        debugger->target->ops->interrupt(debugger->target);
}

bool debugger_is_interrupted(const Debugger *debugger)
{
    return debugger->is_interrupted;
}

void debugger_clear_interrupt(Debugger *debugger)
{
    debugger->is_interrupted = false;
}
