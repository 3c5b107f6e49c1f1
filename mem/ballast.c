/* At vm.max_map_count the kernel refuses even the calls that unmap a guest's page or open a sealed one, and Tercet's
 * own allocations. So a guest that maps much must leave room for the ballast: mappings that are dropped to make way. */
#include <sys/mman.h>

#include "mem/checked.h"

enum { BALLAST_PAGES = 64, MAPPINGS_WITHOUT_BALLAST = 1000 };

bool ballast_drop(Memory *memory)
{
    if (!memory->ballast)
        return false;
    munmap(memory->ballast, BALLAST_PAGES * memory->host_page_size);
    memory->ballast = NULL;
    return true;
}

bool ballast_take(Memory *memory)
{
    const size_t page = memory->host_page_size;

    if (memory->ballast || memory_is_checked(memory) || ++memory->mappings_made <= MAPPINGS_WITHOUT_BALLAST)
        return true;

    /* Shared, so that it merges with no neighbour. */
    char *pages = mmap(NULL, BALLAST_PAGES * page, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return false;
    memory->ballast = pages;
    for (size_t i = 0; i < BALLAST_PAGES; i += 2)
        if (mprotect(pages + i * page, page, PROT_READ) != 0)
            return false;
    return true;
}
