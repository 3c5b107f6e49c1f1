/* What system calls remember about a process, beyond what the host's kernel does. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "system/linux/kept_limits.h"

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
    KeptLimits limits; /* under memory_lock */

    _Atomic uint8_t file_kinds[KNOWN_FILES];
} CallState;
