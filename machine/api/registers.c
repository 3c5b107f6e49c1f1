/* Registers and their views, all from the guest's description. */
#include <inttypes.h>
#include <string.h>

#include "cpu/check/check.h"
#include "decode/nearest.h"
#include "machine/api/internal.h"

_Static_assert((int)TC_REGISTER_PC == REGISTER_PC && (int)TC_REGISTER_VECTOR == REGISTER_VECTOR, "the kinds match");

enum { LONGEST_NAME = 31 };

const GuestView *api_view(const Guest *guest, int number)
{
    unsigned index = (unsigned)number - guest->register_count;

    return index < guest->view_count ? &guest->views[index] : NULL;
}

static const GuestRegister *register_numbered(const Guest *guest, int number)
{
    const GuestView *view = api_view(guest, number);

    return view ? &view->is : (unsigned)number < guest->register_count ? &guest->registers[number] : NULL;
}

static size_t size_of(const GuestRegister *description)
{
    return (description->bits + 7U) / 8;
}

int tc_register_count(const TcArch *arch)
{
    return (int)(guest_of(arch)->register_count + guest_of(arch)->view_count);
}

TcRegister tc_register(const TcArch *arch, int number)
{
    const GuestRegister *is = register_numbered(guest_of(arch), number);
    const GuestView *view = api_view(guest_of(arch), number);

    if (!is)
        return (TcRegister){.whole = -1};
    return (TcRegister){.name = is->name,
                        .bits = is->bits,
                        .lane_bits = is->lane_bits,
                        .kind = (TcRegisterKind)is->kind,
                        .is_view = view,
                        .whole = !view        ? number
                                 : view->span ? view->first
                                              : -1,
                        .span = view ? view->span : 1};
}

static const char *without_sigil(const char *name)
{
    return name + (*name == '%' || *name == '$');
}

static bool is_alias(const Guest *guest, const GuestView *view)
{
    return view && view->span == 1 && view->is.bits == guest->registers[view->first].bits;
}

/* Brackets are left out, so that st(1) is st1. */
int tc_find_register(const TcArch *arch, const char *name)
{
    const Guest *guest = guest_of(arch);
    char lower[LONGEST_NAME + 2] = "";
    size_t length = 0;

    for (name = without_sigil(name); *name && length <= LONGEST_NAME; name++)
        if (*name != '(' && *name != ')')
            lower[length++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
    for (int number = 0, count = length ? tc_register_count(arch) : 0; number < count; number++) {
        const char *own = register_numbered(guest, number)->name;

        if (own[0] == lower[0] && own[1] == lower[1] && strcmp(own, lower) == 0)
            return is_alias(guest, api_view(guest, number)) ? api_view(guest, number)->first : number;
    }
    return -1;
}

int tc_result_register(const TcArch *arch)
{
    return guest_of(arch)->results ? tc_find_register(arch, *guest_of(arch)->results) : -1;
}

static bool is_listed(const char *const *names, const GuestRegister *is)
{
    for (; names && *names; names++)
        if (strcmp(*names, is->name) == 0)
            return true;
    return false;
}

unsigned tc_register_roles(const TcArch *arch, int number)
{
    const Guest *guest = guest_of(arch);
    const GuestRegister *is = register_numbered(guest, number);

    if (!is)
        return 0;

    bool is_data = is->kind == REGISTER_STATUS
                       ? is_listed(guest->conditions, is)
                       : is->kind != REGISTER_PC && (unsigned)number < (guest->data_count ?: guest->register_count);
    bool is_preserved = is->kind == REGISTER_INTEGER && number == tc_find_register(arch, "sp");

    for (const uint8_t *index = guest->rules ? guest->rules->preserved : NULL; index && *index; index++)
        is_preserved |= *index == number;
    return (is_data ? TC_ROLE_DATA : 0) | (is_listed(guest->results, is) ? TC_ROLE_RESULT : 0) |
           (is_preserved ? TC_ROLE_PRESERVED : 0);
}

void api_copy_bits(uint8_t *to, unsigned to_bit, const uint8_t *from, unsigned from_bit, unsigned count)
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
    return (view->span - 1 - i) * size_of(&guest->registers[view->first]);
}

static void read_span(const Cpu *cpu, const GuestView *view, uint8_t whole[TC_REGISTER_SIZE])
{
    memset(whole, 0, size_of(&view->is));
    for (unsigned i = 0; i < view->span; i++)
        cpu->guest->read_register(cpu, view->first + i, whole + place_in_span(cpu->guest, view, i));
}

TcStatus api_require_register(TcMachine *machine, int number)
{
    if (register_numbered(machine->cpu->guest, number))
        return TC_OK;
    return api_fail(machine, TC_ERROR_ARGUMENT, "%s has no register numbered %d", tc_arch_name(machine->arch), number);
}

TcStatus tc_read_register(TcMachine *machine, int number, void *value)
{
    const Cpu *cpu = exact_cpu(machine);
    const GuestView *view = api_view(cpu->guest, number);
    uint8_t whole[TC_REGISTER_SIZE];

    if (api_require_register(machine, number))
        return TC_ERROR_ARGUMENT;
    if (!view || !view->span) {
        cpu->guest->read_register(cpu, view ? view->first : (unsigned)number, value);
        return TC_OK;
    }
    read_span(cpu, view, whole);
    memset(value, 0, size_of(&view->is));
    api_copy_bits(value, 0, whole, view->shift, view->is.bits);
    return TC_OK;
}

static void write_view(Cpu *cpu, const GuestView *view, const void *value)
{
    uint8_t whole[TC_REGISTER_SIZE];

    read_span(cpu, view, whole);
    api_copy_bits(whole, view->shift, value, 0, view->is.bits);
    for (unsigned i = 0; i < view->span; i++)
        cpu->guest->write_register(cpu, view->first + i, whole + place_in_span(cpu->guest, view, i));
}

TcStatus tc_write_register(TcMachine *machine, int number, const void *value)
{
    Cpu *cpu = exact_cpu(machine);
    const GuestView *view = api_view(cpu->guest, number);
    const uint64_t pc = cpu->at.pc;

    if (api_require_register(machine, number))
        return TC_ERROR_ARGUMENT;
    if (machine->is_in_device)
        return api_require_idle(machine, "write a register in the middle of an access");
    if (machine->checking)
        api_note_register(machine, number);
    if (view && view->span)
        write_view(cpu, view, value);
    else
        cpu->guest->write_register(cpu, view ? view->first : (unsigned)number, value);
    if (cpu->at.pc != pc)
        hooks_start_afresh(machine);
    disturb(machine);
    return TC_OK;
}

bool tc_is_empty(TcMachine *machine, int number)
{
    const Cpu *cpu = exact_cpu(machine);

    return (unsigned)number < cpu->guest->register_count && cpu->guest->is_empty &&
           cpu->guest->is_empty(cpu, (unsigned)number);
}

/* Returns -1, with the error set, unless the name is that of a register of at most 64 bits. */
static int find_narrow(TcMachine *machine, const char *name)
{
    int number = tc_find_register(machine->arch, name);
    const GuestRegister *is = register_numbered(machine->cpu->guest, number);

    if (is && is->bits <= 64)
        return number;
    if (is) {
        api_fail(machine, TC_ERROR_ARGUMENT, "%s has %u bits; use tc_read_register or tc_write_register", is->name,
                 is->bits);
        return -1;
    }

    Nearest nearest = nearest_to(without_sigil(name), strlen(without_sigil(name)));
    for (int other = 0; other < tc_register_count(machine->arch); other++)
        nearest_offer(&nearest, register_numbered(machine->cpu->guest, other)->name);
    api_fail(machine, TC_ERROR_ARGUMENT, "%s has no register '%.64s'%s", tc_arch_name(machine->arch), name,
             nearest_hint(&nearest));
    return -1;
}

TcStatus tc_get(TcMachine *machine, const char *name, uint64_t *value)
{
    int number = find_narrow(machine, name);

    if (number < 0)
        return TC_ERROR_ARGUMENT;
    *value = 0;
    return tc_read_register(machine, number, value);
}

TcStatus tc_set(TcMachine *machine, const char *name, uint64_t value)
{
    int number = find_narrow(machine, name);

    if (number < 0)
        return TC_ERROR_ARGUMENT;

    const GuestRegister *is = register_numbered(machine->cpu->guest, number);
    if (value >> (is->bits - 1) > 1 && ~value >> (is->bits - 1))
        return api_fail(machine, TC_ERROR_ARGUMENT, "0x%" PRIx64 " does not fit in the %u bits of %s", value, is->bits,
                        is->name);
    return tc_write_register(machine, number, &value);
}
