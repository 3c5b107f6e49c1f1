/* Masked moves and gathers: the vector accesses that reach only some lanes. */
#include "cpu/ir/shuffle.h"
#include "cpu/masked.h"
#include "cpu/x86/lift.h"

static unsigned masked_access(const X86Lift *s, IrType type, Lane lane)
{
    return x86_size(8 * ir_type_size(type)) | (x86_in_64(s) ? 0 : IR_ADDRESS_32) |
           (lane_size(lane) == 8 ? IR_LANES_64 : 0);
}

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
        .code = stores ? IR_STORE_MASKED : IR_LOAD_MASKED, .type = type, .aux = masked_access(s, type, s->parameter)};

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

/* `count` bytes from `from`, placed at `to` among zeros. */
static IrRef move_bytes(Ir *ir, IrType type, IrRef vector, unsigned from, unsigned to, unsigned count)
{
    IrWide mask;

    for (unsigned i = 0; i < sizeof mask; i++)
        mask.u8[i] = i - to < count ? from + i - to : SHUFFLE_ZERO;
    return ir_shuffle(ir, type, vector, vector, mask);
}

static IrRef lane_address(X86Lift *s, IrRef base, IrRef indices, Lane lane, unsigned number)
{
    Ir *ir = s->ir;
    const ZydisDecodedOperand *memory = &s->operands[1];
    unsigned per_group = lane == LANE_32 ? 4 : 2;
    IrRef group = number < per_group ? indices : move_bytes(ir, IR_V128, indices, VECTOR_GROUP, 0, VECTOR_GROUP);
    IrRef index = ir_vector_extract(ir, lane, group, number % per_group);
    IrRef scaled = ir_op_imm(ir, IR_MUL, lane == LANE_32 ? ir_sext(ir, index, 32) : index, memory->mem.scale);

    return x86_linear_address(s, memory->mem.segment, ir_op(ir, IR_ADD, base, scaled));
}

/* Each lane is a masked load of its own, after which it leaves the mask. So a fault keeps the lanes before it, and the
 * instruction goes on from there when it is started again. */
void x86_lift_gather(X86Lift *s)
{
    Ir *ir = s->ir;
    Lane index_lane = s->parameter & 0xff, lane = s->parameter >> 8;
    unsigned width = lane_size(lane);
    unsigned size = ir_type_size(x86_vector_type(s)) / lane_size(index_lane > lane ? index_lane : lane) * width;
    IrType type = size > VECTOR_GROUP ? IR_V256 : IR_V128;
    IrRef base = x86_effective_address(s, 1), indices = x86_get_vector(s, x86_vector_number(s->operands[1].mem.index));
    IrRef data = move_bytes(ir, type, x86_read_vector(s, 0), 0, 0, size), mask = x86_read_vector(s, 2);

    for (unsigned offset = 0, next = width; offset < size; offset = next, next += width) {
        IrRef address = ir_op_imm(ir, IR_SUB, lane_address(s, base, indices, index_lane, offset / width), offset);
        IrRef selector = move_bytes(ir, type, mask, offset, offset, width);
        IrRef loaded = ir_emit(ir, (IrOp){.code = IR_LOAD_MASKED,
                                          .type = type,
                                          .args = {address, IR_NONE, selector},
                                          .aux = masked_access(s, type, lane) | IR_RESUMES});
        uint32_t blend = vector_aux(VECTOR_BLEND, lane, ir_type_size(type));

        data = ir_vector_emit(ir, IR_VECTOR, type, blend, 0, data, loaded, selector);
        x86_put_vector(s, register_number(s, 0), type, data);
        x86_put_vector(s, register_number(s, 2), type, move_bytes(ir, type, mask, next, next, size - next));
    }
}
