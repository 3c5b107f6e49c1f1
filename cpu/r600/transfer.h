/* Moves a wavefront's lanes to and from memory. Neighbouring lanes mostly use one address or adjacent ones, and then a
 * slice of eight needs only one access. */
#pragma once

#include <string.h>

#include "cpu/r600/helpers.h"

#define LANE_INLINE static inline __attribute__((always_inline))

#ifdef __x86_64__
#define FOR_WIDEST_HOST __attribute__((target_clones("avx2", "default")))
#else
#define FOR_WIDEST_HOST
#endif

enum { SLICE_LANES = 8, WHOLE_SLICE = 0xff };
#define ALL_LANES UINT64_MAX

typedef uint32_t Slice __attribute__((vector_size(4 * SLICE_LANES), aligned(1)));
#define SLICE_AT(pointer) (*(Slice *)(pointer))
#define LANE_NUMBERS ((Slice){0, 1, 2, 3, 4, 5, 6, 7})

#define FOR_EACH_LANE(lane, mask) \
    for (uint64_t rest_ = (mask), lane; rest_ && ((lane) = (uint64_t)__builtin_ctzll(rest_), true); rest_ &= rest_ - 1)

/* `first` is the first lane of each slice that has any lane in the mask. */
#define FOR_EACH_SLICE(first, mask)                                      \
    _Pragma("GCC unroll 8") for (unsigned first = 0; first < R600_LANES; \
                                 first += SLICE_LANES) if ((uint8_t)((mask) >> first))

/* How the offsets lie within every slice that is wholly in the mask. */
enum { SHAPE_VARIES = 1 << 0, SHAPE_GAPS = 1 << 1, SHAPE_OUTSIDE = 1 << 2 };

typedef struct {
    R600Lanes offsets;
    uint64_t mask;
    unsigned shape;
} Transfer;

LANE_INLINE void survey_slices(Transfer *transfer, const uint32_t *addresses, uint32_t bias, uint32_t last,
                               unsigned step, uint64_t mask)
{
    Slice highest = {0}, varies = {0}, gaps = {0};

    FOR_EACH_SLICE (first, mask) {
        Slice offsets = SLICE_AT(&addresses[first]) + bias;
        uint8_t lanes = (uint8_t)(mask >> first);

        SLICE_AT(&transfer->offsets.lane[first]) = offsets;
        if (lanes == WHOLE_SLICE) {
            Slice distances = SLICE_AT(&addresses[first]) - addresses[first];

            varies |= distances;
            gaps |= distances ^ LANE_NUMBERS * step;
        } else {
            offsets &= -(((Slice){0} + lanes) >> LANE_NUMBERS & 1);
        }
        for (int i = 0; i < SLICE_LANES; i++)
            highest[i] = offsets[i] > highest[i] ? offsets[i] : highest[i];
    }

    Slice shape = ((Slice)(varies != 0) & SHAPE_VARIES) | ((Slice)(gaps != 0) & SHAPE_GAPS) |
                  ((Slice)(highest > last) & SHAPE_OUTSIDE);
    shape |= __builtin_shufflevector(shape, shape, 4, 5, 6, 7, 4, 5, 6, 7);
    shape |= __builtin_shufflevector(shape, shape, 2, 3, 2, 3, 6, 7, 6, 7);
    shape |= __builtin_shufflevector(shape, shape, 1, 1, 3, 3, 5, 5, 7, 7);
    transfer->shape = shape[0];
    transfer->mask = mask;
}

/* Each offset is an address plus `bias`, and adjacent ones are `step` apart. Fails if any is past `last`. */
LANE_INLINE bool survey(Transfer *transfer, const uint32_t *addresses, uint32_t bias, uint32_t last, unsigned step,
                        uint64_t mask)
{
    if (mask == ALL_LANES)
        survey_slices(transfer, addresses, bias, last, step, ALL_LANES);
    else
        survey_slices(transfer, addresses, bias, last, step, mask);
    return !(transfer->shape & SHAPE_OUTSIDE);
}

LANE_INLINE uint32_t load_item(const uint8_t *bytes, unsigned size)
{
    uint32_t value = 0;
    uint16_t half;

    if (size == 4)
        memcpy(&value, bytes, 4);
    else
        value = size == 1 ? *bytes : (memcpy(&half, bytes, 2), half);
    return value;
}

LANE_INLINE void store_item(uint8_t *bytes, unsigned size, uint32_t value)
{
    if (size == 4)
        memcpy(bytes, &value, 4);
    else if (size == 2)
        memcpy(bytes, &value, 2);
    else
        *bytes = (uint8_t)value;
}

LANE_INLINE void gather_slices(uint32_t *to, const uint8_t *bytes, const uint32_t *offsets, unsigned size,
                               unsigned shape, uint64_t slices)
{
    FOR_EACH_SLICE (first, slices) {
        const uint32_t *at = &offsets[first];

        if (!(shape & SHAPE_VARIES))
            SLICE_AT(&to[first]) = (Slice){0} + load_item(bytes + at[0], size);
        else if (!(shape & SHAPE_GAPS) && size == 4)
            SLICE_AT(&to[first]) = SLICE_AT(bytes + at[0]);
        else
            SLICE_AT(&to[first]) =
                (Slice){load_item(bytes + at[0], size), load_item(bytes + at[1], size), load_item(bytes + at[2], size),
                        load_item(bytes + at[3], size), load_item(bytes + at[4], size), load_item(bytes + at[5], size),
                        load_item(bytes + at[6], size), load_item(bytes + at[7], size)};
    }
}

/* The lanes of the slices that are wholly in the mask. */
LANE_INLINE uint64_t whole_slices(uint64_t mask)
{
    const uint64_t ones = UINT64_MAX / WHOLE_SLICE;

    return ((((mask & 0x7f * ones) + ones) & mask) >> 7 & ones) * WHOLE_SLICE;
}

/* Reads items of `size` bytes, and extends them with zeros. Words must have been surveyed with a step of 4. */
LANE_INLINE void gather(uint32_t *to, const uint8_t *bytes, const Transfer *transfer, unsigned size)
{
    const uint32_t *offsets = transfer->offsets.lane;

    if (transfer->mask != ALL_LANES || size != 4) {
        uint64_t whole = whole_slices(transfer->mask);

        gather_slices(to, bytes, offsets, size, transfer->shape, whole);
        FOR_EACH_LANE (lane, transfer->mask & ~whole)
            to[lane] = load_item(bytes + offsets[lane], size);
    } else if (!(transfer->shape & SHAPE_VARIES)) {
        gather_slices(to, bytes, offsets, 4, 0, ALL_LANES);
    } else if (!(transfer->shape & SHAPE_GAPS)) {
        gather_slices(to, bytes, offsets, 4, SHAPE_VARIES, ALL_LANES);
    } else {
        gather_slices(to, bytes, offsets, 4, SHAPE_VARIES | SHAPE_GAPS, ALL_LANES);
    }
}

/* Writes words, at offsets that count in units of `scale` bytes. Of two lanes with one address, the higher wins. */
LANE_INLINE void scatter(uint8_t *bytes, const Transfer *transfer, size_t scale, const uint32_t *from)
{
    const uint32_t *offsets = transfer->offsets.lane;

    if (transfer->shape & SHAPE_GAPS || whole_slices(transfer->mask) != transfer->mask) {
        FOR_EACH_LANE (lane, transfer->mask)
            store_item(bytes + scale * offsets[lane], 4, from[lane]);
        return;
    }
    FOR_EACH_SLICE (first, transfer->mask)
        SLICE_AT(bytes + scale * offsets[first]) = SLICE_AT(&from[first]);
}

_Noreturn static inline void r600_fault(Cpu *cpu, R600Trap trap, uint64_t address, unsigned size, uint64_t lane,
                                        bool is_store)
{
    R600Fault fault = {0};

    fault.address = address;
    fault.size = size;
    fault.lane = lane;
    fault.is_store = is_store;
    cpu_trap(cpu, trap, fault.value);
}

/* The range of global memory that holds all of these bytes, or NULL. */
LANE_INLINE const R600Range *find_global(const R600Device *device, uint64_t address, unsigned size)
{
    for (const R600Range *range = device->globals; range < device->globals + device->global_count; range++)
        if (address >= range->address && address + size <= (uint64_t)range->address + range->size)
            return range;
    return NULL;
}
