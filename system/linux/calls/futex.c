/* Futexes. The host compares and sleeps on a word in the guest's byte order, but cannot do arithmetic on it, so the
 * operations that change the word are done here. */
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <utlist.h>

#include "system/linux/record.h"
#include "system/linux/syscall.h"
#include "system/linux/thread.h"

typedef struct {
    Thread *thread;
    uint32_t *word;
    int flags; /* FUTEX_PRIVATE_FLAG and FUTEX_CLOCK_REALTIME */
} Futex;

static int find(Thread *thread, uint64_t address, int flags, Futex *futex)
{
    void *word;

    if (address % sizeof *futex->word)
        return -EINVAL;
    if (!memory_pointer(thread->process->memory, address, sizeof *futex->word, MEMORY_WRITE, &word))
        return -EFAULT;
    *futex = (Futex){thread, word, flags};
    return 0;
}

/* Turns a value into the word that holds it, and back. */
static uint32_t stored(const Futex *futex, uint32_t value)
{
    return abi_load(futex->thread->process->abi, &value, sizeof value);
}

static int try_exchange(const Futex *futex, uint32_t *expected, uint32_t value)
{
    uint32_t word = stored(futex, *expected);
    bool done = atomic_compare_exchange_strong((_Atomic uint32_t *)futex->word, &word, stored(futex, value));

    *expected = stored(futex, word);
    return done ? 0 : -EAGAIN;
}

/* Stores `value` if the word holds *expected, and gives 0. Otherwise updates *expected and gives -EAGAIN. */
static int exchange(const Futex *futex, uint32_t *expected, uint32_t value)
{
    MemoryGuard guard;
    volatile int result = -EFAULT;

    machine_begin_store(futex->thread->cpu);
    memory_guard_push(futex->thread->process->memory, &guard);
    if (!sigsetjmp(guard.resume, 0))
        result = try_exchange(futex, expected, value);
    memory_guard_pop(&guard);
    machine_end_store(futex->thread->cpu);
    if (!result)
        guest_buffer_filled(futex->thread, futex->word, sizeof *futex->word);
    return result;
}

static int64_t wake(const Futex *futex, int count)
{
    return host_result(syscall(SYS_futex, futex->word, FUTEX_WAKE | (futex->flags & FUTEX_PRIVATE_FLAG), count));
}

static int64_t wait_for(const Futex *futex, int command, uint32_t value, const struct timespec *timeout, uint32_t bits)
{
    return thread_blocking_call(
        futex->thread, SYS_futex,
        (long[6]){(long)futex->word, command | futex->flags, stored(futex, value), (long)timeout, 0, bits});
}

static uint32_t apply(unsigned operation, uint32_t old, uint32_t operand)
{
    switch (operation) {
    case FUTEX_OP_SET: return operand;
    case FUTEX_OP_ADD: return old + operand;
    case FUTEX_OP_OR: return old | operand;
    case FUTEX_OP_ANDN: return old & ~operand;
    default: return old ^ operand;
    }
}

static bool holds(unsigned comparison, int32_t old, int32_t operand)
{
    switch (comparison) {
    case FUTEX_OP_CMP_EQ: return old == operand;
    case FUTEX_OP_CMP_NE: return old != operand;
    case FUTEX_OP_CMP_LT: return old < operand;
    case FUTEX_OP_CMP_LE: return old <= operand;
    case FUTEX_OP_CMP_GT: return old > operand;
    default: return old >= operand;
    }
}

static int64_t wake_op(const Futex *first, int first_count, const Futex *second, int second_count, uint32_t code)
{
    unsigned operation = code >> 28 & 7;
    unsigned comparison = code >> 24 & 15;
    uint32_t operand = sign_extend(code >> 12, 12);
    uint32_t old = 0;
    int error;

    if (operation > FUTEX_OP_XOR || comparison > FUTEX_OP_CMP_GE)
        return -ENOSYS;
    if (code >> 28 & FUTEX_OP_OPARG_SHIFT)
        operand = 1U << (operand & 31);
    do
        error = exchange(second, &old, apply(operation, old, operand));
    while (error == -EAGAIN);

    int64_t woken = error ? error : wake(first, first_count);

    if (woken >= 0 && holds(comparison, (int32_t)old, (int32_t)sign_extend(code, 12)))
        woken += wake(second, second_count);
    return woken;
}

/* A lock with the protocol of priority inheritance, though no priority is inherited. Whoever takes it here cannot know
 * that nobody else waits, and so sets FUTEX_WAITERS. */
static int64_t lock_pi(const Futex *futex, const struct timespec *deadline, bool may_wait)
{
    uint32_t self = futex->thread->tid;
    uint32_t value = 0;

    for (;;) {
        uint32_t owner = value & FUTEX_TID_MASK;
        int64_t result = owner == self ? -EDEADLK : exchange(futex, &value, value | FUTEX_WAITERS | (owner ? 0 : self));

        if (result == -EAGAIN)
            continue;
        if (result || !owner)
            return result;
        if (!may_wait)
            return -EAGAIN;
        result = wait_for(futex, FUTEX_WAIT_BITSET, value | FUTEX_WAITERS, deadline, FUTEX_BITSET_MATCH_ANY);
        if (result == -EINTR || result == -ERESTARTSYS)
            return -ERESTARTNOINTR;
        if (result && result != -EAGAIN)
            return result;
        value = 0;
    }
}

static int64_t unlock_pi(const Futex *futex)
{
    uint32_t self = futex->thread->tid;
    uint32_t value = self | FUTEX_WAITERS;
    int error;

    do
        error = (value & FUTEX_TID_MASK) == self ? exchange(futex, &value, 0) : -EPERM;
    while (error == -EAGAIN);
    if (!error)
        wake(futex, 1);
    return error;
}

static int64_t run_on_two(const Futex *futex, int command, const Arg *arg)
{
    Futex second;
    int error = find(futex->thread, arg[4].u, futex->flags, &second);

    if (error)
        return error;
    if (command == FUTEX_WAKE_OP)
        return wake_op(futex, (int)arg[2].u, &second, (int)arg[3].u, arg[5].u);
    return host_result(syscall(SYS_futex, futex->word, command | futex->flags, arg[2].u, arg[3].u, second.word,
                               stored(futex, arg[5].u)));
}

static int64_t run_futex(Thread *thread, const Arg *arg, LayoutId time_layout)
{
    int command = (int)arg[1].i & FUTEX_CMD_MASK;
    bool waits =
        command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
    struct timespec time;
    const struct timespec *timeout = waits && arg[3].u ? &time : NULL;
    Futex futex;
    int error = find(thread, arg[0].u, (int)arg[1].i & ~FUTEX_CMD_MASK, &futex);

    if (!error && timeout)
        error = guest_read(thread, arg[3].u, time_layout, &time);
    if (error)
        return error;
    if (command == FUTEX_LOCK_PI)
        futex.flags |= FUTEX_CLOCK_REALTIME;
    switch (command) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET: return wait_for(&futex, command, arg[2].u, timeout, arg[5].u);
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
        return host_result(syscall(SYS_futex, futex.word, arg[1].i, arg[2].u, NULL, NULL, arg[5].u));
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
    case FUTEX_WAKE_OP: return run_on_two(&futex, command, arg);
    case FUTEX_LOCK_PI:
    case FUTEX_LOCK_PI2:
    case FUTEX_TRYLOCK_PI: return lock_pi(&futex, timeout, waits);
    case FUTEX_UNLOCK_PI: return unlock_pi(&futex);
    default: return -ENOSYS;
    }
}

int64_t sys_futex(Thread *thread, const Arg *arg)
{
    return run_futex(thread, arg, LAYOUT_TIMESPEC);
}

int64_t sys_futex_time64(Thread *thread, const Arg *arg)
{
    return run_futex(thread, arg, LAYOUT_TIMESPEC64);
}

/* Robust lists */

enum { HEAD_NEXT, HEAD_OFFSET, HEAD_PENDING, HEAD_WORDS };

int64_t sys_set_robust_list(Thread *thread, const Arg *arg)
{
    if (arg[1].u != (uint64_t)HEAD_WORDS * thread->process->abi->word_size)
        return -EINVAL;
    thread->robust_list = arg[0].u;
    return 0;
}

int64_t sys_get_robust_list(Thread *thread, const Arg *arg)
{
    Process *process = thread->process;
    uint64_t size = (uint64_t)HEAD_WORDS * process->abi->word_size;
    pid_t tid = arg[0].i ? (pid_t)arg[0].i : thread->tid;
    Thread *owner;

    pthread_mutex_lock(&process->lock);
    DL_SEARCH_SCALAR(process->threads, owner, tid, tid);

    uint64_t head = owner ? owner->robust_list : 0;

    pthread_mutex_unlock(&process->lock);
    if (!owner)
        return -ESRCH;
    return guest_write(thread, arg[2].u, LAYOUT_ULONG, &size) ? -EFAULT
                                                              : guest_write(thread, arg[1].u, LAYOUT_ULONG, &head);
}

/* An entry's lowest bit only says that the lock inherits priority. */
static void abandon(Thread *thread, uint64_t entry, uint64_t offset)
{
    uint64_t address = (entry & ~UINT64_C(1)) + offset;
    uint32_t value = thread->tid;
    Futex futex;
    int error = find(thread, thread->process->abi->word_size == 4 ? (uint32_t)address : address, 0, &futex);

    if (error)
        return;
    do
        error = exchange(&futex, &value, (value & FUTEX_WAITERS) | FUTEX_OWNER_DIED);
    while (error == -EAGAIN && (value & FUTEX_TID_MASK) == (uint32_t)thread->tid);
    /* With a value of 0, the thread may have gone between unlocking and waking. */
    if (!value || (!error && value & FUTEX_WAITERS))
        wake(&futex, 1);
}

static void abandon_locks(Thread *thread)
{
    Record record = record_at(thread->process, RECORD_READ, thread->robust_list);
    uint64_t head[HEAD_WORDS];

    record_fields(&record, thread->process->abi->word_size, head, HEAD_WORDS);
    if (record.failed)
        return;

    uint64_t entry = head[HEAD_NEXT];

    for (int i = 0; i < ROBUST_LIST_LIMIT && entry != thread->robust_list; i++) {
        uint64_t next;

        if (guest_read(thread, entry & ~UINT64_C(1), LAYOUT_ULONG, &next))
            break;
        if (entry != head[HEAD_PENDING])
            abandon(thread, entry, head[HEAD_OFFSET]);
        entry = next;
    }
    if (head[HEAD_PENDING])
        abandon(thread, head[HEAD_PENDING], head[HEAD_OFFSET]);
}

void futex_release(Thread *thread)
{
    uint32_t value = thread->tid;
    Futex futex;

    if (thread->robust_list)
        abandon_locks(thread);
    if (!thread->clear_tid || find(thread, thread->clear_tid, 0, &futex))
        return;
    while (exchange(&futex, &value, 0) == -EAGAIN)
        continue;
    wake(&futex, 1);
}
