/* The calls that x86 shares with others, but for the way that their arguments come. */
#include <sys/param.h>

#include "system/linux/syscall.h"

int64_t x86_clone_tls_last(Thread *thread, const Arg *arg)
{
    return sys_clone(thread, (Arg[]){arg[0], arg[1], arg[2], arg[4], arg[3]});
}

int64_t x86_sigsuspend3(Thread *thread, const Arg *arg)
{
    return sys_sigsuspend(thread, &arg[2]);
}

/* The arguments lie in memory. After their address come the call and their number. */
int64_t x86_old_call(Thread *thread, const Arg *arg)
{
    uint64_t raw[SYSCALL_ARGS] = {0};

    if (guest_read_array(thread, arg[0].u, LAYOUT_ULONG, raw, arg[2].u))
        return -EFAULT;
    return syscall_run_id(thread, arg[1].u, raw);
}

/* Its limits are signed. */
int64_t x86_old_getrlimit(Thread *thread, const Arg *arg)
{
    struct rlimit *limit = arg[3].p;
    int64_t error = limit ? sys_prlimit(thread, arg) : -EFAULT;

    if (!error)
        *limit = (struct rlimit){MIN(limit->rlim_cur, INT32_MAX), MIN(limit->rlim_max, INT32_MAX)};
    return error;
}
