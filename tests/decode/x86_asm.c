/* x86 text, as it is printed, assembles to the same instruction. */
#include "decode/asm/asm.h"
#include "decode/x86/decode.h"
#include "system/image.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PC = 0x4000 };

/* With the operands that the text hides, and by a decoder of its own. */
typedef struct {
    ZydisDecodedInstruction in;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Whole;

static Whole decode_whole(const uint8_t *bytes, size_t size, unsigned bits)
{
    ZydisDecoder decoder;
    Whole whole;

    ZydisDecoderInit(&decoder, bits == 64 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
                     bits == 64 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MPX, false);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_CLDEMOTE, false);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &whole.in, whole.operands)))
        cr_assert_fail("Zydis cannot decode the bytes");
    return whole;
}

/* What the text cannot vouch for: the sizes, registers and segments of the hidden operands. */
static bool have_same_hidden_operands(const Whole *a, const Whole *b)
{
    const ZydisDecodedOperand *x = a->operands + a->in.operand_count_visible;
    const ZydisDecodedOperand *y = b->operands + b->in.operand_count_visible;
    int count = a->in.operand_count - a->in.operand_count_visible;

    for (int i = 0; i < count && i < b->in.operand_count - b->in.operand_count_visible; i++) {
        if (x[i].type != y[i].type || x[i].size != y[i].size)
            return false;
        if (x[i].type == ZYDIS_OPERAND_TYPE_REGISTER && x[i].reg.value != y[i].reg.value)
            return false;
        if (x[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            (x[i].mem.base != y[i].mem.base || x[i].mem.segment != y[i].mem.segment))
            return false;
    }
    return true;
}

/* Without the comment, and without a segment that the address has anyway. */
static void print_bare(X86Decoded decoded, char text[X86_TEXT_SIZE])
{
    for (int i = 0; i < decoded.in.operand_count_visible; i++) {
        const ZydisDecodedOperand *op = &decoded.operands[i];

        if (op->type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;

        ZydisRegister base = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, op->mem.base);
        if (op->mem.segment ==
            (base == ZYDIS_REGISTER_RSP || base == ZYDIS_REGISTER_RBP ? ZYDIS_REGISTER_SS : ZYDIS_REGISTER_DS))
            decoded.in.attributes &= ~ZYDIS_ATTRIB_HAS_SEGMENT;
    }
    x86_print(&decoded, PC, text);
    if (strstr(text, "  #"))
        *strstr(text, "  #") = '\0';
}

static void expect_survives(const Arch *arch, const uint8_t *bytes, const X86Decoded *decoded)
{
    char text[X86_TEXT_SIZE], before[X86_TEXT_SIZE], after[X86_TEXT_SIZE];
    TcAssembly assembly;
    X86Decoded again;

    x86_print(decoded, PC, text);
    if (!asm_assemble(arch, text, strlen(text), PC, &assembly)) {
        cr_expect_fail("%s: '%s': %s", arch->name, text, assembly.errors->message);
    } else if (x86_decode(assembly.bytes, assembly.size, arch->variant, 0, &again) != X86_DECODED ||
               again.in.length != assembly.size) {
        cr_expect_fail("%s: '%s' is not one instruction", arch->name, text);
    } else {
        Whole old = decode_whole(bytes, decoded->in.length, arch->variant);
        Whole new = decode_whole(assembly.bytes, assembly.size, arch->variant);

        print_bare(*decoded, before);
        print_bare(again, after);
        if (strcmp(before, after) != 0 || !have_same_hidden_operands(&old, &new))
            cr_expect_fail("%s: '%s' became '%s'", arch->name, before, after);
    }
    asm_free(&assembly);
}

static size_t expect_code_survives(const Arch *arch, const uint8_t *bytes, size_t size)
{
    size_t count = 0;
    X86Decoded decoded;

    for (size_t offset = 0; offset < size; offset += decoded.in.length, count++) {
        if (x86_decode(bytes + offset, size - offset, arch->variant, 0, &decoded) == X86_DECODED)
            expect_survives(arch, bytes + offset, &decoded);
        else
            decoded.in.length = 1;
    }
    return count;
}

static void expect_library_survives(const char *path)
{
    char error[IMAGE_ERROR_SIZE];
    Image *image = image_open(path, error);
    size_t count = 0;
    GElf_Shdr header;

    cr_assert_not_null(image, "%s: %s", path, error);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
            count += expect_code_survives(arch_named(image->arch), elf_rawdata(section, NULL)->d_buf, header.sh_size);
    cr_expect_gt(count, 10000);
    image_close(image);
}

Test(x86_asm, all_of_32_bit_glibc_survives)
{
    expect_library_survives("/usr/i686-linux-gnu/lib/libc.so.6");
    expect_library_survives("/usr/i686-linux-gnu/lib/libm.so.6");
    expect_library_survives("/usr/i686-linux-gnu/lib/ld-linux.so.2");
}

#ifdef __x86_64__
Test(x86_asm, all_of_64_bit_glibc_survives)
{
    expect_library_survives("/lib/x86_64-linux-gnu/libc.so.6");
    expect_library_survives("/lib/x86_64-linux-gnu/libm.so.6");
    expect_library_survives("/lib/x86_64-linux-gnu/libmvec.so.1");
    expect_library_survives("/lib64/ld-linux-x86-64.so.2");
}
#endif

/* Plain random bytes would seldom reach the later opcode maps. */
static void random_instruction(uint8_t bytes[X86_MAX_LENGTH], unsigned bits)
{
    static const char prefixes[] = "\x66\x66\x67\xf0\xf2\xf3\x26\x2e\x36\x3e\x64\x65";
    static const char escapes[][3] = {"",     "",     "\x0f", "\x0f", "\x0f\x38", "\x0f\x3a",
                                      "\xc4", "\xc5", "\x62", "\x62", "\x62",     "\x8f"};
    const char *escape = escapes[lrand48() % (sizeof escapes / sizeof *escapes)];
    int length = 0;

    for (int i = 0; i < X86_MAX_LENGTH; i++)
        bytes[i] = i > 5 && lrand48() % 3 == 0 ? -(lrand48() % 2) : lrand48();
    while (length < 3 && lrand48() % 3 == 0)
        bytes[length++] = prefixes[lrand48() % (sizeof prefixes - 1)];
    if (bits == 64 && (*escape == 0 || *escape == 0x0f) && lrand48() % 2)
        bytes[length++] = 0x40 + lrand48() % 16;

    uint8_t *rest = mempcpy(bytes + length, escape, strlen(escape));
    if (*escape == '\xc4' || *escape == '\x62' || *escape == '\x8f') {
        rest[0] = (rest[0] & 0xf0 & ~(*escape == '\x62' ? 0 : 0x10)) |
                  (*escape == '\x8f' ? 8 + lrand48() % 3 : 1 + lrand48() % (*escape == '\x62' ? 6 : 3));
        rest[1] |= (lrand48() % 2 ? 0x78 : 0) | (*escape == '\x62' ? 4 : 0);
    }
}

/* The cases that docs/asm.md lists. */
static bool is_exempt(const X86Decoded *decoded)
{
    const ZydisDecodedInstruction *in = &decoded->in;
    bool is_short = in->raw.imm[0].is_relative && in->raw.imm[0].size == 8;

    return in->meta.isa_ext == ZYDIS_ISA_EXT_KNC || in->meta.isa_ext == ZYDIS_ISA_EXT_KNCV ||
           in->meta.isa_ext == ZYDIS_ISA_EXT_PADLOCK ||
           (in->mnemonic == ZYDIS_MNEMONIC_MOV && (in->attributes & ZYDIS_ATTRIB_HAS_XRELEASE) &&
            in->raw.modrm.reg == 0) ||
           (is_short && in->raw.imm[0].value.s + in->length - 2 > INT8_MAX) ||
           (in->mnemonic == ZYDIS_MNEMONIC_XCHG && in->opcode == 0x87 && in->raw.modrm.mod == 3 &&
            in->raw.modrm.reg == 0 && in->raw.modrm.rm == 0);
}

Test(x86_asm, random_instructions_survive)
{
    srand48(1);
    for (int i = 0; i < 400000; i++) {
        const Arch *arch = arch_named(i % 2 ? "i386" : "x86_64");
        uint8_t bytes[X86_MAX_LENGTH];
        X86Decoded decoded;

        random_instruction(bytes, arch->variant);
        if (x86_decode(bytes, sizeof bytes, arch->variant, 0, &decoded) == X86_DECODED && !is_exempt(&decoded))
            expect_survives(arch, bytes, &decoded);
    }
}
