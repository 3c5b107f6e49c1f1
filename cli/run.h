/* What the files of `tercet run` share. */
#pragma once

#include "cli/line.h"
#include "cli/run_fail.h"
#include "cli/run_options.h"
#include "cli/serial.h"
#include "machine/clock.h"
#include "system/linux/process.h"
#include "system/locator.h"

/* A command line that has been read. It lives until the process ends. */
typedef struct {
    ProcessOptions *options;
    const RunOption *given;
    size_t given_count;
    bool is_for_gpu, is_for_board;
} RunRequest;

/* For another command that takes what `run` takes. From then on, run_fail ends with STATUS_BAD_INPUT. */
RunRequest run_read_request(int argc, char **argv);

/* Runs a kernel or a shader, and returns the exit status. `common` has the engine and the limit. */
int run_gpu(const char *path, const RunOption *options, size_t option_count, const ProcessOptions *common);
/* The same launch for the debugger, which gives its outputs whenever it runs on to its end. The options must outlive
 * it. `label` hears of the function and of each buffer. */
typedef void RunLabeller(void *context, const char *name, uint64_t address, uint64_t size);
struct Target *run_gpu_target(const char *path, const RunOption *options, size_t option_count,
                              const ProcessOptions *common, RunLabeller *label, void *context);

/* Runs a target for GDB, which connects at a port or a path, and returns the exit status. */
int run_gdb(const char *where, struct Target *target, const char *path);

/* ProcessOptions.context */
typedef struct {
    Locator *locator;
    bool stats;
    bool traces_to_file;
    uint64_t started;
    pid_t perf_map_owner; /* the process whose map has been begun */
} Run;

/* Runs a bare-metal image, and returns the exit status. */
int run_board(const RunRequest *request, Run *run);
/* The same board for the debugger, or NULL with the cause in `error`. */
struct Target *run_board_target(const RunRequest *request, SerialUse use, char error[PROCESS_ERROR_SIZE]);

typedef struct {
    const Cpu *cpu;
    const Run *run;
    int file;
    Line line;
} Report;

/* Each of these adds whole lines. The state is the registers and a backtrace. */
void report_instruction(Report *report, uint64_t pc);
void report_state(Report *report);
void report_mismatch(Report *report);
void report_stats(Report *report, Machine *machine);

typedef uint8_t RegisterValue[MOST_REGISTER_BYTES];

/* An instruction that is being traced. */
typedef struct {
    uint64_t pc, executed;
    char text[GUEST_TEXT_SIZE];
    RegisterValue *registers; /* room for all of the guest's */
    bool names_thread;
} TraceStep;

void trace_begin(TraceStep *step, const Cpu *cpu);
/* Appends its pc, its text and the registers that it has changed, and says whether there were any. It leaves
 * their new values in `registers`, for the next step. */
bool trace_add(Line *line, const TraceStep *step, const Cpu *cpu);

/* With no path, the trace goes to standard error. */
int run_trace_open(const char *path);
/* Ends the run if the line cannot be written, since the trace is what the run is for. */
void run_trace_write(Line *line, int file);
/* Writes the line of an instruction that ends the process. */
void run_trace_finish(const Thread *thread);

/* The hooks of ProcessOptions. */
_Noreturn void run_end(Thread *thread, const Ending *ending);
void run_report_finding(const Thread *thread, const Finding *finding);
void run_trace_steps(Thread *thread);
void run_trace_call(const Thread *thread, const char *text);
void run_map_code(void *context, const void *code, size_t size, uint64_t pc);
