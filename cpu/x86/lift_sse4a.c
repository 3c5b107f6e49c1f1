/* SSE4a's instructions on bit fields. */
#include "cpu/ir/shuffle.h"
#include "cpu/x86/lift.h"

/* As on AMD's processors, a field that runs past bit 63 ends there. */
typedef struct {
    IrRef ones, start;
} Field;

static IrRef quadword(X86Lift *s, unsigned operand, unsigned index)
{
    return ir_vector_extract(s->ir, LANE_64, x86_read_vector(s, operand), index);
}

/* Its length and start are the immediates, or else the low bytes of a quadword of the source. A length of 0 is 64. */
static Field read_field(X86Lift *s, unsigned index)
{
    Ir *ir = s->ir;
    const ZydisDecodedOperand *last = &s->operands[x86_operand_count(s) - 1];
    IrRef length = x86_ends_in_immediate(s) ? ir_const(ir, (uint8_t)last[-1].imm.value.u | x86_imm8(s) << 8)
                                            : quadword(s, 1, index);
    IrRef excess = ir_op(ir, IR_SUB, ir_const(ir, 0), length);

    return (Field){ir_op(ir, IR_SHR, ir_const(ir, UINT64_MAX), ir_op_imm(ir, IR_AND, excess, 63)),
                   ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHR, length, 8), 63)};
}

static bool lift_field_of_bytes(X86Lift *s)
{
    X86Shuffle shuffle;
    const ZydisDecodedOperand *sources[2];

    return x86_decode_shuffle(s->in, s->operands, &shuffle, sources) &&
           x86_shuffle_lane(&shuffle, 0) != X86_LANE_UNDEFINED && x86_lift_constant_shuffle(s);
}

void x86_lift_extrq(X86Lift *s)
{
    if (lift_field_of_bytes(s))
        return;

    Field field = read_field(s, 0);
    IrRef bits = ir_op(s->ir, IR_AND, ir_op(s->ir, IR_SHR, quadword(s, 0, 0), field.start), field.ones);
    x86_write_vector(s, 0, ir_vector_from_integer(s->ir, LANE_64, bits));
}

void x86_lift_insertq(X86Lift *s)
{
    if (lift_field_of_bytes(s))
        return;

    Ir *ir = s->ir;
    Field field = read_field(s, 1);
    IrRef old = quadword(s, 0, 0), moved = ir_op(ir, IR_SHL, quadword(s, 1, 0), field.start);
    IrRef changes = ir_op(ir, IR_AND, ir_op(ir, IR_XOR, old, moved), ir_op(ir, IR_SHL, field.ones, field.start));
    x86_write_vector(s, 0, ir_vector_from_integer(ir, LANE_64, ir_op(ir, IR_XOR, old, changes)));
}
