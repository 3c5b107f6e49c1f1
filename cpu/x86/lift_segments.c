/* Segment registers, descriptors and far transfers. */
#include "cpu/x86/integer.h"
#include "cpu/x86/segments.h"

IrRef x86_read_selector(X86Lift *s, ZydisRegister segment)
{
    return ir_get(s->ir, IR_I64, X86_SLOT(segments[0].selector) + sizeof(X86Segment) * (segment - ZYDIS_REGISTER_ES));
}

static uint64_t load_segment(Cpu *cpu, uint64_t name, uint64_t selector, uint64_t unused)
{
    uint32_t trap = x86_load_segment((X86Cpu *)cpu, name, (uint16_t)selector);

    (void)unused;
    if (trap)
        cpu_trap(cpu, trap, (uint16_t)selector & ~X86_SELECTOR_LEVEL);
    return cpu->at.mode & X86_MODE_SEGMENTED;
}

void x86_write_selector(X86Lift *s, ZydisRegister segment, IrRef selector)
{
    static const IrHelper helper = {"load_segment", load_segment};
    IrRef segmented =
        ir_call(s->ir, IR_HELPER, &helper, ir_const(s->ir, segment - ZYDIS_REGISTER_ES), selector, IR_NONE);

    /* A load of ss holds back the single-step trap until the stack pointer has followed. */
    if (segment == ZYDIS_REGISTER_SS && s->in->mnemonic != ZYDIS_MNEMONIC_LSS)
        s->lifter->mode &= ~(uint32_t)X86_MODE_STEPPED;
    if (!x86_in_64(s) && segment < ZYDIS_REGISTER_FS)
        s->next_mode = ir_op_imm(s->ir, IR_OR, segmented, s->lifter->mode & ~(uint32_t)X86_MODE_SEGMENTED);
}

typedef struct {
    IrRef offset, selector;
} FarPointer;

static FarPointer read_far_pointer(X86Lift *s, unsigned operand)
{
    const ZydisDecodedOperand *op = &s->operands[operand];

    if (op->type == ZYDIS_OPERAND_TYPE_POINTER)
        return (FarPointer){ir_const(s->ir, op->ptr.offset), ir_const(s->ir, op->ptr.segment)};

    IrRef address = x86_address(s, operand), offset = x86_load(s, IR_I64, x86_size(x86_width(s)), address);
    return (FarPointer){offset, x86_load(s, IR_I64, IR_16, ir_op_imm(s->ir, IR_ADD, address, x86_width(s) / 8))};
}

/* lds and its kin. The parameter is the segment register. */
void x86_lift_load_far_pointer(X86Lift *s)
{
    FarPointer pointer = read_far_pointer(s, 1);

    x86_write_selector(s, s->parameter, pointer.selector);
    x86_write(s, 0, pointer.offset);
}

static void require_selector(X86Lift *s, IrRef selector, uint16_t wanted)
{
    ir_trap_if(s->ir, ir_cmp(s->ir, COND_NE, IR_I16, selector, ir_const(s->ir, wanted)), X86_TRAP_PROTECTION,
               ir_op_imm(s->ir, IR_AND, selector, UINT16_MAX & ~X86_SELECTOR_LEVEL));
}

/* The only code segment that a far transfer can reach is the current one. */
static uint16_t code_selector(const X86Lift *s)
{
    return x86_in_64(s) ? X86_CODE64_SELECTOR : X86_CODE32_SELECTOR;
}

static IrRef read_far_return(X86Lift *s)
{
    IrRef offset = x86_load_stack(s, 0);

    require_selector(s, x86_load_stack(s, 1), code_selector(s));
    return offset;
}

void x86_lift_far(X86Lift *s)
{
    if (s->in->mnemonic == ZYDIS_MNEMONIC_RET) {
        IrRef target = read_far_return(s);

        x86_move_stack(s, 2, x86_popped_bytes(s));
        x86_jump(s, IR_JUMP, target);
        return;
    }

    FarPointer target = read_far_pointer(s, 0);
    require_selector(s, ir_op_imm(s->ir, IR_OR, target.selector, X86_SELECTOR_LEVEL), code_selector(s));
    if (s->in->mnemonic == ZYDIS_MNEMONIC_CALL) {
        x86_store_stack(s, -1, ir_const(s->ir, code_selector(s)));
        x86_store_stack(s, -2, ir_const(s->ir, s->next));
        x86_move_stack(s, -2, 0);
    }
    x86_jump(s, IR_JUMP, target.offset);
}

void x86_lift_iret(X86Lift *s)
{
    Ir *ir = s->ir;
    IrRef nested = ir_op_imm(ir, IR_AND, ir_get(ir, IR_I64, X86_SLOT(stored_flags)), X86_NT);

    x86_trap_if(s, ir_cmp_imm(ir, COND_NE, nested, 0), X86_TRAP_PROTECTION);

    IrRef eflags = x86_load_stack(s, 2), target = read_far_return(s);
    if (x86_in_64(s)) {
        require_selector(s, x86_load_stack(s, 4), X86_DATA_SELECTOR);
        x86_put(s, X86_RSP, 64, x86_load_stack(s, 3));
    } else {
        x86_move_stack(s, 3, 0);
    }
    x86_write_eflags(s, eflags);
    x86_jump(s, IR_JUMP, target);
}

/* The parameter of these two is the X86SegmentName. */
void x86_lift_read_base(X86Lift *s)
{
    x86_write(s, 0, ir_get(s->ir, IR_I64, x86_base_slot(s->parameter)));
}

void x86_lift_write_base(X86Lift *s)
{
    enum { UNUSED_ADDRESS_BITS = 16 };
    Ir *ir = s->ir;
    IrRef base = x86_read_unsigned(s, 0);
    IrRef canonical = ir_op_imm(ir, IR_SAR, ir_op_imm(ir, IR_SHL, base, UNUSED_ADDRESS_BITS), UNUSED_ADDRESS_BITS);

    x86_trap_if(s, ir_cmp(ir, COND_NE, IR_I64, base, canonical), X86_TRAP_PROTECTION);
    ir_put(ir, IR_I64, x86_base_slot(s->parameter), base);
}

/* Returns the answer of lar, lsl, verr or verw, or UINT64_MAX if that is no. */
static uint64_t query_descriptor(Cpu *cpu, uint64_t mnemonic, uint64_t selector, uint64_t unused)
{
    uint64_t descriptor = x86_descriptor((X86Cpu *)cpu, (uint16_t)selector);
    uint64_t limit = x86_descriptor_limit(descriptor);

    (void)unused;
    if (!descriptor || (mnemonic == ZYDIS_MNEMONIC_VERR && !x86_is_readable(descriptor)) ||
        (mnemonic == ZYDIS_MNEMONIC_VERW && !x86_is_writable(descriptor)))
        return UINT64_MAX;
    if (mnemonic == ZYDIS_MNEMONIC_LAR)
        return descriptor >> 32 & 0x00ffff00;
    return descriptor >> X86_DESCRIPTOR_IN_PAGES & 1 ? limit << 12 | 0xfff : limit;
}

void x86_lift_query_descriptor(X86Lift *s)
{
    static const IrHelper helper = {"query_descriptor", query_descriptor};
    Ir *ir = s->ir;
    IrRef selector = x86_read(s, x86_operand_count(s) - 1);
    IrRef answer = ir_call(ir, IR_HELPER, &helper, ir_const(ir, s->in->mnemonic), selector, IR_NONE);
    IrRef is_valid = ir_cmp_imm(ir, COND_NE, answer, UINT64_MAX);

    if (x86_operand_count(s) == 2) {
        unsigned number = x86_register_number(s->operands[0].reg.value);

        x86_put(s, number, x86_width(s) == 16 ? 16 : 64, ir_select(ir, IR_I64, is_valid, answer, x86_get(s, number)));
    }
    x86_set_zero_flag(s, is_valid);
}

static uint64_t store_level_if(Cpu *cpu, uint64_t is_wanted, uint64_t address, uint64_t selector)
{
    if (is_wanted)
        *(uint8_t *)cpu_access(cpu, address, 1, MEMORY_WRITE) = (uint8_t)selector;
    return 0;
}

/* Memory is written only if it changes. */
void x86_lift_arpl(X86Lift *s)
{
    static const IrHelper helper = {"store_level_if", store_level_if};
    Ir *ir = s->ir;
    bool is_memory = x86_is_memory(s, 0);

    if (is_memory)
        s->address = x86_segment_address(s, s->operands[0].mem.segment, x86_effective_address(s, 0));

    IrRef selector = x86_read(s, 0), level = ir_op_imm(ir, IR_AND, x86_read(s, 1), X86_SELECTOR_LEVEL);
    IrRef raised = ir_op(ir, IR_OR, ir_op_imm(ir, IR_AND, selector, ~(uint64_t)X86_SELECTOR_LEVEL), level);
    IrRef is_lower = x86_compare(s, COND_LTU, selector, raised);

    if (is_memory && s->operands[0].mem.segment == ZYDIS_REGISTER_CS)
        x86_trap_if(s, is_lower, X86_TRAP_PROTECTION);
    if (is_memory)
        ir_call(ir, IR_HELPER, &helper, is_lower, s->address, raised);
    else
        x86_write(s, 0, ir_select(ir, IR_I32, is_lower, raised, selector));
    x86_set_zero_flag(s, is_lower);
}
