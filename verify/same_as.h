/* Compares a case's code with its reference, on many inputs. */
#pragma once

#include "verify/report.h"
#include "verify/stage.h"

/* Adds one small input to the case. If the two differ on it, what the reference did becomes all that the case expects.
 * Returns false for bad input. */
bool same_as_compare(Stages *stages, Case *c, Comparison *comparison, char error[CASE_ERROR_SIZE]);
