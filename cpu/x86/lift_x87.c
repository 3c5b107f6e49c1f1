/* The x87, which is the IR's extended unit. While every exception is masked, an instruction is one operation on
 * it. Otherwise each goes through a helper, and those that wait first deliver any exception that is pending. */
#include "cpu/x86/check.h"
#include "cpu/x86/x87.h"

static uint64_t execute(Cpu *cpu, uint64_t bits, uint64_t value, uint64_t unused)
{
    ExtendedInsn insn = {.bits = (uint16_t)bits};
    uint64_t result = extended_execute(cpu, insn, extended_in_memory(insn) ? x86_wrap(cpu, value) : value);

    (void)unused;
    x87_note_tags(cpu);
    return result;
}

/* Any helper takes the registers back from MMX. */
static IrRef call(X86Lift *s, const IrHelper *helper, uint64_t a, IrRef b)
{
    s->lifter->mode &= ~(uint32_t)X86_MODE_MMX;
    return ir_call(s->ir, IR_HELPER, helper, ir_const(s->ir, a), b, IR_NONE);
}

static IrRef run(X86Lift *s, ExtendedInsn insn, IrRef value)
{
    static const IrHelper helper = {"x87_execute", execute};
    IrRef filled = s->lifter->cpu->checker ? x86_check_x87(s, insn) : IR_NONE;

    /* The checker learns from the helper what these do to the tags. */
    if (s->lifter->mode & X86_MODE_X87 || (filled && insn.op >= EXTENDED_FREE && insn.op <= EXTENDED_STORE_UNCHECKED))
        return call(s, &helper, insn.bits, value);

    IrRef result = ir_extended(s->ir, insn, x86_wrapping(s), value);
    if (filled)
        ir_put(s->ir, IR_I64, X86_SLOT(x87_filled), filled);
    return result;
}

static void note_instruction(X86Lift *s)
{
    unsigned modrm = (unsigned)(s->in->raw.modrm.mod << 6 | s->in->raw.modrm.reg << 3 | s->in->raw.modrm.rm);

    ir_put(s->ir, IR_I64, X86_SLOT(x87_instruction),
           ir_const(s->ir, x87_instruction(s->lifter->pc, s->in->opcode << 8 | modrm)));
    if (s->address)
        ir_put(s->ir, IR_I64, X86_SLOT(x87_operand), x86_effective_address(s, 0));
}

static ExtendedInsn row_insn(const X86Lift *s, unsigned operand)
{
    return (ExtendedInsn){.op = s->parameter & 0xff, .operand = operand & 15, .pops = s->parameter >> 8 & 3};
}

static void lift_on_memory(X86Lift *s, ExtendedFormat format)
{
    x86_lift_fwait(s);
    run(s, row_insn(s, format), x86_address(s, 0));
    note_instruction(s);
}

void x86_lift_x87_integer(X86Lift *s)
{
    lift_on_memory(s, x86_bits(s, 0) == 80 ? EXTENDED_DECIMAL : EXTENDED_I16 + x86_size(x86_bits(s, 0)) - IR_16);
}

void x86_lift_x87(X86Lift *s)
{
    ExtendedInsn insn = row_insn(s, s->in->raw.modrm.rm);

    if (s->in->raw.modrm.mod != 3) {
        lift_on_memory(s, x86_bits(s, 0) == 32 ? EXTENDED_F32 : x86_bits(s, 0) == 64 ? EXTENDED_F64 : EXTENDED_F80);
        return;
    }
    if (insn.op <= EXTENDED_DIV_REVERSED && s->in->opcode & 4) {
        insn.op = extended_reversed(insn.op);
        insn.to_operand = true;
    }
    x86_lift_fwait(s);

    IrRef order = run(s, insn, IR_NONE);
    if (insn.op == EXTENDED_ORDER || insn.op == EXTENDED_ORDER_QUIET)
        x86_set_order(s, order);
    note_instruction(s);
}

/* The row names the operand. A function of two that pops has its result at depth 1. */
void x86_lift_x87_implicit(X86Lift *s)
{
    ExtendedInsn insn = row_insn(s, (unsigned)s->parameter >> 16);

    insn.to_operand = insn.pops == 1;
    x86_lift_fwait(s);
    run(s, insn, IR_NONE);
    note_instruction(s);
}

/* The row says which flags to test, and the lowest bit of the opcode negates. */
void x86_lift_fcmov(X86Lift *s)
{
    x86_lift_fwait(s);

    IrRef holds = s->parameter == X86_PF
                      ? ir_cmp_imm(s->ir, COND_NE, ir_op_imm(s->ir, IR_AND, x86_status(s), X86_PF), 0)
                      : x86_condition(s, s->parameter == X86_CF   ? COND_LTU
                                         : s->parameter == X86_ZF ? COND_EQ
                                                                  : COND_LEU);

    run(s, (ExtendedInsn){.op = EXTENDED_MOVE_IF, .operand = s->in->raw.modrm.rm & 7},
        ir_op_imm(s->ir, IR_XOR, holds, s->in->opcode & 1));
    note_instruction(s);
}

static uint64_t wait_helper(Cpu *cpu, uint64_t a, uint64_t b, uint64_t c)
{
    (void)a, (void)b, (void)c;
    x87_wait((X86Cpu *)cpu);
    return 0;
}

void x86_lift_fwait(X86Lift *s)
{
    static const IrHelper helper = {"x87_wait", wait_helper};

    if (s->lifter->mode & X86_MODE_X87_CARE)
        call(s, &helper, 0, IR_NONE);
}

void x86_lift_fnop(X86Lift *s)
{
    x86_lift_fwait(s);
    note_instruction(s);
}

void x86_lift_x87_control(X86Lift *s)
{
    IrRef word = run(s, row_insn(s, 0), IR_NONE);

    if (s->parameter != EXTENDED_CLEAR)
        x86_write(s, 0, word);
}

/* Goes on in the mode that suits the new control word. The usual case does not end the region. */
static void follow_masks(X86Lift *s, IrRef control)
{
    IrRef masks = ir_op_imm(s->ir, IR_AND, control, EXTENDED_EXCEPTIONS);

    s->lifter->mode &= ~(uint32_t)X86_MODE_X87;
    x86_branch(s, ir_cmp_imm(s->ir, COND_NE, masks, EXTENDED_EXCEPTIONS), s->next, s->lifter->mode | X86_MODE_X87_CARE);
}

void x86_lift_fldcw(X86Lift *s)
{
    x86_lift_fwait(s);

    IrRef control = x86_read(s, 0);

    run(s, (ExtendedInsn){.op = EXTENDED_SET_CONTROL}, control);
    follow_masks(s, control);
}

enum { IMAGE_IS_SHORT = 1 << 7 }; /* beside an X87Transfer */

static uint64_t transfer(Cpu *cpu, uint64_t how, uint64_t address, uint64_t unused)
{
    X86Cpu *x86 = (X86Cpu *)cpu;
    unsigned bits = how & IMAGE_IS_SHORT ? 16 : 32;
    size_t size = x87_image_size(bits, how & X87_REGISTERS);
    uint8_t image[X87_FNSAVE_SIZE];

    (void)unused;
    address = x86_wrap(cpu, address);
    if (how & X87_RESTORES) {
        x87_wait(x86);
        memcpy(image, cpu_access(cpu, address, size, MEMORY_READ), size);
        x87_restore(x86, image, bits, how & X87_REGISTERS);
    }
    if (how & X87_SAVES) {
        x87_save(x86, image, bits, how & X87_REGISTERS);
        cpu_store(cpu, address, image, size);
        x86->x87.control |= EXTENDED_EXCEPTIONS;
    }
    if (how & X87_INITIALISES)
        x87_initialise(x86);
    return x86->x87.control;
}

/* C libraries save and load the environment even to round a number, and that needs no register moved. */
static IrRef transfer_environment(X86Lift *s, const IrHelper *helper, uint64_t how, IrRef address)
{
    Ir *ir = s->ir;

    if (how & X87_SAVES)
        ir_extended(ir, (ExtendedInsn){.op = EXTENDED_SHOW}, 0, IR_NONE);

    IrRef control =
        ir_emit(ir, (IrOp){IR_HELPER, .args = {ir_const(ir, how), address}, .aux = IR_BORROWS_UNIT, .helper = helper});
    if (how & X87_RESTORES)
        ir_extended(ir, (ExtendedInsn){.op = EXTENDED_ADOPT_WORDS}, 0, IR_NONE);
    return control;
}

void x86_lift_x87_state(X86Lift *s)
{
    static const IrHelper helper = {"x87_transfer", transfer};
    bool is_short = x86_operand_count(s) && x86_bits(s, 0) == 8 * x87_image_size(16, s->parameter & X87_REGISTERS);
    bool is_whole = s->parameter & (X87_REGISTERS | X87_INITIALISES) || s->lifter->mode & X86_MODE_X87;
    IrRef control = (is_whole ? call : transfer_environment)(s, &helper, s->parameter | (is_short ? IMAGE_IS_SHORT : 0),
                                                             x86_operand_count(s) ? x86_address(s, 0) : IR_NONE);

    if (s->parameter & X87_RESTORES)
        follow_masks(s, control);
    else
        s->lifter->mode &= ~(uint32_t)X86_MODE_X87_CARE;
}
