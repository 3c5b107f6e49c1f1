/* Turns SPARC's tables into static assertions, and has the cross compiler check them against Linux's own headers. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "system/linux/sparc/abi.h"

typedef void Claims(FILE *source, const LinuxAbi *abi);

static void compile_claims(const char *const *headers, Claims *claims)
{
    const LinuxAbi *abis[] = {&sparc32_linux_abi, &sparc64_linux_abi};

    for (size_t i = 0; i < COUNT_OF(abis); i++) {
        char command[100];
        FILE *source;

        snprintf(command, sizeof command, "sparc64-linux-gnu-gcc -m%d -D_GNU_SOURCE -fsyntax-only -xc -",
                 8 * abis[i]->word_size);
        source = popen(command, "w");
        cr_assert_not_null(source);
        for (const char *const *header = headers; *header; header++)
            fprintf(source, "#include <%s.h>\n", *header);
        fputs("#define CLAIM(claim) _Static_assert(claim, #claim);\n", source);
        claims(source, abis[i]);
        cr_expect_eq(pclose(source), 0, "the headers disagree about %s", abis[i]->machine);
    }
}

static void claim_errnos(FILE *source, const LinuxAbi *abi)
{
    for (int error = 1; error < LINUX_ERRNO_COUNT; error++) {
        if (strerrorname_np(error))
            fprintf(source, "CLAIM(%s == %d)\n", strerrorname_np(error), abi_errno(abi, error));
    }
}

Test(sparc_abi, every_errno_has_its_number)
{
    compile_claims((const char *[]){"asm/errno", NULL}, claim_errnos);
}

static void claim_flags(FILE *source, const LinuxAbi *abi)
{
    /* For 32-bit programs the header adds O_NONBLOCK to this. */
    fputs("enum { OWN_BIT = O_NDELAY & ~O_NONBLOCK };\n#undef O_NDELAY\n#define O_NDELAY OWN_BIT\n", source);
    if (abi->word_size == 8) /* which the header hides from 64-bit programs */
        fputs("enum { F_GETLK64 = 12, F_SETLK64, F_SETLKW64 };\n", source);
    for (FlagSetId id = 0; id < FLAG_SET_COUNT; id++) {
        const FlagSet *set = abi_flags(abi, id);

        for (size_t i = 0; i < set->count; i++) {
            if (set->flags[i].name[0])
                fprintf(source, "CLAIM((unsigned)%s == %#x)\n", set->flags[i].name, set->flags[i].guest);
        }
    }
}

Test(sparc_abi, every_flag_has_its_number)
{
    compile_claims((const char *[]){"asm/termios", "linux/fcntl", "linux/mman", "linux/sockios", "netinet/in",
                                    "netinet/tcp", "netinet/udp", "poll", "signal", "sys/resource", "time", "unistd",
                                    NULL},
                   claim_flags);
}

static void claim_calls(FILE *source, const LinuxAbi *abi)
{
    static const char *const names[][2] = {
#define EACH(number, call32, call64) [number] = {#call32, #call64},
#define BOTH(number, call) EACH(number, call, call)
#include "system/linux/sparc/numbers.def"
    };
    /* Second numbers of the same calls. */
    static const char *const aliases[] = {
        [160] = "sched_set_affinity", [161] = "sched_get_affinity", [202] = "oldlstat", [230] = "_newselect"};

    for (size_t number = 0; number < COUNT_OF(names); number++) {
        const char *name = names[number][abi->word_size == 8];
        int length;

        if (number < COUNT_OF(aliases) && aliases[number])
            name = aliases[number];
        if (!name || !strcmp(name, "UNKNOWN"))
            continue;
        /* The table marks the calls with 16-bit ids, and the header those that replaced them. */
        length = (int)strlen(name);
        if (!strcmp(name + length - 2, "16"))
            fprintf(source, "CLAIM(__NR_%.*s == %zu)\n", length - 2, name, number);
        else
            fprintf(source, "#ifdef __NR_%s32\nCLAIM(__NR_%s32 == %zu)\n#else\nCLAIM(__NR_%s == %zu)\n#endif\n", name,
                    name, number, name, number);
    }
}

Test(sparc_abi, every_call_has_its_number)
{
    compile_claims((const char *[]){"asm/unistd", NULL}, claim_calls);
}

static void claim_sizes(FILE *source, const LinuxAbi *abi)
{
    static const char *const structures[LAYOUT_COUNT] = {
        [LAYOUT_TIMESPEC] = "__kernel_old_timespec",
        [LAYOUT_TIMESPEC64] = "__kernel_timespec",
        [LAYOUT_TIMESPEC64_PAIR] = "__kernel_itimerspec",
        [LAYOUT_TIMEVAL] = "__kernel_old_timeval",
        [LAYOUT_TIMEVAL64] = "__kernel_sock_timeval",
        [LAYOUT_TIMEVAL_PAIR] = "__kernel_old_itimerval",
        [LAYOUT_UTIMBUF] = "utimbuf",
        [LAYOUT_TMS] = "tms",
        [LAYOUT_TIMEX] = "timex",
        [LAYOUT_TIMEX64] = "__kernel_timex",
        [LAYOUT_RUSAGE] = "rusage",
        [LAYOUT_RLIMIT] = "rlimit",
        [LAYOUT_RLIMIT64] = "rlimit64",
        [LAYOUT_UTSNAME] = "new_utsname",
        [LAYOUT_STAT] = "stat",
        [LAYOUT_STAT64] = "stat64",
        [LAYOUT_STATX] = "statx",
        [LAYOUT_STATFS] = "statfs",
        [LAYOUT_STATFS64] = "statfs64",
        [LAYOUT_FLOCK] = "flock",
        [LAYOUT_FLOCK64] = "flock64",
        [LAYOUT_IOVEC] = "iovec",
        [LAYOUT_INOTIFY_EVENT] = "inotify_event",
        [LAYOUT_EPOLL_EVENT] = "epoll_event",
        [LAYOUT_TERMIOS] = "termios",
        [LAYOUT_TERMIOS2] = "termios2",
        [LAYOUT_WINSIZE] = "winsize",
        [LAYOUT_IPC_PERM] = "ipc64_perm",
        [LAYOUT_MSQID] = "msqid64_ds",
        [LAYOUT_SEMID] = "semid64_ds",
        [LAYOUT_SHMID] = "shmid64_ds",
        [LAYOUT_SEMBUF] = "sembuf",
        [LAYOUT_MQ_ATTR] = "mq_attr",
    };

    for (LayoutId id = 0; id < LAYOUT_COUNT; id++) {
        cr_expect_leq(layout_size(abi, id), LAYOUT_MAX_SIZE);
        cr_expect_leq(abi_layout(abi, id)->host_size, LAYOUT_MAX_SIZE);
        if (structures[id])
            fprintf(source, "CLAIM(sizeof(struct %s) == %zu)\n", structures[id], layout_size(abi, id));
    }
}

Test(sparc_abi, every_structure_has_its_size)
{
    compile_claims((const char *[]){"asm/stat", "asm/statfs", "asm/termios", "linux/time", "linux/timex", "linux/times",
                                    "linux/utime", "linux/utsname", "linux/stat", "linux/fcntl", "linux/eventpoll",
                                    "linux/inotify", "linux/uio", "linux/msg", "linux/sem", "linux/mqueue",
                                    "linux/resource", "asm/shmbuf", NULL},
                   claim_sizes);
}
