/* Integer vector instructions. An MMX one is its SSE form, of whose result only the low half is kept. */
#include "cpu/ir/shuffle.h"
#include "cpu/ir/vector_integer.h"
#include "cpu/x86/evex.h"

static uint32_t aux_for(const X86Lift *s, VectorOp op)
{
    return vector_aux(op, x86_row_lane(s), ir_type_size(x86_vector_type(s)));
}

static void write_result(X86Lift *s, VectorOp op, IrRef a, IrRef b)
{
    IrRef c = op == VECTOR_SHA256_ROUNDS ? x86_get_vector(s, 0) : IR_NONE;
    unsigned imm = x86_ends_in_immediate(s) ? x86_imm8(s) : 0;

    x86_write_vector(s, 0, ir_vector_emit(s->ir, IR_VECTOR, x86_vector_type(s), aux_for(s, op), imm, a, b, c));
}

void x86_lift_packed_unary(X86Lift *s)
{
    write_result(s, x86_row_op(s), x86_read_vector(s, 1), IR_NONE);
}

void x86_lift_packed_binary(X86Lift *s)
{
    IrRef b = x86_read_vector(s, x86_source(s, 1));

    write_result(s, x86_row_op(s), x86_read_vector(s, x86_source(s, 0)), b);
}

void x86_lift_packed_shift(X86Lift *s)
{
    VectorOp op = x86_row_op(s);

    if (!x86_ends_in_immediate(s)) {
        /* One count serves every lane, and is loaded whatever the mask. */
        if (s->evex)
            s->evex->memory_mask = IR_NONE;

        IrRef count = x86_read_whole(s, x86_source(s, 1)).half[0];
        write_result(s, op, x86_read_vector(s, x86_source(s, 0)), count);
        return;
    }
    op = op == VECTOR_SHL_ALL ? VECTOR_SHL_IMM : op == VECTOR_SHR_ALL ? VECTOR_SHR_IMM : VECTOR_SAR_IMM;
    write_result(s, op, x86_read_vector(s, x86_source(s, 0)), IR_NONE);
}

/* Each source gives half of the result, so MMX's two must first be joined into one. */
void x86_lift_packed_halving(X86Lift *s)
{
    if (!x86_is_mmx(s, 0)) {
        x86_lift_packed_binary(s);
        return;
    }

    IrWide low_halves = {0};
    for (unsigned i = 0; i < VECTOR_GROUP; i++)
        low_halves.u8[i] = (uint8_t)(i % 8 + i / 8 * SHUFFLE_B);

    IrRef b = x86_read_vector(s, 1), both = ir_shuffle(s->ir, IR_V128, x86_read_vector(s, 0), b, low_halves);
    write_result(s, x86_row_op(s), both, both);
}

static IrRef integer_result(X86Lift *s, VectorOp op, IrRef a, IrRef b)
{
    return ir_vector_emit(s->ir, IR_VECTOR, IR_I32, aux_for(s, op), 0, a, b, IR_NONE);
}

void x86_lift_packed_signs(X86Lift *s)
{
    IrRef signs = integer_result(s, VECTOR_SIGNS, x86_read_vector(s, 1), IR_NONE);

    x86_write(s, 0, x86_is_mmx(s, 1) ? ir_op_imm(s->ir, IR_AND, signs, UINT8_MAX) : signs);
}

/* Moves bit 0 of a value that has no other to a flag's place. */
static IrRef as_flag(Ir *ir, IrRef bit, unsigned flag)
{
    return ir_op_imm(ir, IR_SHL, bit, (unsigned)__builtin_ctz(flag));
}

void x86_lift_packed_test(X86Lift *s)
{
    IrRef b = x86_read_vector(s, 1), a = x86_read_vector(s, 0);
    IrRef zero = as_flag(s->ir, integer_result(s, VECTOR_DISJOINT, a, b), X86_ZF);

    x86_set_status(s, ir_op(s->ir, IR_OR, zero, integer_result(s, VECTOR_SUBSET, a, b)));
}

/* The immediate of a string comparison is a VECTOR_MATCH's but for its last two bits. */
enum { MATCH_SHARED_BITS = 0x3f, MATCH_OTHER_OUTPUT = 1 << 6 };

static unsigned match_lane_count(const X86Lift *s)
{
    return x86_imm8(s) & MATCH_WIDE ? VECTOR_GROUP / 2 : VECTOR_GROUP;
}

/* The register's magnitude, up to the number of lanes. */
static IrRef explicit_length(X86Lift *s, unsigned number)
{
    Ir *ir = s->ir;
    bool is_wide = x86_in_64(s) && (x86_is_vex(s) ? s->in->raw.vex.W : s->in->raw.rex.W);
    IrRef value = is_wide ? x86_get(s, number) : ir_sext(ir, x86_get(s, number), 32);
    IrRef sign = ir_op_imm(ir, IR_SAR, value, 63), magnitude = ir_op(ir, IR_SUB, ir_op(ir, IR_XOR, value, sign), sign);
    IrRef most = ir_const(ir, match_lane_count(s));

    return ir_select(ir, IR_I64, ir_cmp(ir, COND_LTU, IR_I64, magnitude, most), magnitude, most);
}

static IrRef match(X86Lift *s, VectorOp op, IrRef pattern, IrRef text)
{
    unsigned control = (x86_imm8(s) & MATCH_SHARED_BITS) | (s->parameter ? MATCH_COUNTED : 0);
    IrRef lengths = IR_NONE;

    if (s->parameter) {
        lengths = ir_op_imm(s->ir, IR_SHL, explicit_length(s, X86_RDX), 8);
        lengths = ir_op(s->ir, IR_OR, lengths, explicit_length(s, X86_RAX));
    }
    return ir_vector_emit(s->ir, IR_VECTOR, op == VECTOR_MATCH ? IR_I32 : IR_V128, vector_aux(op, LANE_8, VECTOR_GROUP),
                          control, pattern, text, lengths);
}

/* Sets the flags, and returns the mask. */
static IrRef match_bits(X86Lift *s, IrRef pattern, IrRef text)
{
    Ir *ir = s->ir;
    IrRef found = match(s, VECTOR_MATCH, pattern, text), mask = ir_op_imm(ir, IR_AND, found, UINT16_MAX);
    IrRef overflow = as_flag(ir, ir_op_imm(ir, IR_AND, found, 1), X86_OF);

    x86_set_status(s, ir_op(ir, IR_OR, ir_op_imm(ir, IR_SHR, found, MATCH_FLAGS_PLACE), overflow));
    return mask;
}

void x86_lift_match_index(X86Lift *s)
{
    Ir *ir = s->ir;
    IrRef text = x86_read_vector(s, 1), mask = match_bits(s, x86_read_vector(s, 0), text), index;

    if (x86_imm8(s) & MATCH_OTHER_OUTPUT) {
        index = ir_op_imm(ir, IR_XOR, ir_unary(ir, IR_CLZ, IR_I32, mask), 31);
        index = ir_select(ir, IR_I64, ir_cmp_imm(ir, COND_NE, mask, 0), index, ir_const(ir, match_lane_count(s)));
    } else {
        index = ir_unary(ir, IR_CTZ, IR_I32, ir_op_imm(ir, IR_OR, mask, 1U << match_lane_count(s)));
    }
    x86_put(s, X86_RCX, 32, index);
}

void x86_lift_match_mask(X86Lift *s)
{
    IrRef text = x86_read_vector(s, 1), pattern = x86_read_vector(s, 0), mask = match_bits(s, pattern, text);

    x86_put_vector(s, 0, IR_V128,
                   x86_imm8(s) & MATCH_OTHER_OUTPUT ? match(s, VECTOR_MATCH_LANES, pattern, text)
                                                    : ir_vector_from_integer(s->ir, LANE_32, mask));
}
