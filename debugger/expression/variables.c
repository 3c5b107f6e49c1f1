/* Reads variables from where DWARF says that they are, and lists those of a frame. */
#include "debugger/expression/variables.h"

#include <dwarf.h>
#include <sys/param.h>

#include "decode/text.h"

/* The length is 0 if there is none for this site. */
static void find_expression(Dwarf_Attribute *attribute, uint64_t site, Dwarf_Op **ops, size_t *length)
{
    if (!attribute || dwarf_getlocation_addr(attribute, site, ops, length, 1) < 1)
        *length = 0;
}

static void place(Binding *binding, uint64_t site)
{
    Dwarf_Attribute attribute;

    find_expression(dwarf_attr(&binding->die, DW_AT_location, &binding->attribute), site, &binding->ops,
                    &binding->length);
    if (binding->is_local)
        find_expression(dwarf_attr(&binding->function, DW_AT_frame_base, &attribute), site, &binding->frame_base,
                        &binding->frame_base_length);
    binding->site = site;
    binding->is_placed = true;
}

/* The innermost frame of a local's function, from the chosen one outwards. */
static const StackFrame *frame_of(Evaluator *e, Binding *binding, uint64_t bias, StackFrame *outer)
{
    const StackFrame *frame = evaluator_frame(e);

    if (binding->is_placed && binding->site == frame->site - bias)
        return frame;
    for (; dwarf_haspc(&binding->function, frame->site - bias) <= 0; frame = outer)
        if (!stack_caller(&e->subject, frame, outer))
            evaluator_fail(e, "'%s' belongs to %s, which is not running", binding->name,
                           dwarf_diename(&binding->function) ?: "a function");
    return frame;
}

static Datum lost(DataType *type)
{
    return (Datum){.type = type, .is_lost = true};
}

static Datum of_bytes(Evaluator *e, DataType *type, const void *bytes, uint64_t size)
{
    Datum datum = datum_blank(e, type);

    memcpy(datum_bytes(&datum), bytes, MIN(size, type->size));
    return datum;
}

static Datum of_number(Evaluator *e, DataType *type, Wide number)
{
    return type->size > sizeof number ? lost(type) : datum_of_integer(e, type, number);
}

static Datum of_piece(Evaluator *e, const StackFrame *frame, const Piece *piece, DataType *type)
{
    switch (piece->kind) {
    case PIECE_MEMORY: return datum_at(e, type, piece->number);
    case PIECE_REGISTER: return register_holding(e, frame, e->symbols->dwarf_registers[piece->number], type);
    case PIECE_NUMBER:
        return type->size > symbols_word_size(e->symbols) ? lost(type) : of_number(e, type, piece->number);
    case PIECE_BYTES: return of_bytes(e, type, piece->bytes, piece->number);
    default: return lost(type);
    }
}

static Datum of_pieces(Evaluator *e, const LocationContext *context, const Binding *binding, DataType *type)
{
    Datum datum = datum_blank(e, type);
    Piece piece;

    datum.lost = memset(evaluator_scratch(e, type->size), true, type->size);
    for (size_t next = 0, offset = 0; next < binding->length; offset += piece.size) {
        next += location_evaluate(context, binding->ops + next, binding->length - next, &piece);
        if (!piece.size || piece.size > type->size - offset)
            break;

        Datum part = of_piece(e, context->frame, &piece, type_array(&e->types, e->types.character, piece.size));

        if (part.is_lost)
            continue;
        memcpy(datum_bytes(&datum) + offset, datum_fetch(e, &part), piece.size);
        memset(datum.lost + offset, false, piece.size);
    }
    datum.is_lost = type_is_scalar(type_plain(type)) ? memchr(datum.lost, true, type->size) != NULL
                                                     : !memchr(datum.lost, false, type->size);
    return datum;
}

static Datum of_constant(Evaluator *e, Binding *binding)
{
    Dwarf_Attribute attribute;
    Dwarf_Block block;
    Dwarf_Word number;

    if (!dwarf_attr_integrate(&binding->die, DW_AT_const_value, &attribute))
        return lost(binding->type);
    if (!dwarf_formblock(&attribute, &block))
        return of_bytes(e, binding->type, block.data, block.length);
    if (!dwarf_formudata(&attribute, &number))
        return of_number(e, binding->type, (int64_t)number);

    const char *text = dwarf_formstring(&attribute);

    return text ? of_bytes(e, binding->type, text, strlen(text)) : lost(binding->type);
}

/* A bound is an expression, or a variable that the compiler has made for it. */
static uint64_t dynamic_count(Evaluator *e, const LocationContext *context, const Binding *owner, Dwarf_Die *range)
{
    unsigned name = dwarf_hasattr(range, DW_AT_count) ? DW_AT_count : DW_AT_upper_bound;
    Dwarf_Attribute attribute;
    Dwarf_Die variable;
    bool is_variable = die_reference(range, name, &variable);
    Dwarf_Op *ops = NULL;
    size_t length;
    Piece piece;

    find_expression(is_variable ? dwarf_attr(&variable, DW_AT_location, &attribute)
                                : dwarf_attr(range, name, &attribute),
                    owner->site, &ops, &length);
    location_evaluate(context, ops, length, &piece);
    if (!is_variable && piece.kind == PIECE_MEMORY)
        piece.kind = PIECE_NUMBER;

    Datum bound = of_piece(e, context->frame, &piece, e->types.long_types[false]);

    return bound.is_lost ? 0 : symbols_wrap(e->symbols, (uint64_t)datum_integer(e, bound) + (name != DW_AT_count));
}

static DataType *with_bounds(Evaluator *e, const LocationContext *context, const Binding *owner, DataType *type)
{
    if (type->kind != TYPE_ARRAY)
        return type;

    DataType *element = with_bounds(e, context, owner, type->target);

    if (!type->is_dynamic && element == type->target)
        return type;
    return type_array(&e->types, element,
                      type->is_dynamic ? dynamic_count(e, context, owner, &type->die) : type->count);
}

static Datum read_described(Evaluator *e, Binding *binding, const Module *module)
{
    StackFrame outer;
    const StackFrame *frame = binding->is_local ? frame_of(e, binding, module->bias, &outer) : NULL;
    uint64_t site = frame ? frame->site - module->bias : 0;
    Piece piece;

    if (!binding->is_placed || binding->site != site)
        place(binding, site);
    if (!binding->length)
        return of_constant(e, binding);

    const LocationContext context = {
        &e->subject, frame, module, &binding->attribute, binding->frame_base, binding->frame_base_length, 0};
    DataType *type = with_bounds(e, &context, binding, binding->type);

    location_evaluate(&context, binding->ops, binding->length, &piece);
    return piece.size ? of_pieces(e, &context, binding, type) : of_piece(e, frame, &piece, type);
}

Datum binding_read(Evaluator *e, Binding *binding)
{
    const Module *module = module_of(e->symbols, binding->file);
    uint64_t block = 0;

    if (binding->kind == BINDING_CONSTANT)
        return datum_of_integer(e, binding->type, (int64_t)binding->number);
    if (binding->file && !module)
        evaluator_fail(e, "'%s' is in %s, which is not loaded", binding->name, basename(binding->file->path));
    if (binding->kind == BINDING_THREAD && !module_thread_block(&e->subject, module, &block))
        evaluator_fail(e, "this thread's copy of '%s' cannot be found", binding->name);
    if (binding->kind == BINDING_THREAD)
        return datum_at(e, binding->type, block + binding->number);
    if (binding->kind == BINDING_ADDRESS)
        return datum_at(e, binding->type, binding->number + (module ? module->bias : 0));
    if (e->is_dry && (!e->subject.cpu || binding->type->kind != TYPE_ARRAY))
        return datum_at(e, binding->type, 0);
    return read_described(e, binding, module);
}

typedef struct {
    Evaluator *e;
    Scopes scopes;
    VariableListing listing;
    FILE *out;
    int count;
} Listing;

static bool print_value_of(Listing *listing, Dwarf_Die *variable)
{
    Evaluator *e = listing->e;

    if (_setjmp(e->on_error))
        return false;

    Binding binding = binding_of_variable(e, &listing->scopes, listing->scopes.module->file, variable);
    Datum datum = binding_read(e, &binding);

    if (listing->listing == VARIABLES_CALL && !type_is_scalar(type_plain(datum.type))) {
        fputs("...", listing->out);
        return true;
    }
    if (listing->listing != VARIABLES_CALL)
        datum = datum_referent(e, datum);
    if (!datum.is_lost)
        datum_fetch(e, &datum);
    print_nested(e, &datum, listing->out);
    return true;
}

static bool print_variable(void *context, Dwarf_Die *variable, const char *name)
{
    Listing *listing = context;
    bool is_call = listing->listing == VARIABLES_CALL;

    text_print(listing->out, "%s%s%s", is_call && listing->count ? ", " : "", name, is_call ? "=" : " = ");
    if (!print_value_of(listing, variable))
        fprintf(listing->out, "<error: %s>", listing->e->error);
    if (!is_call)
        fputc('\n', listing->out);
    listing->count++;
    return false;
}

int print_variables(Evaluator *evaluator, const Subject *subject, const StackFrame *frame, VariableListing listing,
                    FILE *out)
{
    Listing state = {.e = evaluator, .listing = listing, .out = out};

    if (!subject->cpu)
        return -1;
    evaluator_begin(evaluator, subject, frame);
    frame = evaluator_frame(evaluator);
    if (!scopes_at(evaluator->symbols, frame->site, frame->inner_frames, &state.scopes) || !state.scopes.count)
        return -1;
    visit_locals(&state.scopes, listing == VARIABLES_LOCALS ? DW_TAG_variable : DW_TAG_formal_parameter, print_variable,
                 &state);
    return state.count;
}

static Datum result_in(Evaluator *e, const char *name, DataType *type)
{
    int number = name ? guest_find_register(e->symbols->guest, name) : -1;

    return number < 0 ? lost(type) : register_holding(e, NULL, number, type);
}

static Datum scalar_result(Evaluator *e, DataType *type)
{
    const GuestFrames *frames = e->symbols->frames;
    const DataType *plain = type_plain(type);
    unsigned word = symbols_word_size(e->symbols);

    if (plain->kind == TYPE_FLOAT && plain->float_bits > 64 &&
        plain->float_bits != type_long_double(&e->types)->float_bits)
        return lost(type);
    if (plain->kind == TYPE_FLOAT)
        return result_in(e, frames->float_results[plain->size > 8 ? 2 : plain->size == 8], type);
    if (plain->size <= word)
        return result_in(e, frames->pair_results[0], type);

    Datum pair = {.type = type};

    for (size_t i = 0; i < 2; i++)
        memcpy(pair.small + i * word, result_in(e, frames->pair_results[i], e->types.long_types[false]).small, word);
    return pair;
}

const Datum *returned_value(Evaluator *evaluator, const Subject *subject, uint64_t address)
{
    Scopes scopes;

    evaluator_begin(evaluator, subject, NULL);
    if (_setjmp(evaluator->on_error) || !scopes_at(evaluator->symbols, address, 0, &scopes) || !scopes.count)
        return NULL;

    DataType *type = type_of_die(&evaluator->types, scopes.module->file, scopes.dies);

    if (!type_is_scalar(type_plain(type)))
        return NULL;
    evaluator->result = scalar_result(evaluator, type);
    return evaluator->result.is_lost ? NULL : &evaluator->result;
}
