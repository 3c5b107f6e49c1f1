/* What happens to a guest outside the machine, as a list of changes to its memory and registers. */
#pragma once

#include "debugger/linux/space.h"
#include "debugger/target.h"

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} Buffer;

/* Gathers one list at a time. */
typedef struct {
    Space *space;
    Buffer list;
    Buffer notes; /* what the Memory has told of */
    bool is_listening;
    void *state; /* the processor's, at the beginning */

    /* Volatile memory changes with no word of it, so it is compared with this around each turn. */
    Copies *seen;
    bool has_volatile;
    uint64_t next_comparison; /* in nanoseconds: where there is much to compare, it is not done every time */
} Recorder;

bool recorder_open(Recorder *recorder, Space *space, const Guest *guest);
void recorder_close(Recorder *recorder);

/* Between these two, any thread but the caller may change the memory and the processor. The second says whether it did.
 * The list grows until the caller empties it. */
void recorder_begin(Recorder *recorder, Cpu *cpu);
bool recorder_end(Recorder *recorder, Cpu *cpu);
/* Adds the stores that someone else has made to private memory, as a child of vfork does. */
void recorder_add_stores(Recorder *recorder);

void changes_apply(Space *space, Cpu *cpu, const uint8_t *list, size_t size);
/* Tells Target.on_access of the writes. */
void changes_report(const Target *target, const uint8_t *list, size_t size);
/* Whether some change to the map passes a test, which gets its range and new mappings. */
typedef bool MapTest(void *context, uint64_t start, uint64_t end, const Mapping *mappings, size_t count);
bool changes_any_map(const uint8_t *list, size_t size, MapTest *test, void *context);
