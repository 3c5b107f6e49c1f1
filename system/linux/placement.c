#include "system/linux/placement.h"

#include <sys/mman.h>

#include "system/linux/arch.h"

_Static_assert(PROT_READ == MEMORY_READ && PROT_WRITE == MEMORY_WRITE && PROT_EXEC == MEMORY_EXECUTE,
               "protections serve as accesses");

enum { ANY_ACCESS = PROT_READ | PROT_WRITE | PROT_EXEC, MOST_HUGE_PAGES = 32 };

unsigned granted_access(const Process *process, uint64_t protection)
{
    return (protection & ANY_ACCESS) | (protection & PROT_READ && process->program->reads_execute ? PROT_EXEC : 0);
}

bool range_fits(const Process *process, uint64_t start, uint64_t size)
{
    uint64_t limit = process->arch->stack_top;

    return start <= limit && size <= limit - start;
}

bool range_is_free(const Process *process, uint64_t start, uint64_t size)
{
    Mapping next;

    return start >= MEMORY_GUARD && range_fits(process, start, size) &&
           (!memory_find(process->memory, start, &next) || next.start >= start + size);
}

uint64_t find_room(const Process *process, uint64_t hint, uint64_t size, uint64_t alignment)
{
    uint64_t slack = alignment - process->arch->page_size;
    uint64_t start;

    if (range_is_free(process, hint, size))
        return hint;
    if (!range_fits(process, slack, size) ||
        !memory_find_free(process->memory, MEMORY_GUARD, process->program->mapping_top, size + slack, &start))
        return 0;
    return (start + slack) & -alignment;
}

uint64_t find_low_room(const Process *process, uint64_t hint, uint64_t size)
{
    const uint64_t low = UINT64_C(1) << 30, high = 2 * low;

    if (range_is_free(process, hint, size) && hint + size <= high)
        return hint;
    return memory_find_free(process->memory, low, high, size, &hint) ? hint : 0;
}

/* A guest runs fast enough for its page faults to show. The largest mappings are often left mostly untouched, and a
 * debugger wants to know of writes page by page. */
bool suits_huge_pages(const Process *process, uint64_t size)
{
    return size >= HUGE_PAGE && size / HUGE_PAGE <= MOST_HUGE_PAGES && !process->options.supervisor;
}

void offer_huge_pages(const Process *process, const Mapping *zeros)
{
    if (suits_huge_pages(process, zeros->end - zeros->start))
        memory_advise(process->memory, zeros->start, zeros->end, MADV_HUGEPAGE);
}
