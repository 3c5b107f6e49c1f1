#include "cpu/masked.h"

#include <string.h>

enum { LEAST_PAGE = 4096 };

static bool is_selected(const MaskedAccess *access, unsigned offset)
{
    return (int8_t)access->mask[offset + access->lane_size - 1] < 0;
}

static uint8_t *find_lane(Cpu *cpu, const MaskedAccess *access, unsigned offset, unsigned permission)
{
    uint64_t address = (access->address + offset) & UINT64_MAX >> (64 - cpu->guest->address_bits);

    return cpu_access(cpu, address, access->lane_size, permission);
}

void cpu_load_masked(Cpu *cpu, MaskedAccess access, uint8_t *value)
{
    for (unsigned offset = 0; offset < access.size; offset += access.lane_size)
        if (is_selected(&access, offset))
            memcpy(value + offset, find_lane(cpu, &access, offset, MEMORY_READ), access.lane_size);
}

/* Takes any fault that a store would, and changes nothing. */
static void probe(uint8_t *bytes, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        __atomic_fetch_or(&bytes[i], 0, __ATOMIC_SEQ_CST);
}

void cpu_store_masked(Cpu *cpu, MaskedAccess access, const uint8_t *value)
{
    bool spans_pages = access.address % LEAST_PAGE + access.size > LEAST_PAGE;

    for (unsigned offset = 0; spans_pages && offset < access.size; offset += access.lane_size)
        if (is_selected(&access, offset))
            probe(find_lane(cpu, &access, offset, MEMORY_WRITE), access.lane_size);
    for (unsigned offset = 0; offset < access.size; offset += access.lane_size)
        if (is_selected(&access, offset))
            memcpy(find_lane(cpu, &access, offset, MEMORY_WRITE), value + offset, access.lane_size);
}
