#include "cli/verify_format.h"

#include <inttypes.h>
#include <string.h>

#include "cli/line.h"
#include "decode/basics.h"

static uint64_t total_of(const Totals *totals)
{
    return totals->counts[VERDICT_PASSED] + totals->counts[VERDICT_FAILED] + totals->counts[VERDICT_BAD];
}

typedef void Escape(FILE *out, const char *text, size_t length);

static void as_it_is(FILE *out, const char *text, size_t length)
{
    fwrite(text, 1, length, out);
}

/* A line number of 0 is left out. */
static void print_text(FILE *out, const char *text, uint64_t number, Escape *escape)
{
    Line line;

    line.length = 0;
    line_add(&line, number ? "%s:%" PRIu64 : "%s", text, number);
    escape(out, line.text, line.length);
}

static void print_place(FILE *out, const Result *result, Escape *escape)
{
    print_text(out, result->line->path, result->line->number, escape);
}

static void print_name(FILE *out, const Result *result, Escape *escape)
{
    if (result->name)
        print_text(out, result->name, 0, escape);
    else
        print_place(out, result, escape);
}

static void print_indented(FILE *out, const char *margin, const char *text)
{
    for (size_t length; *text; text += length) {
        length = strcspn(text, "\n") + 1;
        fputs(margin, out);
        fwrite(text, 1, length, out);
    }
}

static void text_begin(FILE *out, const Totals *totals)
{
    (void)out, (void)totals;
}

/* A bad line has had its message already. */
static void text_result(FILE *out, const Result *result)
{
    if (result->verdict != VERDICT_FAILED)
        return;
    fputs("FAIL ", out);
    print_place(out, result, as_it_is);
    if (result->name) {
        fputs(": ", out);
        print_name(out, result, as_it_is);
    }
    fputc('\n', out);
    print_indented(out, "  ", result->details);
}

static void text_end(FILE *out, const Totals *totals)
{
    const uint64_t *counts = totals->counts;

    fprintf(out, "%" PRIu64 " passed, %" PRIu64 " failed", counts[VERDICT_PASSED], counts[VERDICT_FAILED]);
    if (counts[VERDICT_BAD])
        fprintf(out, ", %" PRIu64 " could not be read", counts[VERDICT_BAD]);
    fputc('\n', out);
}

/* A bare # would start a directive, such as SKIP. */
static void tap_escape(FILE *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '#' || text[i] == '\\')
            fputc_unlocked('\\', out);
        fputc_unlocked(text[i], out);
    }
}

static void tap_begin(FILE *out, const Totals *totals)
{
    (void)totals;
    fputs("TAP version 13\n", out);
}

static void tap_result(FILE *out, const Result *result)
{
    fprintf(out, "%sok %" PRIu64 " - ", result->verdict == VERDICT_PASSED ? "" : "not ", result->ordinal);
    print_name(out, result, tap_escape);
    fputc('\n', out);
    if (result->verdict == VERDICT_FAILED) {
        fputs("# ", out);
        print_place(out, result, as_it_is);
        fputc('\n', out);
    }
    print_indented(out, "# ", result->details);
}

static void tap_end(FILE *out, const Totals *totals)
{
    fprintf(out, "1..%" PRIu64 "\n", total_of(totals));
}

static void xml_escape(FILE *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        switch (text[i]) {
        case '&': fputs("&amp;", out); break;
        case '<': fputs("&lt;", out); break;
        case '>': fputs("&gt;", out); break;
        case '"': fputs("&quot;", out); break;
        default: fputc_unlocked(text[i], out);
        }
    }
}

static void junit_begin(FILE *out, const Totals *totals)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
    for (int depth = 0; depth < 2; depth++)
        fprintf(out,
                "<%s name=\"tercet verify\" tests=\"%" PRIu64 "\" failures=\"%" PRIu64 "\" errors=\"%" PRIu64
                "\" time=\"%.3f\">\n",
                depth ? "testsuite" : "testsuites", total_of(totals), totals->counts[VERDICT_FAILED],
                totals->counts[VERDICT_BAD], totals->seconds);
}

static void junit_result(FILE *out, const Result *result)
{
    const char *element = result->verdict == VERDICT_FAILED ? "failure" : "error";

    fputs("<testcase name=\"", out);
    print_name(out, result, xml_escape);
    fputs("\" classname=\"", out);
    print_text(out, result->line->path, 0, xml_escape);
    fprintf(out, "\" line=\"%" PRIu64 "\"", result->line->number);
    if (result->verdict == VERDICT_PASSED) {
        fputs("/>\n", out);
        return;
    }
    fprintf(out, "><%s message=\"", element);
    xml_escape(out, result->details, strcspn(result->details, "\n"));
    fputs("\">", out);
    xml_escape(out, result->details, strlen(result->details));
    fprintf(out, "</%s></testcase>\n", element);
}

static void junit_end(FILE *out, const Totals *totals)
{
    (void)totals;
    fputs("</testsuite>\n</testsuites>\n", out);
}

const Format *format_named(const char *name)
{
    static const Format formats[] = {
        {"text", false, text_begin, text_result, text_end},
        {"tap", false, tap_begin, tap_result, tap_end},
        {"junit", true, junit_begin, junit_result, junit_end},
    };

    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(name, formats[i].name) == 0)
            return &formats[i];
    return NULL;
}
