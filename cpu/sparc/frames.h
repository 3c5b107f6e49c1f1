#pragma once

#include "cpu/frames.h"

extern const GuestFrames sparc_frames_32, sparc_frames_64, leon3_frames;

/* Whether the instruction can have left its address as a link. */
bool sparc_is_call(const Cpu *cpu, uint64_t pc);
/* Reads on to the function's return, whose register says where the link is. */
bool sparc_runs_in_leaf(const Cpu *cpu, uint64_t pc, bool is_in_delay_slot);
