/* Which private pages of this process have been written. The host's kernel keeps track, so a guest's stores cost no
 * signal and system calls need no care. Before Linux 6.7, or without userfaultfd, a page cannot be marked clean. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int pagemap, faults;
} Written;

/* It fails with errno set, and must be closed even then. */
bool written_open(Written *written);
void written_close(const Written *written);

/* Visits runs of pages, by host address, that are no longer as they were mapped: all, or those not marked clean. */
typedef void WrittenVisitor(void *context, uintptr_t start, uintptr_t end);
bool written_scan(const Written *written, uintptr_t start, uintptr_t end, bool wants_all, WrittenVisitor *visit,
                  void *context);
/* Marks pages until they are next written. The second range is that of their whole mapping. */
void written_clean(const Written *written, uintptr_t start, uintptr_t end, uintptr_t low, uintptr_t high);
