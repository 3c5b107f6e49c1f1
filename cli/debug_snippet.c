/* A case, for the debugger. */
#include "cli/debug_snippet.h"

#include "cli/case_options.h"
#include "cli/case_report.h"
#include "debugger/targets/snippet.h"
#include "verify/judge.h"

typedef struct {
    Case *c;
    Stages stages;
    Report report;
} JudgedCase;

static Target *start_snippet(void *context, bool checks, char error[CONSOLE_ERROR_SIZE])
{
    Case *c = ((JudgedCase *)context)->c;

    c->has_findings |= checks;
    return snippet_target_create(c, error);
}

static void add_labels(void *context, Symbols *symbols)
{
    const Program *program = &((JudgedCase *)context)->c->program;

    for (const Symbol *symbol = program->symbols; symbol < program->symbols + program->symbol_count; symbol++)
        symbols_add_label(symbols, symbol->name, symbol->address, 0);
}

static void print_verdict(void *context, FILE *out)
{
    const JudgedCase *judged = context;

    fputs(judged->report.passed ? "The case passes.\n" : "The case fails:\n", out);
    if (!judged->report.passed)
        report_print(out, judged->c, &judged->report, false);
}

/* A case that expects anything is judged first, since `same_as` then chooses its input. */
bool debuggee_of_case(Case *c, Debuggee *debuggee)
{
    static JudgedCase judged;
    char error[CASE_ERROR_SIZE];
    bool expects = false;

    for (CaseKey key = KEY_EXPECT; key < KEY_COUNT; key++)
        expects |= case_setting(c, key) != NULL;
    judged.c = c;
    if (!case_resolve(c, error) || (expects && !judge(&judged.stages, c, DETAIL_FAILURES, &judged.report, error)))
        return case_refuse(error);
    *debuggee = (Debuggee){.start = start_snippet,
                           .add_labels = add_labels,
                           .on_end = expects ? print_verdict : NULL,
                           .context = &judged,
                           .code = {TC_SNIPPET_ADDRESS, TC_SNIPPET_ADDRESS + c->program.code_size}};
    return true;
}
