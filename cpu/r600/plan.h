/* A plan says what a kernel needs of each row at each instruction, so that it can run with less than its whole state.
 * Only its results and its faults are exact: nothing may look at its registers.
 *
 * Most of a kernel's work is on addresses and counters, whose lanes are equal or evenly spaced within each slice. Such
 * a row is regular, and is kept as its firsts: one vector, with the first lane of each of the eight slices. */
#pragma once

#include "cpu/r600/r600.h"

typedef struct {
    const uint8_t *code;
    size_t size;
    const R600Chip *chip;
    bool has_barriers;        /* as r600_prepare will be told */
    bool has_regular_ids;     /* no slice spans two rows of a work-group */
    const uint8_t *arguments; /* as r600_adopt will get them, or NULL for a plan that suits any */
} R600Kernel;

/* Returns NULL if the kernel has what LLVM does not emit for plain code, if it would take long to analyse, or when
 * memory runs out. The result is for free(). */
R600Plan *r600_plan(const R600Kernel *kernel);
/* A stride that comes from an argument, such as the length of a matrix's rows, is part of the plan. */
bool r600_plan_suits(const R600Plan *plan, const uint8_t arguments[R600_ARGUMENTS_SIZE]);
