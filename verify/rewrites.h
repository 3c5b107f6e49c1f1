/* Bounds a run by its stores into its own code, each of which costs as much as a thousand instructions. */
#pragma once

#include "verify/case.h"

enum { REWRITE_COST = 1000 };

typedef struct {
    TcMachine *machine;
    TcHook *hook;
    uint64_t count, most; /* in the last run */
} Rewrites;

void rewrites_watch(Rewrites *rewrites, TcMachine *machine, const Program *program);
/* Also takes one that is all zeros. */
void rewrites_unwatch(Rewrites *rewrites);
/* As tc_run, but TC_STOP_LIMIT also comes in place of a store past the `most`. */
TcStop rewrites_run(Rewrites *rewrites, uint64_t limit, uint64_t most);
