#pragma once

#include "cpu/frames.h"
#include "decode/x86/decode.h"

extern const GuestFrames x86_frames_32, x86_frames_64;

/* In guest.c. */
bool x86_read_insn(const Cpu *cpu, uint64_t pc, X86Decoded *decoded);
