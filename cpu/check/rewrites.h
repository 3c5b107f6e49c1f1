/* What an instruction cache may still hold. A page is copied when code first runs from it, and after that only a flush
 * brings the copy up to date. Any thread may call these. */
#pragma once

#include "mem/memory.h"

typedef struct Rewrites Rewrites;

/* Returns NULL when memory runs out. */
Rewrites *rewrites_create(void);
void rewrites_destroy(Rewrites *rewrites);

/* Whether the instruction at an address, whose bytes are `word`, has been rewritten since its last flush. */
bool rewrites_is_stale(Rewrites *rewrites, Memory *memory, uint64_t address, uint32_t word);
/* Flushes the doubleword that holds the address and, `for_good`, whatever is stored there later too. */
void rewrites_flush(Rewrites *rewrites, Memory *memory, uint64_t address, bool for_good);
/* For a range that has been written or mapped from outside the guest, and so flushed too. */
void rewrites_forget(Rewrites *rewrites, uint64_t start, uint64_t end);

/* Hold the lock around a fork. */
void rewrites_lock(Rewrites *rewrites);
void rewrites_unlock(Rewrites *rewrites);
