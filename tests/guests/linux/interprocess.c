// targets: sparc32plus sparc64 i386 x86_64
// System V semaphores, messages and shared memory, and POSIX message queues.
#include <mqueue.h>
#include <signal.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <time.h>

#include "calls.h"

typedef union {
    int value;
    struct semid_ds *status;
    unsigned short *values;
} SemaphoreArgument;

static int is_recent(time_t when)
{
    return labs(time(NULL) - when) < 100;
}

static void semaphores(void)
{
    int set = semget(IPC_PRIVATE, 3, 0640);
    unsigned short values[] = {1, 2, 300};
    struct sembuf operations[] = {{2, -100, 0}, {0, 4, 0}};
    struct semid_ds status;

    EQUAL(semctl(set, 0, SETALL, (SemaphoreArgument){.values = values}), 0);
    EQUAL(semctl(set, 1, SETVAL, (SemaphoreArgument){.value = 77}), 0);
    EQUAL(semop(set, operations, 2), 0);
    EQUAL(semctl(set, 0, GETALL, (SemaphoreArgument){.values = values}), 0);
    HOLDS(values[0] == 5 && values[1] == 77 && values[2] == 200);
    EQUAL(semctl(set, 2, GETPID), getpid());
    FAILS(semtimedop(set, &(struct sembuf){0, -6, 0}, 1, &(struct timespec){0, 1000}), EAGAIN);
    EQUAL(semctl(set, 0, IPC_STAT, (SemaphoreArgument){.status = &status}), 0);
    HOLDS(status.sem_nsems == 3 && status.sem_perm.mode == 0640 && is_recent(status.sem_otime));
    EQUAL(semctl(set, 0, IPC_RMID), 0);
}

static void messages(void)
{
    int queue = msgget(IPC_PRIVATE, 0600);
    struct {
        long type;
        char text[8];
    } first = {70000, "first"}, second = {2, "second"}, seen;
    struct msqid_ds status;

    EQUAL(msgsnd(queue, &first, 6, 0) + msgsnd(queue, &second, 7, 0) + msgctl(queue, IPC_STAT, &status), 0);
    HOLDS(status.msg_qnum == 2 && status.msg_cbytes == 13 && status.msg_lspid == getpid());
    HOLDS(is_recent(status.msg_stime) && !status.msg_rtime && status.msg_perm.cuid == geteuid());
    status.msg_qbytes = 1000;
    status.msg_perm.mode = 0604;
    EQUAL(msgctl(queue, IPC_SET, &status) + msgctl(queue, IPC_STAT, &status), 0);
    HOLDS(status.msg_qbytes == 1000 && status.msg_perm.mode == 0604);
    EQUAL(msgrcv(queue, &seen, sizeof seen.text, -5, IPC_NOWAIT), 7);
    HOLDS(seen.type == 2 && !strcmp(seen.text, "second"));
    FAILS(msgrcv(queue, &seen, 2, 0, 0), E2BIG);
    FAILS(msgrcv(queue, &seen, sizeof seen.text, 2, IPC_NOWAIT), ENOMSG);
    EQUAL(syscall(SYS_msgrcv, queue, &seen, sizeof seen.text, 70000L, 0), 6);
    EQUAL(msgctl(queue, IPC_RMID, NULL), 0);
}

static void shared_memory(void)
{
    int segment = shmget(IPC_PRIVATE, 20000, 0600);
    char *first = shmat(segment, NULL, 0), *second = shmat(segment, NULL, SHM_RDONLY);
    struct shmid_ds status;

    EQUAL(shmctl(segment, IPC_STAT, &status) + shmctl(segment, IPC_RMID, NULL), 0);
    HOLDS(status.shm_segsz == 20000 && status.shm_nattch == 2 && status.shm_cpid == getpid());
    HOLDS(is_recent(status.shm_atime));
    first[19999] = 'x';
    EQUAL(((volatile char *)second)[19999], 'x');
    EQUAL(shmdt(first) + shmdt(second), 0);
}

static void posix_queue(void)
{
    struct mq_attr attributes = {.mq_maxmsg = 3, .mq_msgsize = 16};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR2, .sigev_value = {42}};
    char name[32], text[16];
    unsigned priority;
    siginfo_t info;
    sigset_t signals;
    mqd_t queue;

    snprintf(name, sizeof name, "/tercet-test-%d", getpid());
    queue = mq_open(name, O_RDWR | O_CREAT | O_EXCL | O_NONBLOCK, 0600, &attributes);
    if (queue < 0 && errno == ENOSYS)
        return; /* A kernel may be built without them. */
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR2);
    EQUAL(mq_unlink(name) + sigprocmask(SIG_BLOCK, &signals, NULL) + mq_notify(queue, &event), 0);
    EQUAL(mq_send(queue, "low", 4, 1) + mq_send(queue, "high", 5, 300) + mq_getattr(queue, &attributes), 0);
    HOLDS(attributes.mq_flags == O_NONBLOCK && attributes.mq_maxmsg == 3 && attributes.mq_curmsgs == 2);
    HOLDS(sigtimedwait(&signals, &info, &(struct timespec){5, 0}) == SIGUSR2 && info.si_value.sival_int == 42);
    HOLDS(mq_receive(queue, text, sizeof text, &priority) == 5 && priority == 300 && !strcmp(text, "high"));
    EQUAL(mq_receive(queue, text, sizeof text, NULL), 4);
    EQUAL(mq_setattr(queue, &(struct mq_attr){0}, NULL), 0);
    FAILS(mq_timedreceive(queue, text, sizeof text, NULL, &(struct timespec){1, 0}), ETIMEDOUT);
}

int main(void)
{
    semaphores();
    messages();
    shared_memory();
    posix_queue();
    return failed;
}
