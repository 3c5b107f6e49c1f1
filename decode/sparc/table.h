/* The .def files as data, for the decoder, the encoder, the printer and the assembler. */
#pragma once

#include "decode/sparc/sparc.h"

#define BITS(high, low) ((2U << (high)) - (1U << (low)))

/* The opcode column. */
#define FORMAT1 (1U << 30)
#define FORMAT2(op2) ((op2) << 22)
#define ARITH(op3) (2U << 30 | (op3) << 19)
#define MEMORY(op3) (3U << 30 | (op3) << 19)
#define FPOP1(opf) (ARITH(0x34) | (opf) << 5)
#define FPOP2(opf) (ARITH(0x35) | (opf) << 5)
#define IMPDEP1(opf) (ARITH(0x36) | (opf) << 5)
#define IMPDEP2(op5) (ARITH(0x37) | (op5) << 5)
#define RD_IS(value) ((value) << 25)
#define RS1_IS(value) ((value) << 14)
enum { X_BIT = 1 << 12, I_BIT = 1 << 13 };

typedef enum {
#define FIELD(name, ...) FIELD_##name,
#include "decode/sparc/fields.def"
#undef FIELD
} FieldId;

typedef uint64_t FieldSet;
#define HAS(field) ((FieldSet)1 << FIELD_##field)

typedef enum {
    NONE,
#define OPERAND(name, ...) name,
#include "decode/sparc/operands.def"
#undef OPERAND
} OperandId;

/* How an operand is written. */
typedef enum {
    SYNTAX_CONDITION,
    SYNTAX_CP_CONDITION,
    SYNTAX_BRANCH_RCOND,
    SYNTAX_MOVE_RCOND,
    SYNTAX_ANNUL,
    SYNTAX_PREDICT, /* the last that joins the mnemonic */
    SYNTAX_INTEGER,
    SYNTAX_SINGLE,
    SYNTAX_DOUBLE,
    SYNTAX_QUAD,
    SYNTAX_COPROCESSOR,
    SYNTAX_ASR,
    SYNTAX_PRIVILEGED,
    SYNTAX_NAME,
    SYNTAX_CC,
    SYNTAX_OPTIONAL_CC, /* left out when it is the one that V8 has */
    SYNTAX_OPERAND2,
    SYNTAX_ADDRESS,
    SYNTAX_ASI,
    SYNTAX_SUM, /* an address without its brackets */
    SYNTAX_LABEL,
    SYNTAX_HI,
    SYNTAX_NUMBER,
    SYNTAX_HEX,
    SYNTAX_MEMBAR_MASK,
    SYNTAX_PREFETCH_FCN,
} Syntax;

typedef struct {
    FieldSet fields;
    Syntax syntax;
    char name[16];
} Operand;

enum { MAX_OPERANDS = 5 };

/* The text of an instruction. Names are arrays, so that the tables need no relocation at start-up. */
typedef struct {
    char mnemonic[14];
    uint8_t operands[MAX_OPERANDS + 1]; /* OperandIds, up to NONE */
} Form;

typedef struct {
    Form form;
    uint32_t opcode;
    SparcFeature feature;
} Row;

enum { REGISTER_O7 = 15, REGISTER_I7 = 31 };

/* What an alias may ask of an instruction. */
typedef enum {
    ON_V8 = 1 << 0,
    ON_V9 = 1 << 1,
    REGISTER = 1 << 2,
    IMMEDIATE = 1 << 3,
    RD_ZERO = 1 << 4,
    RD_O7 = 1 << 5,
    RD_IS_RS1 = 1 << 6,
    RD_IS_RS2 = 1 << 7,
    RS1_ZERO = 1 << 8,
    RS1_O7 = 1 << 9,
    RS1_I7 = 1 << 10,
    OP2_ZERO = 1 << 11, /* %g0 or 0 */
    IMM_ZERO = 1 << 12,
    IMM_ONE = 1 << 13,
    IMM_EIGHT = 1 << 14,
    ASI_PRIMARY = 1 << 15,
    ASI_PRIMARY_LITTLE = 1 << 16,
    PLAIN_ASR = 1 << 17, /* rd is %y, or a state register without a name */
} Fact;

typedef struct {
    SparcOp op;
    uint32_t facts;
    Form form;
} Alias;

#define UNWRAP(...) __VA_ARGS__

extern const Operand sparc_operands[];
extern const Row sparc_rows[SPARC_OP_COUNT];
extern const Alias sparc_aliases[]; /* up to SPARC_INVALID */

/* Which of rd, rs1, rs2 and rs3 an operand that is one register names. */
SparcRegisterField sparc_operand_field(const Operand *operand);
/* The values of SparcInsn's `imm` that the operand's field can hold. */
void sparc_operand_range(const Operand *operand, int64_t *min, int64_t *max);
