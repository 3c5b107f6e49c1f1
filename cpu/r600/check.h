/* R600's findings. Those of a barrier come from dispatch.c, as the code runs. */
#pragma once

#include "cpu/r600/r600.h"
#include "decode/r600/check.h"

/* Reports the rules that a program at `address` breaks, whether or not it will run into them. */
void r600_check_program(Findings *findings, uint64_t address, const R600Program *program);
/* Reports the trap at which the processor has stopped, if that is an access out of bounds. */
void r600_check_stop(const Cpu *cpu);

extern const GuestChecks r600_checks;
