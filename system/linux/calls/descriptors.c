/* Making, copying, controlling and closing descriptors. */
#include "system/linux/calls/descriptors.h"

#include <sys/param.h>
#include <unistd.h>

#include "system/linux/calls/file_kinds.h"
#include "system/linux/signal_formats.h"

#include "system/linux/params.h"

/* Comes before a descriptor is closed or replaced. */
static void release(Process *process, int file)
{
    if (file >= 0)
        process_release_file(process, file);
    set_file_kind(process, file, FILE_UNKNOWN);
}

int64_t sys_close(Thread *thread, const Arg *arg)
{
    release(thread->process, (int)arg[0].i);
    return host_result(close((int)arg[0].i));
}

int64_t sys_close_range(Thread *thread, const Arg *arg)
{
    uint64_t first = arg[0].u, last = arg[1].u;
    int flags = (int)arg[2].u;

    if (first > last)
        return -EINVAL;
    for (int file = (int)MIN(first, KNOWN_FILES); file <= (int)MIN(last, KNOWN_FILES - 1); file++) {
        if (file <= STDERR_FILENO || known_file_kind(thread->process, file) != FILE_UNKNOWN)
            release(thread->process, file);
    }
    /* Close the stretches between Tercet's own descriptors. */
    while (first <= last) {
        int own = process_own_file(thread->process, first);
        uint64_t end = own < 0 ? last + 1 : MIN((uint64_t)own, last + 1);

        if (first < end && close_range(first, end - 1, flags))
            return -errno;
        first = end + 1;
    }
    return 0;
}

/* The first arguments are the host's call, and the kind of file that it makes. */
int64_t sys_create_file(Thread *thread, const Arg *arg)
{
    int64_t file = host_result(syscall(arg[0].i, arg[2].i, arg[3].i));

    set_file_kind(thread->process, (int)file, arg[1].u);
    return file;
}

/* A copy shares the original's position, and so the way that it is written. */
static int64_t copied(Thread *thread, int original, int copy)
{
    int64_t result = host_result(copy);

    set_file_kind(thread->process, copy, known_file_kind(thread->process, original));
    return result;
}

int64_t sys_dup(Thread *thread, const Arg *arg)
{
    return copied(thread, (int)arg[0].i, dup((int)arg[0].i));
}

int64_t sys_dup3(Thread *thread, const Arg *arg)
{
    int file = (int)arg[0].i, target = (int)arg[1].i;

    if (file != target)
        release(thread->process, target);
    return copied(thread, file, dup3(file, target, (int)arg[2].i));
}

int64_t sys_dup2(Thread *thread, const Arg *arg)
{
    return arg[0].i == arg[1].i ? host_result(dup2((int)arg[0].i, (int)arg[1].i)) : sys_dup3(thread, arg);
}

int deliver_file_pair(Thread *thread, uint64_t address, const int ends[2])
{
    int error = guest_write(thread, address, LAYOUT_INT_PAIR, ends);

    if (error) {
        close(ends[0]);
        close(ends[1]);
    }
    return error;
}

int64_t sys_pipe2(Thread *thread, const Arg *arg)
{
    int ends[2];

    return pipe2(ends, (int)arg[1].i) ? -errno : deliver_file_pair(thread, arg[0].u, ends);
}

int64_t sys_pipe(Thread *thread, const Arg *arg)
{
    const LinuxAbi *abi = thread->process->abi;
    int ends[2];

    if (!abi->set_second_result)
        return sys_pipe2(thread, arg);
    if (pipe(ends))
        return -errno;
    abi->set_second_result(thread->cpu, ends[1]);
    return ends[0];
}

/* fcntl */

static int64_t duplicate(Thread *thread, const Arg *arg)
{
    return copied(thread, (int)arg[0].i, fcntl((int)arg[0].i, (int)arg[1].i, (int)arg[2].i));
}

/* The last argument is the set that the result belongs to. */
static int64_t get_flags(Thread *thread, const Arg *arg)
{
    int flags = fcntl((int)arg[0].i, (int)arg[1].i);

    return flags < 0 ? (int64_t)-errno : flags_to_guest(thread->process->abi, arg[2].u, flags);
}

static int64_t get_signal(Thread *thread, const Arg *arg)
{
    int signal = fcntl((int)arg[0].i, F_GETSIG);

    return signal < 0 ? -errno : signal_to_guest(thread->process, signal);
}

/* clang-format off */
#define FCNTL_AS(command, host, traits, ...) {command, FORWARDED(fcntl, traits, FD, CONSTANT(host), __VA_ARGS__)}
#define FCNTL(command, traits, param) FCNTL_AS(command, command, traits, param)

static const Command commands[] = {
    FCNTL(F_GETFD,      PLAIN,  VOID),
    FCNTL(F_SETFD,      PLAIN,  INT),
    FCNTL(F_SETFL,      PLAIN,  FLAGS(OPEN)),
    FCNTL(F_GETLK,      PLAIN,  INOUT(FLOCK)),
    FCNTL(F_SETLK,      PLAIN,  IN(FLOCK)),
    FCNTL(F_SETLKW,     BLOCKS, IN(FLOCK)),
    FCNTL_AS(FCNTL_GETLK64,  F_GETLK,  PLAIN,  INOUT(FLOCK64)),
    FCNTL_AS(FCNTL_SETLK64,  F_SETLK,  PLAIN,  IN(FLOCK64)),
    FCNTL_AS(FCNTL_SETLKW64, F_SETLKW, BLOCKS, IN(FLOCK64)),
    FCNTL(F_OFD_GETLK,  PLAIN,  INOUT(FLOCK64)),
    FCNTL(F_OFD_SETLK,  PLAIN,  IN(FLOCK64)),
    FCNTL(F_OFD_SETLKW, BLOCKS, IN(FLOCK64)),
    FCNTL(F_GETOWN,     PLAIN,  VOID),
    FCNTL(F_SETOWN,     PLAIN,  INT),
    FCNTL(F_GETOWN_EX,  PLAIN,  OUT(INT_PAIR)),
    FCNTL(F_SETOWN_EX,  PLAIN,  IN(INT_PAIR)),
    FCNTL(F_SETSIG,     PLAIN,  SIGNAL),
    FCNTL(F_SETLEASE,   PLAIN,  FLAGS(LOCK_TYPE)),
    FCNTL(F_NOTIFY,     PLAIN,  UINT),
    FCNTL(F_GETPIPE_SZ, PLAIN,  VOID),
    FCNTL(F_SETPIPE_SZ, PLAIN,  UINT),
    FCNTL(F_GET_SEALS,  PLAIN,  VOID),
    FCNTL(F_ADD_SEALS,  PLAIN,  UINT),
    {F_DUPFD,           HANDLED(duplicate,  PLAIN, FD, CONSTANT(F_DUPFD), INT)},
    {F_DUPFD_CLOEXEC,   HANDLED(duplicate,  PLAIN, FD, CONSTANT(F_DUPFD_CLOEXEC), INT)},
    {F_GETFL,           HANDLED(get_flags,  PLAIN, FD, CONSTANT(F_GETFL), CONSTANT(FLAGS_OPEN))},
    {F_GETLEASE,        HANDLED(get_flags,  PLAIN, FD, CONSTANT(F_GETLEASE), CONSTANT(FLAGS_LOCK_TYPE))},
    {F_GETSIG,          HANDLED(get_signal, PLAIN, FD)},
};
/* clang-format on */

int64_t sys_fcntl(Thread *thread, const Arg *arg)
{
    uint32_t command;

    if (!flags_to_host(thread->process->abi, FLAGS_FCNTL, arg[1].u, &command))
        return -EINVAL;
    if (thread->process->abi->word_size == 8 && command >= FCNTL_GETLK64 && command <= FCNTL_SETLKW64)
        return -EINVAL;
    return syscall_run_command(thread, commands, COUNT_OF(commands), command, EINVAL,
                               (uint64_t[SYSCALL_ARGS]){arg[0].u, arg[2].u});
}
