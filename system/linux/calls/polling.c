/* select, poll and epoll. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "system/linux/signals.h"
#include "system/linux/syscall.h"

enum { SELECT_SETS = 3 };

/* Linux looks at no more bits than the process's table has slots, and some programs ask for far more than they have
 * sets for. */
static int64_t select_limit(int64_t count)
{
    int64_t slots = FD_SETSIZE;
    char line[128];
    FILE *status;

    if (count <= FD_SETSIZE || fcntl((int)count - 1, F_GETFD) >= 0)
        return count;
    status = fopen("/proc/thread-self/status", "re");
    if (!status)
        return MIN(count, sysconf(_SC_OPEN_MAX));
    while (fgets(line, sizeof line, status)) {
        const char *number = after_prefix(line, "FDSize:");

        if (number)
            slots = strtol(number, NULL, 10);
    }
    fclose(status);
    return MIN(count, slots);
}

static int64_t select_files(Thread *thread, const Arg *arg, struct timespec *timeout, const SignalSet *mask)
{
    size_t word_bits = (size_t)8 * thread->process->abi->word_size, size, host_words;
    struct {
        const SignalSet *set;
        size_t size;
    } signals = {mask, sizeof *mask};
    Arg host[SYSCALL_ARGS] = {{.i = select_limit(arg[0].i)}, [4] = {.p = timeout}, {.p = &signals}};
    uint64_t *sets;
    int64_t result = 0;

    if (host[0].i < 0)
        return -EINVAL;
    size = roundup(host[0].u, word_bits) / 8;
    host_words = size / sizeof *sets + 1;
    sets = calloc(SELECT_SETS * host_words, sizeof *sets);
    if (!sets)
        return -ENOMEM;
    for (int i = 1; i <= SELECT_SETS && !result; i++) {
        if (arg[i].u)
            result = guest_read_bitmap(thread, arg[i].u, host[i].p = sets + (i - 1) * host_words, size);
    }
    if (!result)
        result = syscall_blocking(thread, SYS_pselect6, host);
    for (int i = 1; i <= SELECT_SETS && result >= 0; i++) {
        if (arg[i].u && guest_write_bitmap(thread, arg[i].u, host[i].p, size))
            result = -EFAULT;
    }
    free(sets);
    return result;
}

int64_t sys_select(Thread *thread, const Arg *arg)
{
    struct timeval *given = arg[4].p;
    struct timespec timeout;
    int64_t result;

    if (!given)
        return select_files(thread, arg, NULL, NULL);
    timeout.tv_nsec = given->tv_usec % 1000000 * 1000;
    if (__builtin_add_overflow(given->tv_sec, given->tv_usec / 1000000, &timeout.tv_sec))
        return -EINVAL;
    result = select_files(thread, arg, &timeout, NULL);
    TIMESPEC_TO_TIMEVAL(given, &timeout);
    return result;
}

int64_t sys_pselect6(Thread *thread, const Arg *arg)
{
    uint64_t signals[2] = {0}; /* the set's address and size */
    const SignalSet *mask;
    int error = arg[5].u ? guest_read_array(thread, arg[5].u, LAYOUT_ULONG, signals, 2) : 0;

    if (!error)
        error = signal_read_temporary_mask(thread, signals[0], signals[1], &mask);
    return error ? error : select_files(thread, arg, arg[4].p, mask);
}

/* struct pollfd is laid out alike everywhere, and only `revents` is written back. */
static int64_t poll_files(Thread *thread, const Arg *arg, struct timespec *timeout, const SignalSet *mask)
{
    const LinuxAbi *abi = thread->process->abi;
    size_t count = arg[1].u;
    struct pollfd *guest, *host;
    int64_t result;

    if (count > FD_SETSIZE && count > (size_t)sysconf(_SC_OPEN_MAX))
        return -EINVAL;
    guest = malloc((2 * count + 1) * sizeof *guest);
    if (!guest)
        return -ENOMEM;
    host = guest + count;
    result = guest_read_bytes(thread, arg[0].u, guest, count * sizeof *guest);
    if (result) {
        free(guest);
        return result;
    }
    for (size_t i = 0; i < count; i++) {
        int file = (int)abi_load(abi, &guest[i].fd, sizeof(int));
        uint32_t events;

        flags_to_host(abi, FLAGS_POLL, abi_load(abi, &guest[i].events, sizeof(short)), &events);
        host[i] = (struct pollfd){.fd = guest_file(thread, file) == file ? file : INT_MAX, .events = (short)events};
    }
    result = thread_blocking_call(thread, SYS_ppoll,
                                  (long[6]){(long)host, (long)count, (long)timeout, (long)mask, sizeof *mask});
    for (size_t i = 0; i < count && (result >= 0 || result == -EINTR); i++) {
        uint64_t address = arg[0].u + i * sizeof *guest + offsetof(struct pollfd, revents);
        short events;

        abi_store(abi, &events, sizeof events, flags_to_guest(abi, FLAGS_POLL, (uint16_t)host[i].revents));
        if (events != guest[i].revents && guest_write_bytes(thread, address, &events, sizeof events))
            result = -EFAULT;
    }
    free(guest);
    return result;
}

int64_t sys_poll(Thread *thread, const Arg *arg)
{
    struct timespec timeout = {arg[2].i / 1000, arg[2].i % 1000 * 1000000};

    return poll_files(thread, arg, arg[2].i < 0 ? NULL : &timeout, NULL);
}

int64_t sys_ppoll(Thread *thread, const Arg *arg)
{
    const SignalSet *mask;
    int error = signal_read_temporary_mask(thread, arg[3].u, arg[4].u, &mask);

    return error ? error : poll_files(thread, arg, arg[2].p, mask);
}

int64_t sys_epoll_create(Thread *thread, const Arg *arg)
{
    (void)thread;
    return arg[0].i <= 0 ? -EINVAL : host_result(epoll_create1(0));
}

int64_t sys_epoll_ctl(Thread *thread, const Arg *arg)
{
    struct epoll_event event = {0};

    if (arg[1].i != EPOLL_CTL_DEL && guest_read(thread, arg[3].u, LAYOUT_EPOLL_EVENT, &event))
        return -EFAULT;
    return host_result(epoll_ctl((int)arg[0].i, (int)arg[1].i, (int)arg[2].i, &event));
}

/* The timeout is in the form that the host's call takes. */
static int64_t wait_for_events(Thread *thread, const Arg *arg, long host)
{
    struct epoll_event events[1024];
    size_t size = layout_size(thread->process->abi, LAYOUT_EPOLL_EVENT), count;
    const SignalSet *mask;
    int64_t result = signal_read_temporary_mask(thread, arg[4].u, arg[5].u, &mask);

    if (result)
        return result;
    if (arg[2].i <= 0 || arg[2].u > INT_MAX / size)
        return -EINVAL;
    /* An edge is reported once, so take none that cannot be delivered. Given no buffer, the host keeps them all. */
    count = guest_writable(thread, arg[1].u, MIN(arg[2].u, COUNT_OF(events)) * size) / size;
    result = thread_blocking_call(
        thread, host,
        (long[6]){arg[0].i, count ? (long)events : 0, (long)MAX(count, 1), arg[3].i, (long)mask, sizeof *mask});
    return result > 0 && guest_write_array(thread, arg[1].u, LAYOUT_EPOLL_EVENT, events, result) ? -EFAULT : result;
}

int64_t sys_epoll_pwait(Thread *thread, const Arg *arg)
{
    return wait_for_events(thread, arg, SYS_epoll_pwait);
}

int64_t sys_epoll_pwait2(Thread *thread, const Arg *arg)
{
    return wait_for_events(thread, arg, SYS_epoll_pwait2);
}
