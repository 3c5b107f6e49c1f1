/* Vertex fetches, which are also a kernel's loads. */
#include "cpu/r600/reach.h"
#include "cpu/r600/transpose.h"
#include "decode/basics.h"

enum { NUMBER_NORMALIZED, NUMBER_INTEGER, NUMBER_SCALED };
enum { ONLY_X = 07770, ONLY_XY = 07710, XYZW = 03210 }; /* as selects */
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
        report_access(cpu, address, size, MEMORY_READ, lane);
        return range->bytes + (address - range->address);
    }
    if (!device || fetch.buffer >= R600_CONSTANT_BUFFERS || !device->buffers[fetch.buffer].range.bytes)
        cpu_trap(cpu, R600_TRAP_UNBOUND, fetch.buffer);

    uint64_t place = (uint32_t)((fetch.no_stride ? 0 : index * device->buffers[fetch.buffer].stride) + offset);
    if (place + size > device->buffers[fetch.buffer].range.size)
        r600_fault(cpu, R600_TRAP_BUFFER, place, size, lane, false);
    return device->buffers[fetch.buffer].range.bytes + place;
}

static uint32_t convert(R600VertexFetch fetch, Format format, uint32_t raw)
{
    unsigned bits = 8 * format.size;
    int64_t number = fetch.is_signed ? (int64_t)sign_extend(raw, bits) : raw;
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
        return fetch.num_format == NUMBER_INTEGER && !format.is_float ? 1 : FLOAT_ONE;
    if (select >= format.count)
        return 0;
    for (unsigned i = 0; i < format.size; i++)
        raw |= (uint32_t)element[(select * format.size + i) ^ swap] << 8 * i;
    return convert(fetch, format, raw);
}

static __attribute__((noinline)) uint64_t fetch_vertex(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t gprs)
{
    R600VertexFetch fetch = {word};
    R600Registers registers = {gprs};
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
    return 0;
}

/* Fails unless all of the lanes read one buffer. `selects` is the fetch's own, but may be a constant. */
WIDEST_INLINE bool load_together(Cpu *cpu, uint64_t mask, R600VertexFetch fetch, R600Registers registers, Format format,
                                 unsigned selects)
{
    const R600Device *device = cpu->device;
    R600Lanes *file = r600_file((R600Cpu *)cpu);
    Transfer transfer = {file[4 * registers.address + fetch.component].lane, registers.offset, .mask = mask};
    unsigned size = format.count * format.size;
    const R600Range *range = NULL;

    if (device && device->globals && mask && !is_watched(cpu, MEMORY_READ))
        range = fetch.buffer == R600_BUFFER_GLOBAL
                    ? find_global(device, offset_in(&transfer, (unsigned)__builtin_ctzll(mask)), size)
                    : &device->buffers[fetch.buffer].range;
    if (!range || range->size < size)
        return false;
    transfer.bias -= range->address;
    if (!survey(&transfer, range->size - size, format.size))
        return false;
    look_ahead(range->bytes, &transfer, 1, format.size);
    if (selects == ONLY_X) {
        gather(file[4 * registers.data].lane, range->bytes, &transfer, format.size);
        return true;
    }
    if (transfer.shape == SHAPE_SCATTERED && !transfer.is_ragged && (selects == ONLY_XY || selects == XYZW)) {
        if (selects == XYZW)
            gather_vectors(&file[4 * registers.data], range->bytes, &transfer, 4);
        else
            gather_vectors(&file[4 * registers.data], range->bytes, &transfer, 2);
        return true;
    }
    /* The addresses may be in one of the rows that are written, so that one comes last. */
    for (unsigned i = 1; i <= 4; i++) {
        unsigned c = (fetch.component + i) % 4, select = r600_select(selects, c);

        if (select <= R600_SEL_W)
            gather(file[4 * registers.data + c].lane, range->bytes + select * format.size, &transfer, format.size);
    }
    return true;
}

WIDEST_INLINE uint64_t load(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t gprs, Format format, unsigned selects)
{
    return load_together(cpu, mask, (R600VertexFetch){word}, (R600Registers){gprs}, format, selects)
               ? 0
               : fetch_vertex(cpu, mask, word, gprs);
}

LANE_HELPER(load_byte, load(cpu, mask, word, third, (Format){1, 1, false}, ONLY_X))
LANE_HELPER(load_half, load(cpu, mask, word, third, (Format){1, 2, false}, ONLY_X))
LANE_HELPER(load_word, load(cpu, mask, word, third, (Format){1, 4, false}, ONLY_X))
LANE_HELPER(load_words, load(cpu, mask, word, third, (Format){formats[(R600VertexFetch){word}.format].count, 4, false},
                             (R600VertexFetch){word}.selects))

unsigned r600_load_size(R600VertexFetch fetch, uint8_t *count)
{
    Format format = formats[fetch.format];
    bool converts = fetch.num_format != NUMBER_INTEGER || fetch.is_signed || format.is_float || fetch.endian;

    for (unsigned c = 0; c < 4; c++)
        converts |= r600_select(fetch.selects, c) >= format.count && r600_select(fetch.selects, c) <= R600_SEL_ONE;
    if (converts || fetch.no_stride || fetch.buffer < R600_BUFFER_GLOBAL || fetch.buffer > R600_BUFFER_ARGUMENTS)
        return 0;
    *count = format.count;
    return format.size == 4 || (format.count == 1 && fetch.selects == ONLY_X) ? format.size : 0;
}

const IrHelper *r600_vertex_helper(R600VertexFetch fetch)
{
    static const IrHelper general = {"fetch_vertex", fetch_vertex}, vector = {"load_words", load_words};
    static const IrHelper scalars[] = {{"load_byte", load_byte}, {"load_half", load_half}, {"load_word", load_word}};
    uint8_t count;
    unsigned size = r600_load_size(fetch, &count);

    if (!formats[fetch.format].count || fetch.num_format > NUMBER_SCALED || fetch.endian > SWAP_8_IN_32)
        return NULL;
    return !size ? &general : count == 1 && fetch.selects == ONLY_X ? &scalars[size / 2] : &vector;
}
