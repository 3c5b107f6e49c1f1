/* Registers as values. Here a register is the bytes that a store of it would leave in the guest's memory. */
#include <sys/param.h>

#include "debugger/expression/datum.h"
#include "verify/value.h"

static const GuestRegister *describe(const Evaluator *e, int number)
{
    return guest_register(e->symbols->guest, number);
}

/* With no frame, it is the processor's own. Zeros follow it, for a type that is larger. */
static bool read_image(Evaluator *e, const StackFrame *frame, int number, uint8_t image[GUEST_REGISTER_SIZE])
{
    size_t size = guest_register_size(describe(e, number));

    memset(image, 0, 2 * sizeof(Wide));
    if (e->is_dry)
        return memset(image, 0, size);
    if (!e->subject.cpu)
        evaluator_fail(e, "the program is not running, so it has no registers");
    if (!frame)
        cpu_read_register(e->subject.cpu, number, image);
    else if (!stack_read_register(&e->subject, frame, number, image))
        return false;
    swap_order(e, image, size);
    return true;
}

static Datum part_of(Evaluator *e, const StackFrame *frame, int number, DataType *type, uint64_t offset)
{
    uint8_t image[GUEST_REGISTER_SIZE];
    Datum datum = datum_blank(e, type);

    datum.home = HOME_REGISTER;
    datum.number = number;
    datum.address = offset;
    datum.is_foreign = frame != e->frame;
    datum.is_lost = !read_image(e, frame, number, image);
    memcpy(datum_bytes(&datum), image + offset, type->size);
    return datum;
}

/* A value that is narrower than its register lies in the low bits. */
static uint64_t low_offset(const Evaluator *e, int number, uint64_t size)
{
    return e->symbols->guest->big_endian ? guest_register_size(describe(e, number)) - size : 0;
}

static DataType *type_of_register(Evaluator *e, int number)
{
    const GuestRegister *is = describe(e, number);
    const GuestFrames *frames = e->symbols->frames;
    Types *types = &e->types;

    if (is->lane_bits)
        return type_integer(types, is->lane_bits / 8, true);
    if (frames && (number == frames->sp || number == frames->fp))
        return type_pointer(types, types->void_type);
    switch (is->kind) {
    case REGISTER_PC: return type_pointer(types, types->code);
    case REGISTER_FLOAT: return type_float(types, is->bits);
    case REGISTER_VECTOR: return type_vector(types, is->bits);
    default: return type_lane(types, guest_register_size(is), is->kind == REGISTER_INTEGER);
    }
}

Datum register_datum(Evaluator *e, int number)
{
    const GuestRegister *is = describe(e, number);
    DataType *type = type_of_register(e, number);
    uint64_t offset =
        is->lane_bits ? e->subject.lane % (is->bits / is->lane_bits) * type->size : low_offset(e, number, type->size);

    return part_of(e, e->frame, number, type, offset);
}

/* A float of another format is converted, as on the x87's stack. What is too large goes on in the next register. */
Datum register_holding(Evaluator *e, const StackFrame *frame, int number, DataType *type)
{
    const GuestRegister *is = describe(e, number);
    const DataType *plain = type_plain(type);
    size_t size = guest_register_size(is);

    if (is->bits == 80 && plain->kind == TYPE_FLOAT) {
        Datum extended = part_of(e, frame, number, type_float(&e->types, 80), 0);

        return plain->float_bits == 80 ? extended : datum_cast(e, extended, type);
    }
    if (type->size <= size) {
        Datum low = part_of(e, frame, number, type, low_offset(e, number, type->size));

        low.is_variable = true;
        return low;
    }

    Datum datum = datum_blank(e, type);
    uint8_t image[GUEST_REGISTER_SIZE];

    for (uint64_t done = 0; done < type->size && !datum.is_lost; done += size, number++) {
        datum.is_lost =
            !describe(e, number) || describe(e, number)->bits != is->bits || !read_image(e, frame, number, image);
        if (!datum.is_lost)
            memcpy(datum_bytes(&datum) + done, image, MIN(type->size - done, size));
    }
    return datum;
}

bool register_lanes(Evaluator *e, Datum *whole, const char *name, Datum *lanes)
{
    const LaneType *lane = whole->home == HOME_REGISTER ? value_lane_named(name, strlen(name)) : NULL;

    if (!lane)
        return false;

    DataType *type = lane->kind == LANE_FLOAT ? type_float(&e->types, lane->bits)
                                              : type_lane(&e->types, lane->bits / 8, lane->kind == LANE_SIGNED);
    uint64_t count = whole->type->size / type->size;

    if (!count)
        evaluator_fail(e, "$%s is too narrow for %s", describe(e, whole->number)->name, name);
    *lanes = datum_part(e, whole, count > 1 ? type_array(&e->types, type, count) : type, 0);
    return true;
}

static bool write_number(Evaluator *e, int number, const uint8_t *value)
{
    return e->subject.write_register &&
           cpu_write_register(e->subject.cpu, number, value, e->subject.write_register, e->subject.context);
}

/* A caller's register is changed where it has been saved. The value is in the host's order. */
static bool write_in_frame(Evaluator *e, const StackFrame *frame, int number, uint8_t *value)
{
    const GuestView *view = guest_view(e->symbols->guest, number);
    unsigned index = view ? view->first : (unsigned)number, word = symbols_word_size(e->symbols);

    if (index >= e->symbols->frames->general_count)
        return describe(e, number)->kind != REGISTER_PC && write_number(e, number, value);

    FrameRegister saved = frame->registers[index];
    uint8_t *bytes = (uint8_t *)&saved.value;

    copy_bits(bytes, view ? view->shift : 0, value, 0, describe(e, number)->bits);
    if (saved.kept == KEPT_IN_REGISTER)
        return write_number(e, (int)saved.home, bytes);
    swap_order(e, bytes, word);
    return saved.kept == KEPT_IN_MEMORY && e->subject.write &&
           e->subject.write(e->subject.context, saved.home, bytes, word);
}

void register_store(Evaluator *e, const Datum *target, const uint8_t *bytes, size_t size)
{
    const GuestRegister *is = describe(e, target->number);
    const StackFrame *frame = e->frame;
    const DataType *plain = type_plain(target->type);
    bool is_outer = frame && e->symbols->frames && frame->level > frame->inner_frames;
    uint8_t image[GUEST_REGISTER_SIZE];

    read_image(e, is_outer ? frame : NULL, target->number, image);
    memcpy(image + target->address, bytes, size);
    swap_order(e, image, guest_register_size(is));
    if (is->kind == REGISTER_INTEGER && target->is_variable && type_is_scalar(plain) && plain->kind != TYPE_FLOAT)
        memcpy(image, &(Wide){integer_from(e, plain, bytes)}, sizeof(Wide));
    if (target->is_foreign ||
        !(is_outer ? write_in_frame(e, frame, target->number, image) : write_number(e, target->number, image)))
        evaluator_fail(e, "$%s cannot be changed%s", is->name,
                       is_outer || target->is_foreign ? " in this frame" : " now");
}
