#include "debugger/targets/solo.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { PAGE_SIZE = 4096 };

typedef struct Area {
    uint8_t *bytes;
    size_t size;
    bool is_mapped; /* in the guest's memory, at this address */
    uint64_t address;
} Area;

typedef struct {
    size_t holders;
    uint8_t bytes[PAGE_SIZE];
} Page;

struct Checkpoint {
    size_t holders;
    uint64_t now;
    Page *pages[]; /* of each area in turn; NULL for zeros */
};

static const uint8_t *bytes_of(const Page *page)
{
    static const uint8_t zeros[PAGE_SIZE];

    return page ? page->bytes : zeros;
}

static bool add_area(Solo *solo, Area area)
{
    Area *grown = reallocarray(solo->areas, solo->area_count + 1, sizeof *grown);

    if (!grown)
        return false;
    solo->areas = grown;
    solo->areas[solo->area_count++] = area;
    solo->page_count += howmany(area.size, PAGE_SIZE);
    return true;
}

bool solo_open(Solo *solo, Machine *machine, Cpu *cpu, void *own, size_t own_size)
{
    Mapping mapping = {0};

    solo->cpu = cpu;
    solo->target.guest = cpu->guest;
    solo->target.machine = machine;
    solo->target.now = cpu->executed;
    cpu->instrument = &solo->target.instrument;
    machine_forget_code(machine, 0, UINT64_MAX);

    bool is_open = add_area(solo, (Area){cpu_state(cpu), .size = cpu_state_size(cpu->guest)}) &&
                   add_area(solo, (Area){own, .size = own_size});
    while (is_open && mapping.end != UINT64_MAX && memory_find(cpu->memory, mapping.end, &mapping)) {
        size_t size = roundup(mapping.end - mapping.start, PAGE_SIZE);
        void *bytes;

        is_open = memory_pointer(cpu->memory, mapping.start, size, MEMORY_READ, &bytes) &&
                  add_area(solo, (Area){bytes, size, true, mapping.start});
    }
    return is_open;
}

static size_t checkpoint_size(const Solo *solo)
{
    return sizeof(Checkpoint) + solo->page_count * sizeof(Page *);
}

void solo_drop(Target *target, Checkpoint *checkpoint)
{
    Solo *solo = (Solo *)target;

    if (!checkpoint || --checkpoint->holders)
        return;
    for (size_t i = 0; i < solo->page_count; i++) {
        if (checkpoint->pages[i] && !--checkpoint->pages[i]->holders) {
            free(checkpoint->pages[i]);
            solo->size -= sizeof(Page);
        }
    }
    solo->size -= checkpoint_size(solo);
    free(checkpoint);
}

void solo_close(Solo *solo)
{
    solo_drop(&solo->target, solo->last);
    free(solo->areas);
}

static void make_last(Solo *solo, Checkpoint *checkpoint)
{
    checkpoint->holders++;
    solo_drop(&solo->target, solo->last);
    solo->last = checkpoint;
}

static bool save_page(Solo *solo, const uint8_t *bytes, size_t size, Page *likely, Page **saved)
{
    if (memcmp(bytes, bytes_of(likely), size) != 0) {
        if (!(likely = malloc(sizeof *likely)))
            return false;
        likely->holders = 0;
        memcpy(likely->bytes, bytes, size);
        solo->size += sizeof *likely;
    }
    if (likely)
        likely->holders++;
    *saved = likely;
    return true;
}

Checkpoint *solo_save(Target *target)
{
    Solo *solo = (Solo *)target;
    Checkpoint *checkpoint = calloc(1, checkpoint_size(solo));
    size_t i = 0;

    if (!checkpoint)
        return NULL;
    *checkpoint = (Checkpoint){1, target->now};
    solo->size += checkpoint_size(solo);
    for (const Area *area = solo->areas; area < solo->areas + solo->area_count; area++) {
        for (size_t at = 0; at < area->size; at += PAGE_SIZE, i++) {
            if (!save_page(solo, area->bytes + at, MIN(PAGE_SIZE, area->size - at),
                           solo->last ? solo->last->pages[i] : NULL, &checkpoint->pages[i])) {
                solo_drop(target, checkpoint);
                return NULL;
            }
        }
    }
    make_last(solo, checkpoint);
    return checkpoint;
}

bool solo_restore(Target *target, const Checkpoint *checkpoint)
{
    Solo *solo = (Solo *)target;
    Page *const *page = checkpoint->pages;

    for (const Area *area = solo->areas; area < solo->areas + solo->area_count; area++) {
        for (size_t at = 0; at < area->size; at += PAGE_SIZE, page++) {
            if (!area->is_mapped)
                memcpy(area->bytes + at, bytes_of(*page), MIN(PAGE_SIZE, area->size - at));
            else if (memcmp(area->bytes + at, bytes_of(*page), PAGE_SIZE) != 0)
                solo_write(target, area->address + at, bytes_of(*page), PAGE_SIZE);
        }
    }
    target->now = solo->cpu->executed = checkpoint->now;
    solo->cpu->heard = 0;
    make_last(solo, (Checkpoint *)checkpoint);
    return true;
}

size_t solo_history_size(Target *target)
{
    return ((Solo *)target)->size;
}

void solo_interrupt(Target *target)
{
    machine_interrupt(((Solo *)target)->cpu);
}

bool solo_thread_at(Target *target, size_t index, TargetThread *thread)
{
    *thread = (TargetThread){1, .cpu = ((Solo *)target)->cpu};
    return index == 0;
}

unsigned solo_running(Target *target)
{
    (void)target;
    return 1;
}

bool solo_read(Target *target, uint64_t address, void *bytes, size_t size)
{
    return memory_peek(((Solo *)target)->cpu->memory, address, bytes, size);
}

bool solo_write(Target *target, uint64_t address, const void *bytes, size_t size)
{
    return memory_poke(((Solo *)target)->cpu->memory, address, bytes, size);
}
