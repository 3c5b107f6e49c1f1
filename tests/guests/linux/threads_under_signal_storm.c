// targets: sparc32plus sparc64 i386 x86_64
// Mutexes, condition variables, atomics and thread-local data stay exact under a storm of interval-timer signals.
#include "check.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <time.h>

enum { THREADS = 4, TURNS = 50, STEPS = 1000, MIN_SIGNALS = 2000, MAX_BATCHES = 10000 };

static pthread_mutex_t sum_lock = PTHREAD_MUTEX_INITIALIZER, turn_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_changed = PTHREAD_COND_INITIALIZER;
static long long locked_sum, turn;
static atomic_uint signals, added, swapped;
static atomic_ullong wide;
static __thread volatile unsigned own_steps;
static __thread volatile double scratch;

/* SIGKILL ends a hung run even where no other signal gets through. */
static void start_watchdog(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec limit = {.it_value.tv_sec = 30};
    timer_t timer;

    require("timer_create", timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
    require("timer_settime", timer_settime(timer, 0, &limit, NULL), 0);
}

static void on_tick(int number)
{
    scratch = scratch * 0.5 + number; /* disturbs the floating-point registers */
    atomic_fetch_add(&signals, 1);
    atomic_fetch_add(&added, 1);
}

static void mask_ticks(int how)
{
    sigset_t ticks;

    sigemptyset(&ticks);
    sigaddset(&ticks, SIGALRM);
    sigaddset(&ticks, SIGPROF);
    pthread_sigmask(how, &ticks, NULL);
}

static void take_turn(int id)
{
    pthread_mutex_lock(&turn_lock);
    while (turn % THREADS != id)
        pthread_cond_wait(&turn_changed, &turn_lock);
    turn++;
    pthread_cond_broadcast(&turn_changed);
    pthread_mutex_unlock(&turn_lock);
}

static void *work(void *id)
{
    double halves = 0;

    mask_ticks(SIG_UNBLOCK);
    for (int t = 0; t < TURNS; t++) {
        for (int i = 0; i < STEPS; i++) {
            unsigned seen = atomic_load(&swapped);
            while (!atomic_compare_exchange_weak(&swapped, &seen, seen + 3))
                continue;
            atomic_fetch_add(&added, 1);
            atomic_fetch_add(&wide, 0xffffffffull);
            pthread_mutex_lock(&sum_lock);
            locked_sum += i;
            pthread_mutex_unlock(&sum_lock);
            own_steps++;
            halves += 0.5;
        }
        take_turn((intptr_t)id);
    }
    require("thread-local count", own_steps, TURNS * STEPS);
    require("floating-point count", halves * 2, TURNS * STEPS);
    return id;
}

static void run_batch(void)
{
    pthread_t threads[THREADS];
    void *result;

    for (intptr_t id = 0; id < THREADS; id++)
        require("pthread_create", pthread_create(&threads[id], NULL, work, (void *)id), 0);
    for (int id = 0; id < THREADS; id++) {
        require("pthread_join", pthread_join(threads[id], &result), 0);
        require("thread result", (intptr_t)result, id);
    }
}

int main(void)
{
    struct sigaction action = {.sa_handler = on_tick};
    struct itimerval storm = {{0, 200}, {0, 200}};
    long long batches = 0;

    start_watchdog();
    mask_ticks(SIG_BLOCK); /* only the workers take the signals */
    sigaction(SIGALRM, &action, NULL);
    sigaction(SIGPROF, &action, NULL);
    require("real timer", setitimer(ITIMER_REAL, &storm, NULL), 0);
    require("profiling timer", setitimer(ITIMER_PROF, &storm, NULL), 0);
    for (; signals < MIN_SIGNALS && batches < MAX_BATCHES; batches++)
        run_batch();

    long long steps = batches * THREADS * TURNS * STEPS;
    require("enough signals arrived", signals >= MIN_SIGNALS, 1);
    require("turns", turn, batches * THREADS * TURNS);
    require("sum under the mutex", locked_sum, steps * (STEPS - 1) / 2);
    require("fetch-and-add", added, (unsigned)(steps + signals));
    require("compare-and-swap", swapped, (unsigned)(steps * 3));
    require("64-bit fetch-and-add", wide, steps * 0xffffffffull);
    return failed;
}
