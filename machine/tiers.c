/* Gives a block better code as it gets hotter, and links that to the rest. */
#include <sys/param.h>

#include "cpu/float/host.h"
#include "cpu/ir/instrument.h"
#include "machine/cache.h"
#include "machine/clock.h"

enum {
    /* Runs of a block: in the interpreter, before it gets baseline code; in that, before a region is compiled from it;
     * and in the interpreter again, for a block that can have none. */
    WARM = 32,
    HOT = 2000,
    HOT_UNAIDED = 100,
    LONGEST_LOOP = 16, /* in blocks, for loop_head */
    /* A region that has been compiled this often has had its chance to learn which paths are cold. */
    LAST_GENERATION = 5,
};

void cache_set_fuse(const Machine *machine, Node *node)
{
    if (machine->options.engine != ENGINE_AUTO)
        node->block.fuse = node->block.steps ? INT32_MAX : 0;
    else if (entry_of(machine, node) || !node->block.steps)
        node->block.fuse = is_baseline(entry_of(machine, node)) ? -HOT : 0;
    else
        node->block.fuse = node->lacks_baseline ? HOT_UNAIDED : WARM;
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

void cache_retire(Machine *machine, JitRegion *region)
{
    if (region->retired)
        return;
    region->retired = true;
    for (JitEntry *entry = region->entries; entry < &region->entries[region->entry_count]; entry++) {
        Node *node = existing_node(machine, &entry->at);

        if (entry_of(machine, node) == entry) {
            jit_retire(machine->jit, entry, NULL);
            node->entry = NULL;
            cache_set_fuse(machine, node);
        }
    }
}

/* Baseline code is made from the steps, and goes with them. */
void cache_drop_steps(Machine *machine, Node *node)
{
    if (is_baseline(entry_of(machine, node)))
        cache_retire(machine, entry_of(machine, node)->region);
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
                cache_drop_steps(machine, node);
            node->is_compiled = true;
            cache_set_fuse(machine, node);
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
        Node *node = cache_node_at(machine, &region->entries[i].at);

        if (entry_of(machine, node) && entry_of(machine, node)->region->style >= MIN(region->style, JIT_SPECULATIVE))
            continue;
        if (entry_of(machine, node))
            jit_retire(machine->jit, entry_of(machine, node), &region->entries[i]);
        node->entry = &region->entries[i];
        cache_set_fuse(machine, node);
        jit_publish(machine->jit, entry_of(machine, node));
    }
    cool(machine, region);
    for (unsigned i = 0; i < region->extent_count; i++) {
        cache_depend(machine, region->extents[i].own, (Dependent){.region = region});
        cache_depend(machine, region->extents[i].context, (Dependent){.region = region});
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
    cache_set_fuse(machine, node);
}

static void compile(Runner *runner, Location at, JitStyle style, unsigned generation)
{
    Machine *machine = runner->machine;
    JitOptions options = {counts_at,
                          machine,
                          style,
                          .journal = machine->options.engine == ENGINE_LOCKSTEP,
                          .is_punctual = machine->options.is_punctual,
                          .is_alone = !machine->has_company && !runner->cpu->checked,
                          .may_move_head =
                              style == JIT_SPECULATIVE && !generation && machine->options.engine == ENGINE_AUTO};

    cache_flush_when_full(runner, false);

    Node *node = cache_node_at(machine, &at);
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
    cache_flush_when_full(runner, !region);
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
        cache_retire(runner->machine, region);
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
        cache_flush_when_full(runner, true);
    }
    pthread_mutex_unlock(&machine->lock);
}

void cache_expect_company(Runner *runner)
{
    Machine *machine = runner->machine;

    pthread_mutex_lock(&machine->lock);
    if (machine->jit && jit_must_be_alone(machine->jit))
        cache_flush_when_full(runner, true);
    machine->has_company = true;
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
