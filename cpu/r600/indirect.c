/* Relative addressing, in which each lane may name another register or constant. */
#include "cpu/r600/transfer.h"

static uint32_t index_in(const R600Lanes *file, R600Indirect indirect, uint64_t loop_index, uint64_t lane)
{
    return indirect.base +
           (indirect.index_row == R600_ROWS ? (uint32_t)loop_index : file[indirect.index_row].lane[lane]);
}

/* Finds where in the file each lane's register is. */
LANE_INLINE void find_gprs(Cpu *cpu, Transfer *transfer, uint64_t mask, R600Indirect indirect, uint64_t loop_index,
                           bool is_store)
{
    const R600Lanes *file = r600_file((R600Cpu *)cpu);
    R600Lanes offsets;

    FOR_EACH_SLICE (first, mask) {
        Slice gprs = (Slice){0} + (uint32_t)indirect.base;

        gprs += indirect.index_row == R600_ROWS ? (Slice){0} + (uint32_t)loop_index
                                                : SLICE_AT(&file[indirect.index_row].lane[first]);
        SLICE_AT(&offsets.lane[first]) =
            ((4 * gprs + (uint32_t)indirect.component) * R600_LANES + first + LANE_NUMBERS) * 4 |
            (Slice)(gprs >= R600_GPRS);
    }
    if (survey(transfer, offsets.lane, 0, R600_ROW_FORWARD * sizeof(R600Lanes), 4, mask))
        return;
    FOR_EACH_LANE (lane, mask)
        if (index_in(file, indirect, loop_index, lane) >= R600_GPRS)
            r600_fault(cpu, R600_TRAP_REGISTER, index_in(file, indirect, loop_index, lane), 4, lane, is_store);
}

FOR_WIDEST_HOST static uint64_t read_gpr(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t loop_index)
{
    R600Lanes *file = r600_file((R600Cpu *)cpu);
    R600Indirect indirect = {word};
    Transfer transfer;

    find_gprs(cpu, &transfer, mask, indirect, loop_index, false);
    gather(file[indirect.row].lane, (const uint8_t *)file, &transfer, 4);
    return 0;
}

FOR_WIDEST_HOST static uint64_t probe_gpr(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t loop_index)
{
    R600Lanes *file = r600_file((R600Cpu *)cpu);
    R600Indirect indirect = {word};
    Transfer transfer;

    find_gprs(cpu, &transfer, mask, indirect, loop_index, true);
    if (indirect.index_row != R600_ROWS)
        file[indirect.row] = file[indirect.index_row];
    return 0;
}

FOR_WIDEST_HOST static uint64_t write_gpr(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t loop_index)
{
    R600Lanes *file = r600_file((R600Cpu *)cpu);
    R600Indirect indirect = {word};
    Transfer transfer;

    find_gprs(cpu, &transfer, mask, indirect, loop_index, true);
    scatter((uint8_t *)file, &transfer, 1, file[indirect.row].lane);
    return 0;
}

static uint64_t read_constant(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t loop_index)
{
    R600Lanes *file = r600_file((R600Cpu *)cpu);
    R600Indirect indirect = {word};
    uint64_t buffer = R600_CONSTANTS + (uint64_t)indirect.bank * R600_CONSTANT_BUFFER_SIZE, last = UINT64_MAX;
    uint32_t value = 0;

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
