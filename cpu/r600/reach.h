/* How a helper finds a launch's memory, and whom it tells of an access. */
#pragma once

#include "cpu/ir/instrument.h"
#include "cpu/r600/helpers.h"
#include "cpu/widest.h"

_Noreturn static inline void r600_fault(Cpu *cpu, R600Trap trap, uint64_t address, unsigned size, uint64_t lane,
                                        bool is_store)
{
    R600Fault fault = {0};

    fault.address = address;
    fault.size = size;
    fault.lane = lane;
    fault.is_store = is_store;
    cpu_trap(cpu, trap, fault.value);
}

/* A launch's buffers are reached directly, so a watched access goes lane by lane and is reported here. */
WIDEST_INLINE bool is_watched(const Cpu *cpu, unsigned access)
{
    return cpu->instrument && cpu->instrument->watched & access;
}

WIDEST_INLINE void report_access(Cpu *cpu, uint64_t address, unsigned size, unsigned access, uint64_t lane)
{
    if (!is_watched(cpu, access))
        return;
    ((R600Cpu *)cpu)->watched_lane = (uint32_t)lane;
    cpu->instrument->on_helper_access(cpu, address, size, access, NULL);
}

/* The range of global memory that holds all of these bytes, or NULL. */
WIDEST_INLINE const R600Range *find_global(const R600Device *device, uint64_t address, unsigned size)
{
    for (const R600Range *range = device->globals; range < device->globals + device->global_count; range++)
        if (address - range->address < range->size && address - range->address + size <= range->size)
            return range;
    return NULL;
}
