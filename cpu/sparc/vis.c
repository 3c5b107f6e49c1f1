/* The VIS instructions that are functions in C. Lane 0 is the least significant. */
#include <assert.h>
#include <stdlib.h>

#include "cpu/sparc/fpu.h"

static inline int64_t lane(uint64_t value, unsigned bits, unsigned index)
{
    return (int64_t)(value >> bits * index & ((UINT64_C(1) << bits) - 1));
}

static inline int64_t signed_lane(uint64_t value, unsigned bits, unsigned index)
{
    return (int64_t)(value << (64 - bits * (index + 1))) >> (64 - bits);
}

static inline int64_t clip(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static inline int64_t saturate(int64_t value, unsigned bits)
{
    int64_t most = (INT64_C(1) << (bits - 1)) - 1;

    return clip(value, ~most, most);
}

/* A left shift that is defined for negative numbers. */
static inline int64_t scale(int64_t value, int64_t count)
{
    return value * (INT64_C(1) << count);
}

/* Halves round up. */
static inline int64_t round_off(int64_t value, unsigned bits)
{
    return (value + (INT64_C(1) << (bits - 1))) >> bits;
}

static inline int64_t add_end_around(int64_t a, int64_t b)
{
    return a + b + ((a + b) >> 16);
}

/* Bytes are numbered from the most significant of `a`. */
static inline int64_t pick_byte(uint64_t a, uint64_t b, int64_t number)
{
    return lane(number < 8 ? a : b, 8, 7 - number % 8);
}

/* The digit of GSR.mask with which bshuffle takes byte `index` from rs1 if `first`, or else from rs2. */
static inline int64_t mask_digit(unsigned index, bool first)
{
    return (first ? 7 : 15) - (int64_t)index;
}

/* Lane i of rs1 and of rs2, as signed and as unsigned numbers of so many bits. */
#define X(bits) signed_lane(a, bits, i)
#define Y(bits) signed_lane(b, bits, i)
#define UX(bits) lane(a, bits, i)
#define UY(bits) lane(b, bits, i)
#define SCALE ((int64_t)(gsr & GSR_SCALE) >> GSR_SCALE_SHIFT)

/* LANES(id, how many, the bits of each, the value of lane i) */
/* clang-format off */
#define LANE_FUNCTIONS \
    LANES(FCMPLE16,    4, 1,  X(16) <= Y(16)) \
    LANES(FCMPLE32,    2, 1,  X(32) <= Y(32)) \
    LANES(FCMPNE16,    4, 1,  X(16) != Y(16)) \
    LANES(FCMPNE32,    2, 1,  X(32) != Y(32)) \
    LANES(FCMPGT16,    4, 1,  X(16) > Y(16)) \
    LANES(FCMPGT32,    2, 1,  X(32) > Y(32)) \
    LANES(FCMPEQ16,    4, 1,  X(16) == Y(16)) \
    LANES(FCMPEQ32,    2, 1,  X(32) == Y(32)) \
    LANES(FUCMPLE8,    8, 1,  UX(8) <= UY(8)) \
    LANES(FUCMPNE8,    8, 1,  UX(8) != UY(8)) \
    LANES(FUCMPGT8,    8, 1,  UX(8) > UY(8)) \
    LANES(FUCMPEQ8,    8, 1,  UX(8) == UY(8)) \
    LANES(FPADDS16,    4, 16, saturate(X(16) + Y(16), 16)) \
    LANES(FPADDS16S,   2, 16, saturate(X(16) + Y(16), 16)) \
    LANES(FPADDS32,    2, 32, saturate(X(32) + Y(32), 32)) \
    LANES(FPADDS32S,   1, 32, saturate(X(32) + Y(32), 32)) \
    LANES(FPSUBS16,    4, 16, saturate(X(16) - Y(16), 16)) \
    LANES(FPSUBS16S,   2, 16, saturate(X(16) - Y(16), 16)) \
    LANES(FPSUBS32,    2, 32, saturate(X(32) - Y(32), 32)) \
    LANES(FPSUBS32S,   1, 32, saturate(X(32) - Y(32), 32)) \
    LANES(FMEAN16,     4, 16, round_off(X(16) + Y(16), 1)) \
    LANES(FCHKSM16,    4, 16, add_end_around(UX(16), UY(16))) \
    LANES(FMUL8X16,    4, 16, round_off(UX(8) * Y(16), 8)) \
    LANES(FMUL8X16AU,  4, 16, round_off(UX(8) * signed_lane(b, 16, 1), 8)) \
    LANES(FMUL8X16AL,  4, 16, round_off(UX(8) * signed_lane(b, 16, 0), 8)) \
    LANES(FMUL8SUX16,  4, 16, round_off((X(16) & ~0xff) * Y(16), 16)) \
    LANES(FMUL8ULX16,  4, 16, round_off((X(16) & 0xff) * Y(16), 16)) \
    LANES(FMULD8SUX16, 2, 32, (X(16) & ~0xff) * Y(16)) \
    LANES(FMULD8ULX16, 2, 32, (X(16) & 0xff) * Y(16)) \
    LANES(FSLL16,      4, 16, UX(16) << UY(16) % 16) \
    LANES(FSLL32,      2, 32, UX(32) << UY(32) % 32) \
    LANES(FSLAS16,     4, 16, saturate(scale(X(16), UY(16) % 16), 16)) \
    LANES(FSLAS32,     2, 32, saturate(scale(X(32), UY(32) % 32), 32)) \
    LANES(FSRL16,      4, 16, UX(16) >> UY(16) % 16) \
    LANES(FSRL32,      2, 32, UX(32) >> UY(32) % 32) \
    LANES(FSRA16,      4, 16, X(16) >> UY(16) % 16) \
    LANES(FSRA32,      2, 32, X(32) >> UY(32) % 32) \
    LANES(FEXPAND,     4, 16, UY(8) << 4) \
    LANES(FPMERGE,     4, 16, UX(8) << 8 | UY(8)) \
    LANES(FPACK16,     4, 8,  clip(scale(Y(16), SCALE % 16) >> 7, 0, UINT8_MAX)) \
    LANES(FPACK32,     2, 32, UX(32) << 8 | clip(scale(Y(32), SCALE) >> 23, 0, UINT8_MAX)) \
    LANES(FPACKFIX,    2, 16, saturate(scale(Y(32), SCALE) >> 16, 16)) \
    LANES(BSHUFFLE,    8, 8,  pick_byte(a, b, lane(gsr >> GSR_MASK_SHIFT, 4, i))) \
    LANES(CMASK8,      8, 4,  mask_digit(i, b >> i & 1)) \
    LANES(CMASK16,     8, 4,  mask_digit(i, b >> i / 2 & 1)) \
    LANES(CMASK32,     8, 4,  mask_digit(i, b >> i / 4 & 1))

#define LANES(id, count, bits, value) \
    static uint64_t lanes_##id(Cpu *cpu, uint64_t a, uint64_t b, uint64_t gsr) \
    { \
        uint64_t result = 0; \
        (void)cpu, (void)a, (void)gsr; \
        _Pragma("GCC unroll 8") \
        for (unsigned i = 0; i < (count); i++) \
            result |= (uint64_t)lane(value, bits, 0) << (bits) * i; \
        return result; \
    }
/* clang-format on */

LANE_FUNCTIONS
#undef LANES

static uint64_t pixel_distance(Cpu *cpu, uint64_t a, uint64_t b, uint64_t gsr)
{
    uint64_t sum = 0;

    (void)cpu, (void)gsr;
    for (unsigned i = 0; i < 8; i++)
        sum += llabs(UX(8) - UY(8));
    return sum;
}

/* From fixed-point coordinates to an index in a blocked array, whose x and y sides are 64 * 2^n. */
static uint64_t blocked_index(Cpu *cpu, uint64_t point, uint64_t size, uint64_t gsr)
{
    unsigned n = (unsigned)clip((int64_t)(size % 8), 0, 5);
    uint64_t x = point >> 11;
    uint64_t y = point >> 33;
    uint64_t z = point >> 55;
    uint64_t lower = (z & 1) << 4 | (y & 3) << 2 | (x & 3);
    uint64_t middle = (z >> 1 & 15) << 8 | (y >> 2 & 15) << 4 | (x >> 2 & 15);
    uint64_t upper = z >> 5 << 2 * n | lane(y >> 6, n, 0) << n | lane(x >> 6, n, 0);

    (void)cpu, (void)gsr;
    return upper << 17 | middle << 5 | lower;
}

#define RETURN_HELPER(name, function)                    \
    {                                                    \
        static const IrHelper helper = {name, function}; \
        return &helper;                                  \
    }

const IrHelper *sparc_vis_function(SparcOp op)
{
    switch (op) {
#define LANES(id, ...) \
    case SPARC_##id: RETURN_HELPER(#id, lanes_##id)
        LANE_FUNCTIONS
#undef LANES
    case SPARC_PDIST:
    case SPARC_PDISTN: RETURN_HELPER("PDIST", pixel_distance)
    default:
        assert(op == SPARC_ARRAY8 || op == SPARC_ARRAY16 || op == SPARC_ARRAY32);
        RETURN_HELPER("ARRAY", blocked_index)
    }
}
