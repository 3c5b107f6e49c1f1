#include "cpu/r600/direct.h"

#include <sys/param.h>

#include "cpu/ir/shuffle.h"
#include "cpu/r600/reach.h"

enum { SLICE_SIZE = sizeof(IrWide) };

typedef union {
    uint64_t word;
    struct {
        uint64_t window : 10, row : 10, shift : 2, buffer : 2, is_local : 1, span : 20, offset : 16;
    };
} Aim;

static Pattern address_pattern(const R600Step *step)
{
    return step->operations[step->access.operation].sources[0];
}

static bool is_woven(unsigned stride)
{
    return stride == 4 || stride == 8 || stride == 16;
}

/* How many bytes are touched from a slice's address on. Loads take whole words, or whole vectors if they can. */
static unsigned span_of(const R600Step *step)
{
    unsigned stride = address_pattern(step).stride, element = 4 * step->access.count;

    if (step->access.is_masked)
        return SLICE_LANES * stride;
    if (is_woven(stride))
        return SLICE_LANES * stride + (element > stride ? element - 4 : 0);
    return stride == step->access.size ? SLICE_SIZE : (SLICE_LANES - 1) * stride + element;
}

static size_t window_field(const R600Step *step, size_t field)
{
    return offsetof(R600Cpu, windows) + step->access.window * sizeof(R600Window) + field;
}

IrRef direct_addresses(Ir *ir, const R600Step *step, IrRef firsts)
{
    return address_pattern(step).shift ? lanes_with(ir, VECTOR_AND, firsts, ~3U) : firsts;
}

/* Vectors must be stored aligned: if those of two slices overlapped in part, the order would show. Bytes and halves
 * must fill whole words. */
IrRef direct_misses(Ir *ir, const R600Step *step, IrRef firsts, IrRef mask_firsts)
{
    IrRef addresses = direct_addresses(ir, step, firsts);
    IrRef start = lanes_from(ir, IR_NONE, window_field(step, offsetof(R600Window, start)));
    IrRef distances = lanes(ir, VECTOR_SUB, addresses, start);
    IrRef count = lanes_from(ir, IR_NONE, window_field(step, offsetof(R600Window, count)));
    IrRef misses = lanes(ir, VECTOR_EQUAL, lanes(ir, VECTOR_MAX_U, distances, count), distances);

    if (!step->access.is_store || (step->access.count == 1 && !mask_firsts))
        return misses;

    IrRef strays = lanes_with(ir, VECTOR_AND, mask_firsts ? lanes(ir, VECTOR_OR, firsts, mask_firsts) : addresses,
                              4 * step->access.count - 1);
    return lanes(ir, VECTOR_OR, misses, lanes_with(ir, VECTOR_GREATER_S, strays, 0));
}

static uint64_t aim(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t unused)
{
    R600Cpu *r600 = (R600Cpu *)cpu;
    const R600Device *device = cpu->device;
    Aim aim = {word};
    const R600Range lds = {0, r600->lds_size, r600->lds};
    const R600Range *range = aim.is_local ? &lds : &device->buffers[aim.buffer].range;

    (void)unused;
    if (!mask)
        return 0;
    if (aim.buffer == R600_BUFFER_GLOBAL)
        range =
            find_global(device, (r600_file(r600)[aim.row].lane[__builtin_ctzll(mask)] << aim.shift) + aim.offset, 1);
    if (!range)
        return 0;

    int64_t zero = (int64_t)range->address - aim.offset, start = MAX(zero, 0), end = zero + range->size - aim.span + 1;
    r600->windows[aim.window] = (R600Window){(uint32_t)start, (uint32_t)MAX(end - start, 0),
                                             (uintptr_t)range->bytes - (uintptr_t)cpu - (uint64_t)zero};
    return 0;
}

void direct_aim(Stretch *s, const R600Step *step)
{
    static const IrHelper helper = {"aim", aim};
    const Access *access = &step->access;
    Aim packed = {0};

    packed.window = access->window;
    packed.row = step->operations[access->operation].reads[0];
    packed.shift = address_pattern(step).shift;
    packed.buffer = access->buffer;
    packed.is_local = access->is_local;
    packed.span = span_of(step);
    packed.offset = access->offset;
    r600_call(s->l, &helper, s->mask, packed.word, IR_NONE);
}

IrRef direct_origin(Ir *ir, const R600Step *step)
{
    return step->access.is_local ? ir_const(ir, 0)
                                 : ir_read(ir, IR_I64, IR_NONE, window_field(step, offsetof(R600Window, origin)));
}

static size_t base_of(const R600Step *step)
{
    return step->access.is_local ? offsetof(R600Cpu, lds) : 0;
}

/* Later work-groups mostly go on along the same rows, and those are too many for the host to follow by itself. */
void direct_look_ahead(Ir *ir, const R600Step *step, IrRef place)
{
    enum { DISTANCE = 128 };

    if (!step->access.is_local && !step->loops && address_pattern(step).stride)
        ir_emit(ir, (IrOp){.code = IR_PREFETCH, .args = {place}, .imm = DISTANCE});
}

/* Words 0 to 7 are those of a, and the rest those of b. */
static IrRef pick(Ir *ir, IrRef a, IrRef b, const uint8_t words[SLICE_LANES])
{
    IrWide mask;

    for (unsigned i = 0; i < sizeof mask; i++)
        mask.u8[i] = (uint8_t)(4 * words[i / 4] + i % 4);
    return ir_shuffle(ir, IR_V256, a, b, mask);
}

static IrRef swap_middle_pairs(Ir *ir, IrRef a)
{
    return pick(ir, a, a, (const uint8_t[]){0, 1, 4, 5, 2, 3, 6, 7});
}

/* Every `count`th word from `item` on, of that many vectors. */
static IrRef unweave(Ir *ir, IrRef place, size_t offset, unsigned count, unsigned item)
{
    static const uint8_t evens[] = {0, 2, 8, 10, 4, 6, 12, 14}, odds[] = {1, 3, 9, 11, 5, 7, 13, 15};
    unsigned half = count / 2;

    if (count == 1)
        return ir_read(ir, IR_V256, place, offset);

    IrRef low = unweave(ir, place, offset, half, item % half);
    IrRef high = unweave(ir, place, offset + (size_t)half * SLICE_SIZE, half, item % half);
    return swap_middle_pairs(ir, pick(ir, low, high, item < half ? evens : odds));
}

/* Takes a word from each of two vectors in turn. */
static void weave(Ir *ir, IrRef a, IrRef b, IrRef woven[2])
{
    a = swap_middle_pairs(ir, a);
    b = swap_middle_pairs(ir, b);
    woven[0] = pick(ir, a, b, (const uint8_t[]){0, 8, 1, 9, 4, 12, 5, 13});
    woven[1] = pick(ir, a, b, (const uint8_t[]){2, 10, 3, 11, 6, 14, 7, 15});
}

static IrRef load_lane_by_lane(Ir *ir, IrRef place, size_t offset, size_t stride)
{
    IrRef words = lanes_from(ir, place, offset);

    for (unsigned lane = 1; stride && lane < SLICE_LANES; lane++) {
        uint8_t blend[] = {0, 1, 2, 3, 4, 5, 6, 7};

        blend[lane] += SLICE_LANES;
        words = pick(ir, words, lanes_from(ir, place, offset + lane * stride), blend);
    }
    return words;
}

IrRef direct_load(Ir *ir, const R600Step *step, IrRef place, unsigned item)
{
    unsigned stride = address_pattern(step).stride, size = step->access.size, count = step->access.count;
    size_t offset = base_of(step) + (size_t)item * size;
    IrRef words;

    if (size < 4 && stride == size)
        return ir_resize_lanes(ir, IR_V256, ir_read(ir, IR_V256, place, offset), IR_NONE, lane_of_bits(8 * size),
                               LANE_32, SLICE_LANES);
    if (!is_woven(stride))
        words = load_lane_by_lane(ir, place, offset, stride);
    else if (4 * count > stride)
        words = unweave(ir, place, offset, stride / 4, 0);
    else
        words = unweave(ir, place, base_of(step), stride / 4, item);
    return size == 4 ? words : lanes_with(ir, VECTOR_AND, words, (1U << 8 * size) - 1);
}

/* Each lane clears its own part of a word, and sets any bits that it likes, which later lanes may clear in turn. */
static void store_fields(Ir *ir, IrRef place, IrRef values, unsigned size)
{
    IrWide uncleared;

    for (unsigned i = 0; i < SLICE_LANES; i++)
        uncleared.u32[i] = (uint32_t)low_mask(8 * (i * size % 4 + size));
    values = lanes(ir, VECTOR_AND, values, ir_vector_const(ir, IR_V256, uncleared));
    values = lanes(ir, VECTOR_OR, values, pick(ir, values, values, (const uint8_t[]){1, 0, 3, 2, 5, 4, 7, 6}));
    if (size == 1)
        values = lanes(ir, VECTOR_OR, values, pick(ir, values, values, (const uint8_t[]){2, 3, 0, 1, 6, 7, 4, 5}));
    values = pick(ir, values, values,
                  size == 1 ? (const uint8_t[SLICE_LANES]){0, 4} : (const uint8_t[SLICE_LANES]){0, 2, 4, 6});
    for (unsigned i = 0; i < size; i++)
        ir_write(ir, IR_I64, place, i * sizeof(uint64_t), ir_vector_extract(ir, LANE_64, values, i));
}

/* Only in LDS may lanes be off, since no other thread writes that. */
void direct_store(Stretch *s, const R600Step *step, IrRef place, const IrRef *items)
{
    Ir *ir = s->ir;
    IrRef vectors[4] = {items[0]}, evens[2], odds[2];

    if (step->access.is_masked) {
        store_fields(ir, place, items[0], address_pattern(step).stride);
        return;
    }
    if (step->access.count == 2) {
        weave(ir, items[0], items[1], vectors);
    } else if (step->access.count == 4) {
        weave(ir, items[0], items[2], evens);
        weave(ir, items[1], items[3], odds);
        weave(ir, evens[0], odds[0], &vectors[0]);
        weave(ir, evens[1], odds[1], &vectors[2]);
    }
    for (size_t i = 0; i < step->access.count; i++) {
        size_t offset = base_of(step) + i * SLICE_SIZE;

        ir_write(ir, IR_V256, place, offset, stretch_merge(s, place, offset, vectors[i]));
    }
}
