/* References for the float operations that SIMDe lacks or has wrong. Where AVX has the operation on one lane, that is
 * the host's own instruction, and so has the right flags. The others follow the manual. */
#include <immintrin.h>
#include <math.h>

#include "tests/simde/reference.h"

#define A lane_of(&in->a, in->from, i)
#define B lane_of(&in->b, in->from, i)
#define OLD lane_of(&in->old, in->to, i)

/* Runs the instruction on x, y and z, in the manual's order, and gives x. */
#define HOST(text, x, y, z)                                                                    \
    ({                                                                                         \
        __m128i first = {(long long)(x)}, second = {(long long)(y)}, third = {(long long)(z)}; \
        __asm__ volatile(text : "+x"(first) : "x"(second), "x"(third));                        \
        (uint64_t) first[0];                                                                   \
    })
#define EITHER_SIZE(stem, operands, ...) \
    (in->from == 4 ? HOST(stem "ss " operands, __VA_ARGS__) : HOST(stem "sd " operands, __VA_ARGS__))
#define LANE_FUNCTION(name, expression)                  \
    static uint64_t name(const Operands *in, unsigned i) \
    {                                                    \
        return expression;                               \
    }

LANE_FUNCTION(minimum, EITHER_SIZE("vmin", "%2, %1, %0", 0, A, B))
LANE_FUNCTION(maximum, EITHER_SIZE("vmax", "%2, %1, %0", 0, A, B))
LANE_FUNCTION(root, EITHER_SIZE("vsqrt", "%1, %1, %0", 0, A, 0))
LANE_FUNCTION(widen, HOST("vcvtss2sd %1, %1, %0", 0, A, 0))
LANE_FUNCTION(narrow, HOST("vcvtsd2ss %1, %1, %0", 0, A, 0))
LANE_FUNCTION(from_half, HOST("vcvtph2ps %1, %0", 0, A, 0))

#define CASES_4(first, CASE) CASE(first) CASE(first + 1) CASE(first + 2) CASE(first + 3)
#define CASES_16(first, CASE) \
    CASES_4(first, CASE) CASES_4(first + 4, CASE) CASES_4(first + 8, CASE) CASES_4(first + 12, CASE)

static uint64_t to_half(const Operands *in, unsigned i)
{
#define CASE(imm) \
    case imm: return HOST("vcvtps2ph $" #imm ", %1, %0", 0, A, 0);
    switch (in->imm % 8) {
        CASES_4(0, CASE)
    default: return HOST("vcvtps2ph $4, %1, %0", 0, A, 0);
    }
#undef CASE
}

static uint64_t compare(const Operands *in, unsigned i)
{
#define CASE(imm) \
    case imm: return EITHER_SIZE("vcmp", "$" #imm ", %2, %1, %0", 0, A, B) & 1;
    switch (in->imm % 32) {
        CASES_16(0, CASE)
        CASES_16(16, CASE)
    }
#undef CASE
    return 0;
}

/* ZF, PF and CF, from the predicates eq_uq and unord, and either nge_uq or the signalling nge. */
static uint64_t order(const Operands *in, unsigned i)
{
    Operands with = *in;
    uint64_t flags = 0;

    for (int flag = 0; flag < 3; flag++) {
        with.imm = (unsigned[]){8, 3, in->variant}[flag];
        flags |= compare(&with, i) << (int[]){6, 2, 0}[flag];
    }
    return flags;
}

/* `variant` is the order of the operands, and after it the kind in even lanes and in odd ones. */
enum { ADD, SUB, NEGATED_ADD, NEGATED_SUB };

static uint64_t fused(const Operands *in, unsigned i)
{
    unsigned operands = in->variant >> 8;
    uint64_t x = operands == 132 ? OLD : A, y = operands == 213 ? OLD : B;
    uint64_t addend = operands == 132 ? A : operands == 213 ? B : OLD;

    switch (in->variant >> 4 * (i % 2) & 15) {
    case ADD: return EITHER_SIZE("vfmadd231", "%2, %1, %0", addend, x, y);
    case SUB: return EITHER_SIZE("vfmsub231", "%2, %1, %0", addend, x, y);
    case NEGATED_ADD: return EITHER_SIZE("vfnmadd231", "%2, %1, %0", addend, x, y);
    default: return EITHER_SIZE("vfnmsub231", "%2, %1, %0", addend, x, y);
    }
}

/* Integers */

enum { UNSIGNED = 1, TRUNCATES = 2 };

static uint64_t from_integer(const Operands *in, unsigned i)
{
    int64_t whole = signed_lane_of(&in->a, in->from, i);

    if (in->variant & UNSIGNED && whole < 0 && in->from == 8) {
        /* Halved, with the lost bit kept for the rounding. */
        whole = (int64_t)(A >> 1 | (A & 1));
        return bits_of(2 * (in->to == 4 ? (float)whole : (double)whole), in->to);
    }
    whole = in->variant & UNSIGNED ? (int64_t)A : whole;
    return bits_of(in->to == 4 ? (float)whole : (double)whole, in->to);
}

static uint64_t to_integer(const Operands *in, unsigned i)
{
    const unsigned csr = _mm_getcsr();
    const double span = ldexp(1, 8 * in->to), lowest = in->variant & UNSIGNED ? 0 : -span / 2;
    volatile double x = number_of(A, in->from), whole = in->variant & TRUNCATES ? trunc(x) : nearbyint(x);
    volatile bool fits = whole >= lowest && whole < lowest + span, is_exact = whole == x;
    volatile uint64_t result = whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;

    _mm_setcsr(csr | (!fits ? _MM_EXCEPT_INVALID : is_exact ? 0 : _MM_EXCEPT_INEXACT));
    return fits ? result : in->variant & UNSIGNED ? UINT64_MAX : UINT64_C(1) << (8 * in->to - 1);
}

/* Parts of a float. tests/cpu/ir/vector_float_special.c has their special cases. */

LANE_FUNCTION(exponent, bits_of(logb(number_of(A, in->from)), in->to))
LANE_FUNCTION(reciprocal, bits_of(1 / number_of(A, in->from), in->to))
LANE_FUNCTION(reciprocal_root, bits_of(1 / sqrt(number_of(A, in->from)), in->to))

static uint64_t mantissa(const Operands *in, unsigned i)
{
    double x = number_of(A, in->from), size = scalbn(fabs(x), -ilogb(x));
    bool halves = (bool[]){false, ilogb(x) % 2, true, size >= 1.5}[in->imm % 4];

    if (x < 0 && in->imm & 8)
        return bits_of(-NAN, in->to);
    return bits_of(copysign(halves ? size / 2 : size, in->imm & 4 ? 1 : x), in->to);
}

static uint64_t reduce(const Operands *in, unsigned i)
{
    const unsigned csr = _mm_getcsr();
    const int kept = (int)in->imm >> 4;

    _MM_SET_ROUNDING_MODE(in->imm & 4 ? csr & _MM_ROUND_MASK : in->imm % 4 * _MM_ROUND_DOWN);

    volatile double x = number_of(A, in->from);
    volatile uint64_t result = bits_of(x - scalbn(nearbyint(scalbn(x, kept)), -kept), in->to);

    _mm_setcsr(csr);
    return result;
}

/* The bit of vfpclass's immediate for a lane, but for that of negative numbers. */
enum { QUIET, PLUS_ZERO, MINUS_ZERO, PLUS_INFINITY, MINUS_INFINITY, DENORMAL, NEGATIVE, SIGNALLING, NORMAL };

static unsigned class_of(uint64_t bits, unsigned size)
{
    const unsigned fraction_bits = size == 4 ? 23 : 52, negative = bits >> (8 * size - 1);
    const uint64_t magnitude = bits & ~(UINT64_C(1) << (8 * size - 1)), infinite = bits_of(INFINITY, size);

    if (magnitude > infinite)
        return magnitude >> (fraction_bits - 1) & 1 ? QUIET : SIGNALLING;
    if (magnitude >> fraction_bits)
        return magnitude == infinite ? PLUS_INFINITY + negative : NORMAL;
    return magnitude && !_MM_GET_DENORMALS_ZERO_MODE() ? DENORMAL : PLUS_ZERO + negative;
}

static uint64_t is_of_class(const Operands *in, unsigned i)
{
    unsigned class = class_of(A, in->from);
    bool is_negative = (class == NORMAL || class == DENORMAL) && A >> (8 * in->from - 1);

    return (in->imm & (1U << class | is_negative << NEGATIVE)) != 0;
}

static uint64_t fix_up(const Operands *in, unsigned i)
{
    static const uint8_t tokens[] = {
        [QUIET] = 0, [SIGNALLING] = 1, [PLUS_ZERO] = 2, [MINUS_ZERO] = 2, [MINUS_INFINITY] = 4, [PLUS_INFINITY] = 5};
    const unsigned size = in->from, class = class_of(A, size);
    const uint64_t sign = A & bits_of(-0.0, size), x = class == PLUS_ZERO || class == MINUS_ZERO ? sign : A;
    const unsigned token = class != NORMAL && class != DENORMAL ? tokens[class]
                           : x == bits_of(1, size)              ? 3
                           : sign                               ? 6
                                                                : 7;
    const double largest = size == 4 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023;
    const double half_pi = size == 4 ? 0x1.921fb6p0 : M_PI_2;
    const double numbers[] = {[3] = -NAN, -INFINITY, INFINITY, [7] = -0.0, 0,       -1,
                              1,          0.5,       90,       half_pi,    largest, -largest};
    const unsigned response = B >> 4 * token & 15;

    _mm_setcsr(_mm_getcsr() | (in->imm & (uint8_t[8]){[2] = 1, 4}[token] ? _MM_EXCEPT_DIV_ZERO : 0) |
               (in->imm & (uint8_t[8]){0, 0x10, 2, 8, 0x20, 0x80, 0x40}[token] ? _MM_EXCEPT_INVALID : 0));
    switch (response) {
    case 0: return OLD;
    case 1: return x;
    case 2: return x | bits_of(NAN, size);
    case 6: return sign | bits_of(INFINITY, size);
    default: return bits_of(numbers[response], size);
    }
}

/* clang-format off */
#define ROW(name, from, to, function, kind, how) LANES_BY(name, from, to, function, .traits = (kind), .variant = (how))
#define PACKED(stem, ...) ROW(stem##PS, 4, 4, __VA_ARGS__), ROW(stem##PD, 8, 8, __VA_ARGS__)
#define SCALARS(stem, function, kind, how) \
    ROW(stem##SS, 4, 4, function, SCALAR | (kind), how), ROW(stem##SD, 8, 8, function, SCALAR | (kind), how)
#define BOTH(stem, ...) PACKED(stem, __VA_ARGS__), SCALARS(stem, __VA_ARGS__)
#define FUSED(FORMS, stem, even, odd) \
    FORMS(stem##132, fused, IN_PLACE, 132 << 8 | (odd) << 4 | (even)), \
    FORMS(stem##213, fused, IN_PLACE, 213 << 8 | (odd) << 4 | (even)), \
    FORMS(stem##231, fused, IN_PLACE, 231 << 8 | (odd) << 4 | (even))
#define INTEGERS(packed, scalar, size, u, how) \
    ROW(VCVT##u##DQ2##packed, 4, size, from_integer, 0, how), ROW(VCVT##u##QQ2##packed, 8, size, from_integer, 0, how), \
    ROW(VCVT##u##SI2##scalar, 0, size, from_integer, SCALAR | UNARY, how), \
    TO_INTEGERS(VCVT##packed##2##u, VCVT##scalar##2##u, size, how), \
    TO_INTEGERS(VCVTT##packed##2##u, VCVTT##scalar##2##u, size, (how) | TRUNCATES)
#define TO_INTEGERS(packed, scalar, size, how) \
    ROW(packed##DQ, size, 4, to_integer, 0, how), ROW(packed##QQ, size, 8, to_integer, 0, how), \
    ROW(scalar##SI, size, 0, to_integer, SCALAR, how)

const Reference float_references[] = {
    BOTH(VMIN, minimum, 0, 0), BOTH(VMAX, maximum, 0, 0), BOTH(VSQRT, root, UNARY, 0), BOTH(VCMP, compare, 0, 0),
    SCALARS(VCOMI, order, SETS_EFLAGS, 9), SCALARS(VUCOMI, order, SETS_EFLAGS, 25),
    FUSED(BOTH, VFMADD, ADD, ADD), FUSED(BOTH, VFNMADD, NEGATED_ADD, NEGATED_ADD), FUSED(PACKED, VFMADDSUB, SUB, ADD),
    FUSED(BOTH, VFMSUB, SUB, SUB), FUSED(BOTH, VFNMSUB, NEGATED_SUB, NEGATED_SUB), FUSED(PACKED, VFMSUBADD, ADD, SUB),

    ROW(VCVTPS2PD, 4, 8, widen, 0, 0), ROW(VCVTSS2SD, 4, 8, widen, SCALAR | UNARY, 0),
    ROW(VCVTPD2PS, 8, 4, narrow, 0, 0), ROW(VCVTSD2SS, 8, 4, narrow, SCALAR | UNARY, 0),
    ROW(VCVTPH2PS, 2, 4, from_half, 0, 0), ROW(VCVTPS2PH, 4, 2, to_half, 0, 0),
    INTEGERS(PS, SS, 4, , 0), INTEGERS(PS, SS, 4, U, UNSIGNED), INTEGERS(PD, SD, 8, , 0), INTEGERS(PD, SD, 8, U, UNSIGNED),

    BOTH(VGETEXP, exponent, UNARY | TAME | ANY_FLAGS, 0), BOTH(VGETMANT, mantissa, UNARY | TAME | ANY_FLAGS, 0),
    BOTH(VREDUCE, reduce, UNARY | TAME | ANY_FLAGS, 0), BOTH(VFPCLASS, is_of_class, 0, 0),
    BOTH(VFIXUPIMM, fix_up, NEVER_TRAPS, 0),
    BOTH(VRCP14, reciprocal, UNARY | TAME | ANY_NAN | ESTIMATE, 0),
    BOTH(VRSQRT14, reciprocal_root, UNARY | TAME | ANY_NAN | ESTIMATE, 0),
    {0},
};
/* clang-format on */
