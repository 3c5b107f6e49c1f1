/* The engines report only the address of a memory fault, so the instruction must tell the rest. */
#include "cpu/x86/x86.h"

/* An instruction that has two memory operands has an implicit one, whose address is in a register. */
static bool is_near_base(const X86Cpu *x86, const ZydisDecodedOperand *operand, uint64_t address)
{
    uint64_t base = x86->r[ZydisRegisterGetId(operand->mem.base) & 15], size = operand->size / 8;

    if (operand->mem.segment == ZYDIS_REGISTER_SS && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        base -= size;
    return x86_wrap(&x86->cpu, address - base) < size;
}

static bool is_masked(const ZydisDecodedInstruction *in)
{
    switch (in->mnemonic) {
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ: return true;
    default: return in->avx.mask.reg > ZYDIS_REGISTER_K0;
    }
}

/* Its size is that of the access that faulted. Returns an empty operand if there is none. */
static ZydisDecodedOperand faulting_operand(const X86Cpu *x86, uint64_t address)
{
    const Cpu *cpu = &x86->cpu;
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    size_t size = sizeof bytes;
    ZydisDecoder decoder;
    ZydisDecodedInstruction in;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecodedOperand culprit = {0};

    while (size && !memory_read(cpu->memory, cpu->at.pc, bytes, size))
        size--;
    ZydisDecoderInit(&decoder, x86_is_64(cpu) ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
                     x86_is_64(cpu) ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, size, &in, operands)))
        return culprit;
    for (const ZydisDecodedOperand *operand = operands; operand < operands + in.operand_count; operand++)
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && (!culprit.type || is_near_base(x86, operand, address)))
            culprit = *operand;
    if (is_masked(&in))
        culprit.size = culprit.element_size;
    else if (culprit.size > 256 && !in.avx.vector_length) /* a cache line, or an image that is accessed in parts */
        culprit.size = 0;
    return culprit;
}

X86Access x86_faulting_access(const X86Cpu *x86)
{
    Trap trap = x86->cpu.trap;
    ZydisDecodedOperand operand =
        trap.kind == TRAP_FETCH ? (ZydisDecodedOperand){0} : faulting_operand(x86, trap.value);
    uint64_t last = trap.value + (operand.size ? operand.size / 8 - 1 : 0);
    /* Of the segment prefixes, 64-bit mode obeys only these two. */
    bool is_overridden = operand.mem.segment == ZYDIS_REGISTER_FS || operand.mem.segment == ZYDIS_REGISTER_GS;
    bool through_stack =
        !is_overridden && (operand.mem.base == ZYDIS_REGISTER_RSP || operand.mem.base == ZYDIS_REGISTER_RBP);
    X86Access access = {.writes = operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE};

    if (!x86_is_canonical(trap.value) || !x86_is_canonical(last))
        access.refusal = through_stack ? X86_TRAP_STACK : X86_TRAP_PROTECTION;
    return access;
}
