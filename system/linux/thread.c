/* A thread's loop, and its end. */
#include "system/linux/thread.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#include <utlist.h>

#include "system/linux/signals.h"
#include "system/linux/syscall.h"

char *host_stack_create(void)
{
    char *stack = mmap(NULL, HOST_STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);

    if (stack == MAP_FAILED)
        return NULL;
    mprotect(stack, 1, PROT_NONE);
    return stack;
}

Thread *thread_create(Process *process, const Cpu *like)
{
    Thread *thread = calloc(1, sizeof *thread);

    if (!thread)
        return NULL;
    thread->process = process;
    thread->cpu = machine_add_cpu(process->machine, like);
    if (!thread->cpu) {
        free(thread);
        return NULL;
    }
    pthread_mutex_lock(&process->lock);
    DL_APPEND(process->threads, thread);
    pthread_mutex_unlock(&process->lock);
    return thread;
}

void thread_destroy(Thread *thread)
{
    machine_remove_cpu(thread->cpu);
    free(thread->exec_vectors);
    free(thread);
}

static void act_on_stop(Thread *thread, Stop stop)
{
    if (stop == STOP_TRAP)
        thread->process->arch->trap(thread);
    else if (stop == STOP_MISMATCH)
        process_end(thread, &(Ending){.kind = END_MISMATCH});
}

/* Threads claim the instructions that are left in slices, and hand back what they do not use. */
static void step_within_limit(Thread *thread, uint64_t budget)
{
    enum { SLICE = 1 << 20 };
    Process *process = thread->process;
    uint64_t limit = process->options.limit;
    uint64_t claimed = process->claimed;
    uint64_t slice;

    do
        slice = MIN(MIN(budget, SLICE), limit - claimed);
    while (!atomic_compare_exchange_weak(&process->claimed, &claimed, claimed + slice));
    if (!slice) {
        if (process->spent >= limit)
            process_end(thread, &(Ending){.kind = END_LIMIT});
        sched_yield();
        return;
    }

    uint64_t before = thread->cpu->executed;
    Stop stop = machine_run(thread->cpu, slice);
    /* A system call is paid for first, because it may block for good. */
    uint64_t paid = MIN(thread->cpu->executed - before + (stop == STOP_TRAP), slice);

    process->spent += paid;
    process->claimed -= slice - paid;
    act_on_stop(thread, stop);
    if (thread->cpu->executed - before < paid) {
        process->spent--;
        process->claimed--;
    }
}

void thread_step(Thread *thread, uint64_t budget)
{
    if (thread->attention)
        signal_deliver(thread);
    else if (thread->process->options.limit)
        step_within_limit(thread, budget);
    else
        act_on_stop(thread, machine_run(thread->cpu, budget));
}

void thread_run(Thread *thread)
{
    Process *process = thread->process;

    host_signals_attach(thread);
    signal_set_mask(thread, thread->mask);
    while (!thread->exited) {
        while (process->ending)
            pause();
        if (process->options.step)
            process->options.step(thread);
        else
            thread_step(thread, UINT64_MAX);
    }
    futex_release(thread);
    host_signals_attach(NULL);
    if (process->options.supervisor)
        process->options.supervisor->on_exit(thread);
    else
        thread_destroy(thread);
}

void process_end(Thread *thread, const Ending *ending)
{
    Process *process = thread->process;
    Thread *other;

    host_signals_mask(SIG_SETMASK, ~FAULT_SIGNALS);
    pthread_mutex_lock(&process->lock); /* It is never unlocked, so only one thread gets through. */
    process->ending = true;
    DL_FOREACH (process->threads, other)
        machine_interrupt(other->cpu);
    DL_FOREACH (process->threads, other)
        futex_release(other);
    process->options.end(thread, ending);
    __builtin_unreachable();
}

int64_t sys_exit_group(Thread *thread, const Arg *arg)
{
    thread->cpu->executed++;
    process_end(thread, &(Ending){.kind = END_EXIT, .status = (uint8_t)arg[0].i});
}

int64_t sys_exit(Thread *thread, const Arg *arg)
{
    Process *process = thread->process;
    int error = signal_hold(thread);

    if (error)
        return error;
    pthread_mutex_lock(&process->lock);
    thread->exited = process->threads->next;
    if (thread->exited)
        DL_DELETE(process->threads, thread);
    pthread_mutex_unlock(&process->lock);
    return thread->exited ? 0 : sys_exit_group(thread, arg);
}

int64_t sys_set_tid_address(Thread *thread, const Arg *arg)
{
    thread->clear_tid = arg[0].u;
    return thread->tid;
}
