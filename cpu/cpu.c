#include "cpu/cpu.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cpu/journal.h"

enum { LEAST_PAGE = 4096 };

void cpu_trap(Cpu *cpu, uint32_t kind, uint64_t value)
{
    cpu->trap = (Trap){kind, value};
    siglongjmp(cpu->guard->resume, 1);
}

void *cpu_access(Cpu *cpu, uint64_t address, size_t size, unsigned access)
{
    uint8_t *bytes = (uint8_t *)(cpu->layout.base + address);

    if (address >= cpu->layout.size)
        cpu_trap(cpu, TRAP_ACCESS, address);
    if (cpu->journal && access & MEMORY_WRITE)
        journal_note(cpu->journal, address, bytes, size);
    return bytes;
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
    probe(cpu_access(cpu, address, size, MEMORY_WRITE), size);
}

void cpu_store(Cpu *cpu, uint64_t address, const void *bytes, size_t size)
{
    uint8_t *host = cpu_access(cpu, address, size, MEMORY_WRITE);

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
        if (mapped) {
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
