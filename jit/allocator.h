/* Register allocation, in one pass forward while the code is emitted.
 *
 * The host's registers are a cache of the slots. A PUT only binds its slot to a register, a constant or their sum; the
 * slot is written when its register is wanted for something else, or when control leaves the region. Each place that
 * can stop takes a snapshot of the slots that are still unwritten. */
#pragma once

#include "jit/program.h"

/* The host's registers are numbered class by class. */
typedef enum { CLASS_INTEGER, CLASS_VECTOR, CLASSES } RegisterClass;
enum { CLASS_SIZE = 16, HOST_REGISTERS = CLASSES * CLASS_SIZE };
enum { NO_REGISTER = -1, MAX_ACTIVE = 160 };

static inline RegisterClass class_of(IrType type)
{
    return ir_is_float(type) ? CLASS_VECTOR : CLASS_INTEGER;
}

typedef uint64_t RegisterSet;

#define FOR_EACH_BIT(bit, set)                                                                   \
    for (uint64_t rest_##bit = (set); rest_##bit && ((bit) = __builtin_ctzll(rest_##bit), true); \
         rest_##bit &= rest_##bit - 1)

typedef enum { IN_NOTHING, IN_REGISTER, IN_CONSTANT, IN_SUM, IN_SLOT, IN_SPILL } PlaceKind;

typedef struct {
    uint8_t kind;  /* a PlaceKind */
    uint8_t type;  /* an IrType; for the sum of a register and a constant, the width at which they are added */
    uint8_t index; /* of the register, slot or spill */
    uint64_t constant;
} Place;

/* Where the slots' values are, beside or instead of in memory. */
typedef struct {
    SlotSet in_register, constant;
    SlotSet displaced, narrow; /* of those in a register: the sums, and those among them of 32 bits */
    SlotSet dirty;             /* memory is out of date; no slot that overlaps such a one is bound */
    int8_t registers[MAX_SLOTS];
    uint64_t constants[MAX_SLOTS];
} Bindings;

/* What every way into a label must arrange. */
typedef struct {
    bool is_decided;
    int debt;
    Bindings bindings;
    /* For a loop: what one turn, begun with empty registers, left in them. */
    bool is_rehearsed;
    SlotSet carried, carried_dirty;
} Arrangement;

/* A value that has yet to be used. */
typedef struct {
    IrRef ref, next_use;
    int8_t reg;
    Place home; /* a slot that still holds it, a spill, or nothing */
} Active;

typedef struct Emitter Emitter;

typedef struct {
    const Program *program;
    Emitter *emitter;
    bool is_rehearsal; /* a first pass that emits nothing, to see what the loops keep in registers */
    bool overflowed;
    unsigned ref; /* the current operation */
    int debt;     /* instructions begun but not yet taken from the budget */

    Bindings now;
    SlotSet slots_in[HOST_REGISTERS];
    uint8_t values_in[HOST_REGISTERS];
    RegisterSet with_slots, with_values, allocatable, locked;
    uint32_t wanted[MAX_SLOTS]; /* the position at which each bound slot is next wanted */
    const Bindings *goal;       /* those of the label at which this run ends, if they are decided */
    RegisterSet goal_registers;

    Active active[MAX_ACTIVE];
    unsigned active_count;
    uint64_t spills, freed_spills; /* the latter may still be read by the current operation */
    /* Within an IR_EACH: what was in use at its head, and must be as it was for the next turn. */
    RegisterSet held;
    uint64_t held_spills;
    Bindings between_regions;
    Arrangement arrangements[MAX_NODES];
} Allocator;

enum { SPILLS = 64 };

/* The host supplies these. A copy changes no condition flag, and no register but its target and a scratch one. */
RegisterSet host_allocatable(const Guest *guest);
extern const int host_pinned[MAX_PINNED];
extern const int host_scratch[CLASSES]; /* never allocated */
void host_copy(Emitter *emitter, Place to, Place from);

static inline Place register_place(int reg, IrType type)
{
    return (Place){IN_REGISTER, ir_is_float(type) ? type : IR_I64, (uint8_t)reg, 0};
}

static inline Place constant_place(uint64_t value)
{
    return (Place){IN_CONSTANT, IR_I64, 0, value};
}

/* For each operation: begin, take the operands, take the result, and end. Taking an operand or the result may emit
 * copies, and keeps the register until the end. */
void alloc_begin(Allocator *a, unsigned ref);
int alloc_use(Allocator *a, IrRef value);
/* A register, or else wherever the value already is, if that is as good. */
Place alloc_use_any(Allocator *a, IrRef value);
/* Whether its register may be free after this operation. */
bool alloc_is_last_use(const Allocator *a, IrRef value);
/* Where the value is, without moving it. */
Place alloc_peek(const Allocator *a, IrRef value);
/* May be an operand's register or one in the snapshot, so it must not be written until those have served. */
int alloc_result(Allocator *a, IrRef preferred_operand);
/* A register that is neither. Take it before the snapshot. */
int alloc_fresh_result(Allocator *a);
/* Empties a register that the host's instruction destroys. Do this first. */
void alloc_clobber(Allocator *a, int reg);
void alloc_end(Allocator *a);

void alloc_get(Allocator *a);
void alloc_put(Allocator *a);
void alloc_write_back(Allocator *a, SlotSet slots);
/* Writes the slots back, and relies no more on what they hold. */
void alloc_release(Allocator *a, SlotSet slots);
/* The banked slots that a slide takes out of view, which must be released first; then the renaming of the rest. */
SlotSet alloc_leaving(const Allocator *a, uint32_t slots);
void alloc_slide(Allocator *a, uint32_t slots);
/* At an IR_EACH: frees the registers that the loop needs, and holds the rest and `own` until alloc_leave_loop. */
void alloc_enter_loop(Allocator *a, RegisterSet own);
void alloc_leave_loop(Allocator *a);
RegisterSet alloc_occupied(const Allocator *a);
Place alloc_slot_place(const Allocator *a, unsigned slot);
/* Where a slot's value is best read from. */
Place alloc_binding(const Allocator *a, unsigned slot);
RegisterSet alloc_class(const Allocator *a, IrType type);
void bindings_copy(Bindings *to, const Bindings *from);
void alloc_adopt(Allocator *a, const Bindings *bindings);

/* edges.c */
void edges_start(Allocator *a, const Program *program, Emitter *emitter, bool is_rehearsal);
void edge_enter(Allocator *a, unsigned label);
/* A branch's target takes things as they are. */
void edge_branch(Allocator *a, unsigned label);
/* Puts the pinned slots in their registers and the rest in memory, and some values in other registers. */
void edge_leave(Allocator *a, const int *registers, const IrRef *values, unsigned count);
/* Moves the slots to where the label wants them, and returns how much of the debt must be paid on the way. */
int edge_arrange(Allocator *a, unsigned label, bool closes_loop);
