/* What the routines that lift x86 instructions share. insns.def names the routine for each mnemonic.
 *
 * Operands go by their place in Intel's syntax, from 0. All that can stop comes before the first PUT, so a routine
 * reads first, then writes its memory operand, and writes registers and flags last. */
#pragma once

#include "cpu/ir/lifter.h"
#include "cpu/ir/vector.h"
#include "cpu/x86/x86.h"

#define X86_SLOT(field) ((IrSlot)offsetof(X86Cpu, field))

static inline IrSlot x86_general_slot(unsigned number)
{
    return X86_SLOT(r) + (IrSlot)sizeof(uint64_t) * number;
}

static inline IrSlot x86_vector_slot(unsigned number)
{
    return X86_SLOT(v) + (IrSlot)sizeof(X86Vector) * number;
}

static inline IrSlot x86_mmx_slot(unsigned number)
{
    return X86_SLOT(x87.registers) + (IrSlot)sizeof(Extended) * number;
}

static inline IrSlot x86_opmask_slot(unsigned number)
{
    return X86_SLOT(k) + (IrSlot)sizeof(uint64_t) * number;
}

static inline IrSlot x86_base_slot(X86SegmentName name)
{
    return X86_SLOT(segments[0].base) + (IrSlot)sizeof(X86Segment) * name;
}

/* One instruction on its way to IR. A routine that changes the mode by a constant just writes `lifter->mode`. */
typedef struct {
    Lifter *lifter;
    Ir *ir;
    const ZydisDecodedInstruction *in;
    const ZydisDecodedOperand *operands; /* the visible ones */
    uint64_t parameter;                  /* from the instruction's row */
    uint64_t next;                       /* the address of the next instruction */
    IrRef next_mode;                     /* set by an instruction whose effect on the mode is known only at run time */
    IrRef address;                       /* of the memory operand, once it has been worked out */
    IrRef reached;                       /* if set, the lanes of it that a mask selects, as bits */
    bool is_exhausted;                   /* it started in X86_MODE_EXHAUSTED */
    IrRef undefined_flags;               /* what X86Cpu.undefined_flags is to become, if it changes */
    struct X86Evex *evex;                /* set for an instruction with that prefix: see evex.h */
} X86Lift;

#define INSN(mnemonic, routine, parameter) void routine(X86Lift *s);
#include "cpu/x86/insns.def"
#undef INSN

/* Guest.lift */
void x86_lift(Lifter *lifter);

/* Control, in lift.c. */

/* Ends the block with a trap of this instruction. */
void x86_trap(X86Lift *s, X86Trap kind, uint64_t value);
void x86_trap_if(X86Lift *s, IrRef condition, X86Trap kind);
/* Ends the block with an IR_JUMP, IR_CALL or IR_RETURN. */
void x86_jump(X86Lift *s, IrCode code, IrRef target);
/* Ends the block: if the condition holds, at `target` in `mode`, and otherwise at the next instruction. */
void x86_branch(X86Lift *s, IrRef condition, uint64_t target, uint32_t mode);

/* Operands, in operands.c. */

static inline bool x86_in_64(const X86Lift *s)
{
    return s->in->machine_mode == ZYDIS_MACHINE_MODE_LONG_64;
}

static inline unsigned x86_operand_count(const X86Lift *s)
{
    return s->in->operand_count_visible;
}

static inline bool x86_is_memory(const X86Lift *s, unsigned operand)
{
    return s->operands[operand].type == ZYDIS_OPERAND_TYPE_MEMORY;
}

static inline bool x86_is_register_in(const X86Lift *s, unsigned operand, ZydisRegister first, ZydisRegister last)
{
    const ZydisDecodedOperand *op = &s->operands[operand];

    return op->type == ZYDIS_OPERAND_TYPE_REGISTER && op->reg.value >= first && op->reg.value <= last;
}

static inline bool x86_ends_in_immediate(const X86Lift *s)
{
    return s->operands[x86_operand_count(s) - 1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

static inline unsigned x86_bits(const X86Lift *s, unsigned operand)
{
    return s->operands[operand].size;
}

/* The last operand, when that is an 8-bit immediate. */
static inline unsigned x86_imm8(const X86Lift *s)
{
    return (uint8_t)s->operands[x86_operand_count(s) - 1].imm.value.u;
}

/* The bytes of arguments that a return pops. */
static inline unsigned x86_popped_bytes(const X86Lift *s)
{
    return x86_operand_count(s) ? (uint16_t)s->operands[0].imm.value.u : 0;
}

/* The size in an IrAccess. */
static inline unsigned x86_size(unsigned bits)
{
    return bits == 80 ? IR_80 : (unsigned)__builtin_ctz(bits) - 3;
}

/* The IrAccess bit that makes addresses wrap in 32-bit mode. */
static inline unsigned x86_wrapping(const X86Lift *s)
{
    return x86_in_64(s) ? 0 : IR_ADDRESS_32;
}

/* The address of a memory operand, without and with its segment's base. A vector index is left out. */
IrRef x86_effective_address(X86Lift *s, unsigned operand);
IrRef x86_address(X86Lift *s, unsigned operand);
/* Cuts an offset to the instruction's address size, and adds the base of the segment. */
IrRef x86_linear_address(X86Lift *s, ZydisRegister segment, IrRef offset);
/* Faults if the segment allows no store. x86_address does so by itself. */
void x86_check_writable(X86Lift *s, ZydisRegister segment);
/* The segment of an implicit operand such as [rsi]: ds, unless a prefix names another. */
ZydisRegister x86_data_segment(const X86Lift *s);
/* ir_load and ir_store, with addresses that wrap in 32-bit mode. */
IrRef x86_load(X86Lift *s, IrType type, unsigned access, IrRef address);
void x86_store(X86Lift *s, IrType type, unsigned access, IrRef address, IrRef value);

/* A whole general register. */
IrRef x86_get(X86Lift *s, unsigned number);
/* Writes the low 8, 16, 32 or 64 bits of a value to a general register. A write of 32 clears the upper half. */
void x86_put(X86Lift *s, unsigned number, unsigned bits, IrRef value);
/* A general register, memory or an immediate. x86_read leaves anything above the operand's size, which is cheapest. */
IrRef x86_read(X86Lift *s, unsigned operand);
IrRef x86_read_unsigned(X86Lift *s, unsigned operand);
IrRef x86_read_signed(X86Lift *s, unsigned operand);
void x86_write(X86Lift *s, unsigned operand, IrRef value);

/* Flags, in operands.c. */

IrRef x86_condition(X86Lift *s, Cond cond);
/* All six status flags, in their places in EFLAGS. No other bit may be set. */
IrRef x86_status(X86Lift *s);
void x86_set_status(X86Lift *s, IrRef status);
/* What fcomi does, from a FloatOrder. */
void x86_set_order(X86Lift *s, IrRef order);

/* What an instruction does with the whole of the x87's state. */
typedef enum {
    X87_SAVES = 1 << 0,
    X87_RESTORES = 1 << 1,
    X87_REGISTERS = 1 << 2,
    X87_INITIALISES = 1 << 3
} X87Transfer;

/* The dispatcher puts these around an instruction that names an MMX register. */
void x86_before_mmx(X86Lift *s);
void x86_after_mmx(X86Lift *s);

/* Vector and MMX operands, in vector_operands.c. Every vector instruction goes through these, so that masking has one
 * place to go. Before an instruction that names an MMX register, the dispatcher has made the x87 ready for it. */

/* EVEX counts as VEX. */
static inline bool x86_is_vex(const X86Lift *s)
{
    return s->in->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX || s->evex;
}

/* The operand that is source `n` of an instruction whose legacy form overwrites source 0. */
static inline unsigned x86_source(const X86Lift *s, unsigned n)
{
    return n + x86_is_vex(s);
}

static inline bool x86_is_mmx(const X86Lift *s, unsigned operand)
{
    return x86_is_register_in(s, operand, ZYDIS_REGISTER_MM0, ZYDIS_REGISTER_MM7);
}

/* IR_V256 if the prefix asks for that or more, and otherwise IR_V128. */
static inline IrType x86_vector_type(const X86Lift *s)
{
    return s->in->avx.vector_length >= 256 ? IR_V256 : IR_V128;
}

/* A register gives all of its slot: for VEX that is an IR_V256 even if the operand is an xmm, and above an MMX register
 * lies its exponent. Memory and general registers are zero-extended to an IR_V128, unless they have 256 bits.
 * Memory must be aligned where the instruction's exception class says so. */
IrRef x86_read_vector(X86Lift *s, unsigned operand);
/* Writes as many low bits of a vector as memory, a general register or an MMX register has. An xmm or ymm register is
 * written whole, whatever size Zydis gives the operand, and VEX clears what lies above it. */
void x86_write_vector(X86Lift *s, unsigned operand, IrRef value);
/* The same for a register that no operand names. `type` says whether it is an xmm or a ymm. */
IrRef x86_get_vector(X86Lift *s, unsigned number);
void x86_put_vector(X86Lift *s, unsigned number, IrType type, IrRef value);
/* The number of an MMX or vector register. */
unsigned x86_vector_number(ZydisRegister reg);

/* A vector of any width. The second half is IR_NONE for one of less than 512 bits. */
typedef struct {
    IrRef half[2];
} X86Halves;

/* For the instructions whose lanes cross between the halves. The result is operand 0. */
X86Halves x86_read_whole(X86Lift *s, unsigned operand);
void x86_write_whole(X86Lift *s, X86Halves value);
X86Halves x86_get_whole(X86Lift *s, ZydisRegister reg);
/* What those come down to, with no mask or broadcast. Memory has at most 256 bits. */
X86Halves x86_read_operand(X86Lift *s, unsigned operand);
void x86_write_operand(X86Lift *s, unsigned operand, X86Halves value);
/* Clears what lies above a register's ymm, unless the mode says that nothing does. */
void x86_clear_upper_half(X86Lift *s, unsigned number);
bool x86_needs_alignment(const X86Lift *s, unsigned bits);

/* The IrAccess of a masked load or store. */
static inline unsigned x86_lane_access(const X86Lift *s, IrType type, Lane lane)
{
    return x86_size(8 * ir_type_size(type)) | x86_wrapping(s) |
           (unsigned)__builtin_ctz(lane_size(lane)) << IR_LANE_SHIFT;
}

/* In lift_masked.c. Sets `reached` from the signs of the first `count` lanes of a vector. */
void x86_note_reached(X86Lift *s, IrRef mask, Lane lane, unsigned count);

/* The two fields of a row in packed.def. */
static inline VectorOp x86_row_op(const X86Lift *s)
{
    return vector_op((uint32_t)s->parameter);
}

static inline Lane x86_row_lane(const X86Lift *s)
{
    return vector_lane((uint32_t)s->parameter);
}

/* In lift_shuffle.c. Fails, having done nothing, if this form of the instruction is no constant shuffle. */
bool x86_lift_constant_shuffle(X86Lift *s);

/* Mask registers, in lift_opmask.c. */

IrRef x86_get_opmask(X86Lift *s, ZydisRegister reg);
void x86_put_opmask(X86Lift *s, ZydisRegister reg, IrRef value);

static inline bool x86_is_opmask(const X86Lift *s, unsigned operand)
{
    return x86_is_register_in(s, operand, ZYDIS_REGISTER_K0, ZYDIS_REGISTER_K7);
}

static inline IrRef x86_read_opmask(X86Lift *s, unsigned operand)
{
    return x86_get_opmask(s, s->operands[operand].reg.value);
}

static inline void x86_write_opmask(X86Lift *s, unsigned operand, IrRef value)
{
    x86_put_opmask(s, s->operands[operand].reg.value, value);
}

/* Float exceptions, in mxcsr.c. */

/* Whether EVEX suppresses them all, as it also does where it gives the rounding. */
static inline bool x86_is_silent(const X86Lift *s)
{
    return s->in->avx.has_sae || s->in->avx.rounding.mode != ZYDIS_ROUNDING_MODE_INVALID;
}

/* Raises #XM if what a VECTOR_REHEARSE gave holds an unmasked exception. */
void x86_check_rehearsal(X86Lift *s, IrRef rehearsal);
