/* Instructions that were decoded before. Most differ from an earlier one only in a displacement or an immediate, and
 * filling those in is several times faster than decoding, which is much of the cost of code that runs once. */
#pragma once

#include "decode/x86/decode.h"

enum { X86_MEMO_KEYS = 16384, X86_MEMO_LINES = 1 << 16, X86_MEMO_LINE = 64 };

/* Starts zeroed, and serves one mode of one processor. */
typedef struct {
    uint64_t keys[X86_MEMO_KEYS]; /* the bytes before the numbers, the displacement's size, and the shape's line */
    unsigned used;
    uint64_t lines[X86_MEMO_LINES][X86_MEMO_LINE / 8]; /* each shape is an X86Decoded without its spare operands */
} X86Memo;

/* Only the operands have the right numbers: those in `in->raw` are another instruction's. */
typedef struct {
    const ZydisDecodedInstruction *in;
    const ZydisDecodedOperand *operands;
} X86Recalled;

/* Gives NULLs for a shape that it has not met. The result lasts until the next x86_remember, and may lie in `room`. */
X86Recalled x86_recall(const X86Memo *memo, const uint8_t *bytes, size_t size, ZydisDecodedOperand *room);
void x86_remember(X86Memo *memo, const uint8_t *bytes, const X86Decoded *decoded);
