/* The code comes first. On the next page follow the data, the common symbols and the global offset table. */
#include "verify/object.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "decode/basics.h"
#include "system/image.h"
#include "verify/relocations.h"

typedef struct {
    const char *name;
    GElf_Sym elf;
    uint64_t address, slot; /* the slot is 0 until a relocation needs it */
    bool is_undefined;
} LinkedSymbol;

typedef struct {
    Program *program;
    Elf *elf;
    unsigned machine, word_size;
    size_t section_count, symbol_count;
    uint64_t *addresses; /* of each section; 0 for one that is not loaded */
    LinkedSymbol *symbols;
    uint64_t end, got, next_slot;
    uint64_t entry_size;
    char *error;
} Linker;

static bool damaged(const Linker *linker)
{
    return fail_with(linker->error, "is a damaged object");
}

/* Sizes saturate, and the total is checked once. */
static uint64_t reserve(Linker *linker, uint64_t size, uint64_t alignment)
{
    alignment = alignment > TC_SNIPPET_ADDRESS ? TC_SNIPPET_ADDRESS : alignment ?: 1;

    uint64_t address = (linker->end + alignment - 1) / alignment * alignment;

    linker->end = address + (size > TC_SNIPPET_LIMIT ? TC_SNIPPET_LIMIT + 1 : size);
    return address;
}

static GElf_Shdr section_header(const Linker *linker, size_t index)
{
    GElf_Shdr header = {0};

    gelf_getshdr(elf_getscn(linker->elf, index), &header);
    return header;
}

static void place_sections(Linker *linker, uint64_t flags)
{
    for (size_t i = 1; i < linker->section_count; i++) {
        GElf_Shdr header = section_header(linker, i);

        if ((header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR | SHF_TLS)) == flags)
            linker->addresses[i] = reserve(linker, header.sh_size, header.sh_size ? header.sh_addralign : 1);
    }
}

static void place_symbol(Linker *linker, LinkedSymbol *symbol, uint64_t *next_undefined)
{
    const GElf_Sym *elf = &symbol->elf;

    if (elf->st_shndx == SHN_COMMON) {
        symbol->address = reserve(linker, elf->st_size, elf->st_value);
    } else if (elf->st_shndx == SHN_ABS) {
        symbol->address = elf->st_value;
        return;
    } else if (elf->st_shndx < linker->section_count && linker->addresses[elf->st_shndx]) {
        symbol->address = linker->addresses[elf->st_shndx] + elf->st_value;
    } else if (strcmp(symbol->name, "_GLOBAL_OFFSET_TABLE_") == 0) {
        symbol->address = linker->got;
    } else if (elf->st_shndx == SHN_UNDEF && *symbol->name && GELF_ST_BIND(elf->st_info) != STB_WEAK) {
        symbol->is_undefined = true;
        symbol->address = *next_undefined;
        *next_undefined += UNDEFINED_SYMBOL_SIZE;
    }
    if (*symbol->name && symbol->address)
        program_add_symbol(linker->program, symbol->name, symbol->address);
}

static void place_symbols(Linker *linker)
{
    size_t table = 1;
    uint64_t next_undefined = UNDEFINED_SYMBOLS;
    GElf_Sym symbol;

    while (table < linker->section_count && section_header(linker, table).sh_type != SHT_SYMTAB)
        table++;

    Elf_Data *data = elf_getdata(elf_getscn(linker->elf, table), NULL);

    while (data && gelf_getsym(data, (int)linker->symbol_count, &symbol))
        *APPEND(linker->symbols, linker->symbol_count) =
            (LinkedSymbol){.name = elf_strptr(linker->elf, section_header(linker, table).sh_link, symbol.st_name) ?: "",
                           .elf = symbol};
    linker->got = linker->next_slot = reserve(linker, linker->symbol_count * linker->word_size, linker->word_size);
    for (size_t i = 0; i < linker->symbol_count; i++)
        place_symbol(linker, &linker->symbols[i], &next_undefined);
}

static uint8_t *bytes_at(const Linker *linker, uint64_t address)
{
    return linker->program->bytes + (address - TC_SNIPPET_ADDRESS);
}

static bool load_sections(Linker *linker)
{
    Program *program = linker->program;

    program->size = linker->end - TC_SNIPPET_ADDRESS;
    if (program->size > TC_SNIPPET_LIMIT)
        return fail_with(linker->error, "needs more than the limit of %d MiB", TC_SNIPPET_LIMIT >> 20);
    program->bytes = surely(calloc(program->size + 1, 1));
    for (size_t i = 1; i < linker->section_count; i++) {
        GElf_Shdr header = section_header(linker, i);

        if (!linker->addresses[i] || header.sh_type == SHT_NOBITS || !header.sh_size)
            continue;

        Elf_Data *data = elf_rawdata(elf_getscn(linker->elf, i), NULL);

        if (!data || !data->d_buf || data->d_size != header.sh_size)
            return damaged(linker);
        memcpy(bytes_at(linker, linker->addresses[i]), data->d_buf, data->d_size);
    }
    return true;
}

/* How likely a symbol is to be the function that the user means; 0 if it is none. */
static unsigned rank_of(const Linker *linker, const LinkedSymbol *symbol)
{
    bool is_global = GELF_ST_BIND(symbol->elf.st_info) != STB_LOCAL;

    if (GELF_ST_TYPE(symbol->elf.st_info) != STT_FUNC ||
        symbol->address - TC_SNIPPET_ADDRESS >= linker->program->code_size)
        return 0;
    return is_global && GELF_ST_VISIBILITY(symbol->elf.st_other) != STV_HIDDEN ? 2 : 1;
}

static bool choose_function(Linker *linker, const char *name)
{
    const LinkedSymbol *best = NULL, *rival = NULL;
    unsigned best_rank = 0;

    for (size_t i = 0; i < linker->symbol_count; i++) {
        const LinkedSymbol *symbol = &linker->symbols[i];
        unsigned rank = name ? strcmp(name, symbol->name) == 0 : rank_of(linker, symbol);

        if (rank > best_rank) {
            best = symbol;
            best_rank = rank;
            rival = NULL;
        } else if (best && rank == best_rank && symbol->address != best->address && !name) {
            rival = rival ?: symbol;
        }
    }
    if (rival)
        return fail_with(linker->error, "has several functions, such as '%s' and '%s'; name one with --function",
                         best->name, rival->name);
    linker->program->entry = TC_SNIPPET_ADDRESS;
    linker->program->is_object = true;
    linker->entry_size = best ? best->elf.st_size : linker->program->code_size;
    return !(best || name) || program_enter_at(linker->program, best ? best->name : name, linker->error);
}

static uint64_t slot_of(Linker *linker, LinkedSymbol *symbol)
{
    unsigned size = linker->word_size;

    if (!symbol->slot) {
        symbol->slot = linker->next_slot;
        linker->next_slot += size;
        number_to_bytes(bytes_at(linker, symbol->slot), size, tc_is_big_endian(linker->program->arch), symbol->address);
    }
    return symbol->slot;
}

/* Other functions than the chosen one may use undefined symbols, as long as they do not run into them. */
static bool relocate(Linker *linker, const GElf_Rela *entry, bool has_addend, size_t section)
{
    uint32_t type = GELF_R_TYPE(entry->r_info); /* SPARC keeps an offset above the low byte */
    const Relocation *relocation = relocation_find(linker->machine, type & 0xff);
    uint64_t size = section_header(linker, section).sh_size, place = linker->addresses[section] + entry->r_offset;

    if (type == 0)
        return true;
    if (GELF_R_SYM(entry->r_info) >= linker->symbol_count || entry->r_offset >= size)
        return damaged(linker);

    LinkedSymbol *symbol = &linker->symbols[GELF_R_SYM(entry->r_info)];

    if (GELF_ST_TYPE(symbol->elf.st_info) == STT_TLS)
        return fail_with(linker->error, "uses the thread-local '%s', and a snippet has no thread", symbol->name);
    if (!relocation)
        return fail_with(linker->error, "has a relocation of type %u, which Tercet lacks", type & 0xff);
    if (size - entry->r_offset < relocation_size(relocation))
        return damaged(linker);
    if (symbol->is_undefined && place - linker->program->entry < linker->entry_size)
        return fail_with(linker->error, UNDEFINED_SYMBOL_MESSAGE, symbol->name);

    uint8_t *field = bytes_at(linker, place);
    RelocationTerms terms = {.symbol = symbol->address,
                             .place = place,
                             .got = linker->got,
                             .slot = relocation_needs_slot(relocation) ? slot_of(linker, symbol) : 0,
                             .addend = has_addend ? entry->r_addend : relocation_addend(relocation, field),
                             .offset = (int32_t)type >> 8,
                             .big_endian = tc_is_big_endian(linker->program->arch)};

    /* With no base register, the i386's load needs the slot's whole address. */
    if (linker->machine == EM_386 && type == R_386_GOT32X && entry->r_offset && (field[-1] & 0xc7) == 0x05)
        terms.got = 0;
    if (relocation_apply(relocation, &terms, field) || symbol->is_undefined)
        return true;
    return fail_with(linker->error, "has a relocation at 0x%" PRIx64 " that cannot reach '%s'", place, symbol->name);
}

static bool relocate_sections(Linker *linker)
{
    for (size_t i = 1; i < linker->section_count; i++) {
        GElf_Shdr header = section_header(linker, i);
        bool has_addend = header.sh_type == SHT_RELA;
        GElf_Rela entry;

        if ((!has_addend && header.sh_type != SHT_REL) || header.sh_info >= linker->section_count ||
            !linker->addresses[header.sh_info])
            continue;

        Elf_Data *data = elf_getdata(elf_getscn(linker->elf, i), NULL);

        if (!data)
            return damaged(linker);
        for (int n = 0; image_read_relocation(data, n, &entry); n++)
            if (!relocate(linker, &entry, has_addend, header.sh_info))
                return false;
    }
    return true;
}

static bool link_image(Program *program, const Image *image, const char *function, char error[CASE_ERROR_SIZE])
{
    Linker linker = {.program = program,
                     .elf = image->elf,
                     .machine = image->header.e_machine,
                     .word_size = tc_address_bits(program->arch) / 8,
                     .end = TC_SNIPPET_ADDRESS,
                     .error = error};

    if (elf_getshdrnum(image->elf, &linker.section_count) != 0 || !linker.section_count)
        return damaged(&linker);
    linker.addresses = surely(calloc(linker.section_count, sizeof *linker.addresses));
    place_sections(&linker, SHF_ALLOC | SHF_EXECINSTR);
    program->code_size = reserve(&linker, 0, 1) - TC_SNIPPET_ADDRESS;
    reserve(&linker, 0, TC_PAGE_SIZE);
    place_sections(&linker, SHF_ALLOC);
    place_symbols(&linker);

    bool done = load_sections(&linker) && choose_function(&linker, function) && relocate_sections(&linker);

    free(linker.symbols);
    free(linker.addresses);
    return done;
}

bool object_link(Program *program, const char *path, const char *function, char error[CASE_ERROR_SIZE])
{
    Image *image = image_open(path, error);
    bool done = false;

    if (!image)
        return false;
    if (!image->arch)
        fail_with(error, "is not for SPARC, x86 or R600");
    else if (image->header.e_type != ET_REL)
        fail_with(error, "is already linked; compile with -c, or use 'tercet run'");
    else
        done = program_adopt_arch(program, image->arch, error) && link_image(program, image, function, error);
    image_close(image);
    return done;
}
