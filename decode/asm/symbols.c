/* Labels and constants. A name may be defined many times, and a use means the definition before it in the text. */
#include "decode/asm/job.h"

#include <stdlib.h>
#define uthash_fatal(message) give_up_for_memory(job)
#include <uthash.h>

struct Definition {
    const char *from;
    AsmValue value;
    unsigned pass; /* the last that gave it its value */
    bool is_label, provisional;
};

struct Symbol {
    AsmWord name;
    Buffer definitions; /* in the order of the text */
    UT_hash_handle hh;
};

static Definition *definitions_of(const Symbol *symbol, size_t *count)
{
    *count = symbol ? symbol->definitions.size / sizeof(Definition) : 0;
    return symbol ? (Definition *)symbol->definitions.bytes : NULL;
}

/* The last definition that holds from `at` or earlier, or else the first after it. Either may be NULL. */
static Definition *definition_near(const Symbol *symbol, const char *at, bool after)
{
    size_t count, low = 0;
    Definition *definitions = definitions_of(symbol, &count);

    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;

        if (definitions[middle].from <= at)
            low = middle + 1;
        else
            high = middle;
    }
    if (after)
        return low < count ? &definitions[low] : NULL;
    return low > 0 ? &definitions[low - 1] : NULL;
}

static Symbol *find_symbol(const Job *job, AsmWord name)
{
    Symbol *symbol;

    HASH_FIND(hh, job->symbols, name.text, name.length, symbol);
    return symbol;
}

static Symbol *add_symbol(Job *job, AsmWord name)
{
    Symbol *symbol = calloc(1, sizeof *symbol);

    if (!symbol)
        give_up_for_memory(job);
    symbol->name = name;
    HASH_ADD_KEYPTR(hh, job->symbols, name.text, name.length, symbol);
    return symbol;
}

static bool is_local(AsmWord name)
{
    return digit_value(*name.text) < 10;
}

static void check_name(Job *job, const Symbol *symbol, AsmWord name, const char *from, bool is_label)
{
    const Definition *before = definition_near(symbol, from - 1, false);

    if (before && (is_label || before->is_label) && !is_local(name))
        asm_error(&job->as, name.text, "'%.*s' is already defined", (int)name.length, name.text);
    if (job->back_end->is_register && job->back_end->is_register(name))
        asm_error(&job->as, name.text, "'%.*s' is a register; choose another name", (int)name.length, name.text);
}

static void update(Job *job, Definition *definition, AsmValue value)
{
    const AsmValue *old = &definition->value;

    if (old->number != value.number || old->known != value.known || old->addresses != value.addresses)
        job->changed = definition->from;
    definition->value = value;
    definition->pass = job->pass;
}

Symbol *define_symbol(Job *job, AsmWord name, const char *from, AsmValue value, bool is_label)
{
    Symbol *symbol = find_symbol(job, name);

    if (job->pass == 1) {
        symbol = symbol ? symbol : add_symbol(job, name);
        *(Definition *)buffer_append(job, &symbol->definitions, sizeof(Definition)) =
            (Definition){from, value, job->pass, is_label, job->provisional};
    } else if (definition_near(symbol, from, false)) {
        update(job, definition_near(symbol, from, false), value);
    }
    return symbol;
}

void define_constant(Job *job, AsmWord name, AsmValue value)
{
    const char *from = strchr(job->as.at, '\0');

    check_name(job, define_symbol(job, name, from, value, false), name, from, false);
}

void define_label(Job *job, AsmWord name)
{
    /* The other sections have no address until the code has been laid out. */
    bool known = job->section == SECTION_CODE;
    uint64_t address = job->base + job->out->size;

    job->provisional = !address_is_final(job) || job->back_end->sequential;

    Symbol *symbol = define_symbol(job, name, name.text, (AsmValue){known ? address : 0, NULL, known, 1}, true);
    check_name(job, symbol, name, name.text, true);
    if (job->provisional)
        *(Item *)buffer_append(job, &job->sections[job->section].items, sizeof(Item)) =
            (Item){name.text, symbol, address, .offset = job->out->size, .kind = ITEM_LABEL};
    job->provisional = false;
}

void move_label(Job *job, const Item *item)
{
    if (job->back_end->sequential)
        check_name(job, item->symbol, asm_word_at(item->text), item->text, true);
    update(job, definition_near(item->symbol, item->text, false), (AsmValue){asm_address(&job->as), NULL, true, 1});
}

/* A label further on will have moved about as far as this statement has. */
uint64_t label_address(const Job *job, const Definition *label)
{
    return (uint64_t)label->value.number + (label->provisional && label->pass < job->pass ? job->stretch : 0);
}

static AsmValue value_of(Job *job, const Definition *definition, AsmWord name)
{
    AsmValue value = definition ? definition->value : (AsmValue){.addresses = 1};

    job->provisional |= !definition || definition->provisional;
    if (definition && !value.known && job->pass > 1)
        asm_error(&job->as, name.text, "'%.*s' has no value: its definition is circular or wrong", (int)name.length,
                  name.text);
    job->uses++;
    job->last_used = value.known && definition->is_label ? definition : NULL;
    if (job->last_used)
        value.number = (int64_t)label_address(job, definition);
    value.at = name.text;
    return value;
}

static void report_unknown(Job *job, AsmWord name)
{
    Nearest nearest = nearest_to(name.text, name.length);
    char other[NEAREST_NAME_SIZE];
    int budget = 2000; /* a suggestion is not worth a long search in every pass */

    if (job->as.failed || errors_are_full(job))
        budget = 0;
    for (const Symbol *symbol = job->symbols; symbol && budget-- > 0; symbol = symbol->hh.next) {
        if (symbol->name.length < sizeof other && !is_local(symbol->name)) {
            *(char *)mempcpy(other, symbol->name.text, symbol->name.length) = '\0';
            nearest_offer(&nearest, other);
        }
    }

    unsigned nearest_label = nearest.distance;
    if (job->back_end->offer_registers && !job->as.failed && !errors_are_full(job))
        job->back_end->offer_registers(&nearest);
    asm_unknown(&job->as, name,
                nearest.distance < nearest_label && *nearest_hint(&nearest) ? "label or register" : "label", &nearest);
}

AsmValue symbol_value(Job *job, AsmWord name)
{
    const Symbol *symbol = find_symbol(job, name);
    const Definition *definition = definition_near(symbol, name.text, false);

    if (!definition)
        definition = definition_near(symbol, name.text, true);
    if (!definition && job->pass > 1)
        report_unknown(job, name);
    return value_of(job, definition, name);
}

AsmValue local_label_value(Job *job, AsmWord number, bool forward)
{
    const Definition *definition = definition_near(find_symbol(job, number), number.text, forward);

    if (!definition && job->pass > 1)
        asm_error(&job->as, number.text, "there is no label '%.*s:' %s this", (int)number.length, number.text,
                  forward ? "after" : "before");
    return value_of(job, definition, number);
}

static const Definition *as_named_label(const Symbol *symbol)
{
    size_t count;
    const Definition *first = definitions_of(symbol, &count);

    return count > 0 && first->is_label && !is_local(symbol->name) ? first : NULL;
}

/* The names follow the table, in one block. */
void export_labels(Job *job, TcAssembly *assembly)
{
    size_t count = 0, name_size = 0;

    for (const Symbol *symbol = job->symbols; symbol; symbol = symbol->hh.next) {
        count += as_named_label(symbol) != NULL;
        name_size += symbol->name.length + 1;
    }
    if (count == 0)
        return;
    assembly->labels = calloc(1, count * sizeof(TcLabel) + name_size);
    if (!assembly->labels)
        give_up_for_memory(job);

    char *name = (char *)(assembly->labels + count);
    for (const Symbol *symbol = job->symbols; symbol; symbol = symbol->hh.next) {
        if (as_named_label(symbol)) {
            assembly->labels[assembly->label_count++] = (TcLabel){name, as_named_label(symbol)->value.number};
            name = (char *)mempcpy(name, symbol->name.text, symbol->name.length) + 1;
        }
    }
}

void free_symbols(Job *job)
{
    Symbol *symbol = job->symbols;

    HASH_CLEAR(hh, job->symbols);
    while (symbol) {
        Symbol *next = symbol->hh.next;

        free(symbol->definitions.bytes);
        free(symbol);
        symbol = next;
    }
}
