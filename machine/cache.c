/* The translations of guest code: a node for each block, its steps, and the room that they take. */
#include "machine/cache.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "cpu/ir/lifter.h"

enum {
    DEFAULT_CACHE_SIZE = 512 << 20,
    MIN_CACHE_SIZE = 1 << 20,
    ROOM_FOR_ONE = 320 << 10, /* more than any one block or region takes from the arena */
    FIRST_CHAINS = 1 << 14,
    BLOCKS_WITHOUT_MEMO = 32, /* in a private machine, whose life may be too short to repay the memo's pages */
    FIRST_PRIVATE_CHAINS = 1 << 6,
    TOLERATED_GARBAGE = 1 << 12, /* dropped translations, before a private machine starts afresh */
    TABLE_GROWTH = 16,
};

static size_t table_size(size_t chains)
{
    return sizeof(BlockTable) + chains * sizeof(Block *);
}

static BlockTable *create_table(Machine *machine, size_t chains)
{
    BlockTable *table = arena_take(&machine->arena, table_size(chains));

    table->mask = chains - 1;
    return table;
}

static void clear_tables(Machine *machine)
{
    cache_forget_dependents(machine);
    arena_clear(&machine->arena);
    machine->memo = arena_take_sparse(&machine->arena, machine->options.guest->memo_size);
    if (machine->options.is_private)
        arena_stay_small(&machine->arena);
    machine->table = create_table(machine, machine->options.is_private ? FIRST_PRIVATE_CHAINS : FIRST_CHAINS);
    machine->node_count = machine->live = machine->dropped = 0;
    machine->has_lost_track = false;
}

bool cache_create(Machine *machine)
{
    size_t *size = &machine->options.cache_size;

    *size = !*size ? DEFAULT_CACHE_SIZE : *size < MIN_CACHE_SIZE ? MIN_CACHE_SIZE : *size;
    machine->ir = malloc(sizeof *machine->ir);
    if (!machine->ir ||
        !arena_create(&machine->arena, *size / 2 + table_size(FIRST_CHAINS) + machine->options.guest->memo_size)) {
        free(machine->ir);
        return false;
    }
    memset(machine->ir, 0, offsetof(Ir, ops));
    clear_tables(machine);
    return true;
}

static void forget_links(Machine *machine)
{
    Runner *runner;

    LL_FOREACH (machine->runners, runner) {
        runner->block_link = NULL;
        runner->jit_link = NULL;
        runner->likely = NULL;
    }
}

/* With the world stopped. */
void cache_flush(Machine *machine)
{
    clear_tables(machine);
    if (machine->jit)
        jit_destroy(machine->jit);
    machine->jit = NULL;
    machine->first_own = NULL;
    forget_links(machine);
}

/* Clearing each node's entry now would copy every page of the arena, and most children soon end. */
void cache_after_fork(Machine *machine)
{
    machine->hints.is_child = true;
    forget_links(machine);
    if (machine->jit && !(machine->first_own = jit_after_fork(machine->jit)))
        cache_flush(machine);
}

void cache_destroy(Machine *machine)
{
    cache_forget_dependents(machine);
    if (machine->jit)
        jit_destroy(machine->jit);
    hints_close(&machine->hints);
    arena_destroy(&machine->arena);
    free(machine->ir);
}

void cache_flush_when_full(Runner *runner, bool is_full)
{
    Machine *machine = runner->machine;

    is_full |= machine->options.is_private && machine->dropped > TOLERATED_GARBAGE + 4 * machine->live;
    if (!is_full && arena_room(&machine->arena) >= ROOM_FOR_ONE)
        return;
    world_stop(machine, runner);
    cache_flush(machine);
    machine->stats.flushes++;
    world_resume(machine, runner);
}

static void chain(BlockTable *table, Block *block)
{
    Block *_Atomic *head = &table->chains[block_hash(&block->at) & table->mask];

    atomic_store_explicit(&block->sibling, *head, memory_order_relaxed);
    atomic_store_explicit(head, block, memory_order_release);
}

/* The old table stays in the arena, since other threads may be searching it. */
static void grow_table(Machine *machine)
{
    const BlockTable *old = machine->table;
    size_t chains = (old->mask + 1) * TABLE_GROWTH;

    if (arena_room(&machine->arena) < table_size(chains) + ROOM_FOR_ONE)
        return;

    BlockTable *table = create_table(machine, chains);
    for (size_t i = 0; i <= old->mask; i++) {
        for (Block *block = old->chains[i], *next; block; block = next) {
            next = block->sibling;
            chain(table, block);
        }
    }
    machine->table = table;
}

Node *cache_node_at(Machine *machine, const Location *at)
{
    Node *node = existing_node(machine, at);

    if (node)
        return node;
    if (machine->node_count++ == machine->table->mask)
        grow_table(machine);
    node = arena_take(&machine->arena, sizeof *node);
    *node = (Node){.birth = (uint32_t)machine->node_count, .block.at = *at};
    chain(machine->table, &node->block);
    return node;
}

static void translate(Machine *machine, Cpu *cpu, Node *node)
{
    if (machine->stats.blocks == BLOCKS_WITHOUT_MEMO)
        cpu->memo = machine->memo;
    if (cpu->checked && machine->options.engine != ENGINE_LOCKSTEP) /* where a seal costs next to nothing */
        memory_seal(cpu->memory, node->block.at.pc);

    Steps *steps = arena_next(&machine->arena);
    LiftedBlock lifted = lift_block(machine->ir, cpu, node->block.at, node->block.at.mode / MODE_MOST);
    size_t size = interp_translate(machine->ir, cpu, steps, arena_room(&machine->arena));

    assert(size);
    if (machine->options.engine == ENGINE_LOCKSTEP)
        ir_assert_valid(machine->ir);
    node->settled = 0;
    node->lacks_baseline = cpu->checked;
    node->block.instructions = lifted.instructions;
    node->block.steps = arena_take(&machine->arena, size);
    cache_set_fuse(machine, node);
    cache_depend(machine, lifted.own, (Dependent){.node = node, .steps = steps});
    cache_depend(machine, lifted.context, (Dependent){.node = node, .steps = steps});
    machine->stats.blocks++;
}

/* What two children have needed, the next will probably need too. */
void cache_before_fork(Machine *machine, Cpu *cpu)
{
    hints_open(&machine->hints);
    for (Location at; arena_room(&machine->arena) >= 2UL * ROOM_FOR_ONE && hints_take(&machine->hints, &at);) {
        Node *node = cache_node_at(machine, &at);

        if (node->is_hinted && !node->block.steps && memory_code(cpu->memory, at.pc) == MEMORY_CODE_FIXED)
            translate(machine, cpu, node);
        node->is_hinted = true;
    }
}

static bool is_ready(const Machine *machine, const Node *node, bool for_interpreter)
{
    if (node->entry && !entry_of(machine, node))
        return false;
    return node->block.steps ||
           (!for_interpreter && (entry_of(machine, node) || machine->options.engine != ENGINE_AUTO));
}

Node *cache_find(Runner *runner, unsigned most, bool for_interpreter)
{
    Machine *machine = runner->machine;
    Location at = runner->cpu->at;

    at.mode |= (uint64_t)most * MODE_MOST;
    Node *node = runner->likely;
    if (!node || !location_equal(&node->block.at, &at))
        node = existing_node(machine, &at);
    if (node && is_ready(machine, node, for_interpreter))
        return runner->likely = node;

    pthread_mutex_lock(&machine->lock);
    cache_flush_when_full(runner, false);
    node = cache_node_at(machine, &at);
    if (node->entry && !entry_of(machine, node)) { /* it has to earn its code again */
        node->entry = NULL;
        cache_set_fuse(machine, node);
    }
    if (!is_ready(machine, node, for_interpreter)) {
        translate(machine, runner->cpu, node);
        hints_give(&machine->hints, at);
    }
    pthread_mutex_unlock(&machine->lock);
    return runner->likely = node;
}
