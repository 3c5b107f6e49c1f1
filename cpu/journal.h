/* A record of stores to guest memory, from which they can be undone. */
#pragma once

#include "cpu/cpu.h"

typedef struct {
    uint64_t address;
    uint8_t *host;
    uint8_t before, after;
} JournalEntry;

typedef struct Journal {
    JournalEntry *entries; /* one for each byte, oldest first */
    size_t count, capacity;
    bool overflowed;
} Journal;

/* Called before a store, with the bytes that it will cover. Reading them may fault, as the store would. */
void journal_note(Journal *journal, uint64_t address, const uint8_t *bytes, size_t size);
/* Fills in what each byte holds now. */
void journal_close(Journal *journal, Memory *memory);
void journal_undo(const Journal *journal, Memory *memory);
