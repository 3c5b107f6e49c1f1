/* Bytes to x86 instructions, and those to text in Intel's syntax. */
#pragma once

#include "decode/x86/encode.h"
#include "decode/x86/shuffle.h"

enum { X86_TEXT_SIZE = 160 + X86_SHUFFLE_COMMENT_SIZE };

/* Only the operands that the text shows are decoded: there are `in.operand_count_visible` of them. */
typedef struct {
    ZydisDecodedInstruction in;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT_VISIBLE];
} X86Decoded;

typedef enum { X86_DECODED, X86_TRUNCATED, X86_TOO_LONG, X86_UNDEFINED } X86DecodeResult;

/* Processors that lack these instructions run their bytes as `bsr` and `bsf`. */
enum { X86_WITHOUT_LZCNT = 1 << 0, X86_WITHOUT_TZCNT = 1 << 1 };

/* `bits` is 32 or 64, and `without` is a set of X86_WITHOUT bits. */
X86DecodeResult x86_decode(const uint8_t *bytes, size_t size, unsigned bits, unsigned without, X86Decoded *decoded);
/* A constant shuffle gets a comment that says what it does. */
void x86_print(const X86Decoded *decoded, uint64_t pc, char text[X86_TEXT_SIZE]);
/* The segment register that a prefix names, or ZYDIS_REGISTER_NONE. */
ZydisRegister x86_segment_override(const ZydisDecodedInstruction *in);
/* Finds the address that a branch or a rip-relative operand names. */
bool x86_target(const X86Decoded *decoded, uint64_t pc, uint64_t *target);
