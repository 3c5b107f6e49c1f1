#include "cpu/registers.h"

#include <string.h>

enum { LONGEST_NAME = 31 };

const GuestView *guest_view(const Guest *guest, int number)
{
    unsigned index = (unsigned)number - guest->register_count;

    return index < guest->view_count ? &guest->views[index] : NULL;
}

const GuestRegister *guest_register(const Guest *guest, int number)
{
    const GuestView *view = guest_view(guest, number);

    return view ? &view->is : (unsigned)number < guest->register_count ? &guest->registers[number] : NULL;
}

static bool is_alias(const Guest *guest, const GuestView *view)
{
    return view && view->span == 1 && view->is.bits == guest->registers[view->first].bits;
}

static const char *without_sigil(const char *name)
{
    return name + (*name == '%' || *name == '$');
}

/* Brackets are left out, so that st(1) is st1. */
int guest_find_register(const Guest *guest, const char *name)
{
    char lower[LONGEST_NAME + 2] = "";
    size_t length = 0;

    for (name = without_sigil(name); *name && length <= LONGEST_NAME; name++)
        if (*name != '(' && *name != ')')
            lower[length++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
    for (int number = 0, count = length ? (int)(guest->register_count + guest->view_count) : 0; number < count;
         number++) {
        const char *own = guest_register(guest, number)->name;

        if (own[0] == lower[0] && own[1] == lower[1] && strcmp(own, lower) == 0)
            return is_alias(guest, guest_view(guest, number)) ? guest_view(guest, number)->first : number;
    }
    return -1;
}

Nearest guest_nearest_register(const Guest *guest, const char *name)
{
    Nearest nearest = nearest_to(without_sigil(name), strlen(without_sigil(name)));

    for (int number = 0; guest_register(guest, number); number++)
        nearest_offer(&nearest, guest_register(guest, number)->name);
    return nearest;
}

const GuestRegister *guest_narrowest(const Guest *guest, unsigned index, const uint8_t *a, const uint8_t *b)
{
    const GuestRegister *whole = &guest->registers[index];

    for (unsigned i = 0; whole->kind == REGISTER_VECTOR && i < guest->view_count; i++) {
        const GuestView *view = &guest->views[i];
        size_t size = guest_register_size(&view->is);

        if (view->first == index && view->span == 1 && !view->shift &&
            memcmp(a + size, b + size, guest_register_size(whole) - size) == 0)
            return &view->is;
    }
    return whole;
}

void copy_bits(uint8_t *to, unsigned to_bit, const uint8_t *from, unsigned from_bit, unsigned count)
{
    if ((to_bit | from_bit | count) % 8 == 0) {
        memcpy(to + to_bit / 8, from + from_bit / 8, count / 8);
        return;
    }
    for (; count--; to_bit++, from_bit++)
        to[to_bit / 8] =
            (uint8_t)((to[to_bit / 8] & ~(1U << to_bit % 8)) | (from[from_bit / 8] >> from_bit % 8 & 1U) << to_bit % 8);
}

/* Where one of a view's registers lies in the whole that they make. */
static size_t place_in_span(const Guest *guest, const GuestView *view, unsigned i)
{
    return (view->span - 1 - i) * guest_register_size(&guest->registers[view->first]);
}

static void read_span(const Cpu *cpu, const GuestView *view, uint8_t whole[GUEST_REGISTER_SIZE])
{
    memset(whole, 0, guest_register_size(&view->is));
    for (unsigned i = 0; i < view->span; i++)
        cpu->guest->read_register(cpu, view->first + i, whole + place_in_span(cpu->guest, view, i));
}

void cpu_read_register(const Cpu *cpu, int number, void *value)
{
    const GuestView *view = guest_view(cpu->guest, number);
    uint8_t whole[GUEST_REGISTER_SIZE];

    if (!view || !view->span) {
        cpu->guest->read_register(cpu, view ? view->first : (unsigned)number, value);
        return;
    }
    read_span(cpu, view, whole);
    memset(value, 0, guest_register_size(&view->is));
    copy_bits(value, 0, whole, view->shift, view->is.bits);
}

bool cpu_write_register(const Cpu *cpu, int number, const void *value, RegisterWriter *write, void *context)
{
    const GuestView *view = guest_view(cpu->guest, number);
    uint8_t whole[GUEST_REGISTER_SIZE];

    if (!view || !view->span)
        return write(context, view ? view->first : (unsigned)number, value);
    read_span(cpu, view, whole);
    copy_bits(whole, view->shift, value, 0, view->is.bits);
    for (unsigned i = 0; i < view->span; i++)
        if (!write(context, view->first + i, whole + place_in_span(cpu->guest, view, i)))
            return false;
    return true;
}
