/* The running wavefront's registers, by name. */
#pragma once

#include "cpu/r600/r600.h"

enum { R600_SCALAR_REGISTERS = 6 + R600_LOOP_CONSTANTS + R600_PARAMETERS * 3 };
enum { R600_REGISTERS = R600_ROW_QUEUES + 4 * R600_OUTPUTS + R600_SCALAR_REGISTERS };

extern const GuestRegister r600_registers[R600_REGISTERS];

void r600_read_register(const Cpu *cpu, unsigned index, void *value);
void r600_write_register(Cpu *cpu, unsigned index, const void *value);
