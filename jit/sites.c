#include "jit/sites.h"

#include <string.h>

/* A value's first word has its source in the low byte and, for a slot, the slot above that. A constant follows. */
enum { SOURCE = 0x3f, SMALL_CONSTANT = HOST_REGISTERS, LARGE_CONSTANT, NOTHING, HALF = 0x40, BANKED = 0x80 };

static void add_value(SiteTable *table, Place place, uint32_t target)
{
    uint32_t *words = &table->words[table->word_count];
    unsigned source = place.kind == IN_REGISTER  ? place.index
                      : place.kind == IN_NOTHING ? NOTHING
                      : place.constant >> 32     ? LARGE_CONSTANT
                                                 : SMALL_CONSTANT;

    *words++ = target | source;
    if (place.kind == IN_CONSTANT)
        *words++ = (uint32_t)place.constant;
    if (source == LARGE_CONSTANT)
        *words++ = (uint32_t)(place.constant >> 32);
    table->word_count = (unsigned)(words - table->words);
}

JitSite site_describe(SiteTable *table, const Allocator *a, SiteKind kind, Standpoint standpoint)
{
    JitSite site = {.kind = kind,
                    .debt = (int16_t)standpoint.debt,
                    .mode = standpoint.mode | (standpoint.pending.kind != IN_NOTHING ? MODE_PENDING : 0),
                    .first_word = table->word_count};
    unsigned slot;

    table->overflowed |= table->word_count > MAX_SITE_WORDS - 3 * (MAX_SLOTS + 3);
    if (a->is_rehearsal || table->overflowed)
        return site;
    add_value(table, standpoint.pc, 0);
    add_value(table, standpoint.pending, 0);
    add_value(table, standpoint.trap_value, 0);
    FOR_EACH_SLOT (slot, a->now.dirty) {
        const SlotInfo *info = &a->program->slots[slot];

        add_value(table, alloc_binding(a, slot),
                  info->slot << 8 | (info->slot & IR_BANKED ? BANKED : 0) | (info->type == IR_F32 ? HALF : 0));
        site.slot_count++;
    }
    return site;
}

void site_add(SiteTable *table, JitSite site, size_t offset)
{
    site.offset = (uint32_t)offset;
    table->overflowed |= table->site_count == MAX_SITES;
    if (!table->overflowed)
        table->sites[table->site_count++] = site;
}

const JitSite *site_find(const JitRegion *region, size_t offset)
{
    unsigned low = 0, high = region->site_count;

    while (high - low > 1) {
        unsigned middle = (low + high) / 2;

        if (region->sites[middle].offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return &region->sites[low];
}

static uint64_t read_value(const uint32_t **words, const uint64_t *registers)
{
    unsigned source = *(*words)++ & SOURCE;

    if (source < HOST_REGISTERS || source == NOTHING)
        return source == NOTHING ? 0 : registers[source];

    uint64_t value = *(*words)++;
    return source == LARGE_CONSTANT ? value | (uint64_t) * (*words)++ << 32 : value;
}

void site_restore(const JitRegion *region, const JitSite *site, Cpu *cpu, const uint64_t *registers)
{
    const uint32_t *words = &region->site_words[site->first_word];

    cpu->at.pc = read_value(&words, registers);
    cpu->at.pending = read_value(&words, registers);
    cpu->at.mode = site->mode;

    uint64_t trap_value = read_value(&words, registers);
    if (site->kind == SITE_TRAP)
        cpu->trap = (Trap){site->detail, trap_value};
    for (unsigned i = 0; i < site->slot_count; i++) {
        uint32_t word = *words;
        uint64_t value = read_value(&words, registers);
        void *slot = word & BANKED ? (void *)&cpu_bank(cpu)[word >> 8] : (char *)cpu + (word >> 8);

        if (word & HALF)
            *(uint32_t *)slot = (uint32_t)value;
        else
            *(uint64_t *)slot = value;
    }
}
