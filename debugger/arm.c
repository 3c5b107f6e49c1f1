/* Sets up the Instrument for the breakpoints. A code breakpoint costs only the translations that hold its address. The
 * first call out, a new kind of access, and one more watchpoint cost them all. So those stay when their breakpoint
 * goes, since a front often takes one out only to put it back, until the guest has run for a while without. */
#include <stdlib.h>
#include <sys/param.h>

#include "debugger/core.h"
#include "decode/basics.h"

static int compare_addresses(const void *left, const void *right)
{
    return three_way(*(const uint64_t *)left, *(const uint64_t *)right);
}

static bool holds(const Armed *armed, uint64_t address)
{
    return armed->address_count &&
           bsearch(&address, armed->addresses, armed->address_count, sizeof address, compare_addresses);
}

static bool wants(const Instrument *instrument, uint64_t pc, CodeHook *sole)
{
    const Armed *armed = &debugger_of(instrument)->armed;

    (void)sole;
    return armed->hears_all || holds(armed, pc);
}

static bool wants_op(const Instrument *instrument, const IrOp *op)
{
    return origin_wants(debugger_of(instrument)->origin, op);
}

static bool survey(const Debugger *d, Armed *armed)
{
    *armed = (Armed){.addresses = calloc(d->breakpoints.count + 1, sizeof *armed->addresses),
                     .first = UINT64_MAX,
                     .hears_all = d->origin};
    if (!armed->addresses)
        return false;
    FOR_EACH_ENTRY (entry, d) {
        const Breakpoint *breakpoint = &entry->is;

        if (breakpoint->is_disabled)
            continue;
        armed->kinds |= 1U << breakpoint->kind;
        if (breakpoint->kind == BREAK_CODE) {
            armed->addresses[armed->address_count++] = breakpoint->address;
        } else if (watched_by(breakpoint->kind)) {
            armed->watched |= watched_by(breakpoint->kind);
            if (armed->watch_count++ < CPU_WATCHES)
                armed->watches[armed->watch_count - 1] = (Watch){breakpoint->address, breakpoint->size};
            armed->first = MIN(armed->first, breakpoint->address);
            armed->last = MAX(armed->last, breakpoint->address + breakpoint->size - 1);
        }
    }
    qsort(armed->addresses, armed->address_count, sizeof *armed->addresses, compare_addresses);
    return true;
}

static void forget_those_missing(Machine *machine, const Armed *these, const Armed *from)
{
    for (size_t i = 0; i < these->address_count; i++)
        if (!holds(from, these->addresses[i]))
            machine_forget_code(machine, MIN(these->addresses[i], UINT64_MAX - 1),
                                MIN(these->addresses[i], UINT64_MAX - 1) + 1);
}

static bool needs_calls(const Debugger *d)
{
    return d->armed.address_count || d->armed.hears_all || d->target->is_checked;
}

/* Returns whether all translations have gone. */
static bool set_instrument(Target *target, bool calls, unsigned watched, size_t watch_count)
{
    Instrument *instrument = &target->instrument;
    const Instrument old = *instrument;

    instrument->wants = calls ? wants : NULL;
    instrument->watched = watched;
    instrument->watch_count = watch_count <= CPU_WATCHES ? (unsigned)watch_count : 0;
    instrument->dates_checks = target->is_checked;
    if (watched == old.watched && instrument->watch_count == old.watch_count &&
        instrument_calls_out(instrument) == instrument_calls_out(&old))
        return false;
    machine_forget_code(target->machine, 0, UINT64_MAX);
    return true;
}

bool arm(Debugger *d)
{
    Target *target = d->target;
    const Armed old = d->armed;
    Armed new;

    if (!old.is_stale)
        return true;
    if (!survey(d, &new))
        return core_out_of_memory(d);
    d->armed = new;
    target->instrument.wants_op = d->origin ? wants_op : NULL;
    if (!set_instrument(target, target->instrument.wants || needs_calls(d), target->instrument.watched | new.watched,
                        MAX(target->instrument.watch_count, new.watch_count))) {
        if (old.hears_all || new.hears_all)
            machine_forget_code(target->machine, 0, UINT64_MAX);
        forget_those_missing(target->machine, &old, &new);
        forget_those_missing(target->machine, &new, &old);
    }
    free(old.addresses);
    return true;
}

void arm_relax(Debugger *d)
{
    set_instrument(d->target, needs_calls(d), d->armed.watched, d->armed.watch_count);
}

void arm_watches(Debugger *d)
{
    static const Watch nowhere = {1ULL << 63, 0};
    Instrument *instrument = &d->target->instrument;

    for (unsigned i = 0; i < instrument->watch_count; i++)
        instrument->watches[i] = d->scan != SCAN_NONE && i < d->armed.watch_count ? d->armed.watches[i] : nowhere;
}
