/* Which flags an instruction reads, and which it leaves undefined. Zydis knows most of it. */
#include "tests/differential/latitude.h"

enum { CONDITION_CODES = FSW_C0 | FSW_C1 | FSW_C2 | FSW_C3, UNKNOWN = -1 };

static uint32_t in_status_word(ZydisAccessedFlagsMask mask)
{
    return (mask & 7) << 8 | (mask & ZYDIS_FPUFLAG_C3 ? FSW_C3 : 0);
}

Flags flags_read(const Insn *insn)
{
    switch (insn->in.mnemonic) {
    case ZYDIS_MNEMONIC_INVALID: return (Flags){0};
    case ZYDIS_MNEMONIC_FNSTSW: return (Flags){0, CONDITION_CODES};
    default: return (Flags){insn->in.cpu_flags->tested, 0};
    }
}

static int shift_count(const Insn *insn, const State *before)
{
    const ZydisDecodedOperand *count = &insn->operands[insn->in.operand_count_visible - 1];
    unsigned mask = insn->operands[0].size == 64 ? 63 : 31;

    if (count->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return count->imm.value.u & mask;
    return before ? (int)(before->r[X86_RCX] & mask) : UNKNOWN;
}

static uint32_t after_shift(const Insn *insn, uint32_t undefined, const State *before)
{
    int count = shift_count(insn, before), bits = insn->operands[0].size;
    bool is_double = insn->in.mnemonic == ZYDIS_MNEMONIC_SHLD || insn->in.mnemonic == ZYDIS_MNEMONIC_SHRD;
    bool rotates = insn->in.meta.category == ZYDIS_CATEGORY_ROTATE;
    int most = count == UNKNOWN ? 31 : count;

    if (count == 0)
        return undefined;
    if (count != UNKNOWN)
        undefined &= rotates ? ~(X86_CF | X86_OF) : ~X86_STATUS_FLAGS;
    if (is_double && most > bits)
        return X86_STATUS_FLAGS;
    if (!rotates && !is_double && insn->in.mnemonic != ZYDIS_MNEMONIC_SAR && most >= bits)
        undefined |= X86_CF;
    return undefined | (count == 1 ? 0 : X86_OF) | (rotates ? 0 : X86_AF);
}

Flags flags_after(const Insn *insn, Flags undefined, const State *before)
{
    const ZydisAccessedFlags *cpu = insn->in.cpu_flags, *fpu = insn->in.fpu_flags;

    switch (insn->in.mnemonic) {
    case ZYDIS_MNEMONIC_INVALID: return undefined;
    case ZYDIS_MNEMONIC_SHL:
    case ZYDIS_MNEMONIC_SHR:
    case ZYDIS_MNEMONIC_SAR:
    case ZYDIS_MNEMONIC_SHLD:
    case ZYDIS_MNEMONIC_SHRD:
    case ZYDIS_MNEMONIC_ROL:
    case ZYDIS_MNEMONIC_ROR:
    case ZYDIS_MNEMONIC_RCL:
    case ZYDIS_MNEMONIC_RCR: return (Flags){after_shift(insn, undefined.eflags, before), undefined.fsw};
    default: break;
    }
    /* With a count of zero, a repeated comparison sets no flag. */
    if (insn->in.meta.category != ZYDIS_CATEGORY_STRINGOP)
        undefined.eflags &= ~(cpu->modified | cpu->set_0 | cpu->set_1);
    undefined.fsw &= ~in_status_word(fpu->modified | fpu->set_0 | fpu->set_1);
    return (Flags){undefined.eflags | (cpu->undefined & X86_STATUS_FLAGS),
                   undefined.fsw | in_status_word(fpu->undefined)};
}
