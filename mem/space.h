/* The inside of a Memory, for the files of this folder. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "mem/ranges.h"

typedef struct {
    uint64_t start, end;
} CodeChange;

/* A host page of zeros that stands in for a page past the end of a shared file. */
typedef struct {
    uint64_t address;
    void *original;
} Pad;

enum { CODE_CHANGES = 8, PADS = 64, MAX_BREAKS = 8 };

struct Memory {
    MemoryLayout layout;
    uint64_t end; /* of the last page that can be mapped */
    size_t host_page_size;
    void *reservation;
    size_t reservation_size;
    bool expects_faults;
    MemoryCodeListener *listener;
    void *context;
    MemoryCodeListener *write_listener;
    void *write_context;
    MemoryObserver *observer;
    void *observer_context;

    /* A recursive mutex would not do: a forked child could not unlock it. */
    pthread_mutex_t mutex;
    _Atomic(pthread_t) owner;
    unsigned depth;

    Ranges ranges;
    void *names, *files; /* search trees */
    uint64_t shared_objects;
    atomic_bool has_shared;
    CodeChange changes[CODE_CHANGES]; /* what the listener has yet to hear */
    unsigned change_count;
    struct Seal *seals;
    _Atomic uint64_t sealable_bytes, sealable_end; /* none has ever lain above the second */
    atomic_bool has_stopped_sealing;
    Pad pads[PADS];
    atomic_uint pad_count;
    void *ballast;
    uint64_t mappings_made; /* while there was none */

    /* Of checked memory: see checked.h and image.c. */
    struct Tlb *tlbs;
    uint64_t images, baseline;
    uint64_t *dirty;
    size_t dirty_count, dirty_capacity;
    bool is_remapped;
};

static inline void *host_address(const Memory *memory, uint64_t address)
{
    return (void *)(memory->layout.base + address);
}

static inline void space_note_write(const Memory *memory, uint64_t start, uint64_t end)
{
    if (memory->write_listener)
        memory->write_listener(memory->write_context, start, end);
}

static inline void space_observe(const Memory *memory, MemoryChange change, uint64_t start, uint64_t end)
{
    if (memory->observer)
        memory->observer(memory->observer_context, change, start, end);
}

/* Keep the map, and what follows from it. They need the lock, and a change needs ranges_prepare. */
bool space_introduce(Memory *memory, Mapping *mapping);
void space_record(Memory *memory, const Mapping *mapping);
void space_forget(Memory *memory, uint64_t start, uint64_t end);
void space_note_change(Memory *memory, uint64_t start, uint64_t end);

/* ballast.c. These need the lock. The first comes before each new mapping, and fails if there is no room for both. The
 * second says whether there was any to drop. */
bool ballast_take(Memory *memory);
bool ballast_drop(Memory *memory);

/* seals.c. All but the last need the lock. */
bool is_sealable(const Mapping *mapping);
bool is_sealed(const Memory *memory, uint64_t address);
void forget_seals(Memory *memory, uint64_t start, uint64_t end);
void unseal_for_good(Memory *memory, uint64_t start, uint64_t end);
