/* LEON's traps and windows, and the way to all that it shares with user level.
 *
 * Firmware takes a window trap every few calls, so that must not leave generated code. But an instruction has only one
 * way to its end. So one that can go two ways is tested first, by a *guard*: a branch to the same pc, which runs no
 * instruction and leaves a Verdict in the mode. The instruction is then lifted once for each verdict that occurs. */
#include "cpu/sparc/lift_leon.h"

#include <endian.h>

#include "cpu/sparc/windows.h"

enum { OP_ARITHMETIC = 2, OP_MEMORY };
enum { FTT_UNIMPLEMENTED = 3, FTT_SEQUENCE_ERROR, FTT_INVALID_REGISTER = 6 };

/* The CWP after a save, whose step is -1, or after a restore. */
static IrRef next_cwp(SparcLift *s, int step)
{
    const unsigned last = leon_windows(s->lifter->cpu) - 1;
    IrRef cwp = LEON_GET(s, cwp), next = ir_op_imm(s->ir, IR_ADD, cwp, (uint64_t)step);

    if (!(last & (last + 1)))
        return ir_op_imm(s->ir, IR_AND, next, last);
    return ir_select(s->ir, IR_I64, ir_cmp_imm(s->ir, COND_EQ, cwp, step < 0 ? 0 : last),
                     ir_const(s->ir, step < 0 ? last : 0), next);
}

static IrRef meets_invalid_window(SparcLift *s, int step)
{
    return leon_has_bits(s->ir, ir_op(s->ir, IR_SHR, LEON_GET(s, wim), next_cwp(s, step)), 1);
}

static void move_window(SparcLift *s, int step)
{
    IrRef cwp = next_cwp(s, step);

    ir_slide(s->ir, step * WINDOW, step < 0 ? &leon_turn_down : &leon_turn_up, IR_NONE);
    LEON_PUT(s, cwp, cwp);
}

/* The condition leads to the verdict after `usual`. A branch goes to a constant place, so a pending target that is
 * known only at run time waits in a slot. */
static void end_with_guard(SparcLift *s, IrRef condition, Verdict usual)
{
    Lifter *lifter = s->lifter;

    if (lifter->pending && !ir_is_const(s->ir, lifter->pending)) {
        LEON_PUT(s, npc, lifter->pending);
        lifter->pending = IR_NONE;
        lifter->mode |= LEON_MODE_NPC;
    }
    lifter->mode &= ~LEON_MODE_VERDICT;
    ir_emit(s->ir, (IrOp){.code = IR_BRANCH,
                          .args = {condition, ir_const(s->ir, lifter->pc), lifter->pending},
                          .aux = lifter->mode | (usual + 1) << LEON_MODE_VERDICT_SHIFT});
    lift_end(lifter, ir_const(s->ir, lifter->mode | usual << LEON_MODE_VERDICT_SHIFT));
}

/* The usual verdict of the guard that a word needs, if any. */
static Verdict guard_of(const Lifter *lifter, uint32_t word)
{
    enum { WRPSR = 0x31, SAVE = 0x3c, RESTORE };
    const unsigned op = word >> 30, op3 = word >> 19 & 0x3f;

    if (op == OP_ARITHMETIC && op3 == WRPSR)
        return VERDICT_STAYS;
    if (op == OP_ARITHMETIC)
        return op3 == SAVE ? VERDICT_SAVES : op3 == RESTORE ? VERDICT_RESTORES : VERDICT_NONE;
    return op == OP_MEMORY && leon_expects_device(lifter->cpu->device, lifter->pc) ? VERDICT_MEMORY : VERDICT_NONE;
}

/* Says whether it has ended the block. A verdict may be that of an instruction which has since been overwritten. */
static bool lift_guard(LeonLift *l)
{
    SparcLift *s = &l->s;
    uint32_t word;

    if (!lift_peek(s->lifter, s->lifter->pc, &word, sizeof word))
        return false;

    const Verdict usual = guard_of(s->lifter, be32toh(word));
    if (!usual || l->verdict == usual || l->verdict == usual + 1 ||
        (usual >= VERDICT_MEMORY && l->verdict >= VERDICT_ALONE))
        return false;
    s->in = sparc_peek(s, 0);
    if (usual == VERDICT_MEMORY)
        end_with_guard(s, leon_has_bits(s->ir, sparc_sum(s), 1U << 31), usual);
    else if (usual == VERDICT_STAYS)
        end_with_guard(s, leon_would_switch(s), usual);
    else
        end_with_guard(s, meets_invalid_window(s, usual == VERDICT_SAVES ? -1 : 1), usual);
    return true;
}

static void take_pending_from_slot(SparcLift *s)
{
    SparcInsn transfer = sparc_peek(s, -4), slot = sparc_peek(s, 0);

    s->lifter->mode &= ~LEON_MODE_NPC;
    s->lifter->pending = LEON_GET(s, npc);
    s->lifter->transfer = sparc_transfer_code(&transfer, &slot) == IR_RETURN ? IR_RETURN : IR_JUMP;
}

static IrRef next_pc(SparcLift *s)
{
    return s->lifter->pending ?: ir_const(s->ir, (uint32_t)(s->lifter->pc + 4));
}

static void jump(SparcLift *s, IrRef pc, IrRef mode)
{
    ir_emit(s->ir, (IrOp){.code = IR_JUMP, .args = {pc, IR_NONE, mode}});
    s->lifter->ended = true;
}

/* leon_trap_frame_index, in bytes. */
static IrRef trap_frame_index(Ir *ir, IrRef fp)
{
    return ir_op_imm(ir, IR_AND, ir_op(ir, IR_XOR, fp, ir_op_imm(ir, IR_SHR, fp, 8)), 8ULL * (LEON_TRAP_FRAMES - 1));
}

/* What leon_take_trap does. */
static void take_trap(SparcLift *s, IrRef type)
{
    Ir *ir = s->ir;
    IrRef psr = LEON_GET(s, psr), pc = ir_const(ir, s->lifter->pc), count = ir_op_imm(ir, IR_SHL, type, 3);

    ir_trap_if(ir, leon_lacks_bits(ir, psr, PSR_ET), LEON_TRAP_TYPE, type);
    move_window(s, -1);
    sparc_write(s, SPARC_L0 + 1, pc);
    sparc_write(s, SPARC_L0 + 2, next_pc(s));

    IrRef previous = ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHR, psr, 1), PSR_PS);
    LEON_PUT(s, psr, ir_op(ir, IR_OR, ir_op_imm(ir, IR_OR, ir_op_imm(ir, IR_AND, psr, PSR_PIL), PSR_S), previous));
    LEON_PUT(s, trap_pc, pc);
    LEON_PUT(s, trap_window, ir_op_imm(ir, IR_ADD, LEON_GET(s, cwp), 1));
    ir_write(ir, IR_I64, count, LEON_SLOT(traps_taken),
             ir_op_imm(ir, IR_ADD, ir_read(ir, IR_I64, count, LEON_SLOT(traps_taken)), 1));
    if (s->in.op == SPARC_TCC) {
        IrRef fp = sparc_read(s, SPARC_FP);

        ir_write(ir, IR_I64, trap_frame_index(ir, fp), LEON_SLOT(trap_frames),
                 ir_op(ir, IR_OR, ir_op_imm(ir, IR_SHL, fp, 32), pc));
    }

    IrRef table = ir_op_imm(ir, IR_AND, LEON_GET(s, tbr), TBR_TBA);
    IrRef tbr = ir_op(ir, IR_OR, table, ir_op_imm(ir, IR_SHL, type, TBR_TT_SHIFT));
    LEON_PUT(s, tbr, tbr);
    jump(s, ir_select(ir, IR_I64, leon_has_bits(ir, LEON_GET(s, asr17), ASR17_SV), table, tbr),
         ir_const(ir, s->lifter->mode));
}

static void lift_save_or_restore(LeonLift *l)
{
    SparcLift *s = &l->s;

    if (l->verdict == VERDICT_OVERFLOWS || l->verdict == VERDICT_UNDERFLOWS) {
        take_trap(s, ir_const(s->ir, s->in.op == SPARC_SAVE ? TT_WINDOW_OVERFLOW : TT_WINDOW_UNDERFLOW));
        return;
    }

    IrRef sum = sparc_sum(s);
    move_window(s, s->in.op == SPARC_SAVE ? -1 : 1);
    sparc_write(s, s->in.rd, sum);
}

static void forget_trap_frame(SparcLift *s, IrRef fp)
{
    Ir *ir = s->ir;
    IrRef index = trap_frame_index(ir, fp), frame = ir_read(ir, IR_I64, index, LEON_SLOT(trap_frames));
    IrRef matches = ir_cmp(ir, COND_EQ, IR_I32, ir_op_imm(ir, IR_SHR, frame, 32), fp);

    ir_write(ir, IR_I64, index, LEON_SLOT(trap_frames), ir_select(ir, IR_I64, matches, ir_const(ir, 0), frame));
}

static void lift_rett(SparcLift *s)
{
    Ir *ir = s->ir;
    IrRef target = ir_zext32(ir, sparc_sum(s)), psr = LEON_GET(s, psr), pc = next_pc(s);
    IrRef supervisor = ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHL, psr, 1), PSR_S);
    IrRef restored = ir_op(ir, IR_OR, ir_op_imm(ir, IR_OR, ir_op_imm(ir, IR_AND, psr, ~PSR_S), PSR_ET), supervisor);

    ir_trap_if(ir, leon_has_bits(ir, psr, PSR_ET), SPARC_TRAP_ILLEGAL, ir_const(ir, s->word));
    ir_trap_if(ir, meets_invalid_window(s, 1), LEON_TRAP_TYPE, ir_const(ir, TT_WINDOW_UNDERFLOW));
    ir_trap_if(ir, leon_has_bits(ir, target, 3), TRAP_ALIGNMENT, target);
    leon_need_alone(s, leon_lets_interrupt_in(s, restored));
    move_window(s, 1);
    forget_trap_frame(s, sparc_read(s, SPARC_SP));
    LEON_PUT(s, psr, restored);
    LEON_PUT(s, trap_window, ir_const(ir, 0));
    LEON_PUT(s, npc, target);

    IrRef is_onward = ir_cmp(ir, COND_EQ, IR_I32, ir_op_imm(ir, IR_ADD, pc, 4), target);
    jump(
        s, pc,
        ir_select(ir, IR_I64, is_onward, ir_const(ir, s->lifter->mode), ir_const(ir, s->lifter->mode | LEON_MODE_NPC)));
}

/* These two go by the opcode alone, since their traps come before that of an illegal operand. A set has a bit for each
 * op3. */
static bool is_privileged(const SparcLift *s)
{
    enum { ASI_USER_DATA = 0x0a, ASI_PRIMARY = 0x80, ASR_POWER_DOWN = 19 };
    const uint64_t arithmetic = 7ULL << 0x29 | 7ULL << 0x31 | 1ULL << 0x39;
    const uint64_t memory = 0xa6ffULL << 0x10 | 1ULL << 0x26 | 1ULL << 0x36;

    if (s->in.op == SPARC_CASA)
        return s->in.asi != ASI_USER_DATA && s->in.asi != ASI_PRIMARY;
    if (s->in.op == SPARC_WRASR)
        return s->in.rd == ASR_POWER_DOWN;
    return s->word >> 30 >= OP_ARITHMETIC && (s->word >> 30 == OP_MEMORY ? memory : arithmetic) >> sparc_op3(s) & 1;
}

static bool is_fpop(const SparcLift *s)
{
    return s->word >> 30 == OP_ARITHMETIC && 3ULL << 0x34 >> sparc_op3(s) & 1;
}

static bool uses_fpu(const SparcLift *s)
{
    return s->in.op == SPARC_FBFCC || is_fpop(s) || (s->word >> 30 == OP_MEMORY && 0xfbULL << 0x20 >> sparc_op3(s) & 1);
}

static bool names_quad(SparcOp op)
{
    return sparc_register_kind(op, SPARC_FIELD_RD) == SPARC_KIND_QUAD ||
           sparc_register_kind(op, SPARC_FIELD_RS2) == SPARC_KIND_QUAD;
}

/* The FSR.ftt with which the FPU refuses an instruction, or 0. It has no quads, and its queue is always empty. */
static unsigned fpu_refusal(const SparcLift *s)
{
    const uint32_t odd_registers = 1U << 25 | 1U << 14 | 1U;
    const SparcOp op = s->in.op ?: sparc_decode(s->word & ~odd_registers, SPARC_ALL_V8).op;

    if (op == SPARC_STDFQ)
        return FTT_SEQUENCE_ERROR;
    if (!op || names_quad(op))
        return is_fpop(s) ? FTT_UNIMPLEMENTED : 0;
    return s->in.op ? 0 : FTT_INVALID_REGISTER;
}

static void lift_trap_type(SparcLift *s, unsigned type)
{
    lift_trap(s->lifter, LEON_TRAP_TYPE, ir_const(s->ir, type));
}

static void lift_instruction(LeonLift *l)
{
    SparcLift *s = &l->s;
    Ir *ir = s->ir;

    switch (s->in.op) {
    case SPARC_SAVE:
    case SPARC_RESTORE: lift_save_or_restore(l); break;
    case SPARC_RETT: lift_rett(s); break;
    case SPARC_RDASR:
    case SPARC_RDPSR ... SPARC_RDTBR: leon_lift_read_state(s); break;
    case SPARC_WRASR:
    case SPARC_PWR:
    case SPARC_WRPSR ... SPARC_WRTBR: leon_lift_write_state(s); break;
    case SPARC_CBCCC:
    case SPARC_LDC ... SPARC_CPOP2: lift_trap_type(s, TT_CP_DISABLED); break;
    case SPARC_TCC:
        if (s->in.cond == SPARC_ALWAYS)
            take_trap(s, ir_op_imm(ir, IR_OR, ir_op_imm(ir, IR_AND, sparc_sum(s), TT_SOFTWARE - 1), TT_SOFTWARE));
        else
            sparc_lift_row(s);
        break;
    default: leon_choose_access(l); sparc_lift_row(s);
    }
}

void leon_lift(Lifter *lifter)
{
    LeonLift l = {{.lifter = lifter, .ir = lifter->ir}, (lifter->mode & LEON_MODE_VERDICT) >> LEON_MODE_VERDICT_SHIFT};
    SparcLift *s = &l.s;

    lifter->guarded = ((const LeonBus *)lifter->cpu->device)->guarded;
    if (lift_guard(&l))
        return;
    if (lifter->mode & LEON_MODE_NPC)
        take_pending_from_slot(s);
    if (!sparc_fetch(s))
        return;
    lifter->mode &= ~LEON_MODE_VERDICT;
    if (is_privileged(s))
        ir_trap_if(s->ir, leon_lacks_bits(s->ir, LEON_GET(s, psr), PSR_S), SPARC_TRAP_PRIVILEGED_OPCODE,
                   ir_const(s->ir, s->word));
    if (uses_fpu(s) && !(lifter->mode & SPARC_MODE_FPU_ON))
        lift_trap_type(s, TT_FP_DISABLED);
    else if (uses_fpu(s) && fpu_refusal(s))
        lift_trap(lifter, LEON_TRAP_FPU, ir_const(s->ir, fpu_refusal(s)));
    else
        lift_instruction(&l);
    if (!lifter->ended && !s->moved)
        sparc_advance(s);
}
