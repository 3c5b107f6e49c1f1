/* `tercet debug`: its own options, and whether the rest are those of `run` or of `exec`. */
#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/case_options.h"
#include "cli/cli.h"
#include "cli/debug_program.h"
#include "cli/debug_snippet.h"
#include "cli/run_options.h"

static const char usage[] = "Usage: tercet debug [OPTION...] PROGRAM [ARGUMENT...]\n"
                            "       tercet debug [OPTION...] --board leon3 IMAGE\n"
                            "       tercet debug [OPTION...] --global X[,Y,Z] (KERNEL.o | KERNEL.cl | SHADER.o)\n"
                            "       tercet debug [OPTION...] --arch ARCH (--hex BYTES | --asm TEXT | FILE)\n"
                            "Steps through whatever 'tercet run' or 'tercet exec' takes, forwards and backwards.\n"
                            "It has their options, and these:\n\n"
                            "  -ex COMMAND   run a command\n"
                            "  -x FILE       run the commands of a file, up to the first that fails\n"
                            "  --batch       leave after those; the status is 2 if any failed\n\n"
                            "The commands have GDB's names, and 'help' lists them.\n";

enum { OPTION_COMMAND = CASE_OPTIONS + KEY_COUNT, OPTION_BATCH, OPTION_JSON, MOST_OPTIONS = 64 };

typedef struct {
    ConsoleScript *scripts;
    size_t script_count;
    bool is_batch, wants_help;
    char **for_run; /* the command line without what is not for `run` */
    int for_run_count;
    Case c;
    bool is_case;
    int run_option; /* one that `exec` does not have, or 0 */
} Request;

static CaseKey key_named(const char *name)
{
    CaseKey key = 0;

    while (key < KEY_COUNT && strcmp(case_keys[key].option, name) != 0)
        key++;
    return key;
}

static bool is_for_run(const char *name)
{
    for (const struct option *option = run_options; option->name; option++)
        if (strcmp(option->name, name) == 0)
            return true;
    return false;
}

static void gather_options(struct option options[MOST_OPTIONS])
{
    *options++ = (struct option){"ex", required_argument, NULL, OPTION_COMMAND};
    *options++ = (struct option){"batch", no_argument, NULL, OPTION_BATCH};
    *options++ = (struct option){"json", no_argument, NULL, OPTION_JSON};
    for (const struct option *option = run_options; option->name; option++)
        *options++ = *option;
    for (CaseKey key = 0; key < KEY_COUNT; key++)
        if (!is_for_run(case_keys[key].option))
            *options++ = case_option(key);
    *options = (struct option){0};
}

static bool take_run_option(Request *request, int option, char **words, int count)
{
    CaseKey key = key_named(run_option_name(option) + strlen("--"));

    if (option == OPTION_TRACE || option == OPTION_STRACE || option == OPTION_STATS || option == OPTION_PERF_MAP ||
        option == OPTION_GDB) {
        cli_error("%s has no effect in the debugger", run_option_name(option));
        return true;
    }
    memcpy(request->for_run + request->for_run_count, words, count * sizeof *words);
    request->for_run_count += count;
    if (key == KEY_COUNT && option != OPTION_CHECK)
        request->run_option = option;
    return key == KEY_COUNT || case_take_option(&request->c, key, optarg);
}

static bool take_option(Request *request, int option, char **words, int count)
{
    switch (option) {
    case '?': return false;
    case 'h': return request->wants_help = true;
    case OPTION_BATCH: return request->is_batch = true;
    case OPTION_JSON: cli_error("--json has no effect in the debugger"); return true;
    case 'x':
    case OPTION_COMMAND:
        *APPEND(request->scripts, request->script_count) = (ConsoleScript){optarg, option == 'x'};
        return true;
    case CASE_OPTIONS ... CASE_OPTIONS + KEY_COUNT - 1:
        request->is_case = true;
        return case_take_option(&request->c, option - CASE_OPTIONS, optarg);
    default: return take_run_option(request, option, words, count);
    }
}

/* What is no ELF file and no script may be a snippet, and an object is one unless it holds kernels. */
static bool is_snippet(const char *path)
{
    Elf32_Ehdr header = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_read = pread(file, &header, sizeof header, 0) > 0;

    close(file);
    if (!is_read || run_is_for_gpu(path) || memcmp(header.e_ident, "#!", 2) == 0)
        return false;
    return memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type == ET_REL || header.e_type == ET_REL << 8;
}

/* GDB's options have one dash, and mean nothing here if they are -q or --args. */
static void accept_gdb_spelling(int argc, char **argv)
{
    while (optind < argc && (strcmp(argv[optind], "-q") == 0 || strcmp(argv[optind], "--args") == 0))
        optind++;
    if (optind < argc && strcmp(argv[optind], "-ex") == 0)
        argv[optind] = "--ex";
    else if (optind < argc && strcmp(argv[optind], "-batch") == 0)
        argv[optind] = "--batch";
}

/* Options may follow a snippet's file, but what follows a program is the guest's. */
static bool read_options(Request *request, int argc, char **argv)
{
    struct option options[MOST_OPTIONS];

    gather_options(options);
    for (accept_gdb_spelling(argc, argv); optind < argc; accept_gdb_spelling(argc, argv)) {
        int first = optind, option = cli_next_option(argc, argv, RUN_LETTERS "x:", options);

        if (option != -1 && !take_option(request, option, argv + first, optind - first))
            return false;
        if (option != -1 || optind == argc)
            continue;
        if (!request->is_case && (request->run_option || !is_snippet(argv[optind])))
            break;
        request->is_case = true;
        if (case_setting(&request->c, KEY_HEX) || case_setting(&request->c, KEY_ASM) ||
            case_setting(&request->c, KEY_FILE))
            return case_refuse("give one of --hex, --asm and FILE, quoted if it has spaces; see 'tercet debug --help'");
        case_take_option(&request->c, KEY_FILE, argv[optind++]);
    }
    return true;
}

static bool choose_debuggee(Request *request, int argc, char **argv, Debuggee *debuggee)
{
    if (request->is_case && request->run_option) {
        cli_error("%s is not for a snippet", run_option_name(request->run_option));
        return false;
    }
    if (request->is_case)
        return debuggee_of_case(&request->c, debuggee);
    if (optind == argc)
        return case_refuse("nothing to debug; see 'tercet debug --help'");
    request->for_run[request->for_run_count++] = "--";
    while (optind < argc)
        request->for_run[request->for_run_count++] = argv[optind++];
    optind = 0;
    *debuggee = debuggee_of_run(request->for_run_count, request->for_run, request->is_batch);
    return true;
}

int command_debug(int argc, char **argv)
{
    static Request request = {.c.has_options = true, .for_run_count = 1};
    Debuggee debuggee;

    request.for_run = surely(calloc(argc + 2, sizeof *request.for_run));
    request.for_run[0] = argv[0];
    if (!read_options(&request, argc, argv))
        return STATUS_BAD_INPUT;
    if (request.wants_help)
        fputs(usage, stdout);
    else if (!choose_debuggee(&request, argc, argv, &debuggee) ||
             !console_run(&debuggee, request.scripts, request.script_count, request.is_batch))
        return STATUS_BAD_INPUT;
    return cli_finish(0);
}
