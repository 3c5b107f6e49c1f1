/* A shuffle's mask as text. */
#include <stdio.h>
#include <string.h>

#include "decode/x86/shuffle.h"

static const char *name_of(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? "mem" : ZydisRegisterGetString(operand->reg.value);
}

/* The comment would mislead where a write mask governs only the low lane. */
static bool is_masked_scalar(const ZydisDecodedInstruction *insn)
{
    return (insn->mnemonic == ZYDIS_MNEMONIC_VMOVSS || insn->mnemonic == ZYDIS_MNEMONIC_VMOVSD) &&
           x86_has_write_mask(insn);
}

static char *print_result(char *text, const ZydisDecodedInstruction *insn, const ZydisDecodedOperand *result)
{
    text = stpcpy(text, name_of(result));
    if (x86_has_write_mask(insn))
        text += sprintf(text, " {%%%s}%s", ZydisRegisterGetString(insn->avx.mask.reg),
                        insn->avx.mask.mode == ZYDIS_MASK_MODE_ZEROING ? " {z}" : "");
    return stpcpy(text, " = ");
}

/* Neighbours from one source share its brackets, and undefined lanes count as the first source's. */
static void print_mask(char *text, const X86Shuffle *shuffle, const char *const names[2], bool is_broadcast)
{
    const char *open = NULL;

    for (unsigned i = 0; i < shuffle->lanes; i++) {
        unsigned entry = x86_shuffle_lane(shuffle, i);
        const char *source = entry == X86_LANE_ZERO ? NULL : names[(entry & X86_LANE_SECOND) != 0];
        bool continues = open && source && strcmp(open, source) == 0;

        text = stpcpy(text, open && !continues ? "]," : i ? "," : "");
        if (source && !continues)
            text = stpcpy(stpcpy(text, source), "[");
        if (source && entry < X86_LANE_ZERO)
            text += sprintf(text, "%u", is_broadcast && strcmp(source, "mem") == 0 ? 0 : entry % X86_LANE_SECOND);
        else
            text = stpcpy(text, source ? "u" : "zero");
        open = source;
    }
    stpcpy(text, open ? "]" : "");
}

bool x86_shuffle_comment(const ZydisDecodedInstruction *insn, const ZydisDecodedOperand *operands,
                         char text[X86_SHUFFLE_COMMENT_SIZE])
{
    X86Shuffle shuffle;
    const ZydisDecodedOperand *sources[2];

    if (!x86_decode_shuffle(insn, operands, &shuffle, sources) || is_masked_scalar(insn))
        return false;
    print_mask(print_result(text, insn, operands), &shuffle, (const char *[]){name_of(sources[0]), name_of(sources[1])},
               x86_has_embedded_broadcast(insn));
    return true;
}
