/* A pool of threads, as many as the first argument says, that take jobs from one queue, as many as the second says.
 * Each job formats numbers, sorts them and frees them. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { JOBS = 2400, WORDS = 500, WORD_SIZE = 24, MOST_THREADS = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t jobs_left = JOBS, total;

static int compare(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static uint32_t run_job(uint32_t seed)
{
    char *words[WORDS];
    uint32_t hash = 0;

    for (int i = 0; i < WORDS; i++) {
        seed = seed * 1664525 + 1013904223;
        words[i] = malloc(WORD_SIZE);
        snprintf(words[i], WORD_SIZE, "%u-%x", seed >> 20, seed);
    }
    qsort(words, WORDS, sizeof *words, compare);
    for (int i = 0; i < WORDS; i++) {
        hash = hash * 31 + (uint32_t)strtoul(words[i], NULL, 10);
        free(words[i]);
    }
    return hash;
}

static void *work(void *unused)
{
    for (uint32_t result = 0;;) {
        pthread_mutex_lock(&lock);
        total += result;

        uint32_t job = jobs_left ? jobs_left-- : 0;
        pthread_mutex_unlock(&lock);
        if (!job)
            return unused;
        result = run_job(job);
    }
}

int main(int argc, char **argv)
{
    pthread_t threads[MOST_THREADS];
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;

    if (count < 1 || count > MOST_THREADS)
        return 2;
    if (argc > 2)
        jobs_left = (uint32_t)strtoul(argv[2], NULL, 10);
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, NULL))
            return 1;
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%08x\n", total);
    return 0;
}
