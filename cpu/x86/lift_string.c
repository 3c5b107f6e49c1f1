/* String instructions. Each iteration of a repeated one is an instruction of its own: a block that loops to itself.
 *
 * A block cannot skip an access, so the count is tested first, by a branch that is no instruction. It leads back to the
 * same pc, in a mode that tells the answer. */
#include "cpu/x86/integer.h"

/* The opcodes of the byte forms. */
enum { MOVS = 0xa4, CMPS = 0xa6, STOS = 0xaa, LODS = 0xac, SCAS = 0xae };

/* Either prefix repeats an instruction that compares nothing. */
static bool is_repeated(const X86Lift *s)
{
    return s->in->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
}

IrRef x86_string_has_work(X86Lift *s)
{
    return is_repeated(s) ? x86_count_is(s, COND_NE) : IR_NONE;
}

static unsigned element_bits(const X86Lift *s)
{
    return s->in->opcode & 1 ? x86_width(s) : 8;
}

static IrRef pointer(X86Lift *s, unsigned number)
{
    return x86_linear_address(s, number == X86_RSI ? x86_data_segment(s) : ZYDIS_REGISTER_ES, x86_get(s, number));
}

static void iterate(X86Lift *s, unsigned operation)
{
    unsigned bits = element_bits(s), size = x86_size(bits);
    int64_t step = (s->lifter->mode & X86_MODE_DF ? -1 : 1) * (int64_t)(bits / 8);
    bool has_source = operation != STOS && operation != SCAS;
    IrRef value = has_source ? x86_load(s, IR_I64, size, pointer(s, X86_RSI)) : x86_get(s, X86_RAX);

    if (operation == LODS)
        x86_put(s, X86_RAX, bits, value);
    else if (operation == MOVS || operation == STOS)
        x86_store(s, IR_I64, size, pointer(s, X86_RDI), value);
    else
        ir_set_flags(s->ir, X86_SLOT(flags), flags_kind(FLAGS_SUB, bits), value,
                     x86_load(s, IR_I64, size, pointer(s, X86_RDI)));
    if (has_source)
        x86_advance(s, X86_RSI, step);
    if (operation != LODS)
        x86_advance(s, X86_RDI, step);
}

void x86_lift_string(X86Lift *s)
{
    unsigned operation = s->in->opcode & ~1U;

    if (is_repeated(s) && s->is_exhausted)
        return;
    iterate(s, operation);
    if (!is_repeated(s))
        return;
    x86_advance(s, X86_RCX, -1);

    IrRef goes_on = x86_count_is(s, COND_NE);
    if (operation == CMPS || operation == SCAS)
        goes_on = ir_op(s->ir, IR_AND, goes_on,
                        x86_condition(s, s->in->attributes & ZYDIS_ATTRIB_HAS_REPNE ? COND_NE : COND_EQ));
    x86_branch(s, goes_on, s->lifter->pc, s->lifter->mode | X86_MODE_REPEATING);
}
