/* Characters and strings, as GDB prints them. */
#include <inttypes.h>
#include <sys/param.h>

#include "debugger/expression/datum.h"
#include "decode/text.h"

void print_character(FILE *out, unsigned code, char quote)
{
    static const char codes[] = "\a\b\f\n\r\t\v", letters[] = "abfnrtv";
    const char *control = code && code < ' ' ? strchr(codes, (int)code) : NULL;

    if (control)
        fprintf(out, "\\%c", letters[control - codes]);
    else if (code == '\\' || code == (unsigned)quote)
        fprintf(out, "\\%c", code);
    else
        fprintf(out, code > 0777 ? "\\x%x" : code < ' ' || code > '~' ? "\\%03o" : "%c", code);
}

/* Returns how many bytes the first character has. */
static size_t print_first(FILE *out, const uint8_t *text, size_t length)
{
    char first[5] = "";
    size_t size = text_printable_length(memcpy(first, text, MIN(length, 4)));

    if (size > 1)
        fwrite(text, 1, size, out);
    else
        print_character(out, *text, '"');
    return size ?: 1;
}

void print_characters(FILE *out, const uint8_t *text, size_t length)
{
    bool is_quoted = false;
    size_t done = 0;

    for (size_t run; done < length && done < MOST_ELEMENTS; done += run) {
        for (run = 1; done + run < length && text[done + run] == text[done];)
            run++;
        if (run > MOST_REPEATS) {
            fputs(is_quoted ? "\", '" : done ? ", '" : "'", out);
            print_character(out, text[done], '\'');
            fprintf(out, "' <repeats %zu times>", run);
        } else {
            fputs(is_quoted ? "" : done ? ", \"" : "\"", out);
            for (size_t i = 1; i < run; i++)
                print_character(out, text[done], '"');
            run += print_first(out, text + done + run - 1, length - done - run + 1) - 1;
        }
        is_quoted = run <= MOST_REPEATS || text[done + run - 1] != text[done];
    }
    fputs(!length ? "\"\"" : is_quoted ? "\"" : "", out);
    fputs(done < length ? "..." : "", out);
}

static void print_wide(FILE *out, const uint64_t *codes, size_t length, unsigned width)
{
    fputs(width == 2 ? "u\"" : "U\"", out);
    for (size_t i = 0; i < length; i++)
        print_character(out, (unsigned)codes[i], '"');
    fputc('"', out);
}

size_t print_string_at(Evaluator *e, uint64_t address, unsigned width, FILE *out)
{
    uint64_t codes[MOST_ELEMENTS + 1];
    uint8_t text[MOST_ELEMENTS];
    size_t length = 0;
    bool is_readable;

    while ((is_readable =
                e->subject.read && subject_read_number(&e->subject, address + length * width, width, &codes[length])) &&
           codes[length] && length < MOST_ELEMENTS) {
        text[length] = (uint8_t)codes[length];
        length++;
    }
    if (width > 1)
        print_wide(out, codes, length, width);
    else if (length || is_readable)
        print_characters(out, text, length);
    if (!is_readable)
        fprintf(out, "<error: Cannot access memory at address 0x%" PRIx64 ">", address + length * width);
    else if (codes[length])
        fputs("...", out);
    return (length + (is_readable && !codes[length])) * width;
}
