/* The extended unit: a stack of eight 80-bit floats with its own control and status, as in IEEE 754's first hardware.
 *
 * Its registers are no IR values. Operations name them by depth and work on the unit in place, so a host that has such
 * a unit can keep all of it there, across calls and regions: rounding direction, stack faults and popped values then
 * come out right by themselves. The unit is in memory whenever an IR_HELPER runs, and only between that and the unit's
 * next operation may its fields serve as slots. */
#pragma once

#include "cpu/cpu.h"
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
    EXTENDED_STATUS_BITS = EXTENDED_EXCEPTIONS | EXTENDED_STACK_FAULT | EXTENDED_CONDITIONS,
};

enum { EXTENDED_CONTROL_BITS = 0x1f3f, EXTENDED_CONTROL_ONES = 0x0040 };

typedef struct {
    Extended registers[8]; /* by physical number */
    uint64_t top;
    uint64_t valid; /* bit n is set if register n is not empty */
    uint32_t control, status;
} ExtendedUnit;

typedef enum {
#define EXTENDED(id, kind, function) EXTENDED_##id,
#include "cpu/ir/extended.def"
#undef EXTENDED
    EXTENDED_FIRST_IN_C = EXTENDED_STORE_UNCHECKED
} ExtendedOp;

/* An IR_HELPER with this as its aux leaves the unit where it is. It may read the unit only after an EXTENDED_SHOW. It
 * may change only the control, status and tags, all of them, and EXTENDED_ADOPT_WORDS must then follow. */
enum { IR_BORROWS_UNIT = 4 };

/* An operand below these is the depth of a register. */
typedef enum {
    EXTENDED_F32 = 8,
    EXTENDED_F64,
    EXTENDED_F80,
    EXTENDED_I16,
    EXTENDED_I32,
    EXTENDED_I64,
    EXTENDED_DECIMAL,
} ExtendedFormat;

typedef union {
    struct {
        uint16_t op : 8;         /* an ExtendedOp */
        uint16_t operand : 4;    /* a depth or an ExtendedFormat */
        uint16_t pops : 2;       /* afterwards */
        uint16_t to_operand : 1; /* the result goes there, and not to the top */
    };
    uint16_t bits;
} ExtendedInsn;

/* Defines every operation. `value` is the operand's address, if it has one. Generated code runs an operation only while
 * every exception is masked; this also knows what the others leave undone. */
uint64_t extended_execute(Cpu *cpu, ExtendedInsn insn, uint64_t value);
/* A bit for each depth, as it was before, to which the operation gives a value. */
unsigned extended_results(ExtendedInsn insn);

static inline ExtendedUnit *extended_unit(const Cpu *cpu)
{
    return (ExtendedUnit *)((char *)cpu + cpu->guest->extended_unit);
}

/* The same arithmetic, with its operands swapped. */
static inline ExtendedOp extended_reversed(ExtendedOp op)
{
    return (const uint8_t[]){EXTENDED_ADD,          EXTENDED_SUB_REVERSED, EXTENDED_MUL,
                             EXTENDED_DIV_REVERSED, EXTENDED_SUB,          EXTENDED_DIV}[op];
}

static inline bool extended_in_memory(ExtendedInsn insn)
{
    return insn.operand >= EXTENDED_F32;
}

static inline unsigned extended_operand_size(ExtendedInsn insn)
{
    return (const uint8_t[]){4, 8, EXTENDED_SIZE, 2, 4, 8, EXTENDED_SIZE}[insn.operand - EXTENDED_F32];
}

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
