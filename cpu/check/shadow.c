#include "cpu/check/shadow.h"

#include <assert.h>
#include <string.h>

/* A snippet is far more likely to open windows than to close those that it was given. */
enum { FIRST_BANK = SHADOW_BANK_WORDS - 128, LINE = sizeof((ShadowLine *)0)->bits };

static size_t offset_of(const Shadow *shadow, IrSlot slot)
{
    return slot & IR_BANKED ? SHADOW_BYTES + 8 * (size_t)(shadow->bank + slot - IR_BANKED) : slot - sizeof(Cpu);
}

void shadow_clear(Shadow *shadow, const Guest *guest)
{
    assert(guest->rules->slots_end - sizeof(Cpu) <= SHADOW_BYTES);
    memset(shadow->bits, 0, guest->rules->slots_end - sizeof(Cpu));
    shadow->bank = FIRST_BANK;
    if (guest->bank_slots)
        memset(&shadow->bits[offset_of(shadow, IR_BANKED)], 0, (size_t)8 * (SHADOW_BANK_WORDS - FIRST_BANK));
    shadow_clear_memory(shadow);
}

void shadow_clear_memory(Shadow *shadow)
{
    shadow->era++;
    shadow->has_lines = false;
}

static bool is_shadowed(IrSlot slot, unsigned size)
{
    return slot & IR_BANKED || slot - sizeof(Cpu) + size <= SHADOW_BYTES;
}

bool shadow_get(const Shadow *shadow, IrSlot slot, unsigned size, Doubt *doubt)
{
    size_t offset = offset_of(shadow, slot);
    bool is_found = false;

    doubt->bits = (IrWide){0};
    for (unsigned i = is_shadowed(slot, size) ? size / SHADOW_GRAIN : 0; i--;) {
        memcpy(&doubt->bits.u32[i], &shadow->bits[offset + (size_t)SHADOW_GRAIN * i], SHADOW_GRAIN);
        if (doubt->bits.u32[i]) {
            doubt->origin = shadow->origins[offset / SHADOW_GRAIN + i];
            is_found = true;
        }
    }
    return is_found;
}

void shadow_put(Shadow *shadow, IrSlot slot, unsigned size, const Doubt *doubt)
{
    size_t offset = offset_of(shadow, slot);

    if (!is_shadowed(slot, size))
        return;
    memcpy(&shadow->bits[offset], doubt ? &doubt->bits : &(IrWide){0}, size);
    for (unsigned i = 0; doubt && i < size / SHADOW_GRAIN; i++)
        shadow->origins[offset / SHADOW_GRAIN + i] = doubt->origin;
}

bool shadow_slide(Shadow *shadow, const Guest *guest, int slots)
{
    unsigned bank = shadow->bank + (unsigned)slots;

    if (bank > SHADOW_BANK_WORDS - guest->bank_slots)
        return false;
    shadow->bank = bank;
    if (slots < 0)
        memset(&shadow->bits[offset_of(shadow, IR_BANKED)], 0, 8 * (size_t)-slots);
    return true;
}

static ShadowLine *line_for(const Shadow *shadow, uint64_t address)
{
    return (ShadowLine *)&shadow->lines[address / LINE % SHADOW_LINES];
}

static bool holds(const Shadow *shadow, const ShadowLine *line, uint64_t address)
{
    return line->era == shadow->era && line->address == address - address % LINE;
}

bool shadow_load(const Shadow *shadow, uint64_t address, unsigned size, Doubt *doubt)
{
    bool is_found = false;

    doubt->bits = (IrWide){0};
    for (unsigned i = shadow->has_lines ? size : 0; i--;) {
        const ShadowLine *line = line_for(shadow, address + i);

        if (holds(shadow, line, address + i) && (doubt->bits.u8[i] = line->bits[(address + i) % LINE])) {
            doubt->origin = line->origin;
            is_found = true;
        }
    }
    return is_found;
}

void shadow_store(Shadow *shadow, uint64_t address, uint64_t size, const Doubt *doubt)
{
    shadow->has_lines |= doubt != NULL;
    for (uint64_t i = 0; i < size && shadow->has_lines; i++) {
        ShadowLine *line = line_for(shadow, address + i);
        uint8_t bits = doubt ? doubt->bits.u8[i] : 0;

        if (bits && !holds(shadow, line, address + i))
            *line = (ShadowLine){address + i - (address + i) % LINE, shadow->era, .origin = doubt->origin};
        if (holds(shadow, line, address + i))
            line->bits[(address + i) % LINE] = bits;
        if (bits)
            line->origin = doubt->origin;
    }
}
