/* `tercet verify`: its options, and the way of a line from a case file to the output. */
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/case_options.h"
#include "cli/case_report.h"
#include "cli/cli.h"
#include "cli/progress.h"
#include "cli/verify_format.h"
#include "decode/arch.h"
#include "decode/number.h"
#include "machine/clock.h"
#include "verify/case_line.h"
#include "verify/judge.h"
#include "verify/stream.h"

static const char usage[] =
    "Usage: tercet verify [OPTION...] [CASES.jsonl...]\n"
    "Runs the cases in the files, or in standard input. Each is a JSON object on a line of its own, whose keys are\n"
    "the options of 'tercet exec':\n\n"
    "  {\"name\": \"add\", \"arch\": \"sparc\", \"hex\": \"90022005\", \"set\": {\"o0\": 2}, \"expect\": {\"o0\": "
    "7}}\n\n"
    "  -j, --jobs N    use N threads; the default is one for each core\n"
    "  --format NAME   text (the default), tap or junit\n"
    "  --shard I/N     run only cases I, I+N, I+2N and so on\n\n"
    "For the cases that lack that key:\n"
    "  --arch ARCH     " ARCH_NAMES "\n"
    "  --cpu NAME      the processor model\n"
    "  --engine NAME   auto (the default), interp, jit or lockstep\n"
    "  --limit N       stop after N instructions\n"
    "  --no-findings   do not look for findings\n\n"
    "The status is 0, or 1 if a case fails, or 2 if a line or a file cannot be read.\n";

enum { MOST_THREADS = 1024 };

typedef struct {
    Case defaults;
    const Format *format;
    FILE *results;
    Totals totals;
    Progress progress;
} Verification;

typedef struct {
    FILE *file; /* opened at the first use */
    char *text;
    size_t size;
} Buffer;

typedef struct {
    Buffer results, messages;
    uint64_t counts[VERDICT_COUNT];
} Batch;

static FILE *buffer_file(Buffer *buffer)
{
    return buffer->file ?: (buffer->file = surely(open_memstream(&buffer->text, &buffer->size)));
}

static void buffer_drain(Buffer *buffer, FILE *out, Progress *progress)
{
    if (!buffer->file)
        return;
    fclose(buffer->file);
    if (buffer->size && progress->is_shown && isatty(fileno(out)))
        progress_hide(progress);
    fwrite(buffer->text, 1, buffer->size, out);
    fflush(out);
    free(buffer->text);
}

static void describe_fault(FILE *out, const FileLine *line, const char *error)
{
    Line text = {.length = 0};

    line_add(&text, line->number ? "%s:%" PRIu64 ": " : "%s: ", line->path, line->number);
    line_add(&text, "%s", error);
    line_print(&text, out);
}

static Verdict try_line(const Verification *v, const FileLine *line, Stages *stages, Case *c, Buffer *details)
{
    Report report = {0};
    char error[CASE_ERROR_SIZE];
    bool is_good = !line->fault && case_read_line(c, line->text, line->length, line->path, error);

    case_add_defaults(c, &v->defaults);
    is_good = is_good && case_resolve(c, error) && judge(stages, c, DETAIL_FAILURES, &report, error);
    if (!is_good) {
        describe_fault(buffer_file(details), line, line->fault ?: error);
    } else if (!report.passed) {
        report_print(buffer_file(details), c, &report, false);
        case_print_command(buffer_file(details), c);
    }
    report_free(&report);
    return !is_good ? VERDICT_BAD : report.passed ? VERDICT_PASSED : VERDICT_FAILED;
}

static void work(void *context, void *record, const FileLine *line, uint64_t ordinal, Stages *stages)
{
    const Verification *v = context;
    Batch *batch = record;
    Case c = {0};
    Buffer details = {0};
    Verdict verdict = try_line(v, line, stages, &c, &details);

    if (details.file)
        fclose(details.file);
    if (verdict == VERDICT_BAD)
        fprintf(buffer_file(&batch->messages), "tercet: %s", details.text);
    v->format->result(buffer_file(&batch->results),
                      &(Result){line, ordinal, case_setting(&c, KEY_NAME), verdict, details.text ?: ""});
    batch->counts[verdict]++;
    free(details.text);
    case_free(&c);
}

static _Noreturn void lose_output(void)
{
    cli_error("the results cannot be written: %s", strerror(errno));
    _exit(STATUS_BAD_INPUT);
}

static void deliver(void *context, void *record, uint64_t bytes_done)
{
    Verification *v = context;
    Batch *batch = record;
    uint64_t *counts = v->totals.counts;

    buffer_drain(&batch->messages, stderr, &v->progress);
    buffer_drain(&batch->results, v->results, &v->progress);
    if (ferror(v->results))
        lose_output();
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        counts[verdict] += batch->counts[verdict];

    uint64_t failures = counts[VERDICT_FAILED] + counts[VERDICT_BAD];

    progress_show(&v->progress, bytes_done, counts[VERDICT_PASSED] + failures, failures);
}

/* 0 if one is a pipe. */
static uint64_t total_size(const StreamJob *job)
{
    uint64_t size = 0;

    for (size_t i = 0; i < job->path_count; i++) {
        struct stat status;

        if (strcmp(job->paths[i], "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(job->paths[i], &status))
            continue;
        if (!S_ISREG(status.st_mode))
            return 0;
        size += status.st_size;
    }
    return size;
}

static void copy_results(FILE *from, FILE *to)
{
    char block[BUFSIZ];

    rewind(from);
    for (size_t size; (size = fread(block, 1, sizeof block, from));)
        fwrite(block, 1, size, to);
    if (ferror(from) | fclose(from))
        lose_output();
}

static int verify(Verification *v, const StreamJob *job)
{
    const Format *format = v->format;

    v->results = format->begins_with_totals ? tmpfile() : stdout;
    if (!v->results)
        lose_output();
    if (!format->begins_with_totals)
        format->begin(stdout, &v->totals);
    fflush(stdout);
    v->progress = progress_start(total_size(job));

    uint64_t seen = stream_run(job);

    progress_hide(&v->progress);
    v->totals.seconds = host_seconds_since(v->progress.started);
    if (format->begins_with_totals) {
        format->begin(stdout, &v->totals);
        copy_results(v->results, stdout);
    }
    format->end(stdout, &v->totals);
    if (fflush(stdout) != 0 || ferror(stdout))
        lose_output();
    if (!seen && !v->totals.counts[VERDICT_BAD])
        cli_error("there are no cases to run");
    return !seen || v->totals.counts[VERDICT_BAD] ? STATUS_BAD_INPUT
           : v->totals.counts[VERDICT_FAILED]     ? STATUS_FAILED
                                                  : 0;
}

/* CI services count their jobs from 0 or from 1, so shard 0 is shard N. */
static bool read_shard(char *text, StreamJob *job)
{
    char *count = strchr(text, '/');

    if (!count)
        return false;
    *count = '\0';

    bool is_good = number_parse(text, &job->shard) && number_parse(count + 1, &job->shard_count);

    *count = '/';
    return is_good && job->shard_count && job->shard <= job->shard_count;
}

static bool take_option(Verification *v, StreamJob *job, int option)
{
    char error[CASE_ERROR_SIZE] = "";
    uint64_t threads = 0;

    if (option >= CASE_OPTIONS)
        return case_take_option(&v->defaults, option - CASE_OPTIONS, optarg);
    if (option == 'j' && (!number_parse(optarg, &threads) || threads < 1 || threads > MOST_THREADS))
        fail_with(error, "-j needs a whole number from 1 to %d, not '%.60s'", MOST_THREADS, optarg);
    else if (option == 'f' && !(v->format = format_named(optarg)))
        fail_with(error, "unknown format '%.60s'; use text, tap or junit", optarg);
    else if (option == 's' && !read_shard(optarg, job))
        fail_with(error, "--shard needs I/N, with I at most N, as in 2/4; not '%.60s'", optarg);
    job->threads = threads ?: job->threads;
    return *error ? case_refuse(error) : option != '?';
}

static unsigned core_count(void)
{
    cpu_set_t cores;

    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
}

int command_verify(int argc, char **argv)
{
    const struct option options[] = {
        {"jobs", required_argument, NULL, 'j'},
        {"format", required_argument, NULL, 'f'},
        {"shard", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},
        case_option(KEY_ARCH),
        case_option(KEY_CPU),
        case_option(KEY_ENGINE),
        case_option(KEY_LIMIT),
        case_option(KEY_NO_FINDINGS),
        {0},
    };
    Verification v = {.defaults.has_options = true, .format = format_named("text")};
    StreamJob job = {(char *[]){"-"}, 1, core_count(), 0, 1, sizeof(Batch), work, deliver, &v};
    char error[CASE_ERROR_SIZE];
    int option, status = STATUS_BAD_INPUT;

    while ((option = cli_next_option(argc, argv, ":hj:", options)) != -1 && option != 'h' &&
           take_option(&v, &job, option))
        ;
    if (optind < argc) {
        job.paths = argv + optind;
        job.path_count = argc - optind;
    }
    if (option == 'h') {
        fputs(usage, stdout);
        status = cli_finish(0);
    } else if (option == -1 && optind == argc && isatty(STDIN_FILENO)) {
        cli_error("verify needs a case file; see 'tercet verify --help'");
    } else if (option == -1 && (case_resolve_run(&v.defaults, error) || case_refuse(error))) {
        status = verify(&v, &job);
    }
    case_free(&v.defaults);
    return status;
}
