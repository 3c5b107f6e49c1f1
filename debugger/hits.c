/* Hears from running code, and judges whether a breakpoint is hit.
 *
 * A code breakpoint is judged within the call, so one whose condition fails never leaves generated code. An access to
 * watched bytes has its instruction run as a single step, after which the run ends and the watchpoint is judged. */
#include <string.h>
#include <sys/param.h>

#include "debugger/core.h"

static uint64_t locate(Cpu *cpu)
{
    cpu->is_located = false;
    return machine_locate(cpu);
}

static void copy_hit(DebuggerStop *copy, uint8_t *values, const DebuggerStop *hit, size_t size)
{
    *copy = *hit;
    if (!hit->before)
        return;
    copy->before = memcpy(values, hit->before, size);
    copy->after = memcpy(values + size, hit->after, size);
}

void hits_record(Debugger *d, const DebuggerStop *hit, size_t size)
{
    d->has_hit = true;
    d->stop_lane = d->lane;
    copy_hit(&d->stop, d->stop_values, hit, size);
}

static bool is_better(const Debugger *d, const DebuggerStop *hit)
{
    if (!d->has_hit || hit->count != d->stop.count)
        return !d->has_hit || hit->count > d->stop.count;
    return d->stop.reason != STOPPED_BREAKPOINT || (d->stop.breakpoint.is_internal && !hit->breakpoint.is_internal);
}

static void judge(Debugger *d, Entry *entry, DebuggerStop *hit, unsigned lane)
{
    const unsigned selected = d->thread, selected_lane = d->lane;

    if ((entry->is.thread && entry->is.thread != hit->thread) || (d->scan == SCAN_LAST && hit->count >= d->start))
        return;
    hit->reason = STOPPED_BREAKPOINT;
    hit->breakpoint = entry->is;
    d->thread = hit->thread;
    d->lane = lane;
    if (!entry->is.condition || entry->is.condition(d, hit, entry->is.context)) {
        if (entry->hit.reason != STOPPED_BREAKPOINT || entry->hit.count != hit->count)
            copy_hit(&entry->hit, entry->hit_values, hit, entry->is.size);
        if (is_better(d, hit))
            hits_record(d, hit, entry->is.size);
    }
    d->thread = selected;
    d->lane = selected_lane;
}

static bool is_enabled(const Entry *entry, BreakKind kind)
{
    return entry->is.kind == kind && !entry->is.is_disabled;
}

static bool find_active_lane(Target *target, const uint32_t item[3], unsigned thread, unsigned *lane)
{
    unsigned owner;
    uint32_t id[3];
    bool is_active = false;

    return target->ops->find_item(target, item, &owner, lane) && owner == thread &&
           target->ops->item_at(target, thread, *lane, id, &is_active) && is_active;
}

void hits_judge_code(Debugger *d, const Cpu *cpu, uint64_t count)
{
    const unsigned thread = running_thread(d);

    if (d->target->ops->is_midway && d->target->ops->is_midway(cpu))
        return;
    d->hook_count = count;
    d->last_cpu = cpu;
    FOR_EACH_ENTRY (entry, d) {
        unsigned lane = d->lane;

        if (entry->is.address == cpu->at.pc && is_enabled(entry, BREAK_CODE) &&
            (!entry->is.has_item || find_active_lane(d->target, entry->is.item, thread, &lane)))
            judge(d, entry, &(DebuggerStop){.count = count, thread}, lane);
    }
    d->hook_count = NO_COUNT;
}

static uint64_t on_code(Cpu *cpu, uint64_t count, uint64_t pc, uint64_t size)
{
    Debugger *d = debugger_of(cpu->instrument);

    (void)pc, (void)size;
    if (d->scan == SCAN_NONE || count < d->next_code || d->is_overshooting)
        return 0;
    d->next_code = count + 1;
    locate(cpu);
    if (d->origin)
        origin_hear(d->origin, cpu, count);
    else
        hits_judge_code(d, cpu, count);
    if (d->scan == SCAN_FIRST && d->has_hit) {
        d->target->ops->interrupt(d->target);
        machine_leave(cpu, count);
    }
    return 0;
}

static bool may_touch(const Debugger *d, uint64_t address, uint64_t size)
{
    return address <= d->armed.last && address + size - 1 >= d->armed.first && d->scan != SCAN_NONE && !d->origin;
}

static bool touches(const Entry *entry, uint64_t address, uint64_t size, unsigned access)
{
    const Breakpoint *watch = &entry->is;

    return watched_by(watch->kind) & access && !watch->is_disabled &&
           (address - watch->address < watch->size || watch->address - address < size);
}

/* `cpu` is NULL if no instruction has made the access. */
static void touch(Debugger *d, Cpu *cpu, uint64_t address, uint64_t size, unsigned access)
{
    if (d->is_overshooting)
        return;
    FOR_EACH_ENTRY (entry, d) {
        if (!touches(entry, address, size, access))
            continue;
        if (cpu && !cpu->alone)
            cpu_trap(cpu, TRAP_ALONE, 0);
        if (!d->has_touches) {
            d->has_touches = true;
            d->touch_count = cpu ? locate(cpu) : NO_COUNT;
            d->touch_thread = running_thread(d);
            d->target->ops->interrupt(d->target);
        }
        if (!entry->touches) {
            entry->touched = MAX(address, entry->is.address);
            entry->lane = d->target->ops->accessing_lane ? d->target->ops->accessing_lane(d->target) : d->lane;
        }
        entry->touches |= access & watched_by(entry->is.kind);
    }
}

static uint64_t on_access(Cpu *cpu, uint64_t event, uint64_t address, uint64_t value)
{
    Debugger *d = debugger_of(cpu->instrument);

    (void)value;
    if (may_touch(d, address, event & EVENT_SIZE))
        touch(d, cpu, address, event & EVENT_SIZE, event >> EVENT_ACCESS_SHIFT & (MEMORY_READ | MEMORY_WRITE));
    return 0;
}

static void on_helper_access(Cpu *cpu, uint64_t address, size_t size, unsigned access, const void *stored)
{
    Debugger *d = debugger_of(cpu->instrument);

    (void)stored;
    if (may_touch(d, address, size))
        touch(d, machine_is_running(cpu) ? cpu : NULL, address, size, access);
}

static void on_target_access(Debugger *d, uint64_t address, uint64_t size, unsigned access)
{
    if (size && may_touch(d, address, size))
        touch(d, NULL, address, size, access);
}

/* Memory that is not mapped counts as zeros. */
static void read_watched(Debugger *d, const Breakpoint *watch, uint8_t *bytes)
{
    if (watch->kind == BREAK_REGISTER)
        core_read_register(d, watch->thread, (unsigned)watch->number, bytes);
    else if (!d->target->ops->read(d->target, watch->address, bytes, watch->size))
        memset(bytes, 0, watch->size);
}

void hits_read_watched(Debugger *d)
{
    FOR_EACH_ENTRY (entry, d)
        if (entry->before && !entry->is.is_disabled)
            read_watched(d, &entry->is, entry->before);
}

static void judge_watch(Debugger *d, Entry *entry, unsigned thread)
{
    const Breakpoint *watch = &entry->is;

    memcpy(entry->after, entry->before, watch->size);
    read_watched(d, watch, entry->after);
    if (watch->kind == BREAK_READ)
        memcpy(entry->before, entry->after, watch->size);
    if ((watch->kind == BREAK_CHANGE || watch->kind == BREAK_REGISTER) &&
        memcmp(entry->before, entry->after, watch->size) == 0)
        return;
    judge(d, entry,
          &(DebuggerStop){.count = d->target->now - (d->scan == SCAN_LAST),
                          thread,
                          .address = entry->touched,
                          entry->touches,
                          entry->before,
                          entry->after},
          entry->touches ? entry->lane : d->lane);
    memcpy(entry->before, entry->after, watch->size);
}

void hits_judge_touches(Debugger *d)
{
    FOR_EACH_ENTRY (entry, d)
        if (entry->touches)
            judge_watch(d, entry, d->touch_thread);
    hits_drop_touches(d);
}

void hits_drop_touches(Debugger *d)
{
    FOR_EACH_ENTRY (entry, d)
        entry->touches = 0;
    d->has_touches = false;
}

void hits_judge_registers(Debugger *d, unsigned thread)
{
    FOR_EACH_ENTRY (entry, d)
        if (is_enabled(entry, BREAK_REGISTER) && entry->is.thread == thread)
            judge_watch(d, entry, thread);
}

void hits_judge_catch(Debugger *d, BreakKind kind, const TargetEvent *event, const Finding *finding, unsigned thread)
{
    const int number = finding ? (int)finding->kind : event->number;

    FOR_EACH_ENTRY (entry, d)
        if (is_enabled(entry, kind) && (entry->is.number == BREAK_ANY || entry->is.number == number))
            judge(d, entry, &(DebuggerStop){.count = d->target->now, thread, .event = *event, finding}, d->lane);
}

/* Generated code runs on for a while after a check, so the run may have to come back. */
static void on_finding(Debugger *d, const Finding *finding)
{
    TargetThread thread;
    uint64_t count = NO_COUNT;

    if (d->is_replaying)
        return;
    if (debugger_find_thread(d, running_thread(d), &thread) && machine_is_running(thread.cpu))
        count = MAX(thread.cpu->heard, thread.cpu->executed + 1);
    history_note_finding(d, finding, count);
    if (is_armed(d, BREAK_FINDING) || count == NO_COUNT)
        d->target->ops->interrupt(d->target);
    d->is_overshooting |= is_armed(d, BREAK_FINDING);
}

void hits_attach(Debugger *d)
{
    static const IrHelper code_helper = {"on_code", on_code}, access_helper = {"on_access", on_access};
    Target *target = d->target;

    target->debugger = d;
    target->on_access = on_target_access;
    target->on_finding = on_finding;
    target->instrument.on_code = &code_helper;
    target->instrument.on_access = &access_helper;
    target->instrument.on_helper_access = on_helper_access;
}
