/* Instructions that test, count, find and move bits. */
#include "cpu/x86/integer.h"

/* The parameter is the operation that changes the bit, or IR_NOP. */
void x86_lift_bit_test(X86Lift *s)
{
    Ir *ir = s->ir;
    unsigned bits = x86_bits(s, 0);

    /* A register may name a bit far from the operand. */
    if (x86_is_memory(s, 0) && s->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER) {
        IrRef distance = ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SAR, x86_read_signed(s, 1), 3), -(uint64_t)(bits / 8));

        x86_address(s, 0); /* for its checks of the segment */
        s->address = x86_linear_address(s, s->operands[0].mem.segment,
                                        ir_op(ir, IR_ADD, x86_address_sum(s, 0, IR_I64), distance));
    }

    IrRef a = x86_read(s, 0), place = x86_read(s, 1);
    if (bits < 32 || ir_is_const(ir, place))
        place = ir_op_imm(ir, IR_AND, place, bits - 1);
    if (s->parameter != IR_NOP) {
        IrRef bit = x86_op(s, IR_SHL, ir_const(ir, 1), place);

        x86_update(s, a,
                   x86_op(s, s->parameter, a, s->parameter == IR_AND ? x86_op_imm(s, IR_XOR, bit, UINT64_MAX) : bit));
    }
    if (ir_is_const(ir, place))
        ir_amend_flags(ir, X86_SLOT(flags), a, ir->ops[place].imm, ir->ops[place].imm);
    else
        ir_amend_flags(ir, X86_SLOT(flags), x86_op(s, IR_SHR, a, place), 0, 0);
}

static IrRef read_source(X86Lift *s)
{
    return x86_width(s) == 16 ? x86_read_unsigned(s, 1) : x86_read(s, 1);
}

/* bsf and bsr. A source of zero leaves all of the destination alone. */
void x86_lift_bit_scan(X86Lift *s)
{
    Ir *ir = s->ir;
    IrType type = x86_type(x86_width(s));
    unsigned number = x86_register_number(s->operands[0].reg.value);
    IrRef a = read_source(s), place = ir_unary(ir, s->parameter, type, a);

    if (s->parameter == IR_CLZ)
        place = x86_op_imm(s, IR_XOR, place, 8 * ir_type_size(type) - 1);
    x86_put(s, number, x86_width(s) == 16 ? 16 : 64,
            ir_select(ir, IR_I64, x86_compare_imm(s, COND_EQ, a, 0), x86_get(s, number), place));
    x86_set_logic_flags(s, a);
}

/* tzcnt and lzcnt. */
void x86_lift_count_zeros(X86Lift *s)
{
    IrRef a = read_source(s);
    bool is_narrow = x86_width(s) == 16;
    IrRef stopped = is_narrow && s->parameter == IR_CTZ ? x86_op_imm(s, IR_OR, a, 1 << 16) : a;
    IrRef count = ir_unary(s->ir, s->parameter, x86_type(x86_width(s)), stopped);

    if (is_narrow && s->parameter == IR_CLZ)
        count = x86_op_imm(s, IR_SUB, count, 16);
    x86_write(s, 0, count);
    x86_set_flags(s, FLAGS_SCAN, count, a);
}

void x86_lift_popcnt(X86Lift *s)
{
    IrRef count = ir_unary(s->ir, IR_POPCOUNT, x86_type(x86_width(s)), read_source(s));

    x86_write(s, 0, count);
    /* Only a count of zero borrows into ZF's place. */
    x86_set_status(s, ir_op_imm(s->ir, IR_AND, ir_op_imm(s->ir, IR_SUB, count, 1), X86_ZF));
}

void x86_lift_andn(X86Lift *s)
{
    IrRef inverted = x86_op_imm(s, IR_XOR, x86_read(s, 1), UINT64_MAX);
    IrRef result = x86_op(s, IR_AND, inverted, x86_read(s, 2));

    x86_write(s, 0, result);
    x86_set_logic_flags(s, result);
}

/* blsr and blsmsk. */
void x86_lift_lowest_bit(X86Lift *s)
{
    IrRef a = x86_read(s, 1), result = x86_op(s, s->parameter, a, x86_op_imm(s, IR_SUB, a, 1));

    x86_write(s, 0, result);
    x86_set_flags(s, FLAGS_SCAN, result, a);
}

/* Carries out of every bit, or of none, leave OF clear. */
static void set_flags_with_carry(X86Lift *s, IrRef result, IrRef carry)
{
    x86_set_flags(s, FLAGS_CARRIES, result, x86_op(s, IR_SUB, ir_const(s->ir, 0), carry));
}

void x86_lift_blsi(X86Lift *s)
{
    IrRef a = x86_read(s, 1), result = x86_op(s, IR_AND, a, x86_op(s, IR_SUB, ir_const(s->ir, 0), a));

    x86_write(s, 0, result);
    set_flags_with_carry(s, result, x86_compare_imm(s, COND_NE, result, 0));
}

/* Whether the low byte of `place` lies beyond the operand. */
static IrRef is_beyond(X86Lift *s, IrRef place)
{
    return ir_cmp(s->ir, COND_GEU, IR_I8, place, ir_const(s->ir, x86_width(s)));
}

static IrRef low_bits(X86Lift *s, IrRef value, IrRef count)
{
    IrRef mask = x86_op_imm(s, IR_SUB, x86_op(s, IR_SHL, ir_const(s->ir, 1), count), 1);

    return ir_select(s->ir, x86_type(x86_width(s)), is_beyond(s, count), value, x86_op(s, IR_AND, value, mask));
}

void x86_lift_bzhi(X86Lift *s)
{
    IrRef a = x86_read(s, 1), count = x86_read(s, 2), result = low_bits(s, a, count);

    x86_write(s, 0, result);
    set_flags_with_carry(s, result, is_beyond(s, count));
}

void x86_lift_bextr(X86Lift *s)
{
    IrRef a = x86_read(s, 1), control = x86_read(s, 2);
    IrRef shifted = ir_select(s->ir, IR_I64, is_beyond(s, control), ir_const(s->ir, 0), x86_op(s, IR_SHR, a, control));
    IrRef result = low_bits(s, shifted, x86_op_imm(s, IR_SHR, control, 8));

    x86_write(s, 0, result);
    x86_set_logic_flags(s, result);
}

void x86_lift_crc32(X86Lift *s)
{
    IrRef remainder = x86_read(s, 0), data = x86_read(s, 1);

    x86_write(s, 0, ir_emit(s->ir, (IrOp){.code = IR_CRC32C, .args = {remainder, data}, .aux = x86_bits(s, 1) / 8}));
}

/* Of 16 bits the result is undefined, and processors give zero. */
void x86_lift_bswap(X86Lift *s)
{
    IrRef a = x86_width(s) == 16 ? ir_const(s->ir, 0) : x86_read(s, 0);

    x86_write(s, 0, ir_unary(s->ir, IR_BSWAP, x86_type(x86_width(s)), a));
}

void x86_lift_movbe(X86Lift *s)
{
    unsigned access = x86_size(x86_width(s)) | IR_BIG_ENDIAN;

    if (x86_is_memory(s, 0))
        x86_store(s, IR_I64, access, x86_address(s, 0), x86_read(s, 1));
    else
        x86_write(s, 0, x86_load(s, IR_I64, access, x86_address(s, 1)));
}
