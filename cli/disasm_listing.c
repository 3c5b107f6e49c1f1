#include "cli/disasm_code.h"

#include "decode/basics.h"
#include "decode/hex.h"
#include "decode/sparc/sparc.h"
#include "decode/x86/decode.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Relocations are this far apart at least. */
static size_t field_unit(const Arch *arch)
{
    return arch->family == ARCH_X86 ? 1 : 4;
}

/* A name from a file must not steer the terminal. */
static void print_name(const char *name)
{
    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        if (isprint(*c))
            putchar_unlocked(*c);
        else
            printf("\\x%02x", *c);
    }
}

void print_reference(const char *before, const char *name, int64_t offset, const char *after)
{
    fputs(before, stdout);
    print_name(name);
    if (offset)
        printf("%c%#" PRIx64, offset < 0 ? '-' : '+', offset < 0 ? -(uint64_t)offset : (uint64_t)offset);
    fputs(after, stdout);
}

void print_relocations(const Code *code, size_t offset, size_t length, const char *before)
{
    for (size_t i = offset / field_unit(code->arch);
         code->relocations && i < (offset + length) / field_unit(code->arch); i++)
        if (code->relocations[i].symbol)
            print_reference(before, code->relocations[i].symbol, code->relocations[i].addend, "");
}

static void print_target(const Code *code, uint64_t target)
{
    const ImageSymbol *symbol = image_symbol_at(code->symbols, target);

    if (symbol)
        print_reference(" <", symbol->name, (int64_t)(target - symbol->address), ">");
}

static bool is_relocated(const Code *code, size_t offset)
{
    return code->relocations && code->relocations[offset / field_unit(code->arch)].symbol;
}

/* These print the line of one instruction and return its length, or return 0 if it is cut short. */
static size_t print_sparc(const Code *code, size_t offset)
{
    uint32_t features = code->arch->variant;
    uint64_t pc = code->address + offset, target;
    char text[SPARC_TEXT_SIZE];

    if (code->size - offset < sizeof(uint32_t))
        return 0;

    const uint32_t word = (uint32_t)number_from_bytes(code->bytes + offset, sizeof word, true);
    SparcInsn insn = sparc_decode(word, features);
    sparc_print(&insn, pc, features, text);
    printf("%8" PRIx64 ":\t%08" PRIx32 "\t%s", pc, word, text);
    if (!is_relocated(code, offset) && sparc_target(&insn, pc, features, &target))
        print_target(code, target);
    print_relocations(code, offset, sizeof word, "\t! refers to ");

    uint32_t reserved = insn.op == SPARC_INVALID ? 0 : word ^ sparc_encode(&insn);
    if (reserved)
        printf("\t! reserved bits %#" PRIx32, reserved);
    putchar_unlocked('\n');
    return sizeof word;
}

static void print_bytes(const Code *code, size_t offset, size_t length)
{
    char hex[2 * X86_MAX_LENGTH + 1] = "";

    hex_write(hex, code->bytes + offset, length);
    printf("%8" PRIx64 ":\t%-*s\t", code->address + offset, code->arch->family == ARCH_X86 ? 20 : 8, hex);
}

/* An instruction does not run on into a symbol, so data between functions cannot hide the start of the next. */
static size_t print_x86(const Code *code, size_t offset)
{
    uint64_t pc = code->address + offset, target;
    X86Decoded decoded;
    char text[X86_TEXT_SIZE];
    X86DecodeResult result = x86_decode(code->bytes + offset, code->size - offset, code->arch->variant, 0, &decoded);

    if (result == X86_TRUNCATED)
        return 0;
    if (result != X86_DECODED) {
        print_bytes(code, offset, 1);
        puts("unknown");
        return 1;
    }

    size_t length = decoded.in.length;
    const ImageSymbol *last = image_symbol_at(code->symbols, pc + length - 1);
    if (last && last->address > pc)
        return 0;
    x86_print(&decoded, pc, text);
    print_bytes(code, offset, length);
    fputs(text, stdout);

    size_t field = offset + (decoded.in.raw.disp.size ? decoded.in.raw.disp.offset : decoded.in.raw.imm[0].offset);
    if (!is_relocated(code, field) && x86_target(&decoded, pc, &target))
        print_target(code, target);
    print_relocations(code, offset, length, "\t# refers to ");
    putchar_unlocked('\n');
    return length;
}

/* Lists the instructions that start before `end`, and returns where the last one ends. */
static size_t list_code(const Code *code, size_t end)
{
    size_t offset = 0;

    while (offset < end) {
        const ImageSymbol *label = image_symbol_at(code->symbols, code->address + offset);

        if (label && label->address == code->address + offset)
            print_reference("\n", label->name, 0, ":\n");

        size_t length = (code->arch->family == ARCH_X86 ? print_x86 : print_sparc)(code, offset);
        if (!length) {
            print_bytes(code, offset, length = 1);
            printf(".byte %#x\n", code->bytes[offset]);
        }
        offset += length;
    }
    return offset;
}

size_t list_bytes(const uint8_t *bytes, size_t size, uint64_t address, const Arch *arch, bool more)
{
    const Image no_symbols = {0};

    return list_code(&(Code){bytes, size, address, arch, &no_symbols, NULL}, more ? size - X86_MAX_LENGTH : size);
}

static const char *section_name(Elf *elf, size_t index)
{
    GElf_Shdr header;
    size_t names;
    const char *name = NULL;

    if (elf_getshdrstrndx(elf, &names) == 0 && gelf_getshdr(elf_getscn(elf, index), &header))
        name = elf_strptr(elf, names, header.sh_name);
    return name ? name : "?";
}

/* Gives NULL for a section that has none. */
static Relocation *read_relocations(Elf *elf, Elf_Scn *table, size_t size, size_t unit)
{
    GElf_Shdr header;
    GElf_Shdr symbols_header;
    GElf_Rela entry;
    GElf_Sym symbol;

    if (!gelf_getshdr(table, &header) || !gelf_getshdr(elf_getscn(elf, header.sh_link), &symbols_header))
        return NULL;

    Elf_Data *entries = elf_getdata(table, NULL);
    Elf_Data *symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
    Relocation *relocations = calloc(size / unit + 1, sizeof *relocations);
    for (int i = 0; relocations && image_read_relocation(entries, i, &entry); i++) {
        if (entry.r_offset >= size || !gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol))
            continue;
        const char *name = GELF_ST_TYPE(symbol.st_info) == STT_SECTION
                               ? section_name(elf, symbol.st_shndx)
                               : elf_strptr(elf, symbols_header.sh_link, symbol.st_name);
        relocations[entry.r_offset / unit] = (Relocation){name, entry.r_addend};
    }
    return relocations;
}

/* In an object file each section starts at 0, so each has its own symbols and relocations. */
typedef struct {
    Elf_Scn *relocations;
    size_t first_symbol, symbol_count;
} ObjectSection;

static int compare_sections_first(const void *left, const void *right)
{
    const ImageSymbol *a = left;
    const ImageSymbol *b = right;

    return three_way(a->section, b->section) ?: three_way(a->address, b->address) ?: three_way(a->rank, b->rank);
}

static void index_object(Image *image, ObjectSection *sections, size_t count)
{
    GElf_Shdr header;

    for (Elf_Scn *table = elf_nextscn(image->elf, NULL); table; table = elf_nextscn(image->elf, table))
        if (gelf_getshdr(table, &header) && (header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
            header.sh_info < count)
            sections[header.sh_info].relocations = table;
    if (image->symbols)
        qsort(image->symbols, image->symbol_count, sizeof *image->symbols, compare_sections_first);
    for (size_t i = 0; image->symbols && i < image->symbol_count; i++) {
        size_t index = image->symbols[i].section;

        if (index < count && sections[index].symbol_count++ == 0)
            sections[index].first_symbol = i;
    }
}

static const char *list_section(const Image *image, size_t index, const ObjectSection *own, const Arch *arch)
{
    Elf_Scn *section = elf_getscn(image->elf, index);
    GElf_Shdr header;

    if (!gelf_getshdr(section, &header))
        return "inconsistent ELF file: its section headers cannot be read";
    if (!(header.sh_flags & SHF_EXECINSTR) || header.sh_type == SHT_NOBITS || header.sh_size == 0)
        return NULL;

    const Elf_Data *data = elf_rawdata(section, NULL);
    if (!data)
        return "truncated ELF file: it ends before one of its sections does";

    Image symbols = *image;
    if (image->header.e_type == ET_REL) {
        symbols.symbols += own->first_symbol;
        symbols.symbol_count = own->symbol_count;
    }

    Relocation *relocations = read_relocations(image->elf, own->relocations, data->d_size, field_unit(arch));
    print_reference(arch->family == ARCH_R600 ? "# section " : "\nsection ", section_name(image->elf, index), 0, "\n");

    const Code code = {data->d_buf, data->d_size, header.sh_addr, arch, &symbols, relocations};
    const char *fault = NULL;
    if (arch->family == ARCH_R600)
        fault = list_r600_section(&code);
    else
        list_code(&code, code.size);
    free(relocations);
    return fault;
}

static const char *list_sections(Image *image, size_t count, const Arch *arch)
{
    ObjectSection *sections = calloc(count, sizeof *sections);
    const char *fault = NULL;

    if (!sections)
        return strerror(ENOMEM);
    image_read_symbols(image);
    if (image->header.e_type == ET_REL)
        index_object(image, sections, count);
    for (size_t i = 1; i < count && !fault; i++)
        fault = list_section(image, i, &sections[i], arch);
    free(sections);
    return fault;
}

static const char *list_segments(const Image *image, const Arch *arch)
{
    for (int i = 0; i < image->header.e_phnum; i++) {
        const GElf_Phdr *segment = &image->segments[i];

        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) || segment->p_filesz == 0)
            continue;
        const Elf_Data *data =
            elf_getdata_rawchunk(image->elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_BYTE);
        if (!data)
            return elf_errmsg(-1);
        printf("\nsegment %d\n", i);
        list_bytes(data->d_buf, data->d_size, segment->p_vaddr, arch, false);
    }
    return NULL;
}

const char *list_image(Image *image, const Arch *arch)
{
    size_t count;

    if (elf_getshdrnum(image->elf, &count) == 0 && count > 0)
        return list_sections(image, count, arch);
    if (image->header.e_shoff)
        return "truncated ELF file: it ends before its section headers do";
    return arch->family == ARCH_R600 ? "it has no sections" : list_segments(image, arch);
}
