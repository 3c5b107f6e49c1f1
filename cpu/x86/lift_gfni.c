/* GFNI, which takes bytes as members of AES's field, or as vectors of bits. */
#include "cpu/ir/shuffle.h"
#include "cpu/x86/lift.h"

#define DO(op, a, b) ir_vector(s->ir, VECTOR_##op, LANE_8, x86_vector_type(s), a, b)
#define SHIFT(op, a, count) ir_vector_imm(s->ir, VECTOR_##op##_IMM, LANE_16, x86_vector_type(s), a, IR_NONE, count)
#define SPLAT(value) ir_vector_splat(s->ir, LANE_8, x86_vector_type(s), value)

/* Horner's rule, from the top bit of b. */
void x86_lift_gfni_multiply(X86Lift *s)
{
    IrRef b = x86_read_vector(s, x86_source(s, 1)), a = x86_read_vector(s, x86_source(s, 0));
    IrRef zero = SPLAT(0), polynomial = SPLAT(0x1b), product = DO(AND, DO(GREATER_S, zero, b), a);

    for (unsigned i = 1; i < 8; i++) {
        IrRef reduction = DO(AND, DO(GREATER_S, zero, product), polynomial);

        b = DO(ADD, b, b);
        product = DO(XOR, DO(ADD, product, product), reduction);
        product = DO(XOR, product, DO(AND, DO(GREATER_S, zero, b), a));
    }
    x86_write_vector(s, 0, product);
}

/* Each run of `width` bits has the parity of one bit of the result: of bit `first`, then `first + width`, and so on.
 * The highest byte of a matrix is the row for bit 0. */
static IrRef parities(X86Lift *s, IrRef x, IrRef matrix, unsigned first, unsigned width)
{
    if (width == 8) {
        IrWide row;

        for (unsigned i = 0; i < sizeof row; i++)
            row.u8[i] = (uint8_t)((i | 7) - first);
        return DO(AND, x, ir_shuffle(s->ir, x86_vector_type(s), matrix, IR_NONE, row));
    }

    IrRef low = parities(s, x, matrix, first, 2 * width), high = parities(s, x, matrix, first + width, 2 * width);
    IrRef low_runs = SPLAT(UINT8_MAX / ((1U << width) + 1));

    low = DO(AND, low_runs, DO(XOR, low, SHIFT(SHR, low, width)));
    return DO(OR, low, DO(AND_NOT, low_runs, DO(XOR, high, SHIFT(SHL, high, width))));
}

/* The parameter says whether the bytes are first inverted. */
void x86_lift_gfni_affine(X86Lift *s)
{
    IrRef matrix = x86_read_vector(s, x86_source(s, 1)), x = x86_read_vector(s, x86_source(s, 0));
    IrRef product = parities(s, s->parameter ? DO(FIELD_INVERSE, x, IR_NONE) : x, matrix, 0, 1);

    x86_write_vector(s, 0, DO(XOR, product, SPLAT(x86_imm8(s))));
}
