/* Reading clocks, through the C library: it uses the host's vDSO and does not enter the kernel. */
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "system/linux/syscall.h"

int64_t sys_time(Thread *thread, const Arg *arg)
{
    (void)thread;
    return time(arg[0].p);
}

int64_t sys_gettimeofday(Thread *thread, const Arg *arg)
{
    struct timeval unwanted;

    (void)thread;
    return host_result(gettimeofday(arg[0].p ? arg[0].p : &unwanted, arg[1].p));
}

int64_t sys_clock_gettime(Thread *thread, const Arg *arg)
{
    (void)thread;
    return arg[1].p ? host_result(clock_gettime((clockid_t)arg[0].i, arg[1].p)) : -EFAULT;
}

int64_t sys_alarm(Thread *thread, const Arg *arg)
{
    (void)thread;
    return alarm(arg[0].u);
}
