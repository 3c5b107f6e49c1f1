/* A case as options, in both directions. */
#pragma once

#include <getopt.h>
#include <stdio.h>

#include "verify/case.h"

/* getopt_long gives this plus the key. */
enum { CASE_OPTIONS = 512 };

struct option case_option(CaseKey key);
/* These two return false once they have reported what is wrong. */
bool case_take_option(Case *c, CaseKey key, const char *argument);
bool case_refuse(const char *error);

/* Writes the `tercet debug` command for a case, on one line and quoted for the shell. */
void case_print_command(FILE *out, const Case *c);
