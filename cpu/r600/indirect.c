/* Relative addressing, in which each lane may name another register or constant. */
#include "cpu/r600/reach.h"
#include "cpu/r600/transfer.h"

static uint32_t index_in(const R600Lanes *file, R600Indirect indirect, uint64_t loop_index, uint64_t lane)
{
    return indirect.base + (uint32_t)loop_index +
           (indirect.index_row == R600_ROWS ? 0 : file[indirect.index_row].lane[lane]);
}

typedef enum { READ, PROBE, WRITE } Use;

WIDEST_INLINE void use_gprs(Cpu *cpu, uint64_t mask, R600Indirect indirect, uint32_t loop_index, Use use)
{
    R600Lanes *file = r600_file((R600Cpu *)cpu), offsets = {0};
    Transfer transfer = {offsets.lane, .mask = mask};
    Slice outside = {0};

    FOR_EACH_LANE (first, used_slices(mask)) {
        Slice gprs = SPLAT((uint32_t)indirect.base + loop_index);

        if (indirect.index_row != R600_ROWS)
            gprs += SLICE_AT(&file[indirect.index_row].lane[first]);
        SLICE_AT(&offsets.lane[first]) =
            ((4 * gprs + (uint32_t)indirect.component) * R600_LANES + (uint32_t)first + LANE_NUMBERS) * 4 |
            (Slice)(gprs >= R600_GPRS);
        outside |= gprs & ~(uint32_t)(R600_GPRS - 1);
    }
    if (use == PROBE ? !is_zero(&outside) : !survey(&transfer, R600_ROW_FORWARD * sizeof(R600Lanes), 4))
        FOR_EACH_LANE (lane, mask)
            if (index_in(file, indirect, loop_index, lane) >= R600_GPRS)
                r600_fault(cpu, R600_TRAP_REGISTER, index_in(file, indirect, loop_index, lane), 4, lane, use != READ);
    if (use == READ && mask != ALL_LANES) /* a lane whose predicate fails reads zero, which PV may show */
        file[indirect.row] = (R600Lanes){0};
    if (use == READ)
        gather(file[indirect.row].lane, (const uint8_t *)file, &transfer, 4);
    else if (use == WRITE)
        scatter((uint8_t *)file, &transfer, 1, 4, file[indirect.row].lane);
    else if (indirect.index_row != R600_ROWS)
        file[indirect.row] = file[indirect.index_row];
}

#define GPRS(name, use)                                                                               \
    FOR_WIDEST_HOST static uint64_t name(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t loop_index) \
    {                                                                                                 \
        use_gprs(cpu, mask, (R600Indirect){word}, (uint32_t)loop_index, use);                         \
        return 0;                                                                                     \
    }

GPRS(read_gpr, READ)
GPRS(probe_gpr, PROBE)
GPRS(write_gpr, WRITE)

static uint64_t read_constant(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t loop_index)
{
    R600Lanes *file = r600_file((R600Cpu *)cpu);
    R600Indirect indirect = {word};
    uint64_t buffer = R600_CONSTANTS + (uint64_t)indirect.bank * R600_CONSTANT_BUFFER_SIZE, last = UINT64_MAX;
    uint32_t value = 0;

    file[indirect.row] = (R600Lanes){0};
    FOR_EACH_LANE (lane, mask) {
        uint64_t offset = 16ULL * index_in(file, indirect, loop_index, lane) + 4ULL * indirect.component;

        if (offset != last &&
            (offset >= R600_CONSTANT_BUFFER_SIZE || !memory_read(cpu->memory, buffer + offset, &value, sizeof value)))
            value = 0;
        last = offset;
        file[indirect.row].lane[lane] = value;
    }
    return 0;
}

const IrHelper r600_read_gpr = {"read_gpr", read_gpr}, r600_read_constant = {"read_constant", read_constant};
const IrHelper r600_probe_gpr = {"probe_gpr", probe_gpr}, r600_write_gpr = {"write_gpr", write_gpr};
