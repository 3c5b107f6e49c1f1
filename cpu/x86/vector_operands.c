/* Vector and MMX operands. */
#include "cpu/check/check.h"
#include "cpu/ir/shuffle.h"
#include "cpu/x86/evex.h"

unsigned x86_vector_number(ZydisRegister reg)
{
    return reg >= ZYDIS_REGISTER_XMM0 ? (reg - ZYDIS_REGISTER_XMM0) % 32 : reg - ZYDIS_REGISTER_MM0;
}

static bool is_general(const ZydisDecodedOperand *op)
{
    return op->type == ZYDIS_OPERAND_TYPE_REGISTER && op->reg.value <= ZYDIS_REGISTER_R15;
}

bool x86_needs_alignment(const X86Lift *s, unsigned bits)
{
    ZydisExceptionClass class = s->in->meta.exception_class;

    if (x86_is_vex(s))
        return class == ZYDIS_EXCEPTION_CLASS_AVX1 || class == ZYDIS_EXCEPTION_CLASS_E1 ||
               class == ZYDIS_EXCEPTION_CLASS_E1NF;
    switch (s->in->mnemonic) {
    case ZYDIS_MNEMONIC_MOVUPS:
    case ZYDIS_MNEMONIC_MOVUPD:
    case ZYDIS_MNEMONIC_MOVDQU:
    case ZYDIS_MNEMONIC_LDDQU:
    case ZYDIS_MNEMONIC_PCMPESTRI:
    case ZYDIS_MNEMONIC_PCMPESTRM:
    case ZYDIS_MNEMONIC_PCMPISTRI:
    case ZYDIS_MNEMONIC_PCMPISTRM: return false;
    default: return bits == 128;
    }
}

static unsigned access_of(const X86Lift *s, unsigned bits)
{
    return x86_size(bits) | (x86_needs_alignment(s, bits) ? IR_ALIGNED : 0);
}

/* An operand may be wider than its operation, but not than its PUT or store. */
static IrRef fit(X86Lift *s, IrType type, IrRef value)
{
    return s->ir->ops[value].type == type ? value : ir_unary(s->ir, IR_LOW_HALF, type, value);
}

IrRef x86_get_vector(X86Lift *s, unsigned number)
{
    return ir_get(s->ir, x86_is_vex(s) ? IR_V256 : IR_V128, x86_vector_slot(number));
}

/* The search for unset inputs has to see the write, even of a zero over a zero. */
void x86_clear_upper_half(X86Lift *s, unsigned number)
{
    const Checker *checker = s->lifter->cpu->checker;

    if (number >= X86_VEX_VECTORS || s->lifter->mode & X86_MODE_ZMM || (checker && checker->unset))
        ir_put(s->ir, IR_V256, x86_vector_slot(number) + sizeof(IrWide), ir_vector_const(s->ir, IR_V256, (IrWide){0}));
}

static void put_lower_half(X86Lift *s, unsigned number, IrType type, IrRef value)
{
    if (type == IR_V256 && number >= X86_FEW_VECTORS && number < X86_VEX_VECTORS)
        ir_put(s->ir, IR_I64, X86_SLOT(has_few_uppers), ir_const(s->ir, 0));
    if (!x86_is_vex(s))
        ir_put(s->ir, IR_V128, x86_vector_slot(number), fit(s, IR_V128, value));
    else
        ir_put(s->ir, IR_V256, x86_vector_slot(number),
               type == IR_V256 ? fit(s, IR_V256, value) : ir_unary(s->ir, IR_LOW_HALF, IR_V256, value));
}

void x86_put_vector(X86Lift *s, unsigned number, IrType type, IrRef value)
{
    put_lower_half(s, number, type, value);
    if (x86_is_vex(s))
        x86_clear_upper_half(s, number);
}

static bool is_zmm(ZydisRegister reg)
{
    return reg >= ZYDIS_REGISTER_ZMM0 && reg <= ZYDIS_REGISTER_ZMM31;
}

X86Halves x86_get_whole(X86Lift *s, ZydisRegister reg)
{
    unsigned number = x86_vector_number(reg);
    IrRef lower = x86_get_vector(s, number);

    return (X86Halves){
        {lower, is_zmm(reg) ? ir_get(s->ir, IR_V256, x86_vector_slot(number) + sizeof(IrWide)) : IR_NONE}};
}

static void put_whole(X86Lift *s, ZydisRegister reg, X86Halves value)
{
    unsigned number = x86_vector_number(reg);

    if (!is_zmm(reg)) {
        x86_put_vector(s, number, reg >= ZYDIS_REGISTER_YMM0 ? IR_V256 : IR_V128, value.half[0]);
        return;
    }
    put_lower_half(s, number, IR_V256, value.half[0]);
    ir_put(s->ir, IR_V256, x86_vector_slot(number) + sizeof(IrWide), fit(s, IR_V256, value.half[1]));
    s->lifter->mode |= number < X86_VEX_VECTORS ? X86_MODE_ZMM : 0;
}

X86Halves x86_read_operand(X86Lift *s, unsigned operand)
{
    const ZydisDecodedOperand *op = &s->operands[operand];

    if (is_general(op) || (x86_is_memory(s, operand) && op->size < 32)) {
        IrRef value = op->size < 32 ? x86_read_unsigned(s, operand) : x86_read(s, operand);

        return (X86Halves){{ir_vector_from_integer(s->ir, op->size == 64 ? LANE_64 : LANE_32, value)}};
    }
    if (x86_is_memory(s, operand))
        return (X86Halves){
            {x86_load(s, op->size == 256 ? IR_V256 : IR_V128, access_of(s, op->size), x86_address(s, operand))}};
    if (x86_is_mmx(s, operand))
        return (X86Halves){{ir_get(s->ir, IR_V128, x86_mmx_slot(x86_vector_number(op->reg.value)))}};
    return x86_get_whole(s, op->reg.value);
}

X86Halves x86_read_whole(X86Lift *s, unsigned operand)
{
    return s->evex && x86_is_memory(s, operand) ? x86_evex_load(s, operand) : x86_read_operand(s, operand);
}

IrRef x86_read_vector(X86Lift *s, unsigned operand)
{
    return s->evex ? x86_evex_read(s, operand) : x86_read_operand(s, operand).half[0];
}

static void put_mmx(X86Lift *s, ZydisRegister reg, IrRef value)
{
    IrRef exponent = ir_vector_const(s->ir, IR_V128, (IrWide){.u64 = {0, UINT16_MAX}});
    IrWide mask;

    for (unsigned i = 0; i < VECTOR_GROUP; i++)
        mask.u8[i] = (uint8_t)(i < 8 ? i : SHUFFLE_B + i);
    ir_put(s->ir, IR_V128, x86_mmx_slot(x86_vector_number(reg)), ir_shuffle(s->ir, IR_V128, value, exponent, mask));
}

void x86_write_operand(X86Lift *s, unsigned operand, X86Halves value)
{
    const ZydisDecodedOperand *op = &s->operands[operand];
    IrRef lower = value.half[0];

    if (is_general(op) || (x86_is_memory(s, operand) && op->size < 32)) {
        x86_write(s, operand, ir_vector_extract(s->ir, (Lane)x86_size(op->size), lower, 0));
    } else if (x86_is_memory(s, operand)) {
        IrType type = op->size == 256 ? IR_V256 : IR_V128;

        x86_store(s, type, access_of(s, op->size), x86_address(s, operand), fit(s, type, lower));
    } else if (x86_is_mmx(s, operand)) {
        put_mmx(s, op->reg.value, lower);
    } else {
        put_whole(s, op->reg.value, value);
    }
}

void x86_write_whole(X86Lift *s, X86Halves value)
{
    if (s->evex)
        x86_evex_write_whole(s, value);
    else
        x86_write_operand(s, 0, value);
}

void x86_write_vector(X86Lift *s, unsigned operand, IrRef value)
{
    if (s->evex)
        x86_evex_write(s, value);
    else
        x86_write_operand(s, operand, (X86Halves){{value}});
}
