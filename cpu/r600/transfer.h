/* Moves a wavefront's lanes to and from memory. Neighbouring lanes mostly use one address or adjacent ones, and then a
 * slice of eight needs only one access. */
#pragma once

#include <string.h>

#include "cpu/ir/instrument.h"
#include "cpu/r600/helpers.h"
#include "cpu/widest.h"

enum { SLICE_LANES = 8, WHOLE_SLICE = 0xff };
#define ALL_LANES UINT64_MAX

typedef uint32_t Slice __attribute__((vector_size(4 * SLICE_LANES), aligned(1)));
typedef uint8_t Bytes __attribute__((vector_size(SLICE_LANES), aligned(1)));
typedef uint16_t Halves __attribute__((vector_size(2 * SLICE_LANES), aligned(1)));
typedef uint32_t Word __attribute__((aligned(1)));
typedef uint16_t Half __attribute__((aligned(1)));
#define SLICE_AT(pointer) (*(Slice *)(pointer))
/* GCC 12 would store a splat of a scalar lane by lane. */
#define LIKE_FIRST(slice) __builtin_shufflevector(slice, slice, 0, 0, 0, 0, 0, 0, 0, 0)
#define SPLAT(word) LIKE_FIRST((Slice){word})
#define LANE_NUMBERS ((Slice){0, 1, 2, 3, 4, 5, 6, 7})

#define FOR_EACH_LANE(lane, mask)                                                                                     \
    for (uint64_t rest_##lane = (mask), lane; rest_##lane && ((lane) = (unsigned)__builtin_ctzll(rest_##lane), true); \
         rest_##lane &= rest_##lane - 1)

#define FIRST_LANES (ALL_LANES / WHOLE_SLICE)

/* The first lane of each slice that is wholly in the mask. */
WIDEST_INLINE uint64_t whole_slices(uint64_t mask)
{
    return (((mask & 0x7f * FIRST_LANES) + FIRST_LANES) & mask) >> 7 & FIRST_LANES;
}

/* The same, of those that have any lane in it. */
WIDEST_INLINE uint64_t used_slices(uint64_t mask)
{
    return whole_slices(~mask) ^ FIRST_LANES;
}

/* Runs the statement with `first` as each of those lanes. Most often there are all eight, and then it is unrolled. */
#define IN_SLICES(firsts, ...)                                                                                    \
    do {                                                                                                          \
        if ((firsts) == FIRST_LANES) {                                                                            \
            _Pragma("GCC unroll 8") for (size_t first = 0; first < R600_LANES; first += SLICE_LANES) __VA_ARGS__; \
        } else {                                                                                                  \
            FOR_EACH_LANE (first, firsts)                                                                         \
                __VA_ARGS__;                                                                                      \
        }                                                                                                         \
    } while (0)

/* How the addresses lie within each slice. */
typedef enum { SHAPE_SAME, SHAPE_ADJACENT, SHAPE_SCATTERED } Shape;

/* A lane's offset is its address plus the bias, modulo 2^32. */
typedef struct {
    const uint32_t *addresses;
    uint32_t bias;
    uint64_t mask;
    /* What survey finds. */
    uint64_t whole; /* as whole_slices gives */
    Shape shape;
} Transfer;

WIDEST_INLINE bool is_zero(const Slice *slice)
{
    typedef uint64_t Pair __attribute__((vector_size(16)));
    Pair halves = ((const Pair *)slice)[0] | ((const Pair *)slice)[1];

    return !(halves[0] | halves[1]);
}

WIDEST_INLINE size_t offset_in(const Transfer *transfer, size_t lane)
{
    return (uint32_t)(transfer->addresses[lane] + transfer->bias);
}

WIDEST_INLINE bool is_regular(const Transfer *transfer, uint32_t last, uint32_t step)
{
    const uint32_t *addresses = transfer->addresses;
    Slice strays = {0};

    if (last < (SLICE_LANES - 1) * step)
        return false;
    IN_SLICES(transfer->whole, {
        if (offset_in(transfer, first) > last - (SLICE_LANES - 1) * step)
            return false;
        strays |= SLICE_AT(&addresses[first]) ^ (LANE_NUMBERS * step + LIKE_FIRST(SLICE_AT(&addresses[first])));
    });
    return is_zero(&strays);
}

/* Fails if any offset is past `last`. Adjacent addresses are `step` apart. */
WIDEST_INLINE bool survey(Transfer *transfer, uint32_t last, uint32_t step)
{
    const uint32_t *addresses = transfer->addresses;
    uint64_t mask = transfer->mask, used = FIRST_LANES;
    Slice outside = {0};

    transfer->whole = FIRST_LANES;
    if (mask != ALL_LANES) {
        transfer->whole = whole_slices(mask);
        used = used_slices(mask);
    }
    if (used && used == transfer->whole) {
        const uint32_t *sample = &addresses[__builtin_ctzll(used)];

        transfer->shape = sample[1] == sample[0] ? SHAPE_SAME : SHAPE_ADJACENT;
        if (sample[1] == sample[0] ? is_regular(transfer, last, 0)
                                   : sample[1] == sample[0] + step && is_regular(transfer, last, step))
            return true;
    }
    transfer->shape = SHAPE_SCATTERED;
    IN_SLICES(transfer->whole, outside |= (Slice)(SLICE_AT(&addresses[first]) + transfer->bias > last));
    FOR_EACH_LANE (first, used & ~transfer->whole)
        outside |= (Slice)(SLICE_AT(&addresses[first]) + transfer->bias > last) &
                   SPLAT((uint32_t)(mask >> first)) >> LANE_NUMBERS & 1;
    return is_zero(&outside);
}

WIDEST_INLINE uint32_t load_item(const uint8_t *bytes, unsigned size)
{
    return size == 4 ? *(const Word *)bytes : size == 2 ? *(const Half *)bytes : *bytes;
}

WIDEST_INLINE void store_item(uint8_t *bytes, unsigned size, uint32_t value)
{
    if (size == 4)
        *(Word *)bytes = value;
    else if (size == 2)
        *(Half *)bytes = (uint16_t)value;
    else
        *bytes = (uint8_t)value;
}

WIDEST_INLINE void load_adjacent(uint32_t *to, const uint8_t *bytes, unsigned size)
{
    if (size == 4)
        SLICE_AT(to) = SLICE_AT(bytes);
    else if (size == 2)
        SLICE_AT(to) = __builtin_convertvector(*(const Halves *)bytes, Slice);
    else
        SLICE_AT(to) = __builtin_convertvector(__builtin_convertvector(*(const Bytes *)bytes, Halves), Slice);
}

/* Reads items of `size` bytes, which is the survey's step, and extends them with zeros. `to` may be the addresses. */
WIDEST_INLINE void gather(uint32_t *to, const uint8_t *bytes, const Transfer *transfer, unsigned size)
{
#define ITEM(lane) load_item(bytes + offset_in(transfer, lane), size)
    if (transfer->shape == SHAPE_SAME) {
        IN_SLICES(transfer->whole, SLICE_AT(&to[first]) = SPLAT(ITEM(first)));
    } else if (transfer->shape == SHAPE_ADJACENT) {
        IN_SLICES(transfer->whole, load_adjacent(&to[first], bytes + offset_in(transfer, first), size));
    } else {
        FOR_EACH_LANE (first, transfer->whole) {
#pragma GCC unroll 8
            for (size_t i = 0; i < SLICE_LANES; i++)
                to[first + i] = ITEM(first + i);
        }
        FOR_EACH_LANE (lane, transfer->mask & ~(transfer->whole * WHOLE_SLICE))
            to[lane] = ITEM(lane);
    }
#undef ITEM
}

WIDEST_INLINE void store_adjacent(uint8_t *bytes, unsigned size, const uint32_t *from)
{
    if (size == 4)
        SLICE_AT(bytes) = SLICE_AT(from);
    else if (size == 2)
        *(Halves *)bytes = __builtin_convertvector(SLICE_AT(from), Halves);
    else
        *(Bytes *)bytes = __builtin_convertvector(__builtin_convertvector(SLICE_AT(from), Halves), Bytes);
}

/* Writes items, at offsets that count in units of `scale` bytes. Of two lanes with one address, the higher wins. */
WIDEST_INLINE void scatter(uint8_t *bytes, const Transfer *transfer, size_t scale, unsigned size, const uint32_t *from)
{
    if (transfer->shape == SHAPE_ADJACENT)
        IN_SLICES(transfer->whole, store_adjacent(bytes + scale * offset_in(transfer, first), size, &from[first]));
    else
        FOR_EACH_LANE (lane, transfer->mask)
            store_item(bytes + scale * offset_in(transfer, lane), size, from[lane]);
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

/* A launch's buffers are reached directly, so a watched access goes lane by lane and is reported here. */
WIDEST_INLINE bool is_watched(const Cpu *cpu, unsigned access)
{
    return cpu->instrument && cpu->instrument->watched & access;
}

WIDEST_INLINE void report_access(Cpu *cpu, uint64_t address, unsigned size, unsigned access, uint64_t lane)
{
    if (!is_watched(cpu, access))
        return;
    ((R600Cpu *)cpu)->watched_lane = (uint32_t)lane;
    cpu->instrument->on_helper_access(cpu, address, size, access, NULL);
}

/* The range of global memory that holds all of these bytes, or NULL. */
WIDEST_INLINE const R600Range *find_global(const R600Device *device, uint64_t address, unsigned size)
{
    for (const R600Range *range = device->globals; range < device->globals + device->global_count; range++)
        if (address - range->address < range->size && address - range->address + size <= range->size)
            return range;
    return NULL;
}
