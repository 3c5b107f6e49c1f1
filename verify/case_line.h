/* A line of a case file. */
#pragma once

#include "verify/case.h"

/* Adds the settings of a JSON object. After a failure the case still has its name, if the line gives one. A relative
 * `file` lies beside `path`, the case file. */
bool case_read_line(Case *c, const char *line, size_t length, const char *path, char error[CASE_ERROR_SIZE]);
