#pragma once

#include "cpu/frames.h"

extern const GuestFrames sparc_frames_32, sparc_frames_64, leon3_frames;

/* Reads on to the function's return, whose register says where the link is. */
bool sparc_runs_in_leaf(const Cpu *cpu, uint64_t pc, bool is_in_delay_slot);
