#include "cpu/cpu.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cpu/checked.h"
#include "cpu/ir/instrument.h"
#include "cpu/journal.h"

enum { LEAST_PAGE = 4096 };

void cpu_trap(Cpu *cpu, uint32_t kind, uint64_t value)
{
    cpu->trap = (Trap){kind, value};
    siglongjmp(cpu->guard->resume, 1);
}

void *cpu_access_unwatched(Cpu *cpu, uint64_t address, size_t size, unsigned access)
{
    uint8_t *bytes = (uint8_t *)(cpu->layout.base + address);

    if (address >= cpu->layout.size) {
        if (!cpu->checked)
            cpu_trap(cpu, TRAP_ACCESS, address);
        return checked_access(cpu, address, size, access);
    }
    if (cpu->journal && access & MEMORY_WRITE)
        journal_note(cpu->journal, address, bytes, size);
    return bytes;
}

void *cpu_access_watched(Cpu *cpu, uint64_t address, size_t size, unsigned access)
{
    if (cpu->instrument && cpu->instrument->watched & access)
        cpu->instrument->on_helper_access(cpu, address, size, access, NULL);
    return cpu_access_unwatched(cpu, address, size, access);
}

static void probe(uint8_t *host, size_t size)
{
    size_t first = LEAST_PAGE - (uintptr_t)host % LEAST_PAGE;

    __atomic_fetch_or(host, 0, __ATOMIC_SEQ_CST);
    if (first < size)
        __atomic_fetch_or(host + first, 0, __ATOMIC_SEQ_CST);
}

void cpu_probe(Cpu *cpu, uint64_t address, size_t size)
{
    if (cpu->checked)
        checked_probe(cpu, address, size, MEMORY_WRITE);
    else /* asked for as a read, since the journal is only for stores */
        probe(cpu_access_unwatched(cpu, address, size, MEMORY_READ), size);
}

void cpu_store_unwatched(Cpu *cpu, uint64_t address, const void *bytes, size_t size)
{
    if (cpu->checked) {
        checked_store(cpu, address, bytes, size);
        return;
    }

    uint8_t *host = cpu_access_unwatched(cpu, address, size, MEMORY_WRITE);
    if (address % LEAST_PAGE + size > LEAST_PAGE)
        probe(host, size);
    if (size == 8)
        memcpy(host, bytes, 8);
    else if (size == 16)
        memcpy(host, bytes, 16);
    else if (size == 4)
        memcpy(host, bytes, 4);
    else
        memcpy(host, bytes, size);
}

void cpu_store(Cpu *cpu, uint64_t address, const void *bytes, size_t size)
{
    if (cpu->instrument && cpu->instrument->watched & MEMORY_WRITE)
        cpu->instrument->on_helper_access(cpu, address, size, MEMORY_WRITE, bytes);
    cpu_store_unwatched(cpu, address, bytes, size);
}

void cpu_catch(Cpu *cpu)
{
    if (!cpu->trap.kind)
        cpu->trap = (Trap){cpu->guard->bus_error ? TRAP_BUS : TRAP_ACCESS, cpu->guard->address};
}

void cpu_describe_trap(const Cpu *cpu, char text[GUEST_TEXT_SIZE])
{
    uint64_t address = cpu->trap.value;
    Mapping mapping;
    bool mapped = memory_find(cpu->memory, address, &mapping) && mapping.start <= address;
    const char *action = "access", *why = "is not mapped";

    switch (cpu->trap.kind) {
    case TRAP_FETCH:
        action = "jump";
        why = mapped ? "is not executable" : why;
        break;
    case TRAP_ACCESS:
        if (mapped && mapping.is_device) {
            why = "its device refuses";
        } else if (mapped && cpu->checked && mapping.access == MEMORY_EXECUTE) {
            why = "allows only execution";
        } else if (mapped) {
            action = mapping.access ? "write" : action;
            why = mapping.access ? "is read-only" : "allows no access";
        }
        break;
    case TRAP_BUS: why = "lies past the end of a mapped file"; break;
    case TRAP_ALIGNMENT: why = "is misaligned"; break;
    default: cpu->guest->describe_trap(cpu, text); return;
    }
    snprintf(text, GUEST_TEXT_SIZE, "%s to 0x%" PRIx64 ", which %s", action, address, why);
}

const char *cpu_trap_name(const Guest *guest, uint32_t kind)
{
    static const char *const names[TRAP_GUEST] = {[TRAP_FETCH] = "fetch-fault",
                                                  [TRAP_ACCESS] = "access-fault",
                                                  [TRAP_BUS] = "bus-error",
                                                  [TRAP_ALIGNMENT] = "misaligned"};

    return kind < TRAP_GUEST ? names[kind] : guest->trap_names[kind - TRAP_GUEST];
}
