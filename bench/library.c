/* Does little but call one of the C library's routines, which it chooses by the processor's features. Most strings are
 * short, as they are in programs. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STRINGS = 512, ROOM = 1100, CALLS = 20000000 };

static char texts[STRINGS][ROOM], copies[STRINGS][ROOM];
static size_t lengths[STRINGS];
static volatile size_t handled;

static void handle(int number)
{
    handled += (size_t)number;
}

/* Formats, sorts and searches, as a program that handles text does. */
static size_t mix(size_t i)
{
    char words[8][48];

    for (size_t k = 0; k < 8; k++)
        snprintf(words[k], sizeof *words, "%.20s-%zu", texts[(i + k) % STRINGS], i * k);
    qsort(words, 8, sizeof *words, (int (*)(const void *, const void *))strcmp);

    char *copy = strdup(words[0]);
    size_t found = (size_t)(strrchr(copy, '-') - copy) + (strstr(texts[i], "abc") != NULL);
    free(copy);
    return found;
}

#define JOB(name, calls, expression)                              \
    if (strcmp(argv[1], name) == 0)                               \
        for (size_t n = 0, i = 0; n < (calls); i = ++n % STRINGS) \
    sum += (size_t)(expression)

int main(int argc, char **argv)
{
    size_t sum = 0;

    if (argc != 2)
        return 2;
    for (size_t i = 0, seed = 1; i < STRINGS && strcmp(argv[1], "start") != 0; i++) {
        seed = seed * 6364136223846793005 + 1442695040888963407;
        lengths[i] = (seed >> 40) % (i % 32 == 0 ? 1024 : i % 4 == 0 ? 128 : 24);
        for (size_t k = 0; k < lengths[i]; k++)
            texts[i][k] = copies[i][k] = (char)('a' + (seed >> k % 50) % 26);
    }
    signal(SIGUSR1, handle);
    JOB("signals", CALLS / 200, raise(SIGUSR1));
    JOB("strlen", CALLS, strlen(texts[i]));
    JOB("strchr", CALLS, strchr(texts[i], '/') != NULL);
    JOB("strcmp", CALLS, strcmp(texts[i], copies[i]) == 0);
    JOB("strcpy", CALLS, stpcpy(copies[i], texts[i]) - copies[i]);
    JOB("memchr", CALLS, memchr(texts[i], '/', lengths[i]) != NULL);
    JOB("memcmp", CALLS, memcmp(texts[i], copies[i], lengths[i]) == 0);
    JOB("memcpy", CALLS, memcpy(copies[i], texts[i], lengths[i]) != NULL);
    JOB("memset", CALLS, memset(copies[i], 0, lengths[i]) != NULL);
    JOB("text", CALLS / 200, mix(i));
    printf("%zu %zu\n", sum, handled);
    return 0;
}
