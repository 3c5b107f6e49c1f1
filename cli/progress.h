/* A progress bar on standard error, if that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_wanted, is_shown;
    uint64_t total; /* 0 if it is not known */
    uint64_t started;
    double drawn; /* when it last was */
} Progress;

Progress progress_start(uint64_t total);
/* Draws it, ten times a second at most. */
void progress_show(Progress *progress, uint64_t done, uint64_t cases, uint64_t failures);
/* Makes room for other output. */
void progress_hide(Progress *progress);
