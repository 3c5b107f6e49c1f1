/* execve. A guest program is given to a new Tercet, and anything else to the host. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system/linux/executable.h"
#include "system/linux/paths.h"
#include "system/linux/signals.h"
#include "system/linux/syscall.h"

/* The kernel allows 6 MiB for strings and pointers together. */
enum { MOST_STRINGS = 1 << 20, OWN_WORDS = 10 };

typedef struct {
    Thread *thread;
    int directory, flags;
    char name[PATH_MAX]; /* as the guest gave it */
    char path[PATH_MAX]; /* on the host */
    char **argv, **envp; /* the strings stay in guest memory */
    size_t argc, envc;
    char **spare; /* room for Tercet's own command and environment */
} Exec;

/* Counts the pointers of a vector, and converts `capacity` of them. */
static int64_t read_vector(Thread *thread, uint64_t address, char **strings, size_t capacity)
{
    Record record = record_at(thread->process, RECORD_READ, address);

    for (int64_t count = 0; count < MOST_STRINGS; count++) {
        uint64_t string = 0;
        void *pointer;

        if (address)
            record_word(&record, &string);
        if (!string)
            return record.failed ? -EFAULT : count;
        if (!memory_pointer(thread->process->memory, string, 1, MEMORY_READ, &pointer))
            return -EFAULT;
        if ((size_t)count < capacity)
            strings[count] = pointer;
    }
    return -E2BIG;
}

static size_t command_length(const Process *process)
{
    size_t length = 0;

    while (process->options.command[length])
        length++;
    return length;
}

static int read_vectors(Exec *exec, uint64_t argv, uint64_t envp)
{
    Thread *thread = exec->thread;
    int64_t argc = read_vector(thread, argv, NULL, 0);
    int64_t envc = read_vector(thread, envp, NULL, 0);

    if (argc < 0 || envc < 0)
        return (int)(argc < 0 ? argc : envc);

    size_t spare = command_length(thread->process) + OWN_WORDS + argc + 2 * envc;

    thread->exec_vectors = calloc(argc + 1 + envc + 1 + spare, sizeof(char *));
    if (!thread->exec_vectors)
        return -ENOMEM;
    exec->argv = thread->exec_vectors;
    exec->envp = exec->argv + argc + 1;
    exec->spare = exec->envp + envc + 1;
    exec->argc = argc;
    exec->envc = envc;
    return read_vector(thread, argv, exec->argv, argc) == argc && read_vector(thread, envp, exec->envp, envc) == envc
               ? 0
               : -EFAULT;
}

/* Tercet's own dynamic loader must not obey what is meant for the guest's. */
static bool steers_loader(const Process *process, const char *variable)
{
    char start[3];
    uint64_t address = (uintptr_t)variable - memory_layout(process->memory)->base;

    return memory_read(process->memory, address, start, sizeof start) && !memcmp(start, "LD_", sizeof start);
}

/* Moves those variables from the environment to the command, and returns the command's new end. */
static char **pass_loader_variables(Exec *exec, char **word)
{
    char **kept = exec->envp;

    for (size_t i = 0; i < exec->envc; i++) {
        if (steers_loader(exec->thread->process, exec->envp[i])) {
            *word++ = "-E";
            *word++ = exec->envp[i];
        } else {
            *kept++ = exec->envp[i];
        }
    }
    *kept = NULL;
    return word;
}

static int64_t run_guest(Exec *exec, int file)
{
    const Process *process = exec->thread->process;
    char **word = mempcpy(exec->spare, process->options.command, command_length(process) * sizeof *word);
    int messages = process->own_files[OWN_MESSAGES];
    /* A trace goes on where it began, even if the guest has put another standard error in place. */
    bool passes_messages = process->options.observed && messages > STDERR_FILENO;
    char program_option[32];
    char messages_option[32];
    char limits[KEPT_LIMITS_TEXT_SIZE];

    snprintf(program_option, sizeof program_option, "--program-fd=%d", file);
    snprintf(messages_option, sizeof messages_option, "--messages-fd=%d", messages);
    word = pass_loader_variables(exec, word);
    kept_limits_print(&process->calls.limits, limits);
    if (*limits) {
        *word++ = "--kept-limits";
        *word++ = limits;
    }
    if (passes_messages) {
        *word++ = messages_option;
        fcntl(messages, F_SETFD, 0);
    }

    char *const own[] = {program_option, "-0", exec->argc ? exec->argv[0] : "", "--", exec->name};

    _Static_assert(3 + COUNT_OF(own) < OWN_WORDS, "there is room for all and a null pointer");
    word = mempcpy(word, own, sizeof own);
    if (exec->argc)
        memcpy(word, exec->argv + 1, (exec->argc - 1) * sizeof *word);
    fcntl(file, F_SETFD, 0);

    long error = host_signals_exec(exec->thread, AT_FDCWD, "/proc/thread-self/exe", exec->spare, exec->envp, 0);

    if (passes_messages)
        fcntl(messages, F_SETFD, FD_CLOEXEC);
    return error;
}

/* Gives -1 for a file that the host must judge: it may not be read or run, or is no regular file. */
static int open_program(const Exec *exec)
{
    char own_path[48];
    struct stat status;
    int lookup = exec->flags & (AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW);

    if (lookup != exec->flags || fstatat(exec->directory, exec->path, &status, lookup) || !S_ISREG(status.st_mode) ||
        faccessat(exec->directory, exec->path, X_OK, lookup | AT_EACCESS))
        return -1;
    snprintf(own_path, sizeof own_path, "/proc/thread-self/fd/%d", exec->directory);
    return openat(exec->directory, exec->path[0] ? exec->path : own_path, O_RDONLY | O_CLOEXEC);
}

/* A foreign guest that starts one of the host's programs, as system() does, wants the tool and not its emulation. */
static bool stays_emulated(const Process *process, const LinuxArch *arch)
{
    return arch && (!arch->is_native || process->arch->is_native);
}

static int64_t run_program(Exec *exec)
{
    int file = open_program(exec);
    Executable executable;
    int64_t result = 0;
    bool is_guest = false;

    if (file >= 0) {
        result = executable_open(&executable, fcntl(file, F_DUPFD_CLOEXEC, 0), exec->thread->process->options.sysroot);
        is_guest = stays_emulated(exec->thread->process, executable.arch);
        executable_close(&executable);
    }
    if (!is_guest)
        result = host_signals_exec(exec->thread, exec->directory, exec->path, exec->argv, exec->envp, exec->flags);
    else if (!result)
        result = run_guest(exec, file);
    if (file >= 0)
        close(file);
    return result;
}

static int64_t exec_at(Thread *thread, int directory, const char *name, uint64_t argv, uint64_t envp, int flags)
{
    Exec exec = {.thread = thread, .directory = directory, .flags = flags};

    if (!name)
        return -EFAULT;
    if (directory == AT_FDCWD || name[0] == '/')
        snprintf(exec.name, sizeof exec.name, "%s", name);
    else
        snprintf(exec.name, sizeof exec.name, "/dev/fd/%d%s%s", directory, name[0] ? "/" : "", name);
    snprintf(exec.path, sizeof exec.path, "%s", name);
    process_host_path(thread->process, exec.path, !(flags & AT_SYMLINK_NOFOLLOW));

    int64_t result = read_vectors(&exec, argv, envp);

    if (!result)
        result = run_program(&exec);
    free(thread->exec_vectors);
    thread->exec_vectors = NULL;
    return result;
}

int64_t sys_execve(Thread *thread, const Arg *arg)
{
    return exec_at(thread, AT_FDCWD, arg[0].p, arg[1].u, arg[2].u, 0);
}

int64_t sys_execveat(Thread *thread, const Arg *arg)
{
    return exec_at(thread, (int)arg[0].i, arg[1].p, arg[2].u, arg[3].u, (int)arg[4].i);
}
