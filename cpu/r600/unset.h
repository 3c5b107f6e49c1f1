/* Follows, lane by lane, which rows hold something that comes from a register that was never set. The slots' tracker in
 * cpu/check cannot, since rows are not slots. Only a lone wavefront is followed. */
#pragma once

#include "cpu/r600/stretch.h"

/* Every GPR and AR is unset from now until it is written. */
void r600_start_following(Cpu *cpu);
/* Reports a register into which the code has put an unset value. */
void r600_check_result(Cpu *cpu, unsigned index, bool is_wanted);

/* These do nothing unless the code is being checked. A group's results are followed once it can no longer fault. */
void r600_follow_sources(Stretch *s, const ClauseGroup *at);
void r600_follow_results(Stretch *s, const ClauseGroup *at);
/* The instruction relies on some components of one GPR, and then sets some of another. R600_GPRS stands for one
 * that is known only at run time. */
void r600_follow_transfer(R600Lifter *l, unsigned used, unsigned used_mask, unsigned set, unsigned set_mask);
