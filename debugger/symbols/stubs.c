/* Names the entries of a module's linkage tables, which no symbol table does. */
#include "debugger/symbols/internal.h"
#include "decode/basics.h"

static const char *const table_names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};

bool file_has_stub_at(ModuleFile *file, uint64_t address)
{
    GElf_Shdr header;

    for (size_t i = 0; i < COUNT_OF(table_names); i++)
        if (file_section(file, table_names[i], &header) && address - header.sh_addr < header.sh_size)
            return true;
    return false;
}

/* A relocation is either for the entry itself, as on SPARC, or for a slot of the offset table. The x86's entries are in
 * the order of their slots, after three slots and, in .plt, one entry that are the loader's. */
static uint64_t entry_for(const ModuleFile *file, uint64_t target)
{
    enum { ENTRY_SIZE = 16, LOADER_SLOTS = 3 };
    GElf_Shdr table, slots;
    unsigned word = gelf_getclass(file->elf) == ELFCLASS64 ? 8 : 4;
    bool is_second = file_section(file, ".plt.sec", &table);

    if (!is_second && !file_section(file, ".plt", &table))
        return 0;
    if (target - table.sh_addr < table.sh_size)
        return target;
    if (!file_section(file, ".got.plt", &slots) && !file_section(file, ".got", &slots))
        return 0;

    uint64_t offset = ((target - slots.sh_addr) / word - LOADER_SLOTS + !is_second) * ENTRY_SIZE;

    return offset < table.sh_size ? table.sh_addr + offset : 0;
}

const Image *file_stubs(ModuleFile *file)
{
    enum { LEAST_ENTRY_SIZE = 12, WIDE_ENTRY_SIZE = 32 };
    GElf_Shdr names;
    GElf_Rela relocation;
    GElf_Sym symbol;

    if (file->tried_stubs)
        return &file->stubs;
    file->tried_stubs = true;

    Elf_Data *data = file_relocations(file, "plt");
    Elf_Data *symbols = elf_getdata(file_section(file, ".dynsym", &names), NULL);
    unsigned size = file->image->header.e_machine == EM_SPARCV9 ? WIDE_ENTRY_SIZE : LEAST_ENTRY_SIZE;

    for (int i = 0; symbols && image_read_relocation(data, i, &relocation); i++) {
        const char *name = gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol)
                               ? elf_strptr(file->elf, names.sh_link, symbol.st_name)
                               : NULL;
        uint64_t entry = entry_for(file, relocation.r_offset);
        char *text;

        if (entry && name && *name && asprintf(&text, "%s@plt", name) > 0)
            image_add_symbol(&file->stubs, text, entry, entry == relocation.r_offset ? size : 16);
    }
    image_sort_symbols(&file->stubs);
    return &file->stubs;
}
