#include "cpu/masked.h"

#include <string.h>

enum { LEAST_PAGE = 4096 };

/* Returns NULL if the lane at that offset is masked off. */
static uint8_t *find_lane(Cpu *cpu, const MaskedAccess *access, unsigned offset, unsigned permission)
{
    if ((int8_t)access->mask[offset + access->lane_size - 1] >= 0)
        return NULL;
    return cpu_access(cpu, access->address + offset, access->lane_size, permission);
}

void cpu_load_masked(Cpu *cpu, MaskedAccess access, uint8_t *value)
{
    for (unsigned offset = 0; offset < access.size; offset += access.lane_size) {
        const uint8_t *lane = find_lane(cpu, &access, offset, MEMORY_READ);

        if (lane)
            memcpy(value + offset, lane, access.lane_size);
    }
}

/* Takes any fault that the store would, and changes nothing. */
static void probe(Cpu *cpu, const MaskedAccess *access)
{
    for (unsigned offset = 0; offset < access->size; offset += access->lane_size) {
        uint8_t *lane = find_lane(cpu, access, offset, MEMORY_WRITE);

        for (unsigned i = 0; lane && i < access->lane_size; i++)
            __atomic_fetch_or(&lane[i], 0, __ATOMIC_SEQ_CST);
    }
}

void cpu_store_masked(Cpu *cpu, MaskedAccess access, const uint8_t *value)
{
    if (access.address % LEAST_PAGE + access.size > LEAST_PAGE)
        probe(cpu, &access);
    for (unsigned offset = 0; offset < access.size; offset += access.lane_size) {
        uint8_t *lane = find_lane(cpu, &access, offset, MEMORY_WRITE);

        if (lane)
            memcpy(lane, value + offset, access.lane_size);
    }
}
