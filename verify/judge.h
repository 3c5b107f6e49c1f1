/* Runs a case and says whether it did what was expected. */
#pragma once

#include "verify/report.h"
#include "verify/stage.h"

typedef enum {
    DETAIL_FAILURES, /* a case that passes gets no more than its verdict */
    DETAIL_ALL,      /* every case is described, and so is what it changed */
} Detail;

/* Returns false for bad input. With `same_as`, the case becomes that of one input, so that it can be run again. */
bool judge(Stages *stages, Case *c, Detail detail, Report *report, char error[CASE_ERROR_SIZE]);
/* Tells the checks what the case looks at, on a machine that has just been entered. */
void judge_declare_results(TcMachine *machine, const Case *c);
