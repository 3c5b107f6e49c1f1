/* Running at the frontier: choosing a thread, giving its agent the turn, and logging what comes of that. */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <utlist.h>

#include "debugger/linux/session.h"
#include "system/linux/signals.h"
#include "system/linux/syscall.h"

/* In ticks. Turns are long because the interpreter runs the end of each. What an agent does takes about as long as so
 * many instructions. */
enum { TURN = 1 << 22, AGENT_COST = 1 << 17 };

/* Threads */

static bool can_run(const Strand *strand)
{
    AgentState state = strand->agent.state.value;

    return state == AGENT_IDLE || state == AGENT_READY || state == AGENT_HOLDING;
}

/* The next one in order that can run, or NULL. */
static Strand *find_other(const Session *session)
{
    Strand *strand, *lowest = NULL;

    DL_FOREACH (session->strands, strand) {
        if (strand == session->current || !can_run(strand))
            continue;
        if (strand->id > session->current->id)
            return strand;
        lowest = lowest ? lowest : strand;
    }
    return lowest;
}

/* A thread keeps its turn until a signal that it holds is settled. One that has exited must lose it at once. */
static void schedule(Session *session)
{
    AgentState state = session->current->agent.state.value;

    if (session->has_ended || state == AGENT_HOLDING ||
        (can_run(session->current) && session->target.now < session->turn_end))
        return;

    Strand *next = find_other(session);

    if (!next && state == AGENT_EXITED)
        next = session->strands;
    session->turn_end = session->target.now + TURN;
    if (next && log_add(session, &(Event){.strand = next, .is_switch = true}))
        session->current = next;
}

void live_give_turn(Session *session, Strand *strand)
{
    if (session->target.now < session->frontier || session->has_ended || !can_run(strand) ||
        session->current->agent.state.value == AGENT_HOLDING)
        return;
    if (strand != session->current && log_add(session, &(Event){.strand = strand, .is_switch = true})) {
        session->current = strand;
        session->turn_end = session->target.now + TURN;
    }
    session->turn_end = MAX(session->turn_end, session->target.now + 2);
}

/* Signals and the end */

static const char *name_signal(const Session *session, int signal)
{
    static char names[SIGNAL_COUNT + 1][sizeof "SIGSTKFLT"];
    const char *name = signal < CLASSIC_SIGNALS ? signal_name(session->process, signal) : NULL;

    if (name)
        snprintf(names[signal], sizeof names[0], "SIG%s", name);
    else
        snprintf(names[signal], sizeof names[0], "SIG%u", (uint8_t)signal);
    return names[signal];
}

static void describe_signal(const Session *session, const Strand *strand, TargetEvent *event)
{
    const siginfo_t *info = &strand->agent.signal;

    *event = (TargetEvent){.kind = TARGET_SIGNAL, .number = info->si_signo, .is_fatal = strand->agent.is_fatal};
    event->name = name_signal(session, info->si_signo);
    if (strand->agent.is_forced && strand->call == NO_CALL && strand->agent.has_trap)
        cpu_describe_trap(strand_cpu(strand), event->text);
    else if (strand->agent.is_forced)
        snprintf(event->text, sizeof event->text, "a signal frame or a context could not be saved or restored");
}

static void describe_end(Session *session)
{
    const int status = session->host.status;
    TargetEvent *event = &session->ending;

    *event = (TargetEvent){.kind = TARGET_ENDED, .number = WEXITSTATUS(status), .is_fatal = WIFSIGNALED(status)};
    if (event->is_fatal) {
        event->number = WTERMSIG(status);
        event->name = name_signal(session, event->number);
    }
    for (const Strand *strand = session->strands; strand; strand = strand->next)
        if (strand->agent.call == SYS_execveat)
            snprintf(event->text, sizeof event->text,
                     "it had executed another program, which ran outside the debugger");
}

/* Turns */

static CallId call_id(const Session *session, int64_t number)
{
    const LinuxAbi *abi = session->process->abi;

    return (uint64_t)number < abi->call_count ? abi->calls[number] : CALL_UNKNOWN;
}

static bool call_forks(CallId id)
{
    return id == CALL_clone || id == CALL_clone_tls_last || id == CALL_clone3 || id == CALL_fork || id == CALL_vfork;
}

/* Some calls need nothing of the guest's process but its memory. Making them here is quicker, and lets the clocks of
 * processor time count the guest's instructions. */
static bool needs_no_agent(const Session *session, const Strand *strand)
{
    CallRequest request;

    if (strand->agent.state.value != AGENT_IDLE || strand->call == NO_CALL || session->process->options.strace)
        return false;
    session->process->arch->read_call(strand_cpu(strand), &request);
    switch (call_id(session, strand->call)) {
    case CALL_brk:
    case CALL_gettimeofday:
    case CALL_madvise:
    case CALL_mprotect:
    case CALL_mremap:
    case CALL_munmap:
    case CALL_time: return true;
    case CALL_clock_gettime:
    case CALL_clock_gettime64: return (int32_t)request.arguments[0] >= 0; /* not by a process's or thread's id */
    case CALL_getrusage: return (int32_t)request.arguments[0] != RUSAGE_CHILDREN;
    case CALL_times: return !session->has_children;
    case CALL_mmap:
    case CALL_mmap2: return (int32_t)request.arguments[4] == -1;
    default: return false;
    }
}

/* Gives the current thread's agent the turn, and fills in the event. Returns whether that was a tick. */
static bool serve(Session *session, Event *event)
{
    Strand *strand = session->current;
    Host *host = &session->host;
    Cpu *cpu = strand_cpu(strand);
    const AgentState before = strand->agent.state.value;

    cpu->trap = strand->trap;
    recorder_begin(&session->recorder, cpu);
    if (needs_no_agent(session, strand) && !host->is_gone)
        session->process->arch->trap(strand->agent.thread);
    else if (!host->is_gone)
        host_serve(host, &strand->agent, find_other(session));

    const bool has_changed = recorder_end(&session->recorder, cpu);
    const AgentState state = strand->agent.state.value;

    if (host->has_lent_memory)
        recorder_add_stores(&session->recorder);
    session->may_diverge |= session->recorder.has_volatile;
    session->has_children |= call_forks(call_id(session, strand->call)) && !host->born;
    event->born = (Strand *)host->born;
    event->ends = host->is_gone;
    event->exits = !event->ends && state == AGENT_EXITED;
    event->blocks = !event->ends && state >= AGENT_BLOCKED && state <= AGENT_READY;
    event->returns = !event->ends && state == AGENT_IDLE && strand->call != NO_CALL && !strand->agent.thread->restart;
    host->has_lent_memory = false;
    host->born = NULL;
    /* Taking hold of a signal is no tick, unless it has left a mark. */
    return has_changed || event->ends || state != AGENT_HOLDING || before != AGENT_IDLE;
}

static void take_turn(Session *session, Run *run, TargetEvent *signal)
{
    Strand *strand = session->current;
    Event event = {.pc = strand_cpu(strand)->at.pc, .strand = strand, .signal = signal, .call = strand->call};

    if (!serve(session, &event))
        return;
    event.has_trapped = strand->has_trapped;
    strand->has_trapped = false;
    if (event.born) {
        event.born->id = ++session->last_id;
        event.born->call = NO_CALL;
    }
    if (event.ends)
        describe_end(session);
    if (strand->agent.state.value == AGENT_IDLE)
        strand->call = NO_CALL;
    session->turn_end -= MIN(session->turn_end, call_id(session, event.call) == CALL_sched_yield ? TURN : AGENT_COST);

    const Event *logged = log_add(session, &event);

    if (logged)
        run_pass_event(session, run, logged);
}

static void deliver(Session *session, Run *run)
{
    Strand *strand = session->current;
    const int number = strand->agent.signal.si_signo;
    TargetEvent signal;

    /* As a replay does, in case one has led here. */
    if (strand->has_trapped && !run_instructions(session, run, session->target.now + 1))
        return;
    strand_cpu(strand)->trap = strand->trap;
    if (number)
        describe_signal(session, strand, &signal);
    if (number && number != strand->sent && run_announce(run, TARGET_SIGNAL)) {
        *run->event = signal;
        return;
    }
    strand->sent = 0;
    take_turn(session, run, number ? &signal : NULL);
}

static void run_thread(Session *session, Run *run)
{
    Strand *strand = session->current;

    strand->agent.has_trap = !strand->agent.thread->attention;
    if (strand->agent.has_trap) {
        if (!run_instructions(session, run, find_other(session) ? MIN(run->until, session->turn_end) : run->until))
            return;

        int64_t call = run_find_call(session, run);

        if (run->is_over)
            return;
        strand->call = call;
        strand->trap = strand_cpu(strand)->trap;
        strand->has_trapped = strand->trap.kind != TRAP_BUS; /* a stand-in has no end */
    }
    take_turn(session, run, NULL);
}

void live_step(Session *session, Run *run)
{
    Host *host = &session->host;
    const unsigned seen = host->news.value;
    const Strand *strand = session->current;

    for (Strand *other = session->strands; other; other = other->next)
        if (other->is_blocked)
            host_resume(&other->agent);
    schedule(session);
    if (session->current != strand)
        return;

    const AgentState state = strand->agent.state.value;

    if (host->is_gone || state == AGENT_READY)
        take_turn(session, run, NULL);
    else if (state == AGENT_HOLDING)
        deliver(session, run);
    else if (state == AGENT_IDLE)
        run_thread(session, run);
    else if (!host->is_interrupted)
        host_await_news(host, seen);
    if (session->target.now > session->frontier)
        schedule(session);
}

void live_withdraw_fault(Session *session, Strand *strand)
{
    strand->has_trapped = false;
    strand->agent.signal.si_signo = 0;
    host_serve(&session->host, &strand->agent, false);
}

/* What this writes to memory, such as the time that is left, is logged with the next event. */
bool live_withdraw_call(Session *session, Strand *strand)
{
    recorder_begin(&session->recorder, strand_cpu(strand));

    bool is_withdrawn = strand->agent.state.value == AGENT_IDLE || host_withdraw(&session->host, &strand->agent);

    recorder_end(&session->recorder, strand_cpu(strand));
    if (is_withdrawn)
        strand->call = NO_CALL;
    return is_withdrawn;
}
