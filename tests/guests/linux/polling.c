// targets: sparc32plus sparc64 i386 x86_64
// select, poll and epoll, and the descriptors that carry numbers.
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/uio.h>

#include "calls.h"

enum { READY = 37, IDLE = 70, WRITABLE = 97 };

static volatile sig_atomic_t signals_seen;

static void count_signal(int signal)
{
    (void)signal;
    signals_seen++;
}

static void selecting(void)
{
    struct timeval timeout = {100, 0};
    fd_set in, out;

    FD_ZERO(&in);
    FD_ZERO(&out);
    FD_SET(READY, &in);
    FD_SET(IDLE, &in);
    FD_SET(WRITABLE, &out);
    EQUAL(select(WRITABLE + 1, &in, &out, NULL, &timeout), 2);
    HOLDS(FD_ISSET(READY, &in) && !FD_ISSET(IDLE, &in) && FD_ISSET(WRITABLE, &out));
    HOLDS(timeout.tv_sec > 50 && timeout.tv_sec <= 100);
    EQUAL(select(1 << 30, &in, NULL, NULL, NULL), 1);
    FD_ZERO(&in);
    FD_SET(IDLE, &in);
    timeout = (struct timeval){0, 2000};
#ifdef __i386__
    EQUAL(syscall(SYS__newselect, IDLE + 1, &in, NULL, NULL, &timeout), 0);
#else
    EQUAL(syscall(SYS_select, IDLE + 1, &in, NULL, NULL, &timeout), 0);
#endif
    HOLDS(!FD_ISSET(IDLE, &in) && !timeout.tv_sec && !timeout.tv_usec);
    FD_SET(IDLE + 1, &in);
    FAILS(select(IDLE + 2, &in, NULL, NULL, NULL), EBADF);
    FAILS(select(-1, NULL, NULL, NULL, NULL), EINVAL);
}

static void polling(void)
{
    int ends[2];
    struct pollfd files[] = {{READY, POLLIN, -1}, {IDLE, POLLIN, -1}, {-1, POLLIN, -1}, {IDLE + 1, 0, 0}, {0}};

    EQUAL(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) + shutdown(ends[1], SHUT_WR), 0);
    files[4] = (struct pollfd){ends[0], POLLRDHUP | POLLWRNORM, 0};
    EQUAL(poll(files, 5, -1), 3);
    HOLDS(files[0].revents == POLLIN && !files[1].revents && !files[2].revents && files[3].revents == POLLNVAL);
    EQUAL(files[4].revents, POLLRDHUP | POLLWRNORM);
    EQUAL(ppoll(&files[1], 1, &(struct timespec){0, 1000}, NULL), 0);
    FAILS(syscall(SYS_poll, files, -1, 0), EINVAL);
}

static void epolling(int epoll)
{
    struct epoll_event events[4], event = {EPOLLIN | EPOLLET, {.u64 = 0x1122334455667788}};

    EQUAL(epoll_ctl(epoll, EPOLL_CTL_ADD, READY, &event), 0);
    event = (struct epoll_event){EPOLLOUT, {.fd = WRITABLE}};
    EQUAL(epoll_ctl(epoll, EPOLL_CTL_ADD, WRITABLE, &event), 0);
    FAILS(syscall(SYS_epoll_pwait, epoll, NULL, 4, 0, NULL, 0), EFAULT);
    EQUAL(epoll_wait(epoll, events, 4, 0), 2);
    HOLDS(events[0].events == EPOLLIN && events[0].data.u64 == 0x1122334455667788);
    HOLDS(events[1].events == EPOLLOUT && events[1].data.fd == WRITABLE);
    EQUAL(epoll_ctl(epoll, EPOLL_CTL_DEL, WRITABLE, NULL), 0);
    EQUAL(epoll_pwait2(epoll, events, 4, &(struct timespec){0, 1000}, NULL), 0);
}

/* Each call lets in a signal that waits, and then blocks it again. */
static void masks(int epoll)
{
    struct epoll_event event;
    sigset_t blocked, none;

    sigemptyset(&none);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGUSR1, count_signal);
    raise(SIGUSR1);
    FAILS(ppoll(NULL, 0, NULL, &none), EINTR);
    raise(SIGUSR1);
    EQUAL(signals_seen, 1);
    FAILS(pselect(0, NULL, NULL, NULL, NULL, &none), EINTR);
    raise(SIGUSR1);
    FAILS(epoll_pwait(epoll, &event, 1, -1, &none), EINTR);
    raise(SIGUSR1);
    EQUAL(signals_seen, 3);
}

static void counters(void)
{
    int counter = eventfd(5, EFD_NONBLOCK), copy = dup(counter), timer, ends[2];
    uint64_t value = 0x100000000;
    struct iovec buffer = {&value, sizeof value};

    EQUAL(write(counter, &value, sizeof value) + writev(copy, &buffer, 1), 16);
    EQUAL(readv(copy, &buffer, 1), 8);
    EQUAL(value, 0x200000005);
    FAILS(read(counter, &value, sizeof value), EAGAIN);
    /* The numbers now stand for a pipe, whose bytes must pass unchanged. */
    EQUAL(close(counter) + close(copy) + pipe(ends), 0);
    EQUAL(write(ends[1], "12345678", 8) + read(ends[0], &value, 4) + read(ends[0], (char *)&value + 4, 4), 16);
    EQUAL(memcmp(&value, "12345678", 8), 0);
    timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    EQUAL(dup2(timer, ends[0]), ends[0]);
    EQUAL(timerfd_settime(timer, 0, &(struct itimerspec){{0, 0}, {0, 1000}}, NULL), 0);
    EQUAL(read(ends[0], &value, sizeof value), 8);
    EQUAL(value, 1);
}

/* A descriptor that arrives with no word of its kind. */
static void fetched_counter(void)
{
    int counter = (int)syscall(SYS_pidfd_getfd, syscall(SYS_pidfd_open, getpid(), 0), eventfd(9, 0), 0);
    uint64_t value = 0;

    if (counter < 0 && errno == EPERM)
        return; /* Containers forbid this call. */
    EQUAL(read(counter, &value, sizeof value), 8);
    EQUAL(value, 9);
}

static void notifications(void)
{
    int file = inotify_init1(IN_NONBLOCK), watch = inotify_add_watch(file, ".", IN_CREATE | IN_DELETE);
    uint32_t buffer[64];
    const struct inotify_event *first = (void *)buffer, *second;

    EQUAL(close(creat("watched", 0600)) + unlink("watched"), 0);
    HOLDS(read(file, buffer, sizeof buffer) > 0);
    require("the first event", first->wd == watch && first->mask == IN_CREATE && first->len == 16, 1);
    second = (const void *)(first->name + first->len);
    HOLDS(second->mask == IN_DELETE && !strcmp(second->name, "watched"));
}

int main(void)
{
    int full[2], empty[2], epoll = epoll_create(1);

    enter_scratch_directory();
    EQUAL(pipe(full) + pipe(empty), 0);
    EQUAL(write(full[1], "x", 1), 1);
    HOLDS(dup2(full[0], READY) > 0 && dup2(empty[0], IDLE) > 0 && dup2(empty[1], WRITABLE) > 0);
    selecting();
    polling();
    epolling(epoll);
    masks(epoll);
    counters();
    fetched_counter();
    notifications();
    return failed;
}
