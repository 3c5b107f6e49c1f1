#include "verify/line_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "decode/basics.h"
#include "verify/support.h"

enum { BLOCK = 64 << 10 };

LineReader line_reader_open(char *const *paths, size_t count)
{
    /* Only a long line touches more than the start of the buffer. */
    return (LineReader){.paths = paths, .path_count = count, .buffer = surely(malloc(LINE_LIMIT + BLOCK))};
}

static void close_file(LineReader *reader)
{
    if (reader->path && strcmp(reader->path, "-") != 0)
        close(reader->file);
    reader->path = NULL;
}

void line_reader_close(LineReader *reader)
{
    close_file(reader);
    free(reader->buffer);
}

static bool give_up_file(LineReader *reader, const char *fault, FileLine *line)
{
    *line = (FileLine){.path = reader->path, .fault = fault};
    close_file(reader);
    return true;
}

static void open_next(LineReader *reader)
{
    const char *path = *reader->paths;

    *reader = (LineReader){.paths = reader->paths + 1,
                           .path_count = reader->path_count - 1,
                           .path = path,
                           .file = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC),
                           .bytes_done = reader->bytes_done,
                           .buffer = reader->buffer};
}

static bool read_more(LineReader *reader)
{
    size_t kept = reader->is_skipping ? 0 : reader->end - reader->start;

    if (reader->start)
        memmove(reader->buffer, reader->buffer + reader->start, kept);
    reader->bytes_done += reader->end - reader->start - kept;

    ssize_t got = TEMP_FAILURE_RETRY(read(reader->file, reader->buffer + kept, BLOCK));

    reader->start = 0;
    reader->searched = kept;
    reader->end = kept + (got > 0 ? got : 0);
    reader->at_end = got == 0;
    return got >= 0;
}

static bool starts_with(const FileLine *line, const char *mark)
{
    return line->length >= strlen(mark) && memcmp(line->text, mark, strlen(mark)) == 0;
}

/* Takes the text up to `end`, and returns whether it is a line to give. Files that were joined have several marks. */
static bool take_line(LineReader *reader, size_t end, FileLine *line)
{
    bool was_skipping = reader->is_skipping;
    size_t next = end + (end < reader->end), blanks = 0;

    *line = (FileLine){reader->path, reader->number += !was_skipping, reader->buffer + reader->start,
                       end - reader->start, NULL};
    reader->bytes_done += next - reader->start;
    reader->start = reader->searched = next;
    reader->is_skipping = end == reader->end;
    if (was_skipping)
        return false;
    if (line->length > LINE_LIMIT) {
        *line = (FileLine){line->path, line->number, .fault = "the line is longer than the limit of 16 MiB"};
        return true;
    }
    if (line->number == 1 && (starts_with(line, "\xff\xfe") || starts_with(line, "\xfe\xff")))
        return give_up_file(reader, "the file is UTF-16; save it as UTF-8", line);
    if (starts_with(line, BYTE_ORDER_MARK)) {
        line->text += strlen(BYTE_ORDER_MARK);
        line->length -= strlen(BYTE_ORDER_MARK);
    }
    while (blanks < line->length &&
           (line->text[blanks] == ' ' || line->text[blanks] == '\t' || line->text[blanks] == '\r'))
        blanks++;
    return blanks < line->length;
}

bool line_reader_next(LineReader *reader, bool may_wait, FileLine *line)
{
    for (;;) {
        if (!reader->path) {
            if (!reader->path_count || !may_wait)
                return false;
            open_next(reader);
            if (reader->file < 0)
                return give_up_file(reader, strerrordesc_np(errno), line);
        }

        const char *newline = memchr(reader->buffer + reader->searched, '\n', reader->end - reader->searched);
        size_t waiting = reader->end - reader->start;

        if (newline || waiting > LINE_LIMIT || (reader->at_end && waiting)) {
            if (take_line(reader, newline ? (size_t)(newline - reader->buffer) : reader->end, line))
                return true;
        } else if (reader->at_end) {
            close_file(reader);
        } else if (!may_wait) {
            return false;
        } else if (!read_more(reader)) {
            return give_up_file(reader, strerrordesc_np(errno), line);
        }
    }
}
