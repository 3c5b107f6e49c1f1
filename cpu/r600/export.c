/* What leaves a wavefront by a CF instruction: stores and atomics, scratch memory, and a shader's outputs. */
#include "cpu/r600/reach.h"
#include "cpu/r600/transpose.h"

enum { MAX_BURST = 16 };

static uint64_t word_index(const R600Lanes *file, R600Export export, R600Registers registers, uint64_t lane)
{
    return export.is_indexed ? file[4 * registers.address].lane[lane] : 0;
}

/* The word of global memory at an index, of which only `size` bytes from `first` need lie in a buffer. */
WIDEST_INLINE uint32_t *reach(Cpu *cpu, uint64_t index, unsigned first, unsigned size, uint64_t lane, unsigned access)
{
    const R600Device *device = cpu->device;
    const R600Range *range = device ? find_global(device, 4 * index + first, size) : NULL;

    if (device && !range)
        r600_fault(cpu, R600_TRAP_GLOBAL, 4 * index + first, size, lane, true);
    if (index > UINT32_MAX / 4)
        r600_fault(cpu, R600_TRAP_GLOBAL, 4 * index, size, lane, true);
    if (!device || cpu->journal)
        return cpu_access(cpu, 4 * index, 4, access);
    report_access(cpu, 4 * index + first, size, access, lane);
    return (uint32_t *)(range->bytes + (int64_t)(4 * index - range->address));
}

static __attribute__((noinline)) void store_by_lane(Cpu *cpu, uint64_t mask, R600Export export, R600Registers registers)
{
    const R600Lanes *file = r600_file((R600Cpu *)cpu);
    uint32_t *words[4 * MAX_BURST][R600_LANES];

    for (unsigned row = 0; row < 4 * export.burst; row++) {
        unsigned offset = row / 4 * export.element_size + row % 4;

        FOR_EACH_LANE (lane, export.components >> row % 4 & 1 ? mask : 0)
            words[row][lane] = reach(cpu, word_index(file, export, registers, lane) + offset, 0, 4, lane, MEMORY_WRITE);
    }
    for (unsigned row = 0; row < 4 * export.burst; row++)
        FOR_EACH_LANE (lane, export.components >> row % 4 & 1 ? mask : 0)
            *words[row][lane] = file[4 * registers.data + row].lane[lane];
}

/* The buffer, if one holds `size` bytes at every lane's address, which counts in units of `scale` bytes. */
WIDEST_INLINE uint8_t *survey_stores(Cpu *cpu, Transfer *transfer, unsigned scale, unsigned size, unsigned step)
{
    const R600Range *range =
        find_global(cpu->device, scale * offset_in(transfer, __builtin_ctzll(transfer->mask)), size);

    if (!range || range->address % scale)
        return NULL;
    transfer->bias = -(range->address / scale);
    if (!survey(transfer, (range->size - size) / scale, step))
        return NULL;
    look_ahead(range->bytes, transfer, scale, step);
    return range->bytes;
}

WIDEST_INLINE bool may_store_together(const Cpu *cpu, uint64_t mask, R600Export export)
{
    return cpu->device && !cpu->journal && !is_watched(cpu, MEMORY_WRITE) && mask && export.burst == 1 &&
           export.is_indexed;
}

WIDEST_INLINE bool store_vectors(uint8_t *bytes, const Transfer *transfer, const R600Lanes *data, unsigned components)
{
    if (transfer->is_ragged)
        return false;
    return components == 0xf ? scatter_vectors(bytes, transfer, data, 4)
                             : components == 0x3 && scatter_vectors(bytes, transfer, data, 2);
}

WIDEST_INLINE uint64_t store_words(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t gprs)
{
    R600Export export = {word};
    R600Registers registers = {gprs};
    const R600Lanes *file = r600_file((R600Cpu *)cpu);
    Transfer transfer = {file[4 * registers.address].lane, .mask = mask};
    unsigned size = 4 * (32 - (unsigned)__builtin_clz(export.components | 1));
    uint8_t *bytes = may_store_together(cpu, mask, export) ? survey_stores(cpu, &transfer, 4, size, 1) : NULL;

    if (!bytes)
        store_by_lane(cpu, mask, export, registers);
    else if (!store_vectors(bytes, &transfer, &file[4 * registers.data], export.components))
        FOR_EACH_LANE (c, export.components)
            scatter(bytes + 4 * c, &transfer, 4, 4, file[4 * registers.data + c].lane);
    return 0;
}

LANE_HELPER(store, store_words(cpu, mask, word, third))

static uint32_t update_word(uint32_t *word, R600Update update, uint32_t value, uint32_t other)
{
    uint32_t old = __atomic_load_n(word, __ATOMIC_RELAXED);

    while (!__atomic_compare_exchange_n(word, &old, r600_update(update, old, value, other), true, __ATOMIC_SEQ_CST,
                                        __ATOMIC_RELAXED))
        continue;
    return old;
}

/* LLVM makes a narrow store a masked one. Fails unless every lane's is a store of `size` bytes to one buffer. */
WIDEST_INLINE bool store_narrow(Cpu *cpu, uint64_t mask, const R600Lanes *indices, const R600Lanes *data, unsigned size)
{
    R600Lanes addresses, values; /* only the slices in use are set, or read: clearing would take as long as the rest */
    Transfer transfer = {addresses.lane, .mask = mask};
    Slice strays = {0};

    FOR_EACH_LANE (first, used_slices(mask)) {
        Slice value = SLICE_AT(&data[0].lane[first]), cleared = SLICE_AT(&data[3].lane[first]);
        Slice index = SLICE_AT(&indices->lane[first]);
        Slice byte = -((Slice)(cleared << 24 == 0) + (Slice)(cleared << 16 == 0) + (Slice)(cleared << 8 == 0));

        strays |=
            ((cleared >> 8 * byte ^ ((1U << 8 * size) - 1)) | (value & ~cleared) | index >> 30) & LANES_IN(mask, first);
        SLICE_AT(&addresses.lane[first]) = 4 * index + byte;
        SLICE_AT(&values.lane[first]) = value >> 8 * byte;
    }

    uint8_t *bytes = is_zero(&strays) ? survey_stores(cpu, &transfer, 1, size, size) : NULL;
    if (bytes)
        scatter(bytes, &transfer, 1, size, values.lane);
    return bytes;
}

/* Only the bytes that it changes need lie in the buffer. */
static __attribute__((noinline)) void mask_by_lane(Cpu *cpu, uint64_t mask, R600Export export, R600Registers registers)
{
    const R600Lanes *file = r600_file((R600Cpu *)cpu), *data = &file[4 * registers.data];
    uint32_t *words[R600_LANES];

    FOR_EACH_LANE (lane, mask) {
        uint32_t touched = data[0].lane[lane] | data[3].lane[lane];
        unsigned first = touched ? (unsigned)__builtin_ctz(touched) / 8 : 0;
        unsigned end = touched ? 4 - (unsigned)__builtin_clz(touched) / 8 : 1;

        words[lane] = reach(cpu, word_index(file, export, registers, lane), first, end - first, lane, MEMORY_WRITE);
    }
    FOR_EACH_LANE (lane, mask)
        update_word(words[lane], R600_UPDATE_MSKOR, data[0].lane[lane], data[3].lane[lane]);
}

WIDEST_INLINE uint64_t mask_words(Cpu *cpu, uint64_t mask, R600Export export, R600Registers registers)
{
    const R600Lanes *file = r600_file((R600Cpu *)cpu), *data = &file[4 * registers.data];

    if (may_store_together(cpu, mask, export)) {
        uint32_t cleared = data[3].lane[__builtin_ctzll(mask)];

        if (cleared & cleared >> 8 ? store_narrow(cpu, mask, &file[4 * registers.address], data, 2)
                                   : store_narrow(cpu, mask, &file[4 * registers.address], data, 1))
            return 0;
    }
    mask_by_lane(cpu, mask, export, registers);
    return 0;
}

LANE_HELPER(store_masked, mask_words(cpu, mask, (R600Export){word}, (R600Registers){third}))

static uint64_t atomic(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t gprs)
{
    R600Export export = {word};
    R600Registers registers = {gprs};
    R600Lanes *file = r600_file((R600Cpu *)cpu), *data = &file[4 * registers.data];
    uint32_t *words[R600_LANES];

    FOR_EACH_LANE (lane, mask)
        words[lane] = reach(cpu, word_index(file, export, registers, lane), 0, 4, lane, MEMORY_READ | MEMORY_WRITE);
    FOR_EACH_LANE (lane, mask) {
        uint32_t old = update_word(words[lane], export.update, data[0].lane[lane], data[3].lane[lane]);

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
                r600->outputs[to].lane[lane] = select <= R600_SEL_W ? from[lane] : r600_constant_select(select);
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

const IrHelper r600_emit_vertex = {"emit_vertex", emit_vertex}, r600_store_masked = {"store_masked", store_masked};
const IrHelper r600_store = {"store", store}, r600_atomic = {"atomic", atomic};
const IrHelper r600_scratch = {"scratch", scratch}, r600_export = {"export", export_outputs};
