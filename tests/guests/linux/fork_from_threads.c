// targets: sparc32plus sparc64 i386 x86_64
// After fork in a threaded process, parent and child each run different fresh hot code, then meet by pipe and waitpid.
#include "check.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 2, FORKS = 16, GROUP = 4, STEPS = 100000 };

static atomic_int stop, started;
static volatile int private_mark;

static inline __attribute__((always_inline)) uint32_t mix(uint32_t key, int steps)
{
    uint32_t x = key;

    for (int i = 0; i < steps; i++)
        x = (x ^ x >> (key % 13 + 3)) * (2 * key + 69069) + i;
    return x;
}

static __attribute__((noipa)) uint32_t reference(uint32_t key, int steps)
{
    return mix(key, steps);
}

/* 128 separate copies of the loop, each with its own constants; copy n has the key n, written in octal. */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) \
    EIGHT(X, n##0)       \
    EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define ALL(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01)
#define DEFINE(n)                  \
    static uint32_t copy_##n(void) \
    {                              \
        return mix(n, STEPS);      \
    }
#define LIST(n) copy_##n,
ALL(DEFINE)
static uint32_t (*const copies[])(void) = {ALL(LIST)};

static uint32_t run_group(int group)
{
    uint32_t sum = 0;

    for (int key = group * GROUP; key < (group + 1) * GROUP; key++)
        sum += copies[key]();
    return sum;
}

static uint32_t wanted_of_group(int group)
{
    uint32_t sum = 0;

    for (int key = group * GROUP; key < (group + 1) * GROUP; key++)
        sum += reference(key, STEPS);
    return sum;
}

/* Keeps the memory map changing while the main thread forks. */
static void *churn(void *unused)
{
    uint32_t want = reference(1000, 1000);

    started++;
    while (!stop) {
        volatile uint32_t *block = mmap(NULL, 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        require("mmap succeeds", block != MAP_FAILED, 1);
        *block = mix(1000, 1000);
        require("background result", *block, want);
        munmap((void *)block, 65536);
    }
    return NULL;
}

static void fork_once(int round)
{
    int down[2], up[2], status;
    uint32_t own, reply;

    require("pipes", pipe(down) || pipe(up), 0);
    private_mark = round;
    pid_t child = fork();
    require("fork succeeds", child >= 0, 1);
    if (child == 0) {
        alarm(30);
        close(down[1]);
        private_mark = -1;
        own = run_group(2 * round + 1);
        require("child's read", read(down[0], &reply, 4), 4);
        reply ^= own;
        require("child's write", write(up[1], &reply, 4), 4);
        _exit(40 + round);
    }
    close(up[1]);
    own = run_group(2 * round);
    require("parent's result", own, wanted_of_group(2 * round));
    require("parent's write", write(down[1], &own, 4), 4);
    require("parent's read", read(up[0], &reply, 4), 4);
    require("child's result", reply ^ own, wanted_of_group(2 * round + 1));
    require("waitpid", waitpid(child, &status, 0), child);
    require("child's status", status, W_EXITCODE(40 + round, 0));
    require("parent's memory", private_mark, round);
    require("parent's code after the child has gone", run_group(2 * round), own);
    require("child's code run by the parent", run_group(2 * round + 1), reply ^ own);
    close(down[0]);
    close(down[1]);
    close(up[0]);
}

int main(void)
{
    pthread_t threads[THREADS];

    alarm(30);
    for (int i = 0; i < THREADS; i++)
        require("pthread_create", pthread_create(&threads[i], NULL, churn, NULL), 0);
    while (started < THREADS)
        usleep(1000);
    for (int round = 0; round < FORKS; round++)
        fork_once(round);
    stop = 1;
    for (int i = 0; i < THREADS; i++)
        require("pthread_join", pthread_join(threads[i], NULL), 0);
    return failed;
}
