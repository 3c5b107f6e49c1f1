#include <strings.h>

#include "machine/machine.h"

bool engine_named(const char *name, Engine *engine)
{
    static const char *const names[] = {
        [ENGINE_AUTO] = "auto", [ENGINE_INTERP] = "interp", [ENGINE_JIT] = "jit", [ENGINE_LOCKSTEP] = "lockstep"};

    for (*engine = 0; *engine <= ENGINE_LOCKSTEP; ++*engine)
        if (strcasecmp(name, names[*engine]) == 0)
            return true;
    return false;
}
