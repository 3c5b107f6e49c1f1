/* Registers and their views, all from the guest's description. */
#include <inttypes.h>
#include <string.h>

#include "cpu/check/check.h"
#include "decode/nearest.h"
#include "machine/api/internal.h"

_Static_assert((int)TC_REGISTER_PC == REGISTER_PC && (int)TC_REGISTER_MASK == REGISTER_MASK, "the kinds match");
_Static_assert((int)TC_REGISTER_SIZE == GUEST_REGISTER_SIZE, "so do the sizes");

int tc_register_count(const TcArch *arch)
{
    return (int)(guest_of(arch)->register_count + guest_of(arch)->view_count);
}

TcRegister tc_register(const TcArch *arch, int number)
{
    const GuestRegister *is = guest_register(guest_of(arch), number);
    const GuestView *view = guest_view(guest_of(arch), number);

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

int tc_find_register(const TcArch *arch, const char *name)
{
    return guest_find_register(guest_of(arch), name);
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
    const GuestRegister *is = guest_register(guest, number);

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

TcStatus api_require_register(TcMachine *machine, int number)
{
    if (guest_register(machine->cpu->guest, number))
        return TC_OK;
    return api_fail(machine, TC_ERROR_ARGUMENT, "%s has no register numbered %d", tc_arch_name(machine->arch), number);
}

TcStatus tc_read_register(TcMachine *machine, int number, void *value)
{
    if (api_require_register(machine, number))
        return TC_ERROR_ARGUMENT;
    cpu_read_register(exact_cpu(machine), number, value);
    return TC_OK;
}

static bool write_whole(void *cpu, unsigned index, const void *value)
{
    ((Cpu *)cpu)->guest->write_register(cpu, index, value);
    return true;
}

TcStatus tc_write_register(TcMachine *machine, int number, const void *value)
{
    Cpu *cpu = exact_cpu(machine);
    const uint64_t pc = cpu->at.pc;

    if (api_require_register(machine, number))
        return TC_ERROR_ARGUMENT;
    if (machine->is_in_device)
        return api_require_idle(machine, "write a register in the middle of an access");
    if (machine->checking)
        api_note_register(machine, number);
    cpu_write_register(cpu, number, value, write_whole, cpu);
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

/* The size of one number: the register, or a work-item's lane of it. */
static unsigned number_bits(const GuestRegister *is)
{
    return is->lane_bits ?: is->bits;
}

/* Returns -1, with the error set, unless the name is that of a register whose numbers have at most 64 bits. */
static int find_narrow(TcMachine *machine, const char *name)
{
    int number = tc_find_register(machine->arch, name);
    const GuestRegister *is = guest_register(machine->cpu->guest, number);

    if (is && number_bits(is) <= 64)
        return number;
    if (is) {
        api_fail(machine, TC_ERROR_ARGUMENT, "%s has %u bits; use tc_read_register or tc_write_register", is->name,
                 is->bits);
        return -1;
    }

    Nearest nearest = guest_nearest_register(machine->cpu->guest, name);
    api_fail(machine, TC_ERROR_ARGUMENT, "%s has no register '%.64s'%s", tc_arch_name(machine->arch), name,
             nearest_hint(&nearest));
    return -1;
}

TcStatus tc_get(TcMachine *machine, const char *name, uint64_t *value)
{
    int number = find_narrow(machine, name);

    if (number < 0)
        return TC_ERROR_ARGUMENT;

    const GuestRegister *is = guest_register(machine->cpu->guest, number);
    size_t size = (number_bits(is) + 7) / 8;
    uint8_t bytes[TC_REGISTER_SIZE];

    tc_read_register(machine, number, bytes);
    if (memcmp(bytes, bytes + size, guest_register_size(is) - size) != 0)
        return api_fail(machine, TC_ERROR_ARGUMENT, "the lanes of %s differ; use tc_read_register", is->name);
    *value = 0;
    memcpy(value, bytes, size);
    return TC_OK;
}

TcStatus tc_set(TcMachine *machine, const char *name, uint64_t value)
{
    int number = find_narrow(machine, name);

    if (number < 0)
        return TC_ERROR_ARGUMENT;

    const GuestRegister *is = guest_register(machine->cpu->guest, number);
    unsigned bits = number_bits(is);
    uint8_t bytes[TC_REGISTER_SIZE];

    if (value >> (bits - 1) > 1 && ~value >> (bits - 1))
        return api_fail(machine, TC_ERROR_ARGUMENT, "0x%" PRIx64 " does not fit in the %u bits of %s", value, bits,
                        is->name);
    for (unsigned at = 0; at < is->bits; at += bits)
        memcpy(bytes + at / 8, &value, (bits + 7) / 8);
    return tc_write_register(machine, number, bytes);
}
