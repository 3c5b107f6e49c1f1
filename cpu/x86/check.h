/* The x86's findings. The lifter calls these only while Cpu.checker is set. */
#pragma once

#include "cpu/check/check.h"
#include "cpu/x86/lift.h"

extern const GuestRules x86_rules_32, x86_rules_64;

/* Before the instruction's routine. */
void x86_check_instruction(X86Lift *s);

/* After its last write, whether or not the code is being checked. */
static inline void x86_check_writes(X86Lift *s)
{
    if (s->undefined_flags)
        ir_put(s->ir, IR_I64, X86_SLOT(undefined_flags), s->undefined_flags);
}

void x86_check_transfer(X86Lift *s, IrCode code, IrRef target);
/* Before an operation of the x87. Returns what X86Cpu.x87_filled is to become. */
IrRef x86_check_x87(X86Lift *s, ExtendedInsn insn);
