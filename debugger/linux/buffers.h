/* A host call that blocks fills its buffer at a moment that no replay could find. So it is given another buffer, which
 * is copied to the guest when its thread next has the turn. */
#pragma once

#include <sys/uio.h>

#include "system/linux/process.h"

typedef struct {
    long arguments[6]; /* to make the call with */
    const struct iovec *buffers;
    size_t count;
    struct iovec sole, spare;
    struct msghdr *message;
} Detour;

void detour_begin(Detour *detour, Thread *thread, long number, const long arguments[6]);
/* Returns the call's result. */
long detour_end(const Detour *detour, Thread *thread, long result);

/* Whether a host call reads the guest's memory while it blocks. */
bool call_reads_memory(long number);
bool call_reads_terminal(long number, const long arguments[6]);
