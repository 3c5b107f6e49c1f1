/* What a recipe means. */
#include "cpu/ir/flags.h"

#include "cpu/ir/evaluate.h"

static unsigned flag_if(bool holds, unsigned flag)
{
    return holds ? flag : 0;
}

uint64_t flags_settle(uint64_t kind, uint64_t amendment)
{
    bool carry = amendment >> (kind >> FLAGS_CARRY_PLACE) % 64 & 1;
    bool differs = amendment >> (kind >> FLAGS_DIFFERENCE_PLACE) % 64 & 1;

    if (!(kind & FLAGS_AMENDED))
        return kind;
    return (kind & FLAGS_PLAIN) | FLAGS_AMENDED | flag_if(carry, FLAGS_SETTLED_C) |
           flag_if(carry != differs, FLAGS_SETTLED_V);
}

static unsigned of_result(uint64_t result, unsigned bits)
{
    return flag_if(result >> (bits - 1) & 1, FLAG_N) | flag_if(!(result << (64 - bits)), FLAG_Z) |
           flag_if(!__builtin_parity((uint8_t)result), FLAG_P);
}

static unsigned of_carries(uint64_t result, uint64_t carries, unsigned bits)
{
    return of_result(result, bits) | flag_if(carries >> (bits - 1) & 1, FLAG_C) |
           flag_if((carries ^ carries << 1) >> (bits - 1) & 1, FLAG_V) | flag_if(carries & 8, FLAG_A);
}

static unsigned of_addition(uint64_t a, uint64_t b, unsigned bits)
{
    return of_carries(a + b, (a & b) | ((a | b) & ~(a + b)), bits);
}

static unsigned of_subtraction(uint64_t a, uint64_t b, unsigned bits)
{
    return of_carries(a - b, (~a & b) | ((~a | b) & (a - b)), bits);
}

static unsigned of_shift(FlagsKind operation, uint64_t a, uint64_t count, unsigned bits)
{
    IrCode code = operation == FLAGS_SHL ? IR_SHL : operation == FLAGS_SHR ? IR_SHR : IR_SAR;
    IrType type = bits == 64 ? IR_I64 : IR_I32;
    uint64_t result = ir_evaluate(code, type, 0, a, count, 0), before = ir_evaluate(code, type, 0, a, count - 1, 0);
    bool carry = before >> (code == IR_SHL ? bits - 1 : 0) & 1;
    bool overflow = (code == IR_SHL ? before ^ result : code == IR_SHR ? a : 0) >> (bits - 1) & 1;

    return of_result(result, bits) | flag_if(carry, FLAG_C) | flag_if(overflow, FLAG_V);
}

static unsigned of_product(bool is_signed, uint64_t a, uint64_t b, unsigned bits)
{
    uint64_t mask = UINT64_MAX >> (64 - bits);
    bool fits = is_signed ? (__int128)(int64_t)sign_extend(a, bits) * (int64_t)sign_extend(b, bits) ==
                                (int64_t)sign_extend(a * b, bits)
                          : (unsigned __int128)(a & mask) * (b & mask) <= mask;

    return of_result(a * b, bits) | flag_if(!fits, FLAG_C | FLAG_V);
}

static unsigned of_operation(FlagsKind operation, uint64_t a, uint64_t b, unsigned bits)
{
    static const uint8_t orders[] = {
        [FLOAT_EQUAL] = FLAG_Z, [FLOAT_LESS] = FLAG_C, [FLOAT_UNORDERED] = FLAG_Z | FLAG_C | FLAG_P};

    switch (operation) {
    case FLAGS_BITS:
        a >>= bits == 64 ? 4 : 0;
        return flag_if(a & 8, FLAG_N) | flag_if(a & 4, FLAG_Z) | flag_if(a & 2, FLAG_V) | flag_if(a & 1, FLAG_C);
    case FLAGS_WORD: return (unsigned)a;
    case FLAGS_ORDER: return orders[a % 4];
    case FLAGS_SUB: return of_subtraction(a, b, bits);
    case FLAGS_ADD: return of_addition(a, b, bits);
    case FLAGS_DIFFERENCE: return of_subtraction(a + b, b, bits);
    case FLAGS_SUM: return of_addition(a - b, b, bits);
    case FLAGS_DECREMENT: return (of_subtraction(a + 1, 1, bits) & ~FLAG_C) | flag_if(b, FLAG_C);
    case FLAGS_INCREMENT: return (of_addition(a - 1, 1, bits) & ~FLAG_C) | flag_if(b, FLAG_C);
    case FLAGS_CARRIES: return of_carries(a, b, bits);
    case FLAGS_AND: return of_result(a & b, bits);
    case FLAGS_SCAN: return of_result(a, bits) | flag_if(!(b << (64 - bits)), FLAG_C);
    case FLAGS_MUL_UNSIGNED:
    case FLAGS_MUL_SIGNED: return of_product(operation == FLAGS_MUL_SIGNED, a, b, bits);
    default: return of_shift(operation, a, b, bits);
    }
}

unsigned flags_evaluate(uint64_t kind, uint64_t a, uint64_t b, unsigned bits)
{
    unsigned own_bits = 64 - (kind & FLAGS_NARROWING);
    unsigned flags = of_operation(kind & FLAGS_OPERATION, a, b, own_bits < bits ? own_bits : bits);

    if (!(kind & FLAGS_AMENDED))
        return flags;
    return (flags & ~(FLAG_C | FLAG_V)) | flag_if(kind & FLAGS_SETTLED_C, FLAG_C) |
           flag_if(kind & FLAGS_SETTLED_V, FLAG_V);
}

bool flags_satisfy(unsigned flags, Cond cond)
{
    bool n = flags & FLAG_N, z = flags & FLAG_Z, v = flags & FLAG_V, c = flags & FLAG_C;
    const bool holds[] = {z, c, c || z, n != v, z || n != v, n, v, flags & FLAG_P};

    return holds[cond / 2] != (cond & 1);
}

unsigned flags_nzvc(unsigned flags)
{
    return flag_if(flags & FLAG_N, 8) | flag_if(flags & FLAG_Z, 4) | flag_if(flags & FLAG_V, 2) | (flags & FLAG_C);
}
