/* The extended unit: a stack of eight 80-bit floats with its own control and status, as in IEEE 754's first hardware.
 *
 * Its registers are no IR values. Operations name them by depth and work on the unit in place, so a host that has such
 * a unit can keep all of it there, across calls and regions: rounding direction, stack faults and popped values then
 * come out right by themselves. The unit is in memory whenever an IR_HELPER runs, and only between that and the unit's
 * next operation may its fields serve as slots. */
#pragma once

#include "cpu/float/extended.h"

/* ExtendedUnit.status. The first six are also the masks in ExtendedUnit.control. */
enum {
    EXTENDED_INVALID = 1 << 0,
    EXTENDED_DENORMAL = 1 << 1,
    EXTENDED_DIVIDE_BY_ZERO = 1 << 2,
    EXTENDED_OVERFLOW = 1 << 3,
    EXTENDED_UNDERFLOW = 1 << 4,
    EXTENDED_INEXACT = 1 << 5,
    EXTENDED_EXCEPTIONS = (1 << 6) - 1,
    EXTENDED_STACK_FAULT = 1 << 6,
    EXTENDED_C0 = 1 << 8,
    EXTENDED_C1 = 1 << 9,
    EXTENDED_C2 = 1 << 10,
    EXTENDED_C3 = 1 << 14,
    EXTENDED_CONDITIONS = EXTENDED_C0 | EXTENDED_C1 | EXTENDED_C2 | EXTENDED_C3,
};

typedef struct {
    Extended registers[8]; /* by physical number */
    uint64_t top;
    uint64_t valid; /* bit n is set if register n is not empty */
    uint32_t control, status;
} ExtendedUnit;

/* The status with TOP, and with the two bits that say whether an unmasked exception is pending. */
uint16_t extended_status_word(const ExtendedUnit *unit);
void extended_set_status_word(ExtendedUnit *unit, uint16_t word);
void extended_set_control_word(ExtendedUnit *unit, uint16_t word);
/* Two bits for each physical register: normal, zero, special or empty. Only the last matters when it is set. */
uint16_t extended_tag_word(const ExtendedUnit *unit);
void extended_set_tag_word(ExtendedUnit *unit, uint16_t word);

static inline unsigned extended_physical(const ExtendedUnit *unit, unsigned depth)
{
    return (unit->top + depth) % 8;
}

static inline unsigned extended_unmasked(const ExtendedUnit *unit)
{
    return ~unit->control & EXTENDED_EXCEPTIONS;
}
