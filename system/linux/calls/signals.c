/* System calls on signals. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "system/linux/signals.h"
#include "system/linux/syscall.h"
#include "system/linux/thread.h"

/* Where the guest's flags and mask lie differs between the old and the rt form of struct sigaction. */
static int record_action(const Process *process, RecordMode mode, uint64_t address, bool rt, SignalAction *action)
{
    Record record = record_at(process, mode, address);
    uint64_t flags = flags_to_guest(process->abi, FLAGS_SIGACTION, action->flags);
    uint64_t old_mask = signal_set_to_guest(process, action->mask);
    uint32_t host_flags = 0;

    record_word(&record, &action->handler);
    if (!rt) {
        record_word(&record, &old_mask);
        action->mask = signal_set_to_host(process, old_mask);
    }
    record_word(&record, &flags);
    record_word(&record, &action->restorer);
    if (rt)
        record_signal_set(&record, &action->mask);
    flags_to_host(process->abi, FLAGS_SIGACTION, flags, &host_flags);
    action->flags = host_flags;
    return record_result(&record);
}

static int exchange_action(Process *process, int signal, const Arg *arg, bool rt, uint64_t restorer)
{
    SignalAction action = {0};
    SignalAction old;
    int error = arg[1].u ? record_action(process, RECORD_READ, arg[1].u, rt, &action) : 0;

    action.return_address = process->arch->restorer_argument ? restorer : action.restorer;
    if (!error)
        error = signal_change_action(process, signal, arg[1].u ? &action : NULL, &old);
    return error || !arg[2].u ? error : record_action(process, RECORD_WRITE, arg[2].u, rt, &old);
}

int64_t sys_rt_sigaction(Thread *thread, const Arg *arg)
{
    uint64_t size = thread->process->arch->restorer_argument ? arg[4].u : arg[3].u;

    return size == sizeof(SignalSet) ? exchange_action(thread->process, (int)arg[0].i, arg, true, arg[3].u) : -EINVAL;
}

/* SPARC's C libraries negate the number, which once asked for the current kind of frame. */
int64_t sys_sigaction(Thread *thread, const Arg *arg)
{
    Process *process = thread->process;
    int signal = (int)(process->arch->negated_signal ? labs(arg[0].i) : arg[0].i);

    return exchange_action(process, signal_to_host(process, signal), arg, false, 0);
}

int64_t sys_signal(Thread *thread, const Arg *arg)
{
    SignalAction action = {.handler = arg[1].u, .flags = SA_RESETHAND | SA_NODEFER};
    SignalAction old;
    int error = signal_change_action(thread->process, (int)arg[0].i, &action, &old);

    return error ? error : (int64_t)old.handler;
}

static int change_mask(Thread *thread, uint32_t guest_how, SignalSet set, SignalSet untouched)
{
    uint32_t how;

    if (!flags_to_host(thread->process->abi, FLAGS_SIGPROCMASK, guest_how, &how))
        return -EINVAL;
    switch (how) {
    case SIG_BLOCK: return signal_try_mask(thread, thread->mask | set);
    case SIG_UNBLOCK: return signal_try_mask(thread, thread->mask & ~set);
    case SIG_SETMASK: return signal_try_mask(thread, (thread->mask & untouched) | set);
    default: return -EINVAL;
    }
}

int64_t sys_rt_sigprocmask(Thread *thread, const Arg *arg)
{
    SignalSet old = thread->mask;
    SignalSet set;
    int error = arg[3].u == sizeof set ? 0 : -EINVAL;

    if (!error && arg[1].u)
        error = signal_set_read(thread->process, arg[1].u, sizeof set, &set);
    if (!error && arg[1].u)
        error = change_mask(thread, arg[0].u, set, 0);
    return error || !arg[2].u ? error : signal_set_write(thread->process, arg[2].u, old);
}

/* The old calls know only the first 32 signals. */
#define NEW_SIGNALS (~(SignalSet)UINT32_MAX)

int64_t sys_sigprocmask(Thread *thread, const Arg *arg)
{
    const Process *process = thread->process;
    const uint64_t *set = arg[1].p;
    uint64_t *old = arg[2].p;

    if (old)
        *old = (uint32_t)signal_set_to_guest(process, thread->mask);
    return set ? change_mask(thread, arg[0].u, signal_set_to_host(process, *set), NEW_SIGNALS) : 0;
}

int64_t sys_sgetmask(Thread *thread, const Arg *arg)
{
    (void)arg;
    return (uint32_t)signal_set_to_guest(thread->process, thread->mask);
}

int64_t sys_ssetmask(Thread *thread, const Arg *arg)
{
    int64_t old = sys_sgetmask(thread, arg);
    int error = signal_try_mask(thread, signal_set_to_host(thread->process, arg[0].u));

    return error ? error : old;
}

static SignalSet pending_signals(const Thread *thread)
{
    SignalSet pending = 0;

    syscall(SYS_rt_sigpending, &pending, sizeof pending);
    return (pending | thread->caught) & thread->mask;
}

int64_t sys_rt_sigpending(Thread *thread, const Arg *arg)
{
    return arg[1].u == sizeof(SignalSet) ? signal_set_write(thread->process, arg[0].u, pending_signals(thread))
                                         : -EINVAL;
}

int64_t sys_sigpending(Thread *thread, const Arg *arg)
{
    uint64_t set = (uint32_t)signal_set_to_guest(thread->process, pending_signals(thread));

    return guest_write(thread, arg[0].u, LAYOUT_ULONG, &set);
}

static int64_t suspend(Thread *thread, SignalSet mask)
{
    long result = signal_temporary_mask(thread, mask);

    if (!result)
        result =
            thread_blocking_call(thread, SYS_rt_sigsuspend, (long[6]){(long)&thread->temporary_host_mask, sizeof mask});
    return result == -EINTR ? -ERESTARTNOHAND : result;
}

int64_t sys_rt_sigsuspend(Thread *thread, const Arg *arg)
{
    SignalSet mask;
    int error = signal_set_read(thread->process, arg[0].u, arg[1].u, &mask);

    return error ? error : suspend(thread, mask);
}

int64_t sys_sigsuspend(Thread *thread, const Arg *arg)
{
    return suspend(thread, signal_set_to_host(thread->process, arg[0].u));
}

int64_t sys_pause(Thread *thread, const Arg *arg)
{
    (void)arg;
    return suspend(thread, thread->mask);
}

int64_t sys_rt_sigtimedwait(Thread *thread, const Arg *arg)
{
    SignalSet set;
    siginfo_t info;
    long result = signal_set_read(thread->process, arg[0].u, arg[3].u, &set);

    if (result)
        return result;
    if (!(thread->caught & set & thread->mask))
        result =
            thread_blocking_call(thread, SYS_rt_sigtimedwait, (long[6]){(long)&set, (long)&info, arg[2].i, sizeof set});
    if (result <= 0 && host_signals_take(thread, set & thread->mask, &info)) {
        signal_set_mask(thread, thread->mask);
        result = info.si_signo;
    }
    if (result <= 0)
        return result;
    if (arg[1].u && signal_info_write(thread->process, arg[1].u, &info))
        return -EFAULT;
    return signal_to_guest(thread->process, (int)result);
}

int64_t sys_sigaltstack(Thread *thread, const Arg *arg)
{
    Record in = record_at(thread->process, RECORD_READ, arg[0].u);
    Record out = record_at(thread->process, RECORD_WRITE, arg[1].u);
    StackRecord old = signal_save_stack(thread);
    StackRecord stack;

    if (arg[0].u) {
        record_signal_stack(&in, &stack);

        int error = in.failed ? -EFAULT : signal_change_stack(thread, &stack);

        if (error)
            return error;
    }
    if (arg[1].u)
        record_signal_stack(&out, &old);
    return record_result(&out);
}

static int64_t leave_handler(Thread *thread, bool has_info)
{
    if (thread->process->arch->leave_handler(thread, has_info))
        thread->cpu->executed++;
    else
        signal_bad_frame(thread);
    return -EJUSTRETURN;
}

int64_t sys_rt_sigreturn(Thread *thread, const Arg *arg)
{
    (void)arg;
    return leave_handler(thread, true);
}

int64_t sys_sigreturn(Thread *thread, const Arg *arg)
{
    (void)arg;
    return leave_handler(thread, false);
}

/* A thread may send itself a signal that claims to be a trap, which the host's handler would take for its own. */
static bool send_own_trap(Thread *thread, int64_t target, int signal, siginfo_t *info)
{
    if (target != thread->tid || info->si_code <= 0 || signal < 1 || signal > SIGNAL_COUNT ||
        !(TRAP_SIGNALS & SIGNAL_BIT(signal)))
        return false;
    info->si_signo = signal;
    host_signals_inject(thread, info);
    return true;
}

int64_t sys_rt_sigqueueinfo(Thread *thread, const Arg *arg)
{
    siginfo_t info;
    int error = signal_info_read(thread->process, arg[2].u, &info);

    if (error || send_own_trap(thread, arg[0].i, (int)arg[1].i, &info))
        return error;
    return host_result(syscall(SYS_rt_sigqueueinfo, arg[0].i, arg[1].i, &info));
}

int64_t sys_rt_tgsigqueueinfo(Thread *thread, const Arg *arg)
{
    siginfo_t info;
    int error = signal_info_read(thread->process, arg[3].u, &info);

    if (error || (arg[0].i == getpid() && send_own_trap(thread, arg[1].i, (int)arg[2].i, &info)))
        return error;
    return host_result(syscall(SYS_rt_tgsigqueueinfo, arg[0].i, arg[1].i, arg[2].i, &info));
}

int64_t sys_pidfd_send_signal(Thread *thread, const Arg *arg)
{
    siginfo_t info;

    if (arg[2].u && signal_info_read(thread->process, arg[2].u, &info))
        return -EFAULT;
    return host_result(syscall(SYS_pidfd_send_signal, arg[0].i, arg[1].i, arg[2].u ? &info : NULL, arg[3].u));
}

int64_t sys_signalfd(Thread *thread, const Arg *arg)
{
    SignalSet set;
    int error = signal_set_read(thread->process, arg[1].u, arg[2].u, &set);

    return error ? error : host_result(syscall(SYS_signalfd4, arg[0].i, &set, sizeof set, arg[3].u));
}

int64_t sys_timer_create(Thread *thread, const Arg *arg)
{
    struct sigevent event;
    int timer;

    if (arg[1].u && signal_event_read(thread->process, arg[1].u, &event))
        return -EFAULT;
    if (syscall(SYS_timer_create, arg[0].i, arg[1].u ? &event : NULL, &timer))
        return -errno;

    int error = guest_write(thread, arg[2].u, LAYOUT_INT, &timer);

    if (error)
        syscall(SYS_timer_delete, timer);
    return error;
}
