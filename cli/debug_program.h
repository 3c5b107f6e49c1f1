#pragma once

#include "debugger/console/console.h"

/* Takes the arguments of `tercet run`, and ends the process if they are bad. */
Debuggee debuggee_of_run(int argc, char **argv, bool is_batch);
