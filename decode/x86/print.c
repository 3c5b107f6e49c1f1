/* x86 instructions to text. */
#include "decode/basics.h"
#include "decode/x86/decode.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Whether an operand shows the size, or the address size or segment, that a prefix has chosen. */
typedef struct {
    bool word, memory, address_register;
} Shown;

static Shown shown_by_operands(const X86Decoded *decoded)
{
    Shown shown = {0};

    for (const ZydisDecodedOperand *op = decoded->operands; op < decoded->operands + decoded->in.operand_count_visible;
         op++) {
        if (op->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            shown.word |= op->size == 16;
            shown.memory = true;
            shown.address_register = op->mem.base || (op->mem.index && op->mem.type != ZYDIS_MEMOP_TYPE_VSIB);
        } else if (op->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            shown.word |= ZydisRegisterGetClass(op->reg.value) == ZYDIS_REGCLASS_GPR16;
        }
    }
    return shown;
}

static bool is_among(ZydisMnemonic mnemonic, const ZydisMnemonic *list)
{
    while (*list != ZYDIS_MNEMONIC_INVALID && *list != mnemonic)
        list++;
    return *list == mnemonic;
}

/* Whether the operand size changes what the instruction does, though its name does not say so. */
static bool hides_operand_size(const ZydisDecodedInstruction *in)
{
    static const ZydisMnemonic in_16_bits[] = {
        ZYDIS_MNEMONIC_PUSH,    ZYDIS_MNEMONIC_POP,    ZYDIS_MNEMONIC_PUSHF,   ZYDIS_MNEMONIC_POPF,
        ZYDIS_MNEMONIC_PUSHA,   ZYDIS_MNEMONIC_POPA,   ZYDIS_MNEMONIC_IRET,    ZYDIS_MNEMONIC_ENTER,
        ZYDIS_MNEMONIC_LEAVE,   ZYDIS_MNEMONIC_FLDENV, ZYDIS_MNEMONIC_FNSTENV, ZYDIS_MNEMONIC_FRSTOR,
        ZYDIS_MNEMONIC_FNSAVE,  ZYDIS_MNEMONIC_XBEGIN, ZYDIS_MNEMONIC_LGDT,    ZYDIS_MNEMONIC_LIDT,
        ZYDIS_MNEMONIC_INVALID,
    };
    static const ZydisMnemonic in_64_bits[] = {
        ZYDIS_MNEMONIC_SYSRET,     ZYDIS_MNEMONIC_SYSEXIT,    ZYDIS_MNEMONIC_PCMPESTRI, ZYDIS_MNEMONIC_PCMPESTRM,
        ZYDIS_MNEMONIC_VPCMPESTRI, ZYDIS_MNEMONIC_VPCMPESTRM, ZYDIS_MNEMONIC_INVALID,
    };

    if (in->operand_width == 64)
        return is_among(in->mnemonic, in_64_bits) ||
               (in->mnemonic == ZYDIS_MNEMONIC_RET && in->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR);
    return in->operand_width == 16 &&
           (is_among(in->mnemonic, in_16_bits) || in->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE);
}

/* Writes the prefixes that Zydis's text would lose, as objdump names them, and gives their end. */
static char *put_hidden_prefixes(char *out, const X86Decoded *decoded)
{
    const ZydisDecodedInstruction *in = &decoded->in;
    Shown shown = shown_by_operands(decoded);

    if (x86_segment_override(in) && !shown.memory)
        out = stpcpy(stpcpy(out, ZydisRegisterGetString(x86_segment_override(in))), " ");
    if ((in->attributes & ZYDIS_ATTRIB_HAS_ADDRESSSIZE) && !shown.address_register &&
        in->mnemonic != ZYDIS_MNEMONIC_JCXZ && in->mnemonic != ZYDIS_MNEMONIC_JECXZ)
        out = stpcpy(out, in->address_width == 16 ? "addr16 " : "addr32 ");
    if (!shown.word && hides_operand_size(in))
        out = stpcpy(out, in->operand_width == 16 ? "data16 " : "rex.w ");
    return in->meta.isa_set == ZYDIS_ISA_SET_AVX_VNNI ? stpcpy(out, "{vex} ") : out;
}

void x86_print(const X86Decoded *decoded, uint64_t pc, char text[X86_TEXT_SIZE])
{
    static const struct {
        ZydisFormatterProperty name;
        ZyanUPointer value;
    } style[] = {
        {ZYDIS_FORMATTER_PROP_FORCE_SIZE, true},
        {ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, true},
        {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
    };
    ZydisFormatter formatter;
    ZydisDecodedInstruction in = decoded->in;
    uint64_t target;
    char comment[X86_SHUFFLE_COMMENT_SIZE];

    /* Zydis gives a long nop the register that its ModRM byte happens to name. */
    if (in.mnemonic == ZYDIS_MNEMONIC_NOP && in.operand_count_visible == 2)
        in.operand_count_visible = 1;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    for (size_t i = 0; i < COUNT_OF(style); i++)
        ZydisFormatterSetProperty(&formatter, style[i].name, style[i].value);

    char *start = put_hidden_prefixes(text, decoded);
    *start = '\0';
    ZydisFormatterFormatInstruction(&formatter, &in, decoded->operands, in.operand_count_visible, start,
                                    text + X86_TEXT_SIZE - start, pc, NULL);
    if (x86_shuffle_comment(&decoded->in, decoded->operands, comment))
        snprintf(text + strlen(text), X86_TEXT_SIZE - strlen(text), "  # %s", comment);
    if (in.raw.disp.size && x86_target(decoded, pc, &target))
        snprintf(text + strlen(text), X86_TEXT_SIZE - strlen(text), "  # %#" PRIx64, target);
}
