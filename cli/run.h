/* What the files of `tercet run` share. */
#pragma once

#include <time.h>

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

/* A line of output. Each is written at once, so that those of different threads and processes do not mix. */
typedef struct {
    char text[PIPE_BUF];
    size_t length;
} Line;

/* Appends what fits. Control characters, which may come from the guest, become escapes. */
__attribute__((format(printf, 2, 3))) void line_add(Line *line, const char *format, ...);
/* As in "main+0x10", "libc.so.6+0x1234" or, for an address that has no name, "0x10000". */
void line_add_place(Line *line, Place place, uint64_t address);
/* Appends "name=0x..." for a register's value, which is in the host's byte order. */
void line_add_register(Line *line, const GuestRegister *description, const uint8_t *value, bool padded);
/* Writes the line and empties it. */
void line_write(Line *line, int file);

enum { MOST_REGISTER_BYTES = 64 };

/* The hooks of ProcessOptions. */
_Noreturn void run_end(Thread *thread, const Ending *ending);
void run_trace_step(Thread *thread);
void run_trace_call(const Thread *thread, const char *text);
void run_map_code(void *context, const void *code, size_t size, uint64_t pc);
/* Writes the line of an instruction that ends the process. */
void run_trace_finish(const Thread *thread);
