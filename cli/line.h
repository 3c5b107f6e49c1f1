/* Lines of output, in which any text stays text. */
#pragma once

#include <limits.h>

#include "cpu/cpu.h"
#include "decode/text.h"
#include "system/locator.h"

/* A line of output. Each is written at once, so that those of different threads and processes do not mix. */
typedef struct {
    char text[PIPE_BUF];
    size_t length;
} Line;

/* Appends what fits. Control characters and broken UTF-8, which may come from the guest, become escapes. */
__attribute__((format(printf, 2, 3))) void line_add(Line *line, const char *format, ...);
__attribute__((format(printf, 2, 0))) void line_vadd(Line *line, const char *format, va_list arguments);
/* As in "main+0x10", "libc.so.6+0x1234" or, for an address that has no name, "0x10000". */
void line_add_place(Line *line, Place place, uint64_t address);
/* Appends "name=0x..." for a register's value, which is in the host's byte order. */
void line_add_register(Line *line, const GuestRegister *description, const uint8_t *value, bool padded);
/* These write the line and empty it. The first bypasses stdio, whose locks and buffers would not survive a guest's fork
 * and exec, and leaves the cause of a failure in errno. */
bool line_write(Line *line, int file);
void line_print(Line *line, FILE *out);

enum { MOST_REGISTER_BYTES = 64 };
