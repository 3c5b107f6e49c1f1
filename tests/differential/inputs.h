/* The states from which a program starts. */
#pragma once

#include "tests/differential/program.h"

/* The part of the writable pages around Program.centre. */
Window program_window(const Program *program);
/* The samples differ in all that the program reads, but mostly share a mode, so that it is compiled once. */
void inputs_generate(const Program *program, const Pools *pools, Random *random, Sample *samples, unsigned count);
