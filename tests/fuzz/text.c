/* Code in each form in which a user gives it. The first byte chooses the form, and the second the architecture. */
#include <string.h>
#include <sys/param.h>

#include "cli/case_options.h"
#include "cli/case_report.h"
#include "cli/cli.h"
#include "cli/disasm_listing.h"
#include "decode/hex.h"
#include "tests/fuzz/fuzz.h"
#include "verify/case_line.h"
#include "verify/judge.h"

enum { HEADER_SIZE = 2, LONGEST_LISTING = 1024, LIMIT = 50 };

static void disassemble(const Arch *arch, const char *bytes, size_t size)
{
    if (arch->family == ARCH_R600)
        list_r600_bytes((const uint8_t *)bytes, size, arch);
    else
        list_bytes((const uint8_t *)bytes, size, 0, arch, false);
}

static void assemble(const Arch *arch, const char *text, size_t size)
{
    TcAssembly assembly;

    if (tc_assemble(tc_arch(arch->name), text, size, 0, &assembly) && assembly.size)
        disassemble(arch, (const char *)assembly.bytes, MIN(assembly.size, LONGEST_LISTING));
    for (size_t i = 0; i < assembly.error_count; i++)
        REQUIRE(assembly.errors[i].offset <= size && *assembly.errors[i].message, "an error has no place or no cause");
    tc_free_assembly(&assembly);
}

static void parse_hex(const Arch *arch, const char *bytes, size_t size)
{
    char *text = surely(strndup(bytes, size)), error[HEX_ERROR_SIZE];
    uint8_t *code = surely(malloc(strlen(text) / 2 + 1));

    (void)arch;
    hex_parse(text, code, &size, error);
    free(code);
    free(text);
}

static void run_case(const Arch *arch, const char *bytes, size_t size)
{
    char *line = memcpy(surely(calloc(1, size + 1)), bytes, size), error[CASE_ERROR_SIZE];
    Case c = {0}, defaults = {0};
    Stages stages = {0};
    Report report = {0};
    bool is_good = case_read_line(&c, line, size, "cases.jsonl", error);

    case_add(&defaults, KEY_ARCH, "", arch->name);
    case_add_defaults(&c, &defaults);
    is_good = is_good && case_resolve(&c, error);
    c.limit = MIN(c.limit, LIMIT);
    if (is_good && judge(&stages, &c, DETAIL_ALL, &report, error)) {
        report_print(stdout, &c, &report, true);
        report_print_json(stdout, &c, &report);
        case_print_command(stdout, &c);
    } else {
        cli_listen_for_errors(report_print_json_error);
        case_refuse(error);
    }
    report_free(&report);
    stages_free(&stages);
    case_free(&defaults);
    case_free(&c);
    free(line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const readers[])(const Arch *, const char *, size_t) = {disassemble, assemble, parse_hex, run_case};

    if (size > HEADER_SIZE)
        readers[data[0] % (sizeof readers / sizeof *readers)](&arch_table[data[1] % ARCH_COUNT],
                                                              (const char *)data + HEADER_SIZE, size - HEADER_SIZE);
    return 0;
}
