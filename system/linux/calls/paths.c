/* The calls on files by name that need more than a row. */
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "system/linux/calls/file_kinds.h"
#include "system/linux/paths.h"
#include "system/linux/syscall.h"

int64_t sys_openat(Thread *thread, const Arg *arg)
{
    int flags = (int)arg[2].i, file;

    if (!arg[1].p)
        return -EFAULT;
    if (!process_open_emulated(thread->process, arg[1].p, flags, &file)) {
        process_host_path(thread->process, arg[1].p, !(flags & O_NOFOLLOW));
        file = (int)syscall_blocking(thread, SYS_openat, arg);
    }
    /* No path leads to a file of another kind, so this spares examining it. */
    set_file_kind(thread->process, file, FILE_PLAIN);
    return file;
}

int64_t sys_readlinkat(Thread *thread, const Arg *arg)
{
    const char *target;
    size_t size;

    if (arg[3].i <= 0)
        return -EINVAL;
    if (!arg[1].p)
        return -EFAULT;
    target = process_read_link(thread->process, arg[1].p);
    if (!target) {
        process_host_path(thread->process, arg[1].p, false);
        return host_result(readlinkat((int)arg[0].i, arg[1].p, arg[2].p, arg[3].u));
    }
    size = MIN(strlen(target), arg[3].u);
    return guest_write_bytes(thread, guest_buffer_address(thread, arg[2].p), target, size) ? -EFAULT : (int64_t)size;
}

/* The last argument is the host's call. */
int64_t sys_statfs64(Thread *thread, const Arg *arg)
{
    if (arg[1].u != layout_size(thread->process->abi, LAYOUT_STATFS64))
        return -EINVAL;
    return host_result(syscall(arg[3].i, arg[0].i, arg[2].p));
}

int64_t sys_futimesat(Thread *thread, const Arg *arg)
{
    const struct timeval *given = arg[2].p;
    struct timespec times[2];

    (void)thread;
    for (int i = 0; given && i < 2; i++) {
        if (given[i].tv_usec < 0 || given[i].tv_usec >= 1000000)
            return -EINVAL;
        TIMEVAL_TO_TIMESPEC(&given[i], &times[i]);
    }
    return host_result(syscall(SYS_utimensat, arg[0].i, arg[1].p, given ? times : NULL, 0));
}
