/* A module's file and its separate debug file. Only libdw proper is used: libdwfl would ask debuginfod's servers. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "debugger/symbols/internal.h"
#include "decode/basics.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* The guest shares our descriptors, so none stays open. */
static Elf *map_elf(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;

    if (descriptor < 0)
        return NULL;

    bool is_regular = !fstat(descriptor, &status) && S_ISREG(status.st_mode);
    Elf *elf = is_regular ? elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL) : NULL;

    elf_cntl(elf, ELF_C_FDDONE);
    close(descriptor);
    return elf;
}

Elf_Scn *file_section(const ModuleFile *file, const char *name, GElf_Shdr *header)
{
    size_t strings;

    if (elf_getshdrstrndx(file->elf, &strings))
        return NULL;
    for (Elf_Scn *section = elf_nextscn(file->elf, NULL); section; section = elf_nextscn(file->elf, section))
        if (gelf_getshdr(section, header) && strcmp(elf_strptr(file->elf, strings, header->sh_name) ?: "", name) == 0)
            return section;
    return NULL;
}

Elf_Data *file_relocations(const ModuleFile *file, const char *suffix)
{
    char with_addends[16], plain[16];
    GElf_Shdr header;

    snprintf(with_addends, sizeof with_addends, ".rela.%s", suffix);
    snprintf(plain, sizeof plain, ".rel.%s", suffix);
    return elf_getdata(file_section(file, with_addends, &header) ?: file_section(file, plain, &header), NULL);
}

static bool is_program(const ModuleFile *file)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(file_section(file, ".dynamic", &header), NULL);
    GElf_Dyn entry;

    for (int i = 0; gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
            return true;
    return file->image->header.e_type == ET_EXEC;
}

/* dwelf_elf_gnu_build_id would bring libdwfl with it. */
static char *find_by_build_id(const ModuleFile *file)
{
    enum { LONGEST_ID = 64 };
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(file_section(file, ".note.gnu.build-id", &header), NULL);
    GElf_Nhdr note;
    size_t name_at, id_at;
    char path[sizeof DEBUG_ROOT "/.build-id//.debug" + 2 * LONGEST_ID];

    if (!gelf_getnote(data, 0, &note, &name_at, &id_at) || note.n_descsz < 2 || note.n_descsz > LONGEST_ID)
        return NULL;

    char *end = stpcpy(path, DEBUG_ROOT "/.build-id/");

    for (size_t i = 0; i < note.n_descsz; i++)
        end += sprintf(end, i ? "%02x" : "%02x/", ((const uint8_t *)data->d_buf)[id_at + i]);
    memcpy(end, ".debug", sizeof ".debug");
    return access(path, R_OK) ? NULL : surely(strdup(path));
}

static bool has_checksum(const char *path, uint32_t checksum)
{
    Elf *elf = map_elf(path);
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    bool is_same = bytes && crc32_z(0, (const uint8_t *)bytes, size) == checksum;

    elf_end(elf);
    return is_same;
}

static char *find_by_link(const ModuleFile *file)
{
    static const struct {
        const char *before, *after;
    } folders[] = {{"", ""}, {"", ".debug/"}, {DEBUG_ROOT, ""}};
    GElf_Word checksum;
    const char *name = dwelf_elf_gnu_debuglink(file->elf, &checksum);
    int length = (int)(basename(file->path) - file->path);
    char path[PATH_MAX];

    for (size_t i = 0; name && i < COUNT_OF(folders); i++) {
        snprintf(path, sizeof path, "%s%.*s%s%s", folders[i].before, length, file->path, folders[i].after,
                 basename(name));
        if (has_checksum(path, checksum))
            return surely(strdup(path));
    }
    return NULL;
}

ModuleFile *file_open(const char *path, const Image *image)
{
    ModuleFile *file = surely(malloc(sizeof *file));
    GElf_Shdr header;

    *file = (ModuleFile){.path = surely(strdup(path)), .image = image, .elf = map_elf(path)};
    file->role = is_program(file) ? FILE_PROGRAM : strncmp(basename(path), "ld-", 3) == 0 ? FILE_LOADER : FILE_LIBRARY;
    file->has_own_dwarf = file_section(file, ".debug_info", &header);
    if (file->elf && !file->has_own_dwarf)
        file->debug_path = find_by_build_id(file) ?: find_by_link(file);
    return file;
}

void file_close(ModuleFile *file)
{
    GlobalName *name = file->names;

    HASH_CLEAR(hh, file->names);
    for (GlobalName *next; name; name = next) {
        next = name->hh.next;
        free(name->dies);
        free(name);
    }
    if (file->eh_frame)
        dwarf_cfi_end(file->eh_frame);
    dwarf_end(file->dwarf);
    elf_end(file->debug_elf);
    elf_end(file->elf);
    image_close(file->debug_image);
    image_free_symbols(&file->stubs);
    free(file->units);
    free(file->debug_path);
    free(file->path);
    free(file);
}

const Image *file_symbols(ModuleFile *file)
{
    char error[IMAGE_ERROR_SIZE];

    if (!file->tried_debug_image && file->debug_path && (file->debug_image = image_open(file->debug_path, error))) {
        image_read_symbols(file->debug_image);
        image_release_file(file->debug_image);
    }
    file->tried_debug_image = true;
    return file->debug_image && file->debug_image->symbol_count ? file->debug_image : file->image;
}

Dwarf *file_dwarf(ModuleFile *file)
{
    if (!file->tried_dwarf && file->has_own_dwarf)
        file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    else if (!file->tried_dwarf && file->debug_path && (file->debug_elf = map_elf(file->debug_path)))
        file->dwarf = dwarf_begin_elf(file->debug_elf, DWARF_C_READ, NULL);
    file->tried_dwarf = true;
    return file->dwarf;
}

Dwarf_Frame *file_unwind_row(ModuleFile *file, uint64_t address)
{
    Dwarf_Frame *row;

    if (!file->tried_frames && file->elf)
        file->eh_frame = dwarf_getcfi_elf(file->elf);
    file->tried_frames = true;
    if (!dwarf_cfi_addrframe(file->eh_frame, address, &row) ||
        !dwarf_cfi_addrframe(dwarf_getcfi(file_dwarf(file)), address, &row))
        return row;
    return NULL;
}
