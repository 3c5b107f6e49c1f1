/* read and write. Nearly always the host's kernel moves the bytes unseen; a few kinds of file carry numbers. */
#include <sys/inotify.h>
#include <sys/syscall.h>

#include "system/linux/calls/file_kinds.h"
#include "system/linux/signal_formats.h"
#include "system/linux/syscall.h"

/* These convert in place what has been read, and give the record's size, or 0 if the guest has unmapped it. */

static size_t convert_counter(Thread *thread, uint64_t address)
{
    uint64_t count;

    if (guest_read_bytes(thread, address, &count, sizeof count) || guest_write(thread, address, LAYOUT_INT64, &count))
        return 0;
    return sizeof count;
}

static size_t convert_event(Thread *thread, uint64_t address)
{
    struct inotify_event event;

    if (guest_read_bytes(thread, address, &event, sizeof event) ||
        guest_write(thread, address, LAYOUT_INOTIFY_EVENT, &event))
        return 0;
    return sizeof event + event.len;
}

static int64_t convert_records(Thread *thread, FileKind kind, const void *buffer, int64_t result)
{
    uint64_t address = guest_buffer_address(thread, buffer);

    if (kind == FILE_SIGNALS) {
        signal_file_convert(thread->process, address, result);
        return result;
    }
    for (size_t done = 0, size; done < (size_t)result; done += size) {
        size = kind == FILE_COUNTER ? convert_counter(thread, address + done) : convert_event(thread, address + done);
        if (!size)
            return -EFAULT;
    }
    return result;
}

static bool has_records(FileKind kind)
{
    return kind == FILE_COUNTER || kind == FILE_INOTIFY || kind == FILE_SIGNALS;
}

int64_t sys_read(Thread *thread, const Arg *arg)
{
    FileKind kind = file_kind(thread->process, (int)arg[0].i);

    if (!has_records(kind))
        return syscall_blocking(thread, SYS_read, arg);

    int64_t result = syscall_blocking(thread, SYS_read, arg);

    return result > 0 ? convert_records(thread, kind, arg[1].p, result) : result;
}

int64_t sys_write(Thread *thread, const Arg *arg)
{
    uint64_t count;

    if (arg[2].u < sizeof count || file_kind(thread->process, (int)arg[0].i) != FILE_COUNTER)
        return syscall_blocking(thread, SYS_write, arg);
    if (guest_read(thread, guest_buffer_address(thread, arg[1].p), LAYOUT_INT64, &count))
        return -EFAULT;
    return syscall_blocking(thread, SYS_write, (Arg[SYSCALL_ARGS]){arg[0], {.p = &count}, {.u = sizeof count}});
}

/* Records pass through the first buffer alone, which makes a short transfer at worst. */
static int64_t transfer_vector(Thread *thread, const Arg *arg, long host, CallHandler *transfer)
{
    const struct iovec *buffers = arg[1].p;

    if (buffers && arg[3].i == -1 && has_records(file_kind(thread->process, (int)arg[0].i))) {
        for (size_t i = 0; i < arg[2].u; i++) {
            if (buffers[i].iov_len)
                return transfer(thread,
                                (Arg[SYSCALL_ARGS]){arg[0], {.p = buffers[i].iov_base}, {.u = buffers[i].iov_len}});
        }
    }
    return syscall_blocking(thread, host, arg);
}

int64_t sys_readv(Thread *thread, const Arg *arg)
{
    return transfer_vector(thread, arg, SYS_preadv2, sys_read);
}

int64_t sys_writev(Thread *thread, const Arg *arg)
{
    return transfer_vector(thread, arg, SYS_pwritev2, sys_write);
}
