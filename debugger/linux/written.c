#include "debugger/linux/written.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "mem/pagemap.h"

/* From Linux 6.7, whose headers the build need not have. */
typedef struct {
    uint64_t start, end, categories;
} PageRun;

typedef struct {
    uint64_t size, flags, start, end, walk_end, runs, run_count, max_pages;
    uint64_t inverted, all_of, any_of, returned;
} PageScan;

#define SCAN_PAGES _IOWR('f', 16, PageScan)
enum { IS_WRITTEN = 1 << 1, IS_FILE = 1 << 2, IS_PRESENT = 1 << 3, IS_SWAPPED = 1 << 4, IS_ZERO_PAGE = 1 << 5 };
enum { PROTECTS_WITHOUT_HANDLER = 1 << 15 };

enum { BATCH = 512 };

bool written_open(Written *written)
{
    struct uffdio_api api = {.api = UFFD_API, .features = PROTECTS_WITHOUT_HANDLER};

    written->faults = (int)syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY);
    if (written->faults >= 0 && ioctl(written->faults, UFFDIO_API, &api)) {
        close(written->faults);
        written->faults = -1;
    }
    written->pagemap = pagemap_open();
    return written->pagemap >= 0;
}

void written_close(const Written *written)
{
    close(written->pagemap);
    close(written->faults);
}

/* An older kernel gives a word for each page. */
static bool read_entries(const Written *written, uintptr_t start, uintptr_t end, WrittenVisitor *visit, void *context)
{
    PagemapEntry entries[PAGEMAP_BATCH];

    while (start < end) {
        size_t count = pagemap_read(written->pagemap, start, end, entries);

        if (!count)
            return false;
        for (size_t i = 0; i < count; i++, start += PAGEMAP_PAGE)
            if ((entries[i].is_present || entries[i].is_swapped) && !entries[i].is_of_file)
                visit(context, start, start + PAGEMAP_PAGE);
    }
    return true;
}

bool written_scan(const Written *written, uintptr_t start, uintptr_t end, bool wants_all, WrittenVisitor *visit,
                  void *context)
{
    PageRun runs[BATCH];
    PageScan scan = {
        .size = sizeof scan,
        .start = start,
        .end = end,
        .runs = (uintptr_t)runs,
        .run_count = BATCH,
        .inverted = IS_FILE | IS_ZERO_PAGE,
        .all_of = IS_FILE | IS_ZERO_PAGE | (wants_all ? 0 : IS_WRITTEN),
        .any_of = IS_PRESENT | IS_SWAPPED,
    };

    for (; scan.start < end; scan.start = scan.walk_end) {
        int count = ioctl(written->pagemap, SCAN_PAGES, &scan);

        if (count < 0)
            return read_entries(written, scan.start, end, visit, context);
        for (int i = 0; i < count; i++)
            visit(context, runs[i].start, runs[i].end);
    }
    return true;
}

void written_clean(const Written *written, uintptr_t start, uintptr_t end, uintptr_t low, uintptr_t high)
{
    struct uffdio_writeprotect protection = {{start, end - start}, UFFDIO_WRITEPROTECT_MODE_WP};
    struct uffdio_register mapping = {{low, high - low}, UFFDIO_REGISTER_MODE_WP, 0};

    if (written->faults >= 0 && start < end && ioctl(written->faults, UFFDIO_WRITEPROTECT, &protection) &&
        !ioctl(written->faults, UFFDIO_REGISTER, &mapping))
        ioctl(written->faults, UFFDIO_WRITEPROTECT, &protection);
}
