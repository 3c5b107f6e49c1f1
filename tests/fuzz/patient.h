/* Something to debug that can make no system call, and runs for a few hundred instructions at most. A Linux program is
 * laid out by Linux's loader, and then runs as a snippet. */
#pragma once

#include "debugger/console/console.h"
#include "tests/fuzz/loaded.h"
#include "verify/case.h"

typedef struct {
    Loaded loaded; /* zeros for a plain snippet */
    Case c;
    const char *image; /* of a board */
    Debuggee debuggee;
} Patient;

/* Whatever the result, the caller ends with patient_free. */
bool patient_of_program(Patient *patient, const char *path);
bool patient_of_assembly(Patient *patient, const char *arch, const char *text);
void patient_of_board(Patient *patient, const char *path);
void patient_free(Patient *patient);

/* Runs each line as a command of the console. */
void patient_examine(Patient *patient, const char *commands);
