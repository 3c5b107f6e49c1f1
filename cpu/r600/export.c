/* What leaves a wavefront by a CF instruction: stores and atomics, scratch memory, and a shader's outputs. */
#include "cpu/r600/transfer.h"

enum { MAX_BURST = 16, FLOAT_ONE = 0x3f800000 };

static uint64_t word_index(const R600Lanes *file, R600Export export, R600Registers registers, uint64_t lane)
{
    return export.is_indexed ? file[4 * registers.address].lane[lane] : 0;
}

/* The word of global memory at an index, of which only `size` bytes from `first` need lie in a buffer. */
LANE_INLINE uint32_t *reach(Cpu *cpu, uint64_t index, unsigned first, unsigned size, uint64_t lane)
{
    const R600Device *device = cpu->device;
    const R600Range *range = device ? find_global(device, 4 * index + first, size) : NULL;

    if (device && !range)
        r600_fault(cpu, R600_TRAP_GLOBAL, 4 * index + first, size, lane, true);
    if (index > UINT32_MAX / 4)
        r600_fault(cpu, R600_TRAP_GLOBAL, 4 * index, size, lane, true);
    if (!device || cpu->journal)
        return cpu_access(cpu, 4 * index, 4, MEMORY_WRITE);
    return (uint32_t *)(range->bytes + (int64_t)(4 * index - range->address));
}

static __attribute__((noinline)) void store_by_lane(Cpu *cpu, uint64_t mask, R600Export export, R600Registers registers)
{
    const R600Lanes *file = r600_file((R600Cpu *)cpu);
    uint32_t *words[4 * MAX_BURST][R600_LANES];

    for (unsigned row = 0; row < 4 * export.burst; row++) {
        unsigned offset = row / 4 * export.element_size + row % 4;

        FOR_EACH_LANE (lane, export.components >> row % 4 & 1 ? mask : 0)
            words[row][lane] = reach(cpu, word_index(file, export, registers, lane) + offset, 0, 4, lane);
    }
    for (unsigned row = 0; row < 4 * export.burst; row++)
        FOR_EACH_LANE (lane, export.components >> row % 4 & 1 ? mask : 0)
            *words[row][lane] = file[4 * registers.data + row].lane[lane];
}

/* Fails unless all of the lanes write one buffer. */
LANE_INLINE bool store_together(Cpu *cpu, uint64_t mask, R600Export export, R600Registers registers)
{
    const R600Lanes *file = r600_file((R600Cpu *)cpu);
    const uint32_t *indices = file[4 * registers.address].lane;
    unsigned size = 4 * (32 - (unsigned)__builtin_clz(export.components));
    Transfer transfer;

    if (!cpu->device || cpu->journal || export.burst > 1 || !export.is_indexed)
        return false;

    const R600Range *range = find_global(cpu->device, 4ULL * indices[__builtin_ctzll(mask)], size);
    if (!range || range->address % 4 ||
        !survey(&transfer, indices, -(range->address / 4), (range->size - size) / 4, 1, mask))
        return false;
    FOR_EACH_LANE (c, export.components)
        scatter(range->bytes + 4 * c, &transfer, 4, file[4 * registers.data + c].lane);
    return true;
}

FOR_WIDEST_HOST static uint64_t store(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t registers)
{
    R600Export export = {word};

    if (mask && export.components && !store_together(cpu, mask, export, (R600Registers){registers}))
        store_by_lane(cpu, mask, export, (R600Registers){registers});
    return 0;
}

/* A narrow store is a masked one. Whole bytes need no lock, and may lie at the very end of a buffer. */
static void store_masked(Cpu *cpu, uint64_t mask, R600Export export, R600Registers registers)
{
    const R600Lanes *file = r600_file((R600Cpu *)cpu), *data = &file[4 * registers.data];
    uint32_t *words[R600_LANES];

    FOR_EACH_LANE (lane, mask) {
        uint32_t touched = data[0].lane[lane] | data[3].lane[lane];
        unsigned first = touched ? (unsigned)__builtin_ctz(touched) / 8 : 0;
        unsigned end = touched ? 4 - (unsigned)__builtin_clz(touched) / 8 : 1;

        words[lane] = reach(cpu, word_index(file, export, registers, lane), first, end - first, lane);
    }
    FOR_EACH_LANE (lane, mask) {
        uint32_t value = data[0].lane[lane], cleared = data[3].lane[lane];
        unsigned shift = (unsigned)__builtin_ctz(value | cleared | 1U << 31) & 24;
        uint8_t *bytes = (uint8_t *)words[lane] + shift / 8;

        if (cleared >> shift == UINT8_MAX && !(value & ~cleared)) {
            store_item(bytes, 1, value >> shift);
        } else if (cleared >> shift == UINT16_MAX && !(value & ~cleared)) {
            store_item(bytes, 2, value >> shift);
        } else {
            uint32_t old = *words[lane];

            while (!__atomic_compare_exchange_n(words[lane], &old, r600_update(R600_UPDATE_MSKOR, old, value, cleared),
                                                true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
                continue;
        }
    }
}

static uint64_t atomic(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t gprs)
{
    R600Export export = {word};
    R600Registers registers = {gprs};
    R600Lanes *file = r600_file((R600Cpu *)cpu), *data = &file[4 * registers.data];
    uint32_t *words[R600_LANES];

    if (export.update == R600_UPDATE_MSKOR && !export.returns) {
        store_masked(cpu, mask, export, registers);
        return 0;
    }
    FOR_EACH_LANE (lane, mask)
        words[lane] = reach(cpu, word_index(file, export, registers, lane), 0, 4, lane);
    FOR_EACH_LANE (lane, mask) {
        uint32_t old = __atomic_load_n(words[lane], __ATOMIC_RELAXED);

        while (!__atomic_compare_exchange_n(words[lane], &old,
                                            r600_update(export.update, old, data[0].lane[lane], data[3].lane[lane]),
                                            true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
            continue;
        if (export.returns)
            file[R600_ROW_RETURNED].lane[lane] = old;
    }
    return 0;
}

static uint64_t scratch(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t gprs)
{
    R600Cpu *r600 = (R600Cpu *)cpu;
    R600Export export = {word};
    R600Registers registers = {gprs};
    R600Lanes *file = r600_file(r600);
    uint32_t *words[4 * MAX_BURST][R600_LANES];

    for (unsigned row = 0; row < 4 * export.burst; row++) {
        FOR_EACH_LANE (lane, export.components >> row % 4 & 1 ? mask : 0) {
            uint64_t element = export.base + word_index(file, export, registers, lane) + row / 4;
            uint64_t offset = 4 * (element * export.element_size + row % 4);
            uint64_t item = (uint64_t)r600_wavefront(r600)->first_item + lane;

            if (offset >= R600_SCRATCH_PER_ITEM)
                r600_fault(cpu, R600_TRAP_SCRATCH, offset, 4, lane, !export.returns);
            words[row][lane] = cpu_access(cpu, r600->scratch + item * R600_SCRATCH_PER_ITEM + offset, 4,
                                          export.returns ? MEMORY_READ : MEMORY_WRITE);
        }
    }
    for (unsigned row = 0; row < 4 * export.burst; row++) {
        FOR_EACH_LANE (lane, export.components >> row % 4 & 1 ? mask : 0) {
            uint32_t *own = &file[4 * registers.data + row].lane[lane];

            *(export.returns ? own : words[row][lane]) = *(export.returns ? words[row][lane] : own);
        }
    }
    return 0;
}

static uint64_t export_outputs(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t gprs)
{
    R600Cpu *r600 = (R600Cpu *)cpu;
    R600Export export = {word};
    const R600Lanes *data = &r600_file(r600)[4 * (R600Registers){gprs}.data];

    for (unsigned row = 0; row < 4 * export.burst; row++) {
        unsigned select = r600_select(export.selects, row % 4), to = export.base + row;
        const uint32_t *from = data[row - row % 4 + select % 4].lane;

        if (select > R600_SEL_ONE)
            continue;
        r600->exported[to] |= mask;
        if (select <= R600_SEL_W && mask == ALL_LANES)
            memcpy(r600->outputs[to].lane, from, sizeof(R600Lanes));
        else
            FOR_EACH_LANE (lane, mask)
                r600->outputs[to].lane[lane] = select <= R600_SEL_W     ? from[lane]
                                               : select == R600_SEL_ONE ? FLOAT_ONE
                                                                        : 0;
    }
    return 0;
}

static uint64_t emit_vertex(Cpu *cpu, uint64_t mask, uint64_t unused_b, uint64_t unused_c)
{
    (void)unused_b, (void)unused_c;
    FOR_EACH_LANE (lane, mask)
        r600_file((R600Cpu *)cpu)[R600_ROW_EMITTED].lane[lane]++;
    return 0;
}

const IrHelper r600_emit_vertex = {"emit_vertex", emit_vertex};
const IrHelper r600_store = {"store", store}, r600_atomic = {"atomic", atomic};
const IrHelper r600_scratch = {"scratch", scratch}, r600_export = {"export", export_outputs};
