#include "decode/x86/encode.h"

bool x86_is_branch(uint32_t mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_CALL || (mnemonic >= ZYDIS_MNEMONIC_JB && mnemonic <= ZYDIS_MNEMONIC_JZ);
}

static void add_operand(ZydisEncoderRequest *request, const X86Operand *from)
{
    ZydisEncoderOperand *to = &request->operands[request->operand_count++];

    to->type = from->type;
    if (from->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        to->reg.value = from->reg;
        /* VEX has a fourth register in the immediate. */
        to->reg.is4 = request->operand_count == 4 && request->allowed_encodings & ZYDIS_ENCODABLE_ENCODING_VEX;
    } else if (from->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        to->mem = (struct ZydisEncoderOperandMem_){from->reg, from->index, from->scale, from->value, from->size};
        request->prefixes |= from->in_gs ? ZYDIS_ATTRIB_HAS_SEGMENT_GS : 0;
    } else {
        to->imm.s = from->value;
        request->branch_width = x86_is_branch(request->mnemonic) ? ZYDIS_BRANCH_WIDTH_32 : ZYDIS_BRANCH_WIDTH_NONE;
    }
}

size_t x86_encode_request(const ZydisEncoderRequest *request, uint8_t bytes[X86_MAX_LENGTH])
{
    ZyanUSize length = X86_MAX_LENGTH;

    return ZYAN_SUCCESS(ZydisEncoderEncodeInstruction(request, bytes, &length)) ? length : 0;
}

size_t x86_encode(const X86Insn *insn, uint8_t bytes[X86_MAX_LENGTH])
{
    ZydisEncoderRequest request = {.machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
                                   .allowed_encodings = ZYDIS_ENCODABLE_ENCODING_LEGACY | ZYDIS_ENCODABLE_ENCODING_VEX,
                                   .mnemonic = insn->mnemonic,
                                   .prefixes = insn->locked ? ZYDIS_ATTRIB_HAS_LOCK : 0};

    for (int i = 0; i < X86_MAX_OPERANDS && insn->operands[i].type != ZYDIS_OPERAND_TYPE_UNUSED; i++)
        add_operand(&request, &insn->operands[i]);
    return x86_encode_request(&request, bytes);
}

size_t x86_encode_evex(const X86Insn *insn, X86Embedded embedded, uint8_t bytes[X86_MAX_LENGTH])
{
    size_t length = 0;

    /* Zydis wants k0 after the destination, unless the instruction can have no mask. */
    for (int has_mask = true; has_mask >= 0 && !length; has_mask--) {
        ZydisEncoderRequest request = {.machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
                                       .allowed_encodings = ZYDIS_ENCODABLE_ENCODING_EVEX,
                                       .mnemonic = insn->mnemonic,
                                       .evex = {.rounding = embedded.rounding, .sae = embedded.sae}};

        for (int i = 0; i < X86_MAX_OPERANDS && insn->operands[i].type != ZYDIS_OPERAND_TYPE_UNUSED; i++) {
            add_operand(&request, &insn->operands[i]);
            if (i == 0 && has_mask)
                add_operand(&request, &(X86Operand){ZYDIS_OPERAND_TYPE_REGISTER, .reg = ZYDIS_REGISTER_K0});
        }
        length = x86_encode_request(&request, bytes);
    }
    return length;
}
