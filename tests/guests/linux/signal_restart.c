// targets: sparc32plus sparc64 i386 x86_64
// A signal interrupts or restarts a blocking call as its flags say, and none is lost just before one.
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

static int ends[2];
static volatile int ticks, tick_to_write_at;

static void on_tick(int signal)
{
    if (++ticks == tick_to_write_at)
        check("handler's write", write(ends[1], "x", 1), 1);
}

static void start_ticks(int flags, int first_microseconds, int interval_microseconds, int write_at)
{
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    ticks = 0;
    tick_to_write_at = write_at;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick, .sa_flags = flags}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, interval_microseconds}, {0, first_microseconds}}, NULL);
}

int main(void)
{
    struct timespec left = {0};
    sigset_t alarms, none, now;
    char byte;

    require("pipe", pipe(ends), 0);
    start_ticks(0, 2000, 2000, 0);
    check("read without SA_RESTART", read(ends[0], &byte, 1) < 0 ? errno : 0, EINTR);
    start_ticks(SA_RESTART, 2000, 2000, 3);
    check("read with SA_RESTART", read(ends[0], &byte, 1), 1);
    check("a sleep is never restarted", nanosleep(&(struct timespec){100, 0}, &left) ? errno : 0, EINTR);
    check("time left", left.tv_sec > 50, 1);
    check("pause", pause() ? errno : 0, EINTR);

    /* Each read hangs for good unless its one signal gets through, wherever that lands. */
    for (int i = 0; i < 3000; i++) {
        start_ticks(SA_RESTART, 1 + i % 30, 0, 1);
        require("read that races with a signal", read(ends[0], &byte, 1), 1);
    }

    sigemptyset(&none);
    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarms, NULL);
    start_ticks(SA_RESTART, 100, 0, 0);
    check("ppoll under a temporary mask", ppoll(NULL, 0, NULL, &none) ? errno : 0, EINTR);
    check("handlers run by ppoll", ticks, 1);
    check("ppoll that times out", ppoll(NULL, 0, &(struct timespec){0, 1}, &none), 0);
    sigprocmask(SIG_BLOCK, NULL, &now);
    check("the mask after ppoll", sigismember(&now, SIGALRM), 1);
    return failed;
}
