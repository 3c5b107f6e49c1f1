/* What the families of vector operations share. Each has a table of VectorForms, by operation and lane type. */
#pragma once

#include "cpu/ir/vector.h"
#include "jit/x86_64/emitter.h"

/* Without any of these, the host's operands are the result and then the operation's, in order. */
enum {
    FORM_IMMEDIATE = 1 << 0,   /* the low byte of imm comes last */
    FORM_NO_MEMORY = 1 << 1,   /* otherwise b, or a lone a, may be read from its slot */
    FORM_COMMUTES = 1 << 2,    /* so a may be, in place of b */
    FORM_SWAPPED = 1 << 3,     /* b comes before a */
    FORM_DOUBLED = 1 << 4,     /* a lone a is given twice */
    FORM_DESTRUCTIVE = 1 << 5, /* a is not given, but starts in the result; the last operand may be in its slot */
    FORM_GIVES_MASK = 1 << 6,  /* the result comes in a mask register, with a bit for each lane */
    FORM_SILENT = 1 << 7,      /* the prefix does what VECTOR_SILENT and VECTOR_OWN_ROUNDING ask for */
};

typedef enum {
    HOST_BASELINE,
    HOST_AES,
    HOST_PCLMUL,
    HOST_VAES,
    HOST_VPCLMUL,
    HOST_SHA,
    HOST_F16C,
    /* These have an EVEX prefix. */
    HOST_AVX512,      /* F, VL, BW, DQ and CD */
    HOST_AVX512_BITS, /* also VBMI, BITALG and VPOPCNTDQ */
} HostFeature;

typedef struct {
    uint16_t mnemonic; /* a ZydisMnemonic, or 0 if the host has none */
    uint8_t shape;
    uint8_t feature;     /* a HostFeature */
    uint8_t source_size; /* of the operand that may be in memory, if that is not the operation's size */
} VectorForm;

#define FORM(name, ...)                             \
    {                                               \
        ZYDIS_MNEMONIC_##name, .shape = __VA_ARGS__ \
    }

bool host_has(HostFeature feature);

static inline bool host_has_form(VectorForm form)
{
    return form.mnemonic && host_has(form.feature);
}

VectorForm integer_form(const IrOp *op);
VectorForm shuffle_form(const IrOp *op);
VectorForm float_form(const IrOp *op);

/* In vector_evex.c. Assembles what emit_vector_form has made of an operation. */
void emit_evex(Emitter *e, const IrOp *op, X86Insn insn, unsigned shape);

/* Ask this before taking the result. If it holds, and the operand may be in memory, call absorb_load just before
 * assembling: if the load is still the last code, that takes it back and puts its address in the operand. */
bool is_sole_use_of_load(const Emitter *e, IrRef value);
bool absorb_load(Emitter *e, X86Operand *operand, unsigned size);

/* Each of these fails, having emitted nothing, if the host cannot do the operation. C code then does it.
 * `op` may be a changed copy of the current operation: another imm, or fewer operands. */
bool emit_vector_form(Emitter *e, const IrOp *op, VectorForm form);
bool emit_vector_integer(Emitter *e, const IrOp *op);
bool emit_vector_shuffle(Emitter *e, const IrOp *op);
bool emit_vector_float(Emitter *e, const IrOp *op);

/* Appends operations that the host has in place of a conversion that it lacks, or returns IR_NONE. */
IrRef lower_conversion(Ir *ir, const IrOp *op);
IrRef lower_permutation(Ir *ir, const IrOp *op);
/* The same, but what it appends ends in the operation itself, with VECTOR_GUESSED. */
IrRef lower_by_guess(Ir *ir, IrOp op);

/* In imm: c is the result, unless one of its lanes is a NaN. */
enum { VECTOR_GUESSED = 1 << 15 };

enum { LOOK_UP_WORDS = 64 };
/* For each index of 32 bits, the word that it names. */
IrRef look_up_words(Ir *ir, IrType type, const uint32_t words[LOOK_UP_WORDS], IrRef indices);
