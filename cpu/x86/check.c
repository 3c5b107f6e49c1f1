/* Rules that one instruction can break. */
#include "cpu/x86/check.h"

#include "cpu/x86/integer.h"

static void remark_if(X86Lift *s, IrRef condition, const IrHelper *helper, uint32_t detail, IrRef value)
{
    ir_remark(s->ir, IR_REMARK, condition, helper, detail, ir_const(s->ir, s->lifter->pc), value);
}

static uint64_t report_reserved(Cpu *cpu, uint64_t bits, uint64_t pc, uint64_t unused)
{
    (void)unused;
    cpu_report(cpu, FINDING_RESERVED_BITS, pc, "the immediate has the reserved bits 0x%02x set; clear them",
               (unsigned)bits);
    return 0;
}

/* Most reserved encodings trap. These are the bits that the manual reserves and processors ignore. */
static unsigned reserved_in_immediate(const X86Lift *s)
{
    switch (s->in->mnemonic) {
    case ZYDIS_MNEMONIC_CMPSD: return s->in->meta.category == ZYDIS_CATEGORY_STRINGOP ? 0 : 0xf8;
    case ZYDIS_MNEMONIC_VPCMPB:
    case ZYDIS_MNEMONIC_VPCMPW:
    case ZYDIS_MNEMONIC_VPCMPD:
    case ZYDIS_MNEMONIC_VPCMPQ:
    case ZYDIS_MNEMONIC_VPCMPUB ... ZYDIS_MNEMONIC_VPCMPUW:
    case ZYDIS_MNEMONIC_CMPSS:
    case ZYDIS_MNEMONIC_CMPPD:
    case ZYDIS_MNEMONIC_CMPPS: return 0xf8;
    case ZYDIS_MNEMONIC_VCMPSD:
    case ZYDIS_MNEMONIC_VCMPSS:
    case ZYDIS_MNEMONIC_VCMPPD:
    case ZYDIS_MNEMONIC_VCMPPS: return 0xe0;
    case ZYDIS_MNEMONIC_VRANGEPD ... ZYDIS_MNEMONIC_VRANGESS:
    case ZYDIS_MNEMONIC_VGETMANTPD ... ZYDIS_MNEMONIC_VGETMANTSS:
    case ZYDIS_MNEMONIC_ROUNDPD ... ZYDIS_MNEMONIC_ROUNDSS:
    case ZYDIS_MNEMONIC_VROUNDPD ... ZYDIS_MNEMONIC_VROUNDSS: return 0xf0;
    case ZYDIS_MNEMONIC_PCMPESTRI:
    case ZYDIS_MNEMONIC_PCMPESTRM:
    case ZYDIS_MNEMONIC_PCMPISTRI:
    case ZYDIS_MNEMONIC_PCMPISTRM:
    case ZYDIS_MNEMONIC_VPCMPESTRI:
    case ZYDIS_MNEMONIC_VPCMPESTRM:
    case ZYDIS_MNEMONIC_VPCMPISTRI:
    case ZYDIS_MNEMONIC_VPCMPISTRM: return 0x80;
    default: return 0;
    }
}

static void check_reserved_bits(X86Lift *s)
{
    static const IrHelper helper = {"report_reserved", report_reserved};
    unsigned reserved = reserved_in_immediate(s);

    if (reserved && x86_imm8(s) & reserved)
        remark_if(s, ir_const(s->ir, 1), &helper, x86_imm8(s) & reserved, IR_NONE);
}

static uint64_t report_undefined_flag(Cpu *cpu, uint64_t mnemonic, uint64_t pc, uint64_t flags)
{
    static const char names[][3] = {"CF", "", "PF", "", "AF", "", "ZF", "SF", "", "", "", "OF"};

    cpu_report(cpu, FINDING_UNSET_INPUT, pc,
               "%s reads %s, which an earlier instruction has left undefined; set it first, as test or cmp would",
               ZydisMnemonicGetString((ZydisMnemonic)mnemonic), names[__builtin_ctzll(flags)]);
    return 0;
}

/* An instruction that only copies the flags tests five or more. A repeated comparison tests its own. */
static unsigned deciding_flags(const X86Lift *s)
{
    unsigned tested = s->in->cpu_flags->tested & X86_STATUS_FLAGS;

    return __builtin_popcount(tested) >= 5 || s->in->meta.category == ZYDIS_CATEGORY_STRINGOP ? 0 : tested;
}

/* Zydis gives the worst case. A count of 0 changes no flag, and one of 1 defines OF. */
static IrRef undefined_after_shift(X86Lift *s, IrRef before, IrRef after)
{
    Ir *ir = s->ir;
    IrRef count = ir_op_imm(ir, IR_AND, x86_read(s, x86_operand_count(s) - 1), x86_bits(s, 0) == 64 ? 63 : 31);
    IrRef overflow = ir_op_imm(ir, IR_MUL, ir_cmp_imm(ir, COND_NE, count, 1), X86_OF);

    after = ir_op(ir, IR_OR, ir_op_imm(ir, IR_AND, after, ~(uint64_t)X86_OF), overflow);
    return ir_select(ir, IR_I64, ir_cmp_imm(ir, COND_EQ, count, 0), before, after);
}

static void check_flags(X86Lift *s)
{
    static const IrHelper helper = {"report_undefined_flag", report_undefined_flag};
    Ir *ir = s->ir;
    const ZydisAccessedFlags *flags = s->in->cpu_flags;
    unsigned written = (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) & X86_STATUS_FLAGS;
    IrRef before = ir_get(ir, IR_I64, X86_SLOT(undefined_flags));
    IrRef used = ir_op_imm(ir, IR_AND, before, deciding_flags(s));

    remark_if(s, ir_cmp_imm(ir, COND_NE, used, 0), &helper, s->in->mnemonic, used);
    if (!written || (s->is_exhausted && s->in->meta.category == ZYDIS_CATEGORY_STRINGOP))
        return;
    s->undefined_flags = ir_op_imm(ir, IR_OR, ir_op_imm(ir, IR_AND, before, X86_STATUS_FLAGS & ~written),
                                   flags->undefined & X86_STATUS_FLAGS);
    if (s->in->meta.category == ZYDIS_CATEGORY_SHIFT || s->in->meta.category == ZYDIS_CATEGORY_ROTATE)
        s->undefined_flags = undefined_after_shift(s, before, s->undefined_flags);
}

void x86_check_instruction(X86Lift *s)
{
    check_reserved_bits(s);
    if (s->in->cpu_flags)
        check_flags(s);
}

/* A function that only fetches its caller's address: mov r32, [esp] and then ret. */
static bool is_pc_thunk(X86Lift *s, IrRef target)
{
    uint8_t code[4];

    return !x86_in_64(s) && ir_is_const(s->ir, target) &&
           memory_read(s->lifter->cpu->memory, s->ir->ops[target].imm, code, sizeof code) && code[0] == 0x8b &&
           (code[1] & 0xc7) == 0x04 && code[2] == 0x24 && code[3] == 0xc3;
}

void x86_check_transfer(X86Lift *s, IrCode code, IrRef target)
{
    bool has_operand = x86_operand_count(s) > 0;

    x86_check_writes(s);
    if (code == IR_CALL && !s->lifter->cpu->checker->checks->is_program && is_pc_thunk(s, target))
        return;
    lift_checked_transfer(
        s->lifter,
        (Transfer){code, s->lifter->pc, target, .popped = code == IR_RETURN ? x86_popped_bytes(s) : 0,
                   .is_stub = code == IR_JUMP && has_operand && s->operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER});
}
