/* Groups, capabilities, the process's settings and the system's name. The host's calls are made directly, because the C
 * library would apply them to every thread, and the guest's library does that itself. */
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "system/linux/params.h"

#include "system/linux/signal_formats.h"

/* The last argument of these two is the layout of a group. */

int64_t sys_getgroups(Thread *thread, const Arg *arg)
{
    gid_t *groups = malloc(NGROUPS_MAX * sizeof *groups);
    int64_t count = groups ? host_result(getgroups((int)MIN(arg[0].i, NGROUPS_MAX), groups)) : -ENOMEM;

    if (count > 0 && arg[0].i && guest_write_array(thread, arg[1].u, arg[2].u, groups, count))
        count = -EFAULT;
    free(groups);
    return count;
}

int64_t sys_setgroups(Thread *thread, const Arg *arg)
{
    gid_t *groups;
    int64_t result;

    if (arg[0].u > NGROUPS_MAX)
        return -EINVAL;
    groups = calloc(arg[0].u + 1, sizeof *groups);
    result = groups ? guest_read_array(thread, arg[1].u, arg[2].u, groups, arg[0].u) : -ENOMEM;
    if (!result)
        result = host_result(syscall(SYS_setgroups, arg[0].i, groups));
    free(groups);
    return result;
}

/* The last argument is the host's call. */
int64_t sys_capabilities(Thread *thread, const Arg *arg)
{
    struct __user_cap_header_struct header;
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    bool sets_them = arg[2].i == SYS_capset;
    uint32_t version;
    size_t words;
    int64_t result;

    if (guest_read(thread, arg[0].u, LAYOUT_INT_PAIR, &header))
        return -EFAULT;
    version = header.version;
    words = (version == _LINUX_CAPABILITY_VERSION_1 ? sizeof *sets : sizeof sets) / sizeof(int);
    if (sets_them && guest_read_array(thread, arg[1].u, LAYOUT_INT, sets, words))
        return -EFAULT;
    result = host_result(syscall(arg[2].i, &header, arg[1].u ? sets : NULL));
    /* The kernel answers a version that it does not know with its own. */
    if (header.version != version && guest_write(thread, arg[0].u, LAYOUT_INT, &header.version))
        return -EFAULT;
    return result || sets_them || !arg[1].u ? result : guest_write_array(thread, arg[1].u, LAYOUT_INT, sets, words);
}

static int64_t get_death_signal(Thread *thread, const Arg *arg)
{
    int *signal = arg[0].p;

    if (prctl(PR_GET_PDEATHSIG, signal))
        return -errno;
    *signal = signal_to_guest(thread->process, *signal);
    return 0;
}

/* clang-format off */
#define PRCTL(option, param) {option, FORWARDED(prctl, PLAIN, CONSTANT(option), param, HEX, HEX, HEX)}

/* Those that concern memory, the processor or system calls would act on Tercet, and are left out. */
static const Command settings[] = {
    PRCTL(PR_SET_NAME, STRING),         PRCTL(PR_GET_NAME, OUT(TASK_NAME)),
    PRCTL(PR_SET_PDEATHSIG, SIGNAL),    {PR_GET_PDEATHSIG, HANDLED(get_death_signal, PLAIN, OUT(INT))},
    PRCTL(PR_SET_DUMPABLE, HEX),        PRCTL(PR_GET_DUMPABLE, HEX),
    PRCTL(PR_SET_KEEPCAPS, HEX),        PRCTL(PR_GET_KEEPCAPS, HEX),
    PRCTL(PR_SET_SECUREBITS, HEX),      PRCTL(PR_GET_SECUREBITS, HEX),
    PRCTL(PR_SET_NO_NEW_PRIVS, HEX),    PRCTL(PR_GET_NO_NEW_PRIVS, HEX),
    PRCTL(PR_SET_TIMERSLACK, HEX),      PRCTL(PR_GET_TIMERSLACK, HEX),
    PRCTL(PR_SET_CHILD_SUBREAPER, HEX), PRCTL(PR_GET_CHILD_SUBREAPER, OUT(INT)),
    PRCTL(PR_CAPBSET_DROP, HEX),        PRCTL(PR_CAPBSET_READ, HEX),
    PRCTL(PR_CAP_AMBIENT, HEX),
};
/* clang-format on */

int64_t sys_prctl(Thread *thread, const Arg *arg)
{
    return syscall_run_command(thread, settings, COUNT_OF(settings), arg[0].u, EINVAL,
                               (uint64_t[SYSCALL_ARGS]){arg[1].u, arg[2].u, arg[3].u, arg[4].u});
}

int64_t sys_personality(Thread *thread, const Arg *arg)
{
    bool only_asks = arg[0].u == UINT32_MAX;
    uint64_t harmless = ADDR_NO_RANDOMIZE | UNAME26 | PER_LINUX32;

    (void)thread;
    /* The others would change how the host maps Tercet's own memory. */
    return only_asks || !(arg[0].u & ~harmless) ? host_result(personality(arg[0].u)) : -EINVAL;
}

int64_t sys_uname(Thread *thread, const Arg *arg)
{
    struct utsname *name = arg[0].p;

    if (!name || uname(name))
        return -EFAULT;

    const LinuxAbi *abi = thread->process->abi;
    bool is_linux32 = strcmp(name->machine, "x86_64") != 0; /* The host has heeded that personality. */

    strncpy(name->machine, is_linux32 && abi->narrow ? abi->narrow->machine : abi->machine, sizeof name->machine - 1);
    return 0;
}

int64_t sys_getdomainname(Thread *thread, const Arg *arg)
{
    struct utsname name;

    if (uname(&name) || (int64_t)strlen(name.domainname) >= arg[1].i)
        return -EINVAL;
    return guest_write_bytes(thread, arg[0].u, name.domainname, strlen(name.domainname) + 1);
}
