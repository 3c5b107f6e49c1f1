/* Bare ALU groups, which need a CF program around them before they can run. */
#pragma once

#include "decode/r600/r600.h"

/* Most ALU instructions also decode as CF instructions, but with stray bits, wild addresses or a NOP's unused fields
 * set. A sound program has none of these, and its end is followed by its clauses or by nothing. */
bool r600_is_sound_program(const uint8_t *bytes, size_t size, R600Generation generation);
/* Whether the bytes are ALU groups rather than a program: they are not a sound program, and either they are all
 * well-formed groups, or their first word could not start a program of that size. */
bool r600_is_bare(const uint8_t *bytes, size_t size, R600Generation generation);

/* Gives a program, to be freed, that runs the groups and ends; or NULL when memory runs out. The groups are its last
 * `size` bytes, which must be whole slots. KC0 and KC1, if used, are the first 32 constants of buffers 0 and 1. */
uint8_t *r600_wrap_groups(const uint8_t *bytes, size_t size, R600Generation generation, size_t *program_size);

/* Locks the windows that the group reads, as r600_wrap_groups does. */
void r600_lock_used_windows(R600Cf *cf, const R600Group *group, R600Generation generation);
/* What CF_END assembles to. */
R600Cf r600_end_of_program(R600Generation generation);
