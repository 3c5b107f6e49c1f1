/* What the operations on float lanes compute. */
#include "cpu/ir/vector_float.h"

#include <string.h>

#include "decode/basics.h"

enum { EQ = 1 << FLOAT_EQUAL, LT = 1 << FLOAT_LESS, GT = 1 << FLOAT_GREATER, UN = 1 << FLOAT_UNORDERED };
enum { SIGNALS = 1 << 4 };

/* The orders for which each predicate holds. Bit 4 of its number reverses whether a quiet NaN is invalid. */
static const uint8_t predicates[16] = {
    EQ,                     /* eq */
    LT | SIGNALS,           /* lt */
    LT | EQ | SIGNALS,      /* le */
    UN,                     /* unord */
    LT | GT | UN,           /* neq */
    EQ | GT | UN | SIGNALS, /* nlt */
    GT | UN | SIGNALS,      /* nle */
    LT | EQ | GT,           /* ord */
    EQ | UN,                /* eq_uq */
    LT | UN | SIGNALS,      /* nge */
    LT | EQ | UN | SIGNALS, /* ngt */
    0,                      /* false */
    LT | GT,                /* neq_oq */
    EQ | GT | SIGNALS,      /* ge */
    GT | SIGNALS,           /* gt */
    LT | EQ | GT | UN,      /* true */
};

ALWAYS_INLINE uint64_t get_lane(const IrWide *vector, unsigned size, unsigned i)
{
    return size == 8 ? vector->u64[i] : size == 4 ? vector->u32[i] : vector->u16[i];
}

ALWAYS_INLINE void set_lane(IrWide *vector, unsigned size, unsigned i, uint64_t value)
{
    if (size == 8)
        vector->u64[i] = value;
    else if (size == 4)
        vector->u32[i] = (uint32_t)value;
    else
        vector->u16[i] = (uint16_t)value;
}

ALWAYS_INLINE FloatFormat format_of(Lane lane)
{
    return lane == LANE_F64 ? FLOAT_64 : lane == LANE_F32 ? FLOAT_32 : FLOAT_16;
}

static uint64_t compare(FloatEnv *env, FloatFormat format, uint64_t a, uint64_t b, unsigned predicate)
{
    unsigned holds = predicates[predicate % 16];

    return -(uint64_t)(holds >> float_compare(env, format, a, b, (holds ^ predicate) & SIGNALS) & 1);
}

static uint64_t choose(FloatEnv *env, FloatFormat format, uint64_t a, uint64_t b, FloatOrder wanted)
{
    return float_operand(env, format, float_compare(env, format, a, b, true) == wanted ? a : b);
}

ALWAYS_INLINE uint64_t pair(const VectorCall *call, Lane lane, unsigned i)
{
    unsigned size = lane_size(lane), lanes = VECTOR_GROUP / size, first = (i & -lanes) + 2 * i % lanes;
    const IrWide *source = i % lanes < lanes / 2 ? call->a : call->b;

    return (call->op == VECTOR_FADD_PAIRS ? float_add : float_sub)(
        call->env, format_of(lane), get_lane(source, size, first), get_lane(source, size, first + 1));
}

ALWAYS_INLINE uint64_t arithmetic_lane(const VectorCall *call, Lane lane, unsigned i)
{
    FloatEnv *env = call->env;
    FloatFormat format = format_of(lane);
    uint64_t a = get_lane(call->a, lane_size(lane), i), b = get_lane(call->b, lane_size(lane), i);
    unsigned imm = (uint8_t)call->imm;

    switch (call->op) {
    case VECTOR_FADD: return float_add(env, format, a, b);
    case VECTOR_FSUB: return float_sub(env, format, a, b);
    case VECTOR_FMUL: return float_mul(env, format, a, b);
    case VECTOR_FDIV: return float_div(env, format, a, b);
    case VECTOR_FMIN: return choose(env, format, a, b, FLOAT_LESS);
    case VECTOR_FMAX: return choose(env, format, a, b, FLOAT_GREATER);
    case VECTOR_FCOMPARE: return compare(env, format, a, b, imm);
    case VECTOR_FSUB_ADD: return (i % 2 ? float_add : float_sub)(env, format, a, b);
    case VECTOR_FMA:
        imm ^= i % 2 && imm & VECTOR_FMA_ALTERNATE ? FLOAT_NEGATE_ADDEND : 0;
        return float_fma(env, format, a, b, get_lane(call->c, lane_size(lane), i), imm);
    default: return pair(call, lane, i);
    }
}

ALWAYS_INLINE void arithmetic(const VectorCall *call, Lane lane, IrWide *result)
{
    unsigned imm = call->op == VECTOR_FMA ? call->imm : 0;

    if (vector_is_scalar(lane, call->size))
        memcpy(result, imm & VECTOR_FMA_INTO_C ? call->c : imm & VECTOR_FMA_INTO_B ? call->b : call->a, VECTOR_GROUP);
    for (unsigned i = 0; i < call->size / lane_size(lane); i++)
        set_lane(result, lane_size(lane), i, arithmetic_lane(call, lane, i));
}

/* The two operations that imm tells how to round. */
static uint64_t round_as_told(const VectorCall *call, uint64_t x)
{
    FloatEnv env = *call->env;
    FloatFormat format = format_of(call->lane);
    bool is_whole = call->op == VECTOR_FROUND;

    env.rounding = vector_rounding(&env, call->imm);
    x = is_whole ? float_round(&env, format, x) : float_convert(&env, FLOAT_16, format, x);
    call->env->flags |= env.flags & ~(is_whole && call->imm & VECTOR_ROUND_QUIETLY ? FLOAT_INEXACT : 0);
    return x;
}

/* The lowest bit of the exponent. */
static uint64_t doubling(FloatFormat format)
{
    return format == FLOAT_64 ? 1ULL << 52 : 1ULL << 23;
}

static uint64_t to_float(const VectorCall *call, FloatFormat format, uint64_t x)
{
    bool is_unsigned = call->imm & VECTOR_UNSIGNED;

    if (call->lane != LANE_32 && call->lane != LANE_64)
        return float_convert(call->env, format, format_of(call->lane), x);
    /* Half of it rounds alike, if the bit that is lost still counts. */
    if (is_unsigned && (int64_t)x < 0)
        return float_from_int(call->env, format, (int64_t)(x >> 1 | (x & 1))) + doubling(format);
    return float_from_int(call->env, format, call->lane == LANE_32 && !is_unsigned ? (int32_t)x : (int64_t)x);
}

static uint64_t to_integer(const VectorCall *call, uint64_t x, unsigned bits, bool truncates)
{
    FloatFormat format = format_of(call->lane);

    if (!(call->imm & VECTOR_UNSIGNED))
        return (uint64_t)(truncates ? float_to_int : float_round_to_int)(call->env, format, x, bits);

    /* From 2^63 every float is even, and its half is a signed integer. */
    FloatEnv trial = *call->env;
    bool is_large = x - (format == FLOAT_64 ? 0x43e0000000000000 : 0x5f000000) < doubling(format);
    trial.flags = 0;

    int64_t whole =
        (truncates ? float_to_int : float_round_to_int)(&trial, format, x - is_large * doubling(format), 64);
    bool fits = whole >= 0 && (bits == 64 || whole <= UINT32_MAX);
    call->env->flags |= fits ? trial.flags : FLOAT_INVALID;
    return fits ? (uint64_t)whole << is_large : UINT64_MAX;
}

static uint64_t unary_lane(const VectorCall *call, uint64_t x)
{
    FloatFormat format = format_of(call->lane);

    switch (call->op) {
    case VECTOR_FSQRT: return float_sqrt(call->env, format, x);
    case VECTOR_TO_F32: return to_float(call, FLOAT_32, x);
    case VECTOR_TO_F64: return to_float(call, FLOAT_64, x);
    case VECTOR_TO_I32: return to_integer(call, x, 32, false);
    case VECTOR_TO_I64: return to_integer(call, x, 64, false);
    case VECTOR_TRUNCATE_I32: return to_integer(call, x, 32, true);
    case VECTOR_TRUNCATE_I64: return to_integer(call, x, 64, true);
    default: return round_as_told(call, x);
    }
}

static unsigned result_lane_size(const VectorCall *call)
{
    switch (call->op) {
    case VECTOR_TO_F16: return 2;
    case VECTOR_TO_F32:
    case VECTOR_TO_I32:
    case VECTOR_TRUNCATE_I32: return 4;
    case VECTOR_TO_F64:
    case VECTOR_TO_I64:
    case VECTOR_TRUNCATE_I64: return 8;
    default: return lane_size(call->lane);
    }
}

static bool gives_integers(VectorOp op)
{
    return op == VECTOR_TO_I32 || op == VECTOR_TO_I64 || op == VECTOR_TRUNCATE_I32 || op == VECTOR_TRUNCATE_I64;
}

static void unary(const VectorCall *call, IrWide *result)
{
    unsigned from = lane_size(call->lane), to = result_lane_size(call);
    bool merges = vector_is_scalar(call->lane, call->size) && !gives_integers(call->op);

    if (merges)
        memcpy(result, call->a, VECTOR_GROUP);
    for (unsigned i = 0; i * from < call->size; i++)
        set_lane(result, to, i, unary_lane(call, get_lane(merges ? call->b : call->a, from, i)));
}

static unsigned order_flags(const VectorCall *call)
{
    unsigned size = lane_size(call->lane);
    uint64_t a = get_lane(call->a, size, 0), b = get_lane(call->b, size, 0);

    return flags_evaluate(FLAGS_ORDER, float_compare(call->env, format_of(call->lane), a, b, call->imm & 1), 0, 64);
}

static unsigned rehearse(const VectorCall *call, unsigned wraps)
{
    FloatEnv env = *call->env;
    VectorCall trial = *call;
    IrWide unused;

    env.flags = 0;
    env.wraps = (uint8_t)wraps;
    trial.env = &env;
    trial.imm &= ~VECTOR_REHEARSE;
    vector_float_evaluate(&trial, &unused);
    return env.flags;
}

static uint64_t rehearse_both_ways(const VectorCall *call)
{
    unsigned flags = rehearse(call, 0);
    bool differs = flags & (FLOAT_OVERFLOW | FLOAT_TINY);

    return flags | (differs ? rehearse(call, FLOAT_OVERFLOW | FLOAT_UNDERFLOW) : flags) << 8;
}

static void evaluate_silently(const VectorCall *call, IrWide *result)
{
    FloatEnv env = *call->env;
    VectorCall silent = *call;

    if (call->imm & VECTOR_OWN_ROUNDING)
        env.rounding = vector_rounding(&env, (unsigned)call->imm >> VECTOR_ROUNDING_SHIFT);
    silent.env = &env;
    silent.imm &= ~VECTOR_SILENT;
    vector_float_evaluate(&silent, result);
}

static bool is_special(VectorOp op)
{
    return (op >= VECTOR_FSCALE && op <= VECTOR_FFIX_UP) ||
           (op >= VECTOR_FROUND_SCALED && op <= VECTOR_FRECIPROCAL_ROOT);
}

void vector_float_evaluate(const VectorCall *call, IrWide *result)
{
    if (call->imm & VECTOR_REHEARSE)
        result->u64[0] = rehearse_both_ways(call);
    else if (call->imm & VECTOR_SILENT)
        evaluate_silently(call, result);
    else if (call->op == VECTOR_FORDER)
        result->u64[0] = order_flags(call);
    else if (is_special(call->op))
        vector_special_evaluate(call, result);
    else if (call->op > VECTOR_FMA)
        unary(call, result);
    else if (call->lane == LANE_F64)
        arithmetic(call, LANE_F64, result);
    else
        arithmetic(call, LANE_F32, result);
}
