/* What the files of `tercet run` share. */
#pragma once

#include "cli/line.h"
#include "cli/run_options.h"
#include "machine/clock.h"
#include "system/linux/process.h"
#include "system/locator.h"

enum { STATUS_RUN_FAILED = 125 };

/* A command line that has been read. It lives until the process ends. */
typedef struct {
    ProcessOptions *options;
    const RunOption *given;
    size_t given_count;
    bool is_for_gpu;
} RunRequest;

/* For another command that takes what `run` takes. From then on, run_fail ends with STATUS_BAD_INPUT. */
RunRequest run_read_request(int argc, char **argv);

/* Each of these ends the process with one line and STATUS_RUN_FAILED: always, for NULL, and for a bad number. */
__attribute__((format(printf, 1, 2))) _Noreturn void run_fail(const char *format, ...);
__attribute__((returns_nonnull)) void *run_allocated(void *pointer);
uint64_t run_parse_number(const char *option, const char *text, uint64_t least, uint64_t most);

/* Runs a kernel or a shader, and returns the exit status. `common` has the engine and the limit. */
int run_gpu(const char *path, const RunOption *options, size_t option_count, const ProcessOptions *common);
/* The same launch for the debugger, which gives its outputs whenever it runs on to its end. The options must outlive
 * it. `label` hears of the function and of each buffer. */
typedef void RunLabeller(void *context, const char *name, uint64_t address, uint64_t size);
struct Target *run_gpu_target(const char *path, const RunOption *options, size_t option_count,
                              const ProcessOptions *common, RunLabeller *label, void *context);

/* Runs a Linux program for GDB, which connects at a port or a path, and returns the exit status. */
int run_gdb(const char *where, const ProcessOptions *options);

/* ProcessOptions.context */
typedef struct {
    Locator *locator;
    bool stats;
    bool traces_to_file;
    uint64_t started;
    pid_t perf_map_owner; /* the process whose map has been begun */
} Run;

/* The hooks of ProcessOptions. */
_Noreturn void run_end(Thread *thread, const Ending *ending);
void run_report_finding(const Thread *thread, const Finding *finding);
void run_trace_step(Thread *thread);
void run_trace_call(const Thread *thread, const char *text);
void run_map_code(void *context, const void *code, size_t size, uint64_t pc);
/* Writes the line of an instruction that ends the process. */
void run_trace_finish(const Thread *thread);
