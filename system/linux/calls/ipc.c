/* System V semaphores, messages and the control of shared memory, and notification by POSIX message queues. */
#include <stdlib.h>
#include <sys/msg.h>
#include <sys/param.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <unistd.h>

#include "system/linux/params.h"

#include "system/linux/signal_formats.h"

enum {
    IPC_64 = 0x100, /* in a command: its structure has the modern layout */
    /* Far above the kernel's defaults of 500 and 8192. */
    MAX_OPERATIONS = 1 << 16,
    MAX_MESSAGE = 1 << 26,
};

int64_t sys_semtimedop(Thread *thread, const Arg *arg)
{
    struct sembuf *operations;
    int64_t result;

    if (arg[2].u > MAX_OPERATIONS)
        return -E2BIG;
    operations = calloc(arg[2].u + 1, sizeof *operations);
    result = operations ? guest_read_array(thread, arg[1].u, LAYOUT_SEMBUF, operations, arg[2].u) : -ENOMEM;
    if (!result)
        result =
            syscall_blocking(thread, SYS_semtimedop, (Arg[SYSCALL_ARGS]){arg[0], {.p = operations}, arg[2], arg[3]});
    free(operations);
    return result;
}

/* GETALL and SETALL. */
static int64_t transfer_semaphores(Thread *thread, const Arg *arg)
{
    struct semid_ds set;
    unsigned short *values;
    int64_t result = 0;

    if (syscall(SYS_semctl, arg[0].i, 0, IPC_STAT, &set))
        return -errno;
    values = calloc(set.sem_nsems, sizeof *values);
    if (!values)
        return -ENOMEM;
    if (arg[2].i == SETALL)
        result = guest_read_array(thread, arg[3].u, LAYOUT_SHORT, values, set.sem_nsems);
    if (!result)
        result = host_result(syscall(SYS_semctl, arg[0].i, 0, arg[2].i, values));
    if (!result && arg[2].i == GETALL)
        result = guest_write_array(thread, arg[3].u, LAYOUT_SHORT, values, set.sem_nsems);
    free(values);
    return result;
}

/* clang-format off */
#define SEMCTL(command, param) {command, FORWARDED(semctl, PLAIN, INT, INT, CONSTANT(command), param)}
#define MSGCTL(command, param) {command, FORWARDED(msgctl, PLAIN, INT, CONSTANT(command), param)}
#define SHMCTL(command, param) {command, FORWARDED(shmctl, PLAIN, INT, CONSTANT(command), param)}

static const Command semaphore_commands[] = {
    SEMCTL(IPC_RMID, VOID), SEMCTL(IPC_SET, IN(SEMID)), SEMCTL(IPC_STAT, OUT(SEMID)), SEMCTL(SEM_STAT, OUT(SEMID)),
    SEMCTL(GETPID, VOID), SEMCTL(GETNCNT, VOID), SEMCTL(GETZCNT, VOID), SEMCTL(GETVAL, VOID), SEMCTL(SETVAL, INT),
    {GETALL, HANDLED(transfer_semaphores, PLAIN, INT, INT, CONSTANT(GETALL), ADDRESS)},
    {SETALL, HANDLED(transfer_semaphores, PLAIN, INT, INT, CONSTANT(SETALL), ADDRESS)},
};

static const Command queue_commands[] = {
    MSGCTL(IPC_RMID, VOID), MSGCTL(IPC_SET, IN(MSQID)), MSGCTL(IPC_STAT, OUT(MSQID)), MSGCTL(MSG_STAT, OUT(MSQID)),
};

static const Command segment_commands[] = {
    SHMCTL(IPC_RMID, VOID), SHMCTL(IPC_SET, IN(SHMID)), SHMCTL(IPC_STAT, OUT(SHMID)), SHMCTL(SHM_STAT, OUT(SHMID)),
    SHMCTL(SHM_LOCK, VOID), SHMCTL(SHM_UNLOCK, VOID),
};
/* clang-format on */

int64_t sys_semctl(Thread *thread, const Arg *arg)
{
    const LinuxAbi *abi = thread->process->abi;
    uint32_t command = arg[2].u & ~IPC_64;
    /* The argument is a union, whose int comes first in memory. */
    unsigned shift = command == SETVAL && abi->big_endian && abi->word_size == 8 ? 32 : 0;

    return syscall_run_command(thread, semaphore_commands, COUNT_OF(semaphore_commands), command, EINVAL,
                               (uint64_t[SYSCALL_ARGS]){arg[0].u, arg[1].u, arg[3].u >> shift});
}

int64_t sys_msgctl(Thread *thread, const Arg *arg)
{
    return syscall_run_command(thread, queue_commands, COUNT_OF(queue_commands), arg[1].u & ~IPC_64, EINVAL,
                               (uint64_t[SYSCALL_ARGS]){arg[0].u, arg[2].u});
}

int64_t sys_shmctl(Thread *thread, const Arg *arg)
{
    return syscall_run_command(thread, segment_commands, COUNT_OF(segment_commands), arg[1].u & ~IPC_64, EINVAL,
                               (uint64_t[SYSCALL_ARGS]){arg[0].u, arg[2].u});
}

/* A message is a long, its type, and then its text. */

int64_t sys_msgsnd(Thread *thread, const Arg *arg)
{
    long *message;
    int64_t result = -EFAULT;

    if (arg[2].u > MAX_MESSAGE)
        return -EINVAL;
    message = malloc(sizeof *message + arg[2].u);
    if (!message)
        return -ENOMEM;
    if (!guest_read(thread, arg[1].u, LAYOUT_LONG, message) &&
        !guest_read_bytes(thread, arg[1].u + thread->process->abi->word_size, message + 1, arg[2].u))
        result = syscall_blocking(thread, SYS_msgsnd, (Arg[SYSCALL_ARGS]){arg[0], {.p = message}, arg[2], arg[3]});
    free(message);
    return result;
}

int64_t sys_msgrcv(Thread *thread, const Arg *arg)
{
    Arg size = {.u = MIN(arg[2].u, MAX_MESSAGE)};
    long *message;
    int64_t result;

    if (arg[2].i < 0)
        return -EINVAL;
    message = malloc(sizeof *message + size.u);
    if (!message)
        return -ENOMEM;
    result = syscall_blocking(thread, SYS_msgrcv, (Arg[SYSCALL_ARGS]){arg[0], {.p = message}, size, arg[3], arg[4]});
    if (result >= 0 && (guest_write(thread, arg[1].u, LAYOUT_LONG, message) ||
                        guest_write_bytes(thread, arg[1].u + thread->process->abi->word_size, message + 1, result)))
        result = -EFAULT;
    free(message);
    return result;
}

/* The calls that ipc stands for, as <linux/ipc.h> numbers them. */
enum {
    DO_SEMOP = 1,
    DO_SEMGET,
    DO_SEMCTL,
    DO_SEMTIMEDOP,
    DO_MSGSND = 11,
    DO_MSGRCV,
    DO_MSGGET,
    DO_MSGCTL,
    DO_SHMAT = 21,
    DO_SHMDT,
    DO_SHMGET,
    DO_SHMCTL,
};

#define RUN(call, ...) syscall_run_id(thread, CALL_##call, (uint64_t[SYSCALL_ARGS]){__VA_ARGS__})

/* Without IPC_64 a 32-bit guest means the structures of Linux 2.2. */
static bool wants_old_layout(const Thread *thread, uint64_t command)
{
    return thread->process->abi->word_size == 4 && (command == IPC_SET || command == IPC_STAT);
}

int64_t sys_ipc(Thread *thread, const Arg *arg)
{
    uint64_t first = arg[1].u, second = arg[2].u, third = arg[3].u, pointer = arg[4].u, version = arg[0].u >> 16;
    /* A 32-bit guest passes semctl's union, and at version 0 msgrcv's buffer and type, through `pointer`. */
    bool narrow = thread->process->abi->word_size == 4;
    uint64_t indirect[2] = {pointer, arg[5].u};
    int64_t address;

    switch (arg[0].u & UINT16_MAX) {
    case DO_SEMOP: return RUN(semop, first, pointer, second);
    case DO_SEMTIMEDOP: return RUN(semtimedop, first, pointer, second, arg[5].u);
    case DO_SEMGET: return RUN(semget, first, second, third);
    case DO_SEMCTL:
        if (narrow && guest_read(thread, pointer, LAYOUT_ULONG, indirect))
            return pointer ? -EFAULT : -EINVAL;
        return wants_old_layout(thread, third) ? -EINVAL : RUN(semctl, first, second, third, indirect[0]);
    case DO_MSGSND: return RUN(msgsnd, first, pointer, second, third);
    case DO_MSGRCV:
        if (narrow && !version && guest_read_array(thread, pointer, LAYOUT_ULONG, indirect, 2))
            return pointer ? -EFAULT : -EINVAL;
        return RUN(msgrcv, first, indirect[0], second, indirect[1], third);
    case DO_MSGGET: return RUN(msgget, first, second);
    case DO_MSGCTL: return wants_old_layout(thread, second) ? -EINVAL : RUN(msgctl, first, second, pointer);
    case DO_SHMAT:
        address = RUN(shmat, first, pointer, second);
        return syscall_failed(address) ? address : guest_write(thread, third, LAYOUT_ULONG, &address);
    case DO_SHMDT: return RUN(shmdt, pointer);
    case DO_SHMGET: return RUN(shmget, first, second, third);
    case DO_SHMCTL: return wants_old_layout(thread, second) ? -EINVAL : RUN(shmctl, first, second, pointer);
    default: return -ENOSYS;
    }
}

int64_t sys_mq_notify(Thread *thread, const Arg *arg)
{
    struct sigevent event = {0};
    int error = arg[1].u ? signal_event_read(thread->process, arg[1].u, &event) : 0;

    if (error)
        return error;
    /* For a thread, the value is a pointer that the host's kernel would follow. */
    if (event.sigev_notify == SIGEV_THREAD)
        return -EINVAL;
    return host_result(syscall(SYS_mq_notify, arg[0].i, arg[1].u ? &event : NULL));
}
