#include "system/gpu/object.h"

#include <errno.h>
#include <gelf.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decode/basics.h"

enum { R_AMDGPU_ABS32 = 6, SQ_LDS_ALLOC = 0x288e8 };

/* Each function's run of .AMDGPU.config starts with one of these. */
static const struct {
    uint32_t address;
    GpuStage stage;
} resource_registers[] = {
    {0x288d4, GPU_COMPUTE},  {0x28844, GPU_PIXEL}, {0x28860, GPU_VERTEX},
    {0x28878, GPU_GEOMETRY}, {0x28850, GPU_PIXEL}, {0x28868, GPU_VERTEX},
};

typedef struct {
    size_t index; /* 0 if the object lacks it */
    size_t link;
    const uint8_t *bytes;
    size_t size;
} Section;

typedef struct {
    Elf *elf;
    Section text, symbols, relocations, config, signatures;
    GpuObject *object;
    char *error;
} Reader;

__attribute__((format(printf, 2, 3))) static bool refuse(Reader *reader, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(reader->error, GPU_ERROR_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

bool gpu_is_object(const void *bytes, size_t size)
{
    Elf32_Ehdr header;

    if (size < offsetof(Elf32_Ehdr, e_version))
        return false;
    memcpy(&header, bytes, offsetof(Elf32_Ehdr, e_version));
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_AMDGPU;
}

static bool read_header(Reader *reader, const uint8_t *bytes, size_t size)
{
    if (!gpu_is_object(bytes, size))
        return refuse(reader, "not an ELF object for the R600 family");
    if (bytes[EI_CLASS] == ELFCLASS64)
        return refuse(reader, "an object for GCN or a later AMD chip; compile it for the target r600");

    GElf_Ehdr copy; /* the object's own headers need not be aligned */
    const GElf_Ehdr *header = gelf_getclass(reader->elf) == ELFCLASS32 ? gelf_getehdr(reader->elf, &copy) : NULL;

    if (!header || bytes[EI_DATA] != ELFDATA2LSB)
        return refuse(reader, "malformed object: its header is cut short or not valid");
    if (header->e_type != ET_REL)
        return refuse(reader, "not a relocatable object, as 'clang -c' and 'llc -filetype=obj' make");
    if (header->e_shoff + (uint64_t)header->e_shnum * sizeof(Elf32_Shdr) > size)
        return refuse(reader, "truncated object: it ends before its section headers do");
    reader->object->chip = r600_chip_of_flags(header->e_flags);
    return reader->object->chip ||
           refuse(reader, "its ELF flags, %#x, name no known chip; compile it with -mcpu", header->e_flags);
}

static Section *role_of(Reader *reader, const char *name)
{
    const struct {
        const char *name;
        Section *section;
    } roles[] = {{".text", &reader->text},
                 {".symtab", &reader->symbols},
                 {".rel.text", &reader->relocations},
                 {".AMDGPU.config", &reader->config},
                 {GPU_SIGNATURE_SECTION, &reader->signatures}};

    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (strcmp(name, roles[i].name) == 0)
            return roles[i].section;
    return NULL;
}

static bool find_sections(Reader *reader)
{
    size_t names = 0;

    elf_getshdrstrndx(reader->elf, &names);
    for (Elf_Scn *scn = elf_nextscn(reader->elf, NULL); scn; scn = elf_nextscn(reader->elf, scn)) {
        GElf_Shdr copy;
        const GElf_Shdr *header = gelf_getshdr(scn, &copy);
        const char *name = header ? elf_strptr(reader->elf, names, header->sh_name) : NULL;

        if (!name)
            return refuse(reader, "malformed object: section %zu has no name", elf_ndxscn(scn));

        Section *section = role_of(reader, name);

        if (!section && header->sh_flags & SHF_EXECINSTR)
            return refuse(reader, "it has code in %s, and only that in .text can run", name);
        if (!section)
            continue;

        const Elf_Data *data = elf_rawdata(scn, NULL);

        if (!data || (data->d_size && !data->d_buf))
            return refuse(reader, "malformed object: the file does not hold its section %s", name);
        *section = (Section){elf_ndxscn(scn), header->sh_link, data->d_buf, data->d_size};
    }
    if (!reader->text.index)
        return refuse(reader, "malformed object: it has no .text section");
    return reader->symbols.index || !reader->text.size ||
           refuse(reader, "it has no symbol table, which tells where its functions are; do not strip it");
}

/* Copies an entry of a table, which need not be aligned. */
static bool read_entry(const Section *table, size_t index, void *entry, size_t size)
{
    if (index >= table->size / size)
        return false;
    memcpy(entry, table->bytes + index * size, size);
    return true;
}

static const char *name_of(const Reader *reader, const Elf32_Sym *symbol)
{
    const char *name = elf_strptr(reader->elf, reader->symbols.link, symbol->st_name);

    /* Names end up in messages. */
    for (const char *c = name; c && *c; c++)
        if ((uint8_t)*c < ' ' || *c == 0x7f)
            return "";
    return name ? name : "";
}

static bool read_text(Reader *reader)
{
    GpuObject *object = reader->object;
    Elf32_Rel relocation;

    object->text_size = reader->text.size;
    object->text = malloc(object->text_size + 1);
    if (!object->text)
        return refuse(reader, "%s", strerror(ENOMEM));
    if (object->text_size)
        memcpy(object->text, reader->text.bytes, object->text_size);
    for (size_t i = 0; read_entry(&reader->relocations, i, &relocation, sizeof relocation); i++) {
        Elf32_Sym symbol;
        uint32_t word;

        if (ELF32_R_TYPE(relocation.r_info) != R_AMDGPU_ABS32)
            return refuse(reader, "relocation %zu has the unsupported type %u", i, ELF32_R_TYPE(relocation.r_info));
        if (relocation.r_offset + sizeof word > object->text_size)
            return refuse(reader, "malformed object: relocation %zu lies outside .text", i);
        if (!read_entry(&reader->symbols, ELF32_R_SYM(relocation.r_info), &symbol, sizeof symbol))
            return refuse(reader, "malformed object: relocation %zu names no symbol", i);
        if (symbol.st_shndx != reader->text.index)
            return refuse(reader, "its code refers to '%s', which is not defined in .text", name_of(reader, &symbol));
        memcpy(&word, object->text + relocation.r_offset, sizeof word);
        word += symbol.st_value;
        memcpy(object->text + relocation.r_offset, &word, sizeof word);
    }
    return true;
}

/* Of the names for one address the shortest comes first, so that "k" wins over its twin "k$local". */
static int compare_functions(const void *left, const void *right)
{
    const GpuFunction *a = left;
    const GpuFunction *b = right;

    return three_way(a->offset, b->offset) ?: three_way(strlen(a->name), strlen(b->name));
}

static void drop_twins(GpuObject *object)
{
    size_t kept = 0;

    qsort(object->functions, object->function_count, sizeof *object->functions, compare_functions);
    for (size_t i = 0; i < object->function_count; i++) {
        if (kept && object->functions[kept - 1].offset == object->functions[i].offset)
            free(object->functions[i].name);
        else
            object->functions[kept++] = object->functions[i];
    }
    object->function_count = kept;
}

static bool read_functions(Reader *reader)
{
    GpuObject *object = reader->object;
    Elf32_Sym symbol;

    object->functions = calloc(reader->symbols.size / sizeof symbol + 1, sizeof *object->functions);
    if (!object->functions)
        return refuse(reader, "%s", strerror(ENOMEM));
    for (size_t i = 0; read_entry(&reader->symbols, i, &symbol, sizeof symbol); i++) {
        if (ELF32_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx != reader->text.index)
            continue;

        const char *name = name_of(reader, &symbol);

        if (!*name)
            return refuse(reader, "malformed object: symbol %zu is a function with no printable name", i);
        if ((uint64_t)symbol.st_value + symbol.st_size > object->text_size)
            return refuse(reader, "malformed object: the function '%s' lies outside .text", name);
        if (symbol.st_value % 8)
            return refuse(reader, "malformed object: the function '%s' does not start at a multiple of 8", name);

        GpuFunction *function = &object->functions[object->function_count];

        *function = (GpuFunction){.name = strdup(name), .offset = symbol.st_value, .size = symbol.st_size};
        if (!function->name)
            return refuse(reader, "%s", strerror(ENOMEM));
        object->function_count++;
    }
    drop_twins(object);
    return true;
}

static const GpuStage *stage_of(uint32_t address)
{
    for (size_t i = 0; i < COUNT_OF(resource_registers); i++)
        if (resource_registers[i].address == address)
            return &resource_registers[i].stage;
    return NULL;
}

static bool read_config(Reader *reader)
{
    GpuObject *object = reader->object;
    GpuFunction *function = NULL;
    size_t runs = 0;
    struct {
        uint32_t address, value;
    } pair;

    for (size_t i = 0; read_entry(&reader->config, i, &pair, sizeof pair); i++) {
        const GpuStage *stage = stage_of(pair.address);

        if (stage && runs++ < object->function_count) {
            function = &object->functions[runs - 1];
            function->stage = *stage;
            function->gprs = pair.value & 0xff;
            function->stack_entries = pair.value >> 8 & 0xff;
            if (function->gprs > R600_GPRS)
                return refuse(reader, "malformed object: '%s' declares %u registers, and the chip has %d",
                              function->name, function->gprs, R600_GPRS);
        } else if (pair.address == SQ_LDS_ALLOC && function) {
            /* Before Evergreen, only this tells a kernel from a vertex shader. */
            function->stage = GPU_COMPUTE;
            if (__builtin_mul_overflow(pair.value, 4, &function->lds_size))
                return refuse(reader, "malformed object: '%s' declares over 4 GiB of LDS", function->name);
        }
    }
    return runs == object->function_count ||
           refuse(reader, "malformed object: .AMDGPU.config describes %zu functions, and the symbol table has %zu",
                  runs, object->function_count);
}

static GpuFunction *find_function(const GpuObject *object, const char *name)
{
    for (size_t i = 0; i < object->function_count; i++)
        if (strcmp(object->functions[i].name, name) == 0)
            return &object->functions[i];
    return NULL;
}

static bool read_signatures(Reader *reader)
{
    GpuObject *object = reader->object;
    const Section *section = &reader->signatures;

    object->has_signatures = section->index;
    if (!object->has_signatures)
        return true;
    if (!section->size || section->bytes[section->size - 1] ||
        !gpu_signatures_read((const char *)section->bytes, &object->signatures))
        return refuse(reader, "malformed object: the kernels' signatures cannot be read");
    for (size_t i = 0; i < object->signatures.count; i++) {
        const GpuSignature *signature = &object->signatures.kernels[i];
        GpuFunction *function = find_function(object, signature->name);

        if (!function)
            return refuse(reader, "malformed object: the kernel '%s' has a signature and no code", signature->name);
        function->signature = signature;
    }
    return true;
}

GpuObject *gpu_object_read(const void *bytes, size_t size, char error[GPU_ERROR_SIZE])
{
    Reader reader = {.object = calloc(1, sizeof *reader.object), .error = error};
    char *copy = malloc(size + 1); /* libelf wants it aligned and writable. */
    bool is_read = false;

    if (reader.object && copy) {
        elf_version(EV_CURRENT);
        reader.elf = elf_memory(memcpy(copy, bytes, size), size);
        is_read = read_header(&reader, bytes, size) && find_sections(&reader) && read_text(&reader) &&
                  read_functions(&reader) && read_config(&reader) && read_signatures(&reader);
    } else {
        refuse(&reader, "%s", strerror(ENOMEM));
    }
    elf_end(reader.elf);
    free(copy);
    if (is_read)
        return reader.object;
    gpu_object_free(reader.object);
    return NULL;
}

void gpu_object_free(GpuObject *object)
{
    if (!object)
        return;
    for (size_t i = 0; i < object->function_count; i++)
        free(object->functions[i].name);
    gpu_signatures_free(&object->signatures);
    free(object->functions);
    free(object->text);
    free(object);
}

bool gpu_is_entry(const GpuObject *object, const GpuFunction *function)
{
    return function->signature || !object->has_signatures;
}

const GpuFunction *gpu_find_entry(const GpuObject *object, const char *name)
{
    const GpuFunction *function = find_function(object, name);

    return function && gpu_is_entry(object, function) ? function : NULL;
}
