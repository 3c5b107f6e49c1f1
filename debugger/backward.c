/* Moves backward. To find the last hit before the present, each earlier stretch is run forward in turn. The stretches
 * grow, so the time is in proportion to the distance. */
#include <sys/param.h>

#include "debugger/core.h"

enum { FIRST_STRETCH = 1024, GROWTH = 8 };

static uint64_t stretch_start(const Debugger *d, uint64_t end, uint64_t length)
{
    const uint64_t saved = history_find(d, end - 1)->count;

    return end - saved <= 2 * length ? saved : end - length;
}

StopReason search_back(Debugger *d, Scanner *scanner, uint64_t most)
{
    StopReason reason = STOPPED_DONE;
    uint64_t end = d->target->now, length = FIRST_STRETCH;

    d->has_hit = false;
    while (reason == STOPPED_DONE && !d->has_hit && end > d->history.saved[0].count) {
        const uint64_t start = stretch_start(d, end, length);

        reason = seek(d, start);
        if (reason == STOPPED_DONE)
            reason = scanner(d, end);
        end = start;
        length = MIN(length * GROWTH, most);
    }
    if (reason == STOPPED_DONE)
        reason = seek(d, d->has_hit ? d->stop.count : end);
    return reason != STOPPED_DONE ? reason : d->has_hit ? d->stop.reason : STOPPED_HISTORY;
}

/* A move forward from a catch must not stop for the same event. */
StopReason continue_back(Debugger *d)
{
    d->start = d->target->now;

    const StopReason reason = search_back(d, advance, UINT32_MAX);
    const TargetEventKind kind = d->stop.event.kind;

    if (reason == STOPPED_BREAKPOINT && (kind == TARGET_SIGNAL || kind == TARGET_SYSTEM_CALL))
        d->announced = TARGET_EVENT(kind);
    return reason;
}

/* Most often the last tick was the thread's own, and only a code breakpoint could care. */
static StopReason undo_tick(Debugger *d)
{
    const uint64_t start = d->target->now;
    StopReason reason = start ? seek(d, start - 1) : STOPPED_HISTORY;

    if (reason != STOPPED_DONE)
        return reason;
    if (running_thread(d) == d->awaited)
        return move_judge_arrival(d);
    reason = seek(d, start);
    return reason == STOPPED_DONE ? continue_back(d) : reason;
}

/* A tick from before the thread's creation counts as its own. */
StopReason step_back(Debugger *d)
{
    TargetThread thread;
    StopReason reason;

    d->awaited = d->thread;
    if (!arm(d))
        return STOPPED_ERROR;
    do
        reason = d->armed.kinds & ~(1U << BREAK_CODE) ? continue_back(d) : undo_tick(d);
    while (reason == STOPPED_DONE && debugger_find_thread(d, d->awaited, &thread) && thread.is_blocked);
    return reason;
}
