/* For what only the command has: cases, symbols, the console. The library may not exit, nor catch a signal. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { CASE_ERROR_SIZE = 1024 };

/* Writes the message, and returns false. */
__attribute__((format(printf, 2, 3))) bool fail_with(char error[CASE_ERROR_SIZE], const char *format, ...);

#define OUT_OF_MEMORY "out of memory; is 'ulimit -v' or 'ulimit -d' set?"

/* Every size here has a stated limit, so a host that cannot give that much ends the process. */
_Noreturn void out_of_memory(void);
__attribute__((returns_nonnull)) void *surely(void *allocation);

/* Adds a zeroed item to an array from malloc, or NULL, and gives a pointer to it. */
#define APPEND(array, count) ((array) = array_grown(array, count, sizeof *(array)), &(array)[(count)++])
void *array_grown(void *array, size_t count, size_t item_size);

/* Sets the action of each signal, up to a 0, that has the default one. So what nohup ignores stays ignored. */
void catch_signals(const int *signals, void (*handler)(int), int flags);
