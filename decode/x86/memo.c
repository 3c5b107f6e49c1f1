#include "decode/x86/memo.h"

#include <string.h>

enum {
    INDEX_BITS = 16,
    MAX_KEY_BYTES = 5,
    USUAL_OPERANDS = 2,
    USUAL_SIZE = offsetof(X86Decoded, operands[USUAL_OPERANDS])
};

/* A key is its bytes after a 1, which marks where they start. */
static size_t place_of(uint64_t key)
{
    return (key * 0x9e3779b97f4a7c15 >> 40) % X86_MEMO_KEYS;
}

static size_t size_of(const X86Decoded *decoded)
{
    return offsetof(X86Decoded, operands) + decoded->in.operand_count_visible * sizeof *decoded->operands;
}

static inline uint64_t read_number(const uint8_t *bytes, unsigned bits, bool is_signed)
{
    uint64_t value = 0;

    if (!bits)
        return 0;
    if (bits == 8)
        value = *bytes;
    else if (bits == 32)
        memcpy(&value, bytes, 4);
    else
        memcpy(&value, bytes, bits / 8);
    return is_signed ? (uint64_t)((int64_t)(value << (64 - bits)) >> (64 - bits)) : value;
}

static void fill_in(X86Decoded *shape, const uint8_t *bytes)
{
    ZydisDecodedInstructionRaw *raw = &shape->in.raw;

    raw->disp.value = (int64_t)read_number(bytes + raw->disp.offset, raw->disp.size, true);
    raw->imm[0].value.u = read_number(bytes + raw->imm[0].offset, raw->imm[0].size, raw->imm[0].is_signed);
    for (ZydisDecodedOperand *op = shape->operands; op < &shape->operands[shape->in.operand_count_visible]; op++) {
        if (op->type == ZYDIS_OPERAND_TYPE_MEMORY && op->mem.disp.has_displacement)
            op->mem.disp.value = raw->disp.value;
        else if (op->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && raw->imm[0].size)
            op->imm.value.u = raw->imm[0].value.u;
    }
}

/* No shape's bytes are the start of another's, so the first key that is found is the right one. */
bool x86_recall(const X86Memo *memo, const uint8_t *bytes, size_t size, X86Decoded *room)
{
    uint64_t key = 1;

    for (size_t i = 0; i < MAX_KEY_BYTES && i < size; i++) {
        uint64_t found = memo->keys[place_of(key = key << 8 | bytes[i])];

        if (found >> INDEX_BITS != key)
            continue;

        const X86Decoded *shape = (const X86Decoded *)memo->lines[(uint16_t)found];
        /* The shape stays unwritten, so that a forked child can share it. Few are in the host's cache. */
#pragma GCC unroll 8
        for (size_t offset = X86_MEMO_LINE; offset < USUAL_SIZE; offset += X86_MEMO_LINE)
            __builtin_prefetch((const char *)shape + offset);
        if (shape->in.length > size)
            return false;
        memcpy(room, shape, size_of(shape));
        if (room->in.length > i + 1)
            fill_in(room, bytes);
        return true;
    }
    return false;
}

void x86_remember(X86Memo *memo, const uint8_t *bytes, const X86Decoded *decoded)
{
    const ZydisDecodedInstruction *in = &decoded->in;
    unsigned length = in->length - (in->raw.disp.size + in->raw.imm[0].size) / 8;
    size_t size = size_of(decoded);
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
    memo->keys[place_of(key)] = key << INDEX_BITS | memo->used;
    memo->used += (unsigned)(size + X86_MEMO_LINE - 1) / X86_MEMO_LINE;
}
