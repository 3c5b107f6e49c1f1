/* The checks for findings keep state of their own, which no checkpoint holds. So they stay at the frontier, and a
 * replay runs without them. */
#include "debugger/targets/snippet.h"

#include <stdio.h>
#include <stdlib.h>

#include "cpu/check/check.h"
#include "cpu/r600/r600.h"
#include "debugger/targets/solo.h"
#include "machine/api/internal.h"
#include "verify/judge.h"

typedef struct {
    struct Checking *checking;
    Checker *checker;
    Findings *findings;
} ChecksAtWork;

typedef struct {
    Solo solo;
    Stages stages;
    TcMachine *machine;
    bool calls;
    /* While the checks wait. */
    bool are_waiting;
    ChecksAtWork waiting;
    uint64_t frontier;
    void *frontier_state;
} Snippet;

static void swap_checks(Snippet *s)
{
    Cpu *cpu = s->solo.cpu;
    const ChecksAtWork now = {s->machine->checking, cpu->checker, cpu->findings};

    s->machine->checking = s->waiting.checking;
    cpu->checker = s->waiting.checker;
    cpu->findings = s->waiting.findings;
    s->waiting = now;
    s->are_waiting = !s->are_waiting;
    machine_forget_code(s->machine->core, 0, UINT64_MAX);
}

static bool restore(Target *target, const Checkpoint *checkpoint)
{
    Snippet *s = (Snippet *)target;

    if (s->solo.cpu->checker) {
        s->frontier = target->now;
        cpu_copy_state(target->guest, s->frontier_state, cpu_state(s->solo.cpu));
        swap_checks(s);
    }
    return solo_restore(target, checkpoint);
}

/* The checks' notes are part of the processor's state. */
static void rejoin_checks(Snippet *s)
{
    if (!s->are_waiting || s->solo.target.now != s->frontier)
        return;
    cpu_copy_state(s->solo.target.guest, cpu_state(s->solo.cpu), s->frontier_state);
    swap_checks(s);
}

static const char *forget_future(Target *target)
{
    Snippet *s = (Snippet *)target;
    Cpu *cpu = s->solo.cpu;

    rejoin_checks(s);
    if (s->are_waiting) {
        swap_checks(s);
        if (!machine_check(cpu, cpu->checker->checks))
            return "the host is out of memory";
        api_forget_past(s->machine);
    }
    tc_clear_findings(s->machine);
    return NULL;
}

static void describe(Snippet *s, const TcStop *stop, TargetEvent *event)
{
    const Cpu *cpu = s->solo.cpu;
    const bool has_ended = stop->reason == (s->calls ? TC_STOP_RETURN : TC_STOP_END);

    *event = (TargetEvent){has_ended ? TARGET_ENDED : TARGET_TRAPPED, .name = stop->trap};
    snprintf(event->text, sizeof event->text, "%s", tc_stop_message(s->machine));
    event->has_lane = stop->trap && s->solo.target.lanes && r600_trap_has_lane(cpu);
    event->lane = event->has_lane ? (R600Fault){cpu->trap.value}.lane : 0;
}

static void run(Target *target, uint64_t until, unsigned events, TargetEvent *event)
{
    Snippet *s = (Snippet *)target;

    (void)events;
    rejoin_checks(s);

    TcStop stop = tc_run(s->machine, until - target->now);
    target->now = s->solo.cpu->executed;
    if (target->now == until || stop.reason == TC_STOP_REQUEST)
        event->kind = target->now == until ? TARGET_REACHED : TARGET_INTERRUPTED;
    else
        describe(s, &stop, event);
}

static bool write_memory(Target *target, uint64_t address, const void *bytes, size_t size)
{
    return tc_write(((Snippet *)target)->machine, address, bytes, size) == TC_OK;
}

static const char *write_register(Target *target, unsigned thread, unsigned index, const void *value)
{
    Snippet *s = (Snippet *)target;

    (void)thread;
    if (index < target->guest->register_count)
        api_note_register(s->machine, (int)index);
    target->guest->write_register(s->solo.cpu, index, value);
    return NULL;
}

/* A lane's number serves as its work-item's id. */
static bool item_at(Target *target, unsigned thread, unsigned lane, uint32_t id[3], bool *is_active)
{
    const R600Cpu *unit = (const R600Cpu *)((Solo *)target)->cpu;

    if (thread != 1 || lane >= target->lanes || !(r600_wavefront(unit)->lanes >> lane & 1))
        return false;
    id[0] = lane;
    id[1] = id[2] = 0;
    *is_active = unit->now.active >> lane & 1;
    return true;
}

static bool find_item(Target *target, const uint32_t id[3], unsigned *thread, unsigned *lane)
{
    *thread = 1;
    *lane = id[0];
    return id[0] < target->lanes && !id[1] && !id[2];
}

static void destroy(Target *target)
{
    Snippet *s = (Snippet *)target;

    if (s->are_waiting)
        swap_checks(s);
    solo_close(&s->solo);
    stages_free(&s->stages);
    free(s->frontier_state);
    free(s);
}

static void pass_finding(void *context, const Cpu *cpu, const Finding *finding)
{
    Target *target = context;

    (void)cpu;
    target->on_finding(target->debugger, finding);
}

#define SNIPPET_OPS                                                                                                    \
    .run = run, .interrupt = solo_interrupt, .thread_at = solo_thread_at, .running = solo_running, .read = solo_read,  \
    .write = write_memory, .write_register = write_register, .save = solo_save, .restore = restore, .drop = solo_drop, \
    .history_size = solo_history_size, .destroy = destroy, .forget_future = forget_future

Target *snippet_target_create(const Case *c, char error[CASE_ERROR_SIZE])
{
    static const TargetOps ops = {SNIPPET_OPS};
    static const TargetOps lane_ops = {SNIPPET_OPS, .find_item = find_item, .item_at = item_at,
                                       .is_midway = r600_is_midway};
    Snippet *s = surely(calloc(1, sizeof *s));
    Target *target = &s->solo.target;
    TcMachine *machine = s->machine = stage_load(&s->stages, STAGE_MAIN, c, &c->program, c->has_findings);

    if (!stage_enter(machine, c, &c->program, error) ||
        !(solo_open(&s->solo, machine->core, machine->cpu, NULL, 0) || fail_with(error, "the host is out of memory"))) {
        destroy(target);
        return NULL;
    }
    if (c->has_findings)
        judge_declare_results(machine, c);
    api_set_stops(machine, NULL);
    machine->on_report = pass_finding;
    machine->report_context = target;
    s->calls = c->calls;
    s->frontier_state = surely(calloc(1, cpu_state_size(target->guest)));
    target->instrument = machine->instrument;
    target->lanes = target->guest->registers[0].lane_bits ? R600_LANES : 0;
    target->ops = target->lanes ? &lane_ops : &ops;
    target->is_checked = c->has_findings;
    return target;
}
