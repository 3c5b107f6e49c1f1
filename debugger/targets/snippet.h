/* Whatever `exec` takes, as a Target. It starts as the case does, and has no limit. */
#pragma once

#include "debugger/target.h"
#include "verify/case.h"

/* The case is resolved, and is not needed afterwards. */
Target *snippet_target_create(const Case *c, char error[CASE_ERROR_SIZE]);
