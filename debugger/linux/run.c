/* What a run does alike at the frontier and behind it. */
#include <stdio.h>
#include <sys/param.h>
#include <utlist.h>

#include "debugger/linux/session.h"
#include "system/linux/signals.h"
#include "system/linux/strace.h"

static TargetEvent *finish(Run *run, TargetEventKind kind)
{
    run->is_over = true;
    run->event->kind = kind;
    return run->event;
}

TargetEvent *run_announce(Run *run, TargetEventKind kind)
{
    return !run->is_over && run->wanted & TARGET_EVENT(kind) ? finish(run, kind) : NULL;
}

void run_fail_with(Run *run, const char *text)
{
    snprintf(finish(run, TARGET_TRAPPED)->text, sizeof run->event->text, "%s", text);
}

bool run_instructions(Session *session, Run *run, uint64_t until)
{
    Cpu *cpu = strand_cpu(session->current);

    session->host.running = cpu;
    if (session->host.is_interrupted)
        return false;
    host_signals_attach(session->current->agent.thread);
    cpu->executed = session->target.now;

    Stop stop = machine_run(cpu, until - cpu->executed);

    host_signals_attach(NULL);
    session->target.now = cpu->executed;
    if (stop == STOP_MISMATCH)
        run_fail_with(run, machine_mismatch(cpu));
    return stop == STOP_TRAP && !session->host.is_interrupted;
}

static void name_call(const Session *session, TargetEvent *event, int64_t call)
{
    const char *name = strace_call_name(session->process->abi, call);

    event->number = (int)call;
    event->name = name ? name : "unknown";
}

int64_t run_find_call(Session *session, Run *run)
{
    CallRequest request;

    if (!session->process->arch->read_call(strand_cpu(session->current), &request))
        return NO_CALL;

    int64_t call = (int64_t)MIN(request.number, INT_MAX);

    if (run_announce(run, TARGET_SYSTEM_CALL))
        name_call(session, run->event, call);
    return call;
}

void run_pass_event(Session *session, Run *run, const Event *event)
{
    Strand *strand = event->strand;

    changes_report(&session->target, event->changes, event->size);
    session->target.now++;
    session->has_ended = event->ends;
    strand->is_blocked = event->blocks;
    if (event->born) {
        event->born->is_blocked = false;
        DL_APPEND(session->strands, event->born);
    }
    if (event->exits)
        DL_DELETE(session->strands, strand);
    if (modules_may_change(session, event))
        run_announce(run, TARGET_MODULES);
    if (event->returns)
        run_announce(run, TARGET_SYSTEM_RETURN);
    if (event->returns && run->is_over)
        name_call(session, run->event, event->call);
    if (run->is_over)
        run->event->thread = strand->id;
}

static void step(Session *session, Run *run)
{
    const uint64_t before = session->target.now;
    const Strand *strand = session->current;

    if (session->target.now < session->frontier) {
        replay_step(session, run);
    } else {
        session_enter_present(session);
        live_step(session, run);
        session->frontier = session->target.now;
    }
    if (session->current != strand && session->target.now > before && run_announce(run, TARGET_SWITCH))
        run->event->thread = strand->id;
}

void run_target(Target *target, uint64_t until, unsigned events, TargetEvent *event)
{
    Session *session = (Session *)target;
    Run run = {.until = until, .wanted = events, .event = event};
    Strand *strand;

    *event = (TargetEvent){0};
    while (!run.is_over) {
        if (session->space.has_failed || session->space.pool.has_failed)
            run_fail_with(&run, "the host has refused memory or descriptors that history needs");
        else if (session->has_ended)
            *finish(&run, TARGET_ENDED) = session->ending;
        else if (session->host.is_interrupted && atomic_exchange(&session->host.is_interrupted, false))
            finish(&run, TARGET_INTERRUPTED);
        else if (target->now == until)
            finish(&run, TARGET_REACHED);
        else
            step(session, &run);
    }
    if (!session->is_past)
        DL_FOREACH (session->strands, strand)
            host_pause(&session->host, &strand->agent, false);
}
