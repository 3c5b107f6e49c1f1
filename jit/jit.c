/* The code cache: the steps of a compile, and the regions that result. It is filled once and then thrown away whole. */
#include "jit/jit.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "jit/host.h"
#include "mem/arena.h"

enum { SMALLEST_REGION = 64, MAX_CODE_SIZE = 1 << 30, RECENT_STOPS = 1021 };

_Static_assert(MAX_REGION_INSTRUCTIONS + 64 < JIT_MARGIN, "no path through a region outruns the margin");

struct Jit {
    Arena arena; /* holds this structure first */
    CodeSpace space;
    uintptr_t near;
    Emitter *emitter;
    JitRegion **regions; /* by address */
    _Atomic size_t region_count;
    unsigned margin; /* no code runs further than this between two checks of its budget */
    /* Some sites stop again and again, as system calls do. Each word has the indexes of a region and a site. */
    _Atomic uint64_t recent_stops[RECENT_STOPS];
    Program program;
    Output output;
};

bool jit_is_available(void)
{
    return host_is_capable();
}

static bool start_space(Jit *jit, size_t size)
{
    if (!code_space_create(&jit->space, size, jit->near)) {
        jit->space.code = NULL;
        return false;
    }
    host_emit_routines(jit->emitter, &jit->space);
    return true;
}

Jit *jit_create(const Guest *guest, size_t cache_size, uintptr_t near, bool traps_floats)
{
    /* A region's tables are larger than its code. */
    size_t code_size = cache_size / 3 < MAX_CODE_SIZE ? cache_size / 3 : MAX_CODE_SIZE;
    size_t list_size = cache_size / SMALLEST_REGION * sizeof(JitRegion *);
    Arena arena;

    if (!arena_create(&arena, sizeof(Jit) + list_size + cache_size - code_size))
        return NULL;

    Jit *jit = arena_take_sparse(&arena, sizeof *jit);
    jit->regions = arena_take_sparse(&arena, list_size);
    jit->arena = arena;
    jit->near = near;
    jit->emitter = host_create(guest, traps_floats);
    if (jit->emitter && start_space(jit, code_size))
        return jit;
    jit_destroy(jit);
    return NULL;
}

void jit_destroy(Jit *jit)
{
    Arena arena = jit->arena;

    if (jit->space.code)
        code_space_destroy(&jit->space);
    free(jit->emitter);
    arena_destroy(&arena);
}

const void *jit_after_fork(Jit *jit)
{
    jit->region_count = 0;
    memset(jit->recent_stops, 0, sizeof jit->recent_stops);
    return start_space(jit, jit->space.size) ? arena_next(&jit->arena) : NULL;
}

bool jit_must_be_alone(const Jit *jit)
{
    return jit->program.has_split_loads;
}

static void *keep(Jit *jit, const void *items, size_t size)
{
    return memcpy(arena_take(&jit->arena, size), items, size);
}

static unsigned list_extents(const Graph *graph, JitExtent *extents)
{
    bool is_used[MAX_BLOCKS] = {false};
    unsigned count = 0;

    for (unsigned i = ENTRY_NODE; i < graph->node_count; i++)
        if (graph->nodes[i].kind == NODE_BLOCK)
            is_used[graph->nodes[i].block - graph->blocks] = true;
    for (unsigned i = 0; i < graph->block_count; i++)
        if (is_used[i])
            extents[count++] = graph->blocks[i].extent;
    return count;
}

static JitRegion *keep_region(Jit *jit, JitStyle style, unsigned reach)
{
    const Output *out = &jit->output;
    JitExtent extents[MAX_BLOCKS];
    unsigned extent_count = style == JIT_BASELINE ? 0 : list_extents(&jit->program.graph, extents);
    size_t sites = out->sites.site_count * sizeof(JitSite), words = out->sites.word_count * sizeof(uint32_t);

    if (arena_room(&jit->arena) <
        sizeof(JitRegion) + sites + words + sizeof extents + sizeof out->entries + sizeof out->links)
        return NULL;

    JitRegion *region = arena_take(&jit->arena, sizeof *region);
    *region = (JitRegion){.code = out->code,
                          .size = out->size,
                          .entries = keep(jit, out->entries, out->entry_count * sizeof(JitEntry)),
                          .extents = keep(jit, extents, extent_count * sizeof(JitExtent)),
                          .links = keep(jit, out->links, out->link_count * sizeof(JitLink)),
                          .sites = keep(jit, out->sites.sites, sites),
                          .site_words = keep(jit, out->sites.words, words),
                          .entry_count = out->entry_count,
                          .extent_count = extent_count,
                          .link_count = out->link_count,
                          .site_count = out->sites.site_count,
                          .style = style};
    for (unsigned i = 0; i < out->link_count; i++)
        host_place_link(&jit->space, &region->links[i]);
    for (unsigned i = 0; i < region->entry_count; i++)
        region->entries[i].region = region;
    code_space_advance(&jit->space, roundup((size_t)(out->code - jit->space.code) + out->size, SMALLEST_REGION));
    jit->margin = MAX(jit->margin, reach);
    jit->regions[jit->region_count] = region;
    jit->region_count++;
    return region;
}

JitRegion *jit_compile(Jit *jit, const Cpu *cpu, Location at, const JitOptions *options)
{
    Program *program = &jit->program;
    unsigned reach = JIT_MARGIN;

    for (unsigned limit = MAX_REGION_INSTRUCTIONS;; limit /= 2) {
        assert(limit > 0); /* one block always fits */
        graph_build(&program->graph, &program->ir, cpu, at, options, limit);
        if (options->is_punctual)
            reach = graph_measure(&program->graph);
        if (!program_optimise(program) || !program_analyse(program))
            continue;
        if (options->journal)
            ir_assert_valid(&program->ir);

        EmitResult result = host_emit(jit->emitter, program, &jit->output);
        JitRegion *region = result == EMIT_DONE ? keep_region(jit, options->style, reach) : NULL;
        /* What does not fit in an empty cache is too large. */
        if (region || (result != EMIT_TOO_LARGE && jit->region_count))
            return region;
    }
}

JitRegion *jit_compile_baseline(Jit *jit, const Cpu *cpu, const Block *block, const JitOptions *options)
{
    unsigned reach = options->is_punctual ? block->instructions : JIT_MARGIN;
    bool is_done = host_emit_baseline(jit->emitter, cpu, block, options, &jit->output) == EMIT_DONE;
    JitRegion *region = is_done ? keep_region(jit, JIT_BASELINE, reach) : NULL;

    if (region) {
        region->block = block;
        region->entries->is_baseline = true;
    }
    return region;
}

void jit_link(Jit *jit, JitLink *link, JitEntry *to)
{
    if (link->is_linked) /* another thread was quicker */
        return;
    link->is_linked = true;
    link->next = to->links;
    to->links = link;
    host_patch(&jit->space, link->jump, to->code);
}

static _Atomic uint32_t *table_place(const Jit *jit, const JitEntry *entry, bool is_second)
{
    JumpTables *tables = jit->space.tables;
    const Location at = entry->at;

    return is_second ? &tables->second[second_hash(at.pc, at.mode)] : &tables->first[location_hash(at.pc, at.mode)];
}

/* The entry that this displaces will be missed once, and then be in both tables itself. */
void jit_publish(Jit *jit, JitEntry *entry)
{
    if (!entry->checked)
        return;

    const uint32_t offset = (uint32_t)(entry->checked - jit->space.code);
    const uint32_t old = atomic_exchange(table_place(jit, entry, false), offset);

    if (old && old != offset) {
        *table_place(jit, entry, true) = offset;
        entry->is_in_second = true;
    }
}

void jit_retire(Jit *jit, JitEntry *entry, JitEntry *heir)
{
    for (int is_second = 0; entry->checked && is_second <= entry->is_in_second; is_second++)
        if (jit->space.code + *table_place(jit, entry, is_second) == entry->checked)
            *table_place(jit, entry, is_second) = 0;
    for (JitLink *link = entry->links, *next; link; link = next) {
        next = link->next;
        link->is_linked = false;
        if (heir)
            jit_link(jit, link, heir);
        else
            host_patch(&jit->space, link->jump, link->unlinked);
    }
    entry->links = NULL;
}

static size_t region_at(const Jit *jit, const uint8_t *address)
{
    size_t low = 0, high = jit->region_count;

    while (high - low > 1) {
        size_t middle = (low + high) / 2;

        if (jit->regions[middle]->code <= address)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static bool is_at_site(const JitRegion *region, unsigned site, const uint8_t *address)
{
    const size_t offset = (size_t)(address - region->code);

    return site < region->site_count && offset >= region->sites[site].offset &&
           offset < (site + 1 < region->site_count ? region->sites[site + 1].offset : region->size);
}

static const JitSite *site_at(Jit *jit, const uint8_t *address, JitRegion **region)
{
    _Atomic uint64_t *recent = &jit->recent_stops[(uintptr_t)address % RECENT_STOPS];
    const uint64_t guess = *recent;

    *region = jit->regions[guess >> 32];
    if (is_at_site(*region, (uint32_t)guess, address))
        return &(*region)->sites[(uint32_t)guess];

    const size_t index = region_at(jit, address);
    *region = jit->regions[index];

    const JitSite *site = site_find(*region, (size_t)(address - (*region)->code));
    atomic_store_explicit(recent, index << 32 | (size_t)(site - (*region)->sites), memory_order_release);
    return site;
}

static JitExit finish(Jit *jit, Cpu *cpu, HostStop stop)
{
    static const JitExitKind kinds[] = {[SITE_RETRY] = JIT_EXIT_RETRY,
                                        [SITE_GUESS] = JIT_EXIT_RETRY,
                                        [SITE_COLD] = JIT_EXIT_COLD,
                                        [SITE_POLL] = JIT_EXIT_POLL};

    if (stop.link)
        cpu->at = stop.link->to;
    if (!stop.address)
        return (JitExit){JIT_EXIT_ONWARD, .link = stop.link};

    JitRegion *region;
    const JitSite *site = site_at(jit, stop.address, &region);
    site_restore(region, site, cpu);
    if (site->kind == SITE_GUESS || site->kind == SITE_COLD)
        *doubt_at(&jit->program.graph, cpu->at.pc) = true;
    return (JitExit){stop.is_sample ? JIT_EXIT_SAMPLE : kinds[site->kind], .region = region,
                     .guessed_wrong = site->kind == SITE_GUESS};
}

JitExit jit_run(Jit *jit, Cpu *cpu, const JitEntry *entry, uint64_t limit)
{
    return finish(jit, cpu, host_run(jit->emitter, cpu, entry->code, limit, jit->margin));
}

JitExit jit_recover(Jit *jit, Cpu *cpu)
{
    return finish(jit, cpu, host_recover(jit->emitter, cpu));
}

void jit_pass_trap(void *context)
{
    host_pass_trap(context);
}

bool jit_catch_fault(const Jit *jit, Cpu *cpu, void *context)
{
    return host_catch_fault(jit->emitter, cpu, context);
}
