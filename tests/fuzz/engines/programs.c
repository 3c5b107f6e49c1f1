#include "tests/fuzz/engines/programs.h"

#include <inttypes.h>

enum { FUNCTIONS = 5 };

static void write_next_function(Writer *writer)
{
    writer_print(writer, "f%u", ++writer->function);
}

static void write_later_function(Writer *writer)
{
    writer_print(writer, "f%d", between(&writer->random, (int)writer->function + 1, FUNCTIONS));
}

static void write_edge32(Writer *writer)
{
    writer_print(writer, "%" PRId32, (int32_t)edge_value(&writer->random));
}

static void write_edge64(Writer *writer)
{
    writer_print(writer, "0x%" PRIx64, edge_value(&writer->random));
}

/* The functions are f1 to f5. Each calls only later ones, so the last must call none. */
static const Rule common_rules[] = {
    {"next", .write = write_next_function},
    {"later", .write = write_later_function},
    {"edge32", .write = write_edge32},
    {"edge64", .write = write_edge64},
    {NULL},
};

void write_program(Writer *writer, const Arch *arch, bool is_for_board)
{
    static const Rule *const rules[] = {[ARCH_SPARC] = sparc_rules, [ARCH_X86] = x86_rules, [ARCH_R600] = r600_rules};
    const Arch *first = arch_table;

    while (first->family != arch->family)
        first++;
    writer->rules = rules[arch->family];
    writer->common_rules = common_rules;
    writer->variant = is_for_board ? ON_BOARD : 1U << (arch - first);
    writer->context = arch;
    writer_expand(writer, "<program>");
}
