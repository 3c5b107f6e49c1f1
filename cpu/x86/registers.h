/* The registers, as a Guest describes them. */
#pragma once

#include "cpu/x86/x86.h"

/* Both modes have the same ones, but for the number of general and of vector registers, which come first. */
enum {
    X86_OTHER_REGISTERS = 22,
    X86_MMX_REGISTERS = 8, /* these come after the last, and then those of GuestRemote.hidden */
    X86_REGISTER_COUNT_32 = 2 * 8 + X86_OTHER_REGISTERS,
    X86_REGISTER_COUNT_64 = 2 * 16 + X86_OTHER_REGISTERS,
    X86_VIEW_COUNT_32 = 47,
    X86_VIEW_COUNT_64 = 92,
};

extern const GuestRegister x86_registers_32[X86_REGISTER_COUNT_32], x86_registers_64[X86_REGISTER_COUNT_64];
extern const GuestView x86_views_32[X86_VIEW_COUNT_32], x86_views_64[X86_VIEW_COUNT_64];
extern const struct GuestRemote x86_remote_32, x86_remote_64;

bool x86_register_is_empty(const Cpu *cpu, unsigned index);
void x86_read_register(const Cpu *cpu, unsigned index, void *value);
void x86_write_register(Cpu *cpu, unsigned index, const void *value);
