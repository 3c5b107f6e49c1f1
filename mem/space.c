/* The map of an address space: its lock, its look-ups, and what it knows about code. */
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "mem/checked.h"

/* How many bytes of one file are mapped. */
typedef struct {
    uint64_t device, inode;
    uint64_t bytes, shared_bytes, private_code_bytes;
} MappedFile;

const MemoryLayout *memory_layout(const Memory *memory)
{
    return &memory->layout;
}

void memory_lock(Memory *memory)
{
    if (atomic_load_explicit(&memory->owner, memory_order_relaxed) != pthread_self()) {
        pthread_mutex_lock(&memory->mutex);
        atomic_store_explicit(&memory->owner, pthread_self(), memory_order_relaxed);
    }
    memory->depth++;
}

void memory_unlock(Memory *memory)
{
    if (--memory->depth)
        return;

    CodeChange changes[CODE_CHANGES];
    unsigned count = memory->change_count;

    memcpy(changes, memory->changes, count * sizeof *changes);
    memory->change_count = 0;
    atomic_store_explicit(&memory->owner, 0, memory_order_relaxed);
    pthread_mutex_unlock(&memory->mutex);
    for (unsigned i = 0; i < count; i++)
        memory->listener(memory->context, changes[i].start, changes[i].end);
}

void memory_listen_to_writes(Memory *memory, MemoryCodeListener *listener, void *context)
{
    memory->write_listener = listener;
    memory->write_context = context;
}

void memory_observe(Memory *memory, MemoryObserver *observer, void *context)
{
    memory->observer = observer;
    memory->observer_context = context;
}

void memory_listen(Memory *memory, MemoryCodeListener *listener, void *context)
{
    memory->listener = listener;
    memory->context = context;
}

void space_note_change(Memory *memory, uint64_t start, uint64_t end)
{
    if (!memory->listener)
        return;
    if (memory->change_count) {
        CodeChange *last = &memory->changes[memory->change_count - 1];

        if (memory->change_count == CODE_CHANGES || (start <= last->end && last->start <= end)) {
            *last = (CodeChange){MIN(start, last->start), MAX(end, last->end)};
            return;
        }
    }
    memory->changes[memory->change_count++] = (CodeChange){start, end};
}

static int compare_files(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(MappedFile, bytes));
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* Returns the tree's own copy of an item, or NULL when memory runs out. */
static void *intern(void **tree, const void *item, size_t size, int (*compare)(const void *, const void *))
{
    void **known = tfind(item, tree, compare);

    if (known)
        return *known;

    void *copy = malloc(size);

    if (copy && tsearch(memcpy(copy, item, size), tree, compare))
        return copy;
    free(copy);
    return NULL;
}

static MappedFile *file_of(const Memory *memory, const Mapping *mapping)
{
    MappedFile key = {.device = mapping->device, .inode = mapping->inode};
    MappedFile **found = mapping->inode ? tfind(&key, &memory->files, compare_files) : NULL;

    return found ? *found : NULL;
}

/* Makes the records that a new mapping needs. */
bool space_introduce(Memory *memory, Mapping *mapping)
{
    MappedFile file = {.device = mapping->device, .inode = mapping->inode};

    if (mapping->name) {
        mapping->name = intern(&memory->names, mapping->name, strlen(mapping->name) + 1, compare_names);
        if (!mapping->name)
            return false;
    }
    return !mapping->inode || intern(&memory->files, &file, sizeof file, compare_files);
}

/* Code in private mappings of a file turns volatile when the file is first mapped shared. */
static void note_aliases(Memory *memory, const MappedFile *file)
{
    for (const Mapping *m = ranges_find(&memory->ranges, 0); m; m = ranges_find(&memory->ranges, m->end))
        if (m->access & MEMORY_EXECUTE && m->inode == file->inode && m->device == file->device)
            space_note_change(memory, m->start, m->end);
}

static void account(Memory *memory, const Mapping *mapping, bool added)
{
    uint64_t change = added ? mapping->end - mapping->start : mapping->start - mapping->end;
    MappedFile *file = file_of(memory, mapping);

    if (mapping->access & MEMORY_EXECUTE)
        space_note_change(memory, mapping->start, mapping->end);
    if (is_sealable(mapping)) {
        memory->sealable_bytes += change;
        memory->sealable_end = MAX(memory->sealable_end, mapping->end);
        forget_seals(memory, mapping->start, mapping->end);
    }
    if (mapping->backing)
        checked_account(memory, mapping, added);
    if (!file)
        return;
    if (mapping->shared && !file->shared_bytes && file->private_code_bytes)
        note_aliases(memory, file);
    if (mapping->shared)
        file->shared_bytes += change;
    else if (mapping->access & MEMORY_EXECUTE)
        file->private_code_bytes += change;
    file->bytes += change;
    if (!file->bytes) {
        tdelete(file, &memory->files, compare_files);
        free(file);
    }
}

static void discount(Memory *memory, uint64_t start, uint64_t end)
{
    const Ranges *ranges = &memory->ranges;

    for (const Mapping *m = ranges_find(ranges, start); m && m->start < end; m = ranges_find(ranges, m->end)) {
        Mapping part = mapping_part(m, start, end);

        account(memory, &part, false);
    }
}

void space_record(Memory *memory, const Mapping *mapping)
{
    if (mapping->shared)
        memory->has_shared = true;
    account(memory, mapping, true);
    discount(memory, mapping->start, mapping->end);
    ranges_set(&memory->ranges, mapping);
    space_observe(memory, MEMORY_REMAPPED, mapping->start, mapping->end);
}

void space_forget(Memory *memory, uint64_t start, uint64_t end)
{
    discount(memory, start, end);
    ranges_clear(&memory->ranges, start, end);
    space_observe(memory, MEMORY_RENEWED, start, end);
}

bool memory_find(Memory *memory, uint64_t address, Mapping *found)
{
    memory_lock(memory);

    const Mapping *mapping = ranges_find(&memory->ranges, MIN(address, UINT64_MAX - 1));

    if (mapping)
        *found = *mapping;
    memory_unlock(memory);
    return mapping;
}

bool memory_has_shared(const Memory *memory)
{
    return memory->has_shared;
}

bool memory_covers(Memory *memory, uint64_t start, uint64_t end, unsigned access)
{
    memory_lock(memory);
    while (start < end) {
        const Mapping *mapping = ranges_find(&memory->ranges, start);

        /* Any page that allows something can be read. */
        if (!mapping || mapping->start > start || access & ~(mapping->access ? mapping->access | MEMORY_READ : 0))
            break;
        start = mapping->end;
    }
    memory_unlock(memory);
    return start >= end;
}

bool memory_find_free(Memory *memory, uint64_t low, uint64_t high, uint64_t size, uint64_t *start)
{
    memory_lock(memory);

    bool found = ranges_find_gap(&memory->ranges, low, high, size, start);

    memory_unlock(memory);
    return found;
}

MemoryCode memory_code(Memory *memory, uint64_t address)
{
    MemoryCode code = MEMORY_CODE_NONE;

    memory_lock(memory);

    const Mapping *mapping = ranges_find(&memory->ranges, MIN(address, UINT64_MAX - 1));

    if (mapping && mapping->start <= address && mapping->access & MEMORY_EXECUTE) {
        const MappedFile *file = file_of(memory, mapping);
        bool changes_unseen =
            (mapping->access & MEMORY_WRITE && !is_sealed(memory, address)) || (file && file->shared_bytes);

        code = changes_unseen ? MEMORY_CODE_VOLATILE : MEMORY_CODE_FIXED;
    }
    memory_unlock(memory);
    return code;
}
