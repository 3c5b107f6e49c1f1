/* The one loop that runs the target, for every move. Going back is a checkpoint and a run forward. */
#include <sys/param.h>

#include "debugger/core.h"
#include "machine/clock.h"

enum {
    RELAX_AFTER = 50000000, /* nanoseconds */
    SHOW_AFTER = 30000000,
    LADDER_RATIO = 8,
    LOWEST_RUNG = 2048, /* ticks */
};

static unsigned wanted_events(const Debugger *d)
{
    unsigned events = d->scan != SCAN_NONE || !d->is_replaying ? TARGET_EVENT(TARGET_SIGNAL) : 0;

    if (is_armed(d, BREAK_SYSTEM_CALL))
        events |= TARGET_EVENT(TARGET_SYSTEM_CALL) | TARGET_EVENT(TARGET_SYSTEM_RETURN);
    if (d->scan == SCAN_FIRST && d->options.on_modules)
        events |= TARGET_EVENT(TARGET_MODULES);
    if (d->scan != SCAN_NONE && d->awaited)
        events |= TARGET_EVENT(TARGET_SWITCH);
    return events & ~d->announced;
}

/* An instruction that has yet to finish may be about to fault, and then it has touched nothing. */
static void judge_ticks(Debugger *d, uint64_t start, unsigned thread, const TargetEvent *event)
{
    const uint64_t now = d->target->now;
    const bool is_untaken = d->touch_count == NO_COUNT ? now == start : now == d->touch_count;

    if (d->has_touches && !is_untaken && !(d->announced & TARGET_EVENT(TARGET_SIGNAL) && d->touch_count == start))
        hits_judge_touches(d);
    else if (d->has_touches && (!is_untaken || event->kind != TARGET_INTERRUPTED))
        hits_drop_touches(d);
    if (now > start && is_armed(d, BREAK_REGISTER))
        hits_judge_registers(d, thread);
}

/* Those from `first_new` on have just been found. */
static StopReason judge_findings(Debugger *d, uint64_t start, size_t first_new, unsigned thread)
{
    const History *h = &d->history;

    if (d->is_overshooting && first_new < h->found_count && h->found[first_new].count < d->target->now) {
        StopReason reason = seek(d, h->found[first_new].count);

        if (reason != STOPPED_DONE)
            return reason;
    }
    for (size_t i = d->target->now > start ? 0 : first_new; i < h->found_count; i++)
        if (h->found[i].count == d->target->now)
            hits_judge_catch(d, BREAK_FINDING, &(TargetEvent){0}, &h->found[i].is, thread);
    return STOPPED_DONE;
}

static StopReason stop_for(Debugger *d, StopReason reason, const TargetEvent *event)
{
    d->stop = (DebuggerStop){.thread = running_thread(d), .event = *event};
    d->stop_lane = event->has_lane ? event->lane : d->lane;
    return reason;
}

static StopReason judge_event(Debugger *d, const TargetEvent *event)
{
    switch (event->kind) {
    case TARGET_ENDED: return stop_for(d, STOPPED_END, event);
    case TARGET_TRAPPED: return stop_for(d, STOPPED_TRAP, event);
    case TARGET_SIGNAL:
        d->announced |= TARGET_EVENT(TARGET_SIGNAL);
        if (event->is_fatal && d->scan != SCAN_LAST)
            return stop_for(d, STOPPED_SIGNAL, event);
        if (d->origin && d->scan != SCAN_NONE)
            origin_pause(d->origin);
        if (is_armed(d, BREAK_SIGNAL))
            hits_judge_catch(d, BREAK_SIGNAL, event, NULL, running_thread(d));
        break;
    case TARGET_SYSTEM_CALL:
        d->announced |= TARGET_EVENT(TARGET_SYSTEM_CALL);
        hits_judge_catch(d, BREAK_SYSTEM_CALL, event, NULL, running_thread(d));
        break;
    default: break;
    }
    return STOPPED_DONE;
}

static void judge_return(Debugger *d, TargetEvent event, unsigned thread)
{
    if (event.kind == TARGET_MODULES) {
        core_check_modules(d);
        event.kind = event.name ? TARGET_SYSTEM_RETURN : event.kind;
    }
    if (event.kind == TARGET_SYSTEM_RETURN && is_armed(d, BREAK_SYSTEM_CALL))
        hits_judge_catch(d, BREAK_SYSTEM_CALL, &event, NULL, thread);
}

static void run_target(Debugger *d, uint64_t until, TargetEvent *event)
{
    Target *target = d->target;
    const uint64_t start = target->now, started = host_nanoseconds();
    const bool steps = d->announced || d->has_touches || is_armed(d, BREAK_REGISTER);

    d->is_replaying = start < d->history.frontier;
    d->is_overshooting = false;
    arm_watches(d);
    target->ops->run(target, steps ? start + 1 : MIN(until, history_bound(d)), wanted_events(d), event);

    const uint64_t elapsed = host_nanoseconds() - started;
    history_note_run(d, target->now - start, elapsed);
    if (d->elapsed < RELAX_AFTER && d->elapsed + elapsed >= RELAX_AFTER)
        arm_relax(d);
    d->elapsed += elapsed;
    d->is_shown = false;
    if (d->scan == SCAN_FIRST && (d->unshown += elapsed) >= SHOW_AFTER)
        debugger_show(d);
}

static bool has_stopped(const Debugger *d)
{
    return d->scan == SCAN_FIRST && d->has_hit;
}

/* What the last tick did comes first. If that stops the move, the target will say again what comes next. */
static StopReason run_once(Debugger *d, uint64_t until)
{
    const uint64_t start = d->target->now;
    const size_t found = d->history.found_count;
    const unsigned first = running_thread(d);
    const bool is_awaited = d->scan == SCAN_LAST && d->awaited && (first == d->awaited || !is_alive(d, d->awaited));
    TargetEvent event = {0};
    StopReason reason = STOPPED_DONE;

    run_target(d, until, &event);

    const bool has_run = d->target->now > start;
    const unsigned last = event.thread ? event.thread : running_thread(d);
    judge_ticks(d, start, first, &event);
    d->announced = has_run ? 0 : d->announced;
    if (has_run && is_awaited && (!d->has_hit || d->stop.count < d->target->now - 1))
        hits_record(d, &(DebuggerStop){STOPPED_DONE, d->target->now - 1, first, .access = 0}, 0);
    if (is_armed(d, BREAK_FINDING))
        reason = judge_findings(d, start, found, last);
    judge_return(d, event, last);
    history_redo_edits(d);
    if (event.kind == TARGET_ENDED && d->scan != SCAN_FIRST && has_run && d->target->now == until)
        event.kind = TARGET_REACHED; /* A search or a jump may end where the program does. */
    if (reason == STOPPED_DONE && !has_stopped(d))
        reason = judge_event(d, &event);
    return reason == STOPPED_DONE && has_stopped(d) ? STOPPED_BREAKPOINT : reason;
}

static bool has_its_turn(Debugger *d)
{
    return d->scan == SCAN_FIRST && d->awaited && (running_thread(d) == d->awaited || !is_alive(d, d->awaited));
}

StopReason advance(Debugger *d, uint64_t until)
{
    StopReason reason = STOPPED_DONE;

    if (d->scan != SCAN_NONE)
        hits_read_watched(d);
    while (reason == STOPPED_DONE && d->target->now < until && !has_its_turn(d))
        reason = d->is_interrupted ? STOPPED_INTERRUPT : !arm(d) ? STOPPED_ERROR : run_once(d, until);
    hits_drop_touches(d);
    return reason;
}

/* Whoever goes back once will go back again, and not far. So a replay leaves checkpoints ever closer to its goal, for
 * as long as the way that one saves takes longer than making it. */
static StopReason climb(Debugger *d, uint64_t count)
{
    const History *h = &d->history;
    StopReason reason = STOPPED_DONE;

    for (uint64_t rest; reason == STOPPED_DONE && (rest = count - d->target->now) > LOWEST_RUNG &&
                        (double)rest * h->pace > (double)h->save_time;) {
        reason = advance(d, count - rest / LADDER_RATIO);
        if (reason == STOPPED_DONE)
            history_save(d);
    }
    return reason == STOPPED_DONE ? advance(d, count) : reason;
}

StopReason seek(Debugger *d, uint64_t count)
{
    const Saved *saved = history_find(d, count);
    const uint64_t now = d->target->now;
    const Scan scan = d->scan;

    hits_drop_touches(d);
    if ((count < now || saved->count > now) && !history_restore(d, saved))
        return STOPPED_ERROR;
    if (count < saved->count)
        return STOPPED_HISTORY;
    d->scan = SCAN_NONE;

    StopReason reason = count < now ? climb(d, count) : advance(d, count);
    d->scan = scan;
    d->next_code = d->target->now;
    hits_read_watched(d);
    return reason;
}
