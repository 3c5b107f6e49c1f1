/* The registers, as a Guest describes them. */
#pragma once

#include "cpu/x86/x86.h"

/* The general registers come first, then the vectors, the masks, and the others, which both modes have alike. */
enum {
    X86_GENERALS_32 = 8,
    X86_GENERALS_64 = 16,
    X86_VECTORS_32 = 8,
    X86_VECTORS_64 = 32,
    X86_MASKS = 8,
    X86_OTHER_REGISTERS = 22,
    X86_MMX_REGISTERS = 8, /* these come after the last, and then those of GuestRemote.hidden */
    X86_REGISTER_COUNT_32 = X86_GENERALS_32 + X86_VECTORS_32 + X86_MASKS + X86_OTHER_REGISTERS,
    X86_REGISTER_COUNT_64 = X86_GENERALS_64 + X86_VECTORS_64 + X86_MASKS + X86_OTHER_REGISTERS,
    X86_VIEW_COUNT_32 = 55,
    X86_VIEW_COUNT_64 = 140,
};

/* The index of the first register of each kind. */
typedef struct {
    unsigned vector, mask, other;
} X86Firsts;

static inline X86Firsts x86_firsts(const Cpu *cpu)
{
    unsigned other = cpu->guest->register_count - X86_OTHER_REGISTERS;

    return (X86Firsts){x86_is_64(cpu) ? X86_GENERALS_64 : X86_GENERALS_32, other - X86_MASKS, other};
}

extern const GuestRegister x86_registers_32[X86_REGISTER_COUNT_32], x86_registers_64[X86_REGISTER_COUNT_64];
extern const GuestView x86_views_32[X86_VIEW_COUNT_32], x86_views_64[X86_VIEW_COUNT_64];
extern const struct GuestRemote x86_remote_32, x86_remote_64;

bool x86_register_is_empty(const Cpu *cpu, unsigned index);
void x86_read_register(const Cpu *cpu, unsigned index, void *value);
void x86_write_register(Cpu *cpu, unsigned index, const void *value);
