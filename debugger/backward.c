/* Moves backward. To find the last hit before the present, each earlier stretch is run forward in turn. The stretches
 * grow, so the time is in proportion to the distance. */
#include <sys/param.h>

#include "debugger/core.h"

enum { FIRST_STRETCH = 1024, GROWTH = 8 };

StopReason scan_for_breakpoints(Debugger *d, uint64_t end)
{
    return advance(d, end);
}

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
    StopReason reason;

    do {
        d->start = d->target->now;
        reason = search_back(d, scan_for_breakpoints, UINT32_MAX);
    } while (reason == STOPPED_BREAKPOINT &&
             !entry_count_hit((Entry *)debugger_find_breakpoint(d, d->stop.breakpoint.id)) &&
             d->stop.thread != d->awaited);
    if (reason == STOPPED_BREAKPOINT &&
        (d->stop.event.kind == TARGET_SIGNAL || d->stop.event.kind == TARGET_SYSTEM_CALL))
        d->announced = TARGET_EVENT(d->stop.event.kind);
    return reason;
}

/* Most often the last tick was the thread's own, and only a code breakpoint could care. */
static StopReason undo_tick(Debugger *d)
{
    StopReason reason = d->target->now ? seek(d, d->target->now - 1) : STOPPED_HISTORY;

    if (reason != STOPPED_DONE || running_thread(d) != d->awaited)
        return reason == STOPPED_DONE && (reason = seek(d, d->start)) == STOPPED_DONE ? continue_back(d) : reason;
    d->scan = SCAN_FIRST;
    move_judge_arrival(d);
    d->scan = SCAN_LAST;
    return d->has_hit ? STOPPED_BREAKPOINT : STOPPED_DONE;
}

/* A tick from before the thread's creation counts as its own. */
StopReason step_back(Debugger *d)
{
    TargetThread thread;
    StopReason reason;

    d->awaited = d->thread;
    if (!arm(d))
        return STOPPED_ERROR;
    do {
        d->start = d->target->now;
        reason = d->armed.kinds & ~(1U << BREAK_CODE) ? continue_back(d) : undo_tick(d);
    } while (reason == STOPPED_DONE && debugger_find_thread(d, d->awaited, &thread) && thread.is_blocked);
    return reason;
}
