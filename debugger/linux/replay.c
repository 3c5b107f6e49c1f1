/* Running behind the frontier, from the log. */
#include <string.h>
#include <sys/param.h>

#include "cpu/check/check.h"
#include "debugger/linux/session.h"

static void diverge(Session *session, Run *run)
{
    run_fail_with(run,
                  "history cannot be replayed here, because shared memory or a mapped file was changed from outside");
    if (session->present)
        checkpoint_restore(&session->target, session->present);
}

void strand_rewind(Strand *strand)
{
    Cpu *cpu = strand_cpu(strand);

    cpu->heard = 0;
    if (cpu->checker)
        cpu->checker->depth = 0;
}

void replay_switches(Session *session)
{
    for (Event *event; (event = session->next_event) && event->is_switch && event->count == session->target.now;) {
        session->current = event->strand;
        session->next_event = event->next;
    }
}

/* An instruction that traps is run again, for the Instrument and for what it does before its trap. */
static bool reach_trap(Session *session, Run *run, const Event *event)
{
    bool has_trapped = run_instructions(session, run, event->count + 1);

    if (has_trapped)
        run_find_call(session, run);
    return has_trapped && !run->is_over;
}

static void replay_event(Session *session, Run *run, Event *event)
{
    Cpu *cpu = strand_cpu(event->strand);

    if (cpu->at.pc != event->pc) {
        diverge(session, run);
        return;
    }
    if (event->has_trapped && !reach_trap(session, run, event))
        return;
    if (event->signal && run_announce(run, TARGET_SIGNAL)) {
        *run->event = *event->signal;
        return;
    }
    changes_apply(&session->space, cpu, event->changes, event->size);
    if (event->born) {
        memcpy(cpu_state(strand_cpu(event->born)), event->born_state, cpu_state_size(cpu->guest));
        strand_rewind(event->born);
    }
    session->next_event = event->next;
    run_pass_event(session, run, event);
}

void replay_step(Session *session, Run *run)
{
    Event *event = session->next_event;
    uint64_t count = event ? event->count : session->frontier;

    if (event && count == session->target.now)
        replay_event(session, run, event);
    else if (count < session->target.now || run_instructions(session, run, MIN(count, run->until)))
        diverge(session, run);
    replay_switches(session);
}
