/* /proc/self/pagemap, which has a word for each of the host's pages. */
#pragma once

#include <fcntl.h>
#include <stdint.h>
#include <sys/param.h>
#include <unistd.h>

enum { PAGEMAP_PAGE = 4096, PAGEMAP_BATCH = 512 };

typedef struct {
    uint64_t : 61, is_of_file : 1, is_swapped : 1, is_present : 1;
} PagemapEntry;

static inline int pagemap_open(void)
{
    return open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
}

/* Reads the first entries of a range, and gives their number, or 0 on failure. */
static inline size_t pagemap_read(int pagemap, uintptr_t start, uintptr_t end, PagemapEntry entries[PAGEMAP_BATCH])
{
    ssize_t size = pread(pagemap, entries, MIN(PAGEMAP_BATCH, (end - start) / PAGEMAP_PAGE) * sizeof *entries,
                         (off_t)(start / PAGEMAP_PAGE * sizeof *entries));

    return MAX(size, 0) / sizeof *entries;
}
