#pragma once

#include "debugger/console/console.h"
#include "verify/case.h"

/* Takes a case that is not resolved yet, and keeps it. Returns false once it has reported what is wrong. */
bool debuggee_of_case(Case *c, Debuggee *debuggee);
