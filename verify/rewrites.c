#include "verify/rewrites.h"

#include <sys/param.h>

#include "decode/basics.h"

static void count_store(TcMachine *machine, const TcAccess *access, void *context)
{
    Rewrites *rewrites = context;

    (void)access;
    if (rewrites->count++ == rewrites->most)
        tc_stop(machine);
}

void rewrites_watch(Rewrites *rewrites, TcMachine *machine, const Program *program)
{
    uint64_t last = TC_SNIPPET_ADDRESS + MAX(program->code_size, 1) - 1;

    *rewrites = (Rewrites){machine, .most = UINT64_MAX};
    rewrites->hook = surely(tc_hook_memory(machine, TC_SNIPPET_ADDRESS, last, TC_WRITE, count_store, rewrites));
}

void rewrites_unwatch(Rewrites *rewrites)
{
    if (rewrites->hook)
        tc_unhook(rewrites->machine, rewrites->hook);
}

TcStop rewrites_run(Rewrites *rewrites, uint64_t limit, uint64_t most)
{
    rewrites->count = 0;
    rewrites->most = most;

    TcStop stop = tc_run(rewrites->machine, limit);

    if (stop.reason == TC_STOP_REQUEST)
        stop.reason = TC_STOP_LIMIT;
    return stop;
}
