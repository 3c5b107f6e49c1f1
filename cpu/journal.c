#include "cpu/journal.h"

void journal_note(Journal *journal, uint64_t address, const uint8_t *bytes, size_t size)
{
    if (size > journal->capacity - journal->count) {
        journal->overflowed = true;
        return;
    }
    for (size_t i = 0; i < size; i++) {
        journal->entries[journal->count] = (JournalEntry){address + i, (uint8_t *)&bytes[i], .before = bytes[i]};
        atomic_signal_fence(memory_order_seq_cst); /* a byte that faulted is not counted */
        journal->count++;
    }
}

void journal_close(Journal *journal, Memory *memory)
{
    MemoryGuard guard;

    memory_guard_push(memory, &guard);
    if (sigsetjmp(guard.resume, 0) == 0)
        for (size_t i = 0; i < journal->count; i++)
            journal->entries[i].after = *journal->entries[i].host;
    memory_guard_pop(&guard);
}

void journal_undo(const Journal *journal, Memory *memory)
{
    MemoryGuard guard;

    memory_guard_push(memory, &guard);
    if (sigsetjmp(guard.resume, 0) == 0) {
        for (size_t i = journal->count; i--;) {
            uint8_t *byte = journal->entries[i].host;

            /* A store that faulted changed nothing, and its page may be read-only. */
            if (*byte != journal->entries[i].before)
                *byte = journal->entries[i].before;
        }
    }
    memory_guard_pop(&guard);
}
