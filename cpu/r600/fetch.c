/* Vertex fetches, which are also a kernel's loads. */
#include "cpu/r600/transfer.h"

enum { NUMBER_NORMALIZED, NUMBER_INTEGER, NUMBER_SCALED };
enum { SWAP_NONE, SWAP_8_IN_16, SWAP_8_IN_32 };

typedef struct {
    uint8_t count, size; /* of the components */
    bool is_float;
} Format;

static const Format formats[64] = {
    [1] = {1, 1},        [7] = {2, 1},        [44] = {3, 1},       [26] = {4, 1},       [5] = {1, 2},
    [15] = {2, 2},       [45] = {3, 2},       [31] = {4, 2},       [6] = {1, 2, true},  [16] = {2, 2, true},
    [46] = {3, 2, true}, [32] = {4, 2, true}, [13] = {1, 4},       [29] = {2, 4},       [47] = {3, 4},
    [34] = {4, 4},       [14] = {1, 4, true}, [30] = {2, 4, true}, [48] = {3, 4, true}, [35] = {4, 4, true},
};

bool r600_has_format(R600VertexFetch fetch)
{
    return formats[fetch.format].count && fetch.num_format <= NUMBER_SCALED && fetch.endian <= SWAP_8_IN_32;
}

static uint32_t bits_of(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Where a lane's element is. */
static const uint8_t *locate(Cpu *cpu, R600VertexFetch fetch, uint32_t index, uint32_t offset, unsigned size,
                             uint64_t lane)
{
    const R600Device *device = cpu->device;
    uint32_t address = (fetch.no_stride ? 0 : index) + offset;

    if (fetch.buffer == R600_BUFFER_RETURNED && size == 4)
        return (const uint8_t *)&r600_file((R600Cpu *)cpu)[R600_ROW_RETURNED].lane[lane];
    if (!device && fetch.buffer >= R600_BUFFER_GLOBAL && fetch.buffer <= R600_BUFFER_ARGUMENTS) {
        uint64_t base = fetch.buffer == R600_BUFFER_TEXT        ? ((R600Cpu *)cpu)->dispatch.entry
                        : fetch.buffer == R600_BUFFER_ARGUMENTS ? R600_CONSTANTS
                                                                : 0;

        return cpu_access(cpu, base + address, size, MEMORY_READ);
    }
    if (device && device->globals && fetch.buffer == R600_BUFFER_GLOBAL) {
        const R600Range *range = find_global(device, address, size);

        if (!range)
            r600_fault(cpu, R600_TRAP_GLOBAL, address, size, lane, false);
        return range->bytes + (address - range->address);
    }
    if (!device || fetch.buffer >= R600_CONSTANT_BUFFERS || !device->buffers[fetch.buffer].bytes)
        cpu_trap(cpu, R600_TRAP_UNBOUND, fetch.buffer);

    uint64_t place = (uint32_t)((fetch.no_stride ? 0 : index * device->buffers[fetch.buffer].stride) + offset);
    if (place + size > device->buffers[fetch.buffer].size)
        r600_fault(cpu, R600_TRAP_BUFFER, place, size, lane, false);
    return device->buffers[fetch.buffer].bytes + place;
}

static uint32_t convert(R600VertexFetch fetch, Format format, uint32_t raw)
{
    unsigned bits = 8 * format.size;
    int64_t number = fetch.is_signed ? (int64_t)((uint64_t)raw << (64 - bits)) >> (64 - bits) : raw;
    double most = (double)((1ULL << (bits - fetch.is_signed)) - 1);

    if (format.is_float)
        return bits == 32 ? raw : (uint32_t)float_convert(&(FloatEnv){0}, FLOAT_32, FLOAT_16, raw);
    if (fetch.num_format == NUMBER_INTEGER)
        return (uint32_t)number;
    if (fetch.num_format == NUMBER_SCALED)
        return bits_of((float)number);
    if (fetch.is_signed && fetch.has_no_zero)
        return bits_of((float)((2 * (double)number + 1) / (2 * most + 1)));
    return bits_of((double)number < -most ? -1 : (float)((double)number / most));
}

static uint32_t component_of(R600VertexFetch fetch, Format format, const uint8_t *element, unsigned select)
{
    unsigned size = format.count * format.size;
    unsigned swap = (fetch.endian == SWAP_8_IN_32 ? 3 : fetch.endian == SWAP_8_IN_16) & ((size & -size) - 1);
    uint32_t raw = 0;

    if (select == R600_SEL_ONE || (select == R600_SEL_W && select >= format.count))
        return fetch.num_format == NUMBER_INTEGER && !format.is_float ? 1 : bits_of(1);
    if (select >= format.count)
        return 0;
    for (unsigned i = 0; i < format.size; i++)
        raw |= (uint32_t)element[(select * format.size + i) ^ swap] << 8 * i;
    return convert(fetch, format, raw);
}

static __attribute__((noinline)) void fetch_by_lane(Cpu *cpu, uint64_t mask, R600VertexFetch fetch,
                                                    R600Registers registers)
{
    R600Lanes *file = r600_file((R600Cpu *)cpu);
    Format format = formats[fetch.format];
    unsigned size = format.count * format.size;
    uint8_t elements[R600_LANES][16];

    FOR_EACH_LANE (lane, mask) {
        uint32_t index = file[4 * registers.address + fetch.component].lane[lane];

        memcpy(elements[lane], locate(cpu, fetch, index, registers.offset, size, lane), size);
    }
    for (unsigned c = 0; c < 4; c++)
        if (r600_select(fetch.selects, c) <= R600_SEL_ONE)
            FOR_EACH_LANE (lane, mask)
                file[4 * registers.data + c].lane[lane] =
                    component_of(fetch, format, elements[lane], r600_select(fetch.selects, c));
}

bool r600_is_plain_fetch(R600VertexFetch fetch)
{
    Format format = formats[fetch.format];

    for (unsigned c = 0; c < 4; c++)
        if (r600_select(fetch.selects, c) >= format.count && r600_select(fetch.selects, c) <= R600_SEL_ONE)
            return false;
    return fetch.num_format == NUMBER_INTEGER && !fetch.is_signed && !format.is_float && !fetch.endian &&
           !fetch.no_stride && fetch.buffer >= R600_BUFFER_GLOBAL && fetch.buffer <= R600_BUFFER_ARGUMENTS;
}

static uint64_t fetch_vertex(Cpu *cpu, uint64_t mask, uint64_t fetch, uint64_t registers)
{
    fetch_by_lane(cpu, mask, (R600VertexFetch){fetch}, (R600Registers){registers});
    return 0;
}

/* Fails unless all of the lanes read one buffer. */
LANE_INLINE bool load_together(Cpu *cpu, uint64_t mask, R600VertexFetch fetch, R600Registers registers)
{
    const R600Device *device = cpu->device;
    R600Lanes *file = r600_file((R600Cpu *)cpu);
    const uint32_t *addresses = file[4 * registers.address + fetch.component].lane;
    Format format = formats[fetch.format];
    unsigned size = format.count * format.size;
    Transfer transfer;

    if (!device || !device->globals)
        return false;

    const R600Range own = {0, device->buffers[fetch.buffer].size, (uint8_t *)device->buffers[fetch.buffer].bytes};
    const R600Range *range =
        fetch.buffer == R600_BUFFER_GLOBAL
            ? find_global(device, (uint32_t)(addresses[__builtin_ctzll(mask)] + registers.offset), size)
            : &own;
    if (!range || range->size < size ||
        !survey(&transfer, addresses, registers.offset - range->address, range->size - size, 4, mask))
        return false;

    R600Lanes *to = &file[4 * registers.data];
    for (unsigned selects = fetch.selects | ~0U << 12; ~selects; selects = selects >> 3 | ~0U << 29, to++) {
        if (selects % 8 > R600_SEL_W)
            continue;
        if (format.size == 4)
            gather(to->lane, range->bytes + 4 * (selects % 8), &transfer, 4);
        else if (format.size == 2)
            gather(to->lane, range->bytes + 2 * (selects % 8), &transfer, 2);
        else
            gather(to->lane, range->bytes + selects % 8, &transfer, 1);
    }
    return true;
}

FOR_WIDEST_HOST static uint64_t load(Cpu *cpu, uint64_t mask, uint64_t fetch, uint64_t registers)
{
    if (mask && !load_together(cpu, mask, (R600VertexFetch){fetch}, (R600Registers){registers}))
        fetch_by_lane(cpu, mask, (R600VertexFetch){fetch}, (R600Registers){registers});
    return 0;
}

const IrHelper r600_fetch_vertex = {"fetch_vertex", fetch_vertex}, r600_load = {"load", load};
