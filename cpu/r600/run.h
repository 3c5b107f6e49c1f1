/* A run is a stretch of a planned kernel. It goes on through clauses, and takes in the direct loads and stores. */
#pragma once

#include "cpu/r600/direct.h"

enum { RUN_STEPS = BLOCK_MAX_INSTRUCTIONS, RUN_OPERATIONS = 56 };

typedef struct {
    Stretch s;
    const R600Step *first, *end;
    bool is_called; /* C has done the first step's access, if it has one; all others are direct */
} Run;

/* Whether it has less to do if all lanes are known to run. */
bool run_needs_mask(const Run *run);
/* 1 if a direct access would leave its window. It changes nothing. */
IrRef run_misses(Run *run);
/* Fills in the lanes of the first step's regular sources, for C to read. */
void run_widen_sources(Run *run);
/* Does all that the steps do to rows and memory. Gives the lanes that pass the last one's test, if it has one. */
IrRef run_compute(Run *run);
