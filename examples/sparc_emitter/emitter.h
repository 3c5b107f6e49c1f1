/* A small SPARC V8 emitter, of the kind that a JIT has. It knows nothing of Tercet. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { G0 = 0, G1 = 1, O0 = 8, O1, O2, O7 = 15 } Register;

typedef struct {
    uint8_t bytes[256];
    size_t size;
} Code;

/* In one instruction where it can. */
void emit_constant(Code *code, Register to, uint32_t value);
/* Always in two. Returns the place to give patch_constant. */
size_t emit_patchable_constant(Code *code, Register to, uint32_t value);
void patch_constant(Code *code, size_t place, uint32_t value);
/* From 8 or 16 bits. */
void emit_extend(Code *code, Register to, Register from, unsigned bits, bool is_signed);
/* A signed product. `overflow` becomes 1 if that does not fit in 32 bits, and otherwise 0. Changes %g1. */
void emit_multiply(Code *code, Register to, Register overflow, Register a, Register b);
/* Changes %g1. */
void emit_leading_zeros(Code *code, Register to, Register from);
/* From a leaf function. */
void emit_return(Code *code);
