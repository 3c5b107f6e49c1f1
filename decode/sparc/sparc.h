/* SPARC instructions as words, fields and text. Each is one row of insns.def. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A processor is a set of these; a row names the one that it needs. */
typedef enum {
    SPARC_V8 = 1 << 0,      /* V8 instructions that V9 kept */
    SPARC_V8_ONLY = 1 << 1, /* those that V9 dropped or gave another meaning */
    SPARC_V9 = 1 << 2,
    SPARC_VIS1 = 1 << 3,
    SPARC_VIS2 = 1 << 4,
    SPARC_VIS3 = 1 << 5,
    SPARC_FMAF = 1 << 6,
    SPARC_ADDRESS_MASK = 1 << 7, /* V8+: a V9 processor whose addresses have 32 bits. Only the printer asks. */
    SPARC_LEON = 1 << 8,
    SPARC_V9_OR_LEON = SPARC_V9 | SPARC_LEON,
} SparcFeature;

enum {
    SPARC_ALL_V8 = SPARC_V8 | SPARC_V8_ONLY,
    SPARC_ALL_LEON = SPARC_ALL_V8 | SPARC_LEON,
    SPARC_ALL_V9 = SPARC_V8 | SPARC_V9 | SPARC_VIS1 | SPARC_VIS2 | SPARC_VIS3 | SPARC_FMAF,
};

typedef enum {
    SPARC_INVALID,
#define INSN(id, ...) SPARC_##id,
#include "decode/sparc/insns.def"
#undef INSN
    SPARC_OP_COUNT
} SparcOp;

typedef enum { SPARC_FCC0, SPARC_FCC1, SPARC_FCC2, SPARC_FCC3, SPARC_ICC, SPARC_XCC = 6 } SparcCc;

/* Of SparcInsn.cond. Its top bit negates the rest. */
enum { SPARC_NEVER = 0, SPARC_ALWAYS = 8 };

/* Fields that an instruction lacks are zero. */
typedef struct {
    SparcOp op;
    uint8_t rd, rs1, rs2, rs3; /* as the assembler numbers them: %f34 is 34 */
    uint8_t cond;              /* the cond or rcond field */
    uint8_t cc;                /* a SparcCc, also where the encoding only implies it */
    uint8_t asi;               /* imm_asi; with has_imm the space is %asi, and casa still has its rs2 */
    bool has_imm, annul, predict;
    int64_t imm; /* sign-extended; the value that sethi makes; a transfer's distance in bytes */
} SparcInsn;

/* Gives SPARC_INVALID for a word that a processor with these features does not have. */
SparcInsn sparc_decode(uint32_t word, uint32_t features);
/* Reserved bits come out zero, and a value too large for its field is cut short. */
uint32_t sparc_encode(const SparcInsn *insn);
/* The feature that the instruction needs. */
SparcFeature sparc_feature(SparcOp op);

typedef enum { SPARC_FIELD_RD, SPARC_FIELD_RS1, SPARC_FIELD_RS2, SPARC_FIELD_RS3 } SparcRegisterField;
typedef enum {
    SPARC_KIND_NONE,
    SPARC_KIND_INTEGER,
    SPARC_KIND_SINGLE,
    SPARC_KIND_DOUBLE,
    SPARC_KIND_QUAD,
} SparcRegisterKind;

/* What the field names, where it is an operand by itself: not part of an address, nor an immediate's alternative. */
SparcRegisterKind sparc_register_kind(SparcOp op, SparcRegisterField field);

/* Finds where a branch or call at `pc` goes. False for any other instruction. */
bool sparc_target(const SparcInsn *insn, uint64_t pc, uint32_t features, uint64_t *target);

enum { SPARC_TEXT_SIZE = 96 };

/* Writes the instruction at `pc` in GNU syntax, and returns the text's length. */
size_t sparc_print(const SparcInsn *insn, uint64_t pc, uint32_t features, char text[SPARC_TEXT_SIZE]);
