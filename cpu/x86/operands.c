/* Addresses, general registers and flags. */
#include "cpu/x86/integer.h"

_Static_assert(X86_CF == (int)FLAG_C && X86_PF == (int)FLAG_P && X86_AF == (int)FLAG_A && X86_ZF == (int)FLAG_Z &&
                   X86_SF == (int)FLAG_N && X86_OF == (int)FLAG_V,
               "the word of flags is laid out as EFLAGS");

static bool is_high_byte(ZydisRegister reg)
{
    return reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH;
}

unsigned x86_register_number(ZydisRegister reg)
{
    if (reg >= ZYDIS_REGISTER_AX)
        return (reg - ZYDIS_REGISTER_AX) % 16;
    return reg >= ZYDIS_REGISTER_AH ? reg - ZYDIS_REGISTER_AH : reg - ZYDIS_REGISTER_AL;
}

IrRef x86_get(X86Lift *s, unsigned number)
{
    return ir_get(s->ir, IR_I64, x86_general_slot(number));
}

/* A value with the same low bits. Looking through an earlier narrow write frees a read from the rest of the register.
 */
static IrRef low_part(const Ir *ir, IrRef value, unsigned bits)
{
    uint64_t mask = low_mask(bits);
    const IrOp *op = &ir->ops[value];

    if (bits < 32 && op->code == IR_OR && (ir->bits[op->args[0]].zeros & mask) == mask)
        return op->args[1];
    return value;
}

IrRef x86_zero_extend(X86Lift *s, IrRef value, unsigned bits)
{
    const IrOp *op = &s->ir->ops[value];
    bool is_register = op->code == IR_GET && op->aux - X86_SLOT(r) < sizeof((X86Cpu *)0)->r;

    if (bits >= 64 || (bits == 32 && is_register && !x86_in_64(s)))
        return value;
    return ir_op_imm(s->ir, IR_AND, value, low_mask(bits));
}

IrRef x86_sign_extend(X86Lift *s, IrRef value, unsigned bits)
{
    return bits == 64 ? value : ir_sext(s->ir, value, bits);
}

static void merge(X86Lift *s, unsigned number, uint64_t mask, IrRef value)
{
    IrRef rest = ir_op_imm(s->ir, IR_AND, x86_get(s, number), ~mask);

    ir_put(s->ir, IR_I64, x86_general_slot(number), ir_op(s->ir, IR_OR, rest, ir_op_imm(s->ir, IR_AND, value, mask)));
}

void x86_put(X86Lift *s, unsigned number, unsigned bits, IrRef value)
{
    if (bits < 32)
        merge(s, number, low_mask(bits), value);
    else
        ir_put(s->ir, IR_I64, x86_general_slot(number), x86_zero_extend(s, value, bits));
}

IrRef x86_address_sum(X86Lift *s, unsigned operand, IrType type)
{
    const ZydisDecodedOperandMem *memory = &s->operands[operand].mem;
    Ir *ir = s->ir;
    uint64_t displacement = (uint64_t)memory->disp.value;
    IrRef sum = IR_NONE;

    if (memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP)
        return ir_const(ir, s->next + displacement);
    if (memory->base)
        sum = x86_get(s, x86_register_number(memory->base));
    if (memory->index && memory->type != ZYDIS_MEMOP_TYPE_VSIB) {
        IrRef index = x86_get(s, x86_register_number(memory->index));

        if (memory->scale > 1)
            index = ir_binary(ir, IR_SHL, type, index, ir_const(ir, (unsigned)__builtin_ctz(memory->scale)));
        sum = sum ? ir_binary(ir, IR_ADD, type, sum, index) : index;
    }
    if (!sum)
        return ir_const(ir, displacement);
    return displacement ? ir_binary(ir, IR_ADD, type, sum, ir_const(ir, displacement)) : sum;
}

IrRef x86_effective_address(X86Lift *s, unsigned operand)
{
    return x86_zero_extend(s, x86_address_sum(s, operand, IR_I64), s->in->address_width);
}

/* A segment refuses nothing to an access whose mask is empty. */
static void refuse_if(X86Lift *s, IrRef condition)
{
    if (s->reached)
        condition = ir_op(s->ir, IR_AND, condition, ir_cmp_imm(s->ir, COND_NE, s->reached, 0));
    x86_trap_if(s, condition, X86_TRAP_PROTECTION);
}

void x86_check_writable(X86Lift *s, ZydisRegister segment)
{
    if (segment == ZYDIS_REGISTER_CS && !x86_in_64(s))
        refuse_if(s, ir_const(s->ir, 1));
}

IrRef x86_segment_address(X86Lift *s, ZydisRegister segment, IrRef offset)
{
    Ir *ir = s->ir;

    if (segment < ZYDIS_REGISTER_FS && !(s->lifter->mode & X86_MODE_SEGMENTED))
        return offset;

    IrRef address = ir_op(ir, IR_ADD, offset, ir_get(ir, IR_I64, x86_base_slot(segment - ZYDIS_REGISTER_ES)));
    if (x86_in_64(s))
        return address;
    refuse_if(s, ir_cmp_imm(ir, COND_LEU, x86_read_selector(s, segment), X86_SELECTOR_LEVEL));
    return ir_zext32(ir, address);
}

IrRef x86_linear_address(X86Lift *s, ZydisRegister segment, IrRef offset)
{
    return x86_segment_address(s, segment, x86_zero_extend(s, offset, s->in->address_width));
}

IrRef x86_address(X86Lift *s, unsigned operand)
{
    const ZydisDecodedOperand *op = &s->operands[operand];

    if (s->address)
        return s->address;
    if (op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        x86_check_writable(s, op->mem.segment);
    return s->address = x86_segment_address(s, op->mem.segment, x86_effective_address(s, operand));
}

ZydisRegister x86_data_segment(const X86Lift *s)
{
    return x86_segment_override(s->in) ?: ZYDIS_REGISTER_DS;
}

IrRef x86_load(X86Lift *s, IrType type, unsigned access, IrRef address)
{
    return ir_load(s->ir, type, access | x86_wrapping(s), address);
}

void x86_store(X86Lift *s, IrType type, unsigned access, IrRef address, IrRef value)
{
    ir_store(s->ir, type, access | x86_wrapping(s), address, value);
}

IrRef x86_exchange(X86Lift *s, IrCode code, unsigned operand, IrRef value, IrRef expected)
{
    IrRef address = x86_address(s, operand);

    return ir_emit(s->ir, (IrOp){.code = code,
                                 .args = {address, value, expected},
                                 .aux = x86_size(x86_bits(s, operand)) | x86_wrapping(s)});
}

IrRef x86_read(X86Lift *s, unsigned operand)
{
    const ZydisDecodedOperand *op = &s->operands[operand];

    if (op->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return ir_const(s->ir, op->imm.value.u);
    if (op->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return x86_load(s, IR_I64, x86_size(op->size), x86_address(s, operand));

    IrRef whole = x86_get(s, x86_register_number(op->reg.value));
    return is_high_byte(op->reg.value) ? ir_op_imm(s->ir, IR_SHR, whole, 8) : low_part(s->ir, whole, op->size);
}

IrRef x86_read_unsigned(X86Lift *s, unsigned operand)
{
    return x86_zero_extend(s, x86_read(s, operand), x86_bits(s, operand));
}

IrRef x86_read_signed(X86Lift *s, unsigned operand)
{
    unsigned bits = x86_bits(s, operand);

    if (x86_is_memory(s, operand) && bits < 64)
        return x86_load(s, IR_I64, x86_size(bits) | IR_SIGNED, x86_address(s, operand));
    return x86_sign_extend(s, x86_read(s, operand), bits);
}

void x86_write(X86Lift *s, unsigned operand, IrRef value)
{
    const ZydisDecodedOperand *op = &s->operands[operand];

    if (op->type == ZYDIS_OPERAND_TYPE_MEMORY)
        x86_store(s, IR_I64, x86_size(op->size), x86_address(s, operand), value);
    else if (is_high_byte(op->reg.value))
        merge(s, x86_register_number(op->reg.value), 0xff00, ir_op_imm(s->ir, IR_SHL, value, 8));
    else
        x86_put(s, x86_register_number(op->reg.value), op->size, value);
}

void x86_update(X86Lift *s, IrRef old, IrRef value)
{
    if (s->in->attributes & ZYDIS_ATTRIB_HAS_LOCK)
        ir_trap_if(s->ir, x86_compare(s, COND_NE, x86_exchange(s, IR_CAS, 0, value, old), old), TRAP_AGAIN,
                   ir_const(s->ir, 0));
    else
        x86_write(s, 0, value);
}

IrRef x86_condition(X86Lift *s, Cond cond)
{
    return ir_test_amended_flags(s->ir, X86_SLOT(flags), cond);
}

IrRef x86_status(X86Lift *s)
{
    return ir_flags_word(s->ir, X86_SLOT(flags));
}

void x86_set_status(X86Lift *s, IrRef status)
{
    ir_set_flags(s->ir, X86_SLOT(flags), FLAGS_WORD, status, ir_const(s->ir, 0));
}

void x86_set_order(X86Lift *s, IrRef order)
{
    ir_set_flags(s->ir, X86_SLOT(flags), FLAGS_ORDER, order, ir_const(s->ir, 0));
}

void x86_set_carry_and_overflow(X86Lift *s, IrRef carry, IrRef overflow)
{
    IrRef difference = ir_op_imm(s->ir, IR_SHL, ir_op(s->ir, IR_XOR, carry, overflow), 1);

    ir_amend_flags(s->ir, X86_SLOT(flags), ir_op(s->ir, IR_OR, carry, difference), 0, 1);
}

void x86_set_zero_flag(X86Lift *s, IrRef holds)
{
    Ir *ir = s->ir;
    IrRef others = ir_op_imm(ir, IR_AND, x86_status(s), ~(uint64_t)X86_ZF);

    x86_set_status(s, ir_op(ir, IR_OR, others, ir_op_imm(ir, IR_MUL, holds, X86_ZF)));
}
