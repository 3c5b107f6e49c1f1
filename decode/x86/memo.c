#include "decode/x86/memo.h"

#include <string.h>

enum { INDEX_BITS = 16, MAX_KEY_BYTES = 5 };

/* A key is its bytes after a 1, which marks where they start. */
static uint64_t *place_of(X86Memo *memo, uint64_t key)
{
    return &memo->keys[(key * 0x9e3779b97f4a7c15 >> 40) % X86_MEMO_KEYS];
}

static uint64_t read_number(const uint8_t *bytes, unsigned bits, bool is_signed)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < bits; shift += 8)
        value |= (uint64_t)*bytes++ << shift;
    return is_signed && bits ? (uint64_t)((int64_t)(value << (64 - bits)) >> (64 - bits)) : value;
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
const X86Decoded *x86_recall(X86Memo *memo, const uint8_t *bytes, size_t size)
{
    uint64_t key = 1;

    for (size_t i = 0; i < MAX_KEY_BYTES && i < size; i++) {
        uint64_t found = *place_of(memo, key = key << 8 | bytes[i]);

        if (found >> INDEX_BITS != key)
            continue;

        X86Decoded *shape = &memo->shapes[(uint16_t)found];
        if (shape->in.length > size)
            return NULL;
        if (shape->in.length > i + 1)
            fill_in(shape, bytes);
        return shape;
    }
    return NULL;
}

void x86_remember(X86Memo *memo, const uint8_t *bytes, const X86Decoded *decoded)
{
    const ZydisDecodedInstruction *in = &decoded->in;
    unsigned length = in->length - (in->raw.disp.size + in->raw.imm[0].size) / 8;
    uint64_t key = 1;

    /* In other encodings, the last byte may name a register or the operation. */
    if (in->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY || in->raw.imm[1].size || length > MAX_KEY_BYTES)
        return;
    if (memo->count == X86_MEMO_SHAPES) {
        memset(memo->keys, 0, sizeof memo->keys);
        memo->count = 0;
    }
    for (unsigned i = 0; i < length; i++)
        key = key << 8 | bytes[i];
    memcpy(&memo->shapes[memo->count], decoded,
           offsetof(X86Decoded, operands) + in->operand_count_visible * sizeof *decoded->operands);
    *place_of(memo, key) = key << INDEX_BITS | memo->count++;
}
