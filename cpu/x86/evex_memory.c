/* EVEX's operands in memory. Most instructions reach only the lanes that their mask has, and no other can fault. */
#include "cpu/ir/shuffle.h"
#include "cpu/x86/evex.h"
#include "cpu/x86/integer.h"

/* An operand, as the lanes that are reached. */
typedef struct {
    IrRef address;
    unsigned size, lanes;
    Lane lane;
    IrRef mask; /* IR_NONE for all */
} Reach;

/* The manual's classes that end in NF have no fault suppression. */
static bool suppresses_faults(const X86Lift *s)
{
    switch (s->in->meta.exception_class) {
    case ZYDIS_EXCEPTION_CLASS_E1:
    case ZYDIS_EXCEPTION_CLASS_E2:
    case ZYDIS_EXCEPTION_CLASS_E3:
    case ZYDIS_EXCEPTION_CLASS_E4:
    case ZYDIS_EXCEPTION_CLASS_E5:
    case ZYDIS_EXCEPTION_CLASS_E6:
    case ZYDIS_EXCEPTION_CLASS_E10:
    case ZYDIS_EXCEPTION_CLASS_E11:
        return s->in->mnemonic != ZYDIS_MNEMONIC_VDBPSADBW && s->in->mnemonic != ZYDIS_MNEMONIC_VGF2P8AFFINEQB &&
               s->in->mnemonic != ZYDIS_MNEMONIC_VGF2P8AFFINEINVQB;
    default: return false;
    }
}

/* A lane that is repeated is wanted if any of its copies is. */
static IrRef fold_copies(X86Lift *s, IrRef mask, unsigned lanes)
{
    Ir *ir = s->ir;

    mask = ir_op_imm(ir, IR_AND, mask, low_mask(s->evex->lanes));
    if (lanes == 1)
        return ir_cmp_imm(ir, COND_NE, mask, 0);
    for (unsigned width = s->evex->lanes / 2; width >= lanes; width /= 2)
        mask = ir_op(ir, IR_OR, mask, ir_op_imm(ir, IR_SHR, mask, width));
    return ir_op_imm(ir, IR_AND, mask, low_mask(lanes));
}

static void check_alignment(X86Lift *s, const Reach *reach)
{
    Ir *ir = s->ir;
    IrRef is_wrong = ir_cmp_imm(ir, COND_NE, ir_op_imm(ir, IR_AND, reach->address, reach->size - 1), 0);

    if (reach->mask)
        is_wrong = ir_op(ir, IR_AND, is_wrong, ir_cmp_imm(ir, COND_NE, reach->mask, 0));
    ir_trap_if(ir, is_wrong, TRAP_ALIGNMENT, x86_in_64(s) ? reach->address : ir_zext32(ir, reach->address));
}

static Reach reach_of(X86Lift *s, unsigned operand, bool is_masked)
{
    const ZydisDecodedOperand *op = &s->operands[operand];
    const unsigned lanes = op->size / op->element_size;
    IrRef mask = is_masked ? fold_copies(s, s->evex->memory_mask, lanes) : IR_NONE;

    s->reached = suppresses_faults(s) ? mask : IR_NONE;

    Reach reach = {x86_address(s, operand), op->size / 8, lanes, lane_of_bits(op->element_size), mask};
    if (x86_needs_alignment(s, op->size))
        check_alignment(s, &reach);
    return reach;
}

static IrRef access_half(X86Lift *s, const Reach *reach, unsigned half, IrRef stored)
{
    Ir *ir = s->ir;
    IrType type = reach->size > VECTOR_GROUP ? IR_V256 : IR_V128;
    IrOp op = {stored ? IR_STORE : IR_LOAD,
               type,
               {reach->address, stored},
               .aux = x86_lane_access(s, type, reach->mask ? reach->lane : LANE_8),
               .imm = half * sizeof(IrWide)};

    if (reach->mask) {
        op.code = stored ? IR_STORE_MASKED : IR_LOAD_MASKED;
        op.args[2] = ir_vector_imm(ir, VECTOR_SPREAD, reach->lane, type, reach->mask, IR_NONE, half * reach->lanes / 2);
    }
    return ir_emit(ir, op);
}

static X86Halves load(X86Lift *s, unsigned operand)
{
    bool is_masked = s->evex->memory_mask && suppresses_faults(s);

    if (!is_masked && x86_bits(s, operand) < 512)
        return x86_read_operand(s, operand);

    Reach reach = reach_of(s, operand, is_masked);
    IrRef low = access_half(s, &reach, 0, IR_NONE);
    return (X86Halves){{low, reach.size > sizeof(IrWide) ? access_half(s, &reach, 1, IR_NONE) : IR_NONE}};
}

/* Both halves are loaded at once, since a fault must come before any float flag is raised. */
X86Halves x86_evex_load(X86Lift *s, unsigned operand)
{
    X86Halves *loaded = &s->evex->loaded;

    if (loaded->half[0])
        return *loaded;
    *loaded = load(s, operand);
    if (x86_has_embedded_broadcast(s->in))
        loaded->half[0] = loaded->half[1] =
            ir_repeat_bytes(s->ir, x86_vector_type(s), loaded->half[0], 0, x86_bits(s, operand) / 8);
    return *loaded;
}

static uint64_t probe_all(Cpu *cpu, uint64_t address, uint64_t size, uint64_t unused)
{
    (void)unused;
    cpu_probe(cpu, x86_wrap(cpu, address), size);
    return 0;
}

/* Nothing is stored unless both halves can be. */
void x86_evex_store(X86Lift *s, X86Halves value)
{
    static const IrHelper helper = {"probe_all", probe_all};
    Ir *ir = s->ir;

    if (!s->evex->memory_mask && !value.half[1]) {
        x86_write_operand(s, 0, value);
        return;
    }

    Reach reach = reach_of(s, 0, s->evex->memory_mask);
    if (reach.mask && !suppresses_faults(s))
        ir_emit(ir, (IrOp){IR_HELPER, .args = {reach.address, ir_const(ir, reach.size)}, .aux = IR_SPARES_DATA,
                           .helper = &helper});
    if (value.half[1] && !x86_needs_alignment(s, 512))
        ir_emit(ir, (IrOp){IR_PROBE, .args = {reach.address, reach.mask ?: ir_const(ir, UINT64_MAX)},
                           .aux = (x86_lane_access(s, IR_V256, reach.lane) & ~IR_SIZE) | IR_512});
    for (unsigned half = 0; half < 2 && value.half[half]; half++)
        access_half(s, &reach, half, value.half[half]);
}
