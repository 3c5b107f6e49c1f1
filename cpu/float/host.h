/* For the little code that uses the host's own floats. The program that called Tercet may have chosen another rounding
 * or unmasked a trap, and must find its flags as it left them. */
#pragma once

#include <fenv.h>

/* Returns what to give fesetenv afterwards. */
static inline fenv_t use_default_floats(void)
{
    fenv_t callers;

    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}
