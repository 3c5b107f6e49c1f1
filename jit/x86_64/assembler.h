/* Writes x86-64 instructions into the code cache. */
#pragma once

#include "decode/x86/encode.h"
#include "jit/host.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15, XMM0, XMM15 = XMM0 + 15 };

/* As x86 numbers them: bit 0 negates. */
typedef enum {
    CC_O,
    CC_NO,
    CC_B,
    CC_AE,
    CC_E,
    CC_NE,
    CC_BE,
    CC_A,
    CC_S,
    CC_NS,
    CC_P,
    CC_NP,
    CC_L,
    CC_GE,
    CC_LE,
    CC_G,
    CC_ALWAYS,
    CC_NEVER,
} HostCond;

enum { ENCODING_HASH_BITS = 14, REMEMBERED_ENCODINGS = 1 << ENCODING_HASH_BITS };

typedef struct {
    const CodeSpace *space;
    const uint8_t *next; /* where the next instruction will run */
    const uint8_t *end;
    bool is_muted; /* nothing is written */
    bool is_full;  /* then nothing is written either */
    /* The same few shapes make up most code, and filling one in is ten times faster than encoding it. */
    struct Encoding {
        uint64_t numbers; /* the mnemonic, and the size or value of each operand's number */
        uint64_t forms[X86_MAX_OPERANDS];
        uint8_t bytes[X86_MAX_LENGTH], length;
        uint8_t places[X86_MAX_OPERANDS]; /* of each operand's number */
    } call, jumps[CC_ALWAYS + 1], remembered[1 + REMEMBERED_ENCODINGS];
    uint16_t places[REMEMBERED_ENCODINGS]; /* by hash, so that those in use lie together */
    unsigned remembered_count;
} Assembler;

static inline X86Operand sized(int number, unsigned size)
{
    /* Zydis lists the high bytes of the first four registers before spl. */
    unsigned name = number >= XMM0
                        ? (size == 32 ? ZYDIS_REGISTER_YMM0 : ZYDIS_REGISTER_XMM0) + (unsigned)(number - XMM0)
                    : size == 8 ? ZYDIS_REGISTER_RAX + (unsigned)number
                    : size == 4 ? ZYDIS_REGISTER_EAX + (unsigned)number
                    : size == 2 ? ZYDIS_REGISTER_AX + (unsigned)number
                                : ZYDIS_REGISTER_AL + (unsigned)(number < RSP ? number : number + 4);

    return (X86Operand){ZYDIS_OPERAND_TYPE_REGISTER, .reg = (uint16_t)name};
}

static inline X86Operand whole(int number)
{
    return sized(number, 8);
}

static inline X86Operand imm(int64_t value)
{
    return (X86Operand){ZYDIS_OPERAND_TYPE_IMMEDIATE, .value = value};
}

static inline X86Operand mem(int base, int64_t displacement, unsigned size)
{
    return (X86Operand){ZYDIS_OPERAND_TYPE_MEMORY, (uint8_t)size, .reg = whole(base).reg, .value = displacement};
}

static inline X86Operand indexed(int base, int index, unsigned scale, int64_t displacement, unsigned size)
{
    X86Operand operand = mem(base, displacement, size);

    operand.index = whole(index).reg;
    operand.scale = (uint8_t)scale;
    return operand;
}

/* Something in the code cache. */
static inline X86Operand in_cache(const void *address, unsigned size)
{
    return (X86Operand){ZYDIS_OPERAND_TYPE_MEMORY, (uint8_t)size, .reg = ZYDIS_REGISTER_RIP,
                        .value = (intptr_t)address};
}

static inline bool fits_32(uint64_t value)
{
    return (int64_t)value == (int32_t)value;
}

/* Starts after what the space has in use. */
void assemble_into(Assembler *as, const CodeSpace *space);
void assemble(Assembler *as, const X86Insn *insn);
void assemble_pair(Assembler *as, ZydisMnemonic mnemonic, X86Operand first, X86Operand second);
void assemble_data(Assembler *as, const void *bytes, size_t size);
/* Pads with no-ops. */
void assemble_align(Assembler *as, unsigned alignment);

/* Two operands, which is all that most instructions have, travel in registers. */
ALWAYS_INLINE void assemble_any(Assembler *as, X86Insn insn)
{
    if (insn.operands[2].type)
        assemble(
            as,
            &(X86Insn){insn.mnemonic, false, {insn.operands[0], insn.operands[1], insn.operands[2], insn.operands[3]}});
    else
        assemble_pair(as, insn.mnemonic, insn.operands[0], insn.operands[1]);
}

#define ASM_AS(as, which, ...) assemble_any(as, (X86Insn){.mnemonic = (which), .operands = {__VA_ARGS__}})
#define ASM(as, name, ...) ASM_AS(as, ZYDIS_MNEMONIC_##name, __VA_ARGS__)
#define ASM_BARE(as, name) assemble(as, &(X86Insn){.mnemonic = ZYDIS_MNEMONIC_##name})

/* These return the jump, for assemble_patch. The target may be NULL until then. */
const uint8_t *assemble_jump(Assembler *as, HostCond cond, const uint8_t *target);
const uint8_t *assemble_call(Assembler *as, const uint8_t *target);
/* Pads so that a jump or call which follows can be patched while other threads run it. */
void assemble_make_patchable(Assembler *as);
void assemble_patch(Assembler *as, const uint8_t *jump, const uint8_t *target);

ZydisMnemonic cmov_mnemonic(HostCond cond);
ZydisMnemonic set_mnemonic(HostCond cond);
