/* Fetches an instruction, hands it to its row's routine, and moves on to the next. */
#include "cpu/sparc/lift.h"

#include <endian.h>

#include "cpu/sparc/check.h"

static void (*const routines[SPARC_OP_COUNT])(SparcLift *) = {
    [SPARC_INVALID] = lift_illegal,
#define INSN(id, mnemonic, opcode, operands, feature, routine) [SPARC_##id] = (routine),
#include "decode/sparc/insns.def"
#undef INSN
};

IrRef sparc_read(SparcLift *s, unsigned number)
{
    return number ? ir_get(s->ir, IR_I64, sparc_register_slot(number)) : ir_const(s->ir, 0);
}

void sparc_write(SparcLift *s, unsigned number, IrRef value)
{
    if (number)
        ir_put(s->ir, IR_I64, sparc_register_slot(number), value);
}

IrRef sparc_operand2(SparcLift *s)
{
    return s->in.has_imm ? ir_const(s->ir, (uint64_t)s->in.imm) : sparc_read(s, s->in.rs2);
}

IrRef sparc_sum(SparcLift *s)
{
    IrRef first = sparc_read(s, s->in.rs1);

    return ir_op(s->ir, IR_ADD, first, sparc_operand2(s));
}

void lift_illegal(SparcLift *s)
{
    lift_trap(s->lifter, SPARC_TRAP_ILLEGAL, ir_const(s->ir, s->word));
}

void lift_privileged(SparcLift *s)
{
    lift_trap(s->lifter, SPARC_TRAP_PRIVILEGED_OPCODE, ir_const(s->ir, s->word));
}

/* An instruction that names %asi is lifted for one value of it, which therefore has to be in the mode. */
static bool needs_asi_in_mode(Lifter *lifter)
{
    const uint32_t uses_asi_register = 3U << 30 | 0x10 << 19 | 1 << 13;
    uint32_t word;

    return !(lifter->mode & SPARC_MODE_ASI_KNOWN) && lifter->cpu->features & SPARC_V9 &&
           lift_peek(lifter, lifter->pc, &word, sizeof word) &&
           (be32toh(word) & uses_asi_register) == uses_asi_register;
}

void sparc_advance(SparcLift *s)
{
    Lifter *lifter = s->lifter;
    /* Forgetting %asi at calls and returns keeps the rest of the program from being translated once for each value. */
    uint32_t forgotten = SPARC_MODE_ASI_KNOWN | SPARC_MODE_ASI;

    if (lifter->pending) {
        IrRef mode = s->next_mode ? s->next_mode : ir_const(s->ir, lifter->mode);
        bool is_local = lifter->transfer == IR_JUMP && ir_is_const(s->ir, lifter->pending);

        if (lifter->cpu->checker)
            sparc_check_transfer(s);
        lift_transfer(lifter, is_local ? mode : ir_op_imm(s->ir, IR_AND, mode, ~forgotten));
        return;
    }
    lifter->pc = sparc_wrap(lifter->cpu, lifter->pc + 4);
    if (s->next_mode)
        lift_end(lifter, s->next_mode);
}

bool sparc_fetch(SparcLift *s)
{
    Lifter *lifter = s->lifter;
    size_t size = lift_peek_some(lifter, lifter->pc, &s->word, sizeof s->word);

    if (size < sizeof s->word) {
        lift_unreadable(lifter, &s->word, size);
        return false;
    }
    lift_begin(lifter, &s->word, sizeof s->word);
    if (lifter->pc % 4) {
        lift_trap(lifter, TRAP_ALIGNMENT, ir_const(s->ir, lifter->pc));
        return false;
    }
    s->word = be32toh(s->word);
    s->in = sparc_decode(s->word, lifter->cpu->features);
    return true;
}

void sparc_lift_row(SparcLift *s)
{
    routines[s->in.op](s);
}

void sparc_lift(Lifter *lifter)
{
    SparcLift s = {.lifter = lifter, .ir = lifter->ir};

    if (needs_asi_in_mode(lifter)) {
        lift_end(lifter, ir_op_imm(s.ir, IR_OR, ir_get(s.ir, IR_I64, SLOT(asi)), lifter->mode | SPARC_MODE_ASI_KNOWN));
        return;
    }
    if (!sparc_fetch(&s))
        return;
    if (lifter->cpu->checker)
        sparc_check_instruction(&s);
    sparc_lift_row(&s);
    if (!lifter->ended && !s.moved)
        sparc_advance(&s);
}
