/* A debugger's making and end, and the state that it shows. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cpu/registers.h"
#include "debugger/core.h"

bool core_fail(Debugger *d, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(d->error, sizeof d->error, format, arguments);
    va_end(arguments);
    return false;
}

bool core_out_of_memory(Debugger *d)
{
    return core_fail(d, "the host is out of memory");
}

void core_notify(const Debugger *d, const char *format, ...)
{
    char text[GUEST_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (d->options.on_notice)
        d->options.on_notice(d->options.context, text);
}

bool core_grow(void *array, size_t count, size_t item_size)
{
    void **items = array;

    if (count & (count - 1)) /* there is room up to the next power of two */
        return true;

    void *grown = reallocarray(*items, count ? 2 * count : 1, item_size);
    if (grown)
        *items = grown;
    return grown;
}

static uint64_t hash_modules(Target *target)
{
    TargetModule module;
    uint64_t hash = 0;

    for (size_t i = 0; target->ops->module_at && target->ops->module_at(target, i, &module); i++)
        hash = ((hash * 0x9e3779b97f4a7c15 ^ module.start) * 0x9e3779b97f4a7c15 ^ module.end) + (uintptr_t)module.path;
    return hash;
}

void core_check_modules(Debugger *d)
{
    const uint64_t before = d->modules;

    if (d->options.on_modules && (d->modules = hash_modules(d->target)) != before)
        d->options.on_modules(d->options.context);
}

static void release_target(Debugger *d)
{
    history_free(d);
    d->target->ops->destroy(d->target);
    free(d->armed.addresses);
}

static bool adopt(Debugger *d, Target *target)
{
    d->target = target;
    d->armed = (Armed){.is_stale = true};
    d->stop = (DebuggerStop){0};
    d->hook_count = NO_COUNT;
    d->thread = d->lane = d->announced = 0;
    d->modules = hash_modules(target);
    hits_attach(d);
    core_settle_selection(d);
    return history_start(d);
}

Debugger *debugger_create(Target *target, const DebuggerOptions *options)
{
    Debugger *d = calloc(1, sizeof *d);

    if (!d) {
        target->ops->destroy(target);
        return NULL;
    }
    d->options = options ? *options : (DebuggerOptions){0};
    if (!d->options.history_limit)
        d->options.history_limit = DEBUGGER_HISTORY_LIMIT;
    d->stop_values = malloc(2 * BREAK_WATCH_LIMIT);
    if (adopt(d, target) && d->stop_values)
        return d;
    debugger_destroy(d);
    return NULL;
}

bool debugger_restart(Debugger *debugger, Target *target)
{
    release_target(debugger);
    debugger->is_shown = false;
    return adopt(debugger, target);
}

void debugger_destroy(Debugger *debugger)
{
    if (!debugger)
        return;
    if (debugger->target->on_leave)
        debugger->target->on_leave(debugger->target->viewer);
    release_target(debugger);
    FOR_EACH_ENTRY (entry, debugger)
        entry_destroy(entry);
    free(debugger->breakpoints.entries);
    free(debugger->stop_values);
    free(debugger);
}

void debugger_show(Debugger *debugger)
{
    if (debugger->target->show && !debugger->is_shown)
        debugger->target->show(debugger->target->viewer);
    debugger->is_shown = true;
    debugger->unshown = 0;
}

Target *debugger_target(const Debugger *debugger)
{
    return debugger->target;
}

const char *debugger_error(const Debugger *debugger)
{
    return debugger->error;
}

bool debugger_thread_at(Debugger *debugger, size_t index, TargetThread *thread)
{
    return debugger->target->ops->thread_at(debugger->target, index, thread);
}

static bool find_thread(Debugger *d, unsigned id, TargetThread *thread)
{
    for (size_t i = 0; debugger_thread_at(d, i, thread); i++)
        if (thread->id == id)
            return true;
    return false;
}

bool debugger_find_thread(Debugger *debugger, unsigned id, TargetThread *thread)
{
    return find_thread(debugger, id, thread) || core_fail(debugger, "there is no thread %u", id);
}

static bool has_lane(const Debugger *d, unsigned lane)
{
    Target *target = d->target;
    uint32_t id[3];
    bool is_active;

    return lane < target->lanes &&
           (!target->ops->item_at || target->ops->item_at(target, d->thread, lane, id, &is_active));
}

void core_settle_selection(Debugger *d)
{
    TargetThread thread;

    if (find_thread(d, d->thread, &thread) || find_thread(d, running_thread(d), &thread) ||
        debugger_thread_at(d, 0, &thread)) {
        d->thread = thread.id;
        d->last_cpu = thread.cpu;
    }
    for (unsigned lane = 0; lane < d->target->lanes && !has_lane(d, d->lane); lane++)
        d->lane = lane;
}

bool debugger_select_thread(Debugger *debugger, unsigned id)
{
    TargetThread thread;

    if (!debugger_find_thread(debugger, id, &thread))
        return false;
    debugger->thread = id;
    core_settle_selection(debugger);
    return true;
}

unsigned debugger_thread(const Debugger *debugger)
{
    return debugger->thread;
}

bool debugger_select_lane(Debugger *debugger, unsigned lane)
{
    if (!debugger->target->lanes)
        return core_fail(debugger, "a thread of %s has no lanes", debugger->target->guest->name);
    if (!has_lane(debugger, lane))
        return core_fail(debugger, "wavefront %u has no work-item in lane %u", debugger->thread, lane);
    debugger->lane = lane;
    return true;
}

unsigned debugger_lane(const Debugger *debugger)
{
    return debugger->lane;
}

const Cpu *debugger_cpu(Debugger *debugger)
{
    TargetThread thread;

    if (debugger->hook_count == NO_COUNT && find_thread(debugger, debugger->thread, &thread))
        debugger->last_cpu = thread.cpu;
    return debugger->last_cpu;
}

size_t core_register_size(const Guest *guest, unsigned index)
{
    if (index < guest->register_count)
        return guest_register_size(&guest->registers[index]);
    for (const GuestView *view = guest->views; view < guest->views + guest->view_count; view++)
        if (!view->span && view->first == index)
            return guest_register_size(&view->is);
    return 0;
}

bool core_read_register(Debugger *d, unsigned thread, unsigned index, void *value)
{
    TargetThread found;

    if (!find_thread(d, thread, &found))
        return false;
    d->target->guest->read_register(found.cpu, index, value);
    return true;
}

bool debugger_write_register(Debugger *debugger, unsigned index, const void *value)
{
    size_t size = core_register_size(debugger->target->guest, index);

    return history_edit(debugger,
                        (Edit){.thread = debugger->thread, index, size ? size : sizeof(uint64_t), (void *)value});
}

bool debugger_read(Debugger *debugger, uint64_t address, void *bytes, size_t size)
{
    return debugger->target->ops->read(debugger->target, address, bytes, size) ||
           core_fail(debugger, "cannot access memory at address 0x%" PRIx64, address);
}

/* A write that is bound to fail must not cost the history that lies ahead. */
bool debugger_write(Debugger *debugger, uint64_t address, const void *bytes, size_t size)
{
    uint8_t piece[4096];

    for (size_t done = 0; done < size; done += sizeof piece)
        if (!debugger_read(debugger, address + done, piece, MIN(size - done, sizeof piece)))
            return false;
    return !size || history_edit(debugger, (Edit){.place = address, size, (void *)bytes});
}

bool debugger_set_signal(Debugger *debugger, int number)
{
    Target *target = debugger->target;

    if (!target->ops->set_signal)
        return core_fail(debugger, "only a Linux program has signals");
    if (!history_forget_future(debugger))
        return false;
    target->ops->set_signal(target, debugger->thread, number);
    debugger->announced &= ~TARGET_EVENT(TARGET_SIGNAL);
    debugger->announced |= number ? TARGET_EVENT(TARGET_SIGNAL) : 0;
    return true;
}
