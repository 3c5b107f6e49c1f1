/* The local data share. Lanes take their turns from the lowest up. */
#include "cpu/r600/transfer.h"

static __attribute__((noinline)) void refuse(R600Cpu *r600, uint64_t mask, R600LdsAccess access)
{
    FOR_EACH_LANE (lane, mask) {
        uint32_t address = r600_file(r600)[access.address].lane[lane] + access.offset;

        if ((uint64_t)address + access.size > r600->lds_size)
            r600_fault(&r600->cpu, R600_TRAP_LDS, address, access.size, lane, access.update != R600_UPDATE_KEEP);
    }
}

LANE_INLINE void check(R600Cpu *r600, Transfer *transfer, uint64_t mask, R600LdsAccess access)
{
    if (!survey(transfer, r600_file(r600)[access.address].lane, access.offset, r600->lds_size - access.size, 4, mask) ||
        r600->lds_size < access.size)
        refuse(r600, mask, access);
}

LANE_INLINE void update_lane(R600Cpu *r600, R600LdsAccess access, uint32_t offset, uint64_t lane)
{
    R600Lanes *file = r600_file(r600);
    uint32_t old = load_item(&r600->lds[offset], access.size);
    uint32_t sign = access.is_signed ? 1U << (8 * access.size - 1) : 0;

    store_item(&r600->lds[offset], access.size,
               r600_update(access.update, old, file[access.value].lane[lane], file[access.other].lane[lane]));
    if (access.result != R600_ROWS)
        file[access.result].lane[lane] = (old ^ sign) - sign;
}

static __attribute__((noinline)) void update_twice(R600Cpu *r600, uint64_t mask, R600LdsAccess first,
                                                   R600LdsAccess second)
{
    Transfer transfers[2];

    check(r600, &transfers[0], mask, first);
    check(r600, &transfers[1], mask, second);
    FOR_EACH_LANE (lane, mask) {
        update_lane(r600, first, transfers[0].offsets.lane[lane], lane);
        update_lane(r600, second, transfers[1].offsets.lane[lane], lane);
    }
}

static __attribute__((noinline)) void update_once(R600Cpu *r600, const Transfer *transfer, R600LdsAccess access)
{
    FOR_EACH_LANE (lane, transfer->mask)
        update_lane(r600, access, transfer->offsets.lane[lane], lane);
}

FOR_WIDEST_HOST static uint64_t access_lds(Cpu *cpu, uint64_t mask, uint64_t first, uint64_t second)
{
    R600Cpu *r600 = (R600Cpu *)cpu;
    R600LdsAccess access = {first};
    Transfer transfer;

    if (!mask)
        return 0;
    if (second) {
        update_twice(r600, mask, access, (R600LdsAccess){second});
        return 0;
    }
    check(r600, &transfer, mask, access);
    if (access.size == 4 && access.update == R600_UPDATE_KEEP)
        gather(r600_file(r600)[access.result].lane, r600->lds, &transfer, 4);
    else if (access.size == 4 && access.update == R600_UPDATE_WRITE && access.result == R600_ROWS)
        scatter(r600->lds, &transfer, 1, r600_file(r600)[access.value].lane);
    else
        update_once(r600, &transfer, access);
    return 0;
}

const IrHelper r600_access_lds = {"access_lds", access_lds};
