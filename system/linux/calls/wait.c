/* Waiting for children. */
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "system/linux/signal_formats.h"
#include "system/linux/syscall.h"

static int guest_status(const Process *process, int status)
{
    if (WIFSIGNALED(status))
        return (status & WCOREFLAG) | signal_to_guest(process, WTERMSIG(status));
    if (WIFSTOPPED(status))
        return W_STOPCODE(signal_to_guest(process, WSTOPSIG(status)));
    return status;
}

int64_t sys_wait4(Thread *thread, const Arg *arg)
{
    struct rusage usage;
    int status = 0;
    long child = thread_blocking_call(thread, SYS_wait4, (long[6]){arg[0].i, (long)&status, arg[2].i, (long)&usage});

    status = guest_status(thread->process, status);
    if (child > 0 && ((arg[1].u && guest_write(thread, arg[1].u, LAYOUT_INT, &status)) ||
                      (arg[3].u && guest_write(thread, arg[3].u, LAYOUT_RUSAGE, &usage))))
        return -EFAULT;
    return child;
}

int64_t sys_waitid(Thread *thread, const Arg *arg)
{
    struct rusage usage;
    siginfo_t info = {0};
    long error =
        thread_blocking_call(thread, SYS_waitid, (long[6]){arg[0].i, arg[1].i, (long)&info, arg[3].i, (long)&usage});

    if (!error && arg[4].u && info.si_pid)
        error = guest_write(thread, arg[4].u, LAYOUT_RUSAGE, &usage);
    return error || !arg[2].u ? error : signal_info_write(thread->process, arg[2].u, &info);
}
