/* `tercet disasm`: its options and its kinds of input. */
#include "cli/cli.h"
#include "cli/disasm_listing.h"
#include "decode/hex.h"
#include "decode/r600/r600.h"
#include "system/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "Usage: tercet disasm [--arch ARCH] FILE\n"
                            "       tercet disasm --arch ARCH --hex BYTES\n\n"
                            "Disassembles the code of an ELF file, a file of raw bytes, or bytes in hex.\n"
                            "A FILE named *.hex holds hex. For FILE or BYTES, '-' is standard input.\n\n"
                            "  --arch ARCH   " ARCH_NAMES ";\n"
                            "                an ELF file names its own\n"
                            "  --hex BYTES   in memory order, such as '90 02 20 05' or 0x90022005\n";

/* These return false once they have reported a failure. `arch` is NULL without --arch. */
static bool refuse(const char *input, const char *cause)
{
    cli_error("%s: %s", input, cause);
    return false;
}

static bool disassemble_hex(const char *input, const char *text, const Arch *arch)
{
    if (!arch)
        return refuse(input, "needs --arch, which is " ARCH_NAMES);

    uint8_t *bytes = malloc(strlen(text) / 2 + 1);
    char error[HEX_ERROR_SIZE] = "";
    const char *fault = NULL;
    size_t size;

    if (!bytes)
        return refuse(input, strerror(ENOMEM));
    if (hex_parse(text, bytes, &size, error)) {
        if (size == 0)
            snprintf(error, sizeof error, "has no bytes");
        else if (size % arch->unit != 0)
            snprintf(error, sizeof error, "has %zu bytes, but each instruction takes %d", size, arch->unit);
        else if (arch->family == ARCH_R600)
            fault = list_r600_bytes(bytes, size, arch);
        else
            list_bytes(bytes, size, 0, arch, false);
    }
    free(bytes);
    return (!*error && !fault) || refuse(input, fault ? fault : error);
}

static bool disassemble_hex_file(FILE *file, const char *path, const Arch *arch)
{
    enum { LIMIT = 1 << 30 };
    size_t size;
    char *text = file_read(file, LIMIT, true, &size);
    bool done = !text                 ? refuse(path, strerror(errno))
                : size > LIMIT        ? refuse(path, "hex may have at most 1 GiB")
                : strlen(text) < size ? refuse(path, "not plain text")
                                      : disassemble_hex(path, text, arch);

    free(text);
    return done;
}

static const Arch *arch_of(const Image *image)
{
    const R600Chip *chip = image->header.e_machine == EM_AMDGPU ? r600_chip_of_flags(image->header.e_flags) : NULL;

    return arch_named(chip ? r600_architecture_name(chip->generation) : image->arch);
}

static bool disassemble_elf(const char *path, const Arch *arch)
{
    char error[IMAGE_ERROR_SIZE];
    Image *image = image_open(path, error);

    if (!image)
        return refuse(path, error);
    if (!arch)
        arch = arch_of(image);

    const char *fault = arch ? list_image(image, arch) : "not a SPARC, x86 or R600 ELF file";
    image_close(image);
    return !fault || refuse(path, fault);
}

/* An R600 program cannot be listed piece by piece. `block` has what has been read so far. */
static bool disassemble_whole(FILE *file, const char *path, const Arch *arch, const uint8_t *block, size_t size)
{
    enum { LIMIT = 256 << 20 }; /* twice what CF addresses reach on Evergreen */
    uint8_t *bytes = malloc(LIMIT + 1);

    if (!bytes)
        return refuse(path, strerror(ENOMEM));
    memcpy(bytes, block, size);
    size += fread(bytes + size, 1, LIMIT + 1 - size, file);

    const char *fault = ferror(file)   ? strerror(errno)
                        : size > LIMIT ? "an R600 program may have at most 256 MiB"
                                       : list_r600_bytes(bytes, size, arch);
    free(bytes);
    return !fault || refuse(path, fault);
}

static bool disassemble_stream(FILE *file, const char *path, const Arch *arch)
{
    uint8_t block[1 << 16];
    size_t size = fread(block, 1, sizeof block, file);

    if (size >= SELFMAG && memcmp(block, ELFMAG, SELFMAG) == 0)
        return disassemble_elf(path, arch);
    if (size == 0)
        return refuse(path, ferror(file) ? strerror(errno) : "the file is empty");
    if (!arch)
        return refuse(path, "not an ELF file; raw bytes need --arch, which is " ARCH_NAMES);
    if (arch->family == ARCH_R600)
        return disassemble_whole(file, path, arch, block, size);
    for (uint64_t address = 0; size > 0;) {
        size_t listed = list_bytes(block, size, address, arch, size == sizeof block);

        address += listed;
        size -= listed;
        memmove(block, block + listed, size);
        size += fread(block + size, 1, sizeof block - size, file);
    }
    return !ferror(file) || refuse(path, strerror(errno));
}

static bool disassemble_file(const char *path, const Arch *arch)
{
    if (cli_is_no_path(path)) {
        cli_error("%.300s: %m; bytes that are in no file go in --hex", path);
        return false;
    }

    FILE *file = fopen(path, "rb");

    if (!file)
        return refuse(path, strerror(errno));

    bool done = (file_has_suffix(path, ".hex") ? disassemble_hex_file : disassemble_stream)(file, path, arch);
    fclose(file);
    return done;
}

static bool disassemble(const char *hex, const char *path, const Arch *arch)
{
    if (strcmp(hex ?: path, "-") == 0)
        return (hex ? disassemble_hex_file : disassemble_stream)(stdin, "/dev/stdin", arch);
    return hex ? disassemble_hex("--hex", hex, arch) : disassemble_file(path, arch);
}

int command_disasm(int argc, char **argv)
{
    static const struct option options[] = {
        {"arch", required_argument, NULL, 'a'},
        {"hex", required_argument, NULL, 'x'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *hex = NULL;
    const Arch *arch = NULL;
    int inputs = 0;

    for (int option; (option = cli_next_option(argc, argv, ":h", options)) != -1;) {
        switch (option) {
        case 'a':
            if (!cli_arch(optarg))
                return STATUS_BAD_INPUT;
            arch = arch_named(optarg);
            break;
        case 'x':
            hex = optarg;
            inputs++;
            break;
        case 'h': fputs(usage, stdout); return cli_finish(0);
        default: return STATUS_BAD_INPUT;
        }
    }
    if (inputs + argc - optind != 1) {
        cli_error("disasm takes one FILE or one --hex, quoted if it has spaces; see 'tercet disasm --help'");
        return STATUS_BAD_INPUT;
    }
    return cli_finish(disassemble(hex, argv[optind], arch) ? 0 : STATUS_BAD_INPUT);
}
