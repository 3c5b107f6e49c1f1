/* AVX-512's special float operations, against values worked out from the tables in Intel's manual. tests/simde has
 * their ordinary cases. */
#include <criterion/criterion.h>

#include "cpu/ir/vector_float.h"

enum { IE = FLOAT_INVALID, DE = FLOAT_DENORMAL, ZE = FLOAT_DIVIDE_BY_ZERO, PE = FLOAT_INEXACT };
enum { OE = FLOAT_OVERFLOW | PE, UE = FLOAT_UNDERFLOW | PE, DAZ = FLOAT_FLUSH_OPERANDS, FTZ = FLOAT_FLUSH_RESULTS };
enum { HALF = 0x3f000000, ONE = 0x3f800000, TWO = 0x40000000, THREE = 0x40400000, LARGEST = 0x7f7fffff };
enum { INF = 0x7f800000, QNAN = 0x7fc00001, SNAN_2 = 0x7f800002, QUIETED = 0x7fc00002, OLD = 0x12345678 };

#define MINUS(bits) (0x80000000U | (bits))
#define INDEFINITE MINUS(0x7fc00000)

static const struct {
    VectorOp op;
    uint32_t a, b, imm, result, flags, flush;
    FloatRounding rounding;
} singles[] = {
#define ROW(name, x, y, immediate, ...)                                                    \
    {                                                                                      \
        .op = VECTOR_##name, .a = (x), .b = (y), .imm = (immediate), .result = __VA_ARGS__ \
    }
    ROW(FSCALE, THREE, MINUS(HALF), 0, 0x3fc00000),
    ROW(FSCALE, ONE, MINUS(1), 0, HALF), /* the floor is -1, and only the first operand is reported */
    ROW(FSCALE, ONE, MINUS(1), 0, ONE, 0, DAZ),
    ROW(FSCALE, 1, ONE, 0, 2, DE),
    ROW(FSCALE, 3, MINUS(ONE), 0, 2, DE | UE),
    ROW(FSCALE, ONE, MINUS(0x43000000), 0, 0, UE, FTZ),
    ROW(FSCALE, ONE, LARGEST, 0, INF, OE),
    ROW(FSCALE, ONE, 0x43000000, 0, LARGEST, OE, 0, FLOAT_TO_ZERO),
    ROW(FSCALE, LARGEST, MINUS(LARGEST), 0, 1, UE, 0, FLOAT_UP),
    ROW(FSCALE, MINUS(QNAN), INF, 0, INF),
    ROW(FSCALE, QNAN, MINUS(INF), 0, 0),
    ROW(FSCALE, QNAN, SNAN_2, 0, QNAN, IE),
    ROW(FSCALE, SNAN_2, INF, 0, QUIETED, IE),
    ROW(FSCALE, INF, MINUS(INF), 0, INDEFINITE, IE),
    ROW(FSCALE, 0, INF, 0, INDEFINITE, IE),
    ROW(FSCALE, MINUS(0), MINUS(INF), 0, MINUS(0)),
    ROW(FSCALE, MINUS(TWO), INF, 0, MINUS(INF)),

    ROW(FRANGE, 0, MINUS(0), 4, MINUS(0)),
    ROW(FRANGE, MINUS(0), 0, 5, 0),
    ROW(FRANGE, TWO, MINUS(TWO), 6, MINUS(TWO)),
    ROW(FRANGE, TWO, MINUS(TWO), 7, TWO),
    ROW(FRANGE, MINUS(THREE), TWO, 2, MINUS(TWO)),
    ROW(FRANGE, MINUS(THREE), MINUS(TWO), 9, TWO),
    ROW(FRANGE, QNAN, 1, 12, MINUS(1)),
    ROW(FRANGE, QNAN, MINUS(QUIETED), 5, QNAN),
    ROW(FRANGE, QNAN, SNAN_2, 12, QUIETED, IE),
    ROW(FRANGE, ONE, 1, 4, 1, DE),
    ROW(FRANGE, ONE, 1, 4, 0, 0, DAZ),

    ROW(FFIX_UP, QNAN, 0xfffffff0, 0xff, OLD),
    ROW(FFIX_UP, SNAN_2, 0x20, 0x10, QUIETED, IE),
    ROW(FFIX_UP, MINUS(0), 0x600, 0x01, MINUS(INF), ZE),
    ROW(FFIX_UP, 1, 0x100, 0x03, 0, ZE | IE, DAZ),
    ROW(FFIX_UP, 1, 0x10000000, 0xff, 1),
    ROW(FFIX_UP, ONE, 0xc000, 0x08, 0x42b40000, IE),
    ROW(FFIX_UP, MINUS(INF), 0xf0000, 0xdf, MINUS(LARGEST)),
    ROW(FFIX_UP, INF, 0x300000, 0x80, INDEFINITE, IE),
    ROW(FFIX_UP, MINUS(ONE), 0xb000000, 0x40, HALF, IE),

    ROW(FROUND_SCALED, 0x3fa00000, 0, 0x10, ONE, PE), /* 1.25 lies between two halves */
    ROW(FROUND_SCALED, 0x3fa00000, 0, 0x1a, 0x3fc00000),
    ROW(FROUND_SCALED, 0x3fa00000, 0, 0x15, 0x3fc00000, PE, 0, FLOAT_UP),
    ROW(FROUND_SCALED, LARGEST, 0, 0xf0, LARGEST),
    ROW(FROUND_SCALED, 1, 0, 0xf2, 0x38000000, PE),
    ROW(FROUND_SCALED, MINUS(1), 0, 0x01, MINUS(0), 0, DAZ),
    ROW(FROUND_SCALED, SNAN_2, 0, 0x08, QUIETED, IE),
    ROW(FREDUCE, 0x3fa00000, 0, 0x02, MINUS(0x3f400000)),
    ROW(FREDUCE, TWO, 0, 0x01, MINUS(0)),
    ROW(FREDUCE, MINUS(0), 0, 0x00, 0),
    ROW(FREDUCE, MINUS(INF), 0, 0x01, 0),
    ROW(FREDUCE, 1, 0, 0x00, 1),
    ROW(FREDUCE, 1, 0, 0x02, MINUS(ONE - 1), PE),

    ROW(FEXPONENT, MINUS(THREE), 0, 0, ONE),
    ROW(FEXPONENT, ONE, 0, 0, 0, 0, 0, FLOAT_DOWN),
    ROW(FEXPONENT, 1, 0, 0, MINUS(0x43150000), DE),
    ROW(FEXPONENT, 1, 0, 0, MINUS(INF), 0, DAZ),
    ROW(FEXPONENT, MINUS(INF), 0, 0, INF),
    ROW(FMANTISSA, MINUS(THREE), 0, 0, MINUS(0x3fc00000)),
    ROW(FMANTISSA, MINUS(THREE), 0, 5, 0x3f400000),
    ROW(FMANTISSA, 0x40800000, 0, 1, ONE),
    ROW(FMANTISSA, 0x40800000, 0, 2, HALF),
    ROW(FMANTISSA, 3, 0, 3, 0x3f400000, DE),
    ROW(FMANTISSA, MINUS(0), 0, 10, MINUS(ONE)),
    ROW(FMANTISSA, MINUS(INF), 0, 8, INDEFINITE, IE),

    ROW(FCLASS, MINUS(1), 0, 0x40, UINT32_MAX),
    ROW(FCLASS, MINUS(1), 0, 0xfb, 0, 0, DAZ),
    ROW(FCLASS, MINUS(INF), 0, 0xef, 0),
    ROW(FCLASS, SNAN_2, 0, 0x80, UINT32_MAX),
    ROW(FCLASS, ONE, 0, 0xff, 0),

    ROW(FRECIPROCAL, MINUS(0), 0, 0, MINUS(INF)),
    ROW(FRECIPROCAL, 0x00400000, 0, 0, 0x7f000000),
    ROW(FRECIPROCAL, 0x00400000, 0, 0, INF, 0, DAZ),
    ROW(FRECIPROCAL, 0x7f000000, 0, 0, 0x00400000),
    ROW(FRECIPROCAL, 0x7f000000, 0, 0, 0, 0, FTZ),
    ROW(FRECIPROCAL, 1, 0, 0, INF, 0, 0, FLOAT_DOWN),
    ROW(FRECIPROCAL, SNAN_2, 0, 0, QUIETED),
    ROW(FRECIPROCAL_ROOT, 0x40800000, 0, 0, HALF),
    ROW(FRECIPROCAL_ROOT, MINUS(0), 0, 0, MINUS(INF)),
    ROW(FRECIPROCAL_ROOT, MINUS(INF), 0, 0, INDEFINITE),
    ROW(FRECIPROCAL_ROOT, INF, 0, 0, 0),
};

static uint32_t evaluate(VectorOp op, FloatEnv *env, uint32_t a, uint32_t b, unsigned imm)
{
    IrWide result, first = {.u32 = {a}}, second = {.u32 = {op > VECTOR_FMA ? a : b}};

    vector_float_evaluate(&(VectorCall){op, LANE_F32, 4, IR_V128, imm, &first, &second, &(IrWide){.u32 = {OLD}}, env},
                          &result);
    return result.u32[0];
}

Test(vector_float_special, special_cases_follow_the_manual)
{
    for (size_t i = 0; i < sizeof singles / sizeof *singles; i++) {
        FloatEnv env = {
            .rounding = singles[i].rounding, .flush = singles[i].flush, .policy = {FLOAT_NAN_FIRST, false, true}};
        uint32_t result = evaluate(singles[i].op, &env, singles[i].a, singles[i].b, singles[i].imm);

        cr_expect(result == singles[i].result && (env.flags & FLOAT_STICKY_FLAGS) == singles[i].flags,
                  "row %zu gave %#x with flags %#x", i, result, env.flags);
    }
}
