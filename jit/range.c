/* Which addresses need no test of their range. Guards surround the guest's space, so an address that is only a short
 * way outside it faults by itself. A pointer that has been used is close, and a loop that steps it a little and uses it
 * again keeps it so. */
#include <stdlib.h>

#include "jit/program.h"

/* How far a value may lie outside MemoryLayout.reach. */
enum {
    AFTER_ACCESS = MAX_DISPLACEMENT,
    AT_LABEL = AFTER_ACCESS + MEMORY_GUARD / 8,
    BEFORE_ACCESS = MEMORY_GUARD - MAX_DISPLACEMENT - MEMORY_GUARD / 8, /* the last is for the access's own size */
};

static bool came_near(const Program *program, IrSlot slot)
{
    for (unsigned i = 0; i < program->near.slot_count; i++)
        if (program->near.slots[i] == slot)
            return true;
    return false;
}

static bool has_been_used(const Program *program, IrRef value)
{
    for (unsigned i = 0; i < MAX_USED; i++)
        if (program->near.used[i] == value)
            return true;
    return false;
}

static bool is_within(const Program *program, IrRef value, int64_t distance)
{
    const Ir *ir = &program->ir;
    const uint64_t outside = -program->graph.cpu->layout.reach;

    while ((ir->bits[value].zeros & outside) != outside) {
        const IrOp *op = &ir->ops[value];
        const uint64_t step = ir->ops[op->args[1]].imm;

        if (distance >= AFTER_ACCESS && has_been_used(program, value))
            return true;
        if (op->code == IR_GET)
            return distance >= AT_LABEL && came_near(program, op->aux);
        if (op->code != IR_ADD || op->type != IR_I64 || !ir_is_const(ir, op->args[1]) ||
            step + MEMORY_GUARD > 2ULL * MEMORY_GUARD || (distance -= labs((int64_t)step)) < 0)
            return false;
        value = op->args[0];
    }
    return true;
}

bool range_needs_no_test(const Program *program, IrRef address)
{
    return is_within(program, address, BEFORE_ACCESS);
}

bool range_is_near(const Program *program, const IrKnown *known)
{
    if (!known || program->graph.cpu->guest->address_bits < 64 || program->graph.cpu->checked)
        return false;
    return known->value ? is_within(program, known->value, AT_LABEL) : came_near(program, known->slot);
}

void range_start(Program *program, const Label *label)
{
    Near *near = &program->near;

    memset(near->used, 0, sizeof near->used);
    near->slot_count = 0;
    for (const Fact *fact = label->facts; fact < &label->facts[label->fact_count]; fact++)
        if (fact->is_near)
            near->slots[near->slot_count++] = fact->slot;
}

void range_note_access(Program *program, IrRef base)
{
    if (!has_been_used(program, base))
        program->near.used[program->near.next++ % MAX_USED] = base;
}
