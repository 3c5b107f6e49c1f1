/* Rules that one instruction, or one with its delay slot, can break. */
#include "cpu/sparc/check.h"

#include <endian.h>
#include <inttypes.h>

#include "cpu/check/rewrites.h"

static const Checks *checks_of(const Cpu *cpu)
{
    return cpu->checker->checks;
}

static void remark(SparcLift *s, const IrHelper *helper, uint32_t detail, IrRef value)
{
    ir_remark(s->ir, IR_REMARK, ir_const(s->ir, 1), helper, detail, ir_const(s->ir, s->lifter->pc), value);
}

static uint64_t report_reserved(Cpu *cpu, uint64_t word, uint64_t pc, uint64_t clean)
{
    cpu_report(cpu, FINDING_RESERVED_BITS, pc,
               "0x%08" PRIx64 " has the reserved bits 0x%08" PRIx64 " set; encode it as 0x%08" PRIx64, word,
               word & ~clean, clean);
    return 0;
}

static void check_reserved_bits(SparcLift *s)
{
    static const IrHelper helper = {"report_reserved", report_reserved};
    uint32_t clean = s->in.op == SPARC_INVALID || s->in.op == SPARC_ILLTRAP ? s->word : sparc_encode(&s->in);

    if (s->word & ~clean)
        remark(s, &helper, s->word, ir_const(s->ir, clean));
}

static bool is_delayed_transfer(const Cpu *cpu, uint64_t pc)
{
    SparcInsn insn;
    uint64_t target;

    return sparc_read_insn(cpu, pc, &insn) && (insn.op == SPARC_JMPL || insn.op == SPARC_RETURN ||
                                               sparc_target(&insn, pc, (uint32_t)cpu->features, &target));
}

/* The slot may have been rewritten since the branch was lifted. */
static uint64_t report_couple(Cpu *cpu, uint64_t unused, uint64_t slot, uint64_t also_unused)
{
    (void)unused, (void)also_unused;
    if (is_delayed_transfer(cpu, slot))
        cpu_report(cpu, FINDING_DELAY_SLOT, slot,
                   "this transfer is in the delay slot of a conditional branch, which V8 leaves undefined and V9 "
                   "deprecates; put a nop between them");
    return 0;
}

void sparc_check_branch(SparcLift *s, IrRef taken)
{
    static const IrHelper helper = {"report_couple", report_couple};
    uint64_t slot = sparc_wrap(s->lifter->cpu, s->lifter->pc + 4);
    bool is_never = s->in.op != SPARC_BPR && !s->in.cond;

    if (!is_never && is_delayed_transfer(s->lifter->cpu, slot))
        ir_remark(s->ir, IR_REMARK, s->in.annul ? taken : ir_const(s->ir, 1), &helper, 0, ir_const(s->ir, slot),
                  IR_NONE);
}

/* A flush may have come since this was lifted. */
static uint64_t report_stale(Cpu *cpu, uint64_t word, uint64_t pc, uint64_t unused)
{
    (void)unused;
    if (rewrites_is_stale(checks_of(cpu)->rewrites, cpu->memory, pc, (uint32_t)word))
        cpu_report(cpu, FINDING_MISSING_FLUSH, pc,
                   "this instruction has been rewritten, and the old one may still be cached; flush 0x%" PRIx64
                   " after the store",
                   pc);
    return 0;
}

/* glibc's loader may flush a linkage entry just before it stores there. That is harmless, since the old entry works
 * too. */
static uint64_t note_flush(Cpu *cpu, uint64_t unused, uint64_t pc, uint64_t address)
{
    (void)unused;
    rewrites_flush(checks_of(cpu)->rewrites, cpu->memory, sparc_wrap(cpu, address), in_loader(checks_of(cpu), pc));
    return 0;
}

static void check_flush(SparcLift *s)
{
    static const IrHelper stale = {"report_stale", report_stale}, flush = {"note_flush", note_flush};
    const Cpu *cpu = s->lifter->cpu;

    if (rewrites_is_stale(checks_of(cpu)->rewrites, cpu->memory, s->lifter->pc, htobe32(s->word)))
        remark(s, &stale, htobe32(s->word), IR_NONE);
    if (s->in.op == SPARC_FLUSH)
        remark(s, &flush, 0, sparc_sum(s));
}

void sparc_check_instruction(SparcLift *s)
{
    check_flush(s);
    check_reserved_bits(s);
}

static uint64_t report_frame(Cpu *cpu, uint64_t alignment, uint64_t pc, uint64_t unused)
{
    (void)unused;
    if (cpu->checker->is_called)
        cpu_report(cpu, FINDING_STACK_ALIGNMENT, pc,
                   "this leaves the stack misaligned; round the frame's size up to a multiple of %" PRIu64, alignment);
    return 0;
}

/* A window may be spilled at any moment, so the rule holds between calls too. */
void sparc_check_save(SparcLift *s, IrRef sp)
{
    static const IrHelper helper = {"report_frame", report_frame};
    const GuestRules *rules = s->lifter->cpu->guest->rules;
    Ir *ir = s->ir;

    if (s->in.op != SPARC_SAVE || s->in.rd != SPARC_SP || checks_of(s->lifter->cpu)->is_program)
        return;

    IrRef excess = ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_ADD, sp, rules->stack_bias), rules->stack_alignment - 1);
    ir_remark(ir, IR_REMARK, ir_cmp_imm(ir, COND_NE, excess, 0), &helper, rules->stack_alignment,
              ir_const(ir, s->lifter->pc), IR_NONE);
}

static uint64_t report_open_window(Cpu *cpu, uint64_t unused, uint64_t slot, uint64_t also_unused)
{
    (void)unused, (void)also_unused;
    cpu_report(cpu, FINDING_WINDOW_IMBALANCE, slot - 4, "ret leaves the function's window open; put restore after it");
    return 0;
}

/* A step or a stop may have come between the transfer and its slot, so Lifter.transfer is only a hint. */
void sparc_check_transfer(SparcLift *s)
{
    static const IrHelper helper = {"report_open_window", report_open_window};
    SparcInsn transfer = sparc_peek(s, -4);
    IrCode code = sparc_transfer_code(&transfer, &s->in);

    if (code == IR_RETURN && transfer.op == SPARC_JMPL && transfer.rs1 == SPARC_I7 && s->in.op != SPARC_RESTORE &&
        checks_of(s->lifter->cpu)->is_program)
        remark(s, &helper, 0, IR_NONE);
    lift_checked_transfer(s->lifter, (Transfer){code, s->lifter->pc - 4, s->lifter->pending, .is_stub = true});
}
