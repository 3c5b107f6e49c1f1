/* Each ALU operation of results.def, on every combination of edge values and on random ones. */
#include "tests/r600/chip.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* A result is right if it is one of `bits`, or a float within `tolerance` of the first. Any NaN stands for all. */
typedef struct {
    uint32_t bits[4];
    bool is_float, is_open;
    float tolerance;
    enum { NO_PREDICATE, HOLDS, FAILS } predicate;
} Expected;

static float flush(float x)
{
    return fabsf(x) < FLT_MIN ? copysignf(0, x) : x;
}

/* With no denormals, a product just below the smallest float has all its digits, and so does not round up to it. */
static float product(float x, float y)
{
    return fabsf((float)(2.0 * x * y)) < 2 * FLT_MIN ? copysignf(0, x * y) : x * y;
}

static Expected either(uint32_t a, uint32_t b)
{
    return (Expected){.bits = {a, b, a, b}};
}

static Expected bits(uint32_t a)
{
    return either(a, a);
}

static Expected number(float x)
{
    Expected expected = bits(bits_of(flush(x)));

    expected.is_float = true;
    return expected;
}

/* The next four are for what the sources leave open. */
static Expected anything(void)
{
    return (Expected){.is_open = true};
}

static Expected zero(void)
{
    return either(0, 0x80000000);
}

/* One of the two, flushed or not. */
static Expected among(uint32_t a, uint32_t b)
{
    return (Expected){.bits = {a, b, bits_of(flush(float_of(a))), bits_of(flush(float_of(b)))}, .is_float = true};
}

/* To one unit in the last place. */
static Expected near(long double x)
{
    Expected expected = number((float)x);

    expected.tolerance = isfinite((float)x) ? fabsf(flush((float)x)) * FLT_EPSILON : 0;
    return expected;
}

static Expected not_nan(uint32_t a, uint32_t b)
{
    return isnan(float_of(a)) ? among(b, b) : among(a, a);
}

static Expected legacy_muladd(float x, float y, float z, float scale)
{
    bool is_zero = x == 0 || y == 0;

    return is_zero && z == 0 ? zero() : number(flush((is_zero ? 0 : product(x, y)) + z) * scale);
}

/* R600 takes radians, and its successors turns; both within half a turn of zero. */
static Expected wave(long double (*function)(long double), float x, R600Generation generation)
{
    long double radians = generation == R600_GEN_R600 ? x : x * 2 * M_PIl;
    Expected expected = number((float)function(radians));

    expected.tolerance = FLT_EPSILON;
    return isfinite(x) && fabsl(radians) > M_PIl ? anything() : expected;
}

static Expected saturated(double x, double min, double max)
{
    return bits(isnan(x) ? 0 : (int64_t)fmin(fmax(x, min), max));
}

static Expected predicate(bool holds, float otherwise)
{
    Expected expected = among(bits_of(holds ? 0 : otherwise), bits_of(holds ? 0 : otherwise));

    expected.predicate = holds ? HOLDS : FAILS;
    return expected;
}

/* Sign-extended. Above the source's top bit there are more of it. */
static int64_t field(int64_t source, unsigned offset, unsigned width)
{
    int64_t value = source >> offset & (int64_t)low_bits(width);

    return width && value >> (width - 1) ? value - (INT64_C(1) << width) : value;
}

static int32_t reversed(uint32_t a)
{
    uint32_t result = 0;

    for (int bit = 0; bit < 32; bit++)
        result = result << 1 | (a >> bit & 1);
    return result;
}

static float from_half(uint32_t half)
{
    int exponent = half >> 10 & 31, fraction = half & 1023;
    float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                 : exponent     ? ldexpf(1024 + fraction, exponent - 25)
                                : ldexpf(fraction, -24);

    return half & 0x8000 ? -size : size;
}

/* The nearest, found by bisection; the even one in a tie. */
static Expected to_half(float x)
{
    uint32_t low = 0;

    if (isnan(x))
        return anything();
    for (uint32_t step = 0x4000; step; step /= 2)
        if (low + step < 0x7c00 && from_half(low + step) <= fabsf(x))
            low += step;

    float middle = (from_half(low) + (low == 0x7bff ? 65536 : from_half(low + 1))) / 2;
    return bits((signbit(x) ? 0x8000 : 0) | (low + (fabsf(x) > middle || (fabsf(x) == middle && low % 2))));
}

static Expected expected_of(R600AluOp op, const uint32_t sources[3], R600Generation generation)
{
    uint32_t a = sources[0], b = sources[1], c = sources[2];
    int32_t i = a, j = b, k = c;
    float x = flush(float_of(a)), y = flush(float_of(b)), z = flush(float_of(c));

    switch (op) {
#define RESULT(name, expectation) \
    case R600_ALU_##name:         \
        return expectation;
#include "tests/r600/results.def"
#undef RESULT
    default: abort();
    }
}

static const R600AluOp ops[] = {
#define RESULT(name, expectation) R600_ALU_##name,
#include "tests/r600/results.def"
#undef RESULT
};

static bool is_right(Expected expected, const GpuVector *got)
{
    bool matches = expected.is_open;

    for (size_t i = 0; i < 4; i++)
        matches |= got->u[0] == expected.bits[i] ||
                   (expected.is_float && isnan(got->f[0]) && isnan(float_of(expected.bits[i])));
    matches |= expected.tolerance > 0 && fabsf(got->f[0] - float_of(expected.bits[0])) <= expected.tolerance;
    return matches && got->u[1] == expected.predicate;
}

/* Operations with three sources take only the first 16. */
static const uint32_t edges[] = {
    0,          1,          8,          31,         33,         0x80000000, 0xffffffff, 0x7f800000,
    0xff800000, 0x3f800000, 0xbfc00000, 0x3f800001, 0x7f7fffff, 0x00800000, 0x12345678, 0x3f000000,
    2,          32,         0x7fffffff, 0x7fc00000, 0x7f800001, 0x807fffff, 0x80800000, 0xff7fffff,
    0xbf800000, 0xbf000000, 0x40200000, 0x3effffff, 0x3e800000, 0x4f000000, 0xcf000000, 0x4f800000,
    0x4b000001, 0x477ff000, 0x33000000, 0x00ffffff, 0xfffffc00, 0x42fe0000, 0xc3160000, 0xb3000000,
};

enum { RANDOM_COUNT = 333, MOST_VERTICES = 16 * 16 * 16 + RANDOM_COUNT };

static size_t fill_sources(GpuVector *sources, unsigned source_count)
{
    size_t base = source_count == 3 ? 16 : COUNT_OF(edges), count = 1;
    Random random = {source_count};

    for (unsigned i = 0; i < source_count; i++)
        count *= base;
    for (size_t i = 0; i < count; i++)
        sources[i] = (GpuVector){.u = {edges[i % base], edges[i / base % base], edges[i / base / base % base]}};
    for (size_t i = 0; i < RANDOM_COUNT * 3; i++) {
        float modest = ldexpf(between(&random, -0xffffff, 0xffffff), between(&random, -30, -18));

        sources[count + i / 3].u[i % 3] = i / 3 % 2 ? random_bits(&random) : bits_of(modest);
    }
    return count + RANDOM_COUNT;
}

/* The sources are T1.XYZ. The result is T2.X, and T2.Y is 1 or 2 as a predicate holds or fails. */
static void write_program(char *text, R600AluOp op, R600Generation generation, bool in_trans)
{
    const R600Row *row = &r600_alu_rows[op];
    unsigned copies = row->unit[generation] == R600_UNIT_XYZW ? 4 : row->unit[generation] == R600_UNIT_XYZ ? 3 : 1;
    bool is_predicate = strncmp(row->name, "PRED", 4) == 0;

    text = stpcpy(text, in_trans ? "MOV T2.Y, 0; x NOP ||" : "MOV T2.Y, 0;");
    for (unsigned i = 0; i < copies; i++)
        text += sprintf(text, "%s %s T2.%c%s%.*s%s", i ? "||" : "", row->name, "XYZW"[i], i ? " (MASKED)" : "",
                        6 * row->sources, ", T1.X, T1.Y, T1.Z", is_predicate ? " UPDATE_PRED" : "");
    if (is_predicate)
        text = stpcpy(text, "; MOV T2.Y, 1 PRED_SEL=ONE; MOV T2.Y, 2 PRED_SEL=ZERO");
    stpcpy(text, "; EXPORT_DONE PARAM[0], T2.XY00");
}

static void check_operation(const Chip *chip, R600AluOp op, const GpuVector *sources, size_t count, bool in_trans)
{
    GpuVertices vertices = {.count = count, .attributes = {sources}, .attribute_count = 1};
    char text[TEXT_SIZE];

    write_program(text, op, chip->generation, in_trans);
    for (size_t i = run_vertices(chip, text, &vertices, NULL) == GPU_DONE ? 0 : count; i < count; i++) {
        Expected expected = expected_of(op, sources[i].u, chip->generation);
        const GpuVector *got = &vertices.outputs[GPU_POSITIONS][i];

        if (!is_right(expected, got)) {
            cr_expect_fail("%s: %s of %08x, %08x, %08x gives %08x and predicate %u, not %08x and %u", chip->name,
                           r600_alu_rows[op].name, sources[i].u[0], sources[i].u[1], sources[i].u[2], got->u[0],
                           got->u[1], expected.bits[0], expected.predicate);
            break;
        }
    }
    free_outputs(&vertices);
}

Test(r600_arithmetic, every_operation_gives_its_result_in_each_kind_of_slot)
{
    static GpuVector sources[MOST_VERTICES];

    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        const R600Row *row = &r600_alu_rows[ops[i]];
        size_t count = fill_sources(sources, row->sources);

        EACH_CHIP (chip, ALL) {
            if (row->unit[chip->generation] != R600_UNIT_NONE)
                check_operation(chip, ops[i], sources, count, false);
            if (row->unit[chip->generation] == R600_UNIT_ANY && chip->generation == R600_GEN_EVERGREEN)
                check_operation(chip, ops[i], sources, count, true);
        }
    }
}

void cover_arithmetic(Coverage *coverage)
{
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        coverage->alu[ops[i]] = true;
}
