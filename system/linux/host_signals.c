/* The host's signal handlers. They are installed by raw system calls, because the C library refuses signals 32 and 33.
 */
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "system/linux/signals.h"

/* The kernel's struct sigaction. */
typedef struct {
    uintptr_t handler;
    unsigned long flags;
    void (*restorer)(void);
    SignalSet mask;
} HostAction;

long host_call(const volatile sig_atomic_t *attention, long number, const long arguments[6], long refusal);
void host_sigreturn(void);
extern const char host_call_check[], host_call_done[];

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE};

static _Thread_local Thread *current __attribute__((tls_model("initial-exec")));

long thread_host_call(Thread *thread, long number, const long arguments[6])
{
    return host_call(&thread->attention, number, arguments, -ERESTARTNOINTR);
}

long thread_blocking_call(Thread *thread, long number, const long arguments[6])
{
    const Supervisor *supervisor = thread->process->options.supervisor;

    return supervisor ? supervisor->blocking_call(thread, number, arguments)
                      : thread_host_call(thread, number, arguments);
}

/* A signal that lands between host_call's check and the end of its system call cancels the call. Handlers have
 * SA_RESTART, so the kernel also leaves the pc there for a call that it would repeat; by then `syscall` has set %rcx.
 */
static void cancel_host_call(ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;

    if (registers[REG_RIP] >= (greg_t)host_call_check && registers[REG_RIP] < (greg_t)host_call_done) {
        registers[REG_RAX] = registers[REG_RCX] ? -ERESTARTSYS : -ERESTARTNOINTR;
        registers[REG_RIP] = (greg_t)host_call_done;
    }
}

static void install(int signal, uintptr_t handler, unsigned long flags)
{
    bool is_fault = FAULT_SIGNALS & SIGNAL_BIT(signal);
    HostAction action = {
        .handler = handler,
        .flags = flags | SA_SIGINFO | SA_RESTART | HAS_RESTORER | (is_fault ? SA_NODEFER : 0),
        .restorer = host_sigreturn,
        .mask = is_fault ? 0 : ~FAULT_SIGNALS,
    };

    syscall(SYS_rt_sigaction, signal, &action, NULL, sizeof(SignalSet));
}

void host_signals_inject(Thread *thread, const siginfo_t *info)
{
    int signal = info->si_signo;

    if (!(thread->caught & SIGNAL_BIT(signal))) {
        thread->caught_info[signal - 1] = *info;
        thread->caught |= SIGNAL_BIT(signal);
    } else if (signal >= CLASSIC_SIGNALS) {
        syscall(SYS_rt_tgsigqueueinfo, getpid(), thread->tid, signal, info);
    }
    thread->attention = true;
    machine_interrupt(thread->cpu);
}

bool host_signals_take(Thread *thread, SignalSet wanted, siginfo_t *info)
{
    SignalSet ready = thread->caught & wanted;

    if (!ready)
        return false;

    int index = __builtin_ctzll(ready);

    *info = thread->caught_info[index];
    thread->caught &= ~SIGNAL_BIT(index + 1);
    return true;
}

/* A fault that is not the guest's is Tercet's own, and happens again under the default action. */
static void on_fault(int signal, const siginfo_t *info, void *context)
{
    if (signal == SIGBUS && current && memory_pad(current->process->memory, info->si_addr))
        return;
    if (!(FAULT_SIGNALS & SIGNAL_BIT(signal)) || !machine_recover(info, context))
        install(signal, HANDLER_DEFAULT, 0);
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    ucontext_t *interrupted = context;
    SignalSet mask = current ? ~FAULT_SIGNALS : ~(SignalSet)0;
    const Supervisor *supervisor = current ? current->process->options.supervisor : NULL;
    int saved_errno = errno;

    if (TRAP_SIGNALS & SIGNAL_BIT(signal) && info->si_code > 0) {
        on_fault(signal, info, context);
    } else if (supervisor && supervisor->owns(info)) {
        cancel_host_call(interrupted);
    } else {
        memcpy(&interrupted->uc_sigmask, &mask, sizeof mask);
        cancel_host_call(interrupted);
        if (current)
            host_signals_inject(current, info);
        else
            kill(getpid(), signal); /* This thread is starting or ending, so another must take it. */
    }
    errno = saved_errno;
}

void host_signals_follow(const Process *process, int signal)
{
    const SignalAction *action = &process->actions[signal - 1];
    /* A child of vfork must not die inside the engine, which its parent goes on using. */
    bool sees_every_end = process->options.observed || process->shares_memory;
    bool ends_here = sees_every_end ? signal_is_fatal(signal) : signal_is_crash(signal);
    bool caught = action->handler > HANDLER_IGNORE || (action->handler == HANDLER_DEFAULT && ends_here) ||
                  FAULT_SIGNALS & SIGNAL_BIT(signal);

    if (!(UNBLOCKABLE_SIGNALS & SIGNAL_BIT(signal)))
        install(signal, caught ? (uintptr_t)on_signal : action->handler, action->flags & (SA_NOCLDSTOP | SA_NOCLDWAIT));
}

void host_signals_start(Process *process)
{
    for (int signal = 1; signal <= SIGNAL_COUNT; signal++) {
        HostAction inherited;

        if (!syscall(SYS_rt_sigaction, signal, NULL, &inherited, sizeof(SignalSet)) &&
            inherited.handler == HANDLER_IGNORE)
            process->actions[signal - 1].handler = HANDLER_IGNORE;
        if (process->options.observed || signal_is_crash(signal))
            host_signals_follow(process, signal);
    }
    memory_expect_faults(process->memory);
}

void host_signals_catch_faults(Memory *memory)
{
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        install(faults[i], (uintptr_t)on_signal, 0);
    memory_expect_faults(memory);
}

Thread *host_signals_thread(void)
{
    return current;
}

void host_signals_attach(Thread *thread)
{
    current = thread;
}

SignalSet host_signals_mask(int how, SignalSet mask)
{
    SignalSet old = 0;

    syscall(SYS_rt_sigprocmask, how, &mask, &old, sizeof mask);
    return old;
}

long host_signals_exec(Thread *thread, int directory, const char *path, char **argv, char **envp, int flags)
{
    const Process *process = thread->process;

    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (process->actions[faults[i] - 1].handler == HANDLER_IGNORE &&
            !process->threads->next) /* Others may fault. */
            install(faults[i], HANDLER_IGNORE, 0);
    host_signals_mask(SIG_BLOCK, thread->mask & FAULT_SIGNALS);

    long result =
        thread_blocking_call(thread, SYS_execveat, (long[6]){directory, (long)path, (long)argv, (long)envp, flags});

    for (size_t i = 0; i < COUNT_OF(faults); i++)
        host_signals_follow(process, faults[i]);
    host_signals_mask(SIG_UNBLOCK, FAULT_SIGNALS);
    return result == -ERESTARTSYS ? -ERESTARTNOINTR : result;
}

void host_signals_die(int signal)
{
    prctl(PR_SET_DUMPABLE, 0);
    install(signal, HANDLER_DEFAULT, 0);
    host_signals_mask(SIG_UNBLOCK, SIGNAL_BIT(signal));
    tgkill(getpid(), gettid(), signal);
    _exit(128 + signal); /* The first process of a pid namespace survives its own signals. */
}
