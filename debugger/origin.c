/* Finds the tick that last wrote some memory or a register.
 *
 * For a register, each instruction that might write it is heard. Its IR says which slots it writes, which shows a write
 * of the same value; a guest with registers outside the slots says so itself. Comparing values shows what C functions
 * and system calls write. A register that a window or the x87's stack renames is followed to its earlier name. */
#include <stdlib.h>
#include <string.h>

#include "cpu/check/check.h"
#include "debugger/core.h"

enum {
    LONGEST_BANKED_STRETCH = 1 << 23, /* which bounds its deeds */
    STACKED = 8,
    MOST_BANKED = 64,
    SLIDE_UNIT = 8, /* a bank slides by a multiple of this */
};

/* What an instruction does to the slots. */
typedef struct {
    Location at;
    bool is_known, writes_place;
    uint8_t stacked; /* a bit for each depth of the extended unit that it writes */
    int32_t slide;
    uint64_t banked; /* a bit for each that it writes, after its slide */
} Effect;

typedef struct {
    uint64_t count;
    int32_t slide;
    uint64_t banked;
} Deed;

typedef struct Origin {
    Debugger *d;
    unsigned thread, index;
    size_t size;
    uint8_t mask[DEBUGGER_VALUE_SIZE];
    RegisterPlace place; /* its size is 0 if the guest does not say */
    int64_t slot;        /* if it is banked: its index at the end of the stretch, which may be out of view */
    bool is_unborn;      /* the search has passed the thread's creation */

    /* The thread's last instruction, and the state before it. */
    bool has_begun;
    uint64_t count;
    Effect effect;
    bool is_writer; /* for sure, whatever the values show */
    uint8_t value[DEBUGGER_VALUE_SIZE];
    uint64_t bank[MOST_BANKED];

    Deed *deeds; /* those that touch the bank */
    size_t deed_count;
    bool lacks_memory;
    Ir ir;
    Effect effects[LOCATION_HASHES];
} Origin;

static bool is_banked(const Origin *o)
{
    return o->place.size && o->place.slot & IR_BANKED;
}

static bool puts_place(const Origin *o, const IrOp *op)
{
    return op->aux - o->place.slot < o->place.size || o->place.slot - op->aux < ir_type_size(op->type);
}

static bool is_extended(const IrOp *op)
{
    return op->code == IR_EXTENDED || ((op->code == IR_LOAD || op->code == IR_STORE) && op->type == IR_F80);
}

bool origin_wants(const Origin *origin, const IrOp *op)
{
    const Origin *o = origin;

    if (!o || !o->place.size)
        return o;
    switch (op->code) {
    case IR_PUT: return is_banked(o) ? op->aux & IR_BANKED && (op->aux - o->slot) % SLIDE_UNIT == 0 : puts_place(o, op);
    case IR_SLIDE: return is_banked(o);
    case IR_TRAP_IF: return op->aux >= TRAP_GUEST;
    case IR_HELPER:
    case IR_NOTIFY:
    case IR_WRITE: return true;
    default: return is_extended(op);
    }
}

static Effect effect_at(Origin *o, const Cpu *cpu)
{
    Effect *effect = &o->effects[location_hash(cpu->at.pc, cpu->at.mode)];

    if (!o->place.size || (effect->is_known && location_equal(&effect->at, &cpu->at)))
        return *effect;
    *effect = (Effect){cpu->at, .is_known = memory_code(cpu->memory, cpu->at.pc) == MEMORY_CODE_FIXED};
    lift_block(&o->ir, cpu, cpu->at, 1);
    for (const IrOp *op = &o->ir.ops[1]; op < &o->ir.ops[o->ir.count]; op++) {
        if (op->code == IR_SLIDE)
            effect->slide += (int32_t)op->aux;
        else if (op->code == IR_PUT && op->aux & IR_BANKED)
            effect->banked |= 1ULL << (op->aux - IR_BANKED);
        else if (op->code == IR_PUT)
            effect->writes_place |= puts_place(o, op);
        else if (is_extended(op))
            effect->stacked |= extended_results(op->extended);
    }
    return *effect;
}

static bool will_write(const Origin *o, const Cpu *cpu)
{
    for (unsigned depth = 0; o->effect.stacked >> depth; depth++) {
        const ExtendedUnit *unit = extended_unit(cpu);

        if (o->effect.stacked >> depth & 1 &&
            &unit->registers[extended_physical(unit, depth)] == slot_address(cpu, o->place.slot))
            return true;
    }
    return cpu->guest->will_write && cpu->guest->will_write(cpu, o->index, o->mask);
}

static void read_value(const Origin *o, const Cpu *cpu, uint8_t value[DEBUGGER_VALUE_SIZE])
{
    const GuestRules *rules = cpu->guest->rules;
    unsigned index = o->index;

    if (rules && rules->first_stacked && index - rules->first_stacked < STACKED)
        for (index = rules->first_stacked; rules->place(cpu, index).slot != o->place.slot;)
            index++;
    cpu->guest->read_register(cpu, index, value);
}

/* A write that changes only bits outside the mask, such as ah's beside al, is no write to those within. */
static bool has_written(const Origin *o, const uint8_t *value)
{
    bool is_same = true;

    for (size_t i = 0; i < o->size; i++) {
        if ((value[i] ^ o->value[i]) & o->mask[i])
            return true;
        is_same &= value[i] == o->value[i];
    }
    return o->is_writer || (is_same && o->effect.writes_place);
}

static void note_banked(Origin *o, const Cpu *cpu)
{
    Deed deed = {o->count, o->effect.slide, o->effect.banked};

    for (unsigned i = 0; i < cpu->guest->bank_slots; i++) {
        deed.banked |= (uint64_t)(!deed.slide && o->bank[i] != cpu_bank(cpu)[i]) << i;
        o->bank[i] = cpu_bank(cpu)[i];
    }
    if (!o->has_begun || (!deed.slide && !deed.banked))
        return;
    if (core_grow(&o->deeds, o->deed_count, sizeof deed))
        o->deeds[o->deed_count++] = deed;
    else
        o->lacks_memory = true;
}

static void record(Origin *o, uint64_t count)
{
    hits_record(o->d, &(DebuggerStop){STOPPED_DONE, count, o->thread, .access = MEMORY_WRITE}, 0);
}

/* Judges the last instruction by the state that it has left. */
static void observe(Origin *o, const Cpu *cpu, uint64_t count)
{
    uint8_t value[DEBUGGER_VALUE_SIZE];

    if (is_banked(o)) {
        note_banked(o, cpu);
    } else {
        read_value(o, cpu, value);
        if (o->has_begun && has_written(o, value))
            record(o, o->count);
        memcpy(o->value, value, o->size);
    }
    o->has_begun = true;
    o->count = count;
    o->effect = (Effect){0};
    o->is_writer = false;
}

void origin_hear(Origin *origin, const Cpu *cpu, uint64_t count)
{
    if (running_thread(origin->d) != origin->thread)
        return;
    observe(origin, cpu, count);
    origin->effect = effect_at(origin, cpu);
    origin->is_writer = will_write(origin, cpu);
}

static bool observe_thread(Origin *o)
{
    TargetThread thread;

    if (!debugger_find_thread(o->d, o->thread, &thread))
        return false;
    observe(o, thread.cpu, o->d->target->now);
    return true;
}

void origin_pause(Origin *origin)
{
    if (running_thread(origin->d) == origin->thread)
        observe_thread(origin);
}

static StopReason scan_for_register(Debugger *d, uint64_t end)
{
    Origin *o = d->origin;

    if (o->is_unborn)
        return STOPPED_HISTORY;
    o->has_begun = false;
    o->deed_count = 0;
    o->is_unborn = !observe_thread(o);

    StopReason reason = advance(d, end);
    observe_thread(o);
    for (size_t i = o->deed_count; i-- && !d->has_hit; o->slot += o->deeds[i].slide)
        if (o->slot >= 0 && o->slot < MOST_BANKED && o->deeds[i].banked >> o->slot & 1)
            record(o, o->deeds[i].count);
    if (o->lacks_memory)
        core_out_of_memory(d);
    return o->lacks_memory ? STOPPED_ERROR : reason;
}

/* Searches with these breakpoints in place of the user's. */
static StopReason search_with(Debugger *d, Entries breakpoints, Scanner *scanner, uint64_t most)
{
    const Entries own = d->breakpoints;

    d->breakpoints = breakpoints;
    d->armed.is_stale = d->is_reversed = true;

    StopReason reason = search_back(d, scanner, most);
    d->breakpoints = own;
    d->origin = NULL;
    d->armed.is_stale = true;
    if (reason == STOPPED_HISTORY && (reason = seek(d, d->start)) == STOPPED_DONE)
        return STOPPED_HISTORY;
    return reason == STOPPED_BREAKPOINT ? STOPPED_DONE : reason;
}

static const DebuggerStop *finish(Debugger *d, StopReason reason, unsigned thread)
{
    move_end(d, reason);
    if (reason == STOPPED_HISTORY && debugger_select_thread(d, thread))
        d->stop.thread = thread;
    return &d->stop;
}

const DebuggerStop *debugger_origin_of_memory(Debugger *debugger, uint64_t address, uint64_t size)
{
    const unsigned thread = debugger->thread;
    Entry watch;

    move_begin(debugger, SCAN_LAST);
    if (!entry_create(debugger, &(Breakpoint){BREAK_WRITE, address, .size = size}, &watch))
        return move_end(debugger, STOPPED_ERROR);

    StopReason reason = search_with(debugger, (Entries){&watch, 1}, advance, UINT32_MAX);
    entry_destroy(&watch);
    return finish(debugger, reason, thread);
}

/* Nothing has written the register since, so it now holds what that tick left. */
const DebuggerStop *debugger_origin_of_register(Debugger *debugger, unsigned index, const void *mask)
{
    const Cpu *cpu = debugger_cpu(debugger);
    const unsigned thread = debugger->thread;
    const size_t size = core_register_size(cpu->guest, index);
    uint8_t before[DEBUGGER_VALUE_SIZE] = {0}, after[DEBUGGER_VALUE_SIZE];
    Origin *o = size ? calloc(1, sizeof *o) : NULL;

    move_begin(debugger, SCAN_LAST);
    if (!o) {
        core_fail(debugger, size ? "the host is out of memory" : "there is no such register");
        return move_end(debugger, STOPPED_ERROR);
    }
    o->d = debugger;
    o->thread = thread;
    o->index = index;
    o->size = size;
    memcpy(o->mask, mask ? mask : memset(after, UINT8_MAX, size), size);
    o->place = cpu->guest->rules ? cpu->guest->rules->place(cpu, index) : o->place;
    o->slot = (int64_t)o->place.slot - IR_BANKED;
    cpu->guest->read_register(cpu, index, after);
    debugger->origin = o;

    StopReason reason =
        search_with(debugger, (Entries){0}, scan_for_register, is_banked(o) ? LONGEST_BANKED_STRETCH : UINT32_MAX);
    if (reason == STOPPED_DONE) {
        DebuggerStop hit = debugger->stop;
        const Cpu *then = debugger_cpu(debugger);

        if (!is_banked(o))
            read_value(o, then, before);
        else
            memcpy(before, &cpu_bank(then)[o->slot], size);
        hit.before = before;
        hit.after = after;
        hits_record(debugger, &hit, size);
    }
    free(o->deeds);
    free(o);
    return finish(debugger, reason, thread);
}
