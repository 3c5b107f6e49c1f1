/* Mappings, devices, and copies in and out. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <utlist.h>

#include "cpu/float/host.h"
#include "decode/basics.h"
#include "machine/api/internal.h"

_Static_assert((int)TC_READ == MEMORY_READ && (int)TC_WRITE == MEMORY_WRITE && (int)TC_EXECUTE == MEMORY_EXECUTE,
               "the kinds of access match");

/* It lasts as long as the machine, since a snapshot may bring its mapping back. */
typedef struct Device {
    TcMachine *machine;
    uint64_t address;
    TcDevice callbacks;
    struct Device *next;
} Device;

static TcStatus take_pages(TcMachine *machine, uint64_t address, uint64_t size, unsigned access, Mapping *range)
{
    const unsigned bits = tc_address_bits(machine->arch);
    const uint64_t highest = low_mask(bits);

    *range = (Mapping){address, address + size ? address + size : UINT64_MAX, .access = access};
    if (!size || (address | size) % TC_PAGE_SIZE)
        return api_fail(machine, TC_ERROR_ARGUMENT,
                        "0x%" PRIx64 " bytes at 0x%" PRIx64 " are not whole pages of 0x%x bytes", size, address,
                        TC_PAGE_SIZE);
    if (address > highest || size - 1 > highest - address)
        return api_fail(machine, TC_ERROR_ARGUMENT,
                        "0x%" PRIx64 " bytes at 0x%" PRIx64 " do not fit in a %u-bit address space", size, address,
                        bits);
    if (access & ~(unsigned)TC_ALL)
        return api_fail(machine, TC_ERROR_ARGUMENT, "access 0x%x is not made of TC_READ, TC_WRITE and TC_EXECUTE",
                        access);
    return TC_OK;
}

static TcStatus take_free_pages(TcMachine *machine, uint64_t address, uint64_t size, unsigned access, Mapping *range)
{
    TcStatus status = take_pages(machine, address, size, access, range);
    Mapping found;

    if (!status && memory_find(machine->memory, address, &found) && found.start < range->end)
        return api_fail(machine, TC_ERROR_MAPPED, "0x%" PRIx64 " is mapped already", MAX(address, found.start));
    return status;
}

static TcStatus finish_change(TcMachine *machine, int error)
{
    disturb(machine);
    return error ? api_out_of_memory(machine) : TC_OK;
}

/* Says why, unless there is memory all through the range. */
static TcStatus require_memory(TcMachine *machine, uint64_t address, uint64_t size)
{
    Mapping found;

    if (address + size - 1 < address)
        return api_fail(machine, TC_ERROR_UNMAPPED, "the range at 0x%" PRIx64 " passes the last address", address);
    for (uint64_t at = address;; at = found.end) {
        if (!memory_find(machine->memory, at, &found) || found.start > at)
            return api_fail(machine, TC_ERROR_UNMAPPED, "0x%" PRIx64 " is not mapped", at);
        if (found.is_device)
            return api_fail(machine, TC_ERROR_UNMAPPED, "0x%" PRIx64 " is a device, not memory", at);
        if (found.end == UINT64_MAX || found.end - address >= size)
            return TC_OK;
    }
}

TcStatus tc_map(TcMachine *machine, uint64_t address, uint64_t size, unsigned access)
{
    Mapping range;
    TcStatus status = take_free_pages(machine, address, size, access, &range);

    return status ? status : finish_change(machine, memory_map(machine->memory, &range, -1));
}

TcStatus api_map_rest(TcMachine *machine, uint64_t start, uint64_t end, unsigned access)
{
    for (Mapping next; start < end; start = next.end) {
        if (!memory_find(machine->memory, start, &next) || next.start >= end)
            next = (Mapping){end, .end = end};
        if (next.is_device)
            return api_fail(machine, TC_ERROR_MAPPED, "a device is in the way, at 0x%" PRIx64, next.start);
        if (start < next.start && memory_map(machine->memory, &(Mapping){start, next.start, .access = access}, -1))
            return api_out_of_memory(machine);
    }
    return TC_OK;
}

TcStatus tc_unmap(TcMachine *machine, uint64_t address, uint64_t size)
{
    Mapping range;
    TcStatus status = take_pages(machine, address, size, 0, &range);

    if (!status)
        api_note_memory(machine, address, size);
    return status ? status : finish_change(machine, memory_unmap(machine->memory, range.start, range.end));
}

TcStatus tc_protect(TcMachine *machine, uint64_t address, uint64_t size, unsigned access)
{
    Mapping range;
    TcStatus status = take_pages(machine, address, size, access, &range);

    if (!status)
        status = require_memory(machine, address, size);
    return status ? status : finish_change(machine, memory_protect(machine->memory, range.start, range.end, access));
}

static TcMachine *enter_device(const Device *device)
{
    device->machine->cpu->is_located = false;
    device->machine->is_in_device = true;
    return device->machine;
}

static bool leave_device(const Device *device, bool result)
{
    device->machine->is_in_device = false;
    return result;
}

static bool read_device(void *context, uint64_t address, unsigned size, uint64_t *value)
{
    const Device *device = context;
    const TcDevice *own = &device->callbacks;

    return own->read &&
           leave_device(device, own->read(enter_device(device), address - device->address, size, value, own->context));
}

static bool write_device(void *context, uint64_t address, unsigned size, uint64_t value)
{
    const Device *device = context;
    const TcDevice *own = &device->callbacks;

    return own->write &&
           leave_device(device, own->write(enter_device(device), address - device->address, size, value, own->context));
}

static Device *device_for(TcMachine *machine, uint64_t address, const TcDevice *callbacks)
{
    Device *device;

    LL_FOREACH (machine->devices, device)
        if (device->address == address && memcmp(&device->callbacks, callbacks, sizeof *callbacks) == 0)
            return device;
    device = malloc(sizeof *device);
    if (device) {
        *device = (Device){machine, address, *callbacks, machine->devices};
        machine->devices = device;
    }
    return device;
}

TcStatus tc_map_device(TcMachine *machine, uint64_t address, uint64_t size, const TcDevice *callbacks)
{
    Mapping range;
    TcStatus status = take_free_pages(machine, address, size, TC_READ | TC_WRITE, &range);

    if (status)
        return status;

    MemoryDevice device = {read_device, write_device, device_for(machine, address, callbacks)};
    return finish_change(machine, !device.context || memory_map_device(machine->memory, &range, &device));
}

void api_free_devices(TcMachine *machine)
{
    Device *device, *next;

    LL_FOREACH_SAFE (machine->devices, device, next)
        free(device);
}

bool tc_find_mapping(TcMachine *machine, uint64_t address, TcMapping *mapping)
{
    Mapping found;

    if (!memory_find(machine->memory, address, &found))
        return false;
    *mapping =
        (TcMapping){found.start, found.end - found.start + (found.end == UINT64_MAX), found.access, found.is_device};
    return true;
}

TcStatus tc_read(TcMachine *machine, uint64_t address, void *bytes, size_t size)
{
    return memory_peek(machine->memory, address, bytes, size) ? TC_OK : require_memory(machine, address, size);
}

TcStatus tc_write(TcMachine *machine, uint64_t address, const void *bytes, size_t size)
{
    Goal goal = machine->goal;

    if (!memory_poke(machine->memory, address, bytes, size))
        return require_memory(machine, address, size);
    api_note_memory(machine, address, size);
    if (size && address < goal.end + goal.barred && address + size > goal.end) {
        goal.barred = MAX(address, goal.end) - goal.end;
        api_set_goal(machine, goal);
    }
    if (machine->engine == TC_ENGINE_LOCKSTEP)
        disturb(machine);
    return TC_OK;
}

size_t tc_disassemble(TcMachine *machine, uint64_t address, char text[TC_TEXT_SIZE])
{
    _Static_assert((int)TC_TEXT_SIZE >= GUEST_TEXT_SIZE, "the text fits");
    fenv_t callers = use_default_floats();
    size_t size = machine->cpu->guest->disassemble(machine->cpu, address, text);

    fesetenv(&callers);
    if (!size)
        text[0] = '\0';
    return size;
}
