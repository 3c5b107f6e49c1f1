/* From addresses to source lines. */
#include <dwarf.h>

#include "debugger/symbols/internal.h"

typedef struct {
    Dwarf_Die unit;
    Dwarf_Lines *rows; /* in order of address */
    size_t count;
    uint64_t bias;
} LineTable;

LineRow line_row(Dwarf_Lines *lines, size_t index)
{
    Dwarf_Line *line = dwarf_onesrcline(lines, index);
    LineRow row = {.name = dwarf_linesrc(line, NULL, NULL) ?: ""};
    int number = 0;

    dwarf_lineaddr(line, &row.address);
    dwarf_lineno(line, &number);
    dwarf_linebeginstatement(line, &row.is_statement);
    dwarf_lineendsequence(line, &row.ends_sequence);
    dwarf_lineprologueend(line, &row.ends_prologue);
    row.line = (unsigned)number;
    return row;
}

static bool find_table(Symbols *symbols, uint64_t address, LineTable *table)
{
    const Module *module = module_at(symbols, address);

    table->bias = module ? module->bias : 0;
    return module && file_unit_at(module->file, address - module->bias, &table->unit) &&
           !dwarf_getsrclines(&table->unit, &table->rows, &table->count);
}

static LineRow row_at(const LineTable *table, size_t index)
{
    LineRow row = line_row(table->rows, index);

    row.address += table->bias;
    return row;
}

static size_t rows_below(const LineTable *table, uint64_t address)
{
    size_t low = 0, high = table->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (row_at(table, middle).address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The row that speaks for an address: of those at one place, the last that starts a statement, or else the last. */
static bool find_row(const LineTable *table, uint64_t address, LineRow *found)
{
    size_t count = rows_below(table, address + 1);

    if (!count || (*found = row_at(table, --count)).ends_sequence)
        return false;
    while (!found->is_statement && count) {
        LineRow row = row_at(table, --count);

        if (row.address != found->address || row.ends_sequence)
            break;
        if (row.is_statement)
            *found = row;
    }
    return true;
}

static bool is_same_line(const LineRow *a, const LineRow *b)
{
    return a->line == b->line && strcmp(a->name, b->name) == 0;
}

/* Code of line 0, which belongs to no line, is counted to the one before it. */
bool symbols_line_at(Symbols *symbols, uint64_t address, SourceLine *line)
{
    LineTable table;
    LineRow row = {.address = address + 1}, other;

    if (!find_table(symbols, address, &table))
        return false;
    while (!row.line)
        if (!row.address || !find_row(&table, row.address - 1, &row))
            return false;
    while (row.address && find_row(&table, row.address - 1, &other) && is_same_line(&row, &other))
        row = other;
    *line = (SourceLine){.line = row.line, .start = row.address, .end = address, .is_statement = row.is_statement};
    for (size_t next; (next = rows_below(&table, line->end + 1)) < table.count;) {
        uint64_t end = row_at(&table, next).address;

        if (end <= line->end)
            break;
        line->end = end;
        if (!find_row(&table, end, &other) || (other.line && !is_same_line(&row, &other)))
            break;
    }
    source_name(symbols, &table.unit, row.name, line);
    return true;
}

/* Clang marks the end of a prologue. GCC starts a function's second statement there. */
uint64_t symbols_skip_prologue(Symbols *symbols, uint64_t entry, uint64_t end)
{
    LineTable table;
    uint64_t second = entry;
    unsigned statements = 0;

    if (!find_table(symbols, entry, &table) || dwarf_srclang(&table.unit) == DW_LANG_Mips_Assembler)
        return entry;
    for (size_t i = rows_below(&table, entry); i < table.count; i++) {
        LineRow row = row_at(&table, i);

        if (row.address >= end)
            break;
        if (row.ends_prologue)
            return row.address;
        if (row.is_statement && !row.ends_sequence && ++statements == 2)
            second = row.address;
    }
    return second;
}

bool symbols_line_of(Symbols *symbols, Dwarf_Die *die, unsigned file_attribute, unsigned line_attribute,
                     SourceLine *line)
{
    Dwarf_Attribute attribute;
    Dwarf_Die unit;
    Dwarf_Files *files;
    size_t count;

    if (!dwarf_attr_integrate(die, file_attribute, &attribute) ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, &count))
        return false;

    const char *name = dwarf_filesrc(files, die_number(die, file_attribute, count), NULL, NULL);

    if (!name)
        return false;
    source_name(symbols, &unit, name, line);
    line->line = (unsigned)die_number(die, line_attribute, 0);
    return true;
}
