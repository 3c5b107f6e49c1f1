/* Allocation across labels. The first way into a label, which is the likeliest, decides where its slots are, and the
 * other ways conform. A loop's head is the exception: there a rehearsal shows what the loop itself keeps in registers.
 */
#include <string.h>

#include "jit/allocator.h"

enum { READ_SOON = 300 };

void edges_start(Allocator *a, const Program *program, Emitter *emitter, bool is_rehearsal)
{
    a->program = program;
    a->emitter = emitter;
    a->allocatable = host_allocatable(program->graph.cpu->guest);
    a->overflowed = false;
    alloc_leave_loop(a);
    a->between_regions.in_register = a->between_regions.constant = a->between_regions.displaced = 0;
    for (unsigned i = 0; i < program->pinned_count; i++) {
        a->between_regions.in_register |= slot_bit(program->pinned[i]);
        a->between_regions.registers[program->pinned[i]] = (int8_t)host_pinned[i];
    }
    a->between_regions.dirty = a->between_regions.in_register;
    for (unsigned i = ENTRY_NODE; i < program->graph.node_count; i++) {
        if (!program->labels[i].is_reached)
            continue;
        a->arrangements[i].is_decided = false;
        a->arrangements[i].is_rehearsed &= a->is_rehearsal && !is_rehearsal;
    }
    a->is_rehearsal = is_rehearsal;
}

static void find_goal(Allocator *a)
{
    const IrOp *op = &a->program->ir.ops[a->ref];
    unsigned slot;

    while (!(ir_properties[op->code] & IR_LAST))
        op++;
    a->goal = op->code == IR_GOTO && a->arrangements[op->aux].is_decided ? &a->arrangements[op->aux].bindings : NULL;
    if (op->code != IR_GOTO)
        a->goal = &a->between_regions;
    /* Failing that, a slot that keeps its register is the likeliest to be where a later label wants it. */
    if (!a->goal)
        a->goal = &a->arrangements[a->program->ir.ops[a->ref].aux].bindings;
    a->goal_registers = 0;
    FOR_EACH_SLOT (slot, a->goal->in_register)
        a->goal_registers |= 1ULL << a->goal->registers[slot];
}

static void clear(Arrangement *arrangement, int debt)
{
    arrangement->is_decided = true;
    arrangement->debt = debt;
    memset(&arrangement->bindings, 0, offsetof(Bindings, registers));
}

void edge_enter(Allocator *a, unsigned label)
{
    Arrangement *arrangement = &a->arrangements[label];

    if (!arrangement->is_decided) { /* it is entered from outside */
        clear(arrangement, 0);
        bindings_copy(&arrangement->bindings, &a->between_regions);
    }
    alloc_adopt(a, &arrangement->bindings);
    a->debt = arrangement->debt;
    for (unsigned slot = 0; slot < a->program->slot_count; slot++)
        a->wanted[slot] = 2 * a->ref + a->program->labels[label].soon[slot];
    find_goal(a);
}

void edge_branch(Allocator *a, unsigned label)
{
    Arrangement *arrangement = &a->arrangements[label];

    clear(arrangement, a->debt);
    bindings_copy(&arrangement->bindings, &a->now);
}

/* The slots whose bytes may yet be seen. */
static SlotSet needed_at(const Allocator *a, const Label *label)
{
    SlotSet needed = label->live;
    unsigned slot;

    FOR_EACH_SLOT (slot, a->now.dirty & ~needed)
        needed |= a->program->slots[slot].overlaps & label->live ? slot_bit(slot) : 0;
    return needed;
}

static bool is_read_soon(const Label *label, unsigned slot)
{
    return label->soon[slot] % 2 == 0 && label->soon[slot] < READ_SOON;
}

static unsigned soonest(const Label *label, SlotSet slots)
{
    unsigned slot, best = first_slot(slots);

    FOR_EACH_SLOT (slot, slots)
        best = label->soon[slot] < label->soon[best] ? slot : best;
    return best;
}

/* Of the slots that share a register, the one wanted first keeps it. Others get their own only if they are about to be
 * read, since otherwise a store costs no more than a move. */
static SlotSet worth_keeping(const Allocator *a, const Label *label)
{
    SlotSet kept = 0;
    unsigned slot;

    FOR_EACH_SLOT (slot, (a->now.in_register | a->now.constant) & label->live) {
        bool is_first = a->now.displaced & slot_bit(slot) ||
                        (a->now.in_register & slot_bit(slot) &&
                         soonest(label, a->slots_in[a->now.registers[slot]] & label->live & ~a->now.displaced) == slot);
        bool is_useful = label->soon[slot] < FAR / 2 && (label->soon[slot] % 2 == 0 || a->now.dirty & slot_bit(slot));

        kept |= (is_first && is_useful) || is_read_soon(label, slot) ? slot_bit(slot) : 0;
    }
    return kept;
}

static void keep_constants(const Allocator *a, const Label *label, Bindings *to, SlotSet dirty)
{
    for (const Fact *fact = label->facts; fact < &label->facts[label->fact_count]; fact++) {
        unsigned slot = program_find_slot(a->program, fact->slot, IR_I64);

        if (slot < MAX_SLOTS && ir_is_exact(fact->bits) && dirty & label->live & slot_bit(slot)) {
            to->constant |= slot_bit(slot);
            to->constants[slot] = fact->bits.ones;
        }
    }
}

/* Slots stay where they are if they can, and the rest take what is left, soonest first. */
static void assign_registers(const Allocator *a, const Label *label, Bindings *to, SlotSet slots)
{
    RegisterSet taken = 0;
    const SlotSet rounds[] = {a->now.in_register & ~a->now.displaced, a->now.displaced, ALL_SLOTS};

    for (int round = 0; round < 3; round++) {
        for (SlotSet rest = slots & rounds[round] & ~to->in_register; rest;) {
            unsigned slot = soonest(label, rest);
            RegisterSet choices = alloc_class(a, a->program->slots[slot].type) & ~taken;

            rest &= ~slot_bit(slot);
            if (round < 2)
                choices &= 1ULL << a->now.registers[slot];
            if (!choices)
                continue;
            to->in_register |= slot_bit(slot);
            to->registers[slot] = (int8_t)__builtin_ctzll(choices);
            taken |= choices & -choices;
        }
    }
}

/* Slots that are equal on every way in share a register, so that none of them needs to be written. */
static void share_registers(const Allocator *a, const Label *label, Bindings *to, SlotSet kept, SlotSet dirty)
{
    uint8_t slots[MAX_FACTS];
    SlotSet followers = 0;
    unsigned leaders[MAX_SLOTS], slot;

    for (unsigned i = 0; i < label->fact_count; i++) {
        slots[i] =
            (uint8_t)(label->facts[i].group ? program_find_slot(a->program, label->facts[i].slot, IR_I64) : MAX_SLOTS);
    }
    for (unsigned i = 0; i < label->fact_count; i++) {
        SlotSet group = 0;

        for (unsigned k = 0; k < label->fact_count && slots[i] < MAX_SLOTS; k++)
            if (slots[k] < MAX_SLOTS && label->facts[k].group == label->facts[i].group)
                group |= slot_bit(slots[k]);
        if (group & kept && (kept | (dirty & label->live)) & ~to->constant & slot_bit(slots[i])) {
            leaders[slots[i]] = soonest(label, group & kept);
            followers |= leaders[slots[i]] == slots[i] ? 0 : slot_bit(slots[i]);
        }
    }
    assign_registers(a, label, to, kept & ~followers);
    FOR_EACH_SLOT (slot, followers) {
        if (to->in_register & slot_bit(leaders[slot])) {
            to->in_register |= slot_bit(slot);
            to->registers[slot] = to->registers[leaders[slot]];
        }
    }
}

static void decide(Allocator *a, unsigned index)
{
    const Label *label = &a->program->labels[index];
    const GraphNode *node = &a->program->graph.nodes[index];
    Arrangement *arrangement = &a->arrangements[index];
    Bindings *to = &arrangement->bindings;
    SlotSet kept = 0, dirty = 0;

    clear(arrangement, node->heads_loop ? 0 : a->debt);
    if (arrangement->is_rehearsed) {
        kept = arrangement->carried;
        dirty = arrangement->carried_dirty;
    } else if (!node->heads_loop || !a->is_rehearsal) { /* the optimiser may have found that it never turns */
        kept = worth_keeping(a, label);
        dirty = a->now.dirty;
    }
    /* A constant costs nothing to leave unwritten. */
    keep_constants(a, label, to, dirty | a->now.dirty);
    share_registers(a, label, to, kept & ~to->constant, dirty);
    to->dirty = (dirty & to->in_register) | to->constant;
}

/* Copies from registers to registers, which are made all at once. */
typedef struct {
    RegisterSet targets;
    Place sources[HOST_REGISTERS];
} Moves;

static void add_move(Moves *moves, int target, Place source)
{
    moves->targets |= 1ULL << target;
    moves->sources[target] = source;
}

/* Cycles are broken with a scratch register. */
static void shuffle(Allocator *a, Moves *moves)
{
    Place *sources = moves->sources;
    RegisterSet waiting = moves->targets;
    int other;

    FOR_EACH_BIT (other, waiting)
        waiting ^= (RegisterSet)(sources[other].kind == IN_REGISTER && sources[other].index == other) << other;
    while (waiting) {
        RegisterSet read = 0;

        FOR_EACH_BIT (other, waiting)
            read |= (RegisterSet)(sources[other].index != other) << sources[other].index;

        int reg = __builtin_ctzll(waiting & ~read ? waiting & ~read : waiting);
        IrType type = (const IrType[CLASSES]){IR_I64, IR_V256}[reg / CLASS_SIZE];
        if (read >> reg & 1) {
            int scratch = host_scratch[class_of(type)];

            host_copy(a->emitter, register_place(scratch, type), register_place(reg, type));
            FOR_EACH_BIT (other, waiting)
                sources[other].index = (uint8_t)(sources[other].index == reg ? scratch : sources[other].index);
        }
        host_copy(a->emitter, register_place(reg, type), sources[reg]);
        waiting &= ~(1ULL << reg);
    }
}

/* `moves` may already hold others. */
static void conform(Allocator *a, SlotSet needed, const Bindings *to, Moves *moves)
{
    unsigned slot;

    alloc_write_back(a, needed & ~to->dirty);
    FOR_EACH_SLOT (slot, to->in_register & a->now.in_register)
        add_move(moves, to->registers[slot], alloc_binding(a, slot));
    shuffle(a, moves);
    FOR_EACH_SLOT (slot, to->in_register) {
        Place place = register_place(to->registers[slot], a->program->slots[slot].type);

        if (!(moves->targets >> place.index & 1))
            host_copy(a->emitter, place, alloc_binding(a, slot));
        moves->targets |= 1ULL << place.index;
    }
    alloc_adopt(a, to);
}

void edge_leave(Allocator *a, const int *registers, const IrRef *values, unsigned count)
{
    Moves moves;
    Place places[3];

    moves.targets = 0;
    for (unsigned i = 0; i < count; i++) {
        places[i] = alloc_peek(a, values[i]);
        if (places[i].kind == IN_REGISTER)
            add_move(&moves, registers[i], places[i]);
    }
    conform(a, ALL_SLOTS, &a->between_regions, &moves);
    for (unsigned i = 0; i < count; i++)
        if (places[i].kind != IN_REGISTER && places[i].kind != IN_NOTHING)
            host_copy(a->emitter, register_place(registers[i], IR_I64), places[i]);
}

int edge_arrange(Allocator *a, unsigned label, bool closes_loop)
{
    Arrangement *arrangement = &a->arrangements[label];
    Moves moves;
    int debt = a->debt;

    if (a->program->graph.nodes[label].predecessors == 1) {
        edge_branch(a, label);
        return 0;
    }
    if (closes_loop && a->is_rehearsal && !arrangement->is_rehearsed) {
        arrangement->is_rehearsed = true;
        arrangement->carried = worth_keeping(a, &a->program->labels[label]);
        arrangement->carried_dirty = a->now.dirty;
    }
    if (!arrangement->is_decided)
        decide(a, label);
    moves.targets = 0;
    conform(a, needed_at(a, &a->program->labels[label]), &arrangement->bindings, &moves);
    a->debt = arrangement->debt;
    return debt - arrangement->debt;
}
