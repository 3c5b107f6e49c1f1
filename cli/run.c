/* tercet run: from its command line to the start of the guest. */
#include "cli/run.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "debugger/linux/target.h"
#include "verify/support.h"

/* All of this lives until the process ends. */
typedef struct {
    ProcessOptions options;
    Run run;
    char **environment, **command;
    size_t variable_count, command_length;
    char *name;
    const char *trace_path, *gdb;
    int messages;
    RunOption *given;
    size_t given_count;
} Setup;

static Engine parse_engine(const char *name)
{
    Engine engine;

    if (!engine_named(name, &engine))
        run_fail("unknown engine '%s'; choose from " ENGINE_NAMES, name);
    return engine;
}

static char *parse_sysroot(const char *path)
{
    char *absolute = realpath(path, NULL);
    struct stat status;

    if (!absolute || stat(absolute, &status))
        run_fail("-L %s: %m", path);
    if (!S_ISDIR(status.st_mode))
        run_fail("-L %s: %s", path, strerror(ENOTDIR));
    return absolute;
}

static void set_variable(Setup *setup, char *assignment)
{
    size_t length = strcspn(assignment, "=");
    size_t i = 0;

    if (!length || !assignment[length])
        run_fail("-E needs VAR=VALUE, not '%s'", assignment);
    while (i < setup->variable_count && strncmp(setup->environment[i], assignment, length + 1) != 0)
        i++;
    setup->environment[i] = assignment;
    setup->variable_count += i == setup->variable_count;
}

/* Adds an option to the command for the programs that the guest executes. */
static void pass_on(Setup *setup, const char *option, const char *value)
{
    char *word;

    setup->command[setup->command_length++] = run_allocated(asprintf(&word, "%s%s", option, value) < 0 ? NULL : word);
}

static void apply_option(Setup *setup, int option)
{
    ProcessOptions *options = &setup->options;

    switch (option) {
    case OPTION_ENGINE:
        options->engine = parse_engine(optarg);
        pass_on(setup, "--engine=", optarg);
        break;
    case OPTION_CPU:
        options->model = optarg;
        pass_on(setup, "--cpu=", optarg);
        break;
    case 'L':
        options->sysroot = parse_sysroot(optarg);
        pass_on(setup, "-L", options->sysroot);
        break;
    case OPTION_CHECK:
        options->on_finding = run_report_finding;
        pass_on(setup, "--check", "");
        break;
    case OPTION_STRACE:
        options->strace = run_trace_call;
        pass_on(setup, "--strace", "");
        break;
    case OPTION_STATS:
        setup->run.stats = true;
        pass_on(setup, "--stats", "");
        break;
    case OPTION_LIMIT:
        options->limit = run_parse_number("--limit", optarg, 1, UINT64_MAX);
        pass_on(setup, "--limit=", optarg);
        break;
    case OPTION_PERF_MAP:
        options->on_code = run_map_code;
        pass_on(setup, "--perf-map", "");
        break;
    case OPTION_TRACE:
        options->step = run_trace_steps;
        setup->trace_path = optarg;
        break;
    case OPTION_GDB: setup->gdb = optarg; break;
    case 'E': set_variable(setup, optarg); break;
    case '0': setup->name = optarg; break;
    case OPTION_PROGRAM_FD: options->file = (int)run_parse_number("--program-fd", optarg, 0, INT_MAX); break;
    case OPTION_MESSAGES_FD: setup->messages = (int)run_parse_number("--messages-fd", optarg, 3, INT_MAX); break;
    case OPTION_KEPT_LIMITS: options->kept_limits = optarg; break;
    case 'h':
        fputs(run_usage, stdout);
        run_flush_output();
        exit(0);
    default: exit(STATUS_RUN_FAILED);
    }
}

/* The file is emptied only once the program has loaded, and not by a program that a guest executes. */
static void open_trace(Setup *setup, Process *process)
{
    const char *path = setup->trace_path;

    if (!path) {
        pass_on(setup, "--trace", "");
        return;
    }

    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (process->is_child ? 0 : O_TRUNC), 0666);
    char *absolute = realpath(path, NULL);

    if (file < 0 || !process_keep_file(process, OWN_TRACE, file))
        run_fail("--trace=%s: %m", path);
    pass_on(setup, "--trace=", absolute ? absolute : path);
    setup->run.traces_to_file = true;
    free(absolute);
}

static void read_options(Setup *setup, int argc, char **argv)
{
    while (environ[setup->variable_count])
        setup->variable_count++;
    setup->environment = run_allocated(calloc(setup->variable_count + argc, sizeof(char *)));
    memcpy(setup->environment, environ, setup->variable_count * sizeof(char *));
    setup->command = run_allocated(calloc(argc + 2, sizeof(char *)));
    pass_on(setup, "tercet", "");
    pass_on(setup, "run", "");
    for (int option; (option = cli_next_option(argc, argv, RUN_LETTERS, run_options)) != -1;) {
        *APPEND(setup->given, setup->given_count) = (RunOption){option, optarg};
        if (option < OPTION_BOARD)
            apply_option(setup, option);
    }
    if (optind == argc)
        run_fail("no program to run; see 'tercet run --help'");
}

static bool is_for_board(const Setup *setup, char **words)
{
    int given = 0;

    for (size_t i = 0; i < setup->given_count; i++)
        if (setup->given[i].id >= OPTION_BOARD && setup->given[i].id < OPTION_KERNEL && given != OPTION_BOARD)
            given = setup->given[i].id;
    if (given > OPTION_BOARD)
        run_fail("%s needs --board leon3", run_option_name(given));
    if (given && words[1])
        run_fail("'%s' follows %s; options come first, and an image has no arguments", words[1], words[0]);
    return given;
}

static bool is_for_gpu(const Setup *setup, char **words)
{
    if (setup->options.file < 0 && run_is_for_gpu(words[0])) {
        if (words[1])
            run_fail("'%s' follows %s; options come first, and arguments go in --arg", words[1], words[0]);
        return true;
    }
    for (size_t i = 0; i < setup->given_count; i++) {
        if (setup->given[i].id < OPTION_KERNEL)
            continue;
        if (access(words[0], R_OK) != 0)
            run_fail("%s: %m", words[0]);
        run_fail("%s is for kernels and shaders%s, and %s is neither an R600 object nor a .cl file",
                 run_option_name(setup->given[i].id), setup->given[i].id == OPTION_DISPLAY ? " or for --board" : "",
                 words[0]);
    }
    return false;
}

static RunRequest read_request(Setup *setup, int argc, char **argv)
{
    ProcessOptions *options = &setup->options;

    read_options(setup, argc, argv);

    RunRequest request = {options, setup->given, setup->given_count,
                          .is_for_board = is_for_board(setup, argv + optind)};

    request.is_for_gpu = !request.is_for_board && is_for_gpu(setup, argv + optind);
    options->path = argv[optind];
    if (strcmp(argv[optind - 1], "--trace") == 0 && argv[optind + 1] && access(options->path, F_OK) != 0)
        run_fail("%s: %m; to trace into that file, write --trace=%s", options->path, options->path);
    if (!request.is_for_board && options->file < 0 && !strchr(options->path, '/') && access(options->path, F_OK) != 0)
        run_fail("%s: %m; give the program's path, since PATH is not searched", options->path);
    if (setup->name)
        argv[optind] = setup->name;
    options->argv = argv + optind;
    options->envp = setup->environment;
    options->command = setup->command;
    return request;
}

RunRequest run_read_request(int argc, char **argv)
{
    static Setup setup = {.options = {.file = -1}};

    run_fail_as_bad_input();
    return read_request(&setup, argc, argv);
}

static int serve_gdb(const Setup *setup, const RunRequest *request)
{
    char error[PROCESS_ERROR_SIZE];

    for (const RunOption *given = setup->given; given < setup->given + setup->given_count; given++)
        if (given->id >= OPTION_CHECK && given->id <= OPTION_PERF_MAP && given->id != OPTION_STRACE)
            run_fail("%s does not go with --gdb", run_option_name(given->id));

    Target *target = request->is_for_board ? run_board_target(request, SERIAL_FOR_GDB, error)
                                           : linux_target_create(&setup->options, error);
    if (!target)
        run_fail("%s: %s", setup->options.path, error);
    return run_gdb(setup->gdb, target, setup->options.path);
}

int command_run(int argc, char **argv)
{
    Setup setup = {.options = {.file = -1, .end = run_end, .context = &setup.run}};
    ProcessOptions *options = &setup.options;
    char error[PROCESS_ERROR_SIZE];

    setup.run.started = host_nanoseconds();

    const RunRequest request = read_request(&setup, argc, argv);
    if (request.is_for_gpu)
        return run_gpu(options->path, setup.given, setup.given_count, options);
    if (setup.gdb)
        return serve_gdb(&setup, &request);
    if (request.is_for_board)
        return run_board(&request, &setup.run);
    options->observed = setup.run.stats || options->strace || options->step || options->on_finding;

    Process *process = process_create(options, error);

    if (!process)
        run_fail("%s: %s", options->path, error);
    if (setup.messages)
        process_keep_file(process, OWN_MESSAGES, setup.messages);
    if (options->step)
        open_trace(&setup, process);
    setup.run.locator = run_allocated(locator_create(process->memory));
    process_run(process);
}
