#include "debugger/linux/host.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "debugger/linux/buffers.h"
#include "system/linux/signals.h"
#include "system/linux/thread.h"

enum { MICROSECOND = 1000, MILLISECOND = 1000 * MICROSECOND };

/* The host never blocks this signal, and no guest would send it with this code. */
enum { NUDGE = SIGBUS, NUDGE_CODE = -99 };

/* Bells */

static void wake(Bell *bell)
{
    if (bell->sleepers)
        syscall(SYS_futex, &bell->value, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void ring(Bell *bell, unsigned value)
{
    bell->value = value;
    wake(bell);
}

static void announce(Host *host)
{
    host->news.value++;
    wake(&host->news);
}

/* Waits a while for the value to differ, with no limit if `nanoseconds` is 0. Waking a thread takes longer than most
 * system calls do, so it spins first for as long as that has been paying. */
static void await(Bell *bell, unsigned value, long nanoseconds)
{
    enum { MOST_SPINS = 2048, RETRY_EVERY = 128 };
    unsigned spins = ++bell->waits % RETRY_EVERY ? bell->spins : MOST_SPINS;

    for (unsigned i = 0; i < spins; i++) {
        if (bell->value != value) {
            bell->spins = i ? MOST_SPINS : bell->spins;
            return;
        }
        __builtin_ia32_pause();
    }
    bell->spins /= 4;
    bell->sleepers++;
    syscall(SYS_futex, &bell->value, FUTEX_WAIT_PRIVATE, value,
            nanoseconds ? &(struct timespec){0, nanoseconds} : NULL);
    bell->sleepers--;
}

static bool change_state(Agent *agent, unsigned from, AgentState to)
{
    return atomic_compare_exchange_strong(&agent->state.value, &from, to);
}

/* The agents' side */

static Host *host_of(const Thread *thread)
{
    return thread->process->options.context;
}

static void await_turn(Agent *agent)
{
    for (unsigned state; (state = agent->state.value) != AGENT_BUSY;)
        await(&agent->state, state, 0);
}

static void report(Agent *agent, AgentState state)
{
    Host *host = host_of(agent->thread); /* since an agent that has exited may be freed at once */

    agent->state.value = state;
    announce(host);
}

static void take_turn(Thread *thread)
{
    Agent *agent = thread->context;

    await_turn(agent);
    if (agent->has_trap)
        thread->process->arch->trap(thread);
    else
        signal_deliver(thread);
    if (!thread->exited && thread->process->options.supervisor)
        report(agent, AGENT_IDLE);
}

static bool is_broken_off(const Thread *thread, long result)
{
    return (result == -EINTR || result == -ERESTARTSYS || result == -ERESTARTNOINTR) && !thread->attention;
}

static void sit_out_pause(Host *host, Agent *agent)
{
    if (!agent->must_pause || !change_state(agent, AGENT_BLOCKED, AGENT_PAUSED))
        return;
    announce(host);
    while (agent->state.value == AGENT_PAUSED)
        await(&agent->state, AGENT_PAUSED, 0);
}

/* A sleep that is broken off goes on for the time that it had left. */
static void keep_time_left(long number, long arguments[6], struct timespec *left, bool has_begun)
{
    long *times = &arguments[number == SYS_clock_nanosleep ? 2 : 0];

    if (number != SYS_nanosleep && (number != SYS_clock_nanosleep || arguments[1] & TIMER_ABSTIME))
        return;
    if (!times[1])
        times[1] = (long)left;
    if (has_begun)
        times[0] = (long)left, *left = *(const struct timespec *)times[1];
}

static long blocking_call(Thread *thread, long number, const long arguments[6])
{
    Host *host = host_of(thread);
    Agent *agent = thread->context;
    struct timespec left;
    Detour detour;
    long result = 0;

    detour_begin(&detour, thread, number, arguments);
    agent->call = number;
    agent->reads_terminal = call_reads_terminal(number, arguments);
    report(agent, AGENT_CALLING);
    do {
        keep_time_left(number, detour.arguments, &left, result == -EINTR);
        result = thread_host_call(thread, number, detour.arguments);
        if (is_broken_off(thread, result))
            sit_out_pause(host, agent);
    } while (is_broken_off(thread, result) && !agent->is_withdrawn);
    if (agent->is_withdrawn) {
        result = -ERESTARTNOINTR;
    } else if (!change_state(agent, AGENT_CALLING, AGENT_BUSY)) {
        host->ready++;
        report(agent, AGENT_READY);
        machine_interrupt(host->running); /* which may have been running with no end to its turn */
        await_turn(agent);
        host->ready--;
    }
    agent->call = -1;
    return detour_end(&detour, thread, result);
}

static bool admits(Thread *thread, siginfo_t *info, bool is_forced)
{
    Agent *agent = thread->context;
    uint64_t handler = thread->process->actions[info->si_signo - 1].handler;

    agent->signal = *info;
    agent->is_forced = is_forced;
    agent->is_fatal = is_forced ? handler <= HANDLER_IGNORE || thread->mask & SIGNAL_BIT(info->si_signo)
                                : handler == HANDLER_DEFAULT && signal_is_fatal(info->si_signo);
    report(agent, AGENT_HOLDING);
    await_turn(agent);
    *info = agent->signal;
    return info->si_signo;
}

/* Ctrl-C is the debugger's. */
static bool owns(const siginfo_t *info)
{
    return (info->si_signo == SIGINT && info->si_code == SI_KERNEL) ||
           (info->si_signo == NUDGE && info->si_code == NUDGE_CODE);
}

static Agent *create_agent(const Host *host, Thread *thread)
{
    Agent *agent = calloc(1, host->agent_size);

    if (agent)
        *agent = (Agent){.thread = thread, .call = -1};
    return thread->context = agent;
}

static void on_start(Thread *thread)
{
    Host *host = host_of(thread);

    host->born = create_agent(host, thread);
    if (!host->born)
        host_signals_die(SIGKILL);
}

static void on_thread_exit(Thread *thread)
{
    report(thread->context, AGENT_EXITED);
}

static void ignore_finding(const Thread *thread, const Finding *finding)
{
    (void)thread, (void)finding;
}

/* A child runs by itself. One of vfork shares the debugger's translations and Instrument, until host_serve takes them
 * back. */
static void on_child(Thread *thread)
{
    Process *process = thread->process;
    Host *host = host_of(thread);

    host->has_lent_memory = true;
    host->lent_instrument = *host->instrument;
    *host->instrument = (Instrument){0};
    process->options.supervisor = NULL;
    process->options.step = NULL;
    process->options.on_finding = ignore_finding;
    process->options.observed = false;
    if (process->shares_memory)
        machine_forget_code(process->machine, 0, UINT64_MAX);
    else
        memory_observe(process->memory, NULL, NULL);
}

static _Noreturn void end(Thread *thread, const Ending *ending)
{
    (void)thread;
    if (ending->kind == END_SIGNAL)
        host_signals_die(ending->info.si_signo);
    _exit(ending->status);
}

void host_prepare(Host *host, ProcessOptions *options)
{
    static const Supervisor supervisor = {on_start, on_thread_exit, on_child, blocking_call, admits, owns};

    options->supervisor = &supervisor;
    options->step = take_turn;
    options->end = end;
    options->context = host;
    options->observed = true;
    options->limit = 0;
}

/* The life of the process */

static void close_as_exec_does(void)
{
    DIR *directory = opendir("/proc/thread-self/fd");

    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        int file = (int)strtol(entry->d_name, NULL, 10);

        if (file != dirfd(directory) && fcntl(file, F_GETFD) == FD_CLOEXEC)
            close(file);
    }
    closedir(directory);
}

static int run_process(void *context)
{
    Host *host = context;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != host->parent)
        return 1;
    close_as_exec_does();
    process_run_here(host->process, host->first_mask);
}

/* The process borrows this thread's local storage, so this one uses none until the process has gone. */
static void *keep_process(void *context)
{
    Host *host = context;
    char *stack = host_stack_create();
    int flags = CLONE_VM | CLONE_PARENT_SETTID;

    host->status = W_EXITCODE(0, SIGKILL);
    if (stack && clone(run_process, stack + HOST_STACK_SIZE, flags, host, &host->pid) > 0)
        syscall(SYS_wait4, host->pid, &host->status, __WALL, NULL);
    if (stack)
        munmap(stack, HOST_STACK_SIZE);
    host->is_gone = true;
    machine_interrupt(host->running);
    announce(host);
    return NULL;
}

Agent *host_start(Host *host)
{
    Agent *agent = create_agent(host, host->process->threads);

    if (!agent)
        return NULL;
    host->parent = getpid();
    host->running = agent->thread->cpu;
    host->first_mask = host_signals_mask(SIG_SETMASK, ~(SignalSet)0);

    int error = pthread_create(&host->keeper, NULL, keep_process, host);

    host_signals_mask(SIG_SETMASK, host->first_mask);
    if (!error) {
        host_serve(host, agent, false); /* an empty turn, after which it is ready */
        if (!host->is_gone)
            return agent;
        pthread_join(host->keeper, NULL);
    }
    free(agent);
    errno = error ? error : EAGAIN;
    return NULL;
}

void host_kill(Host *host)
{
    if (!host->is_gone)
        kill(host->pid, SIGKILL);
    pthread_join(host->keeper, NULL);
}

/* The debugger's side */

void host_interrupt(Host *host)
{
    int saved_errno = errno;

    host->is_interrupted = true;
    machine_interrupt(host->running);
    announce(host);
    errno = saved_errno;
}

void host_await_news(Host *host, unsigned seen)
{
    await(&host->news, seen, 0);
}

static bool has_turn(const Agent *agent)
{
    AgentState state = agent->state.value;

    return state == AGENT_BUSY || state == AGENT_CALLING;
}

static void await_call(Host *host, Agent *agent, unsigned seen, bool others_wait)
{
    enum { PATIENCE = 200 * MICROSECOND };

    if (!host->is_interrupted && agent->call == SYS_execveat) { /* the others may be dead */
        await(&host->news, seen, 0);
        return;
    }
    if (!host->is_interrupted && !(others_wait && agent->call == SYS_futex))
        await(&host->news, seen, others_wait ? PATIENCE : 0);
    if (others_wait || host->is_interrupted)
        change_state(agent, AGENT_CALLING, AGENT_BLOCKED);
}

void host_serve(Host *host, Agent *agent, bool others_wait)
{
    ring(&agent->state, AGENT_BUSY);
    for (unsigned seen; seen = host->news.value, has_turn(agent) && !host->is_gone;) {
        if (agent->state.value == AGENT_CALLING) {
            await_call(host, agent, seen, others_wait || host->ready);
            continue;
        }
        await(&host->news, seen, host->is_interrupted ? 100 * MILLISECOND : 0);
        if (host->is_interrupted && host->news.value == seen)
            kill(host->pid, SIGCONT); /* It may have stopped itself. */
    }
    if (host->has_lent_memory) {
        *host->instrument = host->lent_instrument;
        machine_forget_code(host->process->machine, 0, UINT64_MAX);
    }
}

static void nudge(const Host *host, const Agent *agent)
{
    siginfo_t info = {.si_signo = NUDGE, .si_code = NUDGE_CODE};

    syscall(SYS_rt_tgsigqueueinfo, host->pid, agent->thread->tid, NUDGE, &info);
}

static void break_off(Host *host, Agent *agent)
{
    agent->must_pause = true;
    /* A nudge that comes just before the call is lost. */
    for (unsigned seen; seen = host->news.value, agent->state.value == AGENT_BLOCKED && !host->is_gone;) {
        nudge(host, agent);
        await(&host->news, seen, MILLISECOND);
    }
}

void host_pause(Host *host, Agent *agent, bool guards_memory)
{
    if (agent->state.value == AGENT_BLOCKED &&
        (agent->reads_terminal || (guards_memory && call_reads_memory(agent->call))))
        break_off(host, agent);
}

bool host_withdraw(Host *host, Agent *agent)
{
    if (agent->call == SYS_execveat)
        return false;
    break_off(host, agent);
    if (agent->state.value != AGENT_PAUSED)
        return false;
    agent->is_withdrawn = true;
    host_serve(host, agent, false);
    agent->is_withdrawn = agent->must_pause = agent->has_trap = false;
    host_serve(host, agent, false); /* which settles the restart */
    return true;
}

void host_resume(Agent *agent)
{
    agent->must_pause = false;
    if (change_state(agent, AGENT_PAUSED, AGENT_BLOCKED))
        wake(&agent->state);
}

void host_send(Host *host, Agent *agent, int signal)
{
    siginfo_t info = {.si_signo = signal, .si_code = SI_USER};

    info.si_pid = host->parent;
    info.si_uid = getuid();
    if (signal == SIGKILL || signal == SIGSTOP) {
        kill(host->pid, signal);
    } else if (!(agent->thread->caught & SIGNAL_BIT(signal))) {
        host_signals_inject(agent->thread, &info);
        nudge(host, agent);
    }
}
