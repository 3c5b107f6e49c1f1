/* Limits, memory statistics and scheduling. */
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "system/linux/executable.h"
#include "system/linux/syscall.h"

/* The host would count Tercet's own memory, and the guest's whole reservation, against these. */
static bool would_starve_tercet(int resource)
{
    return resource == RLIMIT_AS || resource == RLIMIT_DATA || resource == RLIMIT_STACK;
}

/* Such a limit is remembered for the guest to read back, and the host's is only ever raised. */
static int remember_limit(CallState *state, int resource, const struct rlimit *wanted, struct rlimit *old)
{
    struct rlimit host, current;

    if (getrlimit(resource, &host))
        return -errno;
    current = state->has_limit[resource] ? state->limits[resource] : host;
    if (old)
        *old = current;
    if (!wanted)
        return 0;
    if (wanted->rlim_cur > wanted->rlim_max)
        return -EINVAL;
    if (wanted->rlim_max > current.rlim_max && geteuid() != 0)
        return -EPERM;
    host = (struct rlimit){MAX(host.rlim_cur, wanted->rlim_cur), MAX(host.rlim_max, wanted->rlim_max)};
    if (setrlimit(resource, &host))
        return -errno;
    state->limits[resource] = *wanted;
    state->has_limit[resource] = true;
    return 0;
}

int64_t sys_prlimit(Thread *thread, const Arg *arg)
{
    Process *process = thread->process;
    int pid = (int)arg[0].i, resource = (int)arg[1].i, error;

    if (!would_starve_tercet(resource) || (pid && syscall(SYS_tgkill, getpid(), pid, 0)))
        return host_result(prlimit(pid, resource, arg[2].p, arg[3].p));
    memory_lock(process->memory);
    error = remember_limit(&process->calls, resource, arg[2].p, arg[3].p);
    if (!error && resource == RLIMIT_STACK && arg[2].p)
        process_grow_stack(process, ((const struct rlimit *)arg[2].p)->rlim_cur);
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
