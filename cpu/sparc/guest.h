/* The members of a Guest that LEON shares with user level. */
#pragma once

#include "cpu/cpu.h"

extern const char *const sparc_results[];
extern const uint32_t sparc_busiest_slots[];

size_t sparc_disassemble(const Cpu *cpu, uint64_t pc, char text[GUEST_TEXT_SIZE]);
