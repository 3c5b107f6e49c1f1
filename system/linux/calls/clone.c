/* New threads and processes. */
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utlist.h>

#include "cpu/check/check.h"
#include "system/linux/signals.h"
#include "system/linux/syscall.h"
#include "system/linux/thread.h"

enum {
    THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD,
    VFORK_FLAGS = CLONE_VM | CLONE_VFORK,
    /* These go with any kind of clone. */
    FREE_FLAGS = CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | CLONE_DETACHED |
                 CLONE_SYSVSEM | CLONE_PTRACE | CLONE_UNTRACED | CLONE_IO,
    /* The host's C library takes this signal over when it starts its first thread. */
    SIGNAL_SETXID = 33,
};

#define CLEAR_SIGHAND (1ULL << 32)

typedef struct {
    Thread *child;
    const CloneRequest *request;
    sem_t started;
    pid_t tid;
} Birth;

static void tell_parent(Thread *thread, const CloneRequest *request, pid_t tid)
{
    if (request->flags & CLONE_PARENT_SETTID)
        guest_write(thread, request->parent_tid, LAYOUT_INT, &tid);
}

static void clear_handlers(Process *process)
{
    for (int signal = 1; signal <= SIGNAL_COUNT; signal++) {
        SignalAction *action = &process->actions[signal - 1];

        *action = (SignalAction){.handler = action->handler == HANDLER_IGNORE ? HANDLER_IGNORE : HANDLER_DEFAULT};
        host_signals_follow(process, signal);
    }
}

static void start_child(Thread *child, const CloneRequest *request)
{
    child->tid = gettid();
    child->robust_list = 0;
    child->clear_tid = request->flags & CLONE_CHILD_CLEARTID ? request->child_tid : 0;
    if (request->flags & CLONE_VM)
        tell_parent(child, request, child->tid);
    if (request->flags & CLONE_CHILD_SETTID)
        guest_write(child, request->child_tid, LAYOUT_INT, &child->tid);
    if (request->flags & CLEAR_SIGHAND)
        clear_handlers(child->process);
    child->process->arch->start_child(child->cpu, request);

    const Supervisor *supervisor = child->process->options.supervisor;

    if (supervisor)
        (request->flags & CLONE_THREAD ? supervisor->on_start : supervisor->on_child)(child);
}

static void *run_thread(void *context)
{
    Birth *birth = context;
    Thread *thread = birth->child;

    start_child(thread, birth->request);
    birth->tid = thread->tid;
    sem_post(&birth->started);
    thread_run(thread);
    return NULL;
}

static int64_t clone_thread(Thread *parent, const CloneRequest *request)
{
    Process *process = parent->process;
    Birth birth = {.child = thread_create(process, parent->cpu), .request = request};
    pthread_attr_t attributes;
    pthread_t handle;

    if (!birth.child)
        return -ENOMEM;
    birth.child->mask = parent->mask;
    sem_init(&birth.started, 0, 0);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, HOST_STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

    int error = pthread_create(&handle, &attributes, run_thread, &birth);

    pthread_attr_destroy(&attributes);
    pthread_mutex_lock(&process->lock);
    host_signals_follow(process, SIGNAL_SETXID);
    if (error)
        DL_DELETE(process->threads, birth.child);
    pthread_mutex_unlock(&process->lock);
    if (error) {
        thread_destroy(birth.child);
        return -error;
    }
    while (sem_wait(&birth.started))
        continue;
    return birth.tid;
}

static int run_vfork_child(void *context)
{
    const Birth *birth = context;

    for (int signal = 1; signal <= SIGNAL_COUNT; signal++)
        host_signals_follow(birth->child->process, signal);
    start_child(birth->child, birth->request);
    thread_run(birth->child);
    return 0;
}

/* The child really shares the memory, as posix_spawn relies on, and with it the machine. It also borrows this host
 * thread's local storage, which is safe because this thread sleeps until the child has gone. */
static int64_t clone_sharing_memory(Thread *parent, const CloneRequest *request, int exit_signal)
{
    pthread_mutex_lock(&parent->process->lock);

    Process process = *parent->process;

    pthread_mutex_unlock(&parent->process->lock);
    pthread_mutex_init(&process.lock, NULL);
    process.threads = NULL;
    process.is_child = process.shares_memory = true;
    process.claimed = process.spent;

    Birth birth = {.child = thread_create(&process, parent->cpu), .request = request};

    if (!birth.child)
        return -ENOMEM;
    birth.child->mask = parent->mask;
    birth.child->signal_stack = parent->signal_stack;

    char *stack = host_stack_create();
    int64_t result = -ENOMEM;

    if (stack) {
        result = host_result(clone(run_vfork_child, stack + HOST_STACK_SIZE, VFORK_FLAGS | exit_signal, &birth));
        host_signals_attach(parent);
        munmap(stack, HOST_STACK_SIZE);
    }
    thread_destroy(birth.child);
    return result;
}

static void become_only_thread(Thread *thread)
{
    Process *process = thread->process;
    Thread *other;
    Thread *next;

    DL_FOREACH_SAFE (process->threads, other, next) {
        if (other != thread) {
            DL_DELETE(process->threads, other);
            free(other); /* The machine has dropped its processor. */
        }
    }
    process->is_child = true;
    process->shares_memory = false;
    process->claimed = process->spent;
    thread->caught = 0;
    /* The host must not leave these out itself, as that would make holes in the reservation. */
    for (Mapping m = {0}; memory_find(process->memory, m.end, &m);)
        if (m.unforked)
            memory_unmap(process->memory, m.start, m.end);
}

static int64_t clone_process(Thread *thread, const CloneRequest *request)
{
    Process *process = thread->process;

    pthread_mutex_lock(&process->lock);
    machine_before_fork(process->machine, thread->cpu);
    memory_lock(process->memory);
    checks_before_fork(process->checks);

    int64_t child = host_result(fork());

    checks_after_fork(process->checks);
    memory_unlock(process->memory);
    machine_after_fork(process->machine, child ? NULL : thread->cpu);
    if (!child)
        become_only_thread(thread);
    pthread_mutex_unlock(&process->lock);
    if (child > 0)
        tell_parent(thread, request, (pid_t)child);
    if (child)
        return child;
    start_child(thread, request);
    return -EJUSTRETURN;
}

static int64_t clone_by_kind(Thread *thread, const CloneRequest *request, int exit_signal)
{
    uint64_t kind = request->flags & ~(uint64_t)FREE_FLAGS;

    if (kind == THREAD_FLAGS && !thread->process->shares_memory)
        return clone_thread(thread, request);
    kind &= ~CLEAR_SIGHAND;
    if (kind == VFORK_FLAGS)
        return clone_sharing_memory(thread, request, exit_signal);
    return !kind && exit_signal == SIGCHLD ? clone_process(thread, request) : -EINVAL;
}

static int64_t clone_guest(Thread *thread, CloneRequest request, int exit_signal)
{
    const Process *process = thread->process;
    int64_t result = signal_hold(thread);

    if (result)
        return result;
    request.parent = thread->tid;
    result = process->arch->prepare_clone(thread, &request);
    if (!result)
        result = clone_by_kind(thread, &request, exit_signal);
    if (result > 0 && process->abi->set_second_result)
        process->abi->set_second_result(thread->cpu, 0);
    signal_set_mask(thread, thread->mask);
    return result;
}

int64_t sys_clone(Thread *thread, const Arg *arg)
{
    CloneRequest request = {
        .flags = (uint32_t)arg[0].u & ~CSIGNAL,
        .stack = arg[1].u,
        .parent_tid = arg[2].u,
        .tls = arg[3].u,
        .child_tid = arg[4].u,
    };

    return clone_guest(thread, request, signal_to_host(thread->process, (int)(arg[0].u & CSIGNAL)));
}

int64_t sys_clone3(Thread *thread, const Arg *arg)
{
    CloneArgs args;
    int error = arg[1].u < offsetof(CloneArgs, set_tid)
                    ? -EINVAL
                    : guest_read_extensible(thread, arg[0].u, arg[1].u, LAYOUT_CLONE_ARGS, &args);

    if (error)
        return error;
    if (args.flags & CLONE_DETACHED || args.exit_signal > SIGNAL_COUNT ||
        (args.flags & CLONE_THREAD && args.exit_signal) || !args.stack != !args.stack_size || args.set_tid ||
        args.set_tid_size)
        return -EINVAL;

    CloneRequest request = {
        .flags = args.flags,
        .stack = (args.stack + args.stack_size) & low_mask(8 * thread->process->abi->word_size),
        .parent_tid = args.parent_tid,
        .tls = args.tls,
        .child_tid = args.child_tid,
    };

    return clone_guest(thread, request, signal_to_host(thread->process, (int)args.exit_signal));
}

int64_t sys_fork(Thread *thread, const Arg *arg)
{
    return clone_guest(thread, (CloneRequest){.flags = arg[0].u ? VFORK_FLAGS : 0}, SIGCHLD);
}
