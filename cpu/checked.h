/* A processor's accesses to checked memory. Most find their page in the TLB. One that meets a device, or straddles two
 * mappings, is made only in a single step of the interpreter. */
#pragma once

#include "cpu/cpu.h"
#include "mem/tlb.h"

typedef struct Checked {
    /* A copy of bytes that do not lie together in the host, and where they go if they are being written. */
    _Alignas(CPU_ALIGNMENT) uint8_t copy[CHECKED_PAGE];
    uint64_t unfinished_address;
    size_t unfinished_size;
    Tlb tlb;
} Checked;

/* It lies just before its Cpu, where generated code needs no pointer to it. */
enum { CHECKED_SIZE = sizeof(Checked) };

/* These do the work of cpu_access, cpu_store and cpu_probe. */
void *checked_access(Cpu *cpu, uint64_t address, size_t size, unsigned access);
void checked_store(Cpu *cpu, uint64_t address, const void *bytes, size_t size);
void checked_probe(Cpu *cpu, uint64_t address, size_t size, unsigned access);
/* Stores the copy that checked_access gave out to be written, if any. */
void checked_finish(Cpu *cpu);
