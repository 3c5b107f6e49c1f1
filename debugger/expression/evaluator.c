/* What an evaluator keeps: the history, convenience variables, and the scratch space of one evaluation. */
#include <inttypes.h>

#include "debugger/expression/datum.h"
#include "decode/text.h"

Evaluator *evaluator_create(Symbols *symbols)
{
    Evaluator *e = surely(calloc(1, sizeof *e));

    e->symbols = symbols;
    types_start(&e->types, symbols);
    return e;
}

static void free_scratch(Evaluator *e)
{
    while (e->scratch_count)
        free(e->scratch[--e->scratch_count]);
}

static void free_copy(Datum *copy)
{
    free(copy->large);
    free(copy->lost);
}

void evaluator_destroy(Evaluator *evaluator)
{
    Convenience *convenience = evaluator->conveniences;

    HASH_CLEAR(hh, evaluator->conveniences);
    for (Convenience *next; convenience; convenience = next) {
        next = convenience->hh.next;
        free_copy(&convenience->value);
        free(convenience);
    }
    for (size_t i = 0; i < evaluator->kept_count; i++) {
        free_copy(evaluator->kept[i]);
        free(evaluator->kept[i]);
    }
    free_scratch(evaluator);
    types_free(&evaluator->types);
    free(evaluator->scratch);
    free(evaluator->kept);
    free(evaluator->history);
    free(evaluator);
}

const char *evaluator_error(const Evaluator *evaluator)
{
    return evaluator->error;
}

void evaluator_fail(Evaluator *e, const char *format, ...)
{
    FILE *out = surely(fmemopen(e->error, sizeof e->error - 1, "w"));
    va_list arguments;

    va_start(arguments, format);
    text_vprint(out, format, arguments);
    va_end(arguments);
    fclose(out);
    _longjmp(e->on_error, 1);
}

void evaluator_begin(Evaluator *e, const Subject *subject, const StackFrame *frame)
{
    free_scratch(e);
    e->subject = *subject;
    e->frame = frame;
    e->is_dry = false;
}

uint8_t *evaluator_scratch(Evaluator *e, uint64_t size)
{
    if (size > LARGEST_DATUM)
        evaluator_fail(e, "the value takes %" PRIu64 " bytes, and the limit is %d; ask for a part of it", size,
                       LARGEST_DATUM);
    return *APPEND(e->scratch, e->scratch_count) = surely(calloc(size + 1, 1));
}

const StackFrame *evaluator_frame(Evaluator *e)
{
    if (!e->subject.cpu)
        evaluator_fail(e, "the program is not running");
    if (!e->frame) {
        stack_innermost(&e->subject, &e->innermost);
        e->frame = &e->innermost;
    }
    return e->frame;
}

bool evaluator_read(Evaluator *e, uint64_t address, void *bytes, size_t size)
{
    return !size || (e->subject.read && e->subject.read(e->subject.context, address, bytes, size));
}

static uint8_t *duplicate(const uint8_t *bytes, size_t size)
{
    return bytes ? memcpy(surely(malloc(size + 1)), bytes, size) : NULL;
}

static Datum copy_of(const Datum *datum)
{
    Datum copy = *datum;

    copy.large = duplicate(datum->large, datum->type->size);
    copy.lost = duplicate(datum->lost, datum->type->size);
    return copy;
}

static bool try_fetch(Evaluator *e, Datum *datum)
{
    if (_setjmp(e->on_error))
        return false;
    if (!datum->is_lost)
        datum_fetch(e, datum);
    return true;
}

static Datum *keep(Evaluator *e, const Datum *datum)
{
    Datum *copy = surely(malloc(sizeof *copy));

    *copy = copy_of(datum);
    return *APPEND(e->kept, e->kept_count) = copy;
}

const Datum *datum_keep(Evaluator *evaluator, const Datum *datum)
{
    Datum fetched = *datum;

    return keep(evaluator, try_fetch(evaluator, &fetched) ? &fetched : datum);
}

unsigned datum_remember(Evaluator *evaluator, const Datum *datum)
{
    Datum fetched = *datum;

    if (!try_fetch(evaluator, &fetched))
        return 0;
    if (fetched.home != HOME_MEMORY)
        fetched.home = HOME_NONE;
    *APPEND(evaluator->history, evaluator->history_count) = keep(evaluator, &fetched);
    return (unsigned)evaluator->history_count;
}

Convenience *convenience_named(Evaluator *e, const char *name)
{
    Convenience *convenience;
    size_t size = strlen(name) + 1;

    HASH_FIND_STR(e->conveniences, name, convenience);
    if (!convenience) {
        convenience = surely(calloc(1, sizeof *convenience + size));
        convenience->value.type = e->types.void_type;
        memcpy(convenience->name, name, size);
        HASH_ADD_STR(e->conveniences, name, convenience);
    }
    return convenience;
}

/* A copy, since the same expression may set the variable again. */
Datum convenience_get(Evaluator *e, Convenience *convenience)
{
    Datum datum = datum_blank(e, convenience->value.type);

    memcpy(datum_bytes(&datum), datum_bytes(&convenience->value), datum.type->size);
    datum.home = HOME_CONVENIENCE;
    datum.convenience = convenience;
    return datum;
}

void convenience_set(Evaluator *e, Convenience *convenience, Datum *value)
{
    datum_fetch(e, value);
    free_copy(&convenience->value);
    convenience->value = copy_of(value);
}

void evaluator_set(Evaluator *evaluator, const char *name, int64_t number)
{
    Datum value =
        datum_of_integer(evaluator, type_integer(&evaluator->types, number == (int)number ? 4 : 8, true), number);

    convenience_set(evaluator, convenience_named(evaluator, name), &value);
}
