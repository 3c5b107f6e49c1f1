#include "cpu/check/unset.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cpu/check/flow.h"
#include "cpu/check/probe.h"

enum { MOST_INPUTS = 128, PIECE = sizeof(IrWide) /* a Doubt covers this much of a register */ };

typedef struct {
    unsigned index;
    RegisterPlace place;
} Input;

struct Unset {
    Cpu *cpu;
    const GuestRules *rules;
    uint64_t reach; /* how many more instructions to follow */
    uint32_t era;
    unsigned input_count;
    Input inputs[MOST_INPUTS]; /* the registers that can be unset, but for the flags */
    Shadow shadow;
    Flow flow;
};

static RegisterPlace place_of(const Unset *unset, unsigned index)
{
    return unset->rules->place(unset->cpu, index);
}

Unset *unset_create(Cpu *cpu)
{
    Unset *unset = calloc(1, sizeof *unset);

    if (!unset)
        return NULL;
    unset->cpu = cpu;
    unset->rules = cpu->guest->rules;
    unset->flow.cpu = cpu;
    unset->flow.shadow = &unset->shadow;
    for (unsigned index = 0; index < cpu->guest->register_count; index++) {
        RegisterPlace place = place_of(unset, index);

        if (place.size && place.slot == unset->rules->flags)
            unset->flow.flags_index = index;
        else if (place.size && place.slot != unset->rules->sp)
            unset->inputs[unset->input_count++] = (Input){index, place};
    }
    return unset;
}

void unset_destroy(Unset *unset)
{
    free(unset);
}

static void doubt_register(Unset *unset, unsigned index, IrSlot slot, unsigned size)
{
    Doubt all = {{.u64 = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}}, {.index = index}};

    for (unsigned at = 0; at < size; at += PIECE)
        shadow_put(&unset->shadow, slot + at, MIN(size - at, PIECE), &all);
}

/* Leaves the doubt as it must be once the flags' register has been written. */
static void doubt_flags(Unset *unset, uint64_t bits, Origin origin)
{
    shadow_put(&unset->shadow, unset->rules->flags, sizeof(FlagRecipe), &(Doubt){{.u64 = {0, bits}}, origin});
}

void unset_start(Unset *unset)
{
    Cpu *cpu = unset->cpu;
    unsigned flags_index = unset->flow.flags_index;
    uint64_t flags = 0;

    shadow_clear(&unset->shadow, cpu->guest);
    for (const Input *input = unset->inputs; input < &unset->inputs[unset->input_count]; input++)
        doubt_register(unset, input->index, input->place.slot, input->place.size);
    cpu->guest->read_register(cpu, flags_index, &flags);
    cpu->guest->write_register(cpu, flags_index, &flags);
    doubt_flags(unset, unset->rules->flag_bits, (Origin){.index = flags_index});
    unset->reach = UNSET_REACH;
    unset->era++;
}

void unset_stop(Unset *unset)
{
    unset->reach = 0;
}

bool unset_is_following(const Unset *unset)
{
    return unset->reach;
}

void unset_count(Unset *unset, uint64_t executed)
{
    unset->reach -= MIN(executed, unset->reach);
}

uint64_t unset_followed(const Unset *unset)
{
    return UNSET_REACH - unset->reach;
}

uint32_t unset_era(const Unset *unset)
{
    return unset->era;
}

bool unset_spares(Unset *unset, const Ir *ir)
{
    return flow_is_clear(&unset->flow, ir);
}

void unset_before(Unset *unset, const Ir *ir)
{
    flow_through(&unset->flow, ir);
}

/* The registers of a new window hold whatever was left there. */
static void slide(Unset *unset, int slots)
{
    if (!shadow_slide(&unset->shadow, unset->cpu->guest, slots))
        unset_stop(unset);
    for (const Input *input = unset->inputs; slots < 0 && input < &unset->inputs[unset->input_count]; input++)
        if (input->place.slot - IR_BANKED < (unsigned)-slots)
            doubt_register(unset, input->index, input->place.slot, input->place.size);
}

/* `use` completes the sentence, as in "the branch at 0x10004". */
static void report_unset(const Cpu *cpu, Origin origin, const char *use)
{
    const char *name = cpu->guest->rules->place(cpu, origin.index).name;

    if (origin.is_undefined)
        cpu_report(cpu, FINDING_UNSET_INPUT, origin.pc,
                   "this reads a flag that the manual leaves undefined, and %s depends on it; mask that flag out", use);
    else
        cpu_report(cpu, FINDING_UNSET_INPUT, origin.pc,
                   "this reads bits of %s that were never set, and %s depends on them; set %s first", name, use, name);
}

void unset_after(Unset *unset, uint64_t executed)
{
    const Flow *flow = &unset->flow;
    Shadow *shadow = &unset->shadow;
    char use[64];

    if (flow->decision && unset->reach) {
        snprintf(use, sizeof use, "%s at 0x%" PRIx64, flow->decision, flow->pc);
        report_unset(unset->cpu, flow->decider, use);
    }
    if (!executed || !unset->reach)
        return;
    unset_count(unset, flow->loses_track ? UNSET_REACH : executed);
    for (const FlowEffect *effect = flow->effects;
         effect < &flow->effects[flow->effect_count] && effect->instruction <= executed; effect++) {
        const Doubt *doubt = effect->value ? &flow->values[effect->value].doubt : NULL;

        unset->era += doubt || effect->code == IR_SLIDE;
        if (effect->code == IR_PUT)
            shadow_put(shadow, (IrSlot)effect->place, effect->size, doubt);
        else if (effect->code == IR_STORE)
            shadow_store(shadow, effect->place, effect->size, doubt);
        else
            slide(unset, (int)effect->place);
    }
    for (unsigned i = 0; flow->uses_extended_unit && i < 8; i++)
        shadow_put(shadow, (IrSlot)(unset->cpu->guest->extended_unit + i * sizeof(Extended)), sizeof(Extended), NULL);
}

/* The doubt of the piece from byte `at` of a register, as its user sees it. */
static Doubt doubt_of(Unset *unset, unsigned index, unsigned at)
{
    RegisterPlace place = place_of(unset, index);
    Doubt doubt = {0};
    FlagRecipe recipe;

    if (!unset->reach || !place.size)
        return doubt;
    if (index != unset->flow.flags_index) {
        shadow_get(&unset->shadow, place.slot + at, MIN(place.size - at, PIECE), &doubt);
    } else if (shadow_get(&unset->shadow, place.slot, sizeof recipe, &doubt)) {
        memcpy(&recipe, &doubt.bits, sizeof recipe);
        doubt.bits = (IrWide){.u64 = {probe_flags(unset->cpu, place.slot, index, &recipe)}};
    }
    return doubt;
}

static unsigned size_of(const Unset *unset, unsigned index)
{
    const Guest *guest = unset->cpu->guest;

    return index < guest->register_count ? guest->registers[index].bits / 8 : place_of(unset, index).size;
}

void unset_set_register(Unset *unset, unsigned index, const uint8_t *mask)
{
    RegisterPlace place = place_of(unset, index);
    unsigned size = size_of(unset, index);

    for (unsigned at = 0; at < place.size; at += PIECE) {
        Doubt doubt = doubt_of(unset, index, at);

        /* A slot may have more bits than its register, and a write gives them a value too. */
        for (unsigned i = 0; i < PIECE; i++)
            doubt.bits.u8[i] &= at + i < size ? (uint8_t)~mask[at + i] : 0;
        if (index == unset->flow.flags_index)
            doubt_flags(unset, doubt.bits.u64[0], doubt.origin);
        else
            shadow_put(&unset->shadow, place.slot + at, MIN(place.size - at, PIECE), &doubt);
    }
}

static void set_whole(Unset *unset, unsigned index)
{
    shadow_put(&unset->shadow, place_of(unset, index).slot, place_of(unset, index).size, NULL);
}

/* The values are aligned and are no addresses, but for a frame pointer, which points a little above the stack. */
void unset_prepare_call(Unset *unset, size_t argument_count)
{
    enum { CALLER_FRAME = 1024 };
    const GuestRules *rules = unset->rules;
    Cpu *cpu = unset->cpu;

    for (size_t i = 0; i < argument_count && rules->arguments[i]; i++)
        set_whole(unset, rules->arguments[i]);
    if (rules->link_register)
        set_whole(unset, rules->link_register);
    for (const uint8_t *index = rules->preserved; *index; index++) {
        uint64_t value = *index == rules->frame_pointer ? *(uint64_t *)slot_address(cpu, rules->sp) + CALLER_FRAME
                                                        : (0x5eed5eed5eed0000 + 0x100ULL * *index) & rules->kept_bits;

        if (doubt_of(unset, *index, 0).bits.u8[0] == UINT8_MAX)
            cpu->guest->write_register(cpu, *index, &value);
    }
}

void unset_set_memory(Unset *unset, uint64_t address, uint64_t size)
{
    if (size > sizeof unset->shadow.lines)
        shadow_clear_memory(&unset->shadow);
    else
        shadow_store(&unset->shadow, address, size, NULL);
}

void unset_find_doubt(Unset *unset, unsigned index, uint8_t *mask)
{
    for (unsigned at = 0, size = size_of(unset, index); at < size; at += PIECE) {
        Doubt doubt = doubt_of(unset, index, at);

        if (index == unset->flow.flags_index && unset->rules->undefined_flags)
            doubt.bits.u64[0] |= *(const uint64_t *)slot_address(unset->cpu, unset->rules->undefined_flags);
        for (unsigned i = 0; i < MIN(size - at, PIECE); i++)
            mask[at + i] |= doubt.bits.u8[i];
    }
}

static void report_result(const Unset *unset, Origin origin, const char *name)
{
    char use[64];

    snprintf(use, sizeof use, "the result in %s", name);
    report_unset(unset->cpu, origin, use);
}

/* What no instruction has touched is nobody's result, and nor are flags that have only been carried along. */
static bool is_blameless(const Unset *unset, unsigned index, Origin origin)
{
    return origin.history == UNTOUCHED || (index == unset->flow.flags_index && origin.index == index);
}

void unset_check_register(Unset *unset, unsigned index, const uint8_t *mask, const char *name)
{
    for (unsigned at = 0, size = size_of(unset, index); at < size; at += PIECE) {
        Doubt doubt = doubt_of(unset, index, at);
        bool is_doubted = false;

        for (unsigned i = 0; i < MIN(size - at, PIECE); i++)
            is_doubted |= (doubt.bits.u8[i] & mask[at + i]) != 0;
        if (is_doubted && !is_blameless(unset, index, doubt.origin)) {
            report_result(unset, doubt.origin, name);
            return;
        }
    }
}

void unset_check_memory(Unset *unset, uint64_t address, uint64_t size)
{
    char name[32];
    Doubt doubt;

    for (uint64_t i = 0; i < size && unset->reach && unset->shadow.has_lines; i++) {
        if (shadow_load(&unset->shadow, address + i, 1, &doubt)) {
            snprintf(name, sizeof name, "memory at 0x%" PRIx64, address + i);
            report_result(unset, doubt.origin, name);
            return;
        }
    }
}

/* Code that works on the low part of a register may compute what it likes above that. */
static void check_likely_result(Unset *unset, unsigned index, bool may_be_copy)
{
    Doubt doubt = doubt_of(unset, index, 0);
    bool is_copy = doubt.origin.history == COPIED && doubt.origin.index != index;

    if (doubt.bits.u8[0] && (doubt.origin.history == COMPUTED || (may_be_copy && is_copy)) &&
        !is_blameless(unset, index, doubt.origin))
        report_result(unset, doubt.origin, place_of(unset, index).name);
}

void unset_check_likely_results(Unset *unset, bool has_returned)
{
    if (has_returned) {
        check_likely_result(unset, unset->rules->integer_result, true);
        check_likely_result(unset, unset->rules->float_result, true);
        return;
    }
    for (unsigned i = 0; i < unset->input_count; i++)
        check_likely_result(unset, unset->inputs[i].index, false);
    check_likely_result(unset, unset->flow.flags_index, true);
}
