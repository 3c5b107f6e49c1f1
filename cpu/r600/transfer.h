/* Moves a wavefront's lanes to and from memory. Neighbouring lanes mostly use one address or adjacent ones, and then a
 * slice of eight needs only one access. */
#pragma once

#include <string.h>

#include "cpu/r600/helpers.h"
#include "cpu/widest.h"

typedef uint32_t Slice __attribute__((vector_size(4 * SLICE_LANES), aligned(1)));
typedef uint8_t Bytes __attribute__((vector_size(SLICE_LANES), aligned(1)));
typedef uint16_t Halves __attribute__((vector_size(2 * SLICE_LANES), aligned(1)));
typedef uint32_t Quad __attribute__((vector_size(16), aligned(1)));
typedef uint64_t Pair __attribute__((vector_size(16)));
typedef uint32_t Word __attribute__((aligned(1)));
typedef uint16_t Half __attribute__((aligned(1)));
#define SLICE_AT(pointer) (*(Slice *)(pointer))
#define LIKE_FIRST(vector) __builtin_shufflevector(vector, vector, 0, 0, 0, 0, 0, 0, 0, 0)
/* From a scalar or a slice, GCC 12 would store it lane by lane: it decides before it knows that it may use AVX2. */
#define SPLAT(word) LIKE_FIRST((Quad){word})
#define SLICE_OF(f) ((Slice){f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)})
#define LANE_NUMBERS ((Slice){0, 1, 2, 3, 4, 5, 6, 7})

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

/* Defines a helper twice, so that the copy for a full wavefront has no tests of the mask and few registers to save. The
 * arguments are its result, in terms of `cpu`, `mask`, `word` and `third`. */
#define LANE_HELPER(name, ...)                                                                          \
    WIDEST_INLINE uint64_t name##_any(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t third)           \
    {                                                                                                   \
        (void)third;                                                                                    \
        return __VA_ARGS__;                                                                             \
    }                                                                                                   \
    FOR_WIDEST_HOST static uint64_t name##_some(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t third) \
    {                                                                                                   \
        if (mask == ALL_LANES)                                                                          \
            __builtin_unreachable();                                                                    \
        return name##_any(cpu, mask, word, third);                                                      \
    }                                                                                                   \
    FOR_WIDEST_HOST static uint64_t name(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t third)        \
    {                                                                                                   \
        if (mask == ALL_LANES)                                                                          \
            return name##_any(cpu, ALL_LANES, word, third);                                             \
        return mask ? name##_some(cpu, mask, word, third) : 0;                                          \
    }

/* How the addresses lie within each slice or, if the transfer is ragged, across the wavefront. */
typedef enum { SHAPE_SAME, SHAPE_ADJACENT, SHAPE_SCATTERED } Shape;

/* A lane's offset is its address plus the bias, modulo 2^32. */
typedef struct {
    const uint32_t *addresses;
    uint32_t bias;
    uint64_t mask;
    /* What survey finds. */
    uint64_t used;  /* as used_slices gives */
    bool is_ragged; /* one of those has lanes that are off */
    Shape shape;
    uint32_t origin; /* if it is ragged and not scattered: the offset that lane 0 has or would have */
} Transfer;

WIDEST_INLINE bool is_zero(const Slice *slice)
{
    Pair halves = ((const Pair *)slice)[0] | ((const Pair *)slice)[1];

    return !(halves | __builtin_shufflevector(halves, halves, 1, 0))[0];
}

/* All ones in the slice's lanes that are in the mask. */
#define LANES_IN(mask, first) ((Slice)((SPLAT(~(uint32_t)((mask) >> (first))) & 1U << LANE_NUMBERS) == 0))
#define OFFSETS_IN(transfer, first) (SLICE_AT(&(transfer)->addresses[first]) + (transfer)->bias)

WIDEST_INLINE size_t offset_in(const Transfer *transfer, size_t lane)
{
    return (uint32_t)(transfer->addresses[lane] + transfer->bias);
}

WIDEST_INLINE bool slices_are_regular(const Transfer *transfer, uint32_t last, uint32_t step)
{
    const uint32_t *addresses = transfer->addresses;
    Slice strays = {0};

    if (last < (SLICE_LANES - 1) * step)
        return false;
    IN_SLICES(transfer->used, {
        if (offset_in(transfer, first) > last - (SLICE_LANES - 1) * step)
            return false;
        strays |= SLICE_AT(&addresses[first]) ^ (LANE_NUMBERS * step + LIKE_FIRST(SLICE_AT(&addresses[first])));
    });
    return is_zero(&strays);
}

/* There must be room for the lanes that are off, too. */
WIDEST_INLINE bool ragged_is_regular(Transfer *transfer, uint32_t last, uint32_t step)
{
    uint32_t lowest = (uint32_t)__builtin_ctzll(transfer->mask), start = transfer->addresses[lowest] - lowest * step;
    Slice strays = {0};

    transfer->origin = start + transfer->bias;
    if ((uint64_t)transfer->origin + (uint64_t)(R600_LANES - 1) * step > last)
        return false;
    FOR_EACH_LANE (first, transfer->used)
        strays |=
            (SLICE_AT(&transfer->addresses[first]) ^ (SPLAT(start + (uint32_t)first * step) + LANE_NUMBERS * step)) &
            LANES_IN(transfer->mask, first);
    return is_zero(&strays);
}

WIDEST_INLINE bool is_regular(Transfer *transfer, uint32_t last, uint32_t step)
{
    return transfer->is_ragged ? ragged_is_regular(transfer, last, step) : slices_are_regular(transfer, last, step);
}

/* Fails if any offset is past `last`. Adjacent addresses are `step` apart. */
WIDEST_INLINE bool survey(Transfer *transfer, uint32_t last, uint32_t step)
{
    uint64_t mask = transfer->mask, others = mask & (mask - 1);
    Slice outside = {0};

    transfer->used = mask == ALL_LANES ? FIRST_LANES : used_slices(mask);
    transfer->is_ragged = mask != transfer->used * WHOLE_SLICE;
    if (mask) { /* the lowest two lanes tell which shape to try */
        unsigned low = (unsigned)__builtin_ctzll(mask), next = others ? (unsigned)__builtin_ctzll(others) : low;
        uint32_t distance = transfer->addresses[next] - transfer->addresses[low];

        transfer->shape = distance ? SHAPE_ADJACENT : SHAPE_SAME;
        if (distance ? distance == (next - low) * step && is_regular(transfer, last, step)
                     : is_regular(transfer, last, 0))
            return true;
    }
    transfer->shape = SHAPE_SCATTERED;
    if (mask == ALL_LANES)
        IN_SLICES(FIRST_LANES, outside |= (Slice)(OFFSETS_IN(transfer, first) > last));
    else
        FOR_EACH_LANE (first, transfer->used)
            outside |= (Slice)(OFFSETS_IN(transfer, first) > last) & LANES_IN(mask, first);
    return is_zero(&outside);
}

/* Later work-groups mostly go on along the same rows, and those are too many for the host to follow by itself. */
WIDEST_INLINE void look_ahead(const uint8_t *bytes, const Transfer *transfer, size_t scale, size_t step)
{
    enum { DISTANCE = 256 };

    if (transfer->shape != SHAPE_ADJACENT || transfer->used != FIRST_LANES)
        return;
#pragma GCC unroll 4
    for (size_t lane = 0; lane < R600_LANES; lane += (size_t)2 * SLICE_LANES)
        __builtin_prefetch(bytes + DISTANCE +
                           scale * (transfer->is_ragged ? transfer->origin + lane * step : offset_in(transfer, lane)));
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
#define ITEM(i) (size == 2 ? (*(const Halves *)bytes)[i] : (*(const Bytes *)bytes)[i])
    if (size == 4)
        SLICE_AT(to) = SLICE_AT(bytes);
    else
        SLICE_AT(to) = SLICE_OF(ITEM);
#undef ITEM
}

/* The slice is stored whole, since the host cannot forward eight stores to the next load of it. */
WIDEST_INLINE void load_scattered(uint32_t *to, const uint8_t *bytes, const uint32_t *addresses, uint32_t bias,
                                  unsigned size)
{
#define ITEM(i) load_item(bytes + (uint32_t)(addresses[i] + bias), size)
    SLICE_AT(to) = SLICE_OF(ITEM);
#undef ITEM
}

/* Lanes that are off read too, and drop the result. */
WIDEST_INLINE void gather_ragged(uint32_t *to, const uint8_t *bytes, uint64_t mask, uint64_t used, unsigned size,
                                 bool is_same)
{
    Slice items = SPLAT(load_item(bytes, size));

    FOR_EACH_LANE (first, used) {
        Slice on = LANES_IN(mask, first);

        if (!is_same)
            load_adjacent((uint32_t *)&items, bytes + first * size, size);
        SLICE_AT(&to[first]) = (items & on) | (SLICE_AT(&to[first]) & ~on);
    }
}

/* Reads items of `size` bytes, which is the survey's step, and extends them with zeros. `to` may be the addresses. */
WIDEST_INLINE void gather(uint32_t *to, const uint8_t *bytes, const Transfer *transfer, unsigned size)
{
#define ITEM(lane) load_item(bytes + offset_in(transfer, lane), size)
    if (transfer->shape == SHAPE_SCATTERED) {
        uint64_t whole = whole_slices(transfer->mask);

        FOR_EACH_LANE (first, whole)
            load_scattered(&to[first], bytes, &transfer->addresses[first], transfer->bias, size);
        FOR_EACH_LANE (lane, transfer->mask & ~(whole * WHOLE_SLICE))
            to[lane] = ITEM(lane);
    } else if (transfer->is_ragged) {
        gather_ragged(to, bytes + transfer->origin, transfer->mask, transfer->used, size,
                      transfer->shape == SHAPE_SAME);
    } else if (transfer->shape == SHAPE_SAME) {
        IN_SLICES(transfer->used, SLICE_AT(&to[first]) = SPLAT(ITEM(first)));
    } else {
        IN_SLICES(transfer->used, load_adjacent(&to[first], bytes + offset_in(transfer, first), size));
    }
#undef ITEM
}

WIDEST_INLINE void store_adjacent(uint8_t *bytes, unsigned size, const uint32_t *from)
{
    typedef uint8_t SliceBytes __attribute__((vector_size(sizeof(Slice))));
    SliceBytes all = (SliceBytes)SLICE_AT(from);

    if (size == 4)
        SLICE_AT(bytes) = SLICE_AT(from);
    else if (size == 2)
        *(Halves *)bytes = __builtin_convertvector(SLICE_AT(from), Halves);
    else
        *(Bytes *)bytes = __builtin_shufflevector(all, all, 0, 4, 8, 12, 16, 20, 24, 28);
}

/* Writes items, at offsets that count in units of `scale` bytes. Of two lanes with one address, the higher wins. */
WIDEST_INLINE void scatter(uint8_t *bytes, const Transfer *transfer, size_t scale, unsigned size, const uint32_t *from)
{
    // NOLINTBEGIN(clang-analyzer-core.CallAndMessage): a lane of the mask is in a slice that is used, and so set
    if (transfer->shape == SHAPE_ADJACENT && !transfer->is_ragged)
        IN_SLICES(transfer->used, store_adjacent(bytes + scale * offset_in(transfer, first), size, &from[first]));
    else if (transfer->mask == ALL_LANES)
#pragma GCC unroll 8
        for (size_t lane = 0; lane < R600_LANES; lane++)
            store_item(bytes + scale * offset_in(transfer, lane), size, from[lane]);
    else
        FOR_EACH_LANE (lane, transfer->mask)
            store_item(bytes + scale * offset_in(transfer, lane), size, from[lane]);
    // NOLINTEND(clang-analyzer-core.CallAndMessage)
}
