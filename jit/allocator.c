/* Allocation within a run. When registers are short, the one that is wanted farthest ahead is given up. */
#include "jit/allocator.h"

#include <assert.h>
#include <string.h>

enum { STORE_COST = 12, MISSED_DELAY = 400, NEAR = 200 };

static const OpInfo *current(const Allocator *a)
{
    return &a->program->info[a->ref];
}

static IrType type_of(const Allocator *a, IrRef value)
{
    return ir_result_type(&a->program->ir.ops[value]);
}

RegisterSet alloc_class(const Allocator *a, IrType type)
{
    return a->allocatable & ~a->held & ((1ULL << CLASS_SIZE) - 1) << CLASS_SIZE * class_of(type);
}

Place alloc_slot_place(const Allocator *a, unsigned slot)
{
    return (Place){IN_SLOT, a->program->slots[slot].type, (uint8_t)slot, 0};
}

Place alloc_binding(const Allocator *a, unsigned slot)
{
    if (a->now.displaced & slot_bit(slot))
        return (Place){IN_SUM, a->now.narrow & slot_bit(slot) ? IR_I32 : IR_I64, (uint8_t)a->now.registers[slot],
                       a->now.constants[slot]};
    if (a->now.in_register & slot_bit(slot))
        return register_place(a->now.registers[slot], a->program->slots[slot].type);
    if (a->now.constant & slot_bit(slot))
        return (Place){IN_CONSTANT, IR_I64, 0, a->now.constants[slot]};
    return alloc_slot_place(a, slot);
}

RegisterSet alloc_occupied(const Allocator *a)
{
    return a->with_slots | a->with_values | a->held;
}

static void bind(Allocator *a, unsigned slot, int reg)
{
    a->now.in_register |= slot_bit(slot);
    a->now.registers[slot] = (int8_t)reg;
    a->slots_in[reg] |= slot_bit(slot);
    a->with_slots |= 1ULL << reg;
}

static void displace(Allocator *a, unsigned slot, uint64_t offset, bool is_narrow)
{
    a->now.displaced |= slot_bit(slot);
    a->now.narrow = is_narrow ? a->now.narrow | slot_bit(slot) : a->now.narrow & ~slot_bit(slot);
    a->now.constants[slot] = offset;
}

static void unbind(Allocator *a, SlotSet slots)
{
    unsigned slot;

    FOR_EACH_SLOT (slot, slots & a->now.in_register)
        if (!(a->slots_in[a->now.registers[slot]] &= ~slot_bit(slot)))
            a->with_slots &= ~(1ULL << a->now.registers[slot]);
    a->now.in_register &= ~slots;
    a->now.constant &= ~slots;
    a->now.displaced &= ~slots;
    a->now.dirty &= ~slots;
}

void bindings_copy(Bindings *to, const Bindings *from)
{
    unsigned slot;

    memcpy(to, from, offsetof(Bindings, constants));
    FOR_EACH_SLOT (slot, from->constant | from->displaced)
        to->constants[slot] = from->constants[slot];
}

void alloc_adopt(Allocator *a, const Bindings *bindings)
{
    unsigned slot;
    int reg;

    bindings_copy(&a->now, bindings);
    FOR_EACH_BIT (reg, a->with_slots)
        a->slots_in[reg] = 0;
    a->with_slots = a->with_values = 0;
    memset(a->values_in, 0, sizeof a->values_in);
    a->active_count = 0;
    a->spills = a->freed_spills = 0;
    FOR_EACH_SLOT (slot, bindings->in_register)
        bind(a, slot, bindings->registers[slot]);
}

void alloc_write_back(Allocator *a, SlotSet slots)
{
    unsigned slot;

    FOR_EACH_SLOT (slot, slots & a->now.dirty)
        host_copy(a->emitter, alloc_slot_place(a, slot), alloc_binding(a, slot));
    a->now.dirty &= ~slots;
}

static Active *find_active(const Allocator *a, IrRef value)
{
    unsigned i = a->active_count;

    do
        assert(i > 0);
    while (a->active[--i].ref != value);
    return (Active *)&a->active[i];
}

static void hold(Allocator *a, int reg)
{
    a->values_in[reg]++;
    a->with_values |= 1ULL << reg;
}

static Active *activate(Allocator *a, int reg, Place home)
{
    if (a->active_count == MAX_ACTIVE) {
        a->overflowed = true;
        a->active_count--;
    }
    if (reg != NO_REGISTER)
        hold(a, reg);
    a->active[a->active_count] = (Active){(IrRef)a->ref, current(a)->first_use, (int8_t)reg, home};
    return &a->active[a->active_count++];
}

static void deactivate(Allocator *a, Active *value)
{
    if (value->reg != NO_REGISTER && --a->values_in[value->reg] == 0)
        a->with_values &= ~(1ULL << value->reg);
    if (value->home.kind == IN_SPILL)
        a->freed_spills |= 1ULL << value->home.index;
    *value = a->active[--a->active_count];
}

static void spill(Allocator *a, Active *value, Place from)
{
    unsigned word = ~a->spills ? (unsigned)__builtin_ctzll(~a->spills) : 0;

    a->overflowed |= !~a->spills;
    a->spills |= 1ULL << word;
    value->home = (Place){IN_SPILL, from.type, (uint8_t)word, 0};
    host_copy(a->emitter, value->home, from);
}

static void evict(Allocator *a, int reg)
{
    const SlotSet slots = a->slots_in[reg], copies = slots & ~a->now.displaced;

    alloc_write_back(a, slots);
    unbind(a, slots);
    for (Active *value = a->active; value < &a->active[a->active_count]; value++) {
        if (value->reg != reg)
            continue;
        if (value->home.kind == IN_NOTHING && copies)
            value->home = alloc_slot_place(a, first_slot(copies));
        else if (value->home.kind == IN_NOTHING)
            spill(a, value, register_place(reg, type_of(a, value->ref)));
        value->reg = NO_REGISTER;
    }
    a->values_in[reg] = 0;
    a->with_values &= ~(1ULL << reg);
}

static uint32_t slot_wanted(const Allocator *a, unsigned slot)
{
    /* A position that has passed was on a side path. */
    return a->wanted[slot] > 2 * a->ref ? a->wanted[slot] : 2 * a->ref + MISSED_DELAY;
}

static int least_wanted(const Allocator *a, RegisterSet candidates)
{
    uint32_t wanted[HOST_REGISTERS], farthest = 0;
    int reg, chosen = NO_REGISTER;
    unsigned slot;

    FOR_EACH_BIT (reg, candidates) {
        wanted[reg] = UINT32_MAX / 2;
        FOR_EACH_SLOT (slot, a->slots_in[reg])
            wanted[reg] = slot_wanted(a, slot) < wanted[reg] ? slot_wanted(a, slot) : wanted[reg];
    }
    for (const Active *value = a->active; value < &a->active[a->active_count]; value++)
        if (value->reg != NO_REGISTER && candidates >> value->reg & 1 && 2U * value->next_use < wanted[value->reg])
            wanted[value->reg] = 2U * value->next_use;
    FOR_EACH_BIT (reg, candidates) {
        uint32_t score = 1 + wanted[reg] + (a->slots_in[reg] && !(a->slots_in[reg] & a->now.dirty) ? STORE_COST : 0);

        if (score > farthest) {
            farthest = score;
            chosen = reg;
        }
    }
    assert(chosen != NO_REGISTER);
    return chosen;
}

static RegisterSet free_registers(const Allocator *a, IrType type)
{
    return alloc_class(a, type) & ~(a->locked | a->with_slots | a->with_values);
}

/* The register in which the end of this run wants the slot. */
static RegisterSet goal_for(const Allocator *a, unsigned slot)
{
    return a->goal && a->goal->in_register & slot_bit(slot) ? 1ULL << a->goal->registers[slot] : 0;
}

static int take_register(Allocator *a, IrType type, RegisterSet first_choice, RegisterSet second_choice)
{
    RegisterSet unused = free_registers(a, type);
    int reg;

    if (unused) {
        RegisterSet unclaimed = unused & ~a->goal_registers;
        reg = __builtin_ctzll(unused & first_choice    ? unused & first_choice
                              : unused & second_choice ? unused & second_choice
                              : unclaimed              ? unclaimed
                                                       : unused);
    } else {
        reg = least_wanted(a, alloc_class(a, type) & ~a->locked);
        evict(a, reg);
    }
    a->locked |= 1ULL << reg;
    return reg;
}

static void load(Allocator *a, Active *value)
{
    Place home = value->home;
    bool is_slot = home.kind == IN_SLOT;

    if (is_slot && a->now.in_register & slot_bit(home.index)) {
        value->reg = a->now.registers[home.index];
    } else {
        value->reg = (int8_t)take_register(a, home.type, is_slot ? goal_for(a, home.index) : 0, 0);
        host_copy(a->emitter, register_place(value->reg, home.type), home);
        if (is_slot)
            bind(a, home.index, value->reg);
    }
    hold(a, value->reg);
}

Place alloc_peek(const Allocator *a, IrRef value)
{
    const Ir *ir = &a->program->ir;

    if (!value || ir_is_const(ir, value))
        return (Place){value ? IN_CONSTANT : IN_NOTHING, IR_I64, 0, ir->ops[value].imm};

    const Active *active = find_active(a, value);
    return active->reg == NO_REGISTER ? active->home : register_place(active->reg, type_of(a, value));
}

int alloc_use(Allocator *a, IrRef value)
{
    if (ir_is_const(&a->program->ir, value)) {
        int reg = take_register(a, IR_I64, 0, 0);

        host_copy(a->emitter, register_place(reg, IR_I64), alloc_peek(a, value));
        return reg;
    }

    Active *active = find_active(a, value);
    if (active->reg == NO_REGISTER)
        load(a, active);
    a->locked |= 1ULL << active->reg;
    return active->reg;
}

static IrRef use_after_this(const Allocator *a, IrRef value)
{
    for (unsigned i = 0;; i++)
        if (current(a)->operands[i] == value)
            return current(a)->next_uses[i];
}

bool alloc_is_last_use(const Allocator *a, IrRef value)
{
    Place place = alloc_peek(a, value);

    return place.kind == IN_REGISTER && !use_after_this(a, value) && !(a->slots_in[place.index] & current(a)->live);
}

Place alloc_use_any(Allocator *a, IrRef value)
{
    Place place = alloc_peek(a, value);

    if (place.kind == IN_CONSTANT || place.kind == IN_NOTHING)
        return place;
    if (place.kind != IN_REGISTER) {
        uint32_t next = use_after_this(a, value) ? 2U * use_after_this(a, value) : UINT32_MAX;

        if (place.kind == IN_SLOT && a->wanted[place.index] % 2 == 0 && slot_wanted(a, place.index) < next)
            next = slot_wanted(a, place.index);
        if (next - 2 * a->ref > (free_registers(a, place.type) ? FAR / 2 : NEAR / 2))
            return place;
    }
    return register_place(alloc_use(a, value), place.type);
}

static void finish_operands(Allocator *a)
{
    const OpInfo *info = current(a);

    for (unsigned i = 0; i < info->operand_count; i++) {
        for (Active *value = a->active; value < &a->active[a->active_count]; value++) {
            if (value->ref != info->operands[i])
                continue;
            value->next_use = info->next_uses[i];
            if (!value->next_use)
                deactivate(a, value);
            break;
        }
    }
    /* A dead slot's neighbour may be alive, and then its bytes still matter. */
    SlotSet dead = (a->now.in_register | a->now.constant) & ~info->live;
    unsigned slot;
    FOR_EACH_SLOT (slot, dead & a->now.dirty)
        if (a->program->slots[slot].overlaps & info->live)
            dead &= ~slot_bit(slot);
    unbind(a, dead);
}

static RegisterSet result_goal(const Allocator *a)
{
    return current(a)->first_put ? goal_for(a, a->program->info[current(a)->first_put].slot) : 0;
}

int alloc_result(Allocator *a, IrRef preferred_operand)
{
    Place preferred = a->program->info[preferred_operand].is_fused ? (Place){0} : alloc_peek(a, preferred_operand);
    RegisterSet operands = a->locked & a->with_values;
    int reg;

    finish_operands(a);

    /* An operand's register is free again if nothing else holds it, but it must not be evicted. */
    RegisterSet locked = a->locked;
    a->locked &= ~operands;
    if (!free_registers(a, type_of(a, (IrRef)a->ref)))
        a->locked = locked;
    reg = take_register(a, type_of(a, (IrRef)a->ref), result_goal(a),
                        preferred.kind == IN_REGISTER ? 1ULL << preferred.index : 0);
    a->locked |= locked;
    return activate(a, reg, (Place){0})->reg;
}

int alloc_fresh_result(Allocator *a)
{
    return activate(a, take_register(a, type_of(a, (IrRef)a->ref), result_goal(a), 0), (Place){0})->reg;
}

void alloc_clobber(Allocator *a, int reg)
{
    a->locked |= 1ULL << reg;
    evict(a, reg);
}

void alloc_begin(Allocator *a, unsigned ref)
{
    a->ref = ref;
    a->locked = 0;
    a->spills &= ~a->freed_spills | a->held_spills;
    a->freed_spills &= a->held_spills;
}

void alloc_end(Allocator *a)
{
    finish_operands(a);
    if (!current(a)->first_use)
        for (Active *value = a->active; value < &a->active[a->active_count]; value++)
            if (value->ref == a->ref)
                deactivate(a, value);
}

/* Gives a slot that is bound to a sum a register of its own. */
static void add_up(Allocator *a, unsigned slot)
{
    const Place sum = alloc_binding(a, slot);
    const SlotSet dirty = a->now.dirty & slot_bit(slot);

    unbind(a, slot_bit(slot));
    a->locked |= alloc_occupied(a) & 1ULL << sum.index;

    const int reg = take_register(a, IR_I64, goal_for(a, slot), 1ULL << sum.index);
    host_copy(a->emitter, register_place(reg, IR_I64), sum);
    bind(a, slot, reg);
    a->now.dirty |= dirty;
}

void alloc_get(Allocator *a)
{
    unsigned slot = current(a)->slot;

    a->wanted[slot] = current(a)->slot_next;
    if (a->now.displaced & slot_bit(slot))
        add_up(a, slot);
    if (a->now.in_register & slot_bit(slot)) {
        activate(a, a->now.registers[slot], (Place){0});
        return;
    }
    alloc_write_back(a, a->program->slots[slot].overlaps);
    unbind(a, slot_bit(slot));
    activate(a, NO_REGISTER, alloc_slot_place(a, slot));
}

/* Values that are only in these slots move to registers, or to spill words if no register is free. */
static void rescue(Allocator *a, SlotSet slots)
{
    for (Active *value = a->active; value < &a->active[a->active_count]; value++) {
        if (value->home.kind != IN_SLOT || !(slots & slot_bit(value->home.index)))
            continue;
        if (value->reg == NO_REGISTER && !free_registers(a, value->home.type)) {
            spill(a, value, value->home);
            continue;
        }
        if (value->reg == NO_REGISTER)
            load(a, value);
        value->home.kind = IN_NOTHING;
    }
}

void alloc_release(Allocator *a, SlotSet slots)
{
    alloc_write_back(a, slots);
    rescue(a, slots);
    unbind(a, slots);
}

void alloc_put(Allocator *a)
{
    const Ir *ir = &a->program->ir;
    const Sum sum = program_sum(a->program, ir->ops[a->ref].args[0]);
    const IrRef value = sum.base;
    unsigned slot = current(a)->slot;
    const SlotInfo *info = &a->program->slots[slot];
    int reg = ir_is_const(ir, value) ? NO_REGISTER : alloc_use(a, value);

    a->now.dirty &= ~info->covers;
    alloc_release(a, info->overlaps);
    if (reg == NO_REGISTER) {
        a->now.constant |= slot_bit(slot);
        a->now.constants[slot] = ir->ops[value].imm;
    } else {
        bind(a, slot, reg);
    }
    if (sum.offset || sum.is_narrow)
        displace(a, slot, sum.offset, sum.is_narrow);
    a->now.dirty |= slot_bit(slot);
    a->wanted[slot] = current(a)->slot_next;
}

/* The most values of a class that the loop itself has alive at once. */
static unsigned loop_pressure(const Allocator *a, RegisterClass class)
{
    unsigned alive = 0, most = 0;

    for (unsigned ref = a->ref; a->program->ir.ops[ref].code != IR_NEXT; ref++) {
        const OpInfo *info = &a->program->info[ref];
        IrRef ended = IR_NONE;

        alive += info->first_use && class_of(type_of(a, (IrRef)ref)) == class;
        most = alive > most ? alive : most;
        for (unsigned i = 0; i < info->operand_count; i++) {
            IrRef value = info->operands[i];

            if (value >= a->ref && value != ended && !info->next_uses[i] && class_of(type_of(a, value)) == class) {
                alive -= alive > 0;
                ended = value;
            }
        }
    }
    return most;
}

void alloc_enter_loop(Allocator *a, RegisterSet own)
{
    enum { FOR_ONE_OPERATION = 4 };

    finish_operands(a);
    a->locked = a->held = own;
    for (RegisterClass class = 0; class < CLASSES; class ++) {
        IrType type = class == CLASS_VECTOR ? IR_V256 : IR_I64;
        unsigned wanted = loop_pressure(a, class) + 1;

        wanted = wanted > FOR_ONE_OPERATION ? wanted : FOR_ONE_OPERATION;
        while ((unsigned)__builtin_popcountll(free_registers(a, type)) < wanted &&
               alloc_class(a, type) & alloc_occupied(a))
            evict(a, least_wanted(a, alloc_class(a, type) & alloc_occupied(a)));
    }
    a->held = alloc_occupied(a);
    a->held_spills = a->spills;
}

void alloc_leave_loop(Allocator *a)
{
    a->held = a->held_spills = 0;
}

SlotSet alloc_leaving(const Allocator *a, uint32_t slots)
{
    SlotSet leaving = 0;

    for (uint32_t slot = 0; slot < a->program->ir.bank_slots; slot++)
        leaving |= slot - slots < a->program->ir.bank_slots ? 0 : slot_bit(slot);
    return leaving;
}

void alloc_slide(Allocator *a, uint32_t slots)
{
    unsigned count = a->program->ir.bank_slots, slot;
    SlotSet bank = slot_bit(count) - 1;
    Bindings old = a->now;
    uint32_t wanted[MAX_SLOTS];

    memcpy(wanted, a->wanted, count * sizeof *wanted);
    unbind(a, bank);
    FOR_EACH_SLOT (slot, bank & (old.in_register | old.constant)) {
        unsigned renamed = slot - slots;

        if (old.in_register & slot_bit(slot))
            bind(a, renamed, old.registers[slot]);
        if (old.displaced & slot_bit(slot))
            displace(a, renamed, old.constants[slot], old.narrow & slot_bit(slot));
        a->now.constant |= (old.constant >> slot & 1) << renamed;
        a->now.dirty |= (old.dirty >> slot & 1) << renamed;
        a->now.constants[renamed] = old.constants[slot];
        a->wanted[renamed] = wanted[slot];
    }
    for (Active *value = a->active; value < &a->active[a->active_count]; value++)
        if (value->home.kind == IN_SLOT && value->home.index < count)
            value->home.index -= slots;
}
