#include "jit/x86_64/assembler.h"

#include <assert.h>
#include <string.h>

enum { JUMP_SIZE = 5, FETCH_SIZE = 16 };

#define BY_CONDITION(stem)                                                                                             \
    {                                                                                                                  \
        ZYDIS_MNEMONIC_##stem##O, ZYDIS_MNEMONIC_##stem##NO, ZYDIS_MNEMONIC_##stem##B, ZYDIS_MNEMONIC_##stem##NB,      \
            ZYDIS_MNEMONIC_##stem##Z, ZYDIS_MNEMONIC_##stem##NZ, ZYDIS_MNEMONIC_##stem##BE,                            \
            ZYDIS_MNEMONIC_##stem##NBE, ZYDIS_MNEMONIC_##stem##S, ZYDIS_MNEMONIC_##stem##NS, ZYDIS_MNEMONIC_##stem##P, \
            ZYDIS_MNEMONIC_##stem##NP, ZYDIS_MNEMONIC_##stem##L, ZYDIS_MNEMONIC_##stem##NL, ZYDIS_MNEMONIC_##stem##LE, \
            ZYDIS_MNEMONIC_##stem##NLE                                                                                 \
    }

static const uint16_t jumps[] = BY_CONDITION(J), moves[] = BY_CONDITION(CMOV), sets[] = BY_CONDITION(SET);

ZydisMnemonic cmov_mnemonic(HostCond cond)
{
    return moves[cond];
}

ZydisMnemonic set_mnemonic(HostCond cond)
{
    return sets[cond];
}

static uint8_t *reserve(Assembler *as, size_t size)
{
    as->is_full |= (size_t)(as->next - as->space->code) + size + FETCH_SIZE > as->space->size;
    if (as->is_muted || as->is_full)
        return NULL;
    as->next += size;
    return (uint8_t *)(as->next - size + as->space->to_writable);
}

void assemble_data(Assembler *as, const void *bytes, size_t size)
{
    uint8_t *place = reserve(as, size);

    if (place)
        memcpy(place, bytes, size);
}

/* A jump is named by its end, which its 32-bit distance is both next to and measured from. */
void host_patch(const CodeSpace *space, const uint8_t *jump, const uint8_t *target)
{
    typedef int32_t __attribute__((aligned(1))) Unaligned;

    *(volatile Unaligned *)(jump - sizeof(int32_t) + space->to_writable) = (int32_t)(target - jump);
}

void host_place_link(const CodeSpace *space, JitLink *link)
{
    memcpy((uint8_t *)link->unlinked + JUMP_SIZE + space->to_writable, &(uintptr_t){(uintptr_t)link},
           sizeof(uintptr_t));
}

void assemble_patch(Assembler *as, const uint8_t *jump, const uint8_t *target)
{
    if (jump && target && !as->is_muted && !as->is_full)
        host_patch(as->space, jump, target);
}

static const struct Encoding *encoding_of(Assembler *as, const X86Insn *insn)
{
    uint64_t words[sizeof *insn / 8], hash = 0;

    memcpy(words, insn, sizeof words);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        hash = (hash ^ hash >> 29 ^ words[i]) * 0x9e3779b97f4a7c15;

    struct Encoding *encoding = &as->remembered[(hash >> 40) % REMEMBERED_ENCODINGS];
    if (memcmp(&encoding->insn, insn, sizeof *insn) != 0) {
        encoding->insn = *insn;
        encoding->length = (uint8_t)x86_encode(insn, encoding->bytes);
        assert(encoding->length);
    }
    return encoding;
}

void assemble(Assembler *as, X86Insn insn)
{
    const uint8_t *target = NULL;

    if (as->is_muted)
        return;
    for (X86Operand *operand = insn.operands; operand < &insn.operands[X86_MAX_OPERANDS]; operand++) {
        if (operand->reg == ZYDIS_REGISTER_RIP) {
            target = (const uint8_t *)operand->value;
            operand->value = INT32_MAX;
        }
    }

    const struct Encoding *encoding = encoding_of(as, &insn);
    uint8_t *place = reserve(as, encoding->length);
    if (place)
        memcpy(place, encoding->bytes, FETCH_SIZE); /* reserve leaves room for the excess */
    assemble_patch(as, as->next, target);
}

static void pad(Assembler *as, size_t size)
{
    uint8_t *place = size ? reserve(as, size) : NULL;

    if (place)
        ZydisEncoderNopFill(place, size);
}

void assemble_align(Assembler *as, unsigned alignment)
{
    pad(as, -(uintptr_t)as->next % alignment);
}

void assemble_make_patchable(Assembler *as)
{
    size_t left = FETCH_SIZE - ((uintptr_t)as->next + JUMP_SIZE - sizeof(int32_t)) % FETCH_SIZE;

    pad(as, left < sizeof(int32_t) ? left : 0);
}

static const uint8_t *transfer(Assembler *as, ZydisMnemonic mnemonic, const uint8_t *target)
{
    ASM_AS(as, mnemonic, imm(0));
    assemble_patch(as, as->next, target);
    return as->next;
}

const uint8_t *assemble_jump(Assembler *as, HostCond cond, const uint8_t *target)
{
    return cond == CC_NEVER ? NULL : transfer(as, cond == CC_ALWAYS ? ZYDIS_MNEMONIC_JMP : jumps[cond], target);
}

const uint8_t *assemble_call(Assembler *as, const uint8_t *target)
{
    return transfer(as, ZYDIS_MNEMONIC_CALL, target);
}
