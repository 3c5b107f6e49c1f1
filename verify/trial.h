/* One run of a case's code beside its reference, from the same input. */
#pragma once

#include "verify/inputs.h"
#include "verify/report.h"
#include "verify/rewrites.h"
#include "verify/stage.h"

/* A register, or a piece of memory, that is part of the input. */
typedef struct {
    int number; /* -1 for memory */
    unsigned word_bits;
    uint64_t address;
    size_t size;
    uint8_t *bytes;
    bool is_used;   /* false for a page that the last run did not touch */
    bool is_needed; /* even if it is 0, since the register is otherwise empty or unset */
} Cell;

enum { MOST_PAGES = 8, PAGE_CELLS = 2 * MOST_PAGES };

typedef struct {
    const Case *c;
    TcMachine *reference, *own;
    TcSnapshot *reference_start, *own_start;
    TcHook *hooks[2];
    Rewrites reference_rewrites, own_rewrites;
    Inputs inputs;
    Cell *cells;                           /* the registers, the stack, and then the pages that pointers have led to */
    size_t fixed_count, kept_count, count; /* pages that are not kept last for one run */
    int *compared;                         /* registers */
    size_t compared_count;
    uint8_t *start; /* the reference's value of each of those, at the start of a call */
    bool is_shrinking, touches_code, has_literals, lacks_pages;
    TcStop stop;   /* the reference's */
    uint64_t cost; /* of both runs, in instructions */
    Differences differences;
} Trial;

typedef enum {
    TRIAL_VOID, /* the input is not one that the reference can work on */
    TRIAL_SAME,
    TRIAL_DIFFERS,
} TrialResult;

/* `trial` starts zeroed. Whatever the result, the caller ends with trial_close. */
bool trial_open(Trial *trial, Stages *stages, const Case *c, char error[CASE_ERROR_SIZE]);
void trial_close(Trial *trial);
void trial_choose_input(Trial *trial, unsigned number);
/* Keeps the pages of the last run. From now on, any other page holds zeros. */
void trial_keep_input(Trial *trial);
/* Copies into a cell whatever part of it the case sets. */
void trial_settle_cell(const Trial *trial, Cell *cell);
/* Leaves in Trial.differences what the reference has, as `from`, where the other does not. */
TrialResult trial_run(Trial *trial);
