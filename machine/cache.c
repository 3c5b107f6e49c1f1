/* The translations of guest code: making them, finding them, and dropping those whose code has changed. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <utlist.h>

/* The keys are page numbers, most of them consecutive. */
#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)(*(const uint64_t *)(key)*0x9e3779b97f4a7c15 >> 32))
#include <uthash.h>

#include "cpu/float/host.h"
#include "cpu/ir/instrument.h"
#include "machine/clock.h"
#include "machine/internal.h"

enum {
    DEFAULT_CACHE_SIZE = 512 << 20,
    MIN_CACHE_SIZE = 1 << 20,
    ROOM_FOR_ONE = 320 << 10, /* more than any one block or region takes from the arena */
    FIRST_CHAINS = 1 << 14,
    BLOCKS_WITHOUT_MEMO = 32, /* in a private machine, whose life may be too short to repay the memo's pages */
    FIRST_PRIVATE_CHAINS = 1 << 6,
    TOLERATED_GARBAGE = 1 << 12, /* dropped translations, before a private machine starts afresh */
    TABLE_GROWTH = 16,
    CODE_PAGE_SIZE = 1024,
    /* Runs of a block: in the interpreter, before it gets baseline code; in that, before a region is compiled from it;
     * and in the interpreter again, for a block that can have none. */
    WARM = 32,
    HOT = 2000,
    HOT_UNAIDED = 100,
    LONGEST_LOOP = 16, /* in blocks, for loop_head */
    /* A region that has been compiled this often has had its chance to learn which paths are cold. */
    LAST_GENERATION = 5,
};

/* A translation that was made from the guest code in this range. */
typedef struct Dependent {
    uint64_t start, end;
    Node *node;
    const Steps *steps; /* those that the node then had */
    JitRegion *region;
    struct Dependent *next;
} Dependent;

typedef struct CodePage {
    uint64_t number;
    Dependent *dependents;
    UT_hash_handle hh;
} CodePage;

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
    HASH_CLEAR(hh, machine->pages);
    machine->last_page = NULL;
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
static void flush(Machine *machine)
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
        flush(machine);
}

void cache_destroy(Machine *machine)
{
    HASH_CLEAR(hh, machine->pages);
    if (machine->jit)
        jit_destroy(machine->jit);
    hints_close(&machine->hints);
    arena_destroy(&machine->arena);
    free(machine->ir);
}

static void flush_when_full(Runner *runner, bool is_full)
{
    Machine *machine = runner->machine;

    is_full |= machine->options.is_private && machine->dropped > TOLERATED_GARBAGE + 4 * machine->live;
    if (!is_full && arena_room(&machine->arena) >= ROOM_FOR_ONE)
        return;
    world_stop(machine, runner);
    flush(machine);
    machine->stats.flushes++;
    world_resume(machine, runner);
}

static CodePage *page_numbered(const Machine *machine, uint64_t number)
{
    CodePage *page;

    HASH_FIND(hh, machine->pages, &number, sizeof number, page);
    return page;
}

static void depend(Machine *machine, CodeRange range, Dependent dependent)
{
    if (!range.end)
        return;
    dependent.start = range.start;
    dependent.end = range.end;
    for (uint64_t number = dependent.start / CODE_PAGE_SIZE; number <= (dependent.end - 1) / CODE_PAGE_SIZE; number++) {
        CodePage *page = machine->last_page && machine->last_page->number == number ? machine->last_page
                                                                                    : page_numbered(machine, number);
        Dependent *record = arena_take(&machine->arena, sizeof *record);

        if (!page) {
            page = arena_take(&machine->arena, sizeof *page);
            *page = (CodePage){.number = number};
            HASH_ADD(hh, machine->pages, number, sizeof number, page);
            machine->has_lost_track |= !page->hh.tbl;
        }
        machine->live++;
        *record = dependent;
        LL_PREPEND(page->dependents, record);
        machine->last_page = page;
    }
}

static Node *existing_node(const Machine *machine, const Location *at)
{
    return node_of(block_find(machine->table, at));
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

static Node *node_at(Machine *machine, const Location *at)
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

static void set_fuse(const Machine *machine, Node *node)
{
    if (machine->options.engine != ENGINE_AUTO)
        node->block.fuse = node->block.steps ? INT32_MAX : 0;
    else if (entry_of(machine, node) || !node->block.steps)
        node->block.fuse = is_baseline(entry_of(machine, node)) ? -HOT : 0;
    else
        node->block.fuse = node->lacks_baseline ? HOT_UNAIDED : WARM;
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
    set_fuse(machine, node);
    depend(machine, lifted.own, (Dependent){.node = node, .steps = steps});
    depend(machine, lifted.context, (Dependent){.node = node, .steps = steps});
    machine->stats.blocks++;
}

/* What two children have needed, the next will probably need too. */
void cache_before_fork(Machine *machine, Cpu *cpu)
{
    hints_open(&machine->hints);
    for (Location at; arena_room(&machine->arena) >= 2UL * ROOM_FOR_ONE && hints_take(&machine->hints, &at);) {
        Node *node = node_at(machine, &at);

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
    flush_when_full(runner, false);
    node = node_at(machine, &at);
    if (node->entry && !entry_of(machine, node)) { /* it has to earn its code again */
        node->entry = NULL;
        set_fuse(machine, node);
    }
    if (!is_ready(machine, node, for_interpreter)) {
        translate(machine, runner->cpu, node);
        hints_give(&machine->hints, at);
    }
    pthread_mutex_unlock(&machine->lock);
    return runner->likely = node;
}

static JitCounts counts_at(void *context, const Location *at)
{
    const Node *node = existing_node(context, at);
    const JitEntry *entry = node ? entry_of(context, node) : NULL;

    return node ? (JitCounts){node->block.taken[BLOCK_ONWARD],
                              node->block.taken[BLOCK_BRANCH],
                              node->arrivals,
                              node->birth,
                              node->is_compiled,
                              is_baseline(entry) ? NULL : entry}
                : (JitCounts){0};
}

static void retire(Machine *machine, JitRegion *region)
{
    if (region->retired)
        return;
    region->retired = true;
    for (JitEntry *entry = region->entries; entry < &region->entries[region->entry_count]; entry++) {
        Node *node = existing_node(machine, &entry->at);

        if (entry_of(machine, node) == entry) {
            jit_retire(machine->jit, entry, NULL);
            node->entry = NULL;
            set_fuse(machine, node);
        }
    }
}

/* Baseline code is made from the steps, and goes with them. */
static void drop_steps(Machine *machine, Node *node)
{
    if (is_baseline(entry_of(machine, node)))
        retire(machine, entry_of(machine, node)->region);
    node->block.steps = NULL;
    node->block.fuse = 0;
    node->block.next[BLOCK_ONWARD] = node->block.next[BLOCK_BRANCH] = NULL;
}

/* The region's other blocks were about to become hot too. They now have to earn that by running outside it. Short runs
 * will keep ending in their steps, which need no longer compare their bytes if the region has sealed them. */
static void cool(Machine *machine, const JitRegion *region)
{
    for (unsigned i = 0; i < region->extent_count; i++) {
        Node *node = existing_node(machine, &region->extents[i].at);

        if (node) {
            if (machine->options.is_punctual && !node->is_compiled)
                drop_steps(machine, node);
            node->is_compiled = true;
            set_fuse(machine, node);
        }
    }
}

static void report(Machine *machine, const JitRegion *region)
{
    machine->stats.regions++;
    machine->stats.code_bytes += region->size;
    if (machine->options.on_code)
        machine->options.on_code(machine->options.context, region->code, region->size, region->entries[0].at.pc);
}

/* The interpreter's own links are quicker to follow than the table. */
static Node *target_of(const Machine *machine, const JitRegion *region, const JitLink *link)
{
    for (int exit = 0; region->block && exit < 2; exit++) {
        Block *next = region->block->next[exit];

        if (next && location_equal(&next->at, &link->to))
            return node_of(next);
    }
    return existing_node(machine, &link->to);
}

/* Links whatever can be linked now, which saves each jump a trip through the run loop. */
static void link_exits(Machine *machine, JitRegion *region)
{
    for (JitLink *link = region->links; link < &region->links[region->link_count]; link++) {
        Node *node = link->note = target_of(machine, region, link);

        if (node && entry_of(machine, node))
            jit_link(machine->jit, link, entry_of(machine, node));
    }
}

static void install(Machine *machine, JitRegion *region)
{
    for (unsigned i = 0; i < region->entry_count; i++) {
        Node *node = node_at(machine, &region->entries[i].at);

        if (entry_of(machine, node) && entry_of(machine, node)->region->style >= MIN(region->style, JIT_SPECULATIVE))
            continue;
        if (entry_of(machine, node))
            jit_retire(machine->jit, entry_of(machine, node), &region->entries[i]);
        node->entry = &region->entries[i];
        set_fuse(machine, node);
        jit_publish(machine->jit, entry_of(machine, node));
    }
    cool(machine, region);
    for (unsigned i = 0; i < region->extent_count; i++) {
        depend(machine, region->extents[i].own, (Dependent){.region = region});
        depend(machine, region->extents[i].context, (Dependent){.region = region});
    }
    link_exits(machine, region);
    report(machine, region);
}

static uintptr_t hook_at(const Cpu *cpu, uint64_t pc)
{
    CodeHook sole = {0};

    if (cpu->instrument && cpu->instrument->wants)
        cpu->instrument->wants(cpu->instrument, pc, &sole);
    return (uintptr_t)sole.function;
}

static void compile_baseline(Machine *machine, const Cpu *cpu, Node *node, const JitOptions *options)
{
    JitRegion *region = jit_compile_baseline(machine->jit, cpu, &node->block, options);

    if (region) {
        if (entry_of(machine, node))
            jit_retire(machine->jit, entry_of(machine, node), region->entries);
        node->entry = region->entries;
        link_exits(machine, region);
        report(machine, region);
    }
    node->lacks_baseline = !region;
    set_fuse(machine, node);
}

static void compile(Runner *runner, Location at, JitStyle style, unsigned generation)
{
    Machine *machine = runner->machine;
    JitOptions options = {counts_at,
                          machine,
                          style,
                          .journal = machine->options.engine == ENGINE_LOCKSTEP,
                          .is_punctual = machine->options.is_punctual,
                          .may_move_head =
                              style == JIT_SPECULATIVE && !generation && machine->options.engine == ENGINE_AUTO};

    flush_when_full(runner, false);

    Node *node = node_at(machine, &at);
    if (style == JIT_BASELINE ? !node->block.steps || (entry_of(machine, node) && !options.journal)
                              : entry_of(machine, node) && !is_baseline(entry_of(machine, node)))
        return;
    if (!machine->jit)
        machine->jit = jit_create(machine->options.guest, machine->options.cache_size / 2, hook_at(runner->cpu, at.pc),
                                  machine->options.hears_sigfpe);
    if (!machine->jit) {
        machine->lacks_jit = true;
        return;
    }
    if (style == JIT_BASELINE) {
        compile_baseline(machine, runner->cpu, node, &options);
        return;
    }

    uint64_t start = host_nanoseconds();
    fenv_t callers = use_default_floats();
    JitRegion *region = jit_compile(machine->jit, runner->cpu, at, &options);
    fesetenv(&callers);
    if (region) {
        region->generation = generation;
        install(machine, region);
    }
    flush_when_full(runner, !region);
    machine->stats.compile_nanoseconds += host_nanoseconds() - start;
}

static uint64_t runs_of(const Block *block)
{
    return (uint64_t)block->taken[BLOCK_ONWARD] + block->taken[BLOCK_BRANCH];
}

/* A block with slow steps is due before the rest of its loop, but a region is best entered where its loop is. That
 * block is the first to have run more often, on the likeliest way round. */
static Location loop_head(const Machine *machine, Location at)
{
    Node *due = existing_node(machine, &at);
    Block *block = due ? &due->block : NULL, *head = block;

    for (int i = 0; block && i < LONGEST_LOOP; i++) {
        block = block->next[block->taken[BLOCK_BRANCH] > block->taken[BLOCK_ONWARD]];
        if (block == &due->block)
            return node_of(head)->is_compiled ? at : head->at;
        if (block && runs_of(block) > runs_of(head))
            head = block;
    }
    return at;
}

void cache_compile(Runner *runner, JitStyle style)
{
    pthread_mutex_lock(&runner->machine->lock);
    compile(runner, style == JIT_QUICK ? loop_head(runner->machine, runner->cpu->at) : runner->cpu->at, style, 0);
    pthread_mutex_unlock(&runner->machine->lock);
}

void cache_improve(Runner *runner, JitRegion *region)
{
    unsigned generation = region->style <= JIT_QUICK ? 0 : region->generation + 1;

    pthread_mutex_lock(&runner->machine->lock);
    if (!region->retired) {
        retire(runner->machine, region);
        compile(runner, region->entries[0].at, generation < LAST_GENERATION ? JIT_SPECULATIVE : JIT_SETTLED,
                generation);
    }
    pthread_mutex_unlock(&runner->machine->lock);
}

void cache_stop_trapping(Runner *runner)
{
    Machine *machine = runner->machine;

    pthread_mutex_lock(&machine->lock);
    if (machine->options.hears_sigfpe) {
        machine->options.hears_sigfpe = false;
        flush_when_full(runner, true);
    }
    pthread_mutex_unlock(&machine->lock);
}

void cache_link(Runner *runner, const Node *node)
{
    Machine *machine = runner->machine;

    pthread_mutex_lock(&machine->lock);
    if (entry_of(machine, node) && runner->jit_link)
        jit_link(machine->jit, runner->jit_link, entry_of(machine, node));
    else if (entry_of(machine, node))
        jit_publish(machine->jit, entry_of(machine, node));
    pthread_mutex_unlock(&machine->lock);
}

static void drop(Machine *machine, const Dependent *dependent)
{
    if (dependent->region) {
        retire(machine, dependent->region);
        return;
    }

    Block *block = &dependent->node->block;
    drop_steps(machine, dependent->node);
    block->taken[BLOCK_ONWARD] = block->taken[BLOCK_BRANCH] = 0;
}

/* Once the world has stopped, no thread is left in a retired region. */
static bool is_obsolete(const Dependent *dependent)
{
    return dependent->region ? dependent->region->retired : dependent->node->block.steps != dependent->steps;
}

/* Says whether anything on the page was made from the range and, if the world is stopped, drops it. */
static bool sweep_page(Machine *machine, CodePage *page, uint64_t start, uint64_t end, bool stopped)
{
    for (Dependent **link = &page->dependents; *link;) {
        Dependent *dependent = *link;

        if (!stopped || !is_obsolete(dependent)) {
            if (dependent->start >= end || dependent->end <= start) {
                link = &dependent->next;
                continue;
            }
            if (!stopped)
                return true;
            drop(machine, dependent);
        }
        *link = dependent->next;
        machine->live--;
        machine->dropped++;
    }
    return false;
}

static bool sweep(Machine *machine, uint64_t start, uint64_t end, bool stopped)
{
    uint64_t first = start / CODE_PAGE_SIZE, last = (end - 1) / CODE_PAGE_SIZE;
    CodePage *page, *next;

    if (last - first > HASH_COUNT(machine->pages)) {
        HASH_ITER (hh, machine->pages, page, next)
            if (page->number >= first && page->number <= last && sweep_page(machine, page, start, end, stopped))
                return true;
        return false;
    }
    for (uint64_t number = first; number <= last; number++)
        if ((page = page_numbered(machine, number)) && sweep_page(machine, page, start, end, stopped))
            return true;
    return false;
}

void cache_invalidate(Machine *machine, const Runner *caller, uint64_t start, uint64_t end)
{
    Runner *runner;

    pthread_mutex_lock(&machine->lock);
    if (machine->has_lost_track || sweep(machine, start, end, false)) {
        world_stop(machine, caller);
        if (machine->has_lost_track)
            flush(machine);
        sweep(machine, start, end, true);
        LL_FOREACH (machine->runners, runner)
            runner->block_link = NULL;
        machine->stats.invalidations++;
        world_resume(machine, caller);
    }
    pthread_mutex_unlock(&machine->lock);
}

CodeRange machine_translated(Machine *machine, CodeRange within)
{
    CodeRange found = {within.end, within.start};

    pthread_mutex_lock(&machine->lock);
    for (uint64_t number = within.start / CODE_PAGE_SIZE; number <= (within.end - 1) / CODE_PAGE_SIZE; number++) {
        const CodePage *page = page_numbered(machine, number);

        for (const Dependent *dependent = page ? page->dependents : NULL; dependent; dependent = dependent->next)
            found = (CodeRange){MIN(found.start, dependent->start), MAX(found.end, dependent->end)};
    }
    pthread_mutex_unlock(&machine->lock);
    return found.start < found.end ? (CodeRange){MAX(found.start, within.start), MIN(found.end, within.end)}
                                   : (CodeRange){0};
}
