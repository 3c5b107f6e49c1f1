/* Masks, actions and delivery. */
#include "system/linux/signals.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "system/linux/thread.h"

#define STOP_SIGNALS (SIGNAL_BIT(SIGSTOP) | SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU))
#define QUIET_SIGNALS (SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH))
#define CRASH_SIGNALS                                                                                         \
    (TRAP_SIGNALS | SIGNAL_BIT(SIGQUIT) | SIGNAL_BIT(SIGABRT) | SIGNAL_BIT(SIGSTKFLT) | SIGNAL_BIT(SIGXCPU) | \
     SIGNAL_BIT(SIGXFSZ) | SIGNAL_BIT(SIGSYS))

enum { STACK_AUTODISARM = INT32_MIN };

bool signal_is_fatal(int signal)
{
    return !((STOP_SIGNALS | QUIET_SIGNALS) & SIGNAL_BIT(signal));
}

bool signal_is_crash(int signal)
{
    return CRASH_SIGNALS & SIGNAL_BIT(signal);
}

/* Masks */

/* A signal that waits in the Thread keeps the next of its kind in the host's queue. */
static SignalSet host_mask_for(const Thread *thread, SignalSet mask)
{
    return (mask | thread->caught) & ~FAULT_SIGNALS;
}

static int set_host_mask(Thread *thread, SignalSet mask)
{
    mask = host_mask_for(thread, mask);
    return (int)thread_host_call(thread, SYS_rt_sigprocmask, (const long[6]){SIG_SETMASK, (long)&mask, 0, sizeof mask});
}

static void note_mask(Thread *thread, SignalSet mask)
{
    thread->mask = mask & ~UNBLOCKABLE_SIGNALS;
    if (thread->caught & ~thread->mask)
        thread->attention = true;
}

void signal_set_mask(Thread *thread, SignalSet mask)
{
    note_mask(thread, mask);
    set_host_mask(thread, mask); /* If this is refused, signal_deliver is about to do it. */
}

int signal_try_mask(Thread *thread, SignalSet mask)
{
    int error = set_host_mask(thread, mask);

    if (!error)
        note_mask(thread, mask);
    return error;
}

int signal_hold(Thread *thread)
{
    return set_host_mask(thread, ~(SignalSet)0);
}

int signal_temporary_mask(Thread *thread, SignalSet mask)
{
    /* A signal that came under the old mask came before the call. One that only the new mask admits interrupts it. */
    SignalSet caught = thread->caught;

    if (caught & ~thread->mask)
        return -ERESTARTNOINTR;
    thread->saved_mask = thread->mask;
    thread->has_saved_mask = true;
    thread->mask = mask & ~UNBLOCKABLE_SIGNALS;
    thread->temporary_host_mask = host_mask_for(thread, mask);
    return caught & ~thread->mask ? -ERESTARTNOHAND : 0;
}

void signal_restore_mask(Thread *thread)
{
    if (thread->has_saved_mask)
        note_mask(thread, thread->saved_mask);
    thread->has_saved_mask = false;
}

int signal_read_temporary_mask(Thread *thread, uint64_t address, uint64_t size, const SignalSet **host_mask)
{
    SignalSet mask;

    *host_mask = address ? &thread->temporary_host_mask : NULL;
    if (!address)
        return 0;

    int error = signal_set_read(thread->process, address, size, &mask);

    return error ? error : signal_temporary_mask(thread, mask);
}

/* The alternate stack */

static bool is_on_stack(const SignalStack *stack, uint64_t address)
{
    return !stack->disarms && address > stack->base && address - stack->base <= stack->size;
}

static uint64_t stack_pointer(const Thread *thread)
{
    return thread->process->arch->stack_pointer(thread->cpu);
}

StackRecord signal_save_stack(const Thread *thread)
{
    const SignalStack *stack = &thread->signal_stack;
    int state = is_on_stack(stack, stack_pointer(thread)) ? SS_ONSTACK : 0;

    return (StackRecord){stack->base, stack->size,
                         (stack->size ? state : SS_DISABLE) | (stack->disarms ? STACK_AUTODISARM : 0)};
}

int signal_change_stack(Thread *thread, const StackRecord *stack)
{
    int mode = stack->flags & ~STACK_AUTODISARM;
    bool disarms = stack->flags & STACK_AUTODISARM;

    if (is_on_stack(&thread->signal_stack, stack_pointer(thread)))
        return -EPERM;
    if (mode != 0 && mode != SS_ONSTACK && mode != SS_DISABLE)
        return -EINVAL;
    if (mode != SS_DISABLE && stack->size < thread->process->arch->least_signal_stack)
        return -ENOMEM;
    thread->signal_stack =
        mode == SS_DISABLE ? (SignalStack){0, 0, disarms} : (SignalStack){stack->base, stack->size, disarms};
    return 0;
}

uint64_t signal_frame_address(const Thread *thread, const SignalAction *action, uint64_t size)
{
    const SignalStack *stack = &thread->signal_stack;
    uint64_t top = stack_pointer(thread);

    if (is_on_stack(stack, top))
        return is_on_stack(stack, top - size) ? top - size : 0;
    return (action->flags & SA_ONSTACK && stack->size ? stack->base + stack->size : top) - size;
}

/* Actions */

int signal_change_action(Process *process, int signal, const SignalAction *action, SignalAction *old)
{
    if (signal < 1 || signal > SIGNAL_COUNT || (action && UNBLOCKABLE_SIGNALS & SIGNAL_BIT(signal)))
        return -EINVAL;
    pthread_mutex_lock(&process->lock);
    if (old)
        *old = process->actions[signal - 1];
    if (action) {
        process->actions[signal - 1] = *action;
        process->actions[signal - 1].mask &= ~UNBLOCKABLE_SIGNALS;
        host_signals_follow(process, signal);
    }
    for (Thread *thread = process->threads; action && action->handler == HANDLER_IGNORE && thread;
         thread = thread->next)
        if (atomic_fetch_and(&thread->caught, ~SIGNAL_BIT(signal)) & SIGNAL_BIT(signal))
            thread->attention = true; /* Its host mask must change. */
    pthread_mutex_unlock(&process->lock);
    return 0;
}

static SignalAction take_action(Process *process, int signal)
{
    pthread_mutex_lock(&process->lock);

    SignalAction action = process->actions[signal - 1];

    if (action.handler > HANDLER_IGNORE && action.flags & SA_RESETHAND) {
        process->actions[signal - 1].handler = HANDLER_DEFAULT;
        host_signals_follow(process, signal);
    }
    pthread_mutex_unlock(&process->lock);
    return action;
}

/* Delivery */

static bool enter_handler(Thread *thread, const siginfo_t *info, const SignalAction *action)
{
    const LinuxArch *arch = thread->process->arch;
    Delivery delivery = {info, *action, thread->has_saved_mask ? thread->saved_mask : thread->mask};

    if (thread->restart == ERESTARTNOHAND || (thread->restart == ERESTARTSYS && !(action->flags & SA_RESTART)))
        arch->finish_call(thread->cpu, -EINTR);
    thread->restart = 0;
    if (!arch->enter_handler(thread, &delivery))
        return false;
    thread->has_saved_mask = false;
    if (thread->signal_stack.disarms)
        thread->signal_stack = (SignalStack){0};
    note_mask(thread, thread->mask | action->mask | (action->flags & SA_NODEFER ? 0 : SIGNAL_BIT(info->si_signo)));
    return true;
}

static void act(Thread *thread, const siginfo_t *info)
{
    int signal = info->si_signo;
    SignalAction action = take_action(thread->process, signal);

    if (action.handler > HANDLER_IGNORE) {
        if (!enter_handler(thread, info, &action))
            signal_bad_frame(thread);
    } else if (action.handler == HANDLER_DEFAULT && signal_is_fatal(signal)) {
        process_end(thread, &(Ending){.kind = END_SIGNAL, .info = *info});
    } else if (action.handler == HANDLER_DEFAULT && STOP_SIGNALS & SIGNAL_BIT(signal)) {
        kill(getpid(), signal); /* It was caught for a handler that has gone since. */
    }
}

static bool is_admitted(Thread *thread, siginfo_t *info, bool is_forced)
{
    const Supervisor *supervisor = thread->process->options.supervisor;

    return !supervisor || supervisor->admits(thread, info, is_forced);
}

static void force(Thread *thread, siginfo_t *info, bool trapped)
{
    int signal = info->si_signo;

    if (!is_admitted(thread, info, true))
        return;
    if (info->si_signo != signal) {
        act(thread, info);
        signal_set_mask(thread, thread->mask);
        return;
    }

    SignalAction action = take_action(thread->process, signal);
    bool handled = action.handler > HANDLER_IGNORE && !(thread->mask & SIGNAL_BIT(signal));

    if (handled && enter_handler(thread, info, &action))
        signal_set_mask(thread, thread->mask);
    else if (handled && signal != SIGSEGV)
        signal_bad_frame(thread);
    else
        process_end(thread, &(Ending){.kind = END_SIGNAL, .info = *info, .trapped = trapped});
}

void signal_bad_frame(Thread *thread)
{
    force(thread, &(siginfo_t){.si_signo = SIGSEGV, .si_code = SI_KERNEL}, false);
}

void signal_fault(Thread *thread, int signal, int code, uint64_t address, int trap_number)
{
    siginfo_t info = {.si_signo = signal, .si_code = code};

    info.si_addr = (void *)(uintptr_t)address;
    info.si_addr_lsb = (short)trap_number; /* si_trapno shares its place. */
    force(thread, &info, true);
}

void signal_memory_fault(Thread *thread)
{
    Trap trap = thread->cpu->trap;
    bool mapped = trap.value < UINT64_MAX && memory_covers(thread->process->memory, trap.value, trap.value + 1, 0);

    if (trap.kind == TRAP_ALIGNMENT || trap.kind == TRAP_BUS)
        signal_fault(thread, SIGBUS, trap.kind == TRAP_BUS ? BUS_ADRERR : BUS_ADRALN, trap.value, 0);
    else
        signal_fault(thread, SIGSEGV, mapped ? SEGV_ACCERR : SEGV_MAPERR, trap.value, 0);
}

void signal_deliver(Thread *thread)
{
    siginfo_t info;

    thread->attention = false;
    while (host_signals_take(thread, ~thread->mask, &info))
        if (is_admitted(thread, &info, false))
            act(thread, &info);
    thread->restart = 0;
    signal_restore_mask(thread);
    signal_set_mask(thread, thread->mask);
}
