/* The masked moves of SSE and AVX, which reach only some lanes. */
#include "cpu/masked.h"
#include "cpu/x86/lift.h"

/* The code segment refuses a store only if some lane is selected. */
static IrRef store_address(X86Lift *s, ZydisRegister segment, IrRef offset, Lane lane, unsigned size)
{
    if (segment == ZYDIS_REGISTER_CS && !x86_in_64(s)) {
        uint32_t aux = vector_aux(VECTOR_SIGNS, lane, size < VECTOR_GROUP ? VECTOR_GROUP : size);
        IrRef signs = ir_vector_emit(s->ir, IR_VECTOR, IR_I32, aux, 0, x86_read_vector(s, 1), IR_NONE, IR_NONE);

        signs = ir_op_imm(s->ir, IR_AND, signs, (1U << size / lane_size(lane)) - 1);
        x86_trap_if(s, ir_cmp_imm(s->ir, COND_NE, signs, 0), X86_TRAP_PROTECTION);
    }
    return x86_linear_address(s, segment, offset);
}

void x86_lift_vmaskmov(X86Lift *s)
{
    bool stores = x86_is_memory(s, 0);
    IrType type = x86_vector_type(s);
    IrOp op = {
        .code = stores ? IR_STORE_MASKED : IR_LOAD_MASKED, .type = type, .aux = x86_lane_access(s, type, s->parameter)};

    op.args[0] = stores ? store_address(s, s->operands->mem.segment, x86_effective_address(s, 0), s->parameter,
                                        ir_type_size(type))
                        : x86_address(s, 2);
    op.args[1] = stores ? x86_read_vector(s, 2) : IR_NONE;
    op.args[2] = x86_read_vector(s, 1);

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
    IrRef address =
        store_address(s, x86_data_segment(s), x86_get(s, X86_RDI), LANE_8, x86_is_mmx(s, 0) ? 8 : VECTOR_GROUP);

    ir_call(s->ir, IR_HELPER, x86_is_mmx(s, 0) ? &on_mmx : &on_xmm, address, ir_const(s->ir, register_number(s, 0)),
            ir_const(s->ir, register_number(s, 1)));
}
