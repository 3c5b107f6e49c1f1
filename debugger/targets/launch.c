#include "debugger/targets/launch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cpu/float/host.h"
#include "debugger/targets/solo.h"
#include "system/gpu/work.h"

typedef struct {
    Solo solo;
    GpuWork *work;
    GpuWatch watch;
    struct {
        Worker worker;
        uint64_t wavefronts; /* of a shader's earlier batches */
    } own;
    void (*on_end)(void *context), (*on_close)(void *context);
    void *context;
    bool has_started, has_ended;
    uint64_t end; /* its count */
    /* A wavefront that waits is shown as a copy of the unit in which it runs. */
    R600Cpu *views;
    unsigned shown; /* a bit for each that is up to date */
} Launch;

static R600Cpu *unit_of(Target *target)
{
    return (R600Cpu *)((Solo *)target)->cpu;
}

static unsigned place_of_running(const R600Cpu *unit)
{
    return (unsigned)(unit->wavefront / sizeof(R600Wavefront));
}

/* A bit for each wavefront that has not ended. */
static unsigned live_places(const R600Cpu *unit)
{
    unsigned places = 0;

    for (size_t place = place_of_running(unit); !(places >> place & 1);
         place = unit->wavefronts[place].next / sizeof(R600Wavefront))
        places |= 1U << place;
    return places;
}

static unsigned first_id(Target *target)
{
    const R600Dispatch *dispatch = &unit_of(target)->dispatch;

    return 1 + (unsigned)(dispatch->width ? dispatch->group * howmany(dispatch->items, dispatch->width)
                                          : ((Launch *)target)->own.wavefronts);
}

static unsigned running(Target *target)
{
    return first_id(target) + place_of_running(unit_of(target));
}

static void switch_to(R600Cpu *unit, unsigned place)
{
    R600Wavefront *from = r600_wavefront(unit), *to = &unit->wavefronts[place];

    if (from == to)
        return;
    from->control = unit->now;
    from->pc = unit->cpu.at.pc;
    from->mode = unit->cpu.at.mode;
    unit->wavefront = place * sizeof *to;
    unit->file = to->file;
    unit->now = to->control;
    unit->cpu.at = (Location){to->pc, .mode = to->mode};
}

static Cpu *show(Launch *l, unsigned place)
{
    R600Cpu *unit = unit_of(&l->solo.target), *view = &l->views[place];

    if (place == place_of_running(unit))
        return &unit->cpu;
    if (!(l->shown >> place & 1)) {
        memcpy(view, unit, offsetof(R600Cpu, files));
        switch_to(view, place);
        memcpy(r600_file(view), (char *)unit->files + view->file, sizeof *unit->files);
        l->shown |= 1U << place;
    }
    return &view->cpu;
}

static bool thread_at(Target *target, size_t index, TargetThread *thread)
{
    Launch *l = (Launch *)target;
    const R600Cpu *unit = unit_of(target);
    const uint32_t *group = unit->dispatch.group_id;
    unsigned places = live_places(unit);

    for (; places && index; index--)
        places &= places - 1;
    if (!places)
        return false;

    unsigned place = (unsigned)__builtin_ctz(places);
    *thread = (TargetThread){first_id(target) + place, .cpu = show(l, place)};
    if (unit->dispatch.width)
        snprintf(thread->name, sizeof thread->name, "wavefront %u of group (%u, %u, %u)", place, group[0], group[1],
                 group[2]);
    return true;
}

static bool item_at(Target *target, unsigned thread, unsigned lane, uint32_t id[3], bool *is_active)
{
    const Launch *l = (const Launch *)target;
    const R600Cpu *unit = unit_of(target);
    const unsigned place = thread - first_id(target);

    if (place >= R600_WAVEFRONTS || lane >= R600_LANES || !(live_places(unit) >> place & 1) ||
        !(unit->wavefronts[place].lanes >> lane & 1))
        return false;
    l->work->identify(&l->own.worker, &unit->wavefronts[place], lane, id);
    *is_active =
        (place == place_of_running(unit) ? unit->now.active : unit->wavefronts[place].control.active) >> lane & 1;
    return true;
}

static bool find_item(Target *target, const uint32_t id[3], unsigned *thread, unsigned *lane)
{
    const Launch *l = (const Launch *)target;
    const R600Cpu *unit = unit_of(target);
    uint32_t found[3];

    for (unsigned places = live_places(unit); places; places &= places - 1) {
        const R600Wavefront *wavefront = &unit->wavefronts[__builtin_ctz(places)];

        *thread = first_id(target) + (unsigned)__builtin_ctz(places);
        for (uint64_t lanes = wavefront->lanes; lanes; lanes &= lanes - 1) {
            *lane = (unsigned)__builtin_ctzll(lanes);
            l->work->identify(&l->own.worker, wavefront, *lane, found);
            if (memcmp(found, id, sizeof found) == 0)
                return true;
        }
    }
    return false;
}

static unsigned accessing_lane(Target *target)
{
    return unit_of(target)->watched_lane;
}

static const char *write_register(Target *target, unsigned thread, unsigned index, const void *value)
{
    R600Cpu *unit = unit_of(target);
    const unsigned place = place_of_running(unit);

    switch_to(unit, thread - first_id(target));
    target->guest->write_register(&unit->cpu, index, value);
    switch_to(unit, place);
    ((Launch *)target)->shown = 0;
    return NULL;
}

static void describe_failure(Launch *l, Stop stop, TargetEvent *event)
{
    const Cpu *cpu = l->solo.cpu;
    char message[GPU_ERROR_SIZE] = "";

    report_stop(&l->own.worker, stop, message);
    *event =
        (TargetEvent){TARGET_TRAPPED, .name = stop == STOP_TRAP ? cpu_trap_name(cpu->guest, cpu->trap.kind) : NULL};
    snprintf(event->text, sizeof event->text, "%.*s", GUEST_TEXT_SIZE - 1, message);
    event->has_lane = stop == STOP_TRAP && r600_trap_has_lane(cpu);
    event->lane = event->has_lane ? (R600Fault){cpu->trap.value}.lane : 0;
}

/* Going from one batch to the next is a tick. */
static void end_batch(Launch *l, TargetEvent *event)
{
    Worker *worker = &l->own.worker;

    if (l->work->end_batch && !l->work->end_batch(worker)) {
        *event = (TargetEvent){TARGET_TRAPPED, .text = "the host has run out of memory"};
        return;
    }
    if (worker_go_on(worker)) {
        l->own.wavefronts++;
        l->solo.cpu->executed++;
        return;
    }
    if (!l->has_ended)
        l->on_end(l->context);
    l->has_ended = true;
    l->end = l->solo.cpu->executed;
    event->kind = TARGET_ENDED;
}

/* The unit changes wavefronts within generated code, so only single steps can show where. */
static void run_unit(Launch *l, uint64_t until, bool stops_at_switch, TargetEvent *event)
{
    Target *target = &l->solo.target;
    Cpu *cpu = l->solo.cpu;
    const unsigned thread = running(target);

    for (event->kind = TARGET_REACHED; event->kind == TARGET_REACHED && cpu->executed < until;) {
        Stop stop = machine_run(cpu, stops_at_switch ? 1 : until - cpu->executed);

        if (stop == STOP_INTERRUPT)
            event->kind = TARGET_INTERRUPTED;
        else if (stop == STOP_TRAP && cpu->trap.kind == TRAP_END)
            end_batch(l, event);
        else if (stop != STOP_BUDGET)
            describe_failure(l, stop, event);
        if (stops_at_switch && running(target) != thread)
            event->kind = TARGET_SWITCH;
    }
}

static void pass_finding(void *context, const Cpu *cpu, const Finding *finding)
{
    Launch *l = context;

    (void)cpu;
    if (l->has_started)
        l->solo.target.on_finding(l->solo.target.debugger, finding);
}

static void run(Target *target, uint64_t until, unsigned events, TargetEvent *event)
{
    Launch *l = (Launch *)target;
    const Findings *findings = l->has_started ? NULL : l->work->program->findings;
    fenv_t callers = use_default_floats();

    l->has_started = true;
    for (size_t i = 0; findings && i < findings_count(findings); i++) /* those of the code alone */
        pass_finding(l, NULL, findings_at(findings, i));
    run_unit(l, until, events & TARGET_EVENT(TARGET_SWITCH), event);
    target->now = l->solo.cpu->executed;
    l->shown = 0;
    fesetenv(&callers);
}

static bool restore(Target *target, const Checkpoint *checkpoint)
{
    ((Launch *)target)->shown = 0;
    return solo_restore(target, checkpoint);
}

static const char *forget_future(Target *target)
{
    ((Launch *)target)->has_ended = false;
    return NULL;
}

static void destroy_work(GpuWork *work)
{
    Gpu *gpu = work->program->gpu;

    gpu_unload(work->program);
    gpu_destroy(gpu);
    free(work);
}

static void destroy(Target *target)
{
    Launch *l = (Launch *)target;

    solo_close(&l->solo);
    destroy_work(l->work);
    if (l->on_close)
        l->on_close(l->context);
    free(l->views);
    free(l);
}

Target *launch_target_create(GpuWork *work, void (*on_end)(void *context), void (*on_close)(void *context),
                             void *context)
{
    static const TargetOps ops = {.run = run,
                                  .interrupt = solo_interrupt,
                                  .thread_at = thread_at,
                                  .running = running,
                                  .read = solo_read,
                                  .write = solo_write,
                                  .write_register = write_register,
                                  .save = solo_save,
                                  .restore = restore,
                                  .drop = solo_drop,
                                  .history_size = solo_history_size,
                                  .destroy = destroy,
                                  .forget_future = forget_future,
                                  .find_item = find_item,
                                  .item_at = item_at,
                                  .accessing_lane = accessing_lane,
                                  .is_midway = r600_is_midway};
    Launch *l = malloc(sizeof *l);

    if (!l) {
        destroy_work(work);
        return NULL;
    }
    *l = (Launch){{{&ops, .lanes = R600_LANES, .is_checked = work->watch->finding}, .cpu = NULL},
                  work,
                  {.finding = work->watch->finding, .context = l},
                  .on_end = on_end,
                  on_close,
                  context,
                  .views = aligned_alloc(CPU_ALIGNMENT, R600_WAVEFRONTS * sizeof *l->views)};
    work->watch = &l->watch;
    work->program->on_finding = pass_finding;
    work->program->has_barriers = true; /* so that a group's wavefronts all exist from its start */
    if (l->views && work_start_alone(work, &l->own.worker) &&
        solo_open(&l->solo, work->program->gpu->machine, &l->own.worker.unit->cpu, &l->own, sizeof l->own))
        return &l->solo.target;
    destroy(&l->solo.target);
    return NULL;
}

uint64_t launch_target_entry(const Target *target)
{
    return ((const Launch *)target)->work->program->code.address;
}

uint64_t launch_target_items_done(const Target *target)
{
    const Launch *l = (const Launch *)target;

    if (l->has_ended && target->now == l->end)
        return l->work->items;
    return l->own.wavefronts * l->work->program->gpu->chip->wavefront_size;
}
