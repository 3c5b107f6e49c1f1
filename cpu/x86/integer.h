/* What the dispatcher and the general-purpose instructions share. */
#pragma once

#include "cpu/x86/lift.h"

typedef struct {
    void (*routine)(X86Lift *s);
    uint64_t parameter;
} X86Row;

extern const X86Row x86_rows[ZYDIS_MNEMONIC_MAX_VALUE + 1];

static inline unsigned x86_width(const X86Lift *s)
{
    return s->in->operand_width;
}

/* Arithmetic narrower than 32 bits is done in 32, and leaves anything above the result. */
static inline IrType x86_type(unsigned bits)
{
    return bits == 64 ? IR_I64 : IR_I32;
}

/* These work at the size of operand 0. */
static inline IrRef x86_op(X86Lift *s, IrCode code, IrRef a, IrRef b)
{
    return ir_binary(s->ir, code, x86_type(x86_bits(s, 0)), a, b);
}

static inline IrRef x86_op_imm(X86Lift *s, IrCode code, IrRef a, uint64_t b)
{
    return x86_op(s, code, a, ir_const(s->ir, b));
}

static inline IrRef x86_compare(X86Lift *s, Cond cond, IrRef a, IrRef b)
{
    return ir_cmp(s->ir, cond, ir_integer_type(x86_bits(s, 0)), a, b);
}

static inline IrRef x86_compare_imm(X86Lift *s, Cond cond, IrRef a, uint64_t b)
{
    return x86_compare(s, cond, a, ir_const(s->ir, b));
}

static inline void x86_set_flags(X86Lift *s, FlagsKind operation, IrRef a, IrRef b)
{
    ir_set_flags(s->ir, X86_SLOT(flags), flags_kind(operation, x86_bits(s, 0)), a, b);
}

static inline void x86_set_logic_flags(X86Lift *s, IrRef result)
{
    x86_set_flags(s, FLAGS_SUB, result, ir_const(s->ir, 0));
}

/* operands.c */
IrRef x86_zero_extend(X86Lift *s, IrRef value, unsigned bits);
IrRef x86_sign_extend(X86Lift *s, IrRef value, unsigned bits);
/* The sum that a memory operand names, of this type and not yet cut to the address size. */
IrRef x86_address_sum(X86Lift *s, unsigned operand, IrType type);
/* Adds the base of a segment. */
IrRef x86_segment_address(X86Lift *s, ZydisRegister segment, IrRef offset);
unsigned x86_register_number(ZydisRegister reg);
/* Replaces operand 0, which was read as `old`. With a lock prefix, that is one atomic step. */
void x86_update(X86Lift *s, IrRef old, IrRef value);
/* An IR_SWAP or IR_CAS of the memory operand. */
IrRef x86_exchange(X86Lift *s, IrCode code, unsigned operand, IrRef value, IrRef expected);
/* These change the flags that they name, to 0 or 1, and no others. */
void x86_set_carry_and_overflow(X86Lift *s, IrRef carry, IrRef overflow);
void x86_set_zero_flag(X86Lift *s, IrRef holds);

/* lift_stack.c. These count upward from the stack pointer, in operands of the instruction's width, and leave it
 * alone. */
IrRef x86_load_stack(X86Lift *s, int index);
void x86_store_stack(X86Lift *s, int index, IrRef value);
/* Adds that many operands, and then bytes, to the stack pointer. */
void x86_move_stack(X86Lift *s, int operands, uint64_t bytes);
void x86_push(X86Lift *s, IrRef value);

/* lift_flags.c. What popf does with the value. */
void x86_write_eflags(X86Lift *s, IrRef eflags);

/* lift_segments.c. A write may trap, and then changes the register. */
IrRef x86_read_selector(X86Lift *s, ZydisRegister segment);
void x86_write_selector(X86Lift *s, ZydisRegister segment, IrRef selector);
void x86_lift_far(X86Lift *s);

static inline bool x86_is_selector(const X86Lift *s, unsigned operand)
{
    return x86_is_register_in(s, operand, ZYDIS_REGISTER_ES, ZYDIS_REGISTER_GS);
}

/* lift_control.c. These work at the address size: one compares rcx with 0, and one adds to a register. */
IrRef x86_count_is(X86Lift *s, Cond cond);
void x86_advance(X86Lift *s, unsigned number, int64_t step);

/* lift_string.c. Whether the count is not zero, or IR_NONE if the instruction does not repeat. */
IrRef x86_string_has_work(X86Lift *s);

/* The part of EFLAGS that the mode holds, with the bits that are always set. */
static inline uint32_t x86_mode_flags(uint64_t mode)
{
    return X86_FIXED_FLAGS | (mode & X86_MODE_DF ? X86_DF : 0) | (mode & X86_MODE_TF ? X86_TF : 0);
}
