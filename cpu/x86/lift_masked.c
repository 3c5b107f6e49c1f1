/* Masked moves and gathers: the vector accesses that reach only some lanes. */
#include <string.h>

#include "cpu/ir/evaluate.h"
#include "cpu/ir/vector.h"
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
    IrOp op = {.code = stores ? IR_STORE_MASKED : IR_LOAD_MASKED,
               .type = type,
               .aux = x86_size(8 * ir_type_size(type)) | (x86_in_64(s) ? 0 : IR_ADDRESS_32) |
                      (s->parameter == LANE_F64 ? IR_LANES_64 : 0)};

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
    const X86Extended *st = ((X86Cpu *)cpu)->st;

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

typedef union {
    struct {
        uint8_t data, indices, mask; /* registers */
        uint8_t lanes, lane_size, index_size;
        uint8_t scale, address_bits;
    };
    uint64_t word;
} Gather;

static inline __attribute__((always_inline)) void gather_lanes(X86Cpu *x86, Gather g, uint64_t base, uint64_t segment,
                                                               size_t lane_size)
{
    X86Vector *data = &x86->v[g.data], *mask = &x86->v[g.mask];
    const X86Vector *indices = &x86->v[g.indices];
    size_t size = g.lanes * lane_size;

    for (size_t i = 0; i < g.lanes; i++) {
        uint64_t index = g.index_size == 8 ? indices->u64[i] : sign_extend(indices->u32[i], 32);
        uint64_t offset = (base + index * g.scale) & UINT64_MAX >> (64 - g.address_bits);
        uint64_t address = x86_wrap(&x86->cpu, segment + offset);

        if ((int8_t)mask->u8[(i + 1) * lane_size - 1] < 0)
            memcpy(&data->u8[i * lane_size], cpu_access(&x86->cpu, address, lane_size, MEMORY_READ), lane_size);
        memset(&mask->u8[i * lane_size], 0, lane_size);
        atomic_signal_fence(memory_order_seq_cst); /* the next lane may fault */
    }
    for (size_t i = size / 8; i < sizeof *data / 8; i++)
        data->u64[i] = 0;
    *mask = (X86Vector){0};
}

/* The one instruction that a fault leaves half done: the lanes before it are loaded, and no longer in the mask. */
static uint64_t gather(Cpu *cpu, uint64_t base, uint64_t segment, uint64_t word)
{
    Gather g = {.word = word};

    ((X86Cpu *)cpu)->has_few_uppers = 0;
    if (g.lane_size == 8)
        gather_lanes((X86Cpu *)cpu, g, base, segment, 8);
    else
        gather_lanes((X86Cpu *)cpu, g, base, segment, 4);
    return 0;
}

void x86_lift_gather(X86Lift *s)
{
    static const IrHelper helper = {"gather", gather};
    const ZydisDecodedOperand *memory = &s->operands[1];
    Gather g = {.data = register_number(s, 0),
                .indices = x86_vector_number(memory->mem.index),
                .mask = register_number(s, 2),
                .lane_size = lane_size(s->parameter >> 8),
                .index_size = lane_size(s->parameter & 0xff),
                .scale = memory->mem.scale,
                .address_bits = s->in->address_width};

    g.lanes = ir_type_size(x86_vector_type(s)) / (g.lane_size > g.index_size ? g.lane_size : g.index_size);

    IrRef base = x86_effective_address(s, 1), segment = x86_linear_address(s, memory->mem.segment, ir_const(s->ir, 0));
    ir_call(s->ir, IR_HELPER, &helper, base, segment, ir_const(s->ir, g.word));
}
