/* What each scalar operation computes. The builder folds constants with this, and the interpreter inlines it. */
#pragma once

#include "cpu/ir/ir.h"
#include "decode/basics.h"

ALWAYS_INLINE bool ir_compare(Cond cond, IrType type, uint64_t a, uint64_t b)
{
    /* At the top of the word, narrow operands order as they did at the bottom. */
    unsigned shift = 64 - 8 * ir_type_size(type);
    bool holds;

    a <<= shift;
    b <<= shift;
    switch (cond & ~1U) {
    case COND_EQ: holds = a == b; break;
    case COND_LTU: holds = a < b; break;
    case COND_LEU: holds = a <= b; break;
    case COND_LT: holds = (int64_t)a < (int64_t)b; break;
    default: holds = (int64_t)a <= (int64_t)b; break;
    }
    return holds != (cond & 1);
}

static inline uint64_t ir_type_mask(IrType type)
{
    return ir_type_size(type) < 8 ? (1ULL << 8 * ir_type_size(type)) - 1 : UINT64_MAX;
}

/* A division that the lifter has guarded with a trap may still be folded, so none may fault here. */
static inline uint64_t ir_divide_signed(int64_t a, int64_t b)
{
    return b == 0 ? 0 : b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
}

static inline uint64_t ir_compress(uint64_t value, uint64_t mask)
{
    uint64_t result = 0;

    for (uint64_t bit = 1; mask; bit <<= 1, mask &= mask - 1)
        result |= value & mask & -mask ? bit : 0;
    return result;
}

static inline uint64_t ir_expand(uint64_t value, uint64_t mask)
{
    uint64_t result = 0;

    for (; mask; value >>= 1, mask &= mask - 1)
        result |= value & 1 ? mask & -mask : 0;
    return result;
}

static inline uint32_t ir_crc32c(uint32_t remainder, uint64_t data, unsigned bytes)
{
    const uint32_t reflected_polynomial = 0x82f63b78;

    for (unsigned i = 0; i < 8 * bytes; i++)
        remainder = remainder >> 1 ^ ((remainder ^ data >> i) & 1 ? reflected_polynomial : 0);
    return remainder;
}

ALWAYS_INLINE uint64_t ir_evaluate(IrCode code, IrType type, unsigned aux, uint64_t a, uint64_t b, uint64_t c)
{
    unsigned bits = 8 * ir_type_size(type);
    uint64_t mask = ir_type_mask(type);

    switch (code) {
    case IR_ADD: return (a + b) & mask;
    case IR_SUB: return (a - b) & mask;
    case IR_MUL: return a * b & mask;
    case IR_MULHU: return (uint64_t)((unsigned __int128)a * b >> 64);
    case IR_MULHS: return (uint64_t)((__int128)(int64_t)a * (int64_t)b >> 64);
    case IR_DIVU: return b & mask ? (a & mask) / (b & mask) : 0;
    case IR_DIVS: return ir_divide_signed((int64_t)sign_extend(a, bits), (int64_t)sign_extend(b, bits)) & mask;
    case IR_AND: return a & b & mask;
    case IR_OR: return (a | b) & mask;
    case IR_XOR: return (a ^ b) & mask;
    case IR_SHL: return a << b % bits & mask;
    case IR_SHR: return (a & mask) >> b % bits;
    case IR_SAR: return (uint64_t)((int64_t)sign_extend(a, bits) >> b % bits) & mask;
    case IR_ROR: return ((a & mask) >> b % bits | a << -b % bits) & mask;
    case IR_BSWAP: return __builtin_bswap64(a) >> (64 - bits);
    case IR_SEXT: return sign_extend(a, aux) & mask;
    case IR_POPCOUNT: return (uint64_t)__builtin_popcountll(a & mask);
    case IR_CLZ: return a & mask ? (uint64_t)__builtin_clzll(a & mask) - (64 - bits) : bits;
    case IR_CTZ: return a & mask ? (uint64_t)__builtin_ctzll(a) : bits;
    case IR_COMPRESS: return ir_compress(a, b & mask);
    case IR_EXPAND: return ir_expand(a, b & mask);
    case IR_CRC32C: return ir_crc32c((uint32_t)a, b, aux);
    case IR_CMP: return ir_compare(aux, type, a, b);
    case IR_FLAG: return flags_satisfy(flags_evaluate(a, b, c, bits), aux);
    case IR_SETTLE: return flags_settle(a, b);
    case IR_SELECT: return (a ? b : c) & mask;
    case IR_BITCAST: return a & mask;
    case IR_FNEG: return a ^ 1ULL << (bits - 1);
    case IR_FABS: return a & mask >> 1;
    default: __builtin_trap();
    }
}

static inline FloatFormat ir_float_format(unsigned type)
{
    return type == IR_F32 ? FLOAT_32 : FLOAT_64;
}

/* For IR_TO_INT, `aux` is the type of the operand. */
ALWAYS_INLINE uint64_t ir_evaluate_float(FloatEnv *env, IrCode code, IrType type, unsigned aux, uint64_t a, uint64_t b,
                                         uint64_t c)
{
    FloatFormat format = ir_float_format(type);

    switch (code) {
    case IR_FADD: return (uint64_t)float_add(env, format, a, b);
    case IR_FSUB: return (uint64_t)float_sub(env, format, a, b);
    case IR_FMUL: return (uint64_t)float_mul(env, format, a, b);
    case IR_FDIV: return (uint64_t)float_div(env, format, a, b);
    case IR_FSQRT: return (uint64_t)float_sqrt(env, format, a);
    case IR_FMA: return (uint64_t)float_fma(env, format, a, b, c, aux);
    case IR_FCONVERT: return (uint64_t)float_convert(env, format, format == FLOAT_32 ? FLOAT_64 : FLOAT_32, a);
    case IR_FROM_INT: return (uint64_t)float_from_int(env, format, (int64_t)a);
    case IR_TO_INT:
        return (uint64_t)float_to_int(env, ir_float_format(aux), a, 8 * ir_type_size(type)) & ir_type_mask(type);
    case IR_FCMP: return float_compare(env, format, a, b, aux);
    case IR_GET_FENV: return (env->flags | env->rounding << 8 | env->flush << 16) & FLOAT_ENV_BITS;
    default:
        env->flags = a & FLOAT_STICKY_FLAGS;
        env->rounding = a >> 8 & 3;
        env->flush = a >> 16 & 3;
        return 0;
    }
}
