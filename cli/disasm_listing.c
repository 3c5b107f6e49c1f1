#include "cli/disasm_listing.h"

#include "decode/sparc/sparc.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What the linker will put into a word of an object file. */
typedef struct {
    const char *symbol;
    int64_t addend;
} Relocation;

typedef struct {
    const uint8_t *bytes;
    size_t size;
    uint64_t address;
    uint32_t features;
    const Image *symbols;
    const Relocation *relocations; /* one for each word, or NULL */
} Code;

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

static void print_reference(const char *before, const char *name, int64_t offset, const char *after)
{
    fputs(before, stdout);
    print_name(name);
    if (offset)
        printf("%c%#" PRIx64, offset < 0 ? '-' : '+', offset < 0 ? -(uint64_t)offset : (uint64_t)offset);
    fputs(after, stdout);
}

static void print_instruction(const Code *code, size_t offset)
{
    const uint8_t *bytes = code->bytes + offset;
    uint64_t pc = code->address + offset;
    uint32_t word;
    uint64_t target;
    char text[SPARC_TEXT_SIZE];

    memcpy(&word, bytes, sizeof word);
    word = be32toh(word);
    SparcInsn insn = sparc_decode(word, code->features);
    sparc_print(&insn, pc, code->features, text);
    printf("%8" PRIx64 ":\t%08" PRIx32 "\t%s", pc, word, text);

    const Relocation *relocation = code->relocations ? &code->relocations[offset / WORD_SIZE] : NULL;
    if (relocation && relocation->symbol) {
        print_reference("\t! refers to ", relocation->symbol, relocation->addend, "");
    } else if (sparc_target(&insn, pc, code->features, &target)) {
        const ImageSymbol *symbol = image_symbol_at(code->symbols, target);
        if (symbol)
            print_reference(" <", symbol->name, (int64_t)(target - symbol->address), ">");
    }

    uint32_t reserved = insn.op == SPARC_INVALID ? 0 : word ^ sparc_encode(&insn);
    if (reserved)
        printf("\t! reserved bits %#" PRIx32, reserved);
    putchar_unlocked('\n');
}

static void list_code(const Code *code)
{
    size_t offset = 0;

    for (; code->size - offset >= WORD_SIZE; offset += WORD_SIZE) {
        const ImageSymbol *label = image_symbol_at(code->symbols, code->address + offset);

        if (label && label->address == code->address + offset)
            print_reference("\n", label->name, 0, ":\n");
        print_instruction(code, offset);
    }
    for (; offset < code->size; offset++)
        printf("%8" PRIx64 ":\t%02x      \t.byte %#x\n", code->address + offset, code->bytes[offset],
               code->bytes[offset]);
}

void list_bytes(const uint8_t *bytes, size_t size, uint64_t address, uint32_t features)
{
    const Image no_symbols = {0};

    list_code(&(Code){.bytes = bytes, .size = size, .address = address, .features = features, .symbols = &no_symbols});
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
static Relocation *read_relocations(Elf *elf, Elf_Scn *table, size_t words)
{
    GElf_Shdr header;
    GElf_Shdr symbols_header;
    GElf_Rela entry;
    GElf_Sym symbol;

    if (!gelf_getshdr(table, &header) || !gelf_getshdr(elf_getscn(elf, header.sh_link), &symbols_header))
        return NULL;

    Elf_Data *entries = elf_getdata(table, NULL);
    Elf_Data *symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
    Relocation *relocations = calloc(words + 1, sizeof *relocations);
    for (int i = 0; relocations && gelf_getrela(entries, i, &entry); i++) {
        if (entry.r_offset / WORD_SIZE >= words || !gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol))
            continue;
        const char *name = GELF_ST_TYPE(symbol.st_info) == STT_SECTION
                               ? section_name(elf, symbol.st_shndx)
                               : elf_strptr(elf, symbols_header.sh_link, symbol.st_name);
        relocations[entry.r_offset / WORD_SIZE] = (Relocation){name, entry.r_addend};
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

    if (a->section != b->section)
        return a->section - b->section;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return a->rank - b->rank;
}

static void index_object(Image *image, ObjectSection *sections, size_t count)
{
    GElf_Shdr header;

    for (Elf_Scn *table = elf_nextscn(image->elf, NULL); table; table = elf_nextscn(image->elf, table))
        if (gelf_getshdr(table, &header) && header.sh_type == SHT_RELA && header.sh_info < count)
            sections[header.sh_info].relocations = table;
    if (image->symbols)
        qsort(image->symbols, image->symbol_count, sizeof *image->symbols, compare_sections_first);
    for (size_t i = 0; image->symbols && i < image->symbol_count; i++) {
        size_t index = image->symbols[i].section;

        if (index < count && sections[index].symbol_count++ == 0)
            sections[index].first_symbol = i;
    }
}

static const char *list_section(const Image *image, size_t index, const ObjectSection *own, uint32_t features)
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

    Relocation *relocations = read_relocations(image->elf, own->relocations, data->d_size / WORD_SIZE);
    print_reference("\nsection ", section_name(image->elf, index), 0, "\n");
    list_code(&(Code){data->d_buf, data->d_size, header.sh_addr, features, &symbols, relocations});
    free(relocations);
    return NULL;
}

static const char *list_sections(Image *image, size_t count, uint32_t features)
{
    ObjectSection *sections = calloc(count, sizeof *sections);
    const char *fault = NULL;

    if (!sections)
        return strerror(ENOMEM);
    image_read_symbols(image);
    if (image->header.e_type == ET_REL)
        index_object(image, sections, count);
    for (size_t i = 1; i < count && !fault; i++)
        fault = list_section(image, i, &sections[i], features);
    free(sections);
    return fault;
}

static const char *list_segments(const Image *image, uint32_t features)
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
        list_bytes(data->d_buf, data->d_size, segment->p_vaddr, features);
    }
    return NULL;
}

const char *list_image(Image *image, uint32_t features)
{
    size_t count;

    if (elf_getshdrnum(image->elf, &count) == 0 && count > 0)
        return list_sections(image, count, features);
    if (image->header.e_shoff)
        return "truncated ELF file: it ends before its section headers do";
    return list_segments(image, features);
}
