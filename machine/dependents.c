/* Which translations were made from each page of guest code, so that they can be dropped when it changes. */
#include <sys/param.h>
#include <utlist.h>

/* The keys are page numbers, most of them consecutive. */
#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)(*(const uint64_t *)(key)*0x9e3779b97f4a7c15 >> 32))
#include <uthash.h>

#include "machine/cache.h"

enum { CODE_PAGE_SIZE = 1024 };

typedef struct CodePage {
    uint64_t number;
    Dependent *dependents;
    UT_hash_handle hh;
} CodePage;

static CodePage *page_numbered(const Machine *machine, uint64_t number)
{
    CodePage *page;

    HASH_FIND(hh, machine->pages, &number, sizeof number, page);
    return page;
}

void cache_depend(Machine *machine, CodeRange range, Dependent dependent)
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

void cache_forget_dependents(Machine *machine)
{
    HASH_CLEAR(hh, machine->pages);
    machine->last_page = NULL;
}

static void drop(Machine *machine, const Dependent *dependent)
{
    if (dependent->region) {
        cache_retire(machine, dependent->region);
        return;
    }

    Block *block = &dependent->node->block;
    cache_drop_steps(machine, dependent->node);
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
            cache_flush(machine);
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
