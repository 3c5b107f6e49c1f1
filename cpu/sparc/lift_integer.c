/* Arithmetic, logic and moves. V8 runs the same 64-bit operations, and never looks at the upper halves. */
#include "cpu/sparc/lift.h"

/* Bits of op3. */
enum { OP3_SIGNED = 0x01, OP3_SUBTRACT = 0x04, OP3_INVERT = 0x04, OP3_SETS_CC = 0x10 };

/* In a FLAGS_CARRIES recipe, icc.V is the difference between these two. */
enum { CARRY_INTO_SIGN = 30, CARRY_OUT_OF_SIGN = 31 };

static void write_logical(SparcLift *s, IrRef result)
{
    if (sparc_op3(s) & OP3_SETS_CC)
        ir_set_flags(s->ir, SLOT(cc), FLAGS_SUB, result, ir_const(s->ir, 0));
    sparc_write(s, s->in.rd, result);
}

static IrRef invert(Ir *ir, IrRef value)
{
    return ir_op_imm(ir, IR_XOR, value, UINT64_MAX);
}

/* The carry or borrow out of each bit, whatever the carry into the lowest was. */
static IrRef carries(Ir *ir, bool subtract, IrRef a, IrRef b, IrRef result)
{
    return subtract ? ir_carries(ir, IR_I64, result, b, a) : ir_carries(ir, IR_I64, a, b, result);
}

void lift_sethi(SparcLift *s)
{
    sparc_write(s, s->in.rd, ir_const(s->ir, (uint32_t)s->in.imm));
}

void lift_add(SparcLift *s)
{
    bool subtract = sparc_op3(s) & OP3_SUBTRACT;
    IrRef a = sparc_read(s, s->in.rs1), b = sparc_operand2(s);

    if (sparc_op3(s) & OP3_SETS_CC)
        ir_set_flags(s->ir, SLOT(cc), subtract ? FLAGS_SUB : FLAGS_ADD, a, b);
    sparc_write(s, s->in.rd, ir_op(s->ir, subtract ? IR_SUB : IR_ADD, a, b));
}

void lift_add_carry(SparcLift *s)
{
    bool extended = s->in.op == SPARC_ADDXC || s->in.op == SPARC_ADDXCCC;
    bool subtract = !extended && sparc_op3(s) & OP3_SUBTRACT;
    IrCode code = subtract ? IR_SUB : IR_ADD;
    IrRef carry = ir_test_flags(s->ir, SLOT(cc), COND_LTU, extended ? IR_I64 : IR_I32);
    IrRef a = sparc_read(s, s->in.rs1), b = sparc_operand2(s);
    IrRef result = ir_op(s->ir, code, ir_op(s->ir, code, a, b), carry);

    if (extended ? s->in.op == SPARC_ADDXCCC : sparc_op3(s) & OP3_SETS_CC)
        ir_set_flags(s->ir, SLOT(cc), FLAGS_CARRIES, result, carries(s->ir, subtract, a, b, result));
    sparc_write(s, s->in.rd, result);
}

void lift_logic(SparcLift *s)
{
    static const IrCode codes[] = {[1] = IR_AND, [2] = IR_OR, [3] = IR_XOR};
    IrRef a = sparc_read(s, s->in.rs1), b = sparc_operand2(s);

    write_logical(s, ir_op(s->ir, codes[sparc_op3(s) % 4], a, sparc_op3(s) & OP3_INVERT ? invert(s->ir, b) : b));
}

static IrRef extend_word(SparcLift *s, IrRef value)
{
    return sparc_op3(s) & OP3_SIGNED ? ir_sext(s->ir, value, 32) : ir_zext32(s->ir, value);
}

void lift_multiply(SparcLift *s)
{
    IrRef a = extend_word(s, sparc_read(s, s->in.rs1)), b = extend_word(s, sparc_operand2(s));
    IrRef product = ir_op(s->ir, IR_MUL, a, b);

    write_logical(s, product);
    ir_put(s->ir, IR_I64, SLOT(y), ir_op_imm(s->ir, IR_SHR, product, 32));
}

static void trap_if_zero(SparcLift *s, IrRef divisor)
{
    ir_trap_if(s->ir, ir_cmp_imm(s->ir, COND_EQ, divisor, 0), SPARC_TRAP_DIVISION_BY_ZERO, IR_NONE);
}

/* Whether a signed division is the one whose quotient has no 64-bit form. */
static IrRef overflows_64(Ir *ir, IrRef dividend, IrRef divisor)
{
    IrRef is_least = ir_cmp_imm(ir, COND_EQ, dividend, 1ULL << 63);

    return ir_op(ir, IR_AND, is_least, ir_cmp_imm(ir, COND_EQ, divisor, UINT64_MAX));
}

void lift_divide(SparcLift *s)
{
    Ir *ir = s->ir;
    IrRef divisor = extend_word(s, sparc_operand2(s));
    IrRef high = ir_op_imm(ir, IR_SHL, ir_get(ir, IR_I64, SLOT(y)), 32);
    IrRef dividend = ir_op(ir, IR_OR, high, ir_zext32(ir, sparc_read(s, s->in.rs1)));
    IrRef quotient, saturated;

    trap_if_zero(s, divisor);
    if (sparc_op3(s) & OP3_SIGNED) {
        /* One more than the least dividend saturates just the same. */
        quotient = ir_op(ir, IR_DIVS, ir_op(ir, IR_ADD, dividend, overflows_64(ir, dividend, divisor)), divisor);
        saturated = ir_op_imm(ir, IR_XOR, ir_op_imm(ir, IR_SAR, quotient, 63), INT32_MAX);
    } else {
        quotient = ir_op(ir, IR_DIVU, dividend, divisor);
        saturated = ir_const(ir, UINT32_MAX);
    }

    IrRef overflow = ir_cmp(ir, COND_NE, IR_I64, quotient, extend_word(s, quotient));
    IrRef result = ir_select(ir, IR_I64, overflow, saturated, quotient);
    if (sparc_op3(s) & OP3_SETS_CC)
        ir_set_flags(ir, SLOT(cc), FLAGS_CARRIES, result, ir_op_imm(ir, IR_SHL, overflow, CARRY_INTO_SIGN));
    sparc_write(s, s->in.rd, result);
}

void lift_divx(SparcLift *s)
{
    IrRef dividend = sparc_read(s, s->in.rs1), divisor = sparc_operand2(s);

    trap_if_zero(s, divisor);
    if (s->in.op == SPARC_SDIVX) /* V9 gives the dividend back when the quotient does not fit */
        divisor = ir_select(s->ir, IR_I64, overflows_64(s->ir, dividend, divisor), ir_const(s->ir, 1), divisor);
    sparc_write(s, s->in.rd, ir_op(s->ir, s->in.op == SPARC_SDIVX ? IR_DIVS : IR_DIVU, dividend, divisor));
}

void lift_tagged(SparcLift *s)
{
    Ir *ir = s->ir;
    bool subtract = s->in.op == SPARC_TSUBCC || s->in.op == SPARC_TSUBCCTV;
    IrRef a = sparc_read(s, s->in.rs1), b = sparc_operand2(s);
    IrRef result = ir_op(ir, subtract ? IR_SUB : IR_ADD, a, b);
    IrRef out = carries(ir, subtract, a, b, result);
    IrRef signs_differ =
        ir_op(ir, IR_XOR, ir_op_imm(ir, IR_SHR, out, CARRY_INTO_SIGN), ir_op_imm(ir, IR_SHR, out, CARRY_OUT_OF_SIGN));
    IrRef overflow = ir_op_imm(ir, IR_AND, signs_differ, 1);
    IrRef tagged = ir_cmp_imm(ir, COND_NE, ir_op_imm(ir, IR_AND, ir_op(ir, IR_OR, a, b), 3), 0);
    IrRef either = ir_op(ir, IR_OR, overflow, tagged);

    if (s->in.op == SPARC_TADDCCTV || s->in.op == SPARC_TSUBCCTV)
        ir_trap_if(ir, either, SPARC_TRAP_TAG_OVERFLOW, IR_NONE);
    out = ir_op(ir, IR_XOR, out, ir_op_imm(ir, IR_SHL, ir_op(ir, IR_XOR, either, overflow), CARRY_INTO_SIGN));
    ir_set_flags(ir, SLOT(cc), FLAGS_CARRIES, result, out);
    sparc_write(s, s->in.rd, result);
}

static IrRef shift_in(Ir *ir, IrRef bit, IrRef word)
{
    IrRef top = ir_binary(ir, IR_SHL, IR_I32, bit, ir_const(ir, 31));

    return ir_op(ir, IR_OR, top, ir_binary(ir, IR_SHR, IR_I32, word, ir_const(ir, 1)));
}

void lift_mulscc(SparcLift *s)
{
    Ir *ir = s->ir;
    IrRef rs1 = sparc_read(s, s->in.rs1), y = ir_get(ir, IR_I64, SLOT(y));
    IrRef partial = shift_in(ir, ir_test_flags(ir, SLOT(cc), COND_LT, IR_I32), rs1);
    IrRef multiplicand = ir_zext32(ir, sparc_operand2(s));
    IrRef addend = ir_select(ir, IR_I64, ir_op_imm(ir, IR_AND, y, 1), multiplicand, ir_const(ir, 0));

    ir_put(ir, IR_I64, SLOT(y), shift_in(ir, rs1, y));
    ir_set_flags(ir, SLOT(cc), FLAGS_ADD, partial, addend);
    sparc_write(s, s->in.rd, ir_op(ir, IR_ADD, partial, addend));
}

void lift_mulx(SparcLift *s)
{
    IrRef a = sparc_read(s, s->in.rs1);

    sparc_write(s, s->in.rd, ir_op(s->ir, s->in.op == SPARC_MULX ? IR_MUL : IR_MULHU, a, sparc_operand2(s)));
}

static uint64_t carryless_product(Cpu *cpu, uint64_t a, uint64_t b, uint64_t shift)
{
    unsigned __int128 product = 0;

    (void)cpu;
    for (; b; b &= b - 1)
        product ^= (unsigned __int128)a << __builtin_ctzll(b);
    return (uint64_t)(product >> shift);
}

void lift_xmulx(SparcLift *s)
{
    static const IrHelper helper = {"carryless_product", carryless_product};
    IrRef a = sparc_read(s, s->in.rs1), b = sparc_operand2(s);

    sparc_write(s, s->in.rd,
                ir_call(s->ir, IR_COMPUTE, &helper, a, b, ir_const(s->ir, s->in.op == SPARC_XMULX ? 0 : 64)));
}

void lift_count_bits(SparcLift *s)
{
    sparc_write(s, s->in.rd, ir_unary(s->ir, s->in.op == SPARC_POPC ? IR_POPCOUNT : IR_CLZ, IR_I64, sparc_operand2(s)));
}

void lift_shift(SparcLift *s)
{
    Ir *ir = s->ir;
    IrRef value = sparc_read(s, s->in.rs1), count = sparc_operand2(s), result;

    switch (s->in.op) {
    case SPARC_SLL: result = ir_op(ir, IR_SHL, value, ir_op_imm(ir, IR_AND, count, 31)); break;
    case SPARC_SRL: result = ir_binary(ir, IR_SHR, IR_I32, value, count); break;
    case SPARC_SRA: result = ir_op(ir, IR_SAR, ir_sext(ir, value, 32), ir_op_imm(ir, IR_AND, count, 31)); break;
    case SPARC_SLLX: result = ir_op(ir, IR_SHL, value, count); break;
    case SPARC_SRLX: result = ir_op(ir, IR_SHR, value, count); break;
    default: result = ir_op(ir, IR_SAR, value, count); break;
    }
    sparc_write(s, s->in.rd, result);
}

void lift_move(SparcLift *s)
{
    IrRef moved = sparc_operand2(s), kept = sparc_read(s, s->in.rd);
    IrRef condition = s->in.op == SPARC_MOVR ? sparc_register_condition(s) : sparc_condition(s);

    sparc_write(s, s->in.rd, ir_select(s->ir, IR_I64, condition, moved, kept));
}
