#include "debugger/wanted.h"

#include <string.h>

#include "cpu/registers.h"

const char *register_bits(const Subject *subject, int number, RegisterBits *bits)
{
    const GuestRegister *is = guest_register(subject->cpu->guest, number);
    const GuestView *view = guest_view(subject->cpu->guest, number);
    uint8_t ones[GUEST_REGISTER_SIZE];

    if (view && !view->span)
        return "it moves among the other registers; name the one that holds it";
    *bits = (RegisterBits){.index = view ? view->first : (unsigned)number};
    memset(ones, 0xff, sizeof ones);
    copy_bits(bits->mask, view ? view->shift : subject->lane * is->lane_bits, ones, 0, is->lane_bits ?: is->bits);
    return NULL;
}

const char *wanted_parse(Evaluator *evaluator, const char *text, const Subject *subject, const StackFrame *frame,
                         Wanted *wanted)
{
    const Datum *datum = evaluate(evaluator, text, subject, frame);
    int number = datum ? datum_register(datum) : guest_find_register(subject->cpu->guest, text);

    *wanted = (Wanted){0};
    if (number >= 0)
        return register_bits(subject, number, &wanted->bits);
    if (datum && datum_memory(evaluator, datum, &wanted->address, &wanted->size))
        return wanted->size ? NULL : "it has no bytes";
    wanted->size = 1;
    return datum && datum_number(evaluator, datum, &wanted->address) ? NULL : evaluator_error(evaluator);
}

const DebuggerStop *wanted_origin(Debugger *debugger, const Wanted *wanted)
{
    return wanted->size ? debugger_origin_of_memory(debugger, wanted->address, wanted->size)
                        : debugger_origin_of_register(debugger, wanted->bits.index, wanted->bits.mask);
}
