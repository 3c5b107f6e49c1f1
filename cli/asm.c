/* `tercet asm`: its options, its files and its messages. */
#include "decode/asm/asm.h"
#include "cli/cli.h"
#include "decode/number.h"
#include "system/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] = "Usage: tercet asm --arch ARCH [FILE] [-o FILE]\n\n"
                            "Assembles a file, or standard input, and prints the bytes in hex.\n\n"
                            "  --arch ARCH         " ARCH_NAMES "\n"
                            "  --origin ADDRESS    of the first byte; the default is 0\n"
                            "  -o, --output FILE   write the raw bytes there instead; '-' is standard output\n";

typedef struct {
    const Arch *arch;
    uint64_t origin;
    const char *input, *output; /* either may be NULL */
} Request;

typedef struct {
    const char *name;
    char *text;
    size_t length;
} Source;

/* Shows the line, or of a long one the part around the place, with a caret under the place. */
static void print_error(const Source *source, const AsmError *error)
{
    enum { CONTEXT = 100 };
    const char *place = source->text + error->offset, *start = place - MIN(error->column - 1, CONTEXT);
    const char *limit = place + MIN(source->length - error->offset, CONTEXT);
    char line[2 * CONTEXT + 1], margin[CONTEXT + 1];
    int length = 0, indent = 0;

    for (const char *c = start; c < limit && *c != '\n' && *c != '\r'; c++) {
        line[length++] = (*c >= ' ' && *c <= '~') || *c == '\t' ? *c : '?';
        if (c < place)
            margin[indent++] = *c == '\t' ? '\t' : ' ';
    }
    fprintf(stderr, "%s:%u:%u: error: %s\n    %.*s\n    %.*s^\n", source->name, error->line, error->column,
            error->message, length, line, indent, margin);
}

static bool print_hex(const Assembly *assembly)
{
    for (size_t i = 0; i < assembly->size; i++) {
        putchar_unlocked("0123456789abcdef"[assembly->bytes[i] >> 4]);
        putchar_unlocked("0123456789abcdef"[assembly->bytes[i] & 15]);
    }
    putchar_unlocked('\n');
    return fflush(stdout) == 0 && !ferror(stdout);
}

static bool assemble(const Request *request, const Source *source)
{
    Assembly assembly;
    bool done = asm_assemble(request->arch, source->text, source->length, request->origin, &assembly);

    for (size_t i = 0; i < assembly.error_count; i++)
        print_error(source, &assembly.errors[i]);
    if (assembly.error_count == ASM_MAX_ERRORS)
        cli_error("stopped after %d errors", ASM_MAX_ERRORS);
    if (done &&
        !(request->output ? file_write(request->output, assembly.bytes, assembly.size) : print_hex(&assembly))) {
        cli_error("%s: %s", request->output ? request->output : "standard output", strerror(errno));
        done = false;
    }
    asm_free(&assembly);
    return done;
}

static bool is_same_file(FILE *file, const char *path)
{
    struct stat a, b;

    return path && fstat(fileno(file), &a) == 0 && stat(path, &b) == 0 && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool assemble_input(const Request *request)
{
    FILE *file = request->input ? fopen(request->input, "rb") : stdin;
    Source source = {.name = request->input ? request->input : "<stdin>"};
    bool done = false;

    if (!file || !(source.text = file_read(file, ASM_MAX_TEXT, true, &source.length)))
        cli_error("%s: %s", source.name, strerror(errno));
    else if (source.length == 0)
        cli_error("%s: the input is empty", source.name);
    else if (is_same_file(file, request->output))
        cli_error("%s: the output would replace the source; give -o another name", request->output);
    else
        done = assemble(request, &source);
    if (file && request->input)
        fclose(file);
    free(source.text);
    return done;
}

static bool read_origin(const char *text, Request *request)
{
    if (!number_parse(text, &request->origin) || (request->arch->address_bits == 32 && request->origin >> 32))
        cli_error("--origin: '%s' is not an address of %d bits, in decimal or with 0x", text,
                  request->arch->address_bits);
    else if (request->origin % request->arch->unit != 0)
        cli_error("--origin: '%s' is not a multiple of %d", text, request->arch->unit);
    else
        return true;
    return false;
}

int command_asm(int argc, char **argv)
{
    static const struct option options[] = {
        {"arch", required_argument, NULL, 'a'},
        {"origin", required_argument, NULL, 'g'},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    Request request = {0};
    const char *arch = NULL, *origin = "0";

    for (int option; (option = cli_next_option(argc, argv, ":ho:", options)) != -1;) {
        switch (option) {
        case 'a': arch = optarg; break;
        case 'g': origin = optarg; break;
        case 'o': request.output = optarg; break;
        case 'h': fputs(usage, stdout); return 0;
        default: return STATUS_BAD_INPUT;
        }
    }
    request.arch = arch_named(arch);
    request.input = optind < argc && strcmp(argv[optind], "-") != 0 ? argv[optind] : NULL;
    if (!arch)
        cli_error("asm needs --arch, which is " ARCH_NAMES);
    else if (!request.arch)
        cli_error("unknown architecture '%s'; use " ARCH_NAMES, arch);
    else if (argc - optind > 1)
        cli_error("asm takes one FILE; see 'tercet asm --help'");
    else if (read_origin(origin, &request) && assemble_input(&request))
        return 0;
    return STATUS_BAD_INPUT;
}
