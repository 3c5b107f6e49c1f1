/* The x87's state, as C code sees it: outside the engines, or in an IR_HELPER. TOP and the tags are in X86Cpu.x87, not
 * in the mode. What writes the state also sets X86_MODE_X87 in Cpu.at.mode; a helper must pass on x87_mode itself. */
#pragma once

#include "cpu/x86/x86.h"

typedef enum {
    X87_CONTROL,
    X87_STATUS,
    X87_TAGS,          /* two bits a register */
    X87_ABRIDGED_TAGS, /* one bit a register */
    X87_OPCODE,
    X87_INSTRUCTION_POINTER,
    X87_OPERAND_POINTER,
} X87Field;

uint64_t x87_get(const X86Cpu *x86, X87Field field);
void x87_set(X86Cpu *x86, X87Field field, uint64_t value);

static inline Extended x87_get_st(const X86Cpu *x86, unsigned i)
{
    return x86->x87.registers[extended_physical(&x86->x87, i)];
}

/* Leaves the tag alone. */
static inline void x87_set_st(X86Cpu *x86, unsigned i, Extended value)
{
    x86->x87.registers[extended_physical(&x86->x87, i)] = value;
}

/* The X86_MODE_X87 bits that suit the state. */
static inline uint32_t x87_mode(const X86Cpu *x86)
{
    return extended_unmasked(&x86->x87) ? X86_MODE_X87_CARE : 0;
}

/* After C has changed TOP or the tags. */
static inline void x87_note_tags(Cpu *cpu)
{
    X86Cpu *x86 = (X86Cpu *)cpu;

    if (cpu->checker)
        x86->x87_filled = (uint8_t)((x86->x87.valid << 8 | x86->x87.valid) >> x86->x87.top);
}

/* Delivers any exception that is pending. */
static inline void x87_wait(X86Cpu *x86)
{
    if (x86->x87.status & extended_unmasked(&x86->x87))
        cpu_trap(&x86->cpu, X86_TRAP_X87, 0);
}

/* What fninit does. A reset also clears the registers. */
void x87_initialise(X86Cpu *x86);
void x87_reset(X86Cpu *x86);
/* Whether the state is that after a reset. */
bool x87_is_reset(const X86Cpu *x86);

/* Bytes 0 to 23 and 32 to 159 of an FXSAVE image; MXCSR and its mask lie between. `wide` is for FXSAVE64. */
enum { X87_FXSAVE_SIZE = 160 };
void x87_fxsave(const X86Cpu *x86, void *image, bool wide);
void x87_fxrstor(X86Cpu *x86, const void *image, bool wide);

/* The images of fnstenv and, `with_registers`, of fnsave, for an operand size of 16 or 32 bits. */
enum { X87_FNSAVE_SIZE = 108 };
size_t x87_image_size(unsigned bits, bool with_registers);
void x87_save(const X86Cpu *x86, void *image, unsigned bits, bool with_registers);
void x87_restore(X86Cpu *x86, const void *image, unsigned bits, bool with_registers);

/* X86Cpu.x87_instruction has the opcode above as much of the pointer as the hardware keeps. */
enum { X87_POINTER_BITS = 48, X87_OPCODE_MASK = 0x7ff };

static inline uint64_t x87_instruction(uint64_t pointer, uint64_t opcode)
{
    return (pointer & low_mask(X87_POINTER_BITS)) | (opcode & X87_OPCODE_MASK) << X87_POINTER_BITS;
}
