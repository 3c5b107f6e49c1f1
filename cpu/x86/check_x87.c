/* Overflow and underflow of the x87's stack. Reading the status after each operation would stall the host, so the IR
 * keeps its own count of which registers are filled. */
#include "cpu/x86/check.h"

enum { TOP = 1 << 0, BOTTOM = 1 << 7 };

/* Sets of registers, by depth. */
typedef struct {
    unsigned reads, fills;
    bool pushes;
} Use;

static Use use_of(ExtendedInsn insn)
{
    unsigned operand = extended_in_memory(insn) ? 0 : 1U << insn.operand;

    switch (insn.op) {
    case EXTENDED_CONSTANT: return (Use){.pushes = true};
    case EXTENDED_LOAD: return (Use){operand, .pushes = true};
    case EXTENDED_EXTRACT:
    case EXTENDED_SINCOS:
    case EXTENDED_TAN: return (Use){TOP, TOP, true};
    case EXTENDED_STORE:
    case EXTENDED_TRUNCATE: return (Use){TOP, .fills = operand};
    case EXTENDED_EXCHANGE: return (Use){TOP | operand, .fills = TOP | operand};
    case EXTENDED_COMPARE ... EXTENDED_ORDER_QUIET: return (Use){.reads = TOP | operand};
    case EXTENDED_EXAMINE ... EXTENDED_STORE_UNCHECKED: return (Use){0};
    default: return (Use){TOP | operand, .fills = insn.to_operand ? operand : TOP};
    }
}

static uint64_t report_fault(Cpu *cpu, uint64_t reads, uint64_t pc, uint64_t filled)
{
    if (reads & ~filled)
        cpu_report(cpu, FINDING_X87_STACK_FAULT, pc, "st%d is empty, so this gives a NaN; load it first, or pop less",
                   __builtin_ctzll(reads & ~filled));
    else
        cpu_report(cpu, FINDING_X87_STACK_FAULT, pc,
                   "the x87 stack is full, so this gives a NaN; pop the values that are no longer needed");
    return 0;
}

static uint64_t report_mmx(Cpu *cpu, uint64_t unused, uint64_t pc, uint64_t also_unused)
{
    (void)unused, (void)also_unused;
    cpu_report(cpu, FINDING_MISSING_EMMS, pc, "the x87 is used while MMX has its registers; put emms before this");
    return 0;
}

IrRef x86_check_x87(X86Lift *s, ExtendedInsn insn)
{
    static const IrHelper fault = {"report_x87_fault", report_fault}, mmx = {"report_mmx", report_mmx};
    const Use use = use_of(insn);
    Ir *ir = s->ir;
    IrRef filled = ir_get(ir, IR_I64, X86_SLOT(x87_filled)), pc = ir_const(ir, s->lifter->pc);
    /* Filled where it reads, and empty where it pushes. */
    IrRef wrong = ir_op(ir, IR_OR, ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_XOR, filled, UINT8_MAX), use.reads),
                        ir_op_imm(ir, IR_AND, filled, use.pushes ? BOTTOM : 0));

    if (s->lifter->mode & X86_MODE_MMX)
        ir_remark(ir, IR_REMARK, ir_const(ir, use.reads || use.pushes), &mmx, 0, pc, IR_NONE);
    else
        ir_remark(ir, IR_REMARK, ir_cmp_imm(ir, COND_NE, wrong, 0), &fault, use.reads, pc, filled);
    filled = ir_op_imm(ir, IR_OR, filled, use.fills);
    if (use.pushes)
        return ir_op_imm(ir, IR_OR, ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHL, filled, 1), UINT8_MAX), TOP);
    return ir_op_imm(ir, IR_SHR, filled, insn.pops);
}
