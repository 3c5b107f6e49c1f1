// targets: sparc32plus sparc64 i386 x86_64
// Clocks, sleeps and timers, in each width of time that the ABI has.
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <sys/timex.h>
#include <time.h>

#include "calls.h"

enum { MILLISECOND = 1000000, SECOND = 1000 * MILLISECOND };

static int64_t now(clockid_t clock)
{
    struct timespec time;

    EQUAL(clock_gettime(clock, &time), 0);
    return (int64_t)time.tv_sec * SECOND + time.tv_nsec;
}

static void ignore(int signal)
{
    (void)signal;
}

static void clocks_agree(void)
{
    int64_t before = now(CLOCK_REALTIME) / 1000, between[3];
    struct timeval old;
    struct timespec narrow;
    struct timex adjustment = {0};
    struct tms used;
    struct rusage usage;

    EQUAL(syscall(SYS_gettimeofday, &old, NULL) + syscall(SYS_clock_gettime, CLOCK_REALTIME, &narrow), 0);
    HOLDS(adjtimex(&adjustment) >= 0 && adjustment.tick > 1000);
    between[0] = old.tv_sec * INT64_C(1000000) + old.tv_usec;
    between[1] = narrow.tv_sec * INT64_C(1000000) + narrow.tv_nsec / 1000;
    between[2] =
        adjustment.time.tv_sec * INT64_C(1000000) + adjustment.time.tv_usec / (adjustment.status & STA_NANO ? 1000 : 1);
    for (int i = 0; i < 3; i++)
        HOLDS(before <= between[i] && between[i] <= now(CLOCK_REALTIME) / 1000);
    HOLDS(labs(time(NULL) - old.tv_sec) < 30);
    HOLDS(!clock_getres(CLOCK_MONOTONIC, &narrow) && !narrow.tv_sec && narrow.tv_nsec);
    FAILS(clock_gettime(1000, &narrow), EINVAL);
    while (now(CLOCK_PROCESS_CPUTIME_ID) < INT64_C(50) * MILLISECOND)
        continue;
    times(&used);
    HOLDS(used.tms_utime + used.tms_stime >= 2 && used.tms_utime + used.tms_stime < 6000);
    EQUAL(getrusage(RUSAGE_SELF, &usage), 0);
    HOLDS(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec || usage.ru_utime.tv_usec + usage.ru_stime.tv_usec > 20000);
    HOLDS(usage.ru_utime.tv_usec < 1000000 && usage.ru_minflt > 0 && !usage.ru_nswap);
}

static void sleeps(void)
{
    int64_t start = now(CLOCK_MONOTONIC);
    struct itimerval repeating = {{0, 10000}, {0, 10000}}, old;
    struct timespec left = {7, 7};

    EQUAL(nanosleep(&(struct timespec){0, 5L * MILLISECOND}, &left), 0);
    HOLDS(now(CLOCK_MONOTONIC) - start >= 5L * MILLISECOND && left.tv_sec == 7);
    FAILS(nanosleep(&(struct timespec){0, -1}, NULL), EINVAL);
    signal(SIGALRM, ignore);
    EQUAL(setitimer(ITIMER_REAL, &repeating, NULL), 0);
    FAILS(nanosleep(&(struct timespec){100, 0}, &left), EINTR);
    HOLDS(left.tv_sec > 50 && left.tv_sec <= 100); /* The timer's slack is counted too. */
    left.tv_sec = 7;
    EQUAL(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){INT32_MAX, 0}, &left), EINTR);
    EQUAL(left.tv_sec, 7);
    EQUAL(setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {500, 0}}, &old), 0);
    HOLDS(old.it_interval.tv_usec == 10000 && !old.it_interval.tv_sec);
    HOLDS(alarm(0) > 450);
}

static void timers(void)
{
    struct itimerspec setting = {{3, 4}, {500, 0}}, seen;
    int file = timerfd_create(CLOCK_MONOTONIC, 0);
    timer_t timer;

    EQUAL(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_NONE}, &timer), 0);
    EQUAL(timer_settime(timer, 0, &setting, NULL) + timer_gettime(timer, &seen), 0);
    HOLDS(seen.it_interval.tv_sec == 3 && seen.it_interval.tv_nsec == 4 && seen.it_value.tv_sec > 450);
    EQUAL(timer_getoverrun(timer) + timer_delete(timer), 0);
    EQUAL(timerfd_settime(file, 0, &setting, NULL) + syscall(SYS_timerfd_gettime, file, &seen), 0);
    HOLDS(seen.it_interval.tv_nsec == 4 && seen.it_value.tv_sec > 450);
#ifdef SYS_timerfd_settime64
    /* The upper half of the nanoseconds is padding. */
    int64_t wide[4] = {INT64_C(1) << 32, INT64_C(0x7777777700000005), 1, 0};

    EQUAL(syscall(SYS_timerfd_settime64, file, 0, wide, NULL) + syscall(SYS_timerfd_gettime64, file, wide), 0);
    HOLDS(wide[0] == INT64_C(1) << 32 && wide[1] == 5);
#endif
}

int main(void)
{
    clocks_agree();
    sleeps();
    timers();
    return failed;
}
