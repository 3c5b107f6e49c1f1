/* What system calls remember about a process, beyond what the host's kernel does. It starts as zeros. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

/* Whether what passes through a descriptor must be converted. */
typedef enum {
    FILE_UNKNOWN,
    FILE_PLAIN,
    FILE_COUNTER, /* an eventfd or timerfd */
    FILE_INOTIFY,
    FILE_SIGNALS,
    FILE_HASHED_DIRECTORY, /* its positions are too wide for a 32-bit guest */
} FileKind;

enum { KNOWN_FILES = 1 << 14 };

typedef struct {
    /* The limits that the guest has set, of those that would starve Tercet. Under memory_lock. */
    struct rlimit limits[RLIM_NLIMITS];
    bool has_limit[RLIM_NLIMITS];
    _Atomic uint8_t file_kinds[KNOWN_FILES];
} CallState;
