#include "decode/x86/decode.h"

#include <string.h>

/* With 32-bit addresses and REX.B, Zydis 4.0 takes the SIB byte that means "no base" for r13d with no displacement. */
static void mend_missing_base(X86Decoded *decoded)
{
    const ZydisDecodedInstruction *in = &decoded->in;

    if (!(in->attributes & ZYDIS_ATTRIB_HAS_SIB) || in->raw.modrm.mod != 0 || in->raw.sib.base != 5)
        return;
    for (unsigned i = 0; i < in->operand_count_visible; i++) {
        ZydisDecodedOperand *op = &decoded->operands[i];

        if (op->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            op->mem.base = ZYDIS_REGISTER_NONE;
            op->mem.disp.has_displacement = true;
            op->mem.disp.value = in->raw.disp.value;
        }
    }
}

/* Outside 64-bit mode vcvtsi2sd and vcvtusi2sd ignore both W and any rounding. Zydis 4.0 refuses the two together. */
static X86DecodeResult decode_refused(const uint8_t *bytes, size_t size, unsigned bits, unsigned without,
                                      X86Decoded *decoded)
{
    enum { PREFIX_F2 = 3, W = 0x80 };
    const ZydisDecodedInstruction *in = &decoded->in;
    uint8_t without_w[ZYDIS_MAX_INSTRUCTION_LENGTH];

    if (bits == 64 || in->encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX || !in->raw.evex.W || in->raw.evex.mmm != 1 ||
        in->raw.evex.pp != PREFIX_F2 || (in->opcode != 0x2a && in->opcode != 0x7b))
        return X86_UNDEFINED;
    size = size < sizeof without_w ? size : sizeof without_w;
    memcpy(without_w, bytes, size);
    without_w[in->raw.evex.offset + 2] &= ~W;
    return x86_decode(without_w, size, bits, without, decoded);
}

X86DecodeResult x86_decode(const uint8_t *bytes, size_t size, unsigned bits, unsigned without, X86Decoded *decoded)
{
    /* With MPX and CLDEMOTE off, their instructions are the hints that they are on a processor without them. */
    ZydisDecoder decoder = {
        .machine_mode = bits == 64 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
        .stack_width = bits == 64 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32,
        .decoder_mode = {[ZYDIS_DECODER_MODE_LZCNT] = !(without & X86_WITHOUT_LZCNT),
                         [ZYDIS_DECODER_MODE_TZCNT] = !(without & X86_WITHOUT_TZCNT),
                         [ZYDIS_DECODER_MODE_CET] = true},
    };
    ZydisDecoderContext context;

    switch (ZydisDecoderDecodeInstruction(&decoder, &context, bytes, size, &decoded->in)) {
    case ZYAN_STATUS_SUCCESS: break;
    case ZYDIS_STATUS_NO_MORE_DATA: return X86_TRUNCATED;
    case ZYDIS_STATUS_INSTRUCTION_TOO_LONG: return X86_TOO_LONG;
    default: return decode_refused(bytes, size, bits, without, decoded);
    }
    /* Zydis reads an EVEX prefix whose fixed bit is clear as Knights Corner's, which no x86-64 processor has. */
    if (decoded->in.encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX)
        return X86_UNDEFINED;

    uint8_t count = decoded->in.operand_count_visible;
    if (count && !ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &context, &decoded->in, decoded->operands, count)))
        return X86_UNDEFINED;
    mend_missing_base(decoded);
    return X86_DECODED;
}

bool x86_target(const X86Decoded *decoded, uint64_t pc, uint64_t *target)
{
    for (unsigned i = 0; decoded->in.attributes & ZYDIS_ATTRIB_IS_RELATIVE && i < decoded->in.operand_count_visible;
         i++)
        if (ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&decoded->in, &decoded->operands[i], pc, target)))
            return true;
    return false;
}

ZydisRegister x86_segment_override(const ZydisDecodedInstruction *in)
{
    static const ZydisInstructionAttributes prefixes[] = {ZYDIS_ATTRIB_HAS_SEGMENT_ES, ZYDIS_ATTRIB_HAS_SEGMENT_CS,
                                                          ZYDIS_ATTRIB_HAS_SEGMENT_SS, ZYDIS_ATTRIB_HAS_SEGMENT_DS,
                                                          ZYDIS_ATTRIB_HAS_SEGMENT_FS, ZYDIS_ATTRIB_HAS_SEGMENT_GS};

    for (ZydisRegister segment = ZYDIS_REGISTER_ES; segment <= ZYDIS_REGISTER_GS; segment++)
        if (in->attributes & prefixes[segment - ZYDIS_REGISTER_ES])
            return segment;
    return ZYDIS_REGISTER_NONE;
}
