/* `tercet disasm`: its options and its three kinds of input. */
#include "cli/cli.h"
#include "cli/disasm_listing.h"
#include "decode/hex.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARCHITECTURES "sparc, sparc32plus, sparc64, i386 or x86_64"

static const char usage[] = "Usage: tercet disasm [--arch ARCH] FILE\n"
                            "       tercet disasm --arch ARCH --hex BYTES\n\n"
                            "Disassembles the code of an ELF file, a file of raw bytes, or bytes in hex.\n\n"
                            "  --arch ARCH   " ARCHITECTURES "; an ELF file names its own\n"
                            "  --hex BYTES   in memory order, such as '90 02 20 05' or 0x90022005\n";

/* These return false once they have reported a failure. `arch` is NULL without --arch. */
static bool refuse(const char *input, const char *cause)
{
    cli_error("%s: %s", input, cause);
    return false;
}

static bool disassemble_hex(const char *text, const Architecture *arch)
{
    if (!arch)
        return refuse("--hex", "needs --arch, which is " ARCHITECTURES);

    uint8_t *bytes = malloc(strlen(text) / 2 + 1);
    char error[HEX_ERROR_SIZE] = "";
    size_t size;

    if (!bytes)
        return refuse("--hex", strerror(ENOMEM));
    if (hex_parse(text, bytes, &size, error)) {
        if (size > 0 && size % arch->unit == 0)
            list_bytes(bytes, size, 0, arch, false);
        else if (size == 0)
            snprintf(error, sizeof error, "has no bytes");
        else
            snprintf(error, sizeof error, "has %zu bytes, but each instruction takes %d", size, arch->unit);
    }
    free(bytes);
    return !*error || refuse("--hex", error);
}

static bool disassemble_elf(const char *path, const Architecture *arch)
{
    char error[IMAGE_ERROR_SIZE];
    Image *image = image_open(path, error);

    if (!image)
        return refuse(path, error);
    if (!arch)
        arch = architecture_named(image->arch);

    const char *fault = arch ? list_image(image, arch) : "not a SPARC or x86 ELF file";
    image_close(image);
    return !fault || refuse(path, fault);
}

static bool disassemble_stream(FILE *file, const char *path, const Architecture *arch)
{
    uint8_t block[1 << 16];
    size_t size = fread(block, 1, sizeof block, file);

    if (size >= SELFMAG && memcmp(block, ELFMAG, SELFMAG) == 0)
        return disassemble_elf(path, arch);
    if (size == 0)
        return refuse(path, ferror(file) ? strerror(errno) : "the file is empty");
    if (!arch)
        return refuse(path, "not an ELF file; raw bytes need --arch, which is " ARCHITECTURES);
    for (uint64_t address = 0; size > 0;) {
        size_t listed = list_bytes(block, size, address, arch, size == sizeof block);

        address += listed;
        size -= listed;
        memmove(block, block + listed, size);
        size += fread(block + size, 1, sizeof block - size, file);
    }
    return !ferror(file) || refuse(path, strerror(errno));
}

static bool disassemble_file(const char *path, const Architecture *arch)
{
    FILE *file = fopen(path, "rb");

    if (!file)
        return refuse(path, strerror(errno));

    bool done = disassemble_stream(file, path, arch);
    fclose(file);
    return done;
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
    const Architecture *arch = NULL;
    int inputs = 0;

    for (int option; (option = cli_next_option(argc, argv, ":h", options)) != -1;) {
        switch (option) {
        case 'a':
            arch = architecture_named(optarg);
            if (arch)
                break;
            cli_error("unknown architecture '%s'; use " ARCHITECTURES, optarg);
            return STATUS_BAD_INPUT;
        case 'x':
            hex = optarg;
            inputs++;
            break;
        case 'h': fputs(usage, stdout); return 0;
        default: return STATUS_BAD_INPUT;
        }
    }
    if (inputs + argc - optind != 1) {
        cli_error("disasm takes one FILE or one --hex, quoted if it has spaces; see 'tercet disasm --help'");
        return STATUS_BAD_INPUT;
    }

    bool done = hex ? disassemble_hex(hex, arch) : disassemble_file(argv[optind], arch);
    if (fflush(stdout) != 0 || ferror(stdout))
        done = refuse("standard output", strerror(errno));
    return done ? 0 : STATUS_BAD_INPUT;
}
