/* Turns each ABI's tables into static assertions, and has its compiler check them against Linux's own headers. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "system/linux/sparc/abi.h"
#include "system/linux/x86/abi.h"

enum { MOST_CALLS = 512 };

typedef struct {
    const LinuxAbi *abi;
    const char *compiler;
    const char *aliases[MOST_CALLS]; /* the header's names, where the rows have others */
} Target;

#define SPARC_ALIASES                                                                                        \
    {                                                                                                        \
        [160] = "sched_set_affinity", [161] = "sched_get_affinity", [202] = "oldlstat", [230] = "_newselect" \
    }

static const Target targets[] = {
    {&sparc32_linux_abi, "sparc64-linux-gnu-gcc -m32", SPARC_ALIASES},
    {&sparc64_linux_abi, "sparc64-linux-gnu-gcc", SPARC_ALIASES},
    {&i386_linux_abi,
     "i686-linux-gnu-gcc",
     {[72] = "sigsuspend",
      [76] = "getrlimit",
      [82] = "select",
      [90] = "mmap",
      [142] = "_newselect",
      [191] = "ugetrlimit"}},
    {&x86_64_linux_abi, "x86_64-linux-gnu-gcc", {[56] = "clone"}},
};

typedef void Claims(FILE *source, const Target *target);

static void compile_claims(const char *const *headers, Claims *claims)
{
    for (const Target *target = targets; target < targets + COUNT_OF(targets); target++) {
        char command[100];
        FILE *source;

        snprintf(command, sizeof command, "%s -D_GNU_SOURCE -fsyntax-only -xc -", target->compiler);
        source = popen(command, "w");
        cr_assert_not_null(source);
        for (const char *const *header = headers; *header; header++)
            fprintf(source, "#include <%s.h>\n", *header);
        fputs("#define CLAIM(claim) _Static_assert(claim, #claim);\n", source);
        claims(source, target);
        cr_expect_eq(pclose(source), 0, "the headers disagree about %s", target->abi->machine);
    }
}

static void claim_errnos(FILE *source, const Target *target)
{
    const LinuxAbi *abi = target->abi;

    for (int error = 1; error < LINUX_ERRNO_COUNT; error++) {
        if (strerrorname_np(error))
            fprintf(source, "CLAIM(%s == %d)\n", strerrorname_np(error), abi_errno(abi, error));
    }
}

Test(linux_abi, every_errno_has_its_number)
{
    compile_claims((const char *[]){"asm/errno", NULL}, claim_errnos);
}

static void claim_flags(FILE *source, const Target *target)
{
    const LinuxAbi *abi = target->abi;

    /* For 32-bit SPARC programs the header adds O_NONBLOCK to this. */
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

Test(linux_abi, every_flag_has_its_number)
{
    compile_claims((const char *[]){"asm/termios", "linux/fcntl", "linux/fs", "linux/mman", "linux/sockios",
                                    "netinet/in", "netinet/tcp", "netinet/udp", "poll", "signal", "sys/resource",
                                    "time", "unistd", NULL},
                   claim_flags);
}

static void claim_calls(FILE *source, const Target *target)
{
    const LinuxAbi *abi = target->abi;
    static const char *const names[] = {
        NULL,
#define FORWARD(name, ...) #name,
#define HANDLE(name, ...) #name,
#define ABSENT(name) #name,
#include "system/linux/calls.def"
    };

    for (size_t number = 0; number < abi->call_count; number++) {
        const char *name = target->aliases[number] ? target->aliases[number] : names[abi->calls[number]];
        int length;

        if (!name)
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

Test(linux_abi, every_call_has_its_number)
{
    compile_claims((const char *[]){"asm/unistd", NULL}, claim_calls);
}

static void claim_sizes(FILE *source, const Target *target)
{
    const LinuxAbi *abi = target->abi;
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
        if (id == LAYOUT_STAT64 && abi == &x86_64_linux_abi) /* which has none */
            continue;
        cr_expect_leq(layout_size(abi, id), LAYOUT_MAX_SIZE);
        cr_expect_leq(abi_layout(abi, id)->host_size, LAYOUT_MAX_SIZE);
        if (structures[id])
            fprintf(source, "CLAIM(sizeof(struct %s) == %zu)\n", structures[id], layout_size(abi, id));
    }
}

Test(linux_abi, every_structure_has_its_size)
{
    compile_claims((const char *[]){"asm/stat", "asm/statfs", "asm/termios", "linux/time", "linux/timex", "linux/times",
                                    "linux/utime", "linux/utsname", "linux/stat", "linux/fcntl", "linux/eventpoll",
                                    "linux/inotify", "linux/uio", "linux/msg", "linux/sem", "linux/mqueue",
                                    "linux/resource", "asm/shmbuf", NULL},
                   claim_sizes);
}
