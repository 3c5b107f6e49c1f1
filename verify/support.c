#include "verify/support.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool fail_with(char error[CASE_ERROR_SIZE], const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error, CASE_ERROR_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

void *surely(void *allocation)
{
    assert(allocation && "the host is out of memory");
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
