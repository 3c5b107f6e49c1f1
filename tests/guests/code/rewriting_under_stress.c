// targets: sparc32plus sparc64 i386 x86_64
// Threads rewrite hot code on pages that they share, while signals arrive, handlers run such code too, and one thread
// forks. With an argument, the first thread meanwhile runs that many MiB of fresh code, to fill the cache.
#include "check.h"
#include "generated_code.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 3, VERSIONS = 60, HOT_CALLS = 150, FORK_PERIOD = 20, MEBIBYTE = 1 << 20, MARK = 77 };

static unsigned char *_Atomic page; /* a function for each thread, and then the handlers' */
static atomic_uint signals, is_filling;
static pthread_barrier_t all_there;

static unsigned char *map_code(size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    require("mmap succeeds", start != MAP_FAILED, 1);
    return start;
}

static void install(unsigned char *at, uint32_t value)
{
    assemble(at, value);
    publish(at);
}

static void rewrite_and_call(unsigned char *at, uint32_t value)
{
    install(at, value);
    for (int i = 0; i < HOT_CALLS; i++)
        require("the latest version runs", call(at), value);
}

static void on_tick(int number)
{
    (void)number;
    if (call(page + THREADS * FUNCTION_SIZE) != MARK)
        _exit(2);
    signals++;
}

static void rewrite_in_child(unsigned char *own, uint32_t value)
{
    int status;
    pid_t child = fork();

    if (child == 0) {
        rewrite_and_call(own, value + 1);
        _exit(0);
    }
    require("the child ends well", waitpid(child, &status, 0) == child && status == 0, 1);
    require("the child's code is its own", call(own), value);
}

static void *work(void *argument)
{
    const uint32_t id = (uintptr_t)argument;

    for (uint32_t version = 0; version < VERSIONS; version++) {
        /* A page that is written often is no longer protected, so they move on to new ones. */
        if (pthread_barrier_wait(&all_there) && version % 2 == 0) {
            unsigned char *fresh = map_code(1);

            install(fresh + THREADS * FUNCTION_SIZE, MARK);
            page = fresh;
        }
        pthread_barrier_wait(&all_there);
        rewrite_and_call(page + id * FUNCTION_SIZE, version << 12 | id);
        if (id == 0 && version % FORK_PERIOD == 0)
            rewrite_in_child(page, version << 12);
        pthread_barrier_wait(&all_there);
        require("another thread's version runs", call(page + (id + 1) % THREADS * FUNCTION_SIZE),
                version << 12 | (id + 1) % THREADS);
    }
    pthread_barrier_wait(&all_there);
    while (is_filling) {
        rewrite_and_call(page + id * FUNCTION_SIZE, signals);
        usleep(1000);
    }
    return NULL;
}

static void run_fresh_code(unsigned mebibytes)
{
    for (unsigned round = 0; round < mebibytes; round++) {
        unsigned char *code = map_code(MEBIBYTE);

        for (unsigned at = 0; at < MEBIBYTE; at += FUNCTION_SIZE)
            install(code + at, at + round);
        for (unsigned at = 0; at < MEBIBYTE; at += FUNCTION_SIZE)
            require("fresh code runs", call(code + at), at + round);
    }
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];

    page = map_code(1);
    install(page + THREADS * FUNCTION_SIZE, MARK);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    pthread_barrier_init(&all_there, NULL, THREADS);
    is_filling = argc > 1;
    for (uintptr_t id = 0; id < THREADS; id++)
        require("pthread_create", pthread_create(&threads[id], NULL, work, (void *)id), 0);
    pthread_sigmask(SIG_BLOCK, &(sigset_t){{1UL << (SIGALRM - 1)}}, NULL);
    run_fresh_code(argc > 1 ? strtoul(argv[1], NULL, 10) : 0);
    is_filling = 0;
    for (int id = 0; id < THREADS; id++)
        pthread_join(threads[id], NULL);
    check("signals have arrived", signals > 0, 1);
    return failed;
}
