/* An image's way into memory, and what a boot loader would have done before it runs. */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "decode/basics.h"
#include "system/leon3/devices.h"

typedef struct {
    Board *board;
    int file;
    uint64_t ram_end;
    char *error;
} Loader;

__attribute__((format(printf, 2, 3))) static bool fail(const Loader *loader, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(loader->error, BOARD_ERROR_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

static bool check_fit(const Loader *loader, const char *what, uint64_t start, uint64_t size)
{
    const bool needs_more_ram = start >= RAM_START && start + size <= RAM_START + ((uint64_t)MOST_RAM_MIB << 20);

    return memory_covers(loader->board->memory, start, start + size, MEMORY_READ) ||
           fail(loader,
                "%s at 0x%08" PRIx64 "-0x%08" PRIx64 " does not fit in the PROM (0x%08x-0x%08x) or the RAM "
                "(0x%08x-0x%08" PRIx64 ")%s",
                what, start, start + size - 1, PROM_START, PROM_START + PROM_SIZE - 1, RAM_START, loader->ram_end - 1,
                needs_more_ram ? "; --ram gives more" : "");
}

static bool check_entry(const Loader *loader, uint64_t entry)
{
    return entry % 4 ? fail(loader, "its entry point, 0x%08" PRIx64 ", is not a multiple of 4", entry)
                     : check_fit(loader, "its entry point", entry, 4);
}

static bool copy_in(const Loader *loader, uint64_t address, uint64_t offset, uint64_t size)
{
    void *bytes;

    memory_pointer(loader->board->memory, address, size, MEMORY_WRITE, &bytes);

    const ssize_t count = pread(loader->file, bytes, size, (off_t)offset);
    return (uint64_t)count == size || fail(loader, "%s", count < 0 ? strerror(errno) : "it has become shorter");
}

/* A linker may put the file's own headers in the first segment, below the address that it was asked to start at. */
static uint64_t first_section_offset(const Image *image)
{
    uint64_t first = UINT64_MAX;
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC && header.sh_type != SHT_NOTE)
            first = MIN(first, header.sh_offset);
    return first == UINT64_MAX ? 0 : first;
}

static bool load_segment(const Loader *loader, const GElf_Phdr *segment, uint64_t first_offset)
{
    const uint64_t skipped = segment->p_offset || !segment->p_filesz ? 0 : MIN(first_offset, segment->p_filesz);
    const uint64_t start = segment->p_paddr + skipped;

    return segment->p_type != PT_LOAD || segment->p_memsz == skipped ||
           (check_fit(loader, "its segment", start, segment->p_memsz - skipped) &&
            copy_in(loader, start, segment->p_offset + skipped, segment->p_filesz - skipped));
}

static bool load_elf(const Loader *loader, uint64_t *entry)
{
    const Image *image = loader->board->image = image_adopt(dup(loader->file), loader->error);

    if (!image)
        return false;
    if (image->header.e_machine == EM_SPARC32PLUS)
        return fail(loader, "it has V8+ code, which LEON3 cannot run; build it and its libraries with -mcpu=leon3");
    if (!image->arch || strcmp(image->arch, "sparc") != 0)
        return fail(loader, "it is for %s, and LEON3 runs sparc", image->arch ?: "another processor");
    if (image->header.e_type == ET_REL || !image_segment(image, PT_LOAD))
        return fail(loader, "it has nothing to load; link it first");
    if (image_segment(image, PT_INTERP))
        return fail(loader, "it needs a dynamic loader; link it with -static");
    if (loader->board->options.has_load_address)
        return fail(loader, "--load is for a raw image, and an ELF file has its own addresses");

    const uint64_t first_offset = first_section_offset(image);
    for (int i = 0; i < image->header.e_phnum; i++)
        if (!load_segment(loader, &image->segments[i], first_offset))
            return false;
    *entry = image->header.e_entry;
    return check_entry(loader, *entry);
}

/* U-Boot's header, which is big-endian. */
typedef struct {
    uint32_t magic, header_crc, time, size, load, entry, data_crc;
    uint8_t system, architecture, type, compression;
    char name[32];
} UImage;

enum { UIMAGE_MAGIC = 0x27051956, UIMAGE_SPARC = 10, UIMAGE_KERNEL = 2, UIMAGE_PLAIN = 0, UIMAGE_GZIP = 1 };

/* Its size shows only as it is unpacked. */
static bool unzip_in(const Loader *loader, uint64_t address)
{
    gzFile stream = lseek(loader->file, sizeof(UImage), SEEK_SET) > 0 ? gzdopen(dup(loader->file), "r") : NULL;
    uint8_t bytes[1 << 14];
    uint64_t size = 0;
    bool fits = true;
    int count = 0;

    for (; fits && stream && !gzdirect(stream) && (count = gzread(stream, bytes, sizeof bytes)) > 0; size += count)
        fits = check_fit(loader, "its data", address, size + count) &&
               memory_write(loader->board->memory, address + size, bytes, count);

    const bool is_whole = gzclose(stream) == Z_OK && size && !count;
    return fits && (is_whole || fail(loader, "its gzip data is damaged"));
}

static bool load_uimage(const Loader *loader, const UImage *header, uint64_t file_size, uint64_t *entry)
{
    const uint64_t address = be32toh(header->load), size = be32toh(header->size);

    if (file_size < sizeof *header + size)
        return fail(loader, "it is a uImage that has been cut short");
    if (header->architecture != UIMAGE_SPARC || header->type != UIMAGE_KERNEL)
        return fail(loader, "it is a uImage, but not of a SPARC kernel; make it with mkimage -A sparc -T kernel");
    if (header->compression != UIMAGE_PLAIN && header->compression != UIMAGE_GZIP)
        return fail(loader, "it is a uImage whose compression is neither none nor gzip");
    if (loader->board->options.has_load_address)
        return fail(loader, "--load is for a raw image, and a uImage has its own addresses");
    *entry = be32toh(header->entry);
    if (!check_entry(loader, *entry))
        return false;
    if (header->compression == UIMAGE_GZIP)
        return unzip_in(loader, address);
    return check_fit(loader, "its data", address, size) && copy_in(loader, address, sizeof *header, size);
}

static bool load_file(const Loader *loader, uint64_t *entry)
{
    UImage start = {0};
    struct stat status;

    if (fstat(loader->file, &status))
        return fail(loader, "%m");
    if (!S_ISREG(status.st_mode))
        return fail(loader, "%s", S_ISDIR(status.st_mode) ? strerror(EISDIR) : "it is not a regular file");
    if (!status.st_size)
        return fail(loader, "the file is empty");
    if (pread(loader->file, &start, sizeof start, 0) < 0)
        return fail(loader, "%m");
    if (memcmp(&start, ELFMAG, SELFMAG) == 0)
        return load_elf(loader, entry);
    if (be32toh(start.magic) == UIMAGE_MAGIC)
        return load_uimage(loader, &start, status.st_size, entry);
    *entry = loader->board->options.load_address;
    return check_fit(loader, "the raw image", *entry, status.st_size) && copy_in(loader, *entry, 0, status.st_size);
}

/* The same as QEMU's boot stub: the UART is on, the prescaler ticks each microsecond, and the first timer runs. */
static void do_as_boot_loader(Board *board)
{
    static const uint32_t stores[][2] = {
        {0x80000108, 3}, {0x80000304, BOARD_HERTZ / 1000000 - 1}, {0x80000314, 0xfffffffe}, {0x80000318, 3}};

    for (size_t i = 0; i < COUNT_OF(stores); i++)
        board->bus.write(&board->bus, stores[i][0], 4, 0, stores[i][1]);
}

static bool check_mapped(const Loader *loader, int error)
{
    return !error || fail(loader, "the host has no memory for the board: %s", strerror(-error));
}

/* Memory becomes executable only once it is filled, or its code would count as having been rewritten. */
static bool fill_memory(const Loader *loader, uint64_t *entry)
{
    Memory *memory = loader->board->memory;
    const Mapping prom = {PROM_START, PROM_START + PROM_SIZE, MEMORY_READ | MEMORY_WRITE, .name = "[PROM]"};
    const Mapping ram = {RAM_START, loader->ram_end, MEMORY_READ | MEMORY_WRITE, .name = "[RAM]"};

    return check_mapped(loader, memory_map(memory, &prom, -1)) && check_mapped(loader, memory_map(memory, &ram, -1)) &&
           load_file(loader, entry) &&
           check_mapped(loader, memory_protect(memory, prom.start, prom.end, MEMORY_READ | MEMORY_EXECUTE)) &&
           check_mapped(loader, memory_protect(memory, ram.start, ram.end, ram.access | MEMORY_EXECUTE));
}

bool load_image(Board *board, char error[BOARD_ERROR_SIZE])
{
    const Loader loader = {board, open(board->options.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK),
                           RAM_START + ((uint64_t)board->options.ram_mib << 20), error};
    uint64_t entry = 0;

    if (loader.file < 0)
        return fail(&loader, "%m");

    const bool is_loaded = fill_memory(&loader, &entry);
    close(loader.file);
    if (board->image || entry)
        do_as_boot_loader(board);
    sparc_set_pc(&board->leon->sparc, entry, entry + 4);
    *sparc_register(&board->leon->sparc, SPARC_SP) = loader.ram_end;
    return is_loaded;
}
