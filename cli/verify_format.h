/* The forms in which `tercet verify` gives its results. */
#pragma once

#include <stdio.h>

#include "verify/line_reader.h"

typedef enum { VERDICT_PASSED, VERDICT_FAILED, VERDICT_BAD, VERDICT_COUNT } Verdict;

typedef struct {
    const FileLine *line;
    uint64_t ordinal;
    const char *name; /* or NULL */
    Verdict verdict;
    const char *details; /* whole lines of printable text, unless it passed */
} Result;

typedef struct {
    uint64_t counts[VERDICT_COUNT];
    double seconds;
} Totals;

typedef struct {
    const char *name;
    bool begins_with_totals; /* so the results wait in a temporary file */
    void (*begin)(FILE *out, const Totals *totals);
    void (*result)(FILE *out, const Result *result);
    void (*end)(FILE *out, const Totals *totals);
} Format;

/* NULL if there is none. */
const Format *format_named(const char *name);
