/* Accesses to those lanes of a vector in memory whose lanes in a mask are negative. No other lane can fault. */
#pragma once

#include "cpu/cpu.h"

typedef struct {
    uint64_t address;
    const uint8_t *mask;
    unsigned size, lane_size;
} MaskedAccess;

/* Leaves the other lanes of `value` as they are. */
void cpu_load_masked(Cpu *cpu, MaskedAccess access, uint8_t *value);
/* Stores all of the lanes or, if one faults, none. */
void cpu_store_masked(Cpu *cpu, MaskedAccess access, const uint8_t *value);
/* Takes any fault that a store would, of the lanes whose bits are set. */
void cpu_probe_lanes(Cpu *cpu, uint64_t address, unsigned size, unsigned lane_size, uint64_t lanes);
