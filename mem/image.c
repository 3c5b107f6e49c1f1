/* Saved copies of a checked Memory. It keeps a list of the pages that it has changed since the last one that it made or
 * went back to, its baseline, so that going back to that again costs only those. */
#include <stdlib.h>
#include <string.h>

#include "mem/checked.h"

typedef struct {
    Mapping mapping;
    MemoryDevice device;
} SavedMapping;

struct MemoryImage {
    uint64_t number;
    SavedMapping *mappings;
    uint64_t *addresses; /* of the pages that had been written, in order */
    uint8_t (*pages)[CHECKED_PAGE];
    size_t mapping_count, page_count;
};

#define FOR_EACH_MAPPING(m, memory) \
    for (const Mapping *m = ranges_find(&(memory)->ranges, 0); m; m = ranges_find(&(memory)->ranges, m->end))

static void list_dirty(Memory *memory, uint64_t page)
{
    if (memory->baseline && memory->dirty_count == memory->dirty_capacity) {
        size_t capacity = 2 * memory->dirty_capacity + 16;
        uint64_t *grown = reallocarray(memory->dirty, capacity, sizeof *grown);

        if (grown) {
            memory->dirty = grown;
            memory->dirty_capacity = capacity;
        } else {
            memory->baseline = 0;
        }
    }
    if (memory->baseline)
        memory->dirty[memory->dirty_count++] = page;
}

void note_dirty(Memory *memory, const Mapping *mapping, uint64_t page)
{
    if (!(*page_state(mapping, page) & PAGE_DIRTY))
        list_dirty(memory, page);
    set_page_state(mapping, page, PAGE_WRITTEN | PAGE_DIRTY);
}

static void clean(const Memory *memory, const Mapping *mapping, uint64_t page)
{
    *page_state(mapping, page) &= ~PAGE_DIRTY;
    tlbs_forbid_writes(memory, page);
}

static void set_baseline(Memory *memory, const MemoryImage *image)
{
    memory->baseline = image->number;
    memory->dirty_count = 0;
    memory->is_remapped = false;
}

static MemoryImage *allocate_image(const Memory *memory)
{
    size_t mappings = 0, pages = 0;

    FOR_EACH_MAPPING (mapping, memory) {
        mappings++;
        for (uint64_t i = 0; next_page_with(mapping, PAGE_WRITTEN, &i); i++)
            pages++;
    }

    MemoryImage *image =
        malloc(sizeof *image + mappings * sizeof(SavedMapping) + pages * (sizeof(uint64_t) + CHECKED_PAGE));
    if (!image)
        return NULL;
    *image = (MemoryImage){.mappings = (SavedMapping *)(image + 1)};
    image->addresses = (uint64_t *)(image->mappings + mappings);
    image->pages = (void *)(image->addresses + pages);
    return image;
}

static void fill_image(Memory *memory, MemoryImage *image)
{
    image->number = ++memory->images;
    FOR_EACH_MAPPING (mapping, memory) {
        image->mappings[image->mapping_count++] = (SavedMapping){*mapping, mapping->backing->device};
        for (uint64_t i = 0; next_page_with(mapping, PAGE_WRITTEN, &i); i++) {
            uint64_t page = image->addresses[image->page_count] = mapping->start + i * CHECKED_PAGE;

            memcpy(image->pages[image->page_count++], backed_bytes(mapping, page), CHECKED_PAGE);
            clean(memory, mapping, page);
        }
    }
    set_baseline(memory, image);
}

MemoryImage *memory_save(Memory *memory)
{
    memory_lock(memory);

    MemoryImage *image = allocate_image(memory);
    if (image)
        fill_image(memory, image);
    memory_unlock(memory);
    return image;
}

static int compare_addresses(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

    return (a > b) - (a < b);
}

static void restore_page(Memory *memory, const MemoryImage *image, uint64_t page)
{
    static const uint8_t zeros[CHECKED_PAGE];
    const Mapping *mapping = checked_find(memory, page);

    if (!mapping || mapping->is_device)
        return;

    const uint64_t *found = bsearch(&page, image->addresses, image->page_count, sizeof page, compare_addresses);
    const uint8_t *saved = found ? image->pages[found - image->addresses] : zeros;
    if (mapping->access & MEMORY_EXECUTE && memcmp(backed_bytes(mapping, page), saved, CHECKED_PAGE) != 0)
        space_note_change(memory, page, end_of(page, CHECKED_PAGE));
    memcpy(backed_bytes(mapping, page), saved, CHECKED_PAGE);
    *page_state(mapping, page) &= PAGE_SEALED;
    set_page_state(mapping, page, found ? PAGE_WRITTEN : 0);
    tlbs_forbid_writes(memory, page);
}

static bool is_intact(const Memory *memory, const SavedMapping *saved)
{
    const Mapping *was = &saved->mapping, *now = checked_find(memory, was->start);

    return now && now->start == was->start && now->end == was->end && now->access == was->access &&
           now->is_device == was->is_device && memcmp(&now->backing->device, &saved->device, sizeof saved->device) == 0;
}

/* Leaves alone what is as it was, and maps the rest afresh. */
static int restore_map(Memory *memory, const MemoryImage *image)
{
    uint64_t end = 0;
    int error = 0;

    for (const SavedMapping *saved = image->mappings; !error && saved < &image->mappings[image->mapping_count];
         end = saved++->mapping.end) {
        const Mapping *was = &saved->mapping;
        bool is_kept = is_intact(memory, saved);

        if (end < was->start || !is_kept)
            error = memory_unmap(memory, end, is_kept ? was->start : was->end);
        if (!error && !is_kept)
            error = was->is_device ? memory_map_device(memory, was, &saved->device) : memory_map(memory, was, -1);
    }
    return error || end == memory->end ? error : memory_unmap(memory, end, memory->end);
}

static void restore_pages(Memory *memory, const MemoryImage *image)
{
    bool is_baseline = memory->baseline == image->number;

    for (size_t i = 0; is_baseline && i < memory->dirty_count; i++)
        restore_page(memory, image, memory->dirty[i]);
    if (!is_baseline)
        FOR_EACH_MAPPING (mapping, memory)
            for (uint64_t i = 0; next_page_with(mapping, PAGE_WRITTEN, &i); i++)
                restore_page(memory, image, mapping->start + i * CHECKED_PAGE);
    for (size_t i = 0; (!is_baseline || memory->is_remapped) && i < image->page_count; i++)
        if (!(*page_state(checked_find(memory, image->addresses[i]), image->addresses[i]) & PAGE_WRITTEN))
            restore_page(memory, image, image->addresses[i]);
}

int memory_restore(Memory *memory, const MemoryImage *image)
{
    memory_lock(memory);

    int error = memory->is_remapped || memory->baseline != image->number ? restore_map(memory, image) : 0;
    if (!error) {
        restore_pages(memory, image);
        set_baseline(memory, image);
    }
    memory_unlock(memory);
    return error;
}
