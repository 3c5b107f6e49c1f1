#include "debugger/linux/changes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "machine/clock.h"

typedef enum {
    CHANGE_REGISTERS, /* the range is of cpu_state */
    CHANGE_WRITE,
    CHANGE_CONTENTS, /* a write that watchpoints do not see; with no bytes, of zeros */
    CHANGE_MAP,      /* the bytes are the range's mappings */
    CHANGE_RENEWAL,  /* the same, and they are all new */
} ChangeKind;

/* Its bytes follow, padded to whole words. A write stays within one page. */
typedef struct {
    uint64_t start, end;
    uint32_t size;
    ChangeKind kind;
} Change;

typedef struct {
    uint64_t start, end;
    MemoryChange kind;
} Note;

enum { WORD = sizeof(uint64_t) };

static void append(Recorder *recorder, Buffer *buffer, const void *bytes, size_t size)
{
    size_t end = buffer->size + roundup(size, WORD);

    if (end > buffer->capacity) {
        uint8_t *grown = realloc(buffer->bytes, 2 * end);

        recorder->space->has_failed |= !grown;
        if (!grown)
            return;
        *buffer = (Buffer){grown, buffer->size, 2 * end};
    }
    if (size)
        memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size = end;
}

static void add(Recorder *recorder, ChangeKind kind, uint64_t start, const void *bytes, size_t size)
{
    append(recorder, &recorder->list, &(Change){start, start + size, size, kind}, sizeof(Change));
    append(recorder, &recorder->list, bytes, size);
}

static void on_change(void *context, MemoryChange kind, uint64_t start, uint64_t end)
{
    Recorder *recorder = context;
    Buffer *notes = &recorder->notes;

    if (!recorder->is_listening)
        return;

    Note *last = notes->size ? (Note *)(notes->bytes + notes->size) - 1 : NULL;

    if (last && last->kind == kind && start <= last->end && last->start <= end)
        *last = (Note){MIN(start, last->start), MAX(end, last->end), kind};
    else if (!last || last->kind != MEMORY_RENEWED || start < last->start || end > last->end || kind == MEMORY_WRITTEN)
        append(recorder, notes, &(Note){start, end, kind}, sizeof(Note));
}

bool recorder_open(Recorder *recorder, Space *space, const Guest *guest)
{
    *recorder = (Recorder){.space = space, .has_volatile = true, .state = malloc(cpu_state_size(guest))};
    memory_observe(space->memory, on_change, recorder);
    return recorder->state;
}

void recorder_close(Recorder *recorder)
{
    memory_observe(recorder->space->memory, NULL, NULL);
    copies_drop(&recorder->space->pool, recorder->seen);
    free(recorder->list.bytes);
    free(recorder->notes.bytes);
    free(recorder->state);
}

/* Volatile memory */

typedef struct {
    Recorder *recorder;
    ChangeKind kind;
} Comparison;

static bool add_difference(void *context, uint64_t address, const uint8_t *bytes)
{
    const Comparison *comparison = context;
    Recorder *recorder = comparison->recorder;
    const uint8_t *known = copies_find(recorder->seen, address), *old = known ? known : zero_page;
    size_t first = 0, end = COPY_SIZE;

    if (!memcmp(old, bytes, COPY_SIZE))
        return false;
    while (first < end && old[first] == bytes[first])
        first++;
    while (first < end && old[end - 1] == bytes[end - 1])
        end--;
    copies_set(&recorder->space->pool, &recorder->seen, address, bytes);
    add(recorder, comparison->kind, address + first, bytes + first, end - first);
    return false;
}

static void compare_volatile(Recorder *recorder, ChangeKind kind)
{
    enum { ALWAYS_COMPARED = 1 << 20, REST = 8 };
    Space *space = recorder->space;
    uint64_t began = recorder->has_volatile ? host_nanoseconds() : 0, total = 0;

    if (!recorder->has_volatile || began < recorder->next_comparison)
        return;
    for (Mapping part = {0}; space_next_part(space, UINT64_MAX, &part);) {
        if (objects_is_volatile(&space->objects, &part)) {
            space_visit(space, &part, true, add_difference, &(Comparison){recorder, kind});
            total += part.end - part.start;
        }
    }
    recorder->has_volatile = total;
    if (total > ALWAYS_COMPARED && kind == CHANGE_WRITE)
        recorder->next_comparison = began + REST * (host_nanoseconds() - began);
}

/* Recording */

static void normalise(Cpu *cpu)
{
    if (cpu->guest->normalise)
        cpu->guest->normalise(cpu);
}

void recorder_begin(Recorder *recorder, Cpu *cpu)
{
    compare_volatile(recorder, CHANGE_CONTENTS);
    normalise(cpu);
    memcpy(recorder->state, cpu_state(cpu), cpu_state_size(cpu->guest));
    recorder->is_listening = true;
}

static void add_registers(Recorder *recorder, Cpu *cpu)
{
    enum { BLOCK = 256, PIECE = 32 };
    const uint8_t *old = recorder->state, *new = cpu_state(cpu);
    size_t size = cpu_state_size(cpu->guest);

    normalise(cpu);
    for (size_t at = 0; at < size; at += PIECE) {
        if (at % BLOCK == 0 && !memcmp(old + at, new + at, MIN(BLOCK, size - at)))
            at += BLOCK - PIECE;
        else if (memcmp(old + at, new + at, MIN(PIECE, size - at)) != 0)
            add(recorder, CHANGE_REGISTERS, at, new + at, MIN(PIECE, size - at));
    }
}

static bool add_page(void *context, uint64_t address, const uint8_t *bytes)
{
    Recorder *recorder = context;

    if (!memcmp(bytes, zero_page, COPY_SIZE))
        append(recorder, &recorder->list, &(Change){address, address + COPY_SIZE, 0, CHANGE_CONTENTS}, sizeof(Change));
    else
        add(recorder, CHANGE_CONTENTS, address, bytes, COPY_SIZE);
    return false;
}

static void add_map(Recorder *recorder, const Note *note)
{
    Space *space = recorder->space;
    Change change = {note->start, note->end, 0, note->kind == MEMORY_RENEWED ? CHANGE_RENEWAL : CHANGE_MAP};

    for (Mapping part = {.end = note->start}; space_next_part(space, note->end, &part);)
        change.size += sizeof part;
    append(recorder, &recorder->list, &change, sizeof change);
    for (Mapping part = {.end = note->start}; space_next_part(space, note->end, &part);)
        append(recorder, &recorder->list, &part, sizeof part);
    if (note->kind != MEMORY_RENEWED)
        return;
    space_forget_pages(space, note->start, note->end);
    copies_clear(&space->pool, &recorder->seen, note->start, note->end);
    for (Mapping part = {.end = note->start}; space_next_part(space, note->end, &part);) {
        space_visit(space, &part, true, add_page, recorder);
        recorder->has_volatile |= objects_is_volatile(&space->objects, &part);
    }
}

static void add_write(Recorder *recorder, const Note *note)
{
    uint8_t bytes[COPY_SIZE];

    for (uint64_t at = note->start, size; at < note->end; at += size) {
        size = MIN(note->end - at, COPY_SIZE - at % COPY_SIZE);
        if (memory_read(recorder->space->memory, at, bytes, size))
            add(recorder, CHANGE_WRITE, at, bytes, size);
    }
}

bool recorder_end(Recorder *recorder, Cpu *cpu)
{
    const Note *notes = (const Note *)recorder->notes.bytes;
    size_t count = recorder->notes.size / sizeof *notes, before = recorder->list.size;

    recorder->is_listening = false;
    recorder->notes.size = 0;
    for (size_t i = 0; i < count; i++)
        if (notes[i].kind != MEMORY_WRITTEN)
            add_map(recorder, &notes[i]);
    for (size_t i = 0; i < count; i++)
        if (notes[i].kind == MEMORY_WRITTEN)
            add_write(recorder, &notes[i]);
    add_registers(recorder, cpu);

    bool has_changed = recorder->list.size > before;

    compare_volatile(recorder, CHANGE_WRITE);
    return has_changed;
}

void recorder_add_stores(Recorder *recorder)
{
    for (Mapping part = {0}; space_next_part(recorder->space, UINT64_MAX, &part);)
        if (part.access & MEMORY_WRITE)
            space_visit(recorder->space, &part, false, add_page, recorder);
}

/* Replaying */

static const Change *next_change(const uint8_t *list, size_t size, size_t *offset)
{
    if (*offset >= size)
        return NULL;

    const Change *change = (const Change *)(list + *offset);

    *offset += sizeof *change + roundup(change->size, WORD);
    return change;
}

void changes_apply(Space *space, Cpu *cpu, const uint8_t *list, size_t size)
{
    size_t offset = 0;

    normalise(cpu);
    for (const Change *change; (change = next_change(list, size, &offset));) {
        const void *bytes = change + 1;

        if (change->kind == CHANGE_RENEWAL)
            space_set_map(space, change->start, change->end, NULL, 0);
        if (change->kind == CHANGE_REGISTERS)
            memcpy((char *)cpu_state(cpu) + change->start, bytes, change->size);
        else if (change->kind >= CHANGE_MAP)
            space_set_map(space, change->start, change->end, bytes, change->size / sizeof(Mapping));
        else
            space_settle(space, change->start, change->size ? bytes : zero_page, change->end - change->start);
    }
}

void changes_report(const Target *target, const uint8_t *list, size_t size)
{
    size_t offset = 0;

    for (const Change *change; target->on_access && (change = next_change(list, size, &offset));)
        if (change->kind == CHANGE_WRITE)
            target->on_access(target->debugger, change->start, change->size, MEMORY_WRITE);
}

bool changes_any_map(const uint8_t *list, size_t size, MapTest *test, void *context)
{
    size_t offset = 0;

    for (const Change *change; (change = next_change(list, size, &offset));)
        if (change->kind >= CHANGE_MAP &&
            test(context, change->start, change->end, (const Mapping *)(change + 1), change->size / sizeof(Mapping)))
            return true;
    return false;
}
