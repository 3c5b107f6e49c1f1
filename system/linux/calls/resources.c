/* Limits, memory statistics and scheduling. */
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "system/linux/executable.h"
#include "system/linux/syscall.h"

int64_t sys_prlimit(Thread *thread, const Arg *arg)
{
    Process *process = thread->process;
    int pid = (int)arg[0].i, resource = (int)arg[1].i;
    const struct rlimit *wanted = arg[2].p;
    struct rlimit *old = arg[3].p;

    if (!limit_is_kept(resource) || (pid && syscall(SYS_tgkill, getpid(), pid, 0)))
        return host_result(prlimit(pid, resource, wanted, old));
    memory_lock(process->memory);
    if (old)
        *old = kept_limit(&process->calls.limits, resource);

    int error = wanted ? kept_limit_set(&process->calls.limits, resource, *wanted) : 0;

    if (!error && wanted && resource == RLIMIT_STACK)
        process_grow_stack(process, wanted->rlim_cur);
    memory_unlock(process->memory);
    return error;
}

int64_t sys_sysinfo(Thread *thread, const Arg *arg)
{
    struct sysinfo *info = arg[0].p;
    uint64_t page_size = memory_layout(thread->process->memory)->page_size, scale;

    if (!info || sysinfo(info))
        return -EFAULT;
    if (thread->process->abi->word_size == 8 || (info->totalram | info->totalswap) <= UINT32_MAX)
        return 0;
    /* Like Linux, count in pages when bytes do not fit. */
    scale = MAX(page_size / info->mem_unit, 1);
    info->mem_unit *= scale;
    info->totalram /= scale;
    info->freeram /= scale;
    info->sharedram /= scale;
    info->bufferram /= scale;
    info->totalswap /= scale;
    info->freeswap /= scale;
    return 0;
}

int64_t sys_nice(Thread *thread, const Arg *arg)
{
    enum { NICE_RANGE = 40 };
    int step = (int)MAX(MIN(arg[0].i, NICE_RANGE), -NICE_RANGE);

    (void)thread;
    return setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + step) ? -EPERM : 0;
}

/* Linux supports at most 8192 processors. */
enum { CPU_MASK_SIZE = 8192 / 8 };

int64_t sys_getaffinity(Thread *thread, const Arg *arg)
{
    uint64_t mask[CPU_MASK_SIZE / sizeof(uint64_t)];
    size_t room = MIN(arg[1].u, sizeof mask);
    int64_t size;

    if (arg[1].u % thread->process->abi->word_size)
        return -EINVAL;
    size = host_result(syscall(SYS_sched_getaffinity, arg[0].i, roundup(room, sizeof *mask), mask));
    if (size < 0)
        return size;
    size = MIN(size, (int64_t)room);
    return guest_write_bitmap(thread, arg[2].u, mask, size) ? -EFAULT : size;
}

int64_t sys_setaffinity(Thread *thread, const Arg *arg)
{
    uint64_t mask[CPU_MASK_SIZE / sizeof(uint64_t)] = {0};
    size_t size = roundup(MIN(arg[1].u, sizeof mask), thread->process->abi->word_size);

    if (guest_read_bitmap(thread, arg[2].u, mask, size))
        return -EFAULT;
    return host_result(syscall(SYS_sched_setaffinity, arg[0].i, sizeof mask, mask));
}

enum { FIRST_SCHED_ATTR_SIZE = offsetof(SchedAttr, util_min) };

int64_t sys_sched_getattr(Thread *thread, const Arg *arg)
{
    SchedAttr attributes = {0};
    uint8_t bytes[sizeof attributes];
    size_t size = MIN(arg[2].u, sizeof attributes);

    if (!arg[1].u || arg[2].u > memory_layout(thread->process->memory)->page_size)
        return -EINVAL;
    if (syscall(SYS_sched_getattr, arg[0].i, &attributes, size, arg[3].u))
        return -errno;
    layout_to_guest(thread->process->abi, LAYOUT_SCHED_ATTR, &attributes, bytes);
    return guest_write_bytes(thread, arg[1].u, bytes, size);
}

/* A size that is refused is replaced by the right one. */
int64_t sys_sched_setattr(Thread *thread, const Arg *arg)
{
    SchedAttr attributes;
    uint32_t size;

    if (!arg[1].u)
        return -EINVAL;
    if (guest_read(thread, arg[1].u, LAYOUT_INT, &size))
        return -EFAULT;
    size = size ? size : FIRST_SCHED_ATTR_SIZE;

    int error = size < FIRST_SCHED_ATTR_SIZE
                    ? -E2BIG
                    : guest_read_extensible(thread, arg[1].u, size, LAYOUT_SCHED_ATTR, &attributes);

    if (error == -E2BIG)
        guest_write(thread, arg[1].u, LAYOUT_INT, &(int){sizeof attributes});
    if (error)
        return error;
    attributes.size = MIN(size, sizeof attributes);
    return host_result(syscall(SYS_sched_setattr, arg[0].i, &attributes, arg[2].u));
}
