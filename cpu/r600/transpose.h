/* Transfers of two or four words for each lane, which lie side by side in memory and in separate rows of registers.
 * Each lane makes one access. None is for a ragged transfer. */
#pragma once

#include "cpu/r600/transfer.h"

typedef uint64_t Doubleword __attribute__((aligned(1)));

/* Each half by itself. */
WIDEST_INLINE void transpose(Slice rows[4])
{
#define WEAVE_WORDS(a, b, i) __builtin_shufflevector(a, b, i, i + 8, i + 1, i + 9, i + 4, i + 12, i + 5, i + 13)
#define WEAVE_PAIRS(a, b, i) __builtin_shufflevector(a, b, i, i + 1, i + 8, i + 9, i + 4, i + 5, i + 12, i + 13)
    Slice a = WEAVE_WORDS(rows[0], rows[1], 0), b = WEAVE_WORDS(rows[2], rows[3], 0);
    Slice c = WEAVE_WORDS(rows[0], rows[1], 2), d = WEAVE_WORDS(rows[2], rows[3], 2);

    rows[0] = WEAVE_PAIRS(a, b, 0);
    rows[1] = WEAVE_PAIRS(a, b, 2);
    rows[2] = WEAVE_PAIRS(c, d, 0);
    rows[3] = WEAVE_PAIRS(c, d, 2);
#undef WEAVE_WORDS
#undef WEAVE_PAIRS
}

WIDEST_INLINE Quad load_quad(const uint8_t *bytes, unsigned count)
{
    return count == 4 ? *(const Quad *)bytes : (Quad)(Pair){*(const Doubleword *)bytes};
}

WIDEST_INLINE void store_quad(uint8_t *bytes, unsigned count, Quad words)
{
    if (count == 4)
        *(Quad *)bytes = words;
    else
        *(Doubleword *)bytes = ((Pair)words)[0];
}

/* One of the `count` rows may be the addresses. */
WIDEST_INLINE void gather_vectors(R600Lanes *to, const uint8_t *bytes, const Transfer *transfer, unsigned count)
{
    FOR_EACH_LANE (first, transfer->used) {
        Slice rows[4];

#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            rows[i] = __builtin_shufflevector(load_quad(bytes + offset_in(transfer, first + i), count),
                                              load_quad(bytes + offset_in(transfer, first + i + 4), count), 0, 1, 2, 3,
                                              4, 5, 6, 7);
        transpose(rows);
#pragma GCC unroll 4
        for (unsigned c = 0; c < count; c++)
            SLICE_AT(&to[c].lane[first]) = rows[c];
    }
}

/* Offsets count in words. Fails unless all are aligned: if lanes overlapped in part, the order would show. */
WIDEST_INLINE bool scatter_vectors(uint8_t *bytes, const Transfer *transfer, const R600Lanes *from, unsigned count)
{
    Slice strays = {0};

    IN_SLICES(transfer->used, strays |= SLICE_AT(&transfer->addresses[first]) & (count - 1));
    if (!is_zero(&strays))
        return false;
    FOR_EACH_LANE (first, transfer->used) {
        Slice rows[4] = {0};

#pragma GCC unroll 4
        for (unsigned c = 0; c < count; c++)
            rows[c] = SLICE_AT(&from[c].lane[first]);
        transpose(rows);
#pragma GCC unroll 8
        for (size_t i = 0; i < SLICE_LANES; i++)
            store_quad(bytes + 4 * offset_in(transfer, first + i), count,
                       i < 4 ? __builtin_shufflevector(rows[i % 4], rows[i % 4], 0, 1, 2, 3)
                             : __builtin_shufflevector(rows[i % 4], rows[i % 4], 4, 5, 6, 7));
    }
    return true;
}
