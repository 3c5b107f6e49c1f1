/* How `tercet run` gives up: it prints one line, and ends the process with STATUS_RUN_FAILED. */
#pragma once

#include <stdint.h>

enum { STATUS_RUN_FAILED = 125 };

__attribute__((format(printf, 1, 2))) _Noreturn void run_fail(const char *format, ...);
/* From now on the status is STATUS_BAD_INPUT, as another command's must be. */
void run_fail_as_bad_input(void);

/* Each of these fails if it must. */
__attribute__((returns_nonnull)) void *run_allocated(void *pointer);
uint64_t run_parse_number(const char *option, const char *text, uint64_t least, uint64_t most);
/* Refuses a path that plainly cannot be written, so that no long run is made in vain. */
void run_check_output(const char *path);
void run_flush_output(void);
