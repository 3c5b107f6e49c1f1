#include "debugger/linux/space.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <utlist.h>

#include "mem/ranges.h"

typedef struct Parked {
    struct Parked *next;
    Mapping mapping;
    void *pages;
} Parked;

const uint8_t zero_page[COPY_SIZE];

static uintptr_t on_host(const Space *space, uint64_t address)
{
    return memory_layout(space->memory)->base + address;
}

bool space_open(Space *space, Memory *memory)
{
    *space = (Space){.memory = memory};
    objects_start(&space->objects);
    return written_open(&space->written);
}

void space_close(Space *space)
{
    space_return(space);
    copies_drop(&space->pool, space->mirror);
    copy_pool_destroy(&space->pool);
    written_close(&space->written);
    objects_destroy(&space->objects);
}

bool space_next_part(const Space *space, uint64_t end, Mapping *part)
{
    uint64_t start = part->end;

    if (start >= end || !memory_find(space->memory, start, part) || part->start >= end)
        return false;
    *part = mapping_part(part, start, end);
    return true;
}

/* Looking at pages */

typedef struct {
    Space *space;
    const Mapping *part;
    bool is_volatile;
    PageVisitor *visit;
    void *context;
} Tour;

/* A page past the end of its file counts as zeros. */
static const uint8_t *page_at(const Tour *tour, uint64_t address, uint8_t buffer[COPY_SIZE])
{
    if (tour->part->access && !tour->part->inode)
        return (const uint8_t *)on_host(tour->space, address);
    return memory_force_read(tour->space->memory, address, buffer, COPY_SIZE) ? buffer : zero_page;
}

static void visit_run(void *context, uintptr_t start, uintptr_t end)
{
    const Tour *tour = context;
    const uintptr_t base = on_host(tour->space, 0);
    uint8_t buffer[COPY_SIZE];
    uintptr_t quiet = start;

    for (uintptr_t page = start; page <= end; page += COPY_SIZE) {
        if (page < end && tour->visit(tour->context, page - base, page_at(tour, page - base, buffer)))
            continue;
        if (!tour->is_volatile)
            written_clean(&tour->space->written, quiet, page, base + tour->part->start, base + tour->part->end);
        quiet = page + COPY_SIZE;
    }
}

void space_visit(Space *space, const Mapping *part, bool wants_all, PageVisitor *visit, void *context)
{
    Tour tour = {space, part, objects_is_volatile(&space->objects, part), visit, context};
    uintptr_t start = on_host(space, part->start), end = on_host(space, part->end);

    if (tour.is_volatile)
        visit_run(&tour, start, end);
    else if (!part->shared)
        space->has_failed |= !written_scan(&space->written, start, end, wants_all, visit_run, &tour);
}

typedef struct {
    Space *space;
    const uint8_t *missing; /* what a page holds if the mirror lacks it; NULL for its file's bytes */
} Update;

/* A page that has changed is left marked: it will likely change again, and a comparison is cheaper than a fault. */
static bool update_page(void *context, uint64_t address, const uint8_t *bytes)
{
    const Update *update = context;
    Space *space = update->space;
    const uint8_t *known = copies_find(space->mirror, address);

    if ((known || update->missing) && !memcmp(bytes, known ? known : update->missing, COPY_SIZE))
        return true;
    copies_set(&space->pool, &space->mirror, address, bytes);
    return false;
}

/* Returns the number of mappings. */
static size_t update_mirror(Space *space)
{
    size_t count = 0;

    for (Mapping part = {0}; space_next_part(space, UINT64_MAX, &part); count++) {
        bool starts_as_zeros = !part.inode || objects_is_volatile(&space->objects, &part);

        space_visit(space, &part, false, update_page, &(Update){space, starts_as_zeros ? zero_page : NULL});
    }
    return count;
}

bool space_save(Space *space, Snapshot *snapshot)
{
    size_t count = update_mirror(space);

    *snapshot = (Snapshot){.mappings = calloc(count + 1, sizeof(Mapping))};
    if (!snapshot->mappings)
        return false;
    snapshot->pages = copies_share(space->mirror);
    for (Mapping part = {0}; space_next_part(space, UINT64_MAX, &part);)
        snapshot->mappings[snapshot->mapping_count++] = part;
    return !space->has_failed && !space->pool.has_failed;
}

void space_drop(Space *space, const Snapshot *snapshot)
{
    copies_drop(&space->pool, snapshot->pages);
    free(snapshot->mappings);
}

/* Putting things back */

void space_forget_pages(Space *space, uint64_t start, uint64_t end)
{
    copies_clear(&space->pool, &space->mirror, start, end);
}

void space_settle(Space *space, uint64_t address, const uint8_t *bytes, size_t size)
{
    uint8_t present[COPY_SIZE];

    if (memory_force_read(space->memory, address, present, size) && memcmp(present, bytes, size) != 0)
        space->has_failed |= !memory_force_write(space->memory, address, bytes, size);
}

static void unmap(Space *space, uint64_t start, uint64_t end)
{
    for (Mapping part = {.end = start}; space_next_part(space, end, &part);) {
        space->has_failed |= memory_unmap(space->memory, part.start, part.end) != 0;
        space_forget_pages(space, part.start, part.end);
    }
}

static bool has_same_pages(const Mapping *a, const Mapping *b)
{
    return a->inode == b->inode && a->device == b->device && a->offset == b->offset && a->shared == b->shared &&
           a->name == b->name && a->sparse == b->sparse;
}

static void create(Space *space, const Mapping *wanted, uint64_t start, uint64_t end)
{
    if (start == end)
        return;

    Mapping part = mapping_part(wanted, start, end);

    space->has_failed |= !objects_map(&space->objects, space->memory, &part);
    space_forget_pages(space, start, end);
}

static void set_mapping(Space *space, const Mapping *wanted)
{
    uint64_t done = wanted->start;

    for (Mapping found = {.end = done}; space_next_part(space, wanted->end, &found);) {
        Mapping part = mapping_part(wanted, found.start, found.end);

        if (!has_same_pages(&found, &part))
            continue;
        create(space, wanted, done, part.start);
        done = part.end;
        if (found.access != part.access)
            space->has_failed |= memory_protect(space->memory, part.start, part.end, part.access) != 0;
        if (found.unforked != part.unforked)
            memory_advise(space->memory, part.start, part.end, part.unforked ? MADV_DONTFORK : MADV_DOFORK);
    }
    create(space, wanted, done, wanted->end);
}

void space_set_map(Space *space, uint64_t start, uint64_t end, const Mapping *mappings, size_t count)
{
    for (size_t i = 0; i < count; start = mappings[i++].end) {
        unmap(space, start, mappings[i].start);
        set_mapping(space, &mappings[i]);
    }
    unmap(space, start, end);
}

static void restore_page(void *context, uint64_t address, const uint8_t *bytes)
{
    Space *space = context;
    Mapping mapping;

    if (!memory_find(space->memory, address, &mapping) || mapping.start > address)
        return;
    if (bytes || !mapping.inode || objects_is_volatile(&space->objects, &mapping)) {
        space_settle(space, address, bytes ? bytes : zero_page, COPY_SIZE);
        return;
    }

    /* Only the host can bring back a file's page. Writing it first has its translations dropped. */
    space_settle(space, address, zero_page, COPY_SIZE);
    space->has_failed |= madvise((void *)on_host(space, address), COPY_SIZE, MADV_DONTNEED) != 0;
}

void space_restore(Space *space, const Snapshot *snapshot)
{
    space_set_map(space, 0, UINT64_MAX, snapshot->mappings, snapshot->mapping_count);
    update_mirror(space);
    copies_compare(space->mirror, snapshot->pages, restore_page, space);
    copies_drop(&space->pool, space->mirror);
    space->mirror = copies_share(snapshot->pages);
}

void space_leave_present(Space *space)
{
    for (Mapping part = {0}; space_next_part(space, UINT64_MAX, &part);) {
        if (!part.shared && !objects_is_volatile(&space->objects, &part))
            continue;

        Parked *parked = malloc(sizeof *parked);

        if (!parked || memory_set_aside(space->memory, &part, &parked->pages)) {
            free(parked);
            space->has_failed = true;
            return;
        }
        parked->mapping = part;
        LL_PREPEND(space->parked, parked);
        space_forget_pages(space, part.start, part.end);
    }
}

void space_return(Space *space)
{
    for (Parked *parked; (parked = space->parked); free(parked)) {
        space->parked = parked->next;
        space->has_failed |= memory_bring_back(space->memory, &parked->mapping, parked->pages) != 0;
    }
}
