/* Shifts and rotates. */
#include "cpu/x86/integer.h"

enum { RECIPE_WORDS = sizeof(FlagRecipe) / 8 };

/* A count of zero leaves the flags alone. */
typedef struct {
    IrRef value; /* in which only the bits of `mask` count */
    uint64_t mask;
    IrRef is_zero;
    IrRef flags[RECIPE_WORDS];
} Count;

static IrSlot recipe_word(unsigned index)
{
    return X86_SLOT(flags) + 8 * index;
}

static Count read_count(X86Lift *s)
{
    Count count = {x86_read(s, x86_operand_count(s) - 1), .mask = x86_bits(s, 0) == 64 ? 63 : 31};
    IrRef masked = ir_op_imm(s->ir, IR_AND, count.value, count.mask);

    count.is_zero = ir_cmp_imm(s->ir, COND_EQ, masked, 0);
    if (ir_is_const(s->ir, masked))
        count.value = masked;
    if (s->ir->bits[count.is_zero].zeros != UINT64_MAX)
        for (unsigned i = 0; i < RECIPE_WORDS; i++)
            count.flags[i] = ir_get(s->ir, IR_I64, recipe_word(i));
    return count;
}

static void restore_flags_if_zero(X86Lift *s, const Count *count)
{
    for (unsigned i = 0; i < RECIPE_WORDS && count->flags[i]; i++)
        ir_put(s->ir, IR_I64, recipe_word(i),
               ir_select(s->ir, IR_I64, count->is_zero, count->flags[i], ir_get(s->ir, IR_I64, recipe_word(i))));
}

void x86_lift_shift(X86Lift *s)
{
    IrCode code = s->parameter;
    bool extends = x86_bits(s, 0) < 32 && code != IR_SHL;
    IrRef a = !extends ? x86_read(s, 0) : code == IR_SAR ? x86_read_signed(s, 0) : x86_read_unsigned(s, 0);
    Count count = read_count(s);

    x86_write(s, 0, x86_op(s, code, a, count.value));
    x86_set_flags(s, code == IR_SHL ? FLAGS_SHL : code == IR_SHR ? FLAGS_SHR : FLAGS_SAR, a, count.value);
    restore_flags_if_zero(s, &count);
}

/* shlx, shrx, sarx, rorx, pdep and pext, which leave the flags alone. */
void x86_lift_flagless(X86Lift *s)
{
    IrRef a = x86_read(s, 1);

    x86_write(s, 0, x86_op(s, s->parameter, a, x86_read(s, 2)));
}

/* The parameter is IR_SHL or IR_SHR, here and below, for the direction. */
void x86_lift_rotate(X86Lift *s)
{
    unsigned bits = x86_bits(s, 0);
    bool is_left = s->parameter == IR_SHL;
    /* Copies of a narrow operand fill the word. */
    IrRef a = bits < 32 ? x86_op_imm(s, IR_MUL, x86_read_unsigned(s, 0), UINT32_MAX / low_mask(bits)) : x86_read(s, 0);
    Count count = read_count(s);
    IrRef result = x86_op(s, IR_ROR, a, is_left ? x86_op(s, IR_SUB, ir_const(s->ir, 0), count.value) : count.value);

    x86_write(s, 0, result);
    ir_amend_flags(s->ir, X86_SLOT(flags), result, is_left ? 0 : bits - 1, is_left ? bits - 1 : bits - 2);
    restore_flags_if_zero(s, &count);
}

/* The second operand of rotate_with_carry: the count to the left, the width, and whether it is the carry that is
 * wanted. */
enum { RING_WIDTH_PLACE = 8, RING_CARRY = 1 << 16 };

static uint64_t rotate_with_carry(Cpu *cpu, uint64_t value, uint64_t request, uint64_t carry)
{
    unsigned bits = (uint8_t)(request >> RING_WIDTH_PLACE), count = (uint8_t)request % (bits + 1);
    unsigned __int128 ring = (unsigned __int128)carry << bits | (value & low_mask(bits));

    (void)cpu;
    ring = ring << count | ring >> (bits + 1 - count);
    return request & RING_CARRY ? (uint64_t)(ring >> bits) & 1 : (uint64_t)ring;
}

static IrRef bit_of(X86Lift *s, IrRef value, unsigned place)
{
    return x86_op_imm(s, IR_AND, x86_op_imm(s, IR_SHR, value, place), 1);
}

void x86_lift_rotate_with_carry(X86Lift *s)
{
    static const IrHelper helper = {"rotate_with_carry", rotate_with_carry};
    Ir *ir = s->ir;
    unsigned bits = x86_bits(s, 0);
    bool is_left = s->parameter == IR_SHL;
    IrRef a = x86_read(s, 0), carry = x86_condition(s, COND_LTU);
    Count count = read_count(s);
    IrRef left = ir_op_imm(ir, IR_AND, count.value, count.mask);

    if (!is_left) /* from a whole number of turns that is more than any count */
        left = ir_op(ir, IR_SUB, ir_const(ir, (bits + 1) * (64 / bits)), left);

    IrRef request = ir_op_imm(ir, IR_OR, left, bits << RING_WIDTH_PLACE);
    IrRef result = ir_call(ir, IR_COMPUTE, &helper, a, request, carry);
    carry = ir_call(ir, IR_COMPUTE, &helper, a, ir_op_imm(ir, IR_OR, request, RING_CARRY), carry);
    x86_write(s, 0, result);
    x86_set_carry_and_overflow(
        s, carry, ir_op(ir, IR_XOR, bit_of(s, result, bits - 1), is_left ? carry : bit_of(s, result, bits - 2)));
    restore_flags_if_zero(s, &count);
}

/* Shifts a, and fills it from b. */
static IrRef shift_pair(X86Lift *s, IrRef a, IrRef b, IrRef count)
{
    IrCode code = s->parameter, opposite = code == IR_SHL ? IR_SHR : IR_SHL;

    if (x86_bits(s, 0) == 16) {
        IrRef high = x86_op_imm(s, IR_SHL, code == IR_SHL ? a : b, 16);
        IrRef both = x86_op(s, code, x86_op(s, IR_OR, high, x86_zero_extend(s, code == IR_SHL ? b : a, 16)), count);

        return code == IR_SHL ? x86_op_imm(s, IR_SHR, both, 16) : both;
    }

    /* Two steps make a count of zero shift all of b out. */
    IrRef fill = ir_is_const(s->ir, count) && s->ir->ops[count].imm
                     ? x86_op_imm(s, opposite, b, x86_bits(s, 0) - s->ir->ops[count].imm)
                     : x86_op(s, opposite, x86_op_imm(s, opposite, b, 1), x86_op_imm(s, IR_XOR, count, UINT64_MAX));
    return x86_op(s, IR_OR, x86_op(s, code, a, count), fill);
}

void x86_lift_double_shift(X86Lift *s)
{
    unsigned bits = x86_bits(s, 0);
    IrRef a = x86_read(s, 0), b = x86_read(s, 1);
    Count count = read_count(s);
    IrRef result = shift_pair(s, a, b, count.value);
    IrRef carries = x86_op(s, s->parameter, a, x86_op_imm(s, IR_SUB, count.value, 1));

    /* The top bit of `carries` is CF, and the next differs from it if the sign has changed. */
    if (s->parameter == IR_SHR) {
        IrRef changed = x86_op_imm(s, IR_SHL, bit_of(s, x86_op(s, IR_XOR, a, result), bits - 1), bits - 2);

        carries = x86_op(s, IR_XOR, x86_op(s, IR_SUB, ir_const(s->ir, 0), bit_of(s, carries, 0)), changed);
    }
    x86_write(s, 0, result);
    x86_set_flags(s, FLAGS_CARRIES, result, carries);
    restore_flags_if_zero(s, &count);
}
