#include "jit/sites.h"

#include <string.h>

#include "cpu/interp/steps.h"

/* A value's first word has its source in the low bits and, for a slot, its size and place above them. A constant
 * follows, and for a sum then its register. */
enum {
    SOURCE = 0x3f,
    SMALL_CONSTANT = HOST_REGISTERS,
    LARGE_CONSTANT,
    NOTHING,
    SUM,
    NARROW_SUM,
    SIZE_SHIFT = 6,
    BANKED = 1 << 8,
    SLOT_SHIFT = 9
};

static void add_value(SiteTable *table, Place place, uint32_t target)
{
    uint32_t *words = &table->words[table->word_count];
    unsigned source = place.kind == IN_REGISTER  ? place.index
                      : place.kind == IN_NOTHING ? NOTHING
                      : place.kind == IN_SUM     ? (place.type == IR_I32 ? NARROW_SUM : SUM)
                      : place.constant >> 32     ? LARGE_CONSTANT
                                                 : SMALL_CONSTANT;

    *words++ = target | source;
    if (place.kind == IN_CONSTANT || place.kind == IN_SUM)
        *words++ = (uint32_t)place.constant;
    if (place.kind == IN_SUM)
        *words++ = place.index;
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
                  info->slot << SLOT_SHIFT | (info->slot & IR_BANKED ? BANKED : 0) |
                      (unsigned)__builtin_ctz(ir_type_size(info->type) / 4) << SIZE_SHIFT);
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

static inline void read_value(const uint32_t **words, Cpu *cpu, void *to, size_t size)
{
    unsigned source = *(*words)++ & SOURCE;
    uint64_t constant = source >= SMALL_CONSTANT && source != NOTHING ? *(*words)++ : 0;

    if (source >= SUM)
        constant = *(const uint64_t *)host_register(cpu, *(*words)++) + (uint64_t)(int32_t)constant;
    if (source == NARROW_SUM)
        constant = (uint32_t)constant;
    if (source == LARGE_CONSTANT)
        constant |= (uint64_t) * (*words)++ << 32;
    if (size == sizeof constant)
        *(uint64_t *)to = source < HOST_REGISTERS ? *(const uint64_t *)host_register(cpu, source) : constant;
    else
        memcpy(to, host_register(cpu, source), size);
}

static void restore_baseline(const Block *block, const JitSite *site, Cpu *cpu)
{
    for (unsigned i = 0; i < count_pinned(cpu->guest); i++) {
        IrSlot slot = cpu->guest->busiest_slots[i];

        memcpy(slot & IR_BANKED ? (void *)&cpu_bank(cpu)[slot - IR_BANKED] : (char *)cpu + slot,
               host_register(cpu, (unsigned)host_pinned[i]), sizeof(uint64_t));
    }
    if (site->kind == SITE_POLL)
        cpu->at = block->at;
    else
        interp_stop_at(cpu, block, &block->steps->steps[site->step]);
}

static void restore_from_words(const JitRegion *region, const JitSite *site, Cpu *cpu)
{
    const uint32_t *words = &region->site_words[site->first_word];
    Trap trap = {site->trap, 0};

    read_value(&words, cpu, &cpu->at.pc, sizeof cpu->at.pc);
    read_value(&words, cpu, &cpu->at.pending, sizeof cpu->at.pending);
    read_value(&words, cpu, &trap.value, sizeof trap.value);
    cpu->at.mode = site->mode;
    if (site->kind == SITE_TRAP)
        cpu->trap = trap;
    for (unsigned i = 0; i < site->slot_count; i++) {
        uint32_t word = *words;
        void *slot = word & BANKED ? (void *)&cpu_bank(cpu)[word >> SLOT_SHIFT] : (char *)cpu + (word >> SLOT_SHIFT);

        read_value(&words, cpu, slot, 4U << (word >> SIZE_SHIFT & 3));
    }
}

void site_restore(const JitRegion *region, const JitSite *site, Cpu *cpu)
{
    if (region->style == JIT_BASELINE)
        restore_baseline(region->block, site, cpu);
    else
        restore_from_words(region, site, cpu);
    cpu->executed += (uint64_t)(int64_t)site->debt;
}
