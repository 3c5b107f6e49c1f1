/* Links a relocatable SPARC or x86 object on its own. */
#pragma once

#include "verify/program.h"

/* With no `function` named, it takes the object's only one or, if there is none, the code as a snippet. */
bool object_link(Program *program, const char *path, const char *function, char error[CASE_ERROR_SIZE]);
