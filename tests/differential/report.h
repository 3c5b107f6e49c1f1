/* A test and its differences, as text. */
#pragma once

#include "tests/differential/latitude.h"

void report_program(const Program *program);
/* Prints the inputs that the program names, and then each field that differs. */
void report_outcome(const Outcome *outcome, const char *wanted_by, const char *got_by);
void report_bytes(uint64_t address, const uint8_t *want, const uint8_t *got, size_t size, const char *wanted_by,
                  const char *got_by);
