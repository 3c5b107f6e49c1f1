#include "system/image.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "decode/basics.h"

static const struct {
    const char *name;
    uint16_t machine;
    uint8_t class, data;
} architectures[] = {
    {"sparc", EM_SPARC, ELFCLASS32, ELFDATA2MSB},     {"sparc32plus", EM_SPARC32PLUS, ELFCLASS32, ELFDATA2MSB},
    {"sparc64", EM_SPARCV9, ELFCLASS64, ELFDATA2MSB}, {"i386", EM_386, ELFCLASS32, ELFDATA2LSB},
    {"x86_64", EM_X86_64, ELFCLASS64, ELFDATA2LSB},
};

static const char *architecture_of(const GElf_Ehdr *header)
{
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (header->e_machine == architectures[i].machine && header->e_ident[EI_CLASS] == architectures[i].class &&
            header->e_ident[EI_DATA] == architectures[i].data)
            return architectures[i].name;
    return NULL;
}

static bool in_file(const Image *image, uint64_t offset, uint64_t size)
{
    return !size || (offset <= image->size && size <= image->size - offset);
}

/* These two return what is wrong with the file, or NULL. */
static const char *read_segments(Image *image)
{
    const GElf_Ehdr *header = &image->header;

    if (header->e_phnum && header->e_phentsize != gelf_fsize(image->elf, ELF_T_PHDR, 1, EV_CURRENT))
        return "inconsistent ELF file: its program headers have the wrong size";
    if (!in_file(image, header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize))
        return "truncated ELF file: it ends before its program headers do";
    image->segments = calloc(header->e_phnum + 1, sizeof *image->segments);
    if (!image->segments)
        return strerror(ENOMEM);
    for (int i = 0; i < header->e_phnum; i++) {
        GElf_Phdr *segment = &image->segments[i];

        if (!gelf_getphdr(image->elf, i, segment))
            return "inconsistent ELF file: its program headers cannot be read";
        if (segment->p_type != PT_LOAD && segment->p_type != PT_INTERP)
            continue;
        if (!in_file(image, segment->p_offset, segment->p_filesz))
            return "truncated ELF file: it ends before one of its segments does";
        if (segment->p_type == PT_LOAD && segment->p_filesz > segment->p_memsz)
            return "inconsistent ELF file: a segment is larger in the file than in memory";
    }
    return NULL;
}

static const char *read_headers(Image *image)
{
    char magic[SELFMAG];

    if (pread(image->file, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)
        return image->size ? "not an ELF file" : "not an ELF file: it is empty";
    elf_version(EV_CURRENT);
    image->elf = elf_begin(image->file, ELF_C_READ, NULL);
    if (!gelf_getehdr(image->elf, &image->header))
        return image->size < sizeof(Elf64_Ehdr) ? "truncated ELF file: it ends within its header"
                                                : "inconsistent ELF file: its header is not valid";
    image->arch = architecture_of(&image->header);
    return read_segments(image);
}

static Image *refuse(int code, const char *cause, char error[IMAGE_ERROR_SIZE])
{
    snprintf(error, IMAGE_ERROR_SIZE, "%s", cause ? cause : strerror(code));
    errno = code;
    return NULL;
}

Image *image_adopt(int file, char error[IMAGE_ERROR_SIZE])
{
    struct stat status;

    if (fstat(file, &status) || !S_ISREG(status.st_mode)) {
        close(file);
        return refuse(EACCES, "not a regular file", error);
    }

    Image *image = malloc(sizeof *image);

    if (!image) {
        close(file);
        return refuse(ENOMEM, NULL, error);
    }
    *image = (Image){.file = file, .size = status.st_size};

    const char *fault = read_headers(image);

    if (!fault)
        return image;
    image_close(image);
    return refuse(ENOEXEC, fault, error);
}

Image *image_open(const char *path, char error[IMAGE_ERROR_SIZE])
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* A FIFO must not make it wait. */

    return file < 0 ? refuse(errno, NULL, error) : image_adopt(file, error);
}

void image_release_file(Image *image)
{
    if (image->file < 0)
        return;
    elf_cntl(image->elf, ELF_C_FDDONE);
    close(image->file);
    image->file = -1;
}

void image_close(Image *image)
{
    if (!image)
        return;
    image_release_file(image);
    elf_end(image->elf);
    free(image->segments);
    free(image->symbols);
    free(image);
}

const GElf_Phdr *image_segment(const Image *image, uint32_t type)
{
    for (int i = 0; i < image->header.e_phnum; i++)
        if (image->segments[i].p_type == type)
            return &image->segments[i];
    return NULL;
}

bool image_address_of(const Image *image, uint64_t offset, uint64_t *address)
{
    for (int i = 0; i < image->header.e_phnum; i++) {
        const GElf_Phdr *segment = &image->segments[i];

        if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz) {
            *address = segment->p_vaddr + (offset - segment->p_offset);
            return true;
        }
    }
    return false;
}

static Elf_Scn *find_section(Elf *elf, uint32_t type, GElf_Shdr *header)
{
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section))
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    return NULL;
}

static bool names_a_place(const GElf_Sym *symbol)
{
    int type = GELF_ST_TYPE(symbol->st_info);

    return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < SHN_LORESERVE &&
           (type == STT_NOTYPE || type == STT_OBJECT || type == STT_FUNC || type == STT_GNU_IFUNC);
}

/* Prefers a symbol with a size, then the name that a program would use, then a global one. */
static uint8_t rank_of(const GElf_Sym *symbol, const char *name)
{
    return (symbol->st_size ? 4 : 0) | (name[0] != '_' ? 2 : 0) | (GELF_ST_BIND(symbol->st_info) == STB_GLOBAL);
}

static int compare_symbols(const void *left, const void *right)
{
    const ImageSymbol *a = left;
    const ImageSymbol *b = right;

    return three_way(a->address, b->address) ?: three_way(a->rank, b->rank) ?: strcmp(b->name, a->name);
}

void image_sort_symbols(Image *image)
{
    if (image->symbol_count)
        qsort(image->symbols, image->symbol_count, sizeof *image->symbols, compare_symbols);
}

void image_read_symbols(Image *image)
{
    GElf_Shdr header = {0};
    Elf_Scn *table = find_section(image->elf, SHT_SYMTAB, &header);
    Elf_Data *data = elf_getdata(table ? table : find_section(image->elf, SHT_DYNSYM, &header), NULL);
    size_t count = data ? data->d_size / gelf_fsize(image->elf, ELF_T_SYM, 1, EV_CURRENT) : 0;

    if (!count || image->symbols)
        return;
    image->symbols = calloc(count, sizeof *image->symbols);
    if (!image->symbols)
        return;

    GElf_Sym symbol;

    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(image->elf, header.sh_link, symbol.st_name);

        if (name && *name && names_a_place(&symbol))
            image->symbols[image->symbol_count++] = (ImageSymbol){symbol.st_value,
                                                                  symbol.st_size,
                                                                  name,
                                                                  symbol.st_shndx,
                                                                  rank_of(&symbol, name),
                                                                  GELF_ST_TYPE(symbol.st_info) == STT_OBJECT,
                                                                  GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC};
    }
    image_sort_symbols(image);
}

const ImageSymbol *image_symbol_at(const Image *image, uint64_t address)
{
    size_t low = 0;
    size_t high = image->symbol_count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (image->symbols[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }

    const ImageSymbol *symbol = low ? &image->symbols[low - 1] : NULL;

    return symbol && (!symbol->size || address - symbol->address < symbol->size) ? symbol : NULL;
}

bool image_read_relocation(Elf_Data *table, int index, GElf_Rela *entry)
{
    GElf_Rel plain;

    if (!gelf_getrel(table, index, &plain))
        return gelf_getrela(table, index, entry);
    *entry = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}
