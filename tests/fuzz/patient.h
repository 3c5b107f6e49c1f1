/* A Linux program for the debugger that can make no system call. Linux's loader lays it out, and it then runs as a
 * snippet, for a few hundred instructions at most. */
#pragma once

#include "debugger/console/console.h"
#include "tests/fuzz/loaded.h"
#include "verify/case.h"

typedef struct {
    Loaded loaded; /* zeros for a plain snippet */
    Case c;
    Debuggee debuggee;
} Patient;

/* Whatever the result, the caller ends with patient_free. */
bool patient_of_program(Patient *patient, const char *path);
bool patient_of_assembly(Patient *patient, const char *arch, const char *text);
void patient_free(Patient *patient);

/* Runs each line as a command of the console. */
void patient_examine(Patient *patient, const char *commands);
