/* Reads the lines of several files in turn, and leaves out the blank ones. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LINE_LIMIT = 16 << 20 }; /* in bytes */

typedef struct {
    const char *path; /* "-" is standard input */
    uint64_t number;  /* from 1; 0 for a fault of the whole file */
    const char *text;
    size_t length;
    const char *fault; /* if set, why there is no text */
} FileLine;

typedef struct {
    char *const *paths;
    size_t path_count;
    const char *path; /* of the open file, or NULL */
    int file;
    bool at_end, is_skipping;
    uint64_t number, bytes_done;
    char *buffer;
    size_t start, searched, end;
} LineReader;

LineReader line_reader_open(char *const *paths, size_t count);
void line_reader_close(LineReader *reader);
/* The text lasts until the next call. Returns false at the end or, unless it `may_wait`, if it would have to read. */
bool line_reader_next(LineReader *reader, bool may_wait, FileLine *line);
