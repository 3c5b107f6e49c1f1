#include "cpu/checked.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

#include "cpu/journal.h"

static uint8_t *find(Cpu *cpu, uint64_t address, size_t size, unsigned access)
{
    Tlb *tlb = &cpu->checked->tlb;
    uint8_t *bytes = tlb_hits(tlb, address, size, access) ? (uint8_t *)(tlb->offsets[tlb_index(address)] + address)
                                                          : tlb_fill(tlb, cpu->memory, address, size, access);

    if (bytes && cpu->journal && access & MEMORY_WRITE)
        journal_note(cpu->journal, address, bytes, size);
    return bytes;
}

static size_t part_in_page(uint64_t address, size_t size)
{
    return MIN(size, CHECKED_PAGE - address % CHECKED_PAGE);
}

static void check(Cpu *cpu, uint64_t address, size_t size, unsigned access, bool allows_devices)
{
    MemoryDevice device;

    for (size_t done = 0; done < size; done += part_in_page(address + done, size - done))
        if (!tlb_fill(&cpu->checked->tlb, cpu->memory, address + done, 1, access) &&
            !(allows_devices && memory_device(cpu->memory, address + done, &device)))
            cpu_trap(cpu, TRAP_ACCESS, address + done);
}

void checked_probe(Cpu *cpu, uint64_t address, size_t size, unsigned access)
{
    check(cpu, address, size, access, true);
}

/* Returns how many of the bytes the device took or gave. */
static size_t use_device(Cpu *cpu, uint64_t address, uint8_t *bytes, size_t size, unsigned access)
{
    unsigned part = size >= 8 ? 8 : size >= 4 ? 4 : size >= 2 ? 2 : 1, flip = cpu->guest->big_endian ? part - 1 : 0;
    MemoryDevice device;
    uint64_t value = 0;

    cpu->interrupt = true; /* which tells lockstep */
    for (unsigned i = 0; access == MEMORY_WRITE && i < part; i++)
        value |= (uint64_t)bytes[i] << 8 * (i ^ flip);
    if (!memory_device(cpu->memory, address, &device) ||
        !(access == MEMORY_WRITE ? device.write(device.context, address, part, value)
                                 : device.read(device.context, address, part, &value)))
        cpu_trap(cpu, TRAP_ACCESS, address);
    for (unsigned i = 0; access == MEMORY_READ && i < part; i++)
        bytes[i] = (uint8_t)(value >> 8 * (i ^ flip));
    return part;
}

static void transfer(Cpu *cpu, uint64_t address, uint8_t *bytes, size_t size, unsigned access)
{
    if (!cpu->alone)
        cpu_trap(cpu, TRAP_ALONE, 0);
    for (size_t done = 0, part; done < size; done += part) {
        uint8_t *host = find(cpu, address + done, part = part_in_page(address + done, size - done), access);

        if (!host)
            part = use_device(cpu, address + done, bytes + done, part, access);
        else if (access == MEMORY_WRITE)
            memcpy(host, bytes + done, part);
        else
            memcpy(bytes + done, host, part);
    }
}

void checked_finish(Cpu *cpu)
{
    Checked *checked = cpu->checked;

    for (size_t done = 0, part; done < checked->unfinished_size; done += part) {
        uint64_t address = checked->unfinished_address + done;
        uint8_t *host = find(cpu, address, part = part_in_page(address, checked->unfinished_size - done), MEMORY_WRITE);

        if (host) /* unless a hook has taken it away */
            memcpy(host, checked->copy + done, part);
    }
    checked->unfinished_size = 0;
}

void *checked_access(Cpu *cpu, uint64_t address, size_t size, unsigned access)
{
    Checked *checked = cpu->checked;

    if (checked->unfinished_size)
        checked_finish(cpu);

    uint8_t *bytes = find(cpu, address, size, access);
    if (bytes)
        return bytes;
    assert(size <= sizeof checked->copy);
    check(cpu, address, size, access, access == MEMORY_READ);
    transfer(cpu, address, checked->copy, size, MEMORY_READ);
    checked->unfinished_address = address;
    checked->unfinished_size = access & MEMORY_WRITE ? size : 0;
    return checked->copy;
}

void checked_store(Cpu *cpu, uint64_t address, const void *bytes, size_t size)
{
    uint8_t *host = find(cpu, address, size, MEMORY_WRITE);

    if (host) {
        memcpy(host, bytes, size);
        return;
    }
    checked_probe(cpu, address, size, MEMORY_WRITE);
    transfer(cpu, address, (uint8_t *)bytes, size, MEMORY_WRITE);
}
