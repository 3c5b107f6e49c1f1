/* Conditions and control transfers. A delayed transfer only sets the lifter's pending target, and the next instruction
 * completes it. A conditional branch leaves its block first, so each of its paths has its own copy of the slot. */
#include <endian.h>

#include "cpu/sparc/check.h"

static IrRef float_condition(SparcLift *s)
{
    enum { NE = 1, LG, UL, L, UG, G, U };
    static const struct {
        uint8_t operation, operand, cond, other;
    } tests[] = {[NE] = {IR_ADD, 0, COND_NE, FLOAT_EQUAL},   [LG] = {IR_SUB, FLOAT_LESS, COND_LTU, 2},
                 [UL] = {IR_AND, FLOAT_LESS, COND_NE, 0},    [L] = {IR_ADD, 0, COND_EQ, FLOAT_LESS},
                 [UG] = {IR_AND, FLOAT_GREATER, COND_NE, 0}, [G] = {IR_ADD, 0, COND_EQ, FLOAT_GREATER},
                 [U] = {IR_ADD, 0, COND_EQ, FLOAT_UNORDERED}};
    unsigned i = s->in.cond % 8;
    IrRef fcc = ir_get(s->ir, IR_I64, SLOT(fcc) + 8 * s->in.cc);

    sparc_use_fpu(s, 0);
    return ir_cmp_imm(s->ir, tests[i].cond ^ (s->in.cond >= 8),
                      ir_op_imm(s->ir, tests[i].operation, fcc, tests[i].operand), tests[i].other);
}

IrRef sparc_condition(SparcLift *s)
{
    static const uint8_t conds[] = {0, COND_EQ, COND_LE, COND_LT, COND_LEU, COND_LTU, COND_NEGATIVE, COND_OVERFLOW};
    bool negated = s->in.cond >= 8;

    if (s->in.cond % 8 == SPARC_NEVER)
        return ir_const(s->ir, negated);
    if (s->in.cc < SPARC_ICC)
        return float_condition(s);
    return ir_test_flags(s->ir, SLOT(cc), conds[s->in.cond % 8] ^ negated, s->in.cc == SPARC_XCC ? IR_I64 : IR_I32);
}

IrRef sparc_register_condition(SparcLift *s)
{
    static const uint8_t conds[] = {0, COND_EQ, COND_LE, COND_LT};

    return ir_cmp_imm(s->ir, conds[s->in.cond % 4] ^ (s->in.cond >= 4), sparc_read(s, s->in.rs1), 0);
}

static uint64_t relative(const SparcLift *s, int64_t distance)
{
    return sparc_wrap(s->lifter->cpu, s->lifter->pc + (uint64_t)distance);
}

static void jump(SparcLift *s, IrRef pc, IrRef pending)
{
    ir_emit(s->ir, (IrOp){.code = IR_JUMP, .args = {pc, pending, ir_const(s->ir, s->lifter->mode)}});
    s->lifter->ended = true;
}

static void delay(SparcLift *s, IrCode transfer, IrRef target)
{
    Lifter *lifter = s->lifter;

    if (lifter->pending) { /* in a delay slot: one instruction runs at the first target */
        jump(s, lifter->pending, target);
        return;
    }
    lifter->pc = relative(s, 4);
    lifter->pending = target;
    lifter->transfer = transfer;
    s->moved = true;
}

static void branch_in_delay_slot(SparcLift *s, IrRef taken, IrRef target)
{
    IrRef slot = s->lifter->pending;
    IrRef untaken = s->in.annul ? sparc_lift_wrap(s, ir_op_imm(s->ir, IR_ADD, slot, 4)) : slot;
    IrRef after = sparc_lift_wrap(s, ir_op_imm(s->ir, IR_ADD, untaken, 4));

    jump(s, ir_select(s->ir, IR_I64, taken, slot, untaken), ir_select(s->ir, IR_I64, taken, target, after));
}

void lift_branch(SparcLift *s)
{
    Ir *ir = s->ir;
    bool always = s->in.op != SPARC_BPR && s->in.cond == SPARC_ALWAYS;
    IrRef target = ir_const(ir, relative(s, s->in.imm));

    if (always && s->in.annul) {
        if (s->lifter->cpu->checker)
            lift_checked_transfer(s->lifter, (Transfer){IR_JUMP, s->lifter->pc, target, .is_stub = true});
        jump(s, target, IR_NONE);
        return;
    }
    if (always) {
        delay(s, IR_JUMP, target);
        return;
    }

    IrRef taken = s->in.op == SPARC_BPR ? sparc_register_condition(s) : sparc_condition(s);
    if (s->lifter->pending) {
        branch_in_delay_slot(s, taken, target);
        return;
    }
    if (s->lifter->cpu->checker)
        sparc_check_branch(s, taken);

    IrRef slot = ir_const(ir, relative(s, 4));
    ir_emit(ir, (IrOp){.code = IR_BRANCH, .args = {taken, slot, target}, .aux = s->lifter->mode});
    jump(s, s->in.annul ? ir_const(ir, relative(s, 8)) : slot, IR_NONE);
}

SparcInsn sparc_peek(SparcLift *s, int64_t distance)
{
    uint32_t word;

    if (!lift_peek(s->lifter, relative(s, distance), &word, sizeof word))
        return (SparcInsn){.op = SPARC_INVALID};
    return sparc_decode(be32toh(word), s->lifter->cpu->features);
}

static bool links(const SparcInsn *insn)
{
    return insn->op == SPARC_CALL ? insn->imm != 8 /* which only reads the pc */
                                  : insn->op == SPARC_JMPL && insn->rd == SPARC_O7;
}

IrCode sparc_transfer_code(const SparcInsn *transfer, const SparcInsn *slot)
{
    if (links(transfer)) {
        bool is_tail_call =
            slot->op == SPARC_RESTORE || (slot->rd == SPARC_O7 && (slot->op == SPARC_OR || slot->op == SPARC_ADD));

        return is_tail_call ? IR_JUMP : IR_CALL;
    }

    bool uses_link =
        (transfer->rs1 == SPARC_O7 || transfer->rs1 == SPARC_I7) && (transfer->imm == 8 || transfer->imm == 12);
    return transfer->op == SPARC_RETURN || (transfer->op == SPARC_JMPL && !transfer->rd && uses_link) ? IR_RETURN
                                                                                                      : IR_JUMP;
}

/* Guesses whether, and where, a transfer will come back. */
static IrCode predict(SparcLift *s)
{
    SparcInsn slot = links(&s->in) ? sparc_peek(s, 4) : (SparcInsn){.op = SPARC_INVALID};
    IrCode code = sparc_transfer_code(&s->in, &slot);

    if (code != IR_CALL)
        return code;
    /* In the 32-bit ABI, a function that returns a structure skips the illtrap that holds its size. */
    bool skips = s->lifter->cpu->guest->address_bits == 32 && sparc_peek(s, 8).op == SPARC_ILLTRAP;
    s->lifter->return_address = relative(s, skips ? 12 : 8);
    return IR_CALL;
}

void lift_call(SparcLift *s)
{
    sparc_write(s, SPARC_O7, ir_const(s->ir, s->lifter->pc));
    delay(s, predict(s), ir_const(s->ir, relative(s, s->in.imm)));
}

static IrRef checked_target(SparcLift *s)
{
    IrRef target = sparc_lift_wrap(s, sparc_sum(s));

    ir_trap_if(s->ir, ir_cmp_imm(s->ir, COND_NE, ir_op_imm(s->ir, IR_AND, target, 3), 0), TRAP_ALIGNMENT, target);
    return target;
}

void lift_jmpl(SparcLift *s)
{
    IrRef target = checked_target(s);

    sparc_write(s, s->in.rd, ir_const(s->ir, s->lifter->pc));
    delay(s, predict(s), target);
}

void lift_return(SparcLift *s)
{
    IrRef target = checked_target(s);

    sparc_lift_restore(s);
    delay(s, IR_RETURN, target);
}

void lift_tcc(SparcLift *s)
{
    IrRef number = ir_op_imm(s->ir, IR_AND, sparc_sum(s), 0x7f);

    if (s->in.cond == SPARC_ALWAYS)
        lift_trap(s->lifter, SPARC_TRAP_SOFTWARE, number);
    else
        ir_trap_if(s->ir, sparc_condition(s), SPARC_TRAP_SOFTWARE, number);
}
