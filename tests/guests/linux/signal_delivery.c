// targets: sparc32plus sparc64 i386 x86_64
// Signals keep their numbers, masks, queues and data on the way through the host.
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

static volatile int count, values[4];
static siginfo_t last;
static sigset_t mask_inside;

static void note(int signal, siginfo_t *info, void *context)
{
    last = *info;
    values[count++ % 4] = info->si_value.sival_int;
    sigprocmask(SIG_BLOCK, NULL, &mask_inside);
}

static void catch (int signal, int flags, int also_blocked)
{
    struct sigaction action = {.sa_sigaction = note, .sa_flags = SA_SIGINFO | flags};

    if (also_blocked)
        sigaddset(&action.sa_mask, also_blocked);
    sigaction(signal, &action, NULL);
    count = 0;
}

static sigset_t mask(int how, int signal)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, signal);
    sigprocmask(how, &set, NULL);
    return set;
}

static int is_pending(int signal)
{
    sigset_t set;

    sigpending(&set);
    return sigismember(&set, signal);
}

static void every_number(void)
{
    for (int signal = 1; signal <= 64; signal++) {
        if (signal == SIGKILL || signal == SIGSTOP || signal == 32 || signal == 33)
            continue;
        catch (signal, 0, 0);
        mask(SIG_BLOCK, signal);
        kill(getpid(), signal);
        check("blocked signal runs no handler", count, 0);
        check("blocked signal is pending", is_pending(signal), 1);
        mask(SIG_UNBLOCK, signal);
        check("handler runs once", count, 1);
        check("si_signo", last.si_signo, signal);
        check("si_code", last.si_code, SI_USER);
        check("si_pid", last.si_pid, getpid());
    }
    check("SIGKILL cannot be caught", signal(SIGKILL, SIG_IGN) == SIG_ERR, 1);
    check("no signal 65", kill(getpid(), 65) ? errno : 0, EINVAL);
}

static void flags_and_masks(void)
{
    struct sigaction now;

    catch (SIGUSR1, 0, SIGBUS);
    raise(SIGUSR1);
    check("own signal is blocked", sigismember(&mask_inside, SIGUSR1), 1);
    check("sa_mask is blocked", sigismember(&mask_inside, SIGBUS), 1);
    catch (SIGUSR1, SA_NODEFER | SA_RESETHAND, 0);
    raise(SIGUSR1);
    check("SA_NODEFER", sigismember(&mask_inside, SIGUSR1), 0);
    check("the mask came back", sigismember(&mask_inside, SIGBUS), 0);
    sigaction(SIGUSR1, NULL, &now);
    check("SA_RESETHAND", now.sa_handler == SIG_DFL, 1);
}

static void ignoring_discards(int number)
{
    mask(SIG_BLOCK, number);
    raise(number);
    signal(number, SIG_IGN);
    check("ignoring discards a pending signal", is_pending(number), 0);
    mask(SIG_UNBLOCK, number);
}

static void queueing(void)
{
    catch (SIGRTMAX, 0, 0);
    mask(SIG_BLOCK, SIGRTMAX);
    for (int i = 0; i < 4; i++)
        sigqueue(getpid(), SIGRTMAX, (union sigval){.sival_int = 100 + i});
    mask(SIG_UNBLOCK, SIGRTMAX);
    check("queued signals", count, 4);
    for (int i = 0; i < 4; i++)
        check("queued value", values[i], 100 + i);
}

static void waiting(int signal)
{
    sigset_t set = mask(SIG_BLOCK, signal), none;
    siginfo_t info;

    catch (signal, SA_RESTART, 0);
    check("nothing to wait for", sigtimedwait(&set, &info, &(struct timespec){0, 1000}) < 0 ? errno : 0, EAGAIN);
    sigqueue(getpid(), signal, (union sigval){.sival_ptr = &set});
    check("sigwaitinfo", sigwaitinfo(&set, &info), signal);
    check("sigwaitinfo's value", info.si_value.sival_ptr == &set, 1);
    raise(signal);
    sigemptyset(&none);
    check("sigsuspend", sigsuspend(&none) ? errno : 0, EINTR);
    check("handlers run by sigsuspend", count, 1);
    raise(signal);
    check("sigsuspend restores the mask", count, 1);
    mask(SIG_UNBLOCK, signal);
}

static void through_a_file(void)
{
    sigset_t set = mask(SIG_BLOCK, SIGUSR2);
    struct signalfd_siginfo info;
    int file = signalfd(-1, &set, SFD_CLOEXEC);

    sigqueue(getpid(), SIGUSR2, (union sigval){.sival_int = 77});
    check("read from signalfd", read(file, &info, sizeof info), sizeof info);
    check("ssi_signo", info.ssi_signo, SIGUSR2);
    check("ssi_pid", info.ssi_pid, getpid());
    check("ssi_int", info.ssi_int, 77);
}

static void from_a_timer(void)
{
    sigset_t set = mask(SIG_BLOCK, SIGUSR1);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1, .sigev_value.sival_int = 9};
    siginfo_t info;
    timer_t timer;

    check("timer_create", timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000}, NULL);
    check("timer's signal", sigwaitinfo(&set, &info), SIGUSR1);
    check("timer's code", info.si_code, SI_TIMER);
    check("timer's value", info.si_value.sival_int, 9);
}

static void *sleep_for_good(void *unused)
{
    for (;;)
        pause();
    return NULL;
}

/* The C library uses signal 33 to change every thread's id, and 32 to cancel. */
static void the_library_s_own(void)
{
    pthread_t thread;
    void *result;

    pthread_create(&thread, NULL, sleep_for_good, NULL);
    check("setgid with a second thread", setgid(getgid()), 0);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    check("cancellation", result == PTHREAD_CANCELED, 1);
}

int main(void)
{
    every_number();
    flags_and_masks();
    ignoring_discards(SIGUSR1);
    ignoring_discards(SIGSEGV);
    queueing();
    waiting(SIGUSR2);
    waiting(SIGSEGV);
    through_a_file();
    from_a_timer();
    the_library_s_own();
    return failed;
}
