// targets: sparc32plus sparc64 i386 x86_64
// What a process can learn and set about itself. No limit that it sets may stop the emulator beneath it.
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "calls.h"

/* The number after `key` in a file of /proc. */
static uint64_t proc_number(const char *path, const char *key, int base)
{
    static char text[8192];
    int file = open(path, O_RDONLY);
    ssize_t size = read(file, text, sizeof text - 1);

    close(file);
    require(path, size > 0, 1);
    text[size] = 0;
    return strtoull(strstr(text, key) + strlen(key), NULL, base);
}

static void identity(void)
{
    struct __user_cap_header_struct header = {0};
    struct __user_cap_data_struct sets[2];
    uid_t real, effective, saved;
    struct utsname name;
    char text[16];
    int signal;

    EQUAL(getresuid(&real, &effective, &saved), 0);
    HOLDS(real == proc_number("/proc/self/status", "Uid:", 10) && real == getuid() && effective == geteuid());
    EQUAL(setresuid(-1, -1, -1) + syscall(SYS_setreuid, -1, -1), 0);
    EQUAL(getgroups(1000, (gid_t[1000]){0}), getgroups(0, NULL));
    EQUAL(getpgrp(), getpgid(getpid()));
    EQUAL(syscall(SYS_capget, &header, NULL), 0);
    EQUAL(header.version, _LINUX_CAPABILITY_VERSION_3);
    EQUAL(syscall(SYS_capget, &header, sets), 0);
    EQUAL((uint64_t)sets[1].effective << 32 | sets[0].effective, proc_number("/proc/self/status", "CapEff:", 16));
    HOLDS(!uname(&name) && !strcmp(name.sysname, "Linux"));
#ifdef __sparc__
    EQUAL(strcmp(name.machine, sizeof(long) == 8 ? "sparc64" : "sparc"), 0);
#endif
    EQUAL(prctl(PR_SET_NAME, "a name that is too long") + prctl(PR_GET_NAME, text), 0);
    EQUAL(strcmp(text, "a name that is "), 0);
    EQUAL(prctl(PR_SET_PDEATHSIG, SIGUSR1) + prctl(PR_GET_PDEATHSIG, &signal), 0);
    EQUAL(signal, SIGUSR1);
    FAILS(prctl(9999), EINVAL);
    EQUAL(getrandom(text, sizeof text, 0), sizeof text);
}

static void machine(void)
{
    struct sysinfo info;
    cpu_set_t set;
    unsigned cpu = sched_getcpu(), seen;
    int priority = getpriority(PRIO_PROCESS, 0);

    EQUAL(sysinfo(&info), 0);
    EQUAL((uint64_t)info.totalram * info.mem_unit >> 20, proc_number("/proc/meminfo", "MemTotal:", 10) >> 10);
    HOLDS(!sched_getaffinity(0, sizeof set, &set) && CPU_ISSET(cpu, &set));
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    EQUAL(sched_setaffinity(0, sizeof set, &set) + getcpu(&seen, NULL), 0);
    HOLDS(seen == cpu && proc_number("/proc/self/status", "Cpus_allowed_list:", 10) == cpu);
    EQUAL(sched_get_priority_max(SCHED_FIFO), 99);
    EQUAL(nice(1), priority < 19 ? priority + 1 : 19);
}

static void scheduling(void)
{
    enum { FIRST_SIZE = 48, KNOWN_SIZE = 56 };
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority, rest[10];
    } wanted = {sizeof wanted, SCHED_BATCH, .flags = 1 /* reset on fork */, .nice = 19}, seen = {.rest[6] = 7};

    EQUAL(syscall(SYS_sched_setattr, 0, &wanted, 0), 0);
    EQUAL(sched_getscheduler(0), SCHED_BATCH | SCHED_RESET_ON_FORK);
    EQUAL(syscall(SYS_sched_getattr, 0, &seen, FIRST_SIZE, 0), 0);
    HOLDS(seen.size == FIRST_SIZE && seen.policy == SCHED_BATCH && seen.flags == 1 && seen.nice == 19);
    EQUAL(seen.rest[6], 7);
    FAILS(syscall(SYS_sched_getattr, 0, &seen, FIRST_SIZE - 1, 0), EINVAL);
    FAILS(syscall(SYS_sched_getattr, 0, 8, FIRST_SIZE, 0), EFAULT);
    wanted.rest[9] = 1;
    FAILS(syscall(SYS_sched_setattr, 0, &wanted, 0), E2BIG);
    EQUAL(wanted.size, KNOWN_SIZE);
}

static void limits(void)
{
    struct rlimit limit;

    EQUAL(getrlimit(RLIMIT_NOFILE, &limit), 0);
    limit.rlim_cur = 20;
    EQUAL(setrlimit(RLIMIT_NOFILE, &limit), 0);
    EQUAL(proc_number("/proc/self/limits", "Max open files", 10), 20);
    FAILS(dup2(0, 20), EBADF);
#ifdef __i386__
    EQUAL(syscall(SYS_ugetrlimit, RLIMIT_CPU, &limit), 0);
#else
    EQUAL(syscall(SYS_getrlimit, RLIMIT_CPU, &limit), 0);
#endif
    HOLDS(limit.rlim_cur == RLIM_INFINITY || limit.rlim_cur == proc_number("/proc/self/limits", "Max cpu time", 10));
    FAILS(setrlimit(RLIMIT_AS, &(struct rlimit){2, 1}), EINVAL);
}

/* Closes every descriptor and lowers the limits, and then runs code that is new and hot, and needs memory. */
static void starve(void)
{
    static const int resources[] = {RLIMIT_AS, RLIMIT_DATA, RLIMIT_STACK, RLIMIT_NOFILE, RLIMIT_FSIZE};
    static const rlim_t values[] = {64 << 20, 32 << 20, 64 << 10, 0, 0};
    struct rlimit seen;
    double sum = 0;

    EQUAL(close_range(0, ~0U, 0), 0);
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        EQUAL(setrlimit(resources[i], &(struct rlimit){values[i], values[i]}) + getrlimit(resources[i], &seen), 0);
        EQUAL(seen.rlim_cur, values[i]);
    }
    for (int file = 0; file < 1100; file++)
        FAILS(fcntl(file, F_GETFD), EBADF);
    for (int i = 0; i < 2000; i++) {
        char *text = malloc(1000);

        snprintf(text, 1000, "%d.5", i);
        sum += strtod(text, NULL);
    }
    _exit(failed || sum != 2000000);
}

static const struct rlimit small_stack = {2 << 20, 3 << 20}, large_data = {1 << 30, 1 << 30};

static void execute_with_settings(void)
{
    EQUAL(setrlimit(RLIMIT_STACK, &small_stack) + setrlimit(RLIMIT_DATA, &large_data), 0);
    HOLDS(personality(PER_LINUX32) >= 0);
    if (!failed)
        execl("/proc/self/exe", "settings", "inherited", NULL);
    _exit(1);
}

static int inherits_settings(void)
{
    struct rlimit stack, data;
    struct utsname name;

    EQUAL(getrlimit(RLIMIT_STACK, &stack) + getrlimit(RLIMIT_DATA, &data) + uname(&name), 0);
    HOLDS(stack.rlim_cur == small_stack.rlim_cur && stack.rlim_max == small_stack.rlim_max);
    EQUAL(data.rlim_cur, large_data.rlim_cur);
    EQUAL(proc_number("/proc/self/limits", "Max stack size", 10), small_stack.rlim_cur);
    EQUAL(proc_number("/proc/self/limits", "Max data size", 10), large_data.rlim_cur);
    HOLDS(!strcmp(name.machine, "i686") || !strcmp(name.machine, "sparc"));
    return failed;
}

int main(int argc, char **argv)
{
    int status;

    if (!strcmp(argv[argc - 1], "inherited"))
        return inherits_settings();
    identity();
    machine();
    limits();
    if (!fork())
        starve();
    HOLDS(wait(&status) > 0);
    EQUAL(status, 0);
    if (!fork())
        execute_with_settings();
    HOLDS(wait(&status) > 0);
    EQUAL(status, 0);
    scheduling();
    return failed;
}
