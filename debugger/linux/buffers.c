#include "debugger/linux/buffers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "system/linux/arguments.h"

enum { ALIGNMENT = 4096 /* for O_DIRECT */ };

/* Finds the guest's buffers, and the argument that stands for them. */
static long *find_buffers(Detour *detour, long number)
{
    long *argument = &detour->arguments[number != SYS_getrandom];

    switch (number) {
    case SYS_getrandom:
    case SYS_mq_timedreceive:
    case SYS_pread64:
    case SYS_read:
    case SYS_recvfrom:
        detour->sole = (struct iovec){(void *)argument[0], argument[1]};
        detour->buffers = &detour->sole;
        detour->count = 1;
        return argument;
    case SYS_vmsplice:
        if (fcntl((int)detour->arguments[0], F_GETFL) & O_ACCMODE)
            return NULL;
        __attribute__((fallthrough));
    case SYS_preadv:
    case SYS_preadv2:
        detour->buffers = (const struct iovec *)argument[0];
        detour->count = argument[0] ? argument[1] : 0;
        return argument;
    case SYS_recvmsg:
        detour->message = (struct msghdr *)argument[0];
        detour->buffers = detour->message->msg_iov;
        detour->count = detour->message->msg_iovlen;
        return argument;
    default: return NULL;
    }
}

/* How much can be filled before a fault. */
static size_t room(const Detour *detour, Thread *thread)
{
    size_t total = 0;

    for (size_t i = 0; i < detour->count; i++) {
        const struct iovec *buffer = &detour->buffers[i];
        size_t size = guest_writable(thread, guest_buffer_address(thread, buffer->iov_base), buffer->iov_len);

        total += size;
        if (size < buffer->iov_len)
            break;
    }
    return MIN(total, INT_MAX);
}

void detour_begin(Detour *detour, Thread *thread, long number, const long arguments[6])
{
    *detour = (Detour){0};
    memcpy(detour->arguments, arguments, sizeof detour->arguments);

    long *argument = find_buffers(detour, number);
    size_t size = argument ? room(detour, thread) : 0;

    if (!size || posix_memalign(&detour->spare.iov_base, ALIGNMENT, size))
        return;
    detour->spare.iov_len = size;
    if (detour->message) {
        detour->message->msg_iov = &detour->spare;
        detour->message->msg_iovlen = 1;
    } else {
        argument[0] = (long)(detour->buffers == &detour->sole ? detour->spare.iov_base : &detour->spare);
        argument[1] = detour->buffers == &detour->sole ? (long)size : 1;
    }
}

long detour_end(const Detour *detour, Thread *thread, long result)
{
    const char *bytes = detour->spare.iov_base;
    size_t left = result > 0 ? (size_t)result : 0;

    if (detour->message) {
        detour->message->msg_iov = (struct iovec *)detour->buffers;
        detour->message->msg_iovlen = detour->count;
    }
    if (bytes)
        left = MIN(left, detour->spare.iov_len);
    for (size_t i = 0, done = 0; i < detour->count && done < left; i++) {
        const struct iovec *buffer = &detour->buffers[i];
        size_t size = MIN(buffer->iov_len, left - done);

        if (!bytes)
            guest_buffer_filled(thread, buffer->iov_base, size);
        else if (guest_write_bytes(thread, guest_buffer_address(thread, buffer->iov_base), bytes + done, size))
            result = -EFAULT;
        done += size;
    }
    free(detour->spare.iov_base);
    return result;
}

bool call_reads_memory(long number)
{
    static const long calls[] = {SYS_futex,   SYS_mq_timedsend, SYS_pwrite64, SYS_pwritev, SYS_pwritev2,
                                 SYS_sendmsg, SYS_sendto,       SYS_vmsplice, SYS_write};

    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (calls[i] == number)
            return true;
    return false;
}

bool call_reads_terminal(long number, const long arguments[6])
{
    return (number == SYS_read || number == SYS_preadv2) && isatty((int)arguments[0]);
}
