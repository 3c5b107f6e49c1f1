#pragma once

#include "cpu/r600/r600.h"

/* For the Guest. */
size_t r600_disassemble(const Cpu *cpu, uint64_t pc, char text[GUEST_TEXT_SIZE]);
bool r600_will_write(const Cpu *cpu, unsigned index, const void *mask);
