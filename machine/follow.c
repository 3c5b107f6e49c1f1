/* Runs code while unset inputs are being followed. Its IR is wanted each time, so its translation is not kept,
 * but for the blocks of a loop that have nothing more to do with them. */
#include <assert.h>
#include <stdlib.h>

#include "cpu/check/check.h"
#include "cpu/check/unset.h"
#include "cpu/checked.h"
#include "machine/internal.h"

enum {
    STEPS_ROOM = 256 << 10, /* more than any one block takes */
    SHORT_RUN = 24,         /* instructions, before which no loop is expected */
};

struct Follower {
    unsigned singles; /* steps to take before a whole block is tried again */
    Node node;
    _Alignas(max_align_t) char steps[STEPS_ROOM];
};

bool follow_prepare(Runner *runner)
{
    if (!runner->follower && (runner->follower = malloc(sizeof *runner->follower)))
        runner->follower->singles = 0;
    return runner->follower;
}

/* A block that reads nothing in doubt can run whole. Returns the number of instructions. */
static unsigned lift(Runner *runner, uint64_t room)
{
    Cpu *cpu = runner->cpu;
    Ir *ir = runner->machine->ir;
    unsigned *singles = &runner->follower->singles;

    memory_seal(cpu->memory, cpu->at.pc);
    if (!*singles && room > 1) {
        *singles = lift_block(ir, cpu, cpu->at, 0).instructions;
        ir_remove_unused(ir);
        if (*singles <= room && unset_spares(cpu->checker->unset, ir)) {
            unsigned instructions = *singles;

            *singles = 0;
            return instructions;
        }
    }
    *singles -= *singles > 0;
    cpu->alone = 1;

    unsigned instructions = lift_block(ir, cpu, cpu->at, 1).instructions;

    ir_remove_unused(ir);
    return instructions;
}

/* Returns whether a whole block has run. */
static bool run_followed(Runner *runner, uint64_t limit)
{
    Cpu *cpu = runner->cpu;
    struct Follower *follower = runner->follower;
    const uint64_t start = cpu->executed;
    const unsigned instructions = lift(runner, limit - start);
    const bool is_whole = !cpu->alone;
    size_t size = interp_translate(runner->machine->ir, cpu, (Steps *)follower->steps, STEPS_ROOM);

    assert(size);
    follower->node = (Node){.block = {(Steps *)follower->steps, .instructions = instructions, .at = cpu->at}};
    unset_before(cpu->checker->unset, runner->machine->ir);
    runner->block_link = NULL;
    run_node(runner, &follower->node, start + instructions);
    runner->block_link = NULL;
    cpu->alone = 0;
    checked_finish(cpu);
    unset_after(cpu->checker->unset, cpu->executed - start);
    return is_whole && cpu->executed == start + instructions;
}

/* A block that has run whole has set all that it writes. Until new doubt arises, running it again changes nothing. */
void follow_run(Runner *runner, uint64_t limit)
{
    Cpu *cpu = runner->cpu;
    Unset *unset = cpu->checker->unset;
    const uint64_t start = cpu->executed;
    const uint32_t era = unset_era(unset);
    bool may_loop = unset_followed(unset) > SHORT_RUN && !runner->follower->singles && limit - start > 1;
    Node *node = may_loop ? cache_find(runner, 0, true) : NULL;

    if (node && node->settled == era && node->block.instructions <= limit - start) {
        runner->block_link = NULL;
        run_node(runner, node, start + node->block.instructions);
        unset_count(unset, cpu->executed - start);
    } else if (run_followed(runner, limit) && node) {
        node->settled = era;
    }
    if (cpu->trap.kind == TRAP_ALONE) {
        cpu->trap.kind = 0;
        runner->follower->singles = 1;
    }
}
