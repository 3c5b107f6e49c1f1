/* The host's monotonic clock, for measuring. A guest's own time never comes from here. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t host_nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline double host_seconds_since(uint64_t nanoseconds)
{
    return (double)(host_nanoseconds() - nanoseconds) / 1e9;
}
