/* The lines of `tercet disasm` as input. Its branches name addresses, so each line must keep its own. */
#include "decode/asm/job.h"
#include "decode/basics.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_LISTED_BYTES = 16 };

typedef struct {
    uint64_t address;
    AsmWord hex; /* the first group of digits */
    const char *statement;
} Columns;

static const char *skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

/* The hex digits at `at`, if `next` or a blank follows them. */
static size_t count_digits(const char *at, char next)
{
    size_t count = 0;

    while (digit_value(at[count]) < 16)
        count++;
    return (next ? at[count] == next : skip_blanks(at + count) > at + count) ? count : 0;
}

static bool read_columns(const Job *job, const char *line, Columns *columns)
{
    const char *address = skip_blanks(line);
    size_t digits = count_digits(address, ':');
    size_t group = job->as.arch->unit == 1 ? 2 : 8;

    if (digits == 0 || digits > 16)
        return false;

    const char *hex = skip_blanks(address + digits + 1);
    size_t length = count_digits(hex, 0);
    const char *at = skip_blanks(hex + length);
    if (length == 0 || (length % group != 0 && !(length == 2 && asm_word_is(asm_word_at(at), ".byte"))))
        return false;
    /* The one mnemonic that could be taken for bytes, after a label such as "1:". */
    if (asm_word_is((AsmWord){hex, length}, "fadd"))
        return false;
    while (group == 8 && (digits = count_digits(at, 0)) > 0 && digits % group == 0)
        at = skip_blanks(at + digits);
    *columns = (Columns){strtoull(address, NULL, 16), {hex, length}, at};
    return true;
}

bool is_listed_line(const Job *job, const char *line)
{
    return read_columns(job, line, &(Columns){0});
}

static char *next_line(char *at)
{
    at += strcspn(at, "\r\n");
    return at + strspn(at, "\r\n");
}

char *take_listing_heading(Job *job, char *line)
{
    if ((uint8_t)*line <= ' ' || *line == job->back_end->comment)
        return NULL;

    char *next = next_line(line);
    size_t length = strcspn(line, "\r\n");
    Columns columns;
    if ((after_prefix(line, "section ") || after_prefix(line, "segment ")) &&
        (is_listed_line(job, next) || is_listed_line(job, next_line(next)))) {
        job->at_listed_section = true;
        return next;
    }
    if (line[length - 1] != ':' || !read_columns(job, next, &columns) || is_listed_line(job, line))
        return NULL;

    /* A program's symbols need not be distinct, nor fit to be labels. */
    AsmWord name = asm_word_at(line);
    if (name.length + 1 != length)
        return memchr(line, ' ', length) || memchr(line, '\t', length) ? NULL : next;
    if (!job->back_end->print)
        return NULL;
    job->provisional = false;
    define_symbol(job, name, line, (AsmValue){(int64_t)columns.address, NULL, true, 1}, true);
    return next;
}

static void go_to(Job *job, uint64_t address, bool starts_section)
{
    Asm *as = &job->as;
    uint64_t here = asm_address(as);

    if (job->out->size == 0 && job->section == SECTION_CODE) {
        job->origin = job->base = address;
    } else if (address >= here && starts_section) {
        emit_zeros(job, address - here);
    } else if (address >= here) {
        emit_padding(job, address - here);
    } else {
        /* Each section of an object file starts at 0. */
        if (!starts_section)
            asm_error(as, as->at,
                      "the code before this line ends at %#" PRIx64 ", past its address; a listing cannot grow, as "
                      "its branches name addresses",
                      here);
        job->base -= here - address;
    }
    if (address_is_final(job))
        job->first_base = job->base;
}

/* Text does not tell every encoding from every other. A line that is as it was printed keeps its bytes. */
static bool emit_if_unchanged(Job *job, const Columns *columns)
{
    uint8_t bytes[MAX_LISTED_BYTES];
    size_t size = columns->hex.length / 2;
    char text[ASM_PRINT_SIZE];

    if (size > sizeof bytes)
        return false;
    for (size_t i = 0; i < size; i++)
        bytes[i] = digit_value(columns->hex.text[2 * i]) << 4 | digit_value(columns->hex.text[2 * i + 1]);
    if (!job->back_end->print(job->as.arch, bytes, size, columns->address, text))
        return false;

    size_t length = strlen(text);
    if (strncmp(columns->statement, text, length) != 0 || *skip_blanks(columns->statement + length))
        return false;
    asm_emit(&job->as, bytes, size);
    return true;
}

bool take_listing_columns(Job *job, bool starts_section)
{
    Columns columns;

    if (!read_columns(job, job->as.at, &columns))
        return false;
    if (job->back_end->print)
        go_to(job, columns.address, starts_section);
    job->as.at = columns.statement;
    if (!*job->as.at && job->back_end->print)
        asm_expected(&job->as, "an instruction");
    return job->back_end->print && emit_if_unchanged(job, &columns);
}
