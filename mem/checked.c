/* Checked memory: each mapping has host memory of its own, or a device, and the map is asked about every page. */
#include "mem/checked.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* From the heap, a small mapping costs no system call and no page fault. */
enum { LARGEST_IN_HEAP = 16 << 10, HEAP_ALIGNMENT = 128 };

Memory *memory_create_checked(unsigned address_bits)
{
    Memory *memory = calloc(1, sizeof *memory);

    if (!memory)
        return NULL;
    memory->layout.page_size = CHECKED_PAGE;
    memory->end = address_bits == 64 ? UINT64_MAX : UINT64_C(1) << address_bits;
    pthread_mutex_init(&memory->mutex, NULL);
    return memory;
}

static uint8_t *allocate_zeros(size_t size)
{
    if (size <= LARGEST_IN_HEAP) {
        void *bytes = aligned_alloc(HEAP_ALIGNMENT, size);

        return bytes ? memset(bytes, 0, size) : NULL;
    }

    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static void release(Backing *backing)
{
    if (backing->size <= LARGEST_IN_HEAP)
        free(backing->bytes);
    else if (backing->bytes)
        munmap(backing->bytes, backing->size);
    free(backing);
}

const Mapping *checked_find(const Memory *memory, uint64_t address)
{
    const Mapping *mapping = ranges_find(&memory->ranges, page_of(address));

    return mapping && mapping->start <= address ? mapping : NULL;
}

int checked_map(Memory *memory, Mapping mapping, const MemoryDevice *device)
{
    uint64_t pages = page_count(mapping.start, mapping.end);
    Backing *backing = calloc(1, sizeof *backing + (device ? 0 : pages));

    if (!backing)
        return -ENOMEM;
    backing->start = mapping.start;
    backing->first_used = UINT64_MAX;
    backing->size = pages * CHECKED_PAGE;
    if (device)
        backing->device = *device;
    else
        backing->bytes = allocate_zeros(backing->size);
    if ((!device && !backing->bytes) || !space_introduce(memory, &mapping)) {
        release(backing);
        return -ENOMEM;
    }
    mapping.backing = backing;
    mapping.is_device = device;
    space_record(memory, &mapping);
    return 0;
}

bool next_page_with(const Mapping *mapping, uint8_t bits, uint64_t *index)
{
    uint64_t first = MAX(mapping->start, mapping->backing->first_used);
    uint64_t last = MIN(mapping->end - 1, mapping->backing->last_used);

    if (first > last)
        return false;
    for (*index = MAX(*index, (first - mapping->start) / CHECKED_PAGE);
         *index <= (last - mapping->start) / CHECKED_PAGE; ++*index)
        if (page_state(mapping, mapping->start)[*index] & bits)
            return true;
    return false;
}

void checked_account(Memory *memory, const Mapping *mapping, bool added)
{
    Backing *backing = mapping->backing;
    uint64_t pages = page_count(mapping->start, mapping->end);

    memory->is_remapped = true;
    if (added) {
        backing->mapped += pages;
        return;
    }
    tlbs_forget(memory, mapping->start, mapping->end);
    for (uint64_t i = 0; is_sealable(mapping) && next_page_with(mapping, PAGE_SEALED, &i); i++)
        page_state(mapping, mapping->start)[i] &= ~PAGE_SEALED;
    backing->mapped -= pages;
    if (!backing->mapped)
        release(backing);
}

/* Finds as much of the range as lies in its first mapping. */
static size_t reach(Memory *memory, uint64_t address, size_t size, unsigned access, uint8_t **bytes)
{
    const Mapping *mapping = checked_find(memory, address);

    if (!mapping || mapping->is_device)
        return 0;

    uint64_t last = address + MIN(size - 1, ((mapping->end - 1) | (CHECKED_PAGE - 1)) - address);
    if (access & MEMORY_WRITE) {
        for (uint64_t i = 0; i <= (page_of(last) - page_of(address)) / CHECKED_PAGE; i++)
            note_dirty(memory, mapping, page_of(address) + i * CHECKED_PAGE);
        if (mapping->access & MEMORY_EXECUTE)
            space_note_change(memory, MIN(address, UINT64_MAX - 1), end_of(last, 1));
    }
    *bytes = backed_bytes(mapping, address);
    return last - address + 1;
}

bool checked_pointer(Memory *memory, uint64_t address, uint64_t size, unsigned access, void **pointer)
{
    uint8_t *bytes = NULL;
    bool is_whole = !size || reach(memory, address, size, access, &bytes) == size;

    *pointer = bytes;
    return is_whole;
}

static bool is_backed(Memory *memory, uint64_t address, size_t size)
{
    uint8_t *unused;

    for (size_t done = 0, part; done < size; done += part)
        if (address + done < address || !(part = reach(memory, address + done, size - done, MEMORY_READ, &unused)))
            return false;
    return true;
}

static bool copy(Memory *memory, uint64_t address, uint8_t *outside, size_t size, unsigned access)
{
    uint8_t *inside = NULL;

    memory_lock(memory);

    bool is_possible = is_backed(memory, address, size);
    for (size_t done = 0, part; is_possible && done < size; done += part) {
        part = reach(memory, address + done, size - done, access, &inside);
        // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the whole range is backed
        memcpy(access == MEMORY_READ ? outside + done : inside, access == MEMORY_READ ? inside : outside + done, part);
    }
    memory_unlock(memory);
    return is_possible;
}

bool memory_peek(Memory *memory, uint64_t address, void *bytes, size_t size)
{
    return copy(memory, address, bytes, size, MEMORY_READ);
}

bool memory_poke(Memory *memory, uint64_t address, const void *bytes, size_t size)
{
    return copy(memory, address, (void *)bytes, size, MEMORY_WRITE);
}

bool memory_device(Memory *memory, uint64_t address, MemoryDevice *device)
{
    memory_lock(memory);

    const Mapping *mapping = checked_find(memory, address);
    bool is_device = mapping && mapping->is_device;
    if (is_device)
        *device = mapping->backing->device;
    memory_unlock(memory);
    return is_device;
}

void checked_seal(Memory *memory, uint64_t address)
{
    const Mapping *mapping = checked_find(memory, address);

    if (mapping && is_sealable(mapping) && (*page_state(mapping, address) & PAGE_BREAKS) < MAX_BREAKS) {
        set_page_state(mapping, address, PAGE_SEALED);
        tlbs_forbid_writes(memory, address);
    }
}

bool checked_unseal(Memory *memory, uint64_t address)
{
    const Mapping *mapping = checked_find(memory, address);

    if (!mapping || !is_sealable(mapping) || !is_sealed(memory, address))
        return false;
    *page_state(mapping, address) += 1 - PAGE_SEALED;
    space_note_change(memory, page_of(address), end_of(page_of(address), CHECKED_PAGE));
    return true;
}
