/* Whole files, in and out. Failures leave their cause in errno. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* As in ".hex", in any letter case. */
bool file_has_suffix(const char *path, const char *suffix);

/* Reads to the end, or to one byte past `most`, or a little past a zero byte in what should be text. Returns the bytes
 * and a zero after them, to be freed, or NULL. */
char *file_read(FILE *file, size_t most, bool is_text, size_t *size);

/* A failure leaves an earlier file as it was, and no part of a new one. "-" is standard output. */
bool file_write(const char *path, const void *bytes, size_t size);
