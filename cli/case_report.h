/* What a case did, for people and for programs. */
#pragma once

#include <stdio.h>

#include "cli/line.h"
#include "verify/report.h"

/* Says why it failed or, with `is_full`, also how it stopped, what it changed and what findings it had as expected. */
void report_print(FILE *out, const Case *c, const Report *report, bool is_full);
void report_print_json(FILE *out, const Case *c, const Report *report);
/* Bad input, as JSON. */
void report_print_json_error(FILE *out, const char *error);

/* Appends a value as `set` takes it. */
void line_add_value(Line *line, const RegisterPair *pair, const uint8_t *bytes, bool is_empty);
