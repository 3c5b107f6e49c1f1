#include "decode/x86/memo.h"

#include <string.h>

#include "decode/basics.h"

enum { INDEX_BITS = 16, SIZE_BITS = 4, KEY_SHIFT = INDEX_BITS + SIZE_BITS, MAX_KEY_BYTES = 5 };

/* A key is its bytes after a 1, which marks where they start. */
static size_t place_of(uint64_t key)
{
    return (key * 0x9e3779b97f4a7c15 >> 40) % X86_MEMO_KEYS;
}

static inline uint64_t read_number(const uint8_t *bytes, unsigned size, bool is_signed)
{
    uint64_t value = 0;

    if (size == 1)
        value = *bytes;
    else if (size == 4)
        memcpy(&value, bytes, 4);
    else
        memcpy(&value, bytes, size);
    return is_signed ? sign_extend(value, 8 * size) : value;
}

/* The displacement comes first, and the immediate takes the rest. */
static void fill_in(ZydisDecodedOperand *op, const uint8_t *numbers, unsigned displacement_size, unsigned size)
{
    if (op->type == ZYDIS_OPERAND_TYPE_MEMORY && op->mem.disp.has_displacement)
        op->mem.disp.value = (int64_t)read_number(numbers, displacement_size, true);
    else if (op->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && size > displacement_size)
        op->imm.value.u = read_number(numbers + displacement_size, size - displacement_size, op->imm.is_signed);
}

/* No shape's bytes are the start of another's, so the first key that is found is the right one. */
X86Recalled x86_recall(const X86Memo *memo, const uint8_t *bytes, size_t size, ZydisDecodedOperand *room)
{
    uint64_t key = 1;

    for (unsigned length = 1; length <= MAX_KEY_BYTES && length <= size; length++) {
        uint64_t found = memo->keys[place_of(key = key << 8 | bytes[length - 1])];

        if (found >> KEY_SHIFT != key)
            continue;

        /* The shape stays unwritten, so that a forked child can share it. Few are in the host's cache. */
        const X86Decoded *shape = (const X86Decoded *)memo->lines[(uint16_t)found];

        __builtin_prefetch(&shape->in.meta);
        __builtin_prefetch(&shape->operands[0]);
        __builtin_prefetch(&shape->operands[1]);
        __builtin_prefetch((const char *)&shape->operands[2] - 1);
        if (shape->in.length > size)
            break;
        if (shape->in.length == length)
            return (X86Recalled){&shape->in, shape->operands};
        for (unsigned i = 0; i < shape->in.operand_count_visible; i++) {
            room[i] = shape->operands[i];
            fill_in(&room[i], bytes + length, (found >> INDEX_BITS) % (1 << SIZE_BITS), shape->in.length - length);
        }
        return (X86Recalled){&shape->in, room};
    }
    return (X86Recalled){NULL, NULL};
}

void x86_remember(X86Memo *memo, const uint8_t *bytes, const X86Decoded *decoded)
{
    const ZydisDecodedInstruction *in = &decoded->in;
    unsigned length = in->length - (in->raw.disp.size + in->raw.imm[0].size) / 8;
    size_t size = offsetof(X86Decoded, operands) + in->operand_count_visible * sizeof *decoded->operands;
    uint64_t key = 1;

    /* In other encodings, the last byte may name a register or the operation. */
    if (in->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY || in->raw.imm[1].size || length > MAX_KEY_BYTES)
        return;
    if (memo->used + sizeof *decoded / X86_MEMO_LINE >= X86_MEMO_LINES) {
        memset(memo->keys, 0, sizeof memo->keys);
        memo->used = 0;
    }
    for (unsigned i = 0; i < length; i++)
        key = key << 8 | bytes[i];
    memcpy(memo->lines[memo->used], decoded, size);
    memo->keys[place_of(key)] = key << KEY_SHIFT | (unsigned)in->raw.disp.size / 8 << INDEX_BITS | memo->used;
    memo->used += (unsigned)(size + X86_MEMO_LINE - 1) / X86_MEMO_LINE;
}
