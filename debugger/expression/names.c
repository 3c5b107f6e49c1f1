/* Looks a name up: in the function, in its unit, and then in each module. */
#include <dwarf.h>

#include "debugger/expression/variables.h"
#include "decode/nearest.h"

bool visit_locals(Scopes *scopes, int tag, LocalVisitor *visit, void *context)
{
    for (unsigned i = scopes->count; i-- > scopes->function;) {
        Dwarf_Die child;

        EACH_CHILD (child, &scopes->dies[i])
            if (dwarf_tag(&child) == tag && dwarf_diename(&child) && !dwarf_hasattr(&child, DW_AT_declaration) &&
                visit(context, &child, dwarf_diename(&child)))
                return true;
    }
    return false;
}

/* It is 0 if the variable has none. */
static uint64_t fixed_address(Dwarf_Die *die)
{
    Dwarf_Attribute attribute, entry;
    Dwarf_Addr address = 0;
    Dwarf_Op *ops;
    size_t length;

    if (dwarf_getlocation(dwarf_attr(die, DW_AT_location, &attribute), &ops, &length) || length != 1)
        return 0;
    if (ops->atom == DW_OP_addrx && !dwarf_getlocation_attr(&attribute, ops, &entry))
        dwarf_formaddr(&entry, &address);
    return ops->atom == DW_OP_addr ? ops->number : address;
}

/* `scopes` is NULL for a variable at the top level. */
Binding binding_of_variable(Evaluator *e, const Scopes *scopes, ModuleFile *file, Dwarf_Die *die)
{
    Binding binding = {.kind = BINDING_DESCRIBED,
                       .name = dwarf_diename(die),
                       .type = type_of_die(&e->types, file, die),
                       .file = file,
                       .die = *die,
                       .is_local = scopes && dwarf_hasattr(die, DW_AT_location) && !fixed_address(die)};

    if (binding.is_local)
        binding.function = scopes->dies[0];
    return binding;
}

typedef struct {
    const char *name;
    Dwarf_Die die;
} Wanted;

static bool is_wanted(void *context, Dwarf_Die *variable, const char *name)
{
    Wanted *wanted = context;

    wanted->die = *variable;
    return strcmp(name, wanted->name) == 0;
}

bool binding_find_local(Evaluator *e, Scopes *scopes, const char *name, Binding *binding)
{
    Wanted wanted = {.name = name};

    if (!visit_locals(scopes, DW_TAG_variable, is_wanted, &wanted) &&
        !visit_locals(scopes, DW_TAG_formal_parameter, is_wanted, &wanted))
        return false;
    *binding = binding_of_variable(e, scopes, scopes->module->file, &wanted.die);
    return true;
}

static bool find_enumerator(Evaluator *e, ModuleFile *file, Dwarf_Die *scope, const char *name, Binding *binding)
{
    Dwarf_Die child;

    EACH_CHILD (child, scope) {
        DataType *type = dwarf_tag(&child) == DW_TAG_enumeration_type ? type_from_die(&e->types, file, &child) : NULL;
        const Member *members = type && type->kind == TYPE_ENUM ? type_members(&e->types, type) : NULL;

        for (size_t i = 0; members && i < type->member_count; i++)
            if (strcmp(members[i].name ?: "", name) == 0) {
                *binding = (Binding){.kind = BINDING_CONSTANT, .type = type, .number = members[i].position};
                return true;
            }
    }
    return false;
}

static Binding binding_at(ModuleFile *file, const char *name, DataType *type, uint64_t address)
{
    return (Binding){.kind = BINDING_ADDRESS, .name = name, .type = type, .file = file, .number = address};
}

/* With no type to go by, a variable is an integer of its size, or else bytes. */
static Binding binding_of_symbol(Evaluator *e, ModuleFile *file, const ImageSymbol *symbol)
{
    DataType *type = type_lane(&e->types, symbol->size ?: 4, true);

    if (!symbol->is_data)
        return binding_at(file, symbol->name, e->types.unknown_code, symbol->address);
    if (symbol->size && (type->size != symbol->size || symbol->size > sizeof(uint64_t)))
        type = type_array(&e->types, type_lane(&e->types, 1, false), symbol->size);
    type = type_new(&e->types, (DataType){.kind = TYPE_TYPEDEF,
                                          .name = "<data variable, no debug info>",
                                          .size = type->size,
                                          .is_guessed = true,
                                          .target = type});
    return binding_at(file, symbol->name, type, symbol->address);
}

/* A declaration has only the type, and a symbol table the address: a program has its own copy of a library's variable.
 */
static bool bind_global(Evaluator *e, ModuleFile *file, Dwarf_Die *die, bool may_be_declared, Binding *binding)
{
    const char *name = dwarf_diename(die);
    int tag = dwarf_tag(die);
    Dwarf_Die unit;
    uint64_t entry;

    if (tag == DW_TAG_enumerator)
        return find_enumerator(e, file, dwarf_diecu(die, &unit, NULL, NULL), name, binding);
    if (tag == DW_TAG_subprogram && die_entry(die, &entry)) {
        *binding = binding_at(file, name, type_from_die(&e->types, file, die), entry);
        return true;
    }
    if (tag != DW_TAG_variable)
        return false;
    *binding = binding_of_variable(e, NULL, file, die);
    if (dwarf_hasattr(die, DW_AT_location) || dwarf_hasattr(die, DW_AT_const_value))
        return true;

    const ImageSymbol *symbol = may_be_declared ? image_symbol_named(file_symbols(file), name, NULL) : NULL;

    if (symbol)
        *binding = binding_at(file, name, binding->type, symbol->address);
    return symbol || (may_be_declared && !dwarf_hasattr(die, DW_AT_declaration));
}

/* With a unit, only what that defines counts. */
static bool find_described(Evaluator *e, ModuleFile *file, const Dwarf_CU *unit, const char *text, Binding *binding)
{
    const GlobalName *name = file_find_name(file, text);

    for (int pass = 0; name && pass < (unit ? 1 : 2); pass++)
        for (size_t i = 0; i < name->count; i++)
            if ((!unit || name->dies[i].cu == unit) && bind_global(e, file, &name->dies[i], pass, binding))
                return true;
    return false;
}

/* A library's separate debug file is opened only for a name that the library is known to have. */
static bool find_in_file(Evaluator *e, ModuleFile *file, const char *name, Binding *binding)
{
    const ImageSymbol *symbol = image_symbol_named(file_symbols(file), name, NULL);
    ImageSymbol own;

    if ((symbol || file_is_quick(file)) && find_described(e, file, NULL, name, binding))
        return true;
    if (symbol)
        *binding = binding_of_symbol(e, file, symbol);
    if (symbol || !file_thread_symbol(file, name, &own))
        return symbol;
    *binding = binding_of_symbol(e, file, &own);
    binding->kind = BINDING_THREAD;
    return true;
}

/* As in "function::variable". */
static bool find_qualified(Evaluator *e, const char *name, const char *colons, Binding *binding)
{
    char function_name[NAME_MAX];
    FunctionRange function;
    uint64_t address;
    Scopes scopes;

    snprintf(function_name, sizeof function_name, "%.*s", (int)(colons - name), name);
    return symbols_address(e->symbols, function_name, &address) &&
           symbols_function_at(e->symbols, address, &function) &&
           scopes_at(e->symbols, function.body, UINT_MAX, &scopes) &&
           binding_find_local(e, &scopes, colons + 2, binding);
}

/* The symbol gives the address. The type comes from a variable of the last word's name that lies there. */
static bool find_cxx(Evaluator *e, const char *name, Binding *binding)
{
    for (size_t i = 0; i < e->symbols->module_count; i++) {
        ModuleFile *file = e->symbols->modules[i].file;
        const Image *image = file_symbols(file);

        for (const ImageSymbol *symbol = image->symbols; symbol != image->symbols + image->symbol_count; symbol++) {
            if (!symbols_is_cxx_name(e->symbols, symbol->name, name))
                continue;

            const GlobalName *same = file_find_name(file, strrchr(name, ':') + 1);

            *binding = binding_of_symbol(e, file, symbol);
            for (size_t j = 0; same && j < same->count; j++)
                if (fixed_address(&same->dies[j]) == symbol->address)
                    *binding = binding_of_variable(e, NULL, file, &same->dies[j]);
            return true;
        }
    }
    return false;
}

bool binding_find(Evaluator *e, Scopes *scopes, const char *name, Binding *binding)
{
    Symbols *symbols = e->symbols;
    const ImageSymbol *label = image_symbol_named(symbols_labels(symbols), name, NULL);
    const char *colons = strstr(name, "::");

    if (colons && colons != name)
        return find_qualified(e, name, colons, binding) || find_cxx(e, name, binding);
    if (colons)
        name += 2;
    else if (binding_find_local(e, scopes, name, binding))
        return true;
    for (unsigned i = scopes->count; i--;)
        if (find_enumerator(e, scopes->module->file, &scopes->dies[i], name, binding))
            return true;
    if (scopes->unit.cu && find_described(e, scopes->module->file, scopes->unit.cu, name, binding))
        return true;
    for (size_t i = 0; !label && i < symbols->module_count; i++)
        if (find_in_file(e, symbols->modules[i].file, name, binding))
            return true;
    if (label)
        *binding = binding_of_symbol(e, NULL, label);
    return label;
}

typedef struct {
    SymbolVisitor *visit;
    void *context;
} Forward;

static bool forward_name(void *context, Dwarf_Die *variable, const char *name)
{
    const Forward *forward = context;

    (void)variable;
    forward->visit(forward->context, name, 0);
    return false;
}

static void visit_names(Scopes *scopes, SymbolVisitor *visit, void *context)
{
    visit_locals(scopes, DW_TAG_variable, forward_name, &(Forward){visit, context});
    visit_locals(scopes, DW_TAG_formal_parameter, forward_name, &(Forward){visit, context});
}

void each_local(Evaluator *evaluator, const StackFrame *frame, SymbolVisitor *visit, void *context)
{
    Scopes scopes;

    if (frame && scopes_at(evaluator->symbols, frame->site, frame->inner_frames, &scopes))
        visit_names(&scopes, visit, context);
}

void binding_refuse(Evaluator *e, Scopes *scopes, const char *name)
{
    Nearest nearest = nearest_to(name, strlen(name));

    if (guest_find_register(e->symbols->guest, name) >= 0)
        evaluator_fail(e, "no symbol '%s' here; the register is $%s", name, name);
    visit_names(scopes, symbols_offer_name, &nearest);
    symbols_each(e->symbols, SYMBOL_FUNCTIONS | SYMBOL_VARIABLES, "", symbols_offer_name, &nearest);
    evaluator_fail(e, "no symbol '%.100s' here%s", name, nearest_hint(&nearest));
}
