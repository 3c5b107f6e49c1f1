/* The operations that take a float apart, or sort it by its class. Intel's manual defines each, for AVX-512. */
#include <string.h>

#include "cpu/ir/vector_float.h"

typedef uint64_t Word;

static inline int leading_zeros(Word a)
{
    return __builtin_clzll(a);
}

#include "cpu/float/encoding.h"

INLINE FloatFormat name_of(Format f)
{
    return f.fraction_bits == BINARY64.fraction_bits ? FLOAT_64 : FLOAT_32;
}

INLINE Word power_of_two(Format f, int exponent)
{
    return (Word)(exponent + bias(f)) << f.fraction_bits;
}

INLINE Word with_sign(Format f, Word a, bool negative)
{
    return magnitude(f, a) | sign_bit(f, negative);
}

/* An environment of which nothing is kept. */
INLINE FloatEnv aside(const FloatEnv *env, FloatRounding rounding)
{
    return (FloatEnv){.rounding = rounding, .flush = env->flush, .policy = env->policy};
}

INLINE Word scale(FloatEnv *env, Format f, Word a, Word b)
{
    enum { PAST_ANY_RANGE = 12 }; /* as a power of two */

    /* An infinite scale wins over a quiet NaN. */
    if (is_nan(f, a) && !is_signalling(f, a) && is_infinite(f, b))
        return is_negative(f, b) ? 0 : infinity(f);
    if (is_nan(f, a) || is_nan(f, b))
        return propagate_nan(env, f, a, b, 0);
    if (is_special(f, a))
        return is_infinite(f, b) && is_infinite(f, a) == is_negative(f, b) ? invalid(env, f) : a;

    Number x = consume(env, f, a);
    FloatEnv down = aside(env, FLOAT_DOWN);

    if (is_infinite(f, b))
        return with_sign(f, is_negative(f, b) ? 0 : b, x.negative);
    if (magnitude(f, b) > power_of_two(f, PAST_ANY_RANGE))
        b = with_sign(f, power_of_two(f, PAST_ANY_RANGE), is_negative(f, b));
    x.exponent += (int)float_round_to_int(&down, name_of(f), b, 32);
    return pack(env, f, x);
}

/* Rises with the number, and puts -0 below +0. By magnitude, the sign only breaks a tie. */
INLINE Word rank(Format f, Word a, bool by_magnitude)
{
    if (by_magnitude)
        return magnitude(f, a) << 1 | !is_negative(f, a);
    return is_negative(f, a) ? magnitude(f, ~a) : a | sign_bit(f, true);
}

INLINE Word range(FloatEnv *env, Format f, Word a, Word b, unsigned imm)
{
    enum { GREATEST = 1 << 0, BY_MAGNITUDE = 1 << 1 };
    Word chosen = is_nan(f, b) ? a : b;

    if (is_signalling(f, a) || is_signalling(f, b))
        return propagate_nan(env, f, is_signalling(f, a) ? a : b, 0, 0);
    if (!is_nan(f, a) && !is_nan(f, b)) {
        report_denormal(env, f, a);
        report_denormal(env, f, b);
        chosen = (rank(f, a, imm & BY_MAGNITUDE) > rank(f, b, imm & BY_MAGNITUDE)) == (imm & GREATEST) ? a : b;
    }
    return with_sign(f, chosen, (bool[]){is_negative(f, a), is_negative(f, chosen), false, true}[imm >> 2 & 3]);
}

typedef enum { QUIET_NAN, SIGNALLING_NAN, ZERO, ONE, MINUS_INFINITY, PLUS_INFINITY, NEGATIVE, POSITIVE } Token;

INLINE Token token_of(Format f, Word a)
{
    if (is_nan(f, a))
        return is_signalling(f, a) ? SIGNALLING_NAN : QUIET_NAN;
    if (is_zero(f, a))
        return ZERO;
    if (is_negative(f, a))
        return is_infinite(f, a) ? MINUS_INFINITY : NEGATIVE;
    return is_infinite(f, a) ? PLUS_INFINITY : a == power_of_two(f, 0) ? ONE : POSITIVE;
}

INLINE Word fix_up(FloatEnv *env, Format f, Word a, Word table, Word old, unsigned imm)
{
    /* The bits of imm that ask for each flag. */
    static const uint8_t divides[POSITIVE + 1] = {[ZERO] = 0x01, [ONE] = 0x04};
    static const uint8_t is_invalid[POSITIVE + 1] = {
        [ZERO] = 0x02,           [ONE] = 0x08,      [SIGNALLING_NAN] = 0x10,
        [MINUS_INFINITY] = 0x20, [NEGATIVE] = 0x40, [PLUS_INFINITY] = 0x80};
    const Word minus = sign_bit(f, true), quiet = infinity(f) | quiet_bit(f), largest = infinity(f) - 1;
    const bool is_double = name_of(f) == FLOAT_64;
    const Token token = token_of(f, a);

    env->flags |= (imm & divides[token] ? FLOAT_DIVIDE_BY_ZERO : 0) | (imm & is_invalid[token] ? FLOAT_INVALID : 0);
    switch (table >> 4 * token & 15) {
    case 0: return old;
    case 1: return a;
    case 2: return a | quiet;
    case 3: return minus | quiet;
    case 4: return minus | infinity(f);
    case 5: return infinity(f);
    case 6: return (a & minus) | infinity(f);
    case 7: return minus;
    case 8: return 0;
    case 9: return minus | power_of_two(f, 0);
    case 10: return power_of_two(f, 0);
    case 11: return power_of_two(f, -1);
    case 12: return is_double ? 0x4056800000000000 : 0x42b40000; /* 90 */
    case 13: return is_double ? 0x3ff921fb54442d18 : 0x3fc90fdb; /* pi / 2 */
    case 14: return largest;
    default: return minus | largest;
    }
}

/* `a` is no NaN. Adding to its exponent does not scale a denormal, but leaves it far too small to round otherwise. */
INLINE Word round_scaled(FloatEnv *env, Format f, Word a, int fraction_bits)
{
    const Word scale = (Word)fraction_bits << f.fraction_bits;

    if (is_zero(f, a) || magnitude(f, a) >= power_of_two(f, f.fraction_bits - fraction_bits))
        return a;
    a = float_round(env, name_of(f), a + scale);
    return is_zero(f, a) ? a : a - scale;
}

/* A remainder is inexact only if the subtraction is. */
INLINE Word round_or_reduce(FloatEnv *env, Format f, Word a, unsigned imm, bool reduces, bool may_flush)
{
    FloatEnv told = aside(env, vector_rounding(env, imm));
    Word result = round_scaled(&told, f, a, (int)(imm >> 4));

    if (reduces) {
        told.flags = 0;
        told.flush = may_flush ? told.flush : 0;
        result = is_infinite(f, a) ? 0 : float_sub(&told, name_of(f), a, result);
    }
    env->flags |= imm & VECTOR_ROUND_QUIETLY ? 0 : told.flags & FLOAT_INEXACT;
    return result;
}

INLINE Word exponent_of(FloatEnv *env, Format f, Word a)
{
    if (is_special(f, a))
        return with_sign(f, infinity(f), is_zero(f, a));
    return float_from_int(env, name_of(f), consume(env, f, a).exponent);
}

INLINE Word mantissa_of(FloatEnv *env, Format f, Word a, unsigned imm)
{
    const bool negative = is_negative(f, a) && !(imm & VECTOR_MANTISSA_DROPS_SIGN);

    if (imm & VECTOR_MANTISSA_REFUSES_NEGATIVES && is_negative(f, a) && !is_zero(f, a))
        return invalid(env, f);
    if (is_special(f, a))
        return with_sign(f, power_of_two(f, 0), negative);

    /* The intervals are [1, 2), [1/2, 2), [1/2, 1) and [3/4, 3/2). */
    Number x = consume(env, f, a);
    bool halves = (bool[]){false, x.exponent & 1, true, x.significand & bit(WORD_BITS - 2)}[imm & 3];

    return pack(env, f, (Number){x.significand, -halves, negative});
}

/* As the bits of the immediate. */
INLINE unsigned classes_of(Format f, Word a)
{
    enum { QUIET = 0x01, PLUS_ZERO = 0x02, INFINITE = 0x08, DENORMAL = 0x20, SIGNALLING = 0x80 };

    if (is_nan(f, a))
        return is_signalling(f, a) ? SIGNALLING : QUIET;
    if (is_special(f, a))
        return (is_zero(f, a) ? PLUS_ZERO : INFINITE) << is_negative(f, a);
    return (is_denormal(f, a) ? DENORMAL : 0) | (is_negative(f, a) ? VECTOR_CLASS_BELOW_ZERO : 0);
}

/* The manual only bounds an estimate's relative error, by 2^-14. These lines are as measured on AMD's Zen 5. */
/* clang-format off */
const EstimateLine vector_estimate_lines[2][ESTIMATE_LINES] = {{
    {524274, 1009}, {516204, 977}, {508388, 949}, {500800, 921}, {493430, 893}, {486286, 869}, {479334, 843}, {472588, 821},
    {466020, 797}, {459640, 777}, {453424, 755}, {447380, 735}, {441496, 717}, {435766, 699}, {430178, 681}, {424728, 663},
    {419422, 647}, {414242, 631}, {409196, 617}, {404262, 601}, {399450, 587}, {394750, 573}, {390164, 561}, {385674, 547},
    {381292, 535}, {377008, 523}, {372826, 513}, {368724, 501}, {364718, 491}, {360794, 479}, {356956, 469}, {353198, 459},
    {349524, 451}, {345918, 441}, {342392, 433}, {338928, 423}, {335540, 415}, {332218, 407}, {328960, 399}, {325766, 391},
    {322640, 385}, {319562, 377}, {316546, 369}, {313590, 363}, {310690, 357}, {307834, 349}, {305036, 343}, {302288, 337},
    {299590, 331}, {296938, 325}, {294332, 319}, {291780, 315}, {289260, 309}, {286786, 303}, {284360, 299}, {281966, 293},
    {279620, 289}, {277310, 285}, {275034, 279}, {272806, 275}, {270610, 271}, {268446, 267}, {266314, 263}, {264214, 259},
}, {
    {524265, 1001}, {516257, 955}, {508613, 915}, {501298, 877}, {494286, 841}, {487559, 807}, {481101, 775}, {474897, 747},
    {468922, 719}, {463169, 693}, {457623, 669}, {452276, 647}, {447106, 625}, {442106, 603}, {437279, 585}, {432603, 567},
    {428071, 549}, {423683, 533}, {419423, 517}, {415288, 501}, {411277, 487}, {407379, 473}, {403592, 461}, {399907, 449},
    {396319, 437}, {392827, 425}, {389430, 415}, {386110, 403}, {382879, 393}, {379734, 385}, {376655, 375}, {373658, 367},
    {370709, 707}, {365049, 675}, {359644, 647}, {354468, 619}, {349516, 595}, {344759, 571}, {340193, 549}, {335801, 527},
    {331581, 509}, {327515, 491}, {323589, 473}, {319805, 457}, {316149, 441}, {312618, 427}, {309201, 413}, {305899, 401},
    {302695, 389}, {299587, 377}, {296575, 365}, {293657, 355}, {290819, 345}, {288062, 335}, {285380, 325}, {282776, 317},
    {280242, 309}, {277773, 301}, {275367, 293}, {273022, 285}, {270741, 279}, {268509, 271}, {266336, 265}, {264214, 259},
}};
/* clang-format on */

/* The significand of the estimate, of which 17 bits are kept. `place` has 16 bits. */
INLINE Word follow_lines(const EstimateLine *lines, Word place)
{
    EstimateLine line = lines[place >> 10];

    return ((line.start << 7) - line.fall * (place & 1023)) >> 9 << (WORD_BITS - 17);
}

INLINE Word estimate(const FloatEnv *env, Format f, Word a, bool of_root)
{
    FloatEnv nearest = aside(env, FLOAT_NEAREST);

    if (is_nan(f, a))
        return a | quiet_bit(f);
    if (of_root && is_negative(f, a) && !is_zero(f, a))
        return invalid(&nearest, f);
    if (is_special(f, a))
        return a ^ infinity(f);

    Number x = unpack(f, a);
    Word place = x.significand << 1;

    if (of_root) {
        place = (Word)(x.exponent & 1) << (WORD_BITS - 1) | place >> 1;
        x.exponent >>= 1;
    }
    /* A power of two, or for the root of four, has an exact result. */
    x.exponent = -x.exponent - (place != 0);
    if (place)
        x.significand = follow_lines(vector_estimate_lines[of_root], place >> (WORD_BITS - 16));
    return pack(&nearest, f, x);
}

INLINE Word special(VectorOp op, FloatEnv *env, Format f, Word a, Word b, Word c, unsigned imm)
{
    a = operand(env, f, a);
    switch (op) {
    case VECTOR_FSCALE: return scale(env, f, a, operand(env, f, b));
    case VECTOR_FRANGE: return range(env, f, a, operand(env, f, b), imm);
    case VECTOR_FFIX_UP: return fix_up(env, f, a, b, c, imm);
    case VECTOR_FCLASS: return classes_of(f, a) & imm ? UINT64_MAX : 0;
    case VECTOR_FRECIPROCAL:
    case VECTOR_FRECIPROCAL_ROOT: return estimate(env, f, a, op == VECTOR_FRECIPROCAL_ROOT);
    default: break;
    }
    if (is_nan(f, a))
        return propagate_nan(env, f, a, 0, 0);
    if (op == VECTOR_FEXPONENT)
        return exponent_of(env, f, a);
    if (op == VECTOR_FMANTISSA)
        return mantissa_of(env, f, a, imm);
    return round_or_reduce(env, f, a, imm, op == VECTOR_FREDUCE, !c);
}

INLINE Word lane_of(Format f, const IrWide *vector, unsigned i)
{
    return name_of(f) == FLOAT_64 ? vector->u64[i] : vector->u32[i];
}

INLINE void evaluate(const VectorCall *call, Format f, IrWide *restrict result)
{
    const VectorOp op = call->op;
    const unsigned count = call->size / (name_of(f) == FLOAT_64 ? 8 : 4);
    const bool is_unary = op > VECTOR_FMA;
    const IrWide *a = is_unary && count == 1 ? call->b : call->a, *b = is_unary ? a : call->b;
    const IrWide *c = op == VECTOR_FFIX_UP || call->imm & VECTOR_FLUSHES_BY_C ? call->c : &(IrWide){0};

    if (count == 1)
        memcpy(result, call->a, VECTOR_GROUP);
    for (unsigned i = 0; i < count; i++) {
        Word lane = special(op, call->env, f, lane_of(f, a, i), lane_of(f, b, i), lane_of(f, c, i), (uint8_t)call->imm);

        if (name_of(f) == FLOAT_64)
            result->u64[i] = lane;
        else
            result->u32[i] = (uint32_t)lane;
    }
}

void vector_special_evaluate(const VectorCall *call, IrWide *result)
{
    if (call->lane == LANE_F64)
        evaluate(call, BINARY64, result);
    else
        evaluate(call, BINARY32, result);
}
