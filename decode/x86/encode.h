/* x86 instructions to bytes. */
#pragma once

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { X86_MAX_LENGTH = ZYDIS_MAX_INSTRUCTION_LENGTH, X86_MAX_OPERANDS = 4 };

typedef struct {
    uint8_t type;  /* a ZydisOperandType */
    uint8_t size;  /* of a memory operand, in bytes */
    uint8_t scale; /* 0 if there is no index */
    bool in_gs;
    uint16_t reg, index; /* ZydisRegisters; `reg` is a memory operand's base */
    int64_t value;       /* the immediate or displacement */
} X86Operand;

typedef struct {
    uint32_t mnemonic; /* a ZydisMnemonic */
    uint32_t locked;
    X86Operand operands[X86_MAX_OPERANDS];
} X86Insn;

/* Encodes for 64-bit mode, and returns the length, or 0 if there is no such instruction. A branch takes its distance
 * from its own end, and gets the 32-bit form, so that it can be pointed elsewhere later. */
size_t x86_encode(const X86Insn *insn, uint8_t bytes[X86_MAX_LENGTH]);

typedef struct {
    bool sae;
    ZydisRoundingMode rounding;
} X86Embedded;

/* The same with an EVEX prefix, and no write mask. */
size_t x86_encode_evex(const X86Insn *insn, X86Embedded embedded, uint8_t bytes[X86_MAX_LENGTH]);
/* The same for any mode and encoding. */
size_t x86_encode_request(const ZydisEncoderRequest *request, uint8_t bytes[X86_MAX_LENGTH]);
/* A call, or a jump with or without a condition. */
bool x86_is_branch(uint32_t mnemonic);
