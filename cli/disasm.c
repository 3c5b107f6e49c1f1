/* `tercet disasm`: its options and its three kinds of input. */
#include "cli/cli.h"
#include "cli/disasm_listing.h"
#include "decode/hex.h"
#include "decode/sparc/sparc.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ARCHITECTURES "sparc, sparc32plus or sparc64"

static const char usage[] = "Usage: tercet disasm [--arch ARCH] FILE\n"
                            "       tercet disasm --arch ARCH --hex BYTES\n\n"
                            "Disassembles the code of an ELF file, a file of raw bytes, or bytes in hex.\n\n"
                            "  --arch ARCH   " ARCHITECTURES "; an ELF file names its own\n"
                            "  --hex BYTES   in memory order, such as '90 02 20 05' or 0x90022005\n";

/* Gives 0 for a name that is no architecture's. */
static uint32_t features_of(const char *arch)
{
    static const struct {
        const char *name;
        uint32_t features;
    } architectures[] = {
        {"sparc", SPARC_ALL_V8},
        {"sparc32plus", SPARC_ALL_V9 | SPARC_ADDRESS_MASK},
        {"sparc64", SPARC_ALL_V9},
    };

    for (size_t i = 0; arch && i < sizeof architectures / sizeof *architectures; i++)
        if (strcasecmp(arch, architectures[i].name) == 0)
            return architectures[i].features;
    return 0;
}

/* These return false once they have reported a failure. `features` is 0 without --arch. */
static bool refuse(const char *input, const char *cause)
{
    cli_error("%s: %s", input, cause);
    return false;
}

static bool disassemble_hex(const char *text, uint32_t features)
{
    if (!features)
        return refuse("--hex", "needs --arch, which is " ARCHITECTURES);

    uint8_t *bytes = malloc(strlen(text) / 2 + 1);
    char error[HEX_ERROR_SIZE] = "";
    size_t size;

    if (!bytes)
        return refuse("--hex", strerror(ENOMEM));
    if (hex_parse(text, bytes, &size, error)) {
        if (size > 0 && size % WORD_SIZE == 0)
            list_bytes(bytes, size, 0, features);
        else
            snprintf(error, sizeof error, "has %zu bytes, but each instruction takes %d", size, WORD_SIZE);
    }
    free(bytes);
    return !*error || refuse("--hex", error);
}

static bool disassemble_elf(const char *path, uint32_t features)
{
    char error[IMAGE_ERROR_SIZE];
    Image *image = image_open(path, error);

    if (!image)
        return refuse(path, error);
    if (!features)
        features = features_of(image->arch);

    const char *fault = features ? list_image(image, features) : "not a SPARC ELF file";
    image_close(image);
    return !fault || refuse(path, fault);
}

static bool disassemble_stream(FILE *file, const char *path, uint32_t features)
{
    uint8_t block[1 << 16];
    size_t size = fread(block, 1, sizeof block, file);

    if (size >= SELFMAG && memcmp(block, ELFMAG, SELFMAG) == 0)
        return disassemble_elf(path, features);
    if (size == 0)
        return refuse(path, ferror(file) ? strerror(errno) : "the file is empty");
    if (!features)
        return refuse(path, "not an ELF file; raw bytes need --arch, which is " ARCHITECTURES);
    for (uint64_t address = 0; size > 0;) {
        list_bytes(block, size, address, features);
        address += size;
        size = fread(block, 1, sizeof block, file);
    }
    return !ferror(file) || refuse(path, strerror(errno));
}

static bool disassemble_file(const char *path, uint32_t features)
{
    FILE *file = fopen(path, "rb");

    if (!file)
        return refuse(path, strerror(errno));

    bool done = disassemble_stream(file, path, features);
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
    uint32_t features = 0;
    int inputs = 0;

    for (int option; (option = cli_next_option(argc, argv, ":h", options)) != -1;) {
        switch (option) {
        case 'a':
            features = features_of(optarg);
            if (features)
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

    bool done = hex ? disassemble_hex(hex, features) : disassemble_file(argv[optind], features);
    if (fflush(stdout) != 0 || ferror(stdout))
        done = refuse("standard output", strerror(errno));
    return done ? 0 : STATUS_BAD_INPUT;
}
