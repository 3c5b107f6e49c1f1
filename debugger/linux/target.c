#include "debugger/linux/target.h"
#include "system/linux/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "debugger/linux/session.h"
#include "system/linux/abi.h"
#include "system/linux/signals.h"
#include "system/linux/strace.h"

static const char *system_call_name(Target *target, unsigned number)
{
    return strace_call_name(session_of(target)->process->abi, number);
}

static void interrupt(Target *target)
{
    host_interrupt(&session_of(target)->host);
}

/* Threads and memory */

static bool thread_at(Target *target, size_t index, TargetThread *thread)
{
    const Strand *strand = session_of(target)->strands;

    while (strand && index--)
        strand = strand->next;
    if (strand)
        *thread = (TargetThread){.id = strand->id,
                                 .cpu = strand_cpu(strand),
                                 .system_id = strand->agent.thread->tid,
                                 .is_blocked = strand->is_blocked};
    return strand;
}

static unsigned running(Target *target)
{
    return session_of(target)->current->id;
}

static Strand *find_strand(const Session *session, unsigned id)
{
    Strand *strand;

    DL_SEARCH_SCALAR(session->strands, strand, id, id);
    return strand;
}

static bool read_memory(Target *target, uint64_t address, void *bytes, size_t size)
{
    return memory_force_read(session_of(target)->process->memory, address, bytes, size);
}

/* After a change by the user, an instruction that has faulted may not do so again. */
static void note_edit(Session *session)
{
    if (session->target.now == session->frontier)
        session->current->has_trapped = false;
}

static bool write_memory(Target *target, uint64_t address, const void *bytes, size_t size)
{
    note_edit(session_of(target));
    return memory_force_write(session_of(target)->process->memory, address, bytes, size);
}

/* The return of a blocked call would undo the change. So the call is taken back, and made again if the thread comes to
 * it. A replay that passes the change finds no call to take back. */
static const char *write_register(Target *target, unsigned thread, unsigned index, const void *value)
{
    Session *session = session_of(target);
    Strand *strand = find_strand(session, thread);

    if (strand->is_blocked && !session->is_past && !live_withdraw_call(session, strand))
        return "the thread's system call has just returned; step one instruction first";
    strand->is_blocked = false;
    note_edit(session);
    target->guest->write_register(strand_cpu(strand), index, value);
    return NULL;
}

static bool module_at(Target *target, size_t index, TargetModule *module)
{
    return modules_at(session_of(target), index, module);
}

static const void *auxiliary_vector(Target *target, size_t *size)
{
    Session *session = session_of(target);
    const Program *program = session->process->program;
    const LinuxAbi *abi = session->process->abi;

    for (size_t i = 0; i < program->auxv_words; i++)
        abi_store(abi, session->auxv + i * abi->word_size, abi->word_size, program->auxv[i]);
    *size = (size_t)program->auxv_words * abi->word_size;
    return session->auxv;
}

/* The files that describe the guest are made here, where its own entry in /proc has another name. */
static int open_file(Target *target, const char *path)
{
    const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
    Process *process = session_of(target)->process;
    char own[32], host_path[PATH_MAX];
    int length = snprintf(own, sizeof own, "/proc/%d/", session_of(target)->host.pid), file;
    bool is_own = strncmp(path, own, length) == 0;

    snprintf(host_path, sizeof host_path, "%s%s", is_own ? "/proc/self/" : "", is_own ? path + length : path);
    if (process_open_emulated(process, host_path, flags, &file))
        return file;
    snprintf(host_path, sizeof host_path, "%s", path);
    process_host_path(process, host_path, true);
    file = open(host_path, flags);
    return file < 0 ? -errno : file;
}

static void set_signal(Target *target, unsigned thread, int number)
{
    Session *session = session_of(target);
    Strand *strand = find_strand(session, thread);

    if (!strand || session->host.is_gone || number < 0 || number > SIGNAL_COUNT)
        return;
    strand->sent = number;
    if (strand->agent.state.value != AGENT_HOLDING) {
        if (number)
            host_send(&session->host, &strand->agent, number);
    } else if (number != strand->agent.signal.si_signo) {
        strand->agent.signal = (siginfo_t){.si_signo = number, .si_code = SI_USER};
        strand->agent.is_forced = strand->agent.is_fatal = false;
    }
}

static void give_turn(Target *target, unsigned thread)
{
    Strand *strand = find_strand(session_of(target), thread);

    if (strand)
        live_give_turn(session_of(target), strand);
}

/* History */

/* One image of the guest's memory is not history, but what the rest is measured against. */
static size_t history_size(Target *target)
{
    const Session *session = session_of(target);

    return session->other_bytes + session->space.pool.bytes - copies_count(session->space.mirror) * COPY_SIZE;
}

static void forget_past(Target *target, uint64_t count)
{
    Session *session = session_of(target);

    session->host.running = strand_cpu(session->current); /* and so no thread that is about to be freed */
    log_forget_before(session, count);
}

static const char *forget_future(Target *target)
{
    Session *session = session_of(target);
    Strand *holder = session->current;

    if (session->has_ended)
        return "the program has ended";
    for (const Event *event = session->next_event; event; event = event->next) {
        if (!event->is_switch)
            return "the past cannot be changed before a system call or signal that has happened since";
        holder = event->strand;
    }
    session_enter_present(session);
    if (target->now == session->frontier)
        return NULL;
    log_forget_rest(session);
    session->frontier = target->now;
    session->turn_end = 0;
    if (holder->agent.state.value == AGENT_HOLDING && holder->agent.is_forced)
        live_withdraw_fault(session, holder);
    return NULL;
}

/* Making and ending */

static void destroy(Target *target)
{
    Session *session = session_of(target);
    Strand *strand, *next;

    if (session->current)
        host_kill(&session->host);
    if (session->present)
        checkpoint_drop(target, session->present);
    /* Whether the log or the list frees a thread must be as it is at the frontier. */
    for (const Event *event = session->next_event; event; event = event->next) {
        if (event->born)
            DL_APPEND(session->strands, event->born);
        if (event->exits)
            DL_DELETE(session->strands, event->strand);
    }
    session->next_event = session->log;
    log_forget_rest(session);
    if (session->strands)
        session->process->threads = NULL;
    DL_FOREACH_SAFE (session->strands, strand, next)
        strand_destroy(strand);
    recorder_close(&session->recorder);
    space_close(&session->space);
    process_destroy(session->process);
    free(session->modules.list);
    free(session);
}

static void on_finding(const Thread *thread, const Finding *finding)
{
    const Session *session =
        (const Session *)((const char *)thread->process->options.context - offsetof(Session, host));

    if (session->target.on_finding)
        session->target.on_finding(session->target.debugger, finding);
}

static bool start(Session *session)
{
    Process *process = session->process;
    bool has_space = space_open(&session->space, process->memory);

    session->target.guest = process->arch->guest;
    session->target.machine = process->machine;
    session->host = (Host){.process = process, .instrument = &session->target.instrument, .agent_size = sizeof(Strand)};
    host_signals_catch_faults(process->memory);
    if (!recorder_open(&session->recorder, &session->space, process->arch->guest) || !has_space)
        return false;
    session->current = (Strand *)host_start(&session->host);
    if (!session->current)
        return false;
    session->current->id = session->last_id = 1;
    session->current->call = NO_CALL;
    DL_APPEND(session->strands, session->current);
    return true;
}

Target *linux_target_create(const ProcessOptions *options, char error[PROCESS_ERROR_SIZE])
{
    static const TargetOps ops = {
        .run = run_target,
        .interrupt = interrupt,
        .system_call_name = system_call_name,
        .thread_at = thread_at,
        .running = running,
        .read = read_memory,
        .write = write_memory,
        .write_register = write_register,
        .save = checkpoint_save,
        .restore = checkpoint_restore,
        .drop = checkpoint_drop,
        .history_size = history_size,
        .destroy = destroy,
        .forget_past = forget_past,
        .forget_future = forget_future,
        .set_signal = set_signal,
        .give_turn = give_turn,
        .module_at = module_at,
        .auxiliary_vector = auxiliary_vector,
        .open_file = open_file,
    };
    Session *session = calloc(1, sizeof *session);
    ProcessOptions own = *options;

    snprintf(error, PROCESS_ERROR_SIZE, "%s", strerror(ENOMEM));
    if (!session)
        return NULL;
    session->target = (Target){.ops = &ops, .is_checked = options->on_finding};
    session->modules.is_stale = true;
    host_prepare(&session->host, &own);
    own.instrument = &session->target.instrument;
    own.on_finding = options->on_finding ? on_finding : NULL;
    own.on_code = NULL;
    session->process = process_create(&own, error);
    if (!session->process) {
        free(session);
        return NULL;
    }
    if (start(session))
        return &session->target;
    snprintf(error, PROCESS_ERROR_SIZE, "cannot start it under the debugger: %m");
    destroy(&session->target);
    return NULL;
}
