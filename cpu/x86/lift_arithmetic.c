/* Addition, logic, multiplication and division. */
#include "cpu/x86/integer.h"

void x86_lift_add(X86Lift *s)
{
    IrRef a = x86_read(s, 0), b = x86_read(s, 1), result = x86_op(s, s->parameter, a, b);

    x86_update(s, a, result);
    x86_set_flags(s, s->parameter == IR_ADD ? FLAGS_SUM : FLAGS_DIFFERENCE, result, b);
}

void x86_lift_compare(X86Lift *s)
{
    IrRef a = x86_read(s, 0), b = x86_read(s, 1);

    if (s->parameter == FLAGS_AND && a == b)
        x86_set_logic_flags(s, a);
    else
        x86_set_flags(s, s->parameter, a, b);
}

void x86_lift_logic(X86Lift *s)
{
    IrRef a = x86_read(s, 0), result = x86_op(s, s->parameter, a, x86_read(s, 1));

    x86_update(s, a, result);
    x86_set_logic_flags(s, result);
}

void x86_lift_not(X86Lift *s)
{
    IrRef a = x86_read(s, 0);

    x86_update(s, a, x86_op_imm(s, IR_XOR, a, UINT64_MAX));
}

void x86_lift_neg(X86Lift *s)
{
    IrRef a = x86_read(s, 0), result = x86_op(s, IR_SUB, ir_const(s->ir, 0), a);

    x86_update(s, a, result);
    x86_set_flags(s, FLAGS_DIFFERENCE, result, a);
}

void x86_lift_increment(X86Lift *s)
{
    IrRef a = x86_read(s, 0), result = x86_op_imm(s, s->parameter, a, 1);

    x86_update(s, a, result);
    x86_set_flags(s, s->parameter == IR_ADD ? FLAGS_INCREMENT : FLAGS_DECREMENT, result, x86_condition(s, COND_LTU));
}

/* Where the addends agree they are the carry out, and elsewhere it is the inverted sum. A subtraction's borrows are the
 * carries of the addition that undoes it. */
static IrRef carries_of(X86Lift *s, IrRef a, IrRef b, IrRef sum)
{
    return ir_carries(s->ir, x86_type(x86_bits(s, 0)), a, b, sum);
}

void x86_lift_add_with_carry(X86Lift *s)
{
    IrCode code = s->parameter;
    IrRef a = x86_read(s, 0), b = x86_read(s, 1), carry = x86_condition(s, COND_LTU);
    IrRef result = x86_op(s, code, x86_op(s, code, a, b), carry);

    x86_update(s, a, result);
    if (code == IR_SUB && a == b)
        x86_set_flags(s, FLAGS_CARRIES, result, result);
    else
        x86_set_flags(s, FLAGS_CARRIES, result,
                      code == IR_ADD ? carries_of(s, a, b, result) : carries_of(s, result, b, a));
}

/* adcx and adox. The parameter is the Cond of the flag that carries. */
void x86_lift_adx(X86Lift *s)
{
    IrRef a = x86_read(s, 0), b = x86_read(s, 1);
    IrRef carry = x86_condition(s, COND_LTU), overflow = x86_condition(s, COND_OVERFLOW);
    IrRef *chain = s->parameter == COND_LTU ? &carry : &overflow;
    IrRef result = x86_op(s, IR_ADD, x86_op(s, IR_ADD, a, b), *chain);

    *chain = x86_op_imm(s, IR_SHR, carries_of(s, a, b, result), x86_width(s) - 1);
    x86_write(s, 0, result);
    x86_set_carry_and_overflow(s, carry, overflow);
}

static IrRef extend(X86Lift *s, IrRef value, unsigned bits, bool is_signed)
{
    return is_signed ? x86_sign_extend(s, value, bits) : x86_zero_extend(s, value, bits);
}

typedef struct {
    IrRef low, high;
} Pair;

static Pair multiply(X86Lift *s, IrRef a, IrRef b, bool is_signed)
{
    Ir *ir = s->ir;
    unsigned bits = x86_bits(s, 0);

    a = extend(s, a, bits, is_signed);
    b = extend(s, b, bits, is_signed);

    IrRef product = ir_op(ir, IR_MUL, a, b);
    return (Pair){product,
                  bits == 64 ? ir_op(ir, is_signed ? IR_MULHS : IR_MULHU, a, b) : ir_op_imm(ir, IR_SHR, product, bits)};
}

/* To al and ah, or to rax and rdx at a greater width. */
static void put_pair(X86Lift *s, Pair pair)
{
    Ir *ir = s->ir;
    unsigned bits = x86_bits(s, 0);

    if (bits == 8) {
        x86_put(s, X86_RAX, 16, ir_op(ir, IR_OR, x86_zero_extend(s, pair.low, 8), ir_op_imm(ir, IR_SHL, pair.high, 8)));
    } else {
        x86_put(s, X86_RAX, bits, pair.low);
        x86_put(s, X86_RDX, bits, pair.high);
    }
}

/* The parameter is the FlagsKind. */
void x86_lift_multiply(X86Lift *s)
{
    unsigned count = x86_operand_count(s);
    IrRef a = count == 1 ? x86_get(s, X86_RAX) : x86_read(s, count - 2), b = x86_read(s, count - 1);

    if (count == 1)
        put_pair(s, multiply(s, a, b, s->parameter == FLAGS_MUL_SIGNED));
    else
        x86_write(s, 0, x86_op(s, IR_MUL, a, b));
    x86_set_flags(s, s->parameter, a, b);
}

void x86_lift_mulx(X86Lift *s)
{
    Pair product = multiply(s, x86_get(s, X86_RDX), x86_read(s, 2), false);

    x86_write(s, 1, product.low);
    x86_write(s, 0, product.high);
}

static unsigned __int128 join(uint64_t high, uint64_t low)
{
    return (unsigned __int128)high << 64 | low;
}

/* These may be folded although a trap guards them, so any operands are allowed. */
static uint64_t divide_unsigned(Cpu *cpu, uint64_t high, uint64_t low, uint64_t divisor)
{
    (void)cpu;
    return divisor ? (uint64_t)(join(high, low) / divisor) : 0;
}

static __int128 signed_quotient(uint64_t high, uint64_t low, int64_t divisor)
{
    if (!divisor)
        return (__int128)INT64_MAX + 1;
    return divisor == -1 ? (__int128)-join(high, low) : (__int128)join(high, low) / divisor;
}

static uint64_t divide_signed(Cpu *cpu, uint64_t high, uint64_t low, uint64_t divisor)
{
    (void)cpu;
    return (uint64_t)signed_quotient(high, low, (int64_t)divisor);
}

static uint64_t division_overflows(Cpu *cpu, uint64_t high, uint64_t low, uint64_t divisor)
{
    __int128 quotient = signed_quotient(high, low, (int64_t)divisor);

    (void)cpu;
    return quotient != (int64_t)quotient;
}

static IrRef join_halves(X86Lift *s, Pair pair, bool is_signed)
{
    unsigned bits = x86_bits(s, 0);
    IrRef high = ir_op_imm(s->ir, IR_SHL, extend(s, pair.high, bits, is_signed), bits);

    return ir_op(s->ir, IR_OR, high, x86_zero_extend(s, pair.low, bits));
}

static IrRef unsigned_division(X86Lift *s, Pair dividend, IrRef divisor)
{
    static const IrHelper helper = {"divide_unsigned", divide_unsigned};
    Ir *ir = s->ir;
    unsigned bits = x86_bits(s, 0);

    x86_trap_if(s, x86_compare(s, COND_GEU, dividend.high, divisor), X86_TRAP_DIVIDE);
    if (bits >= 32 && ir->bits[dividend.high].zeros == UINT64_MAX)
        return x86_op(s, IR_DIVU, dividend.low, divisor);
    if (bits == 64)
        return ir_call(ir, IR_COMPUTE, &helper, dividend.high, dividend.low, divisor);
    return ir_op(ir, IR_DIVU, join_halves(s, dividend, false), x86_zero_extend(s, divisor, bits));
}

static IrRef guarded_division(X86Lift *s, IrType type, IrRef dividend, IrRef divisor)
{
    Ir *ir = s->ir;
    IrRef zero = ir_const(ir, 0), least = ir_const(ir, 1ULL << (8 * ir_type_size(type) - 1));
    IrRef unlike_overflow =
        ir_binary(ir, IR_OR, type, ir_binary(ir, IR_XOR, type, dividend, least), ir_op_imm(ir, IR_ADD, divisor, 1));

    x86_trap_if(s, ir_cmp(ir, COND_EQ, type, divisor, zero), X86_TRAP_DIVIDE);
    x86_trap_if(s, ir_cmp(ir, COND_EQ, type, unlike_overflow, zero), X86_TRAP_DIVIDE);
    return ir_binary(ir, IR_DIVS, type, dividend, divisor);
}

static IrRef signed_division(X86Lift *s, Pair dividend, IrRef divisor)
{
    static const IrHelper divide = {"divide_signed", divide_signed}, check = {"division_overflows", division_overflows};
    Ir *ir = s->ir;
    unsigned bits = x86_bits(s, 0);

    if (bits >= 32 && dividend.high == x86_op_imm(s, IR_SAR, dividend.low, bits - 1))
        return guarded_division(s, x86_type(bits), dividend.low, divisor);
    if (bits == 64) {
        x86_trap_if(s, ir_call(ir, IR_COMPUTE, &check, dividend.high, dividend.low, divisor), X86_TRAP_DIVIDE);
        return ir_call(ir, IR_COMPUTE, &divide, dividend.high, dividend.low, divisor);
    }

    IrRef quotient = guarded_division(s, IR_I64, join_halves(s, dividend, true), ir_sext(ir, divisor, bits));
    x86_trap_if(s, ir_cmp(ir, COND_NE, IR_I64, quotient, ir_sext(ir, quotient, bits)), X86_TRAP_DIVIDE);
    return quotient;
}

/* Compilers nearly always extend the dividend just before, which then divides at the host's own width. */
void x86_lift_divide(X86Lift *s)
{
    IrRef divisor = x86_read(s, 0), low = x86_get(s, X86_RAX);
    Pair dividend = {low, x86_bits(s, 0) == 8 ? ir_op_imm(s->ir, IR_SHR, low, 8) : x86_get(s, X86_RDX)};
    IrRef quotient = (s->parameter == IR_DIVS ? signed_division : unsigned_division)(s, dividend, divisor);

    put_pair(s, (Pair){quotient, x86_op(s, IR_SUB, low, x86_op(s, IR_MUL, quotient, divisor))});
}
