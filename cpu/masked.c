#include "cpu/masked.h"

#include <string.h>

enum { LEAST_PAGE = 4096 };

static bool is_selected(const MaskedAccess *access, unsigned offset)
{
    return (int8_t)access->mask[offset + access->lane_size - 1] < 0;
}

static uint64_t lane_address(const Cpu *cpu, const MaskedAccess *access, unsigned offset)
{
    return (access->address + offset) & UINT64_MAX >> (64 - cpu->guest->address_bits);
}

void cpu_load_masked(Cpu *cpu, MaskedAccess access, uint8_t *value)
{
    for (unsigned offset = 0; offset < access.size; offset += access.lane_size)
        if (is_selected(&access, offset))
            memcpy(value + offset, cpu_access(cpu, lane_address(cpu, &access, offset), access.lane_size, MEMORY_READ),
                   access.lane_size);
}

void cpu_store_masked(Cpu *cpu, MaskedAccess access, const uint8_t *value)
{
    bool spans_pages = access.address % LEAST_PAGE + access.size > LEAST_PAGE;

    for (unsigned offset = 0; spans_pages && offset < access.size; offset += access.lane_size)
        if (is_selected(&access, offset))
            cpu_probe(cpu, lane_address(cpu, &access, offset), access.lane_size);
    for (unsigned offset = 0; offset < access.size; offset += access.lane_size)
        if (is_selected(&access, offset))
            cpu_store(cpu, lane_address(cpu, &access, offset), value + offset, access.lane_size);
}

void cpu_probe_lanes(Cpu *cpu, uint64_t address, unsigned size, unsigned lane_size, uint64_t lanes)
{
    MaskedAccess access = {.address = address};

    if (lanes == UINT64_MAX && address % LEAST_PAGE + size <= LEAST_PAGE)
        lane_size = size;
    for (unsigned offset = 0; offset < size; offset += lane_size, lanes >>= 1)
        if (lanes & 1)
            cpu_probe(cpu, lane_address(cpu, &access, offset), lane_size);
}
