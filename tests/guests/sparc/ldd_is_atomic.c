// targets: sparc32plus sparc64
// engines: auto interp jit
// An ldd that became hot while nothing else could write to memory still never sees half of another's std.
#include "check.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READS = 400000 };

typedef struct {
    volatile uint64_t pair;
    volatile int has_started, is_done;
} Shared;

static __attribute__((noinline)) unsigned count_torn(Shared *shared)
{
    unsigned torn = 0;

    for (int i = 0; i < READS; i++) {
        register unsigned high __asm__("o2"), low __asm__("o3");

        __asm__ volatile("ldd %2, %0" : "=r"(high), "=r"(low) : "m"(shared->pair));
        torn += high != low;
    }
    return torn;
}

static void *write_pairs(void *argument)
{
    Shared *shared = argument;

    shared->has_started = 1;
    for (uint32_t word = 0; !shared->is_done; word++) {
        register unsigned high __asm__("o2") = word, low __asm__("o3") = word;

        __asm__ volatile("std %1, %0" : "=m"(shared->pair) : "r"(high), "r"(low));
    }
    return NULL;
}

static void race(const char *writer, Shared *shared)
{
    while (!shared->has_started)
        sched_yield();
    check(writer, count_torn(shared), 0);
    shared->is_done = 1;
}

static void race_with_thread(void)
{
    static Shared shared;
    pthread_t writer;

    check("alone", count_torn(&shared), 0);
    require("pthread_create", pthread_create(&writer, NULL, write_pairs, &shared), 0);
    race("a thread", &shared);
    pthread_join(writer, NULL);
}

int main(void)
{
    int status;

    if (fork() == 0) {
        race_with_thread();
        return failed;
    }
    wait(&status);
    check("the process with threads", status, 0);
    check("alone", count_torn(&(Shared){0}), 0);

    Shared *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require("mmap", shared != MAP_FAILED, 1);
    if (fork() == 0) {
        alarm(60); /* in case the reader dies */
        write_pairs(shared);
        _exit(0);
    }
    race("a process", shared);
    wait(&status);
    return failed;
}
