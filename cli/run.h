/* What the files of `tercet run` share. */
#pragma once

#include <time.h>

#include "cli/line.h"
#include "system/linux/process.h"
#include "system/locator.h"

enum { STATUS_RUN_FAILED = 125 };

/* ProcessOptions.context */
typedef struct {
    Locator *locator;
    bool stats;
    bool traces_to_file;
    struct timespec started;
    pid_t perf_map_owner; /* the process whose map has been begun */
} Run;

/* The hooks of ProcessOptions. */
_Noreturn void run_end(Thread *thread, const Ending *ending);
void run_trace_step(Thread *thread);
void run_trace_call(const Thread *thread, const char *text);
void run_map_code(void *context, const void *code, size_t size, uint64_t pc);
/* Writes the line of an instruction that ends the process. */
void run_trace_finish(const Thread *thread);
