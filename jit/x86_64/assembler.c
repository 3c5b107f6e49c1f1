#include "jit/x86_64/assembler.h"

#include <assert.h>
#include <string.h>

enum { JUMP_SIZE = 5, FETCH_SIZE = 16 };

#define BY_CONDITION(stem)                                                                                             \
    {                                                                                                                  \
        ZYDIS_MNEMONIC_##stem##O, ZYDIS_MNEMONIC_##stem##NO, ZYDIS_MNEMONIC_##stem##B, ZYDIS_MNEMONIC_##stem##NB,      \
            ZYDIS_MNEMONIC_##stem##Z, ZYDIS_MNEMONIC_##stem##NZ, ZYDIS_MNEMONIC_##stem##BE,                            \
            ZYDIS_MNEMONIC_##stem##NBE, ZYDIS_MNEMONIC_##stem##S, ZYDIS_MNEMONIC_##stem##NS, ZYDIS_MNEMONIC_##stem##P, \
            ZYDIS_MNEMONIC_##stem##NP, ZYDIS_MNEMONIC_##stem##L, ZYDIS_MNEMONIC_##stem##NL, ZYDIS_MNEMONIC_##stem##LE, \
            ZYDIS_MNEMONIC_##stem##NLE                                                                                 \
    }

static const uint16_t jumps[] = BY_CONDITION(J), moves[] = BY_CONDITION(CMOV), sets[] = BY_CONDITION(SET);

ZydisMnemonic cmov_mnemonic(HostCond cond)
{
    return moves[cond];
}

ZydisMnemonic set_mnemonic(HostCond cond)
{
    return sets[cond];
}

void assemble_into(Assembler *as, const CodeSpace *space)
{
    as->space = space;
    as->next = space->code + space->used;
    as->end = space->code + space->size - FETCH_SIZE;
    as->is_muted = as->is_full = false;
}

static inline uint8_t *reserve(Assembler *as, size_t size)
{
    const uint8_t *place = as->next;

    if (as->is_muted || as->is_full)
        return NULL;
    if (place + size > as->end) {
        as->is_full = true;
        return NULL;
    }
    as->next = place + size;
    return (uint8_t *)place + as->space->to_writable;
}

void assemble_data(Assembler *as, const void *bytes, size_t size)
{
    uint8_t *place = reserve(as, size);

    if (place)
        memcpy(place, bytes, size);
}

/* A jump is named by its end, which its 32-bit distance is both next to and measured from. */
void host_patch(const CodeSpace *space, const uint8_t *jump, const uint8_t *target)
{
    typedef int32_t __attribute__((aligned(1))) Unaligned;

    *(volatile Unaligned *)(jump - sizeof(int32_t) + space->to_writable) = (int32_t)(target - jump);
}

void host_place_link(const CodeSpace *space, JitLink *link)
{
    memcpy((uint8_t *)link->unlinked + JUMP_SIZE + space->to_writable, &(uintptr_t){(uintptr_t)link},
           sizeof(uintptr_t));
}

void assemble_patch(Assembler *as, const uint8_t *jump, const uint8_t *target)
{
    if (jump && target && !as->is_muted && !as->is_full)
        host_patch(as->space, jump, target);
}

/* How many low bytes of an operand's number may differ between instructions of one shape. Those above are its sign. A
 * few numbers, which have encodings of their own, are part of the shape. */
static inline unsigned free_bytes(const X86Operand *operand)
{
    int64_t value = operand->value;

    if (operand->reg == ZYDIS_REGISTER_RIP)
        return 4;
    if ((uint64_t)value <= 1 ||
        (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && value > INT8_MAX && value <= UINT8_MAX))
        return 0;
    if (value != (int32_t)value) /* of which only those up to UINT32_MAX may have shorter forms */
        return (uint64_t)value > UINT32_MAX ? 8 : 0;
    return value == (int8_t)value ? 1 : value == (int16_t)value ? 2 : 4;
}

/* The instruction with `filler` in each free byte of one operand, and 0x55 in those of the others. */
static size_t encode_shape(const X86Insn *insn, int marked, uint8_t filler, uint8_t *bytes)
{
    X86Insn shape = *insn;

    for (int i = 0; i < X86_MAX_OPERANDS; i++) {
        X86Operand *operand = &shape.operands[i];
        unsigned count = free_bytes(operand);
        uint64_t filled = 0;

        memset(&filled, i == marked ? filler : 0x55, count);
        if (count)
            operand->value = (int64_t)(operand->value < 0 ? ~filled : filled);
    }
    return x86_encode(&shape, bytes);
}

/* An operand's number lies where two encodings first differ. */
static void learn(struct Encoding *encoding, const X86Insn *insn)
{
    encoding->length = (uint8_t)encode_shape(insn, -1, 0, encoding->bytes);
    assert(encoding->length);
    for (int i = 0; i < X86_MAX_OPERANDS; i++) {
        uint8_t other[X86_MAX_LENGTH];

        encoding->places[i] = 0;
        if (free_bytes(&insn->operands[i]) && encode_shape(insn, i, 0x66, other))
            while (other[encoding->places[i]] == encoding->bytes[encoding->places[i]])
                encoding->places[i]++;
    }
}

/* All of an operand but its number. */
ALWAYS_INLINE uint64_t form_of(const X86Operand *operand)
{
    uint64_t form;

    memcpy(&form, operand, sizeof form);
    return form;
}

static __attribute__((noinline)) struct Encoding *remember(Assembler *as, uint16_t *place, const X86Insn *insn,
                                                           uint64_t numbers)
{
    if (!*place)
        *place = (uint16_t)++as->remembered_count;

    struct Encoding *encoding = &as->remembered[*place];

    encoding->numbers = numbers;
    for (int i = 0; i < X86_MAX_OPERANDS; i++)
        encoding->forms[i] = form_of(&insn->operands[i]);
    learn(encoding, insn);
    return encoding;
}

static void assemble_afresh(Assembler *as, X86Insn insn)
{
    uint8_t bytes[X86_MAX_LENGTH];
    size_t length = x86_encode(&insn, bytes);

    assert(length);
    assemble_data(as, bytes, length);
}

static inline uint8_t *copy_encoding(Assembler *as, const uint8_t *bytes, size_t length)
{
    uint8_t *place = reserve(as, length);

    if (place)
        memcpy(place, bytes, FETCH_SIZE); /* reserve leaves room for the excess */
    return place;
}

static inline void fill_in(uint8_t *place, int64_t value, unsigned count)
{
    if (count == 1)
        *place = (uint8_t)value;
    else if (count == 2)
        memcpy(place, &value, 2);
    else if (count == 4)
        memcpy(place, &value, 4);
    else
        memcpy(place, &value, 8);
}

ALWAYS_INLINE X86Insn insn_of(unsigned mnemonic, bool locked, const X86Operand *operands, int count)
{
    X86Insn insn = {.mnemonic = mnemonic, .locked = locked};

    memcpy(insn.operands, operands, count * sizeof *operands);
    return insn;
}

/* The first `count` operands are all that there are. */
ALWAYS_INLINE void assemble_shape(Assembler *as, unsigned mnemonic, bool locked, const X86Operand *operands, int count)
{
    uint64_t numbers = (mnemonic << 1 | locked) << 1 | (count > 2), hash = 0;
    unsigned sizes[X86_MAX_OPERANDS] = {0};

#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        const X86Operand *o = &operands[i];

        hash = (hash + form_of(o)) * 0xd6e8feb86659fd93;
        if (!o->value && o->reg != ZYDIS_REGISTER_RIP)
            continue;
        sizes[i] = free_bytes(o);
        if (!sizes[i] && (uint64_t)o->value > UINT8_MAX) {
            assemble_afresh(as, insn_of(mnemonic, locked, operands, count));
            return;
        }
        numbers |= (sizes[i] ? 256 + sizes[i] * 2 + (o->value < 0) : (uint64_t)o->value) << (16 + 9 * i);
    }

    uint16_t *place = &as->places[((hash ^ hash >> 32) + numbers) * 0x9e3779b97f4a7c15 >> (64 - ENCODING_HASH_BITS)];
    const struct Encoding *encoding = &as->remembered[*place];
    uint64_t difference = encoding->numbers ^ numbers;

#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        difference |= encoding->forms[i] ^ form_of(&operands[i]);
    if (__builtin_expect(difference != 0, false)) {
        const X86Insn insn = insn_of(mnemonic, locked, operands, count);

        encoding = remember(as, place, &insn, numbers);
    }

    uint8_t *bytes = copy_encoding(as, encoding->bytes, encoding->length);

#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        const X86Operand *o = &operands[i];

        if (sizes[i] && bytes)
            fill_in(bytes + encoding->places[i], o->value - (o->reg == ZYDIS_REGISTER_RIP ? (intptr_t)as->next : 0),
                    sizes[i]);
    }
}

void assemble(Assembler *as, const X86Insn *insn)
{
    if (!as->is_muted)
        assemble_shape(as, insn->mnemonic, insn->locked, insn->operands, X86_MAX_OPERANDS);
}

void assemble_pair(Assembler *as, ZydisMnemonic mnemonic, X86Operand first, X86Operand second)
{
    if (!as->is_muted)
        assemble_shape(as, mnemonic, false, (const X86Operand[]){first, second}, 2);
}

static void pad(Assembler *as, size_t size)
{
    uint8_t *place = size ? reserve(as, size) : NULL;

    if (place)
        ZydisEncoderNopFill(place, size);
}

void assemble_align(Assembler *as, unsigned alignment)
{
    pad(as, -(uintptr_t)as->next % alignment);
}

void assemble_make_patchable(Assembler *as)
{
    size_t left = FETCH_SIZE - ((uintptr_t)as->next + JUMP_SIZE - sizeof(int32_t)) % FETCH_SIZE;

    pad(as, left < sizeof(int32_t) ? left : 0);
}

/* Half of all instructions are these, so they have a table of their own. */
static const uint8_t *transfer(Assembler *as, struct Encoding *encoding, ZydisMnemonic mnemonic, const uint8_t *target)
{
    if (!encoding->length)
        learn(encoding, &(X86Insn){.mnemonic = mnemonic, .operands = {imm(0)}});
    if (copy_encoding(as, encoding->bytes, encoding->length) && target)
        host_patch(as->space, as->next, target);
    return as->next;
}

const uint8_t *assemble_jump(Assembler *as, HostCond cond, const uint8_t *target)
{
    if (cond == CC_NEVER)
        return NULL;
    return transfer(as, &as->jumps[cond], cond == CC_ALWAYS ? ZYDIS_MNEMONIC_JMP : jumps[cond], target);
}

const uint8_t *assemble_call(Assembler *as, const uint8_t *target)
{
    return transfer(as, &as->call, ZYDIS_MNEMONIC_CALL, target);
}
