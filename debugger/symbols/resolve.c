/* From the places that a user names to addresses. */
#include <ctype.h>
#include <dwarf.h>

#include "debugger/symbols/internal.h"
#include "decode/basics.h"
#include "decode/nearest.h"

typedef struct {
    Symbols *symbols;
    char text[PATH_MAX];
    const char *file;     /* NULL for any */
    const char *function; /* NULL for a line */
    unsigned line;
    const Module *module; /* that is being searched */

    SourceLine source;   /* of a file that matches */
    unsigned found_line; /* the least with code, from `line` on */
    uint64_t *addresses;
    size_t count;
} Search;

#define REFUSE(error, ...) (snprintf(error, SYMBOLS_ERROR_SIZE, __VA_ARGS__), false)

static char *trimmed(char *text)
{
    char *end = text + strlen(text);

    text += strspn(text, " \t'\"");
    while (end > text && strchr(" \t'\"", end[-1]))
        *--end = '\0';
    return text;
}

static bool parse(Search *search, const char *text, const char *current_path, char error[SYMBOLS_ERROR_SIZE])
{
    snprintf(search->text, sizeof search->text, "%s", text);

    char *colon = strchr(search->text, ':'), *end;

    if (colon && colon[1] == ':')
        colon = NULL;
    if (colon) {
        *colon = '\0';
        search->file = trimmed(search->text);
    }

    const char *last = trimmed(colon ? colon + 1 : search->text);
    unsigned long line = strtoul(last, &end, 10);

    if (!*last)
        return REFUSE(error, "a function or a line is missing");
    if (!isdigit((unsigned char)*last) || *end) {
        search->function = last;
        return true;
    }
    if (!line || line > INT_MAX)
        return REFUSE(error, "there is no line %.40s", last);
    search->line = (unsigned)line;
    search->file = search->file ?: current_path;
    return search->file || REFUSE(error, "there is no current source file; name one, as in main.c:%u", search->line);
}

static bool ends_path(const char *path, const char *tail)
{
    return ends_with_parts(path, after_prefix(tail, "./") ?: tail, "/");
}

static void add(Search *search, uint64_t address)
{
    for (size_t i = 0; i < search->count; i++)
        if (search->addresses[i] == address)
            return;
    *APPEND(search->addresses, search->count) = address;
}

static uint64_t past_prologue(Symbols *symbols, uint64_t address)
{
    FunctionRange function;

    return symbols_function_at(symbols, address, &function) && function.start == address ? function.body : address;
}

/* ---- Functions ---- */

static void add_function(Search *search, uint64_t entry)
{
    SourceLine line;

    if (!search->file || (symbols_line_at(search->symbols, entry, &line) && ends_path(line.path, search->file)))
        add(search, past_prologue(search->symbols, entry));
}

/* An inlined copy's entry may be an instruction that is not its own. */
static int add_inlined(Dwarf_Die *copy, void *context)
{
    Search *search = context;
    Dwarf_Addr entry, base, start, end, first = UINT64_MAX;

    if (!die_entry(copy, &entry))
        return DWARF_CB_OK;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(copy, at, &base, &start, &end)) > 0;)
        if (start < end && end > entry && start < first)
            first = start;
    add(search, (first > entry && first != UINT64_MAX ? first : entry) + search->module->bias);
    return DWARF_CB_OK;
}

/* The compiler may move part of a function away, and gives that part the same name. */
static bool is_fragment(Symbols *symbols, uint64_t address)
{
    const char *name = symbols_place(symbols, address).symbol ?: "";

    return strstr(name, ".part.") || strstr(name, ".cold");
}

static void find_described(Search *search)
{
    const GlobalName *name = file_find_name(search->module->file, search->function);

    for (size_t i = 0; name && i < name->count; i++) {
        Dwarf_Die *die = &name->dies[i];
        SourceLine line;
        uint64_t entry;

        if (dwarf_tag(die) != DW_TAG_subprogram)
            continue;
        if (symbols_line_of(search->symbols, die, DW_AT_decl_file, DW_AT_decl_line, &line)) {
            if (search->file && !ends_path(line.path, search->file))
                continue;
            search->source = search->source.path ? search->source : line;
        }
        if (die_entry(die, &entry) && !is_fragment(search->symbols, entry + search->module->bias))
            add_function(search, entry + search->module->bias);
        else if (dwarf_func_inline(die) > 0)
            dwarf_func_inline_instances(die, add_inlined, search);
    }
}

/* Which function a resolver will choose is not known, but calls from other modules pass their linkage tables. */
static bool add_stubs(Search *search)
{
    bool has_any = false;

    for (size_t i = 0; i < search->symbols->module_count; i++) {
        const Module *module = &search->symbols->modules[i];
        const ImageSymbol *stub = image_symbol_named(file_stubs(module->file), search->function, NULL);

        if (stub)
            add(search, stub->address + module->bias);
        has_any |= stub != NULL;
    }
    return has_any;
}

static void find_in_table(Search *search, const Image *image, uint64_t bias)
{
    for (const ImageSymbol *symbol = NULL; (symbol = image_symbol_named(image, search->function, symbol));)
        if (!symbol->is_data && !(symbol->is_resolver && add_stubs(search)))
            add_function(search, symbol->address + bias);
    for (const ImageSymbol *symbol = image->symbols; symbol != image->symbols + image->symbol_count; symbol++)
        if (!symbol->is_data && symbols_is_cxx_name(search->symbols, symbol->name, search->function))
            add_function(search, symbol->address + bias);
}

void symbols_offer_name(void *nearest, const char *name, uint64_t address)
{
    (void)address;
    nearest_offer(nearest, name);
}

/* The loader has private copies of the C library's functions, which nobody means. */
static bool find_function(Search *search, char error[SYMBOLS_ERROR_SIZE])
{
    Symbols *symbols = search->symbols;
    bool is_early = symbols->module_count == 2; /* only the program and the loader are there */

    find_in_table(search, symbols_labels(symbols), 0);
    for (size_t i = 0; i < symbols->module_count; i++) {
        ModuleFile *file = symbols->modules[i].file;

        search->module = &symbols->modules[i];
        if (file->role == FILE_LOADER && (search->count || (is_early && !search->file && *search->function != '_')))
            break;
        if (file_is_quick(file))
            find_described(search);
        find_in_table(search, strstr(search->function, "@plt") ? file_stubs(file) : file_symbols(file),
                      search->module->bias);
    }
    if (search->count)
        return true;
    if (search->file)
        return REFUSE(error, "no function '%.80s' in %.80s", search->function, search->file);

    Nearest nearest = nearest_to(search->function, strlen(search->function));

    symbols_each(symbols, SYMBOL_FUNCTIONS, "", symbols_offer_name, &nearest);
    return REFUSE(error, "no function '%.80s'%s", search->function,
                  strcmp(nearest.name, search->function) != 0 ? nearest_hint(&nearest) : "");
}

/* ---- Lines ---- */

static bool is_wanted_file(Search *search, Dwarf_Die *unit, const char *name)
{
    SourceLine source = {0};

    if (!name || strcmp(basename(name), basename(search->file)) != 0)
        return false;
    source_name(search->symbols, unit, name, &source);
    if (!ends_path(source.path, search->file) && strcmp(source.path, search->file) != 0)
        return false;
    search->source = source;
    return true;
}

static bool uses_wanted_file(Search *search, Dwarf_Die *unit)
{
    Dwarf_Files *files;
    size_t count;

    if (dwarf_getsrcfiles(unit, &files, &count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (is_wanted_file(search, unit, dwarf_filesrc(files, i, NULL, NULL)))
            return true;
    return false;
}

static const void *function_around(Symbols *symbols, uint64_t address)
{
    Scopes scopes;

    return scopes_at(symbols, address, 0, &scopes) && scopes.count ? scopes.dies[scopes.function].addr : NULL;
}

/* A line gets one address in each function, or inlined copy of one: its first. */
static void find_in_unit(Search *search, Dwarf_Die *unit)
{
    Dwarf_Lines *lines;
    size_t count, function_count = 0;
    const void **functions = NULL;

    if (!uses_wanted_file(search, unit) || dwarf_getsrclines(unit, &lines, &count))
        return;
    for (size_t i = 0; i < count; i++) {
        LineRow row = line_row(lines, i);
        uint64_t address = row.address + search->module->bias;

        if (row.line < search->line || row.line > search->found_line || !row.is_statement || row.ends_sequence ||
            !is_wanted_file(search, unit, row.name) || dwarf_haspc(unit, row.address) <= 0)
            continue;
        if (row.line < search->found_line)
            search->count = function_count = 0;
        search->found_line = row.line;

        const void *function = function_around(search->symbols, address);
        size_t seen = 0;

        while (seen < function_count && functions[seen] != function)
            seen++;
        if (seen == function_count) {
            *APPEND(functions, function_count) = function;
            add(search, past_prologue(search->symbols, address));
        }
    }
    free(functions);
}

static bool find_file(Search *search, char error[SYMBOLS_ERROR_SIZE])
{
    Symbols *symbols = search->symbols;

    search->found_line = UINT_MAX;
    for (int pass = 0; pass < 2 && !search->source.path; pass++)
        for (size_t i = 0; i < symbols->module_count; i++) {
            Dwarf_CU *cursor = NULL;
            Dwarf_Die unit;

            search->module = &symbols->modules[i];
            while (file_is_quick(search->module->file) == !pass && file_next_unit(search->module->file, &cursor, &unit))
                find_in_unit(search, &unit);
        }
    if (search->source.path)
        return true;

    Nearest nearest = nearest_to(search->file, strlen(search->file));

    symbols_each(symbols, SYMBOL_FILES, "", symbols_offer_name, &nearest);
    return REFUSE(error, "no source file '%.120s'%s", search->file, nearest_hint(&nearest));
}

static bool run(Search *search, const char *text, const char *current_path, char error[SYMBOLS_ERROR_SIZE])
{
    return parse(search, text, current_path, error) && (search->function ? find_function : find_file)(search, error);
}

size_t symbols_resolve(Symbols *symbols, const char *text, const char *current_path, uint64_t **addresses,
                       char error[SYMBOLS_ERROR_SIZE])
{
    Search search = {.symbols = symbols};

    if (run(&search, text, current_path, error) && !search.count)
        snprintf(error, SYMBOLS_ERROR_SIZE, "%.120s has no code at or after line %u", search.source.file, search.line);
    *addresses = search.addresses;
    return search.count;
}

bool symbols_find_line(Symbols *symbols, const char *text, const char *current_path, SourceLine *line,
                       char error[SYMBOLS_ERROR_SIZE])
{
    Search search = {.symbols = symbols};
    bool is_found = run(&search, text, current_path, error);

    *line = search.source;
    if (!search.function)
        line->line = search.line;
    if (is_found && !line->path && !symbols_line_at(symbols, *search.addresses, line))
        is_found = REFUSE(error, "'%.80s' has no line information", search.function);
    free(search.addresses);
    return is_found;
}
