/* The list of breakpoints, watchpoints and catches. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "debugger/core.h"
#include "decode/basics.h"

static bool is_valid(Debugger *d, const Breakpoint *breakpoint)
{
    const Guest *guest = d->target->guest;
    const uint64_t last = low_mask(guest->address_bits);
    const bool is_watch = watched_by(breakpoint->kind);

    if (is_watch && (!breakpoint->size || breakpoint->size > BREAK_WATCH_LIMIT))
        return core_fail(d, "a watchpoint covers from 1 to %d bytes", BREAK_WATCH_LIMIT);
    if ((is_watch || breakpoint->kind == BREAK_CODE) &&
        (breakpoint->address > last || (is_watch && breakpoint->size - 1 > last - breakpoint->address)))
        return core_fail(d, "0x%" PRIx64 " is outside the address space", breakpoint->address);
    if (breakpoint->kind == BREAK_REGISTER && !core_register_size(guest, (unsigned)breakpoint->number))
        return core_fail(d, "there is no register %d", breakpoint->number);
    if (breakpoint->has_item && (breakpoint->kind != BREAK_CODE || !d->target->ops->find_item))
        return core_fail(d, "only a breakpoint in R600 code can name a work-item");
    return true;
}

bool entry_create(Debugger *d, const Breakpoint *breakpoint, Entry *entry)
{
    if (!is_valid(d, breakpoint))
        return false;
    *entry = (Entry){*breakpoint, .touches = 0};
    if (breakpoint->kind == BREAK_REGISTER) {
        entry->is.size = core_register_size(d->target->guest, (unsigned)breakpoint->number);
        entry->is.thread = breakpoint->thread ? breakpoint->thread : d->thread;
    } else if (!watched_by(breakpoint->kind)) {
        return true;
    }

    const size_t room = entry->is.size + DEBUGGER_VALUE_SIZE;

    if (!(entry->before = calloc(4, room)))
        return core_out_of_memory(d);
    entry->after = entry->before + room;
    entry->hit_values = entry->after + room;
    return true;
}

void entry_destroy(const Entry *entry)
{
    free(entry->before);
}

int debugger_add_breakpoint(Debugger *debugger, const Breakpoint *breakpoint)
{
    Entries *list = &debugger->breakpoints;

    if (!core_grow(&list->entries, list->count, sizeof *list->entries))
        return core_out_of_memory(debugger);

    Entry *entry = &list->entries[list->count];
    if (!entry_create(debugger, breakpoint, entry))
        return 0;
    list->count++;
    debugger->armed.is_stale = true;
    return entry->is.id = breakpoint->is_internal ? --debugger->last_internal_id : ++debugger->last_id;
}

static Entry *entry_find(const Debugger *d, int id)
{
    FOR_EACH_ENTRY (entry, d)
        if (entry->is.id == id)
            return entry;
    return NULL;
}

const Breakpoint *debugger_find_breakpoint(const Debugger *debugger, int id)
{
    const Entry *entry = entry_find(debugger, id);

    return entry ? &entry->is : NULL;
}

const Breakpoint *debugger_breakpoint_at(const Debugger *debugger, size_t index)
{
    return index < debugger->breakpoints.count ? &debugger->breakpoints.entries[index].is : NULL;
}

static Entry *entry_to_change(Debugger *d, int id)
{
    Entry *entry = entry_find(d, id);

    if (!entry)
        core_fail(d, "there is no breakpoint %d", id);
    d->armed.is_stale = true;
    return entry;
}

bool debugger_remove_breakpoint(Debugger *debugger, int id)
{
    Entries *list = &debugger->breakpoints;
    Entry *entry = entry_to_change(debugger, id);

    if (!entry)
        return false;
    entry_destroy(entry);
    memmove(entry, entry + 1, (size_t)(&list->entries[--list->count] - entry) * sizeof *entry);
    return true;
}

bool debugger_change_breakpoint(Debugger *debugger, const Breakpoint *breakpoint)
{
    Entry *entry = entry_to_change(debugger, breakpoint->id), changed;

    if (!entry || !entry_create(debugger, breakpoint, &changed))
        return false;
    entry_destroy(entry);
    *entry = changed;
    return true;
}
