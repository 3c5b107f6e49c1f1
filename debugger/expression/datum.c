/* Reads and writes values, wherever they are kept. */
#include "debugger/expression/datum.h"

#include <inttypes.h>

#include "verify/value.h"

static bool is_big_endian(const Evaluator *e)
{
    return e->symbols->guest->big_endian;
}

void swap_order(const Evaluator *e, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; is_big_endian(e) && i < size / 2; i++) {
        uint8_t byte = bytes[i];

        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = byte;
    }
}

static Wide unpack(const Evaluator *e, const uint8_t *bytes, size_t size)
{
    Wide value = 0;

    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[is_big_endian(e) ? i : size - 1 - i];
    return value;
}

static void pack(const Evaluator *e, Wide value, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        bytes[is_big_endian(e) ? size - 1 - i : i] = (uint8_t)value;
}

static Wide extend(Wide value, unsigned bits, bool is_signed)
{
    value <<= 128 - bits;
    return is_signed ? (Wide)((__int128)value >> (128 - bits)) : value >> (128 - bits);
}

Wide integer_from(const Evaluator *e, const DataType *plain, const uint8_t *bytes)
{
    return extend(unpack(e, bytes, plain->size), 8 * plain->size, plain->is_signed);
}

__float128 float_from(const Evaluator *e, const DataType *plain, const uint8_t *bytes)
{
    Wide bits = unpack(e, bytes, plain->float_bits / 8);

    return value_widen(plain->float_bits, (uint8_t *)&bits);
}

Datum datum_blank(Evaluator *e, DataType *type)
{
    return (Datum){.type = type, .large = type->size > sizeof(Wide) ? evaluator_scratch(e, type->size) : NULL};
}

Datum datum_at(Evaluator *e, DataType *type, uint64_t address)
{
    return (Datum){.type = type, .home = HOME_MEMORY, .address = symbols_wrap(e->symbols, address), .is_lazy = true};
}

Datum datum_of_integer(Evaluator *e, DataType *type, Wide value)
{
    Datum datum = {.type = type};

    pack(e, value, datum.small, type->size);
    return datum;
}

Datum datum_of_float(Evaluator *e, DataType *type, __float128 value)
{
    Datum datum = {.type = type};
    unsigned bits = type_plain(type)->float_bits;

    value_narrow(bits, value, datum.small);
    swap_order(e, datum.small, bits / 8);
    return datum;
}

/* The bytes of memory that it covers. */
static uint64_t datum_span(const Datum *datum)
{
    return datum->bit_size ? (datum->bit_offset + datum->bit_size + 7U) / 8 : datum->type->size;
}

static unsigned field_shift(const Evaluator *e, const Datum *field)
{
    return is_big_endian(e) ? 8 * datum_span(field) - field->bit_offset - field->bit_size : field->bit_offset;
}

static Wide field_from(const Datum *field, Wide bits)
{
    return extend(bits, field->bit_size, type_plain(field->type)->is_signed);
}

void datum_load(Evaluator *e, Datum *datum, const uint8_t *span)
{
    if (datum->bit_size)
        pack(e, field_from(datum, unpack(e, span, datum_span(datum)) >> field_shift(e, datum)), datum->small,
             datum->type->size);
    else if (datum->type->size > sizeof datum->small)
        datum->large = (uint8_t *)span;
    else
        memmove(datum->small, span, datum->type->size);
    datum->is_lazy = false;
}

static _Noreturn void refuse_address(Evaluator *e, uint64_t address)
{
    evaluator_fail(e, "cannot access memory at address 0x%" PRIx64, address);
}

uint8_t *datum_fetch(Evaluator *e, Datum *datum)
{
    if (datum->is_lost && !e->is_dry)
        evaluator_fail(e, "the value has been optimized out");
    if (datum->is_lazy) {
        uint64_t size = datum_span(datum);
        uint8_t *span = size > sizeof datum->small ? evaluator_scratch(e, size) : datum->small;

        if (!e->is_dry && type_plain(datum->type)->kind != TYPE_FUNCTION &&
            !evaluator_read(e, datum->address, span, size))
            refuse_address(e, datum->address);
        datum_load(e, datum, span);
    }
    return datum_bytes(datum);
}

static Datum slice(Evaluator *e, Datum *whole, Datum part, uint64_t offset)
{
    part.home = whole->home == HOME_CONVENIENCE ? HOME_NONE : whole->home;
    part.number = whole->number;
    part.address = symbols_wrap(e->symbols, whole->address + offset);
    part.is_lazy = whole->is_lazy;
    part.is_foreign = whole->is_foreign;
    part.is_lost = whole->is_lost;
    if (whole->is_lazy || whole->is_lost)
        return part;
    datum_load(e, &part, datum_bytes(whole) + offset);
    if (whole->lost && type_is_scalar(type_plain(part.type)))
        part.is_lost = memchr(whole->lost + offset, true, datum_span(&part));
    else if (whole->lost)
        part.lost = whole->lost + offset;
    return part;
}

Datum datum_part(Evaluator *e, Datum *whole, DataType *type, uint64_t offset)
{
    return slice(e, whole, (Datum){.type = type}, offset);
}

Datum datum_member(Evaluator *e, Datum *whole, const Member *member)
{
    Datum part = {.type = member->type, .bit_offset = member->position % 8, .bit_size = member->bit_size};

    return slice(e, whole, part, member->position / 8);
}

/* Puts a bit-field's value among its neighbours, and cuts `value` to what fits. */
static void merge_field(Evaluator *e, const Datum *field, Datum *value, uint8_t span[sizeof(Wide)])
{
    Wide bits = unpack(e, value->small, value->type->size), mask = ((Wide)1 << field->bit_size) - 1;
    unsigned shift = field_shift(e, field);
    size_t size = datum_span(field);

    if (field->home != HOME_MEMORY)
        evaluator_fail(e, "a bit-field in a register cannot be changed");
    if (!evaluator_read(e, field->address, span, size))
        refuse_address(e, field->address);
    pack(e, (unpack(e, span, size) & ~(mask << shift)) | (bits & mask) << shift, span, size);
    pack(e, field_from(field, bits), value->small, value->type->size);
}

void datum_store(Evaluator *e, Datum *target, Datum *value)
{
    uint8_t span[sizeof(Wide)];
    const uint8_t *bytes = datum_fetch(e, value);

    if (target->home == HOME_NONE || (target->home == HOME_MEMORY && !target->is_lazy))
        evaluator_fail(e, target->is_lost ? "the value has been optimized out" : "the left side cannot be assigned to");
    if (e->is_dry)
        return;
    if (target->bit_size) {
        merge_field(e, target, value, span);
        bytes = span;
    }
    if (target->home == HOME_CONVENIENCE)
        convenience_set(e, target->convenience, value);
    else if (target->home == HOME_REGISTER)
        register_store(e, target, bytes, target->type->size);
    else if (!e->subject.write || !e->subject.write(e->subject.context, target->address, bytes, datum_span(target)))
        evaluator_fail(e, "cannot write to memory at address 0x%" PRIx64, target->address);
}

bool datum_number(Evaluator *evaluator, const Datum *datum, uint64_t *number)
{
    if (_setjmp(evaluator->on_error))
        return false;
    *number = (uint64_t)datum_integer(evaluator, *datum);
    return true;
}

bool datum_memory(Evaluator *evaluator, const Datum *datum, uint64_t *address, uint64_t *size)
{
    if (_setjmp(evaluator->on_error))
        return false;
    if (datum->home != HOME_MEMORY)
        evaluator_fail(evaluator, "the value is not in memory");
    *address = datum->address;
    *size = datum_span(datum);
    return true;
}

int datum_register(const Datum *datum)
{
    return datum->home == HOME_REGISTER ? datum->number : -1;
}
