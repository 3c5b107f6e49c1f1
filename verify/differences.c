#include "verify/differences.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void differences_free(Differences *differences)
{
    for (size_t i = 0; i < differences->memory_count; i++)
        free(differences->memory[i].from);
    free(differences->memory);
    free(differences->registers);
    *differences = (Differences){0};
}

void differences_add_memory(Differences *differences, uint64_t address, size_t size, const uint8_t *from,
                            const uint8_t *to)
{
    uint8_t *both = surely(malloc(2 * size));

    *APPEND(differences->memory, differences->memory_count) = (MemoryPair){
        .address = address, .size = size, .from = memcpy(both, from, size), .to = memcpy(both + size, to, size)};
}

static void compare_piece(TcMachine *from, TcMachine *to, uint64_t address, size_t size, Differences *differences)
{
    enum { WORD = 4 };
    uint8_t a[TC_PAGE_SIZE], b[TC_PAGE_SIZE];

    if (tc_read(from, address, a, size) != TC_OK || tc_read(to, address, b, size) != TC_OK || !memcmp(a, b, size))
        return;
    for (size_t start = 0, at = 0, step; start < size; at += step) {
        step = WORD - (address + at) % WORD;
        step = MIN(step, size - at);
        if (memcmp(a + at, b + at, step) != 0)
            continue;
        if (at > start)
            differences_add_memory(differences, address + start, at - start, a + start, b + start);
        start = at + step;
    }
}

void differences_find_memory(TcMachine *from, TcMachine *to, uint64_t first, uint64_t last, Differences *differences)
{
    TcMapping mapping;

    for (uint64_t address = first; tc_find_mapping(to, address, &mapping); address++) {
        uint64_t start = MAX(address, mapping.address);

        if (start > last)
            return;
        address = (start | (TC_PAGE_SIZE - 1)) < last ? start | (TC_PAGE_SIZE - 1) : last;
        compare_piece(from, to, start, address - start + 1, differences);
        if (address == last)
            return;
    }
}

static uint8_t flag_in(TcMachine *scratch, int whole, const uint8_t *value, int flag)
{
    uint8_t bit = 0;

    tc_write_register(scratch, whole, value);
    tc_read_register(scratch, flag, &bit);
    return bit;
}

void differences_name_flags(TcMachine *scratch, RegisterPair *pair)
{
    const TcArch *arch = tc_machine_arch(scratch);

    for (int i = 0; pair->r.kind == TC_REGISTER_STATUS && pair->r.bits > 1 && i < tc_register_count(arch); i++) {
        TcRegister flag = tc_register(arch, i);
        size_t length = strlen(pair->flags);

        if (flag.bits != 1 || flag.whole != (pair->r.is_view ? pair->r.whole : pair->number))
            continue;

        uint8_t to = flag_in(scratch, pair->number, pair->to, i);

        if (flag_in(scratch, pair->number, pair->from.bytes, i) != to)
            snprintf(pair->flags + length, FLAGS_TEXT_SIZE - length, "%s%s=%u", length ? " " : "", flag.name, to);
    }
}

bool differences_read_pair(TcMachine *from, TcMachine *to, int number, RegisterPair *pair)
{
    TcRegister r = tc_register(tc_machine_arch(to), number);
    bool from_empty = tc_is_empty(from, number), to_empty = tc_is_empty(to, number);
    uint8_t a[TC_REGISTER_SIZE], b[TC_REGISTER_SIZE];

    if (from_empty && to_empty)
        return false;
    tc_read_register(from, number, a);
    tc_read_register(to, number, b);
    if (from_empty == to_empty && memcmp(a, b, register_size(&r)) == 0)
        return false;
    *pair = (RegisterPair){
        number, r, {value_natural_lane(&r), r.bits, 0, {0}}, .from_empty = from_empty, .to_empty = to_empty};
    memcpy(pair->from.bytes, a, register_size(&r));
    memcpy(pair->to, b, register_size(&r));
    return true;
}

void differences_narrow(const TcArch *arch, RegisterPair *pair)
{
    for (int i = 0; pair->r.kind == TC_REGISTER_VECTOR && !pair->r.is_view && i < tc_register_count(arch); i++) {
        TcRegister view = tc_register(arch, i);
        size_t size = register_size(&view);

        if (view.is_view && view.whole == pair->number && view.span == 1 &&
            memcmp(pair->from.bytes + size, pair->to + size, register_size(&pair->r) - size) == 0) {
            pair->number = i;
            pair->r = view;
            pair->from.bits = view.bits;
        }
    }
}

/* Shows a change through a view, such as xmm0 or d0, if that tells all of it. `before` then no longer has it. */
static void add_view(TcMachine *before, TcMachine *after, int number, Differences *changes)
{
    TcRegister view = tc_register(tc_machine_arch(after), number);
    RegisterPair pair, rest;

    if (!view.is_view || (view.kind != TC_REGISTER_FLOAT && view.kind != TC_REGISTER_VECTOR) ||
        !differences_read_pair(before, after, number, &pair))
        return;
    if (view.whole >= 0)
        tc_write_register(before, number, pair.to);
    for (unsigned i = 0; view.whole >= 0 && i < view.span; i++) {
        if (differences_read_pair(before, after, view.whole + (int)i, &rest)) {
            tc_write_register(before, number, pair.from.bytes);
            return;
        }
    }
    *APPEND(changes->registers, changes->register_count) = pair;
}

/* Lanes are shown in the type that the case uses: for that register if it names it, or else for any of its kind. */
static void choose_lanes(const Case *c, RegisterPair *pair)
{
    bool is_named = false;

    for (int side = 0; side < 2 && pair->r.kind == TC_REGISTER_VECTOR; side++) {
        const State *state = side ? &c->expected : &c->set;

        for (const Assignment *a = state->registers; a < state->registers + state->register_count; a++) {
            if (a->value.lane && tc_register(c->arch, a->number).kind == TC_REGISTER_VECTOR &&
                pair->r.bits % a->value.lane->bits == 0 && (a->number == pair->number || !is_named)) {
                pair->from.lane = a->value.lane;
                is_named |= a->number == pair->number;
            }
        }
    }
}

void differences_find_changes(TcMachine *before, TcMachine *after, const Case *c, Differences *changes)
{
    int count = tc_register_count(c->arch);
    RegisterPair pair;

    for (size_t i = 0; i < c->expected.register_count; i++)
        add_view(before, after, c->expected.registers[i].number, changes);
    for (size_t i = 0; i < c->set.register_count; i++)
        if (tc_register(c->arch, c->set.registers[i].number).whole >= 0)
            add_view(before, after, c->set.registers[i].number, changes);
    for (int i = 0; i < count; i++)
        if (tc_register(c->arch, i).kind == TC_REGISTER_VECTOR && tc_register(c->arch, i).whole >= 0)
            add_view(before, after, i, changes);
    for (int i = 0; i < count && !tc_register(c->arch, i).is_view; i++)
        if (differences_read_pair(before, after, i, &pair) && pair.r.kind != TC_REGISTER_PC)
            *APPEND(changes->registers, changes->register_count) = pair;
    for (size_t i = 0; i < changes->register_count; i++) {
        choose_lanes(c, &changes->registers[i]);
        differences_name_flags(before, &changes->registers[i]);
    }
    differences_find_memory(before, after, 0, UINT64_MAX, changes);
}
