/* The extended unit's state as three 16-bit words. */
#include "cpu/ir/extended.h"

enum { TOP_SHIFT = 11, PENDING = 0x8080 };
enum { TAG_NORMAL, TAG_ZERO, TAG_SPECIAL, TAG_EMPTY };

uint16_t extended_status_word(const ExtendedUnit *unit)
{
    return (uint16_t)(unit->status | unit->top << TOP_SHIFT | (unit->status & extended_unmasked(unit) ? PENDING : 0));
}

void extended_set_status_word(ExtendedUnit *unit, uint16_t word)
{
    unit->status = word & EXTENDED_STATUS_BITS;
    unit->top = word >> TOP_SHIFT & 7;
}

void extended_set_control_word(ExtendedUnit *unit, uint16_t word)
{
    unit->control = (word & EXTENDED_CONTROL_BITS) | EXTENDED_CONTROL_ONES;
}

uint16_t extended_tag_word(const ExtendedUnit *unit)
{
    unsigned word = 0;

    for (unsigned i = 0; i < 8; i++) {
        FloatClass class = float80_classify(unit->registers[i]);
        unsigned tag = class == FLOAT_NORMAL ? TAG_NORMAL : class == FLOAT_ZERO ? TAG_ZERO : TAG_SPECIAL;

        word |= (unit->valid >> i & 1 ? tag : TAG_EMPTY) << 2 * i;
    }
    return (uint16_t)word;
}

void extended_set_tag_word(ExtendedUnit *unit, uint16_t word)
{
    unit->valid = 0;
    for (unsigned i = 0; i < 8; i++)
        unit->valid |= (uint64_t)((word >> 2 * i & 3) != TAG_EMPTY) << i;
}
