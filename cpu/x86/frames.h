#pragma once

#include "cpu/frames.h"

extern const GuestFrames x86_frames_32, x86_frames_64;

/* Reads a word of the processor's width, such as a return address. It is 0 after a failure. */
bool x86_read_word(const Cpu *cpu, uint64_t address, uint64_t *word);
/* The start of the call that ends at an address, or 0 if there is none. */
uint64_t x86_call_before(const Cpu *cpu, uint64_t address);
/* Guest.backtrace */
size_t x86_backtrace(const Cpu *cpu, uint64_t *pcs, size_t capacity);
