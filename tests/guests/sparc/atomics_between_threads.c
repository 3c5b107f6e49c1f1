// targets: sparc32plus sparc64
// CAS and LDSTUB stay atomic between threads, and each thread has its own thread-local storage.
#include "check.h"

#include <pthread.h>
#include <sched.h>

enum { THREADS = 3, ROUNDS = 5000 };
static volatile uint32_t by_cas, by_lock;
static volatile uint8_t lock;
static __thread volatile unsigned long own;

static uint32_t cas(volatile uint32_t *at, uint32_t expected, uint32_t value)
{
    __asm__ volatile("cas [%1], %2, %0" : "+r"(value) : "r"(at), "r"(expected) : "memory");
    return value;
}

static void *worker(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        uint32_t seen, busy;

        do
            seen = by_cas;
        while (cas(&by_cas, seen, seen + 1) != seen);
        for (;;) {
            __asm__ volatile("ldstub [%1], %0\n membar #StoreLoad | #StoreStore" : "=r"(busy) : "r"(&lock) : "memory");
            if (!busy)
                break;
            sched_yield();
        }
        by_lock++;
        __asm__ volatile("membar #LoadStore | #StoreStore" : : : "memory");
        lock = 0;
        own++;
    }
    return (void *)own;
}

int main(void)
{
    pthread_t threads[THREADS];
    volatile uint32_t word = 0x80000005;
    void *count;

    check("failed CAS returns the old value", cas(&word, 5, 9), 0x80000005);
    check("failed CAS stores nothing", word, 0x80000005);
    for (int i = 0; i < THREADS; i++)
        check("pthread_create", pthread_create(&threads[i], 0, worker, 0), 0);
    if (failed)
        return 1;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], &count);
        check("thread-local count", (unsigned long)count, ROUNDS);
    }
    check("count by CAS", by_cas, THREADS * ROUNDS);
    check("count under LDSTUB lock", by_lock, THREADS * ROUNDS);
    return failed;
}
