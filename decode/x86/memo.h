/* Instructions that were decoded before. Most differ from an earlier one only in a displacement or an immediate, and
 * filling those in is several times faster than decoding, which is much of the cost of code that runs once. */
#pragma once

#include "decode/x86/decode.h"

enum { X86_MEMO_KEYS = 8192, X86_MEMO_SHAPES = 4096 };

/* Starts zeroed, and serves one mode of one processor. */
typedef struct {
    uint64_t keys[X86_MEMO_KEYS]; /* the bytes before the numbers, and below them which shape they have */
    unsigned count;
    X86Decoded shapes[X86_MEMO_SHAPES];
} X86Memo;

/* Returns NULL for a shape that it has not met. The result lasts until the next call. */
const X86Decoded *x86_recall(X86Memo *memo, const uint8_t *bytes, size_t size);
void x86_remember(X86Memo *memo, const uint8_t *bytes, const X86Decoded *decoded);
