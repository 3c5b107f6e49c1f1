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
    bool is_judged;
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

static bool expects_anything(const Case *c)
{
    for (CaseKey key = KEY_EXPECT; key < KEY_COUNT; key++)
        if (case_setting(c, key))
            return true;
    return false;
}

static bool judge_once(JudgedCase *judged)
{
    char error[CASE_ERROR_SIZE];

    if (!judged->is_judged)
        judged->is_judged = judge(&judged->stages, judged->c, DETAIL_FAILURES, &judged->report, error);
    return judged->is_judged || case_refuse(error);
}

static void print_verdict(void *context, FILE *out)
{
    JudgedCase *judged = context;

    if (!judge_once(judged) || (judged->report.passed && !expects_anything(judged->c)))
        return;
    fputs(judged->report.passed ? "The case passes.\n" : "The case fails:\n", out);
    if (!judged->report.passed)
        report_print(out, judged->c, &judged->report, false);
}

bool debuggee_of_case(Case *c, Debuggee *debuggee)
{
    static JudgedCase judged;
    char error[CASE_ERROR_SIZE];

    judged.c = c;
    if (!case_resolve(c, error))
        return case_refuse(error);
    if (case_setting(c, KEY_SAME_AS) && !judge_once(&judged)) /* which chooses its input */
        return false;
    *debuggee = (Debuggee){.start = start_snippet,
                           .add_labels = add_labels,
                           .on_end = print_verdict,
                           .context = &judged,
                           .code = {TC_SNIPPET_ADDRESS, TC_SNIPPET_ADDRESS + c->program.code_size}};
    return true;
}
