/* MXCSR. Its masks are in X86Cpu.simd_unmasked, and the rest is in Cpu.float_env. */
#pragma once

#include "cpu/x86/x86.h"

enum {
    X86_MXCSR_IE = 1 << 0,
    X86_MXCSR_DE = 1 << 1,
    X86_MXCSR_ZE = 1 << 2,
    X86_MXCSR_OE = 1 << 3,
    X86_MXCSR_UE = 1 << 4,
    X86_MXCSR_PE = 1 << 5,
    X86_MXCSR_FLAGS = (1 << 6) - 1,
    X86_MXCSR_DAZ = 1 << 6,
    X86_MXCSR_MASK_SHIFT = 7,
    X86_MXCSR_MASKS = X86_MXCSR_FLAGS << X86_MXCSR_MASK_SHIFT,
    X86_MXCSR_RC_LOW = 1 << 13,
    X86_MXCSR_RC_HIGH = 1 << 14,
    X86_MXCSR_FTZ = 1 << 15,
    X86_MXCSR_DEFINED = 0xffff,
    X86_MXCSR_INITIAL = X86_MXCSR_MASKS,
};

uint32_t x86_mxcsr(const X86Cpu *x86);
/* Ignores the reserved bits, and keeps X86_MODE_SSE_CARE right in Cpu.at.mode. */
void x86_set_mxcsr(X86Cpu *x86, uint32_t mxcsr);
/* Raises #XM if an operation would meet an unmasked exception. Its operands are what a VECTOR_REHEARSE of the operation
 * gave, X86Cpu.simd_unmasked, and whether the instruction names an MMX register: one that does takes over the x87's
 * registers even as it traps. */
uint64_t x86_check_simd(Cpu *cpu, uint64_t rehearsal, uint64_t unmasked, uint64_t is_mmx);
