/* A wavefront's loads and stores take short cuts by the pattern of its addresses and its mask. Each must do what the
 * lanes would do one by one. */
#include "tests/r600/chip.h"

#include <stdio.h>
#include <string.h>

enum { LANES = 64, AREA = 2048, ROUNDS = 1000 };

typedef struct {
    struct {
        uint32_t offset, is_on, unused[2];
    } plans[LANES];
    uint32_t registers[LANES][4];
    uint8_t area[AREA]; /* last, so that to overrun it is a fault */
} Buffer;

typedef struct {
    const char *text;
    unsigned size;
    bool is_store;
} Access;

#define NARROW_STORE(ones)                                \
    "AND_INT T5.Y, T3.X, 3 || AND_INT T5.X, T1.X, " #ones \
    "; LSHL T5.Y, T5.Y, 3; LSHL T5.X, T5.X, T5.Y || LSHL T5.W, " #ones ", T5.Y; MEM_RAT MSKOR T5, T4.X"

static const Access accesses[] = {
    {"VTX_READ_8 T1.X, T3.X BUFFER=1", 1, false},
    {"VTX_READ_16 T1.X, T3.X BUFFER=1", 2, false},
    {"VTX_READ_32 T1.X, T3.X BUFFER=1", 4, false},
    {"VTX_READ_64 T1.XY, T3.X BUFFER=1", 8, false},
    {"VTX_READ_128 T1, T3.X BUFFER=1", 16, false},
    {"MEM_RAT STORE_RAW T1.X, T4.X", 4, true},
    {"MEM_RAT STORE_RAW T1.XY, T4.X", 8, true},
    {"MEM_RAT STORE_RAW T1.XYZW, T4.X", 16, true},
    {NARROW_STORE(255), 1, true},
    {NARROW_STORE(65535), 2, true},
};

static unsigned unit_of(const Access *access)
{
    return access->size < 4 ? access->size : 4;
}

static uint64_t random_mask(Random *random)
{
    uint64_t bits = random_bits(random);

    switch (below(random, 6)) {
    case 0: return bits;
    case 1: return UINT64_MAX >> bits % LANES;
    case 2: return UINT64_MAX << bits % LANES;
    case 3: return (bits & UINT64_MAX / 0xff) * 0xff;
    default: return UINT64_MAX;
    }
}

/* Runs of evenly spaced lanes, often at the end of the area or just past it. One lane may stray. */
static void plan(Random *random, Buffer *buffer, const Access *access)
{
    unsigned unit = unit_of(access), run = 1U << 3 * below(random, 3);
    unsigned step = (unsigned[]){0, unit, access->size}[below(random, 3)], span = (run - 1) * step + access->size;
    unsigned stray = below(random, 4 * LANES), start = 0;
    unsigned alignment = below(random, 2) ? access->size : unit;
    uint64_t mask = random_mask(random);

    for (unsigned lane = 0; lane < LANES; lane++) {
        if (lane % run == 0)
            start = below(random, 2 * LANES / run) ? below(random, AREA - span) / alignment * alignment
                                                   : AREA - span + unit * below(random, 2);
        buffer->plans[lane].offset = lane == stray ? unit * below(random, 600) : start + lane % run * step;
        buffer->plans[lane].is_on = mask >> lane & 1;
    }
}

/* Fails on a fault. Stores go a component at a time. */
static bool predict(Buffer *buffer, const Access *access)
{
    for (unsigned lane = 0; lane < LANES; lane++)
        if (buffer->plans[lane].is_on && buffer->plans[lane].offset + access->size > AREA)
            return false;
    for (unsigned at = 0; at < access->size; at += 4) {
        for (unsigned lane = 0; lane < LANES; lane++) {
            uint32_t *word = &buffer->registers[lane][at / 4], offset = buffer->plans[lane].offset + at;

            if (buffer->plans[lane].is_on && access->is_store) {
                memcpy(&buffer->area[offset], word, unit_of(access));
            } else if (buffer->plans[lane].is_on) {
                *word = 0;
                memcpy(word, &buffer->area[offset], unit_of(access));
            }
        }
    }
    return true;
}

static void check_access(const Chip *chip, Random *random, const Access *access)
{
    char text[TEXT_SIZE];
    Buffer buffer;
    GpuReport report;

    snprintf(text, sizeof text,
             "MULADD_UINT24 T2.X, T0.X, 16, T8.X; VTX_READ_64 T3.XY, T2.X BUFFER=1; VTX_READ_128 T1, T2.X BUFFER=1 "
             "OFFSET=%zu; ADD_INT T3.X, T3.X, T8.X; ADD_INT T3.X, T3.X, %zu; LSHR T4.X, T3.X, 2;"
             "ALU_PUSH_BEFORE; PRED_SETNE_INT _, T3.Y, 0 UPDATE_EXEC; %s; POP;"
             "ADD_INT T2.X, T2.X, %zu; LSHR T2.X, T2.X, 2; MEM_RAT STORE_RAW T1.XYZW, T2.X",
             offsetof(Buffer, registers), offsetof(Buffer, area), access->text, offsetof(Buffer, registers));
    for (size_t i = 0; i < sizeof buffer; i++)
        ((uint8_t *)&buffer)[i] = (uint8_t)random_bits(random);
    plan(random, &buffer, access);

    Buffer expected = buffer;
    GpuOutcome outcome = predict(&expected, access) ? GPU_DONE : GPU_FAULT;

    cr_assert_eq(run_kernel(chip, text, LANES, (uint32_t *)&buffer, sizeof buffer / 4, &report), outcome, "%s: %s: %s",
                 chip->name, access->text, report.message);
    cr_assert_arr_eq(&buffer, &expected, sizeof buffer, "%s: %s", chip->name, access->text);
}

Test(r600_transfers, any_pattern_acts_as_single_lanes)
{
    Random random = {1};

    EACH_CHIP (chip, EG)
        for (unsigned round = 0; round < ROUNDS; round++)
            check_access(chip, &random, &accesses[round % COUNT_OF(accesses)]);
}
