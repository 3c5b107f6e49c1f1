/* A Linux program, a board, a kernel or a shader, for the debugger. */
#include "cli/debug_program.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/run.h"
#include "debugger/linux/target.h"
#include "verify/support.h"

static Target *start_program(void *context, bool checks, char error[CONSOLE_ERROR_SIZE])
{
    ProcessOptions *options = ((RunRequest *)context)->options;
    char reason[PROCESS_ERROR_SIZE];

    if (checks)
        options->on_finding = run_report_finding;

    Target *target = linux_target_create(options, reason);

    if (!target)
        snprintf(error, CONSOLE_ERROR_SIZE, "%.400s: %.600s", options->path, reason);
    return target;
}

/* The old ones stay, since the target that is running still has them. */
static void set_arguments(void *context, char **words)
{
    ProcessOptions *options = ((RunRequest *)context)->options;
    char **argv = NULL;
    size_t count = 0;

    *APPEND(argv, count) = options->argv[0];
    while (*words)
        *APPEND(argv, count) = surely(strdup(*words++));
    *APPEND(argv, count) = NULL;
    options->argv = argv;
}

typedef struct {
    char *name;
    uint64_t address, size;
} Label;

typedef struct {
    RunRequest request;
    Label *labels;
    size_t label_count;
    bool has_started; /* every start has the same labels */
} Launch;

static void keep_label(void *context, const char *name, uint64_t address, uint64_t size)
{
    Launch *launch = context;

    if (!launch->has_started)
        *APPEND(launch->labels, launch->label_count) = (Label){surely(strdup(name)), address, size};
}

static void add_labels(void *context, Symbols *symbols)
{
    Launch *launch = context;

    for (size_t i = 0; i < launch->label_count; i++)
        symbols_add_label(symbols, launch->labels[i].name, launch->labels[i].address, launch->labels[i].size);
    launch->has_started = true;
}

static Target *start_launch(void *context, bool checks, char error[CONSOLE_ERROR_SIZE])
{
    const RunRequest *request = &((Launch *)context)->request;

    (void)error;
    if (checks)
        request->options->on_finding = run_report_finding;
    return run_gpu_target(request->options->path, request->given, request->given_count, request->options, keep_label,
                          context);
}

typedef struct {
    const RunRequest *request;
    SerialUse use;
} Firmware;

static Target *start_board(void *context, bool checks, char error[CONSOLE_ERROR_SIZE])
{
    const Firmware *firmware = context;
    char reason[PROCESS_ERROR_SIZE];
    Target *target = run_board_target(firmware->request, firmware->use, reason);

    (void)checks;
    if (!target)
        snprintf(error, CONSOLE_ERROR_SIZE, "%.400s: %.600s", firmware->request->options->path, reason);
    return target;
}

Debuggee debuggee_of_run(int argc, char **argv, bool is_batch)
{
    static Launch launch;
    static Firmware firmware;

    launch.request = run_read_request(argc, argv);
    firmware = (Firmware){&launch.request, is_batch || isatty(STDIN_FILENO) ? SERIAL_FOR_CONSOLE : SERIAL_OUTPUT_ONLY};
    if (launch.request.is_for_board)
        return (Debuggee){.start = start_board, .context = &firmware, .has_no_checks = true};
    if (launch.request.is_for_gpu)
        return (Debuggee){.start = start_launch, .add_labels = add_labels, .context = &launch};
    return (Debuggee){.start = start_program, .set_arguments = set_arguments, .context = &launch.request};
}
