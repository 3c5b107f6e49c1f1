/* What EVEX adds to an instruction: width, a write mask, broadcast and rounding.
 *
 * The routine is the one that VEX has. It sees no mask among its operands, and for 512 bits it runs once for each half.
 * x86_read_vector then gives it that half's share of an operand, and x86_write_vector takes its share of the result.
 * A routine whose lanes cross between the halves reads and writes them whole, and so runs only once. */
#pragma once

#include "cpu/ir/vector.h"
#include "cpu/x86/lift.h"

typedef struct X86Evex {
    unsigned half, half_count;
    /* The lanes that the mask counts, and their type in the result. For a result in k, it is the type compared. */
    unsigned lanes;
    Lane lane;

    /* A routine may change these three. A mask is IR_NONE if it has every lane, and may have bits beyond them. */
    IrRef mask;
    IrRef memory_mask; /* the lanes of the operand in memory that are reached at all */
    unsigned merged;   /* the operand whose lanes stay where the mask has none */

    X86Halves loaded, result;
    bool is_written;
    bool is_rehearsing; /* float operations only add to `rehearsal`, and nothing is written */
    IrRef rehearsal;
} X86Evex;

/* Runs the routine of an instruction that has this prefix. */
void x86_lift_evex(X86Lift *s, void (*routine)(X86Lift *s));

/* For vector_operands.c. */
IrRef x86_evex_read(X86Lift *s, unsigned operand);
void x86_evex_write(X86Lift *s, IrRef value);
void x86_evex_write_whole(X86Lift *s, X86Halves value);

/* In evex_memory.c. */
X86Halves x86_evex_load(X86Lift *s, unsigned operand);
void x86_evex_store(X86Lift *s, X86Halves value);

/* The mask, or all ones, with no bit beyond the lanes. */
IrRef x86_chosen_lanes(X86Lift *s);
/* For one half of a result of `lane`s, all ones in those that take their new value. */
IrRef x86_selector(X86Lift *s, Lane lane, IrType type, unsigned half);
