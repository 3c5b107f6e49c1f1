// targets: sparc32plus sparc64 i386 x86_64
// Futexes work on words in the guest's byte order, and threads clean up after themselves.
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { ROUNDS = 5000 };

static uint32_t first = 0x01020304, second = 0xff;
static pthread_mutex_t *mutex;
static volatile int total;

static long futex(uint32_t *word, int command, uint32_t value, long extra, uint32_t *other, uint32_t third)
{
    long result = syscall(SYS_futex, word, command | FUTEX_PRIVATE_FLAG, value, extra, other, third);

    return result < 0 ? -errno : result;
}

static pthread_t start(void *(*function)(void *))
{
    pthread_t thread;

    require("pthread_create", pthread_create(&thread, NULL, function, NULL), 0);
    return thread;
}

static void *wait_on_first(void *unused)
{
    check("woken wait", futex(&first, FUTEX_WAIT, first, 0, NULL, 0), 0);
    return NULL;
}

static void words(void)
{
    struct timespec brief = {0, 1000};
    uint32_t spare = 0;

    check("equal word", futex(&first, FUTEX_WAIT, 0x01020304, (long)&brief, NULL, 0), -ETIMEDOUT);
    check("swapped word", futex(&first, FUTEX_WAIT, 0x04030201, (long)&brief, NULL, 0), -EAGAIN);
    check("null word", futex(NULL, FUTEX_WAIT, 0, 0, NULL, 0), -EFAULT);

    pthread_t waiter = start(wait_on_first);
    long moved;

    while (!(moved = futex(&first, FUTEX_CMP_REQUEUE, 0, 1, &second, first)))
        sched_yield();
    check("requeued", moved, 1);
    check("false test", futex(&spare, FUTEX_WAKE_OP, 1, 1, &second, FUTEX_OP(FUTEX_OP_ADD, 1, FUTEX_OP_CMP_LT, 5)), 0);
    check("true test", futex(&spare, FUTEX_WAKE_OP, 1, 1, &second, FUTEX_OP(FUTEX_OP_OR, 2, FUTEX_OP_CMP_EQ, 256)), 1);
    check("word after both", second, 0x102);
    pthread_join(waiter, NULL);
}

static void make_mutex(int protocol, int robust)
{
    pthread_mutexattr_t attributes;

    mutex = mmap(NULL, sizeof *mutex, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, protocol);
    pthread_mutexattr_setrobust(&attributes, robust);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    require("pthread_mutex_init", pthread_mutex_init(mutex, &attributes), 0);
}

static void *count_up(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        require("lock", pthread_mutex_lock(mutex), 0);

        int seen = total;

        if (i % 64 == 0)
            sched_yield();
        total = seen + 1;
        require("unlock", pthread_mutex_unlock(mutex), 0);
    }
    return NULL;
}

static void priority_inheritance(void)
{
    make_mutex(PTHREAD_PRIO_INHERIT, PTHREAD_MUTEX_STALLED);

    pthread_t threads[] = {start(count_up), start(count_up), start(count_up)};

    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    check("total under the lock", total, 3 * ROUNDS);
}

static void *die_holding_lock(void *unused)
{
    pthread_mutex_lock(mutex);
    total = 1;
    usleep(5000);
    return NULL;
}

static void dead_owners(int protocol)
{
    make_mutex(protocol, PTHREAD_MUTEX_ROBUST);
    total = 0;
    pthread_detach(start(die_holding_lock));
    while (!total)
        sched_yield();
    check("lock of a dead thread", pthread_mutex_lock(mutex), EOWNERDEAD);
    pthread_mutex_consistent(mutex);
    pthread_mutex_unlock(mutex);
    if (!fork())
        _exit(pthread_mutex_lock(mutex));
    wait(NULL);
    check("lock of a dead process", pthread_mutex_lock(mutex), EOWNERDEAD);
}

static pthread_t main_thread;

static void *outlive_main(void *unused)
{
    check("joining the first thread", pthread_join(main_thread, NULL), 0);
    exit(failed ? 1 : 42);
}

static void first_thread_exits_first(void)
{
    int status;

    if (!fork()) {
        main_thread = pthread_self();
        start(outlive_main);
        pthread_exit(NULL);
    }
    wait(&status);
    check("status from the last thread", status, W_EXITCODE(42, 0));
}

int main(void)
{
    words();
    priority_inheritance();
    dead_owners(PTHREAD_PRIO_NONE);
    dead_owners(PTHREAD_PRIO_INHERIT);
    first_thread_exits_first();
    return failed;
}
