/* `tercet asm`: its options, its files and its messages. */
#include "cli/cli.h"
#include "decode/arch.h"
#include "decode/hex.h"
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
    const TcArch *arch;
    uint64_t origin;
    const char *input, *output; /* either may be NULL */
} Request;

typedef struct {
    const char *name;
    char *text;
    size_t length;
} Source;

/* Shows the line, or of a long one the part around the place, with a caret under the place. */
static void print_error(const Source *source, const TcAssemblyError *error)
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

static void print_hex(const TcAssembly *assembly)
{
    char text[BUFSIZ];

    for (size_t at = 0, size; (size = MIN(assembly->size - at, sizeof text / 2)); at += size)
        fwrite(text, 1, hex_write(text, assembly->bytes + at, size) - text, stdout);
    putchar('\n');
}

static bool assemble(const Request *request, const Source *source)
{
    TcAssembly assembly;
    bool done = tc_assemble(request->arch, source->text, source->length, request->origin, &assembly);

    for (size_t i = 0; i < assembly.error_count; i++)
        print_error(source, &assembly.errors[i]);
    if (assembly.error_count == TC_ASSEMBLY_ERROR_LIMIT)
        cli_error("stopped after %d errors", TC_ASSEMBLY_ERROR_LIMIT);
    if (done && !request->output) {
        print_hex(&assembly);
    } else if (done && !file_write(request->output, assembly.bytes, assembly.size)) {
        cli_error("%s: %m", request->output);
        done = false;
    }
    tc_free_assembly(&assembly);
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

    if (!file || !(source.text = file_read(file, TC_ASSEMBLY_TEXT_LIMIT, true, &source.length)))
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
    if (!number_parse(text, &request->origin) || (tc_address_bits(request->arch) == 32 && request->origin >> 32))
        cli_error("--origin: '%s' is not an address of %u bits, in decimal or with 0x", text,
                  tc_address_bits(request->arch));
    else if (request->origin % tc_code_unit(request->arch) != 0)
        cli_error("--origin: '%s' is not a multiple of %u", text, tc_code_unit(request->arch));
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
        case 'h': fputs(usage, stdout); return cli_finish(0);
        default: return STATUS_BAD_INPUT;
        }
    }
    request.input = optind < argc && strcmp(argv[optind], "-") != 0 ? argv[optind] : NULL;
    if (!arch)
        cli_error("asm needs --arch, which is " ARCH_NAMES);
    else if (argc - optind > 1)
        cli_error("asm takes one FILE; see 'tercet asm --help'");
    else if (request.input && cli_is_no_path(request.input))
        cli_error("%.300s: %m; text that is in no file goes on standard input", request.input);
    else if ((request.arch = cli_arch(arch)) && read_origin(origin, &request) && assemble_input(&request))
        return cli_finish(0);
    return STATUS_BAD_INPUT;
}
