/* What a case did, for people and for programs. */
#pragma once

#include <stdio.h>

#include "cli/line.h"
#include "verify/report.h"

/* Says why it failed or, with `is_full`, also how it stopped, what it changed and what findings it had as expected. */
void report_print(FILE *out, const Case *c, const Report *report, bool is_full);
void report_print_json(FILE *out, const Case *c, const Report *report);
/* For cli_listen_for_errors. It goes to standard output. */
void report_print_json_error(const char *message, size_t length);

/* Appends a value as `set` takes it. */
void line_add_value(Line *line, const RegisterPair *pair, const uint8_t *bytes, bool is_empty);
