#include <utlist.h>

#include "mem/checked.h"

void tlb_attach(Tlb *tlb, Memory *memory)
{
    memory_lock(memory);
    LL_PREPEND(memory->tlbs, tlb);
    memory_unlock(memory);
}

void tlb_detach(Tlb *tlb, Memory *memory)
{
    memory_lock(memory);
    LL_DELETE(memory->tlbs, tlb);
    memory_unlock(memory);
}

void tlbs_forget(const Memory *memory, uint64_t start, uint64_t end)
{
    uint64_t pages = page_count(start, end);

    for (Tlb *tlb = memory->tlbs; tlb; tlb = tlb->next) {
        tlb->recent = (Mapping){0};
        for (size_t i = 0; i < pages && i < TLB_ENTRIES; i++) {
            size_t index = tlb_index(start + i * CHECKED_PAGE);

            tlb->tags[0][index] = tlb->tags[1][index] = 0;
        }
    }
}

void tlbs_forbid_writes(const Memory *memory, uint64_t page)
{
    for (Tlb *tlb = memory->tlbs; tlb; tlb = tlb->next)
        tlb->tags[1][tlb_index(page)] = 0;
}

static bool holds(const Mapping *mapping, uint64_t first, uint64_t last)
{
    return mapping->start <= first && first <= last && page_of(last) < mapping->end;
}

static bool takes_stores(const Mapping *mapping, uint64_t address)
{
    return mapping->access & MEMORY_WRITE && (*page_state(mapping, address) & (PAGE_SEALED | PAGE_DIRTY)) == PAGE_DIRTY;
}

static bool open_for_stores(Memory *memory, const Mapping *mapping, uint64_t first, uint64_t last)
{
    for (uint64_t i = 0; i <= (page_of(last) - page_of(first)) / CHECKED_PAGE; i++) {
        uint64_t page = page_of(first) + i * CHECKED_PAGE;

        if (takes_stores(mapping, page))
            continue;
        if (*page_state(mapping, page) & PAGE_SEALED)
            return false;
        memory_lock(memory);
        note_dirty(memory, mapping, page);
        memory_unlock(memory);
    }
    return true;
}

uint8_t *tlb_fill(Tlb *tlb, Memory *memory, uint64_t address, size_t size, unsigned access)
{
    const Mapping *mapping = &tlb->recent;
    uint64_t last = address + size - 1, tag = address | (CHECKED_PAGE - 1);
    size_t index = tlb_index(address);

    if (!holds(mapping, address, last) &&
        !(memory_find(memory, page_of(address), &tlb->recent) && holds(mapping, address, last)))
        return NULL;
    if (mapping->is_device || !mapping_allows(mapping, access) ||
        (access & MEMORY_WRITE && !open_for_stores(memory, mapping, address, last)))
        return NULL;
    tlb->tags[0][index] = tag;
    tlb->tags[1][index] = takes_stores(mapping, address) ? tag : 0;
    tlb->offsets[index] = (uintptr_t)backed_bytes(mapping, address) - address;
    return backed_bytes(mapping, address);
}
