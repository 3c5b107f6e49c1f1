/* From addresses to the names in symbol tables, and back. */
#include <inttypes.h>

#include "debugger/symbols/internal.h"
#include "decode/basics.h"
#include "decode/text.h"

bool ends_with_parts(const char *name, const char *tail, const char *separators)
{
    size_t length = strlen(name), size = strlen(tail);

    return size <= length && strcmp(name + length - size, tail) == 0 &&
           (size == length || strchr(separators, name[length - size - 1]));
}

void image_add_symbol(Image *image, char *name, uint64_t address, uint64_t size)
{
    *APPEND(image->symbols, image->symbol_count) =
        (ImageSymbol){.address = address, .size = size, .name = name, .rank = size > 0};
}

void image_free_symbols(Image *image)
{
    for (size_t i = 0; i < image->symbol_count; i++)
        free((char *)image->symbols[i].name);
    free(image->symbols);
}

void symbols_add_label(Symbols *symbols, const char *name, uint64_t address, uint64_t size)
{
    image_add_symbol(&symbols->labels, surely(strdup(name)), address, size);
    symbols->labels_are_sorted = false;
}

const Image *symbols_labels(Symbols *symbols)
{
    if (!symbols->labels_are_sorted)
        image_sort_symbols(&symbols->labels);
    symbols->labels_are_sorted = true;
    return &symbols->labels;
}

/* A label names nothing beyond the end of its mapping, unless it has a size or there is no memory to ask. */
static const ImageSymbol *label_at(Symbols *symbols, uint64_t address)
{
    enum { LONGEST_UNMAPPED = 1 << 12 };
    const ImageSymbol *label = image_symbol_at(symbols_labels(symbols), address);
    Mapping mapping;

    if (!label || label->size)
        return label;
    if (symbols->memory && memory_find(symbols->memory, label->address, &mapping) && mapping.start <= label->address)
        return address < mapping.end ? label : NULL;
    return address - label->address < LONGEST_UNMAPPED ? label : NULL;
}

const Image *module_names_at(const Module *module, uint64_t address)
{
    ModuleFile *file = module->file;
    const ImageSymbol *symbol = image_symbol_at(file_symbols(file), address - module->bias);

    return (!symbol || !symbol->size) && file_has_stub_at(file, address - module->bias) ? file_stubs(file)
                                                                                        : file_symbols(file);
}

static Place find_place(Symbols *symbols, uint64_t address)
{
    const Module *module = module_at(symbols, address);

    if (module)
        return locator_place(module_names_at(module, address), module->file->path, address - module->bias);
    if (label_at(symbols, address))
        return locator_place(&symbols->labels, "", address);
    return symbols->memory ? locator_find(symbols->locator, address) : (Place){0};
}

Place symbols_place(Symbols *symbols, uint64_t address)
{
    Place place = find_place(symbols, address);

    place.symbol = symbols_readable(symbols, place.symbol, true);
    return place;
}

int symbols_print_name(Symbols *symbols, uint64_t address, FILE *out)
{
    Place place = symbols_place(symbols, address);

    if (!place.symbol)
        return 0;
    return place.offset ? text_print(out, " <%s+%" PRIu64 ">", place.symbol, place.offset)
                        : text_print(out, " <%s>", place.symbol);
}

void symbols_print_address(Symbols *symbols, uint64_t address, FILE *out)
{
    fprintf(out, "0x%" PRIx64, address);
    symbols_print_name(symbols, address, out);
}

/* A version, as in "stdout@GLIBC_2.2.5", is no part of the name. */
const ImageSymbol *image_symbol_named(const Image *image, const char *name, const ImageSymbol *after)
{
    size_t length = strlen(name);

    for (size_t i = after ? after + 1 - image->symbols : 0; i < image->symbol_count; i++) {
        const char *own = image->symbols[i].name;

        if (*own == *name && strncmp(own, name, length) == 0 && (!own[length] || own[length] == '@'))
            return &image->symbols[i];
    }
    return NULL;
}

bool symbols_address(Symbols *symbols, const char *name, uint64_t *address)
{
    const ImageSymbol *symbol = image_symbol_named(symbols_labels(symbols), name, NULL);
    uint64_t bias = 0;

    for (size_t i = 0; !symbol && i < symbols->module_count; i++) {
        symbol = image_symbol_named(file_symbols(symbols->modules[i].file), name, NULL);
        bias = symbols->modules[i].bias;
    }
    if (symbol)
        *address = symbol->address + bias;
    return symbol;
}

bool symbols_is_stub(Symbols *symbols, uint64_t address)
{
    const Module *module = module_at(symbols, address);

    return module && file_has_stub_at(module->file, address - module->bias);
}

/* A symbol that has no size reaches to the next, or to the end of its mapping. */
static uint64_t end_of(Symbols *symbols, const Image *image, const ImageSymbol *symbol, uint64_t bias)
{
    Mapping mapping;
    uint64_t start = symbol->address + bias;
    uint64_t end = symbols->memory && memory_find(symbols->memory, start, &mapping) ? mapping.end : start;

    if (symbol->size)
        return start + symbol->size;
    if (symbol + 1 < image->symbols + image->symbol_count && (end == start || symbol[1].address + bias < end))
        return symbol[1].address + bias;
    return end;
}

bool symbols_function_at(Symbols *symbols, uint64_t address, FunctionRange *function)
{
    const Module *module = module_at(symbols, address);
    const Image *image = module ? module_names_at(module, address) : &symbols->labels;
    uint64_t bias = module ? module->bias : 0;
    const ImageSymbol *symbol = module ? image_symbol_at(image, address - bias) : label_at(symbols, address);

    if (!symbol || symbol->is_data)
        return false;
    *function = (FunctionRange){symbol->name, symbol->address + bias, end_of(symbols, image, symbol, bias), 0};
    function->name = symbols_readable(symbols, symbol->name, true);
    function->body = symbols_skip_prologue(symbols, function->start, function->end);
    return true;
}

typedef struct {
    unsigned kinds;
    const char *prefix;
    SymbolVisitor *visit;
    void *context;
} Search;

static void offer(const Search *search, unsigned kind, const char *name, uint64_t address)
{
    if (search->kinds & kind && after_prefix(name, search->prefix))
        search->visit(search->context, name, address);
}

/* A library may have several versions of a name at one address. */
static void offer_symbols(const Search *search, const Image *image, uint64_t bias)
{
    for (const ImageSymbol *symbol = image->symbols; symbol != image->symbols + image->symbol_count; symbol++)
        if (symbol == image->symbols || symbol[-1].address != symbol->address ||
            strcmp(symbol[-1].name, symbol->name) != 0)
            offer(search, symbol->is_data ? SYMBOL_VARIABLES : SYMBOL_FUNCTIONS, symbol->name, symbol->address + bias);
}

void symbols_each(Symbols *symbols, unsigned kinds, const char *prefix, SymbolVisitor *visit, void *context)
{
    const Search search = {kinds, prefix, visit, context};

    offer_symbols(&search, symbols_labels(symbols), 0);
    for (size_t i = 0; i < symbols->module_count; i++) {
        ModuleFile *file = symbols->modules[i].file;
        Dwarf_CU *cursor = NULL;
        Dwarf_Die unit;

        offer_symbols(&search, file_symbols(file), symbols->modules[i].bias);
        while (kinds & SYMBOL_FILES && file_is_quick(file) && file_next_unit(file, &cursor, &unit))
            if (dwarf_diename(&unit))
                offer(&search, SYMBOL_FILES, basename(dwarf_diename(&unit)), 0);
    }
}
