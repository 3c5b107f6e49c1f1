/* What watches a guest's code: places where it stops, and calls to C before its instructions and its accesses. These
 * are part of the IR, so they serve both engines and both kinds of memory. After a change, drop the translations that
 * it touches with machine_forget_code; drop them all when instrument_calls_out becomes true.
 *
 * An instruction may be abandoned and started again, and lockstep runs it twice. So each call carries a number that
 * grows as the guest runs, by which a repeat is known. */
#pragma once

#include "cpu/ir/lifter.h"

enum { INSTRUMENT_STOPS = 3 };

/* The first operand of Instrument.on_access. */
enum {
    EVENT_SIZE = 63,
    EVENT_ACCESS_SHIFT = 6, /* MEMORY_READ, MEMORY_WRITE or both */
    EVENT_HAS_VALUE = 1 << 8,
    EVENT_ORDER_SHIFT = 9, /* which of its instruction's accesses it is */
    EVENT_COUNT_SHIFT = 20,
};

typedef struct {
    void (*function)(void *subject, uint64_t pc, unsigned size, void *context);
    void *subject, *context;
} CodeHook;

typedef struct Instrument {
    uint64_t stops[INSTRUMENT_STOPS];
    unsigned stop_count;
    uint64_t barred, barred_size; /* code that may not run, whatever its page allows */

    /* If set, it says which instructions call on_code, with the count, the pc and the size. That must skip those before
     * Cpu.heard, and move it on. If all that it would do is call one function, this fills in `sole`. Generated code
     * then calls that itself, and afterwards on_interrupt if Cpu.interrupt is set. */
    bool (*wants)(const struct Instrument *instrument, uint64_t pc, CodeHook *sole);
    const IrHelper *on_code, *on_interrupt;
    /* If set too, only those of them call that have such an operation. */
    bool (*wants_op)(const struct Instrument *instrument, const IrOp *op);

    /* The kinds of access that call on_access, with an event, the address and what is stored. Those that C functions
     * make call the other, which may be in generated code and cannot use machine_locate unless Cpu.alone is set. */
    unsigned watched;
    const IrHelper *on_access;
    void (*on_helper_access)(Cpu *cpu, uint64_t address, size_t size, unsigned access, const void *stored);
    /* If there are any, only a single step calls on_access. Other code tests each access against these, and makes one
     * that touches them in a single step. They may change between runs, but their number is part of a translation. */
    Watch watches[CPU_WATCHES];
    unsigned watch_count;

    /* With `wants`: an instruction that may report a finding first moves Cpu.heard past itself, which dates the report.
     */
    bool dates_checks;
} Instrument;

/* Each of these takes NULL. */

static inline bool instrument_calls_out(const Instrument *instrument)
{
    return instrument && (instrument->wants || instrument->watched);
}

static inline bool instrument_stops_at(const Instrument *instrument, uint64_t pc)
{
    for (unsigned i = 0; instrument && i < instrument->stop_count; i++)
        if (instrument->stops[i] == pc)
            return true;
    return false;
}

/* How many of these bytes may run. */
static inline size_t instrument_allows(const Instrument *instrument, uint64_t address, size_t size)
{
    if (!instrument || !instrument->barred_size)
        return size;
    if (address - instrument->barred < instrument->barred_size)
        return 0;
    return instrument->barred - address < size ? instrument->barred - address : size;
}

/* Adds the calls to a block that has just been lifted. */
void instrument_block(const Lifter *lifter, bool single);
