// targets: i386 x86_64
// No locked instruction loses an update, or returns a value twice, when threads race on one cache line.
#include <pthread.h>

#include "check.h"

enum { THREADS = 4, ROUNDS = 20000, TOTAL = THREADS * ROUNDS };

static struct {
    _Alignas(64) uintptr_t pair[2];
    uint32_t added, subtracted, exchanged, compared, toggled, lock, guarded, bit_lock, bit_guarded;
    uint16_t incremented;
} shared;
static uint32_t tickets[THREADS];

static void add_to_pair(void)
{
    uintptr_t low = 0, high = 0;
    _Bool done;

    for (;;) {
#ifdef __x86_64__
#define EXCHANGE_PAIR "lock cmpxchg16b %1"
#else
#define EXCHANGE_PAIR "lock cmpxchg8b %1"
#endif
        __asm__ volatile(EXCHANGE_PAIR
                         : "=@ccz"(done), "+m"(shared.pair), "+a"(low), "+d"(high)
                         : "b"(low + 1), "c"(high + 2));
        if (done)
            return;
    }
}

static void use_spin_locks(void)
{
    _Bool was_set;

    while (__atomic_exchange_n(&shared.lock, 1, __ATOMIC_ACQUIRE))
        sched_yield();
    shared.guarded++;
    __atomic_store_n(&shared.lock, 0, __ATOMIC_RELEASE);

    for (;; sched_yield()) {
        __asm__ volatile("lock btsl $5, %1" : "=@ccc"(was_set), "+m"(shared.bit_lock) : : "memory");
        if (!was_set)
            break;
    }
    shared.bit_guarded++;
    __asm__ volatile("lock btrl $5, %0" : "+m"(shared.bit_lock) : : "memory", "cc");
}

static void *race(void *sum)
{
    for (int i = 0; i < ROUNDS; i++) {
        uint32_t seen = 0;

        __asm__ volatile("lock addl $3, %0; stc; lock sbbl $1, %1; lock incw %2; lock notl %3"
                         : "+m"(shared.added), "+m"(shared.subtracted), "+m"(shared.incremented), "+m"(shared.toggled)
                         :
                         : "cc");
        *(uint32_t *)sum += __atomic_fetch_add(&shared.exchanged, 1, __ATOMIC_SEQ_CST);
        while (!__atomic_compare_exchange_n(&shared.compared, &seen, seen + 1, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
            continue;
        add_to_pair();
        use_spin_locks();
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    uint32_t sum = 0;

    for (int i = 0; i < THREADS; i++)
        require("pthread_create", pthread_create(&threads[i], NULL, race, &tickets[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        sum += tickets[i];
    }
    check("add", shared.added, 3 * TOTAL);
    check("sbb", shared.subtracted, (uint32_t)(-2 * TOTAL));
    check("inc", shared.incremented, (uint16_t)TOTAL);
    check("not", shared.toggled, 0);
    check("xadd", sum, (uint32_t)(TOTAL * (TOTAL - 1ULL) / 2));
    check("cmpxchg", shared.compared, TOTAL);
    check("the pair's low word", shared.pair[0], TOTAL);
    check("the pair's high word", shared.pair[1], 2 * TOTAL);
    check("under xchg's lock", shared.guarded, TOTAL);
    check("under bts's lock", shared.bit_guarded, TOTAL);
    return failed;
}
