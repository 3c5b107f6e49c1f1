#include "verify/support.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool fail_with(char error[CASE_ERROR_SIZE], const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error, CASE_ERROR_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

void out_of_memory(void)
{
    enum { STATUS_BAD_INPUT = 2 };

    fflush(stdout);
    fputs("tercet: " OUT_OF_MEMORY "\n", stderr);
    _exit(STATUS_BAD_INPUT);
}

void *surely(void *allocation)
{
    if (!allocation)
        out_of_memory();
    return allocation;
}

/* The capacity is the next power of two. */
void *array_grown(void *array, size_t count, size_t item_size)
{
    if (!(count & (count - 1)))
        array = surely(reallocarray(array, count ? 2 * count : 1, item_size));
    memset((char *)array + count * item_size, 0, item_size);
    return array;
}

void catch_signals(const int *signals, void (*handler)(int), int flags)
{
    for (struct sigaction old; *signals; signals++)
        if (sigaction(*signals, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(*signals, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}
