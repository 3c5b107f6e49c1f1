/* Backward passes over a region: which writes can be seen, and when each slot and value is next wanted. */
#include <string.h>

#include "cpu/ir/shuffle.h"
#include "jit/program.h"

enum { MAX_STEP = 1 << 15 }; /* so that any series of them fits in a displacement */
enum {
    WRITE_DELAY = 25,   /* a register kept for a slot that is next written only saves a store */
    SIDE_DELAY = 40,    /* for a path that is taken half the time */
    DISTANCE_SWEEPS = 2 /* distances are only advice, so they need not settle */
};

unsigned program_find_slot(const Program *program, IrSlot slot, IrType type)
{
    if (slot & IR_BANKED)
        return slot - IR_BANKED;
    for (unsigned i = program->ir.bank_slots; i < program->slot_count; i++)
        if (program->slots[i].slot == slot && program->slots[i].type == type)
            return i;
    return MAX_SLOTS;
}

static unsigned add_slot(Program *program, IrSlot slot, IrType type)
{
    unsigned added = program->slot_count++;
    SlotInfo *own = &program->slots[added];

    *own = (SlotInfo){slot, type, slot_bit(added), slot_bit(added)};
    for (unsigned i = program->ir.bank_slots; i < added; i++) {
        SlotInfo *other = &program->slots[i];

        if (!ir_slots_overlap(slot, type, other->slot, other->type))
            continue;
        own->overlaps |= slot_bit(i);
        other->overlaps |= slot_bit(added);
        /* Slots are aligned to their size, so of two that overlap, the larger covers the smaller. */
        own->covers |= ir_type_size(type) >= ir_type_size(other->type) ? slot_bit(i) : 0;
        other->covers |= ir_type_size(type) <= ir_type_size(other->type) ? slot_bit(added) : 0;
    }
    return added;
}

static bool number_slots(Program *program)
{
    const Ir *ir = &program->ir;
    const Guest *guest = program->graph.cpu->guest;

    program->slot_count = 0;
    while (program->slot_count < ir->bank_slots)
        add_slot(program, IR_BANKED + program->slot_count, IR_I64);
    program->pinned_count = count_pinned(guest);
    for (unsigned i = 0; i < program->pinned_count; i++) {
        IrSlot slot = guest->busiest_slots[i];

        program->pinned[i] = (uint8_t)(slot & IR_BANKED ? slot - IR_BANKED : add_slot(program, slot, IR_I64));
    }
    for (unsigned ref = 1; ref < ir->count; ref++) {
        const IrOp *op = &ir->ops[ref];

        if (op->code == IR_LABEL) {
            program->labels[op->aux].live = 0;
            for (unsigned slot = 0; slot < MAX_SLOTS; slot++)
                program->labels[op->aux].soon[slot] = FAR;
        }
        if (op->code != IR_GET && op->code != IR_PUT)
            continue;

        unsigned slot = program_find_slot(program, op->aux, op->type);
        if (slot == MAX_SLOTS && program->slot_count == MAX_SLOTS)
            return false;
        program->info[ref].slot = (uint8_t)(slot < MAX_SLOTS ? slot : add_slot(program, op->aux, op->type));
    }
    return true;
}

/* What goes out of view may be seen again. */
static SlotSet live_before_glide(const Ir *ir, SlotSet after, uint32_t slots)
{
    SlotSet before = after;

    for (uint32_t slot = 0; slot < ir->bank_slots; slot++) {
        bool is_live = slot - slots >= ir->bank_slots || after & slot_bit(slot - slots);

        before = is_live ? before | slot_bit(slot) : before & ~slot_bit(slot);
    }
    return before;
}

/* Every stop shows every slot, and so does the head of a loop, where the budget is checked. */
static bool sweep_liveness(Program *program)
{
    const Ir *ir = &program->ir;
    SlotSet live = 0;
    bool changed = false;

    for (unsigned ref = ir->count; --ref;) {
        const IrOp *op = &ir->ops[ref];
        OpInfo *info = &program->info[ref];

        if (ir_properties[op->code] & IR_LAST)
            live = op->code == IR_GOTO ? program->labels[op->aux].live : ALL_SLOTS;
        info->live = live;
        switch (op->code) {
        case IR_GET: live |= program->slots[info->slot].overlaps; break;
        case IR_PUT: live &= ~program->slots[info->slot].covers; break;
        case IR_GLIDE: live = live_before_glide(ir, live, op->aux); break;
        case IR_OBSERVE: live = ALL_SLOTS; break;
        case IR_GOTO_IF: live |= program->labels[op->aux].live; break;
        case IR_LABEL:
            live = program->graph.nodes[op->aux].heads_loop ? ALL_SLOTS : live;
            changed |= program->labels[op->aux].live != live;
            program->labels[op->aux].live = live;
            break;
        default: live = ir_properties[op->code] & IR_MAY_STOP ? ALL_SLOTS : live;
        }
    }
    return changed;
}

static void remove_dead_writes(Program *program)
{
    Ir *ir = &program->ir;

    while (sweep_liveness(program) && program->goes_back)
        continue;
    for (unsigned ref = 1; ref < ir->count; ref++) {
        if (ir->ops[ref].code != IR_PUT)
            continue;
        /* A part that is still wanted keeps the whole. */
        if (!(program->info[ref].live & program->slots[program->info[ref].slot].overlaps))
            ir->ops[ref] = (IrOp){.code = IR_NOP};
    }
    ir_remove_unused(ir);
}

/* Even, so that it keeps reads and writes apart. */
static uint32_t delay_for(uint64_t percent)
{
    return (uint32_t)(percent ? SIDE_DELAY * (100 - percent) / percent : FAR) & ~1U;
}

/* Positions count two for each operation. */
static void join_label(const Program *program, uint32_t *wanted, const IrOp *op, uint32_t position)
{
    const Distance *soon = program->labels[op->aux].soon;
    uint32_t taken = position + (op->code == IR_GOTO_IF ? 2 * delay_for(op->imm) : 0);

    for (unsigned slot = 0; slot < program->slot_count; slot++)
        if (op->code == IR_GOTO || taken + soon[slot] < wanted[slot])
            wanted[slot] = taken + soon[slot];
}

static void slide_wanted(const Program *program, uint32_t *wanted, uint32_t slots, uint32_t never)
{
    uint32_t after[MAX_SLOTS];
    unsigned count = program->ir.bank_slots;

    memcpy(after, wanted, count * sizeof *wanted);
    for (uint32_t slot = 0; slot < count; slot++)
        wanted[slot] = slot - slots < count ? after[slot - slots] : never;
}

static void sweep_distances(Program *program)
{
    const Ir *ir = &program->ir;
    uint32_t wanted[MAX_SLOTS] = {0};

    for (unsigned ref = ir->count; --ref;) {
        const IrOp *op = &ir->ops[ref];
        OpInfo *info = &program->info[ref];
        uint32_t position = 2 * ref;

        if (op->code == IR_GET || op->code == IR_PUT) {
            info->slot_next = wanted[info->slot];
            wanted[info->slot] = position + (op->code == IR_PUT ? WRITE_DELAY : 0);
        } else if (op->code == IR_GOTO || op->code == IR_GOTO_IF) {
            join_label(program, wanted, op, position);
        } else if (ir_moves_bank(op)) {
            slide_wanted(program, wanted, op->aux, position + FAR);
        } else if (op->code == IR_LABEL) {
            for (unsigned slot = 0; slot < program->slot_count; slot++)
                program->labels[op->aux].soon[slot] =
                    (Distance)(wanted[slot] - position < FAR ? wanted[slot] - position : FAR);
        } else if (ir_properties[op->code] & IR_LAST || op->code == IR_HELPER || ir_calls_out(op)) {
            for (unsigned slot = 0; slot < program->slot_count; slot++)
                wanted[slot] = position + FAR;
            for (unsigned i = 0; i < program->pinned_count && ir_properties[op->code] & IR_LAST && op->code != IR_LEAVE;
                 i++)
                wanted[program->pinned[i]] = position;
        }
    }
}

static bool takes_condition(const IrOp *op)
{
    return op->code == IR_GOTO_IF || op->code == IR_TRAP_IF || op->code == IR_LEAVE_IF || op->code == IR_SELECT ||
           op->code == IR_REMARK || op->code == IR_OBSERVE;
}

static bool tests_for_zero(const Ir *ir, const IrOp *op)
{
    return op->code == IR_CMP && op->aux <= COND_NE && ir_is_const(ir, op->args[1]) && !ir->ops[op->args[1]].imm;
}

/* A stack pointer takes many in a row, and none need wait for the last. */
static bool is_step(const Ir *ir, const IrOp *op)
{
    return op->code == IR_ADD && ir_is_const(ir, op->args[1]) && added_constant(ir, op) + MAX_STEP <= 2 * MAX_STEP;
}

static bool takes_step(const Ir *ir, const IrOp *user, int index, bool is_narrow)
{
    if (user->code == IR_LOAD || user->code == IR_STORE)
        return index != 1 && (!is_narrow || user->aux & IR_ADDRESS_32);
    return user->code == IR_PUT || (is_step(ir, user) && (!is_narrow || user->type == IR_I32));
}

/* Whether the user can work out its operand as part of its own instruction. */
static bool can_fuse(const Ir *ir, const IrOp *user, int index)
{
    const IrOp *operand = &ir->ops[user->args[index]];

    switch (operand->code) {
    case IR_ADD: return takes_step(ir, user, index, operand->type == IR_I32);
    case IR_CMP:
        if (user->code == IR_ADD || user->code == IR_SUB)
            return index == 1 && operand->aux == COND_LTU;
        return index == 0 && takes_condition(user);
    case IR_AND:
        return index == 0 && tests_for_zero(ir, user) && ir_type_size(operand->type) >= ir_type_size(user->type);
    case IR_SHL:
        if (user->code == IR_ADD)
            return index == 1 && (operand->type == IR_I64 || user->type == IR_I32);
        return index == 2 && (user->code == IR_LOAD || user->code == IR_STORE) &&
               (operand->type == IR_I64 || user->aux & IR_ADDRESS_32);
    default: return false;
    }
}

static void find_fusions(Program *program)
{
    const Ir *ir = &program->ir;

    program->info[IR_NONE].is_fused = false;
    for (unsigned ref = 1; ref < ir->count; ref++) {
        const IrOp *op = &ir->ops[ref];

        program->info[ref].is_fused =
            op->code == IR_CMP || op->code == IR_AND || ir_is_scaled(ir, (IrRef)ref) || is_step(ir, op);
        for (int i = 0; i < 3; i++)
            if (program->info[op->args[i]].is_fused)
                program->info[op->args[i]].is_fused = can_fuse(ir, op, i);
    }
}

/* A constant that is only ever a shuffle's mask needs no register. */
static void fuse_masks(Program *program)
{
    const Ir *ir = &program->ir;

    for (unsigned ref = 1; ref < ir->count; ref++) {
        const IrOp *op = &ir->ops[ref];

        program->info[ref].is_fused |= op->code == IR_VCONST;
        for (int i = 0; i < 3; i++)
            if (ir->ops[op->args[i]].code == IR_VCONST)
                program->info[op->args[i]].is_fused &= i == 2 && ir_is_shuffle(op);
    }
}

static void add_operand(Program *program, OpInfo *info, IrRef value)
{
    if (!value || ir_is_const(&program->ir, value))
        return;
    if (!program->info[value].is_fused) {
        info->operands[info->operand_count++] = value;
        return;
    }
    add_operand(program, info, program->ir.ops[value].args[0]);
    add_operand(program, info, program->ir.ops[value].args[1]);
}

static void chain_uses(Program *program)
{
    const Ir *ir = &program->ir;
    IrRef pending = IR_NONE;

    for (unsigned ref = 1; ref < ir->count; ref++) {
        const IrOp *op = &ir->ops[ref];
        OpInfo *info = &program->info[ref];

        info->operand_count = 0;
        info->first_use = info->first_put = IR_NONE;
        if (op->code == IR_INSN || op->code == IR_LABEL)
            pending = op->args[0];
        else if (!info->is_fused)
            for (int i = 0; i < 3; i++)
                add_operand(program, info, op->args[i]);
        if (ir_properties[op->code] & IR_MAY_STOP && op->code != IR_LEAVE && op->code != IR_LEAVE_IF)
            add_operand(program, info, pending);
    }
    for (unsigned ref = ir->count; --ref;) {
        OpInfo *info = &program->info[ref];

        for (unsigned i = 0; i < info->operand_count; i++)
            info->next_uses[i] = program->info[info->operands[i]].first_use;
        for (unsigned i = 0; i < info->operand_count; i++)
            program->info[info->operands[i]].first_use = (IrRef)ref;
        if (ir->ops[ref].code == IR_PUT)
            program->info[program_sum(program, ir->ops[ref].args[0]).base].first_put = (IrRef)ref;
        /* If the operand starts in the register that the slot wants, this needs no move. */
        if (ir->ops[ref].code == IR_LOW_HALF && info->first_put)
            program->info[ir->ops[ref].args[0]].first_put = info->first_put;
    }
}

bool program_analyse(Program *program)
{
    if (!number_slots(program))
        return false;
    remove_dead_writes(program);
    for (int sweep = 0; sweep < (program->goes_back ? DISTANCE_SWEEPS : 1); sweep++)
        sweep_distances(program);
    find_fusions(program);
    fuse_masks(program);
    chain_uses(program);
    return true;
}
