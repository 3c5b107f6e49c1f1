/* The masked moves of SSE and AVX, which reach only some lanes. */
#include "cpu/masked.h"
#include "cpu/x86/lift.h"

/* Only the segments of 32-bit mode need to know. */
void x86_note_reached(X86Lift *s, IrRef mask, Lane lane, unsigned count)
{
    IrType type = count * lane_size(lane) > VECTOR_GROUP ? IR_V256 : IR_V128;

    if (!x86_in_64(s))
        s->reached = ir_op_imm(s->ir, IR_AND, ir_vector_signs(s->ir, lane, type, mask), low_mask(count));
}

void x86_lift_vmaskmov(X86Lift *s)
{
    bool stores = x86_is_memory(s, 0);
    IrType type = x86_vector_type(s);
    IrOp op = {
        .code = stores ? IR_STORE_MASKED : IR_LOAD_MASKED, .type = type, .aux = x86_lane_access(s, type, s->parameter)};

    op.args[2] = x86_read_vector(s, 1);
    x86_note_reached(s, op.args[2], s->parameter, ir_type_size(type) / lane_size(s->parameter));
    op.args[0] = x86_address(s, stores ? 0 : 2);
    op.args[1] = stores ? x86_read_vector(s, 2) : IR_NONE;

    IrRef value = ir_emit(s->ir, op);
    if (!stores)
        x86_write_vector(s, 0, value);
}

static uint64_t maskmovq(Cpu *cpu, uint64_t address, uint64_t data, uint64_t mask)
{
    const Extended *st = ((X86Cpu *)cpu)->x87.registers;

    cpu_store_masked(cpu, (MaskedAccess){address, (const uint8_t *)&st[mask].significand, 8, 1},
                     (const uint8_t *)&st[data].significand);
    return 0;
}

static uint64_t maskmovdqu(Cpu *cpu, uint64_t address, uint64_t data, uint64_t mask)
{
    const X86Vector *v = ((X86Cpu *)cpu)->v;

    cpu_store_masked(cpu, (MaskedAccess){address, v[mask].u8, VECTOR_GROUP, 1}, v[data].u8);
    return 0;
}

static unsigned register_number(const X86Lift *s, unsigned operand)
{
    return x86_vector_number(s->operands[operand].reg.value);
}

void x86_lift_maskmovdqu(X86Lift *s)
{
    static const IrHelper on_mmx = {"maskmovq", maskmovq}, on_xmm = {"maskmovdqu", maskmovdqu};

    x86_note_reached(s, x86_read_vector(s, 1), LANE_8, x86_is_mmx(s, 0) ? 8 : VECTOR_GROUP);
    x86_check_writable(s, x86_data_segment(s));

    IrRef address = x86_linear_address(s, x86_data_segment(s), x86_get(s, X86_RDI));
    ir_call(s->ir, IR_HELPER, x86_is_mmx(s, 0) ? &on_mmx : &on_xmm, address, ir_const(s->ir, register_number(s, 0)),
            ir_const(s->ir, register_number(s, 1)));
}
