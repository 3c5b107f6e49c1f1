/* `tercet exec`: one case, given as options. */
#include <inttypes.h>
#include <string.h>

#include "cli/case_options.h"
#include "cli/case_report.h"
#include "cli/cli.h"
#include "decode/arch.h"
#include "verify/differences.h"
#include "verify/judge.h"

static const char usage[] =
    "Usage: tercet exec --arch ARCH (--hex BYTES | --asm TEXT | FILE) [OPTION...]\n"
    "Runs a snippet at 0x10000 until control leaves its end, and prints what it changed.\n"
    "FILE is a relocatable object, assembly (.s, .asm), hex (.hex) or raw bytes.\n\n"
    "  --arch ARCH                   " ARCH_NAMES "\n"
    "  --hex BYTES                   the code, in memory order\n"
    "  --asm TEXT                    the code, with ';' between instructions\n"
    "  --call                        call it as a function, and run until it returns\n"
    "  --function NAME               call that function of an object or of assembly\n"
    "  --set REGISTER=VALUE          as in o0=2, rax=-1, st0=1.5 or xmm0=u32:1,2,3,4\n"
    "  --memory ADDRESS=HEX          as in 0x20000=01020304 or sp+4=2a000000\n"
    "  --expect REGISTER=VALUE       what a register must hold at the end\n"
    "  --expect-memory ADDRESS=HEX   what memory must hold\n"
    "  --expect-trap NAME            the trap that must end it, or 'any'\n"
    "  --expect-findings NAME,...    the findings that it must raise\n"
    "  --same-as BYTES               a reference that must leave the same state, on many inputs\n"
    "  --ignore REGISTER,...         leave these out of that comparison\n"
    "  --no-findings                 do not look for findings\n"
    "  --engine NAME                 auto (the default), interp, jit or lockstep\n"
    "  --cpu NAME                    the processor model; the default has every feature\n"
    "  --limit N                     stop after N instructions; the default is 10000000\n"
    "  --trace[=FILE]                print each instruction, with the registers that it changed\n"
    "  --json                        print the result as one JSON object\n\n"
    "The status is 0, or 1 for a mismatch, a finding, a trap or the limit, or 2 for bad input.\n";

typedef struct {
    Case c;
    bool as_json, traces, wants_help;
    const char *trace_path;
} Request;

/* Even an error in an earlier option is to come as JSON. The '-' keeps getopt from reordering the arguments. */
static bool wants_json(int argc, char **argv, const struct option *options)
{
    bool is_wanted = false;

    for (int option; (option = getopt_long(argc, argv, "-:", options, NULL)) != -1;)
        is_wanted |= option == 'j';
    optind = 0;
    return is_wanted;
}

static bool read_options(Request *request, int argc, char **argv)
{
    struct option options[KEY_COUNT + 4] = {
        [KEY_COUNT] = {"json", no_argument, NULL, 'j'},
        {"trace", optional_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},
    };

    for (CaseKey key = 0; key < KEY_COUNT; key++)
        options[key] = case_option(key);
    request->as_json = wants_json(argc, argv, options);
    if (request->as_json)
        cli_listen_for_errors(report_print_json_error);
    for (int option; (option = cli_next_option(argc, argv, ":h", options)) != -1;) {
        if (option == '?' || (option >= CASE_OPTIONS && !case_take_option(&request->c, option - CASE_OPTIONS, optarg)))
            return false;
        request->wants_help |= option == 'h';
        request->traces |= option == 't';
        request->trace_path = option == 't' ? optarg : request->trace_path;
    }
    if (argc - optind > 1 ||
        (optind < argc && (case_setting(&request->c, KEY_HEX) || case_setting(&request->c, KEY_ASM))))
        return case_refuse("give one of --hex, --asm and FILE, quoted if it has spaces; see 'tercet exec --help'");
    if (optind < argc && cli_is_no_path(argv[optind])) {
        cli_error("%.300s: %m; code that is in no file goes in --asm or --hex", argv[optind]);
        return false;
    }
    return optind == argc || case_take_option(&request->c, KEY_FILE, argv[optind]);
}

/* One machine follows the other by a step, so the two differ by what that step did. */
static void trace_steps(FILE *out, TcMachine *ahead, TcMachine *behind, uint64_t count)
{
    enum { CHANGES_COLUMN = 56 };
    const TcArch *arch = tc_machine_arch(ahead);
    char text[TC_TEXT_SIZE];
    Line line = {.length = 0};
    RegisterPair pair;

    for (uint64_t pc = 0; count-- && !ferror(out); tc_step(behind)) {
        tc_get(ahead, "pc", &pc);
        line_add(&line, "0x%08" PRIx64 "  %s", pc, tc_disassemble(ahead, pc, text) ? text : "");
        tc_step(ahead);
        for (int i = 0; i < tc_register_count(arch) && !tc_register(arch, i).is_view; i++) {
            if (!differences_read_pair(behind, ahead, i, &pair) || pair.r.kind == TC_REGISTER_PC)
                continue;
            differences_narrow(arch, &pair);
            line_add(&line, "%*s%s=", line.length < CHANGES_COLUMN ? CHANGES_COLUMN - (int)line.length : 1, "",
                     pair.r.name);
            line_add_value(&line, &pair, pair.to, pair.to_empty);
        }
        line_print(&line, out);
    }
}

static bool trace(const Request *request, Stages *stages, const TcStop *stop, char error[CASE_ERROR_SIZE])
{
    FILE *out = request->trace_path ? fopen(request->trace_path, "w") : stderr;

    if (out)
        trace_steps(out, stage_again(stages, STAGE_MAIN, &request->c), stage_again(stages, STAGE_OTHER, &request->c),
                    stop->executed + (stop->trap != NULL));
    return out == stderr || (out && !(ferror(out) | fclose(out))) ||
           fail_with(error, "--trace=%.300s: %m", request->trace_path);
}

static int execute(Request *request)
{
    Case *c = &request->c;
    Stages stages = {0};
    Report report = {0};
    char error[CASE_ERROR_SIZE];
    bool is_good = case_resolve(c, error) && judge(&stages, c, DETAIL_ALL, &report, error) &&
                   (!request->traces || trace(request, &stages, &report.stop, error));

    if (!is_good)
        case_refuse(error);
    else if (request->as_json)
        report_print_json(stdout, c, &report);
    else
        report_print(stdout, c, &report, true);
    report_free(&report);
    stages_free(&stages);
    return !is_good ? STATUS_BAD_INPUT : report.passed ? 0 : STATUS_FAILED;
}

int command_exec(int argc, char **argv)
{
    Request request = {.c.has_options = true};
    int status = read_options(&request, argc, argv) ? 0 : STATUS_BAD_INPUT;

    if (status == 0 && request.wants_help)
        fputs(usage, stdout);
    else if (status == 0)
        status = execute(&request);
    case_free(&request.c);
    return cli_finish(status);
}
