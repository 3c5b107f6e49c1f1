/* Thread-local variables. On every guest here, the blocks of the modules lie below the thread pointer. */
#include "debugger/symbols/internal.h"

static bool gives_thread_offset(unsigned machine, unsigned type)
{
    switch (machine) {
    case EM_X86_64: return type == R_X86_64_TPOFF64;
    case EM_386: return type == R_386_TLS_TPOFF;
    default: return type == R_SPARC_TLS_TPOFF32 || type == R_SPARC_TLS_TPOFF64;
    }
}

/* Where the loader has put a library's block shows in any offset that it has filled in for one of the variables. */
static bool library_offset(const Subject *subject, const Module *module, uint64_t *offset)
{
    const ModuleFile *file = module->file;
    GElf_Shdr header;
    Elf_Data *relocations = file_relocations(file, "dyn");
    Elf_Data *symbols = elf_getdata(file_section(file, ".dynsym", &header), NULL);
    GElf_Rela relocation;
    GElf_Sym symbol;

    for (int i = 0; image_read_relocation(relocations, i, &relocation); i++) {
        int index = (int)GELF_R_SYM(relocation.r_info);

        if (!gives_thread_offset(file->image->header.e_machine, GELF_R_TYPE(relocation.r_info)) ||
            !gelf_getsym(symbols, index, &symbol) ||
            (index ? symbol.st_shndx == SHN_UNDEF : relocations->d_type == ELF_T_REL))
            continue;
        if (!subject_read_number(subject, relocation.r_offset + module->bias, symbols_word_size(subject->symbols),
                                 offset) ||
            !*offset)
            return false;
        *offset -= symbol.st_value + relocation.r_addend;
        return true;
    }
    return false;
}

bool module_thread_block(const Subject *subject, const Module *module, uint64_t *address)
{
    const Symbols *symbols = subject->symbols;
    const GElf_Phdr *block = image_segment(module->file->image, PT_TLS);
    uint64_t pointer = 0, offset;

    if (subject->cpu)
        cpu_read_register(subject->cpu, guest_find_register(symbols->guest, symbols->frames->thread_pointer), &pointer);
    if (!block || !pointer)
        return false;
    if (module->file->role == FILE_PROGRAM)
        offset = -block->p_memsz & -(block->p_align ?: 1);
    else if (!library_offset(subject, module, &offset))
        return false;
    *address = symbols_wrap(symbols, pointer + offset);
    return true;
}

bool file_thread_symbol(const ModuleFile *file, const char *name, ImageSymbol *found)
{
    GElf_Shdr header;
    Elf_Data *data =
        elf_getdata(file_section(file, ".symtab", &header) ?: file_section(file, ".dynsym", &header), NULL);
    GElf_Sym symbol;

    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_TLS || symbol.st_shndx == SHN_UNDEF)
            continue;
        *found = (ImageSymbol){.address = symbol.st_value,
                               .size = symbol.st_size,
                               .is_data = true,
                               .name = elf_strptr(file->elf, header.sh_link, symbol.st_name) ?: ""};
        if (strcmp(found->name, name) == 0)
            return true;
    }
    return false;
}
