/* What makes a count reachable again: checkpoints, and the user's changes. Checkpoints come by the clock, and are
 * thinned so that the gap between two is in proportion to their distance from the present. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "debugger/core.h"
#include "machine/clock.h"

enum {
    MILLISECOND = 1000000,
    SHORTEST_SLICE = 1 << 14,
    LONGEST_SLICE = 1 << 24,
    SLICE_TIME = 8 * MILLISECOND,
    SAVE_INTERVAL = 30 * MILLISECOND,
    SAVE_SHARE = 5, /* at most one part in this many of the time goes to checkpoints */
    MOST_CHECKPOINTS = 256,
};

static size_t size_of(const Debugger *d)
{
    return d->target->ops->history_size(d->target);
}

bool history_start(Debugger *d)
{
    d->history = (History){.frontier = d->target->now, .slice = SHORTEST_SLICE, .pace = 1};
    history_save(d);
    return d->history.saved_count || core_out_of_memory(d);
}

static void drop(Debugger *d, size_t index)
{
    History *h = &d->history;

    d->target->ops->drop(d->target, h->saved[index].checkpoint);
    memmove(&h->saved[index], &h->saved[index + 1], (--h->saved_count - index) * sizeof *h->saved);
}

void history_free(Debugger *d)
{
    History *h = &d->history;

    while (h->saved_count)
        drop(d, h->saved_count - 1);
    for (size_t i = 0; i < h->edit_count; i++)
        free(h->edits[i].bytes);
    free(h->saved);
    free(h->edits);
    free(h->found);
}

const Saved *history_find(const Debugger *d, uint64_t count)
{
    const Saved *saved = &d->history.saved[d->history.saved_count - 1];

    while (saved > d->history.saved && saved->count > count)
        saved--;
    return saved;
}

/* The checkpoint that would be missed least, and the gap that it would leave over its distance. The first stays, and so
 * does the one from which the present was reached. */
static size_t least_useful(const Debugger *d, double *loss)
{
    const History *h = &d->history;
    const Saved *base = history_find(d, d->target->now);
    size_t best = 0;

    *loss = INFINITY;
    for (size_t i = 1; i < h->saved_count; i++) {
        uint64_t next = i + 1 < h->saved_count ? h->saved[i + 1].count : h->frontier;
        double gap = (double)(next - h->saved[i - 1].count);
        double distance = fabs((double)h->saved[i].count - (double)d->target->now) + 1;

        if (&h->saved[i] != base && gap / distance < *loss) {
            *loss = gap / distance;
            best = i;
        }
    }
    return best;
}

static void forget_oldest(Debugger *d)
{
    History *h = &d->history;

    drop(d, 0);
    if (d->target->ops->forget_past)
        d->target->ops->forget_past(d->target, h->saved[0].count);
    h->has_forgotten = true;
}

/* Only a run at the frontier forgets: a search may be on its way to the oldest part. */
static void trim(Debugger *d)
{
    enum { BEARABLE_LOSS = 2 };
    History *h = &d->history;

    for (bool is_full; (is_full = size_of(d) > d->options.history_limit) || h->saved_count > MOST_CHECKPOINTS;) {
        double loss;
        size_t index = least_useful(d, &loss);

        if (is_full && loss > BEARABLE_LOSS && h->saved_count > 1 && d->target->now == h->frontier) {
            forget_oldest(d);
            continue;
        }
        if (!index)
            break;
        drop(d, index);
        if (is_full && !h->has_thinned)
            core_notify(d, "history has reached its limit of %zu MiB; its older checkpoints are being thinned",
                        howmany(d->options.history_limit, 1 << 20));
        h->has_thinned |= is_full;
    }
    h->size = size_of(d);
}

/* With no memory for a checkpoint, going back only takes longer. */
void history_save(Debugger *d)
{
    History *h = &d->history;
    const uint64_t now = d->target->now, start = host_nanoseconds();
    const size_t index = h->saved_count ? (size_t)(history_find(d, now) - h->saved) + 1 : 0;

    h->unsaved = 0;
    if ((index && h->saved[index - 1].count == now) || !core_grow(&h->saved, h->saved_count, sizeof *h->saved))
        return;

    Checkpoint *checkpoint = d->target->ops->save(d->target);
    if (!checkpoint)
        return;
    memmove(&h->saved[index + 1], &h->saved[index], (h->saved_count++ - index) * sizeof *h->saved);
    h->saved[index] = (Saved){checkpoint, now, h->edits_made};
    h->save_time = index ? host_nanoseconds() - start : 0;
    if (index)
        trim(d);
}

static bool apply(Debugger *d, const Edit *edit)
{
    Target *target = d->target;
    TargetThread thread;

    if (!edit->thread)
        return target->ops->write(target, edit->place, edit->bytes, edit->size) ||
               core_fail(d, "cannot write memory at address 0x%" PRIx64, edit->place);
    if (!debugger_find_thread(d, edit->thread, &thread))
        return false;
    if (target->ops->write_register) {
        const char *refusal = target->ops->write_register(target, edit->thread, (unsigned)edit->place, edit->bytes);

        return !refusal || core_fail(d, "%s", refusal);
    }
    target->guest->write_register(thread.cpu, (unsigned)edit->place, edit->bytes);
    return true;
}

void history_redo_edits(Debugger *d)
{
    History *h = &d->history;

    while (h->edits_made < h->edit_count && h->edits[h->edits_made].count == d->target->now) {
        apply(d, &h->edits[h->edits_made++]);
        hits_read_watched(d);
    }
}

bool history_restore(Debugger *d, const Saved *saved)
{
    if (!d->target->ops->restore(d->target, saved->checkpoint))
        return core_fail(d, "cannot go back to count %" PRIu64 ": the host is out of memory", saved->count);
    d->history.edits_made = saved->edits;
    d->history.unsaved = 0;
    d->announced = 0;
    history_redo_edits(d);
    return true;
}

uint64_t history_bound(const Debugger *d)
{
    const History *h = &d->history;
    const uint64_t now = d->target->now;
    uint64_t bound = now + h->slice;

    if (now >= h->frontier)
        return bound;
    if (h->edits_made < h->edit_count)
        bound = MIN(bound, h->edits[h->edits_made].count);
    for (size_t i = 0; is_armed(d, BREAK_FINDING) && i < h->found_count; i++)
        if (h->found[i].count > now)
            bound = MIN(bound, h->found[i].count);
    return MIN(bound, h->frontier);
}

/* A checkpoint costs its own making, and about a nanosecond for each byte that must then be kept apart. */
static bool is_due(const Debugger *d)
{
    const History *h = &d->history;
    const size_t size = size_of(d), growth = size > h->size ? size - h->size : 0;

    return h->unsaved > MAX(SAVE_INTERVAL, (SAVE_SHARE - 1) * (h->save_time + growth)) ||
           (size > d->options.history_limit && growth > d->options.history_limit / 16);
}

void history_note_run(Debugger *d, uint64_t ticks, uint64_t nanoseconds)
{
    History *h = &d->history;
    const uint64_t now = d->target->now;

    h->frontier = MAX(h->frontier, now);
    for (size_t i = h->found_count; i-- && h->found[i].count > h->frontier;)
        h->found[i].count = now;
    if (ticks == h->slice) {
        h->pace = (double)nanoseconds / (double)ticks;
        h->slice = MAX(SHORTEST_SLICE, (uint64_t)MIN(MIN(4.0 * (double)ticks, LONGEST_SLICE), SLICE_TIME / h->pace));
    }
    h->unsaved += nanoseconds;
    if (ticks && is_due(d)) {
        if (history_find(d, now)->count > now - ticks)
            h->unsaved = 0;
        else
            history_save(d);
    }
}

void history_note_finding(Debugger *d, const Finding *finding, uint64_t count)
{
    History *h = &d->history;

    if (core_grow(&h->found, h->found_count, sizeof *h->found))
        h->found[h->found_count++] = (Found){*finding, count};
}

bool history_forget_future(Debugger *d)
{
    History *h = &d->history;
    Target *target = d->target;
    const char *refusal = target->ops->forget_future ? target->ops->forget_future(target) : NULL;

    if (refusal)
        return core_fail(d, "%s", refusal);
    if (target->now < h->frontier)
        core_notify(d, "the state has changed, so the history from count %" PRIu64 " to %" PRIu64 " is forgotten",
                    target->now, h->frontier);
    h->frontier = target->now;
    while (h->saved[h->saved_count - 1].count > target->now)
        drop(d, h->saved_count - 1);
    while (h->edit_count > h->edits_made)
        free(h->edits[--h->edit_count].bytes);
    while (h->found_count && h->found[h->found_count - 1].count > target->now)
        h->found_count--;
    return true;
}

bool history_edit(Debugger *d, Edit edit)
{
    History *h = &d->history;
    void *copy = core_grow(&h->edits, h->edit_count, sizeof *h->edits) ? malloc(edit.size) : NULL;

    if (!copy)
        return core_out_of_memory(d);
    edit.bytes = memcpy(copy, edit.bytes, edit.size);
    edit.count = d->target->now;
    if (!history_forget_future(d) || !apply(d, &edit)) {
        free(copy);
        return false;
    }
    h->edits[h->edit_count++] = edit;
    h->edits_made = h->edit_count;
    d->is_shown = false;
    return true;
}

HistoryExtent debugger_history(Debugger *debugger)
{
    const History *h = &debugger->history;
    const uint64_t now = debugger->hook_count == NO_COUNT ? debugger->target->now : debugger->hook_count;

    return (HistoryExtent){h->saved[0].count,     now,
                           MAX(h->frontier, now), h->saved_count,
                           size_of(debugger),     debugger->options.history_limit};
}

void history_tell_of_loss(Debugger *d)
{
    if (d->history.has_forgotten)
        core_notify(d, "history has reached its limit of %zu MiB; all before count %" PRIu64 " is forgotten",
                    howmany(d->options.history_limit, 1 << 20), d->history.saved[0].count);
    d->history.has_forgotten = false;
}

void debugger_limit_history(Debugger *debugger, size_t bytes)
{
    debugger->options.history_limit = bytes ? bytes : DEBUGGER_HISTORY_LIMIT;
    debugger->history.has_thinned = false;
    trim(debugger);
    history_tell_of_loss(debugger);
}

const Finding *debugger_finding_at(const Debugger *debugger, size_t index, uint64_t *count)
{
    if (index >= debugger->history.found_count)
        return NULL;
    if (count)
        *count = debugger->history.found[index].count;
    return &debugger->history.found[index].is;
}
