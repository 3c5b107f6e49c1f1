/* Every form of every instruction, found by decoding the opcode maps. */
#pragma once

#include "cpu/x86/x86.h"

enum { INSN_CAPACITY = 32, MNEMONICS = ZYDIS_MNEMONIC_MAX_VALUE + 1 };

/* Beside the X86_HAS bits of a host. */
#define HOST_JUDGES (X86_UNSUPPORTED >> 1)

typedef enum { FAMILY_INTEGER, FAMILY_X87, FAMILY_MMX, FAMILY_SSE, FAMILY_AVX, FAMILY_AVX512, FAMILIES } Family;

extern const char *const family_names[FAMILIES];

/* Bytes, with what Zydis makes of them. If they are no instruction, the mnemonic is ZYDIS_MNEMONIC_INVALID. */
typedef struct {
    uint8_t bytes[INSN_CAPACITY];
    unsigned length;
    ZydisDecodedInstruction in;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const void *definition;
} Insn;

#define REPEATS (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8, REX = 0x40, EVEX_SIZE = 4 };

/* The parts of an encoding. */
typedef struct {
    uint8_t prefixes[16], prefix_count;
    uint8_t rex;      /* also VEX's R, X, B and W */
    uint8_t vex_size; /* 0, 2, 3 or EVEX_SIZE */
    uint8_t pp, l, vvvv;
    uint8_t high_reg, z, b, aaa; /* only EVEX has these, and a fifth bit of vvvv */
    uint8_t map;                 /* 0, or 1 to 3 for 0F, 0F 38 and 0F 3A */
    uint8_t opcode;
    uint8_t tail[12]; /* ModRM, SIB, displacement and immediates */
} Fields;

typedef struct {
    Fields fields;
    uint64_t modrms; /* which values the low six bits of ModRM may have; 0 if there is none */
    uint64_t features;
    ZydisMnemonic mnemonic;
    Family family;
    bool has_memory, has_vvvv, accepts_lock;
} Form;

/* The forms are sorted by mnemonic. */
typedef struct {
    unsigned bits;
    uint64_t guest_features, host_features;
    Form *forms;
    unsigned form_count;
    unsigned first[MNEMONICS], count[MNEMONICS];
} Catalogue;

void catalogue_create(Catalogue *catalogue, unsigned bits, uint64_t guest_features, uint64_t host_features);
void catalogue_destroy(Catalogue *catalogue);

/* These return whether the bytes are an instruction. */
bool insn_assemble(Insn *insn, const Fields *fields, unsigned bits);
bool insn_decode(Insn *insn, unsigned bits);
Family insn_family(const Insn *insn);
/* Whether the guest has the instruction and a test may hold it. */
bool insn_is_testable(const Insn *insn, const Catalogue *catalogue);

/* Whether a list of words has this one. */
bool list_has(const char *list, const char *word);
