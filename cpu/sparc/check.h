/* SPARC's findings. The lifter calls these only while Cpu.checker is set. */
#pragma once

#include "cpu/check/check.h"
#include "cpu/sparc/lift.h"

extern const GuestRules sparc_rules_32, sparc_rules_64, leon3_rules;

/* Before the instruction's routine. */
void sparc_check_instruction(SparcLift *s);
/* Before a branch that is not always taken leaves its block. */
void sparc_check_branch(SparcLift *s, IrRef taken);
/* After a save has worked out the new stack pointer. */
void sparc_check_save(SparcLift *s, IrRef sp);
/* At the end of a delay slot. */
void sparc_check_transfer(SparcLift *s);
