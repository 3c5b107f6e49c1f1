/* Text that may come from a guest, and must stay text. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

/* The length of the first UTF-8 character; 0 for a control, or for what is no character in XML or JSON. */
size_t text_printable_length(const char *text);

/* As fprintf, but controls and broken UTF-8 become escapes, except for a newline that ends the format. */
__attribute__((format(printf, 2, 3))) int text_print(FILE *out, const char *format, ...);
__attribute__((format(printf, 2, 0))) int text_vprint(FILE *out, const char *format, va_list arguments);
