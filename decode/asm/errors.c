/* The assembler's messages. */
#include "decode/asm/job.h"
#include "decode/basics.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum { SHOWN_LENGTH = 40 };

_Noreturn void give_up_for_memory(Job *job)
{
    longjmp(job->give_up, 1);
}

bool errors_are_full(const Job *job)
{
    return job->errors.size >= TC_ASSEMBLY_ERROR_LIMIT * sizeof(TcAssemblyError);
}

bool asm_error(Asm *as, const char *at, const char *format, ...)
{
    Job *job = job_of(as);
    va_list arguments;

    if (!as->failed && !errors_are_full(job)) {
        TcAssemblyError *error = buffer_append(job, &job->errors, sizeof *error);

        error->offset = at ? at - job->text : 0;
        va_start(arguments, format);
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
        for (char *c = error->message; *c; c++)
            if (*c < ' ' || *c > '~')
                *c = '?';
    }
    as->failed = true;
    return false;
}

bool asm_expected(Asm *as, const char *what)
{
    if (as->failed)
        return false;
    if (!*as->at)
        return asm_error(as, as->at, "expected %s before the end of the statement", what);
    if (*as->at & 0x80)
        return asm_error(as, as->at, "expected %s, not a character outside ASCII", what);

    size_t length = strchr("%#.", *as->at) ? 1 + asm_word_at(as->at + 1).length : MAX(asm_word_at(as->at).length, 1);
    return asm_error(as, as->at, "expected %s, not '%.*s'", what, (int)MIN(length, SHOWN_LENGTH), as->at);
}

bool asm_unknown(Asm *as, AsmWord word, const char *what, Nearest *nearest)
{
    return asm_error(as, word.text, "unknown %s '%.*s'%s", what, (int)MIN(word.length, SHOWN_LENGTH), word.text,
                     nearest_hint(nearest));
}

bool asm_unknown_instruction(Asm *as, AsmWord word, Nearest *nearest)
{
    const Job *job = job_of(as);
    const char *before = job->given + (word.text - job->text);

    as->at = word.text;
    if (word.length == 0)
        return asm_expected(as, "an instruction");
    if (asm_word_is(word, "unknown"))
        return asm_error(as, word.text,
                         "'unknown' stands for bytes; keep the listing's columns, or write them as data");
    while (before > job->given && (before[-1] == ' ' || before[-1] == '\t'))
        before--;
    if (before - 1 > job->given && before[-1] == ';' && strchr(" \t\n", before[-2]))
        return asm_error(as, word.text,
                         "unknown instruction '%.*s'; ';' separates statements, and '%c' starts a comment",
                         (int)MIN(word.length, SHOWN_LENGTH), word.text, job->back_end->comment);
    return asm_unknown(as, word, "instruction", nearest);
}

int64_t asm_in_range(Asm *as, AsmValue value, int64_t min, int64_t max, const char *what)
{
    if (!value.known || (value.number >= min && value.number <= max))
        return value.number;
    asm_error(as, value.at, "%s %" PRId64 " does not fit; the range is %" PRId64 " to %" PRId64, what, value.number,
              min, max);
    return 0;
}

static int compare_offsets(const void *left, const void *right)
{
    const TcAssemblyError *a = left;
    const TcAssemblyError *b = right;

    return three_way(a->offset, b->offset);
}

void locate_errors(Job *job)
{
    const char *text = job->given;
    TcAssemblyError *errors = (TcAssemblyError *)job->errors.bytes;
    size_t count = job->errors.size / sizeof *errors, length = job->end - job->text;
    size_t offset = job->start - job->text, line_start = offset;
    unsigned line = 1;

    qsort(errors, count, sizeof *errors, compare_offsets);
    for (TcAssemblyError *error = errors; error < errors + count; error++) {
        for (; offset < error->offset; offset++) {
            if (text[offset] == '\n' || (text[offset] == '\r' && (offset + 1 == length || text[offset + 1] != '\n'))) {
                line++;
                line_start = offset + 1;
            }
        }
        error->line = line;
        error->column = offset - line_start + 1;
    }
}
