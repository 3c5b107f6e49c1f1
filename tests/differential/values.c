#include "tests/differential/values.h"

#include <string.h>

typedef unsigned __int128 Bits;

static const struct {
    uint8_t size, exponent_bits, fraction_bits;
} formats[LANES] = {
    [LANE_I8] = {1, 0, 0},    [LANE_I16] = {2, 0, 0},    [LANE_I32] = {4, 0, 0},
    [LANE_I64] = {8, 0, 0},   [LANE_F16] = {2, 5, 10},   [LANE_F32] = {4, 8, 23},
    [LANE_F64] = {8, 11, 52}, [LANE_F80] = {16, 15, 63}, [LANE_BCD] = {16, 0, 0},
};

uint64_t edge_integer(Random *random, unsigned bits)
{
    static const uint8_t widths[] = {7, 8, 15, 16, 24, 31, 32, 53, 63};
    uint64_t value, any = random_bits(random);

    switch (below(random, 12)) {
    case 0: value = 0; break;
    case 1: value = between(random, -2, 2); break;
    case 2: value = below(random, bits + 3); break;
    case 3: value = between(random, -70, 70); break;
    case 4: value = (UINT64_C(1) << (bits - 1)) + between(random, -2, 1); break;
    case 5: value = ((UINT64_C(1) << PICK(random, widths) % bits) + between(random, -1, 1)) ^ -(any & 1); break;
    case 6: value = (UINT64_C(1) << below(random, bits)) ^ -(any & 1); break;
    case 7: value = low_bits(below(random, bits + 1)) << below(random, bits); break;
    case 8: value = (int64_t)any >> (63 - below(random, bits)); break;
    default: value = any;
    }
    return value & low_bits(bits);
}

static uint64_t edge_fraction(Random *random, unsigned bits)
{
    /* Where a narrower format rounds. */
    static const uint8_t precisions[] = {10, 23, 52};
    unsigned cut = one_in(random, 2) ? below(random, bits) : (bits - PICK(random, precisions) % bits) % bits;
    uint64_t any = random_bits(random), half = UINT64_C(1) << cut >> 1;

    switch (below(random, 10)) {
    case 0:
    case 1: return 0;
    case 2: return UINT64_MAX << (one_in(random, 2) ? 0 : cut);
    case 3: return UINT64_C(1) << (one_in(random, 2) ? bits - 1 : below(random, bits));
    case 4: return any << (bits - below(random, 8));
    case 5: return (any << cut | half) + between(random, -1, 1);
    case 6: return (UINT64_MAX << cut | half) + between(random, -1, 1);
    case 7: return any & low_bits(cut);
    default: return any;
    }
}

static int edge_exponent(Random *random, int highest, int precision)
{
    /* The limits of the integers and of the narrower formats. */
    static const int limits[] = {-1,  0,   7,   15,  23,   31,   52,   59,    62,    63, 64,
                                 -14, -24, -64, 127, -126, -149, 1023, -1022, -1074, 14};
    int bias = highest / 2, exponent;

    switch (below(random, 12)) {
    case 0:
    case 1: return 0;
    case 2: return highest;
    case 3: exponent = one_in(random, 2) ? between(random, 1, 2) : between(random, 1, precision + 2); break;
    case 4: exponent = highest - between(random, 0, 3); break;
    case 5: exponent = bias + (one_in(random, 2) ? bias : -bias) / 2 + between(random, -2, 2); break;
    case 6:
    case 7: exponent = bias + PICK(random, limits) + between(random, -1, 1); break;
    case 8: exponent = bias + between(random, -70, 70); break;
    case 9: return below(random, highest);
    default: exponent = bias + between(random, -2, 2);
    }
    return exponent < 0 || exponent > highest ? bias : exponent;
}

/* Exception flags are sticky, so a lane's own shows only if the other lanes are tame. */
typedef enum { EXACT, INEXACT, WILD } Temper;

static Bits make_float(Random *random, Lane lane, Temper temper)
{
    unsigned bits = formats[lane].fraction_bits, exponent_bits = formats[lane].exponent_bits;
    int highest = low_bits(exponent_bits);
    int exponent = temper == WILD ? edge_exponent(random, highest, bits) : highest / 2 + between(random, -3, 6);
    uint64_t fraction = temper == WILD ? edge_fraction(random, bits) : random_bits(random);

    fraction = (temper == EXACT ? fraction << (bits - 2) : fraction) & low_bits(bits);
    if (lane == LANE_F80) {
        bool is_unsupported = temper == WILD && one_in(random, 16);

        fraction |= (uint64_t)((exponent != 0) != is_unsupported) << bits++;
    }
    return (Bits)(below(random, 2) << exponent_bits | exponent) << bits | fraction;
}

static Bits make_decimal(Random *random)
{
    Bits value = 0;
    bool nines = one_in(random, 8);

    for (unsigned digits = below(random, 19); digits; digits--)
        value = value << 4 | (nines ? 9 : below(random, 10));
    return value | (Bits)(random_bits(random) & (one_in(random, 8) ? 0xff : 0x80)) << 72;
}

static Bits make_value(Random *random, Lane lane, Temper temper)
{
    if (lane == LANE_BCD)
        return make_decimal(random);
    if (formats[lane].exponent_bits)
        return make_float(random, lane, temper);
    if (temper == WILD)
        return edge_integer(random, 8 * formats[lane].size);
    return temper == EXACT ? below(random, 8 * formats[lane].size + 2) : random_bits(random);
}

static Bits make_twin(Random *random, Lane lane, Bits value)
{
    unsigned bits = lane == LANE_F80 ? 80 : 8 * formats[lane].size;

    if (lane == LANE_BCD || one_in(random, 2))
        return value;
    if (one_in(random, 2))
        value = formats[lane].exponent_bits ? value ^ (Bits)1 << (bits - 1) : -value;
    return value ^ (one_in(random, 2) ? below(random, 4) : (Bits)1 << below(random, bits));
}

void pools_fill(Pools *pools, Random *random)
{
    enum { RUN = 64 };

    for (Lane lane = 0; lane < LANES; lane++) {
        unsigned size = formats[lane].size;

        for (unsigned run = 0; run < POOL_SIZE + POOL_SLACK; run += RUN) {
            Temper usual = one_in(random, 2) ? WILD : one_in(random, 2) ? EXACT : INEXACT;

            for (unsigned at = run; at < run + RUN; at += size) {
                Bits value = make_value(random, lane, one_in(random, 6) ? WILD : usual);
                Bits twin = make_twin(random, lane, value);

                memcpy(&pools->values[lane][at], &value, size);
                memcpy(&pools->twins[lane][at], &twin, size);
            }
        }
    }
}

const uint8_t *pools_draw(const Pools *pools, Random *random, Lane lane, unsigned kin)
{
    uint64_t any = random_bits(random);
    unsigned choice = any >> 61, place = (choice < 5 ? any : kin) % POOL_SIZE & -formats[lane].size;

    return (choice == 7 ? pools->twins : pools->values)[lane] + place;
}
