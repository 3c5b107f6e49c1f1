/* Write protection for hot code on writable pages, such as a guest's own JIT makes. While a page is sealed, its code
 * need not check itself. A page that is written too often, or that the host's kernel may write, is left open. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <uthash.h>

#include "mem/checked.h"

enum { MAX_MARKED = 16 << 20 };

typedef struct Seal {
    uint64_t page;
    bool holds, is_protected; /* a seal stops holding before its page is opened */
    unsigned breaks;
    UT_hash_handle hh;
} Seal;

/* Files are left out: their code shares pages with data, as a linkage table does. */
bool is_sealable(const Mapping *mapping)
{
    return (mapping->access | MEMORY_READ) == (MEMORY_READ | MEMORY_WRITE | MEMORY_EXECUTE) && !mapping->inode;
}

static Seal *find_seal(const Memory *memory, uint64_t address)
{
    uint64_t page = address & -memory->layout.page_size;
    Seal *seal;

    HASH_FIND(hh, memory->seals, &page, sizeof page, seal);
    return seal;
}

/* Returns NULL for a page that cannot be sealed. */
static Seal *seal_for(Memory *memory, uint64_t address)
{
    const Mapping *mapping = ranges_find(&memory->ranges, address);
    Seal *seal = find_seal(memory, address);

    if (seal || memory->has_stopped_sealing || !mapping || mapping->start > address || !is_sealable(mapping) ||
        !(seal = calloc(1, sizeof *seal)))
        return seal;
    seal->page = address & -memory->layout.page_size;
    HASH_ADD(hh, memory->seals, page, sizeof seal->page, seal);
    if (seal->hh.tbl)
        return seal;
    free(seal);
    return NULL;
}

bool is_sealed(const Memory *memory, uint64_t address)
{
    if (memory_is_checked(memory))
        return *page_state(checked_find(memory, address), address) & PAGE_SEALED;

    const Seal *seal = find_seal(memory, address);

    return seal && seal->holds;
}

static bool set_protection(Memory *memory, const Seal *seal, int protection)
{
    return mprotect(host_address(memory, seal->page), memory->layout.page_size, protection) == 0 ||
           (protection & PROT_WRITE && ballast_drop(memory) && set_protection(memory, seal, protection));
}

void memory_seal(Memory *memory, uint64_t address)
{
    if (!memory->sealable_bytes)
        return;
    memory_lock(memory);

    Seal *seal = memory_is_checked(memory) ? NULL : seal_for(memory, address);
    if (memory_is_checked(memory))
        checked_seal(memory, address);
    else if (seal && !memory->has_stopped_sealing && !seal->is_protected && seal->breaks < MAX_BREAKS)
        seal->holds = seal->is_protected = set_protection(memory, seal, PROT_READ);
    memory_unlock(memory);
}

/* The listener hears before the page opens, or another thread could rewrite the code and still run the old. */
static bool open_page(Memory *memory, uint64_t address, unsigned breaks)
{
    memory_lock(memory);

    Seal *seal = seal_for(memory, address);
    if (seal && seal->is_protected) {
        seal->holds = false;
        space_note_change(memory, seal->page, seal->page + memory->layout.page_size);
        memory_unlock(memory);
        memory_lock(memory);
        seal = seal_for(memory, address);
    }
    if (seal && seal->is_protected && !seal->holds)
        seal->is_protected = !set_protection(memory, seal, PROT_READ | PROT_WRITE);
    if (seal)
        seal->breaks = MIN(seal->breaks + breaks, MAX_BREAKS);

    /* If it holds again, the caller will be back. A seal is gone if another thread has changed the mapping. */
    bool is_open =
        seal ? seal->holds || !seal->is_protected : memory_covers(memory, address, address + 1, MEMORY_WRITE);
    memory_unlock(memory);
    return is_open;
}

bool memory_unseal(Memory *memory, uint64_t address)
{
    if (!memory_is_checked(memory))
        return address < memory->layout.size && open_page(memory, address, 1);
    memory_lock(memory);

    bool was_sealed = checked_unseal(memory, address);
    memory_unlock(memory);
    return was_sealed;
}

void unseal_for_good(Memory *memory, uint64_t start, uint64_t end)
{
    Mapping mapping;

    for (; start < end && memory_find(memory, start, &mapping); start = mapping.end) {
        if (!is_sealable(&mapping))
            continue;
        if (MIN(end, mapping.end) - MAX(start, mapping.start) > MAX_MARKED)
            memory->has_stopped_sealing = true; /* and so needs no record of each page */
        for (uint64_t page = MAX(start & -memory->layout.page_size, mapping.start); page < MIN(end, mapping.end);
             page += memory->layout.page_size)
            while (open_page(memory, page, MAX_BREAKS) && memory_code(memory, page) == MEMORY_CODE_FIXED)
                continue;
    }
}

static void forget(Memory *memory, Seal *seal)
{
    HASH_DEL(memory->seals, seal); // NOLINT(clang-analyzer-unix.Malloc): it cannot follow uthash's links
    free(seal);
}

void forget_seals(Memory *memory, uint64_t start, uint64_t end)
{
    Seal *seal, *next;

    if (!memory->seals)
        return;
    if ((end - start) / memory->layout.page_size > HASH_COUNT(memory->seals)) {
        HASH_ITER (hh, memory->seals, seal, next)
            if (seal->page >= start && seal->page < end)
                forget(memory, seal);
        return;
    }
    for (uint64_t page = start; page - start < end - start; page += memory->layout.page_size) /* it may wrap */
        if ((seal = find_seal(memory, page)))
            forget(memory, seal);
}
