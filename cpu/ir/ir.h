/* The intermediate representation, in which the meaning of every guest instruction is written.
 *
 * A block is a straight list of operations, each of which names earlier ones as its operands. Registers are slots in
 * the guest's structure, read by GET and written by PUT. One rule makes every stop exact: within an instruction, all
 * that can stop comes before the first PUT, so a stop finds the registers as the instruction found them. The one
 * exception is marked by IR_RESUMES. */
#pragma once

#include "cpu/cpu.h"
#include "cpu/ir/extended.h"
#include "cpu/ir/flags.h"
#include "decode/basics.h"

enum {
    IR_VALUE = 1 << 0,
    IR_EFFECT = 1 << 1,   /* is kept even if nothing uses it */
    IR_MAY_STOP = 1 << 2, /* may trap, or hand the instruction from the JIT to the interpreter */
    IR_SHARED = 1 << 3,   /* equal operands give an equal result */
    IR_COMMUTES = 1 << 4,
    IR_LAST = 1 << 5,
    IR_LOOKS = 1 << 6, /* every slot may be seen there */
    IR_PURE = IR_VALUE | IR_SHARED,
    IR_STOPS = IR_EFFECT | IR_MAY_STOP | IR_LOOKS,
    IR_FLOAT = IR_VALUE | IR_EFFECT,
    IR_ARITHMETIC = IR_FLOAT | IR_STOPS, /* the JIT may leave rare operands to the interpreter */
    IR_ENDS = IR_EFFECT | IR_LAST,
};

typedef enum {
#define OP(id, name, properties) IR_##id,
#include "cpu/ir/ops.def"
#undef OP
    IR_CODE_COUNT
} IrCode;

typedef enum {
    IR_I64,
    IR_I32,
    IR_I16, /* these two are only for IR_CMP */
    IR_I8,
    IR_F32,
    IR_F64,
    IR_V128,
    IR_V256,
    IR_F80, /* no value has this type: see ir_extended */
} IrType;

/* The bytes of a vector, with lane 0 first. */
typedef union {
    uint8_t u8[32];
    uint16_t u16[16];
    uint32_t u32[8];
    uint64_t u64[4];
} IrWide;

/* The index of an operation. */
typedef uint16_t IrRef;
enum { IR_NONE = 0 };

/* An offset in the guest's structure, or IR_BANKED and an index in the bank. A slot holds any type but the narrow
 * integers; float slots may overlap one another. */
typedef uint32_t IrSlot;
enum { IR_BANKED = 1 << 24 };

typedef enum {
    IR_8 = 0,
    IR_16,
    IR_32,
    IR_64,
    IR_128, /* the wide sizes, and any access of a wide type, are little-endian */
    IR_256,
    IR_512, /* only for IR_PROBE */
    IR_80,
    IR_SIZE = 7,
    IR_SIGNED = 1 << 3,
    IR_BIG_ENDIAN = 1 << 4,
    IR_ALIGNED = 1 << 5,      /* a misaligned address traps */
    IR_HALF_ALIGNED = 1 << 6, /* the same, but half the size is enough */
    IR_ADDRESS_32 = 1 << 7,   /* the address is taken modulo 2^32 */
    IR_NO_FAULT = 1 << 8,     /* a load of what cannot be read gives 0 */
    IR_HALVES = 1 << 9,       /* advice: the two halves of what is loaded will be used apart */
    IR_LANE_SHIFT = 14,       /* two bits give the size of a masked access's lanes */
    IR_RESUMES = 1 << 16,     /* from this masked access on, the instruction's PUTs record how far it has got */
} IrAccess;

typedef struct {
    const char *name;
    /* IR_COMPUTE passes no processor. */
    uint64_t (*function)(Cpu *cpu, uint64_t a, uint64_t b, uint64_t c);
} IrHelper;

typedef struct {
    uint8_t code, type;
    IrRef args[3];
    uint32_t aux;
    ExtendedInsn extended;
    union {
        uint64_t imm;
        const IrHelper *helper;
    };
} IrOp;

enum { MAX_DISPLACEMENT = MEMORY_GUARD / 4 }; /* of an access, either way */

/* The bits that a value is known to have. */
typedef struct {
    uint64_t zeros, ones;
} IrBits;

static inline bool ir_is_exact(IrBits bits)
{
    return (bits.zeros | bits.ones) == UINT64_MAX;
}

/* What the builder knows of a slot. */
typedef struct {
    IrSlot slot;
    uint8_t type;
    uint8_t group; /* if not 0, it equals the other slots of that group */
    IrRef value;   /* IR_NONE until the slot is read */
    IrRef put;     /* the operation that last wrote it, if any */
    IrBits bits;   /* what is known of it until then */
} IrKnown;

enum { IR_CAPACITY = 16384, IR_SHARED_BUCKETS = 512, IR_KNOWN_SLOTS = 255, IR_SLOT_KEYS = 65536 / 8 };

/* Operations, and what the builder knows of them. Building past the capacity sets `full` and adds nothing. */
typedef struct {
    unsigned count;
    bool full;
    unsigned bank_slots;
    IrRef first;     /* of the run whose values may be used */
    IrRef last_look; /* the last operation at which the slots could be seen */
    unsigned known_count;
    IrKnown known[IR_KNOWN_SLOTS];
    uint8_t known_index[IR_SLOT_KEYS]; /* where an integer slot is in `known`, if it is there at all */
    IrRef shared[IR_SHARED_BUCKETS];
    IrOp ops[IR_CAPACITY];
    IrBits bits[IR_CAPACITY];
    uint8_t holders[IR_CAPACITY]; /* how many known slots have each value */
} Ir;

extern const uint8_t ir_properties[IR_CODE_COUNT];

/* Vectors count as floats. */
static inline bool ir_is_float(IrType type)
{
    return type >= IR_F32;
}

static inline bool ir_is_wide(IrType type)
{
    return type >= IR_V128;
}

static inline unsigned ir_type_size(IrType type)
{
    static const uint8_t sizes[] = {8, 4, 2, 1, 4, 8, 16, 32, 16};

    return sizes[type];
}

static inline IrType ir_integer_type(unsigned bits)
{
    return bits == 64 ? IR_I64 : bits == 32 ? IR_I32 : bits == 16 ? IR_I16 : IR_I8;
}

/* Every integer value has 64 bits, whatever the width of the operation that made it. */
static inline IrType ir_result_type(const IrOp *op)
{
    return ir_is_float(op->type) && op->code != IR_FCMP ? op->type : IR_I64;
}

static inline unsigned ir_access_size(unsigned access)
{
    return (access & IR_SIZE) == IR_80 ? 10 : 1U << (access & IR_SIZE);
}

static inline unsigned ir_access_lane_size(unsigned access)
{
    return 1U << (access >> IR_LANE_SHIFT & 3);
}

static inline bool ir_is_masked(IrCode code)
{
    return code == IR_LOAD_MASKED || code == IR_STORE_MASKED;
}

static inline IrWide ir_vector_constant(const IrOp *ops, const IrOp *op)
{
    return (IrWide){.u64 = {ops[op->args[0]].imm, ops[op->args[1]].imm, ops[op->args[2]].imm, op->imm}};
}

/* The bits of the address that must be zero. */
static inline unsigned ir_alignment_mask(unsigned access)
{
    unsigned mask = ir_access_size(access) - 1;

    return access & IR_ALIGNED ? mask : access & IR_HALF_ALIGNED ? mask / 2 : 0;
}

static inline bool ir_slots_overlap(IrSlot a, IrType a_type, IrSlot b, IrType b_type)
{
    if ((a | b) & IR_BANKED)
        return a == b;
    return a < b + ir_type_size(b_type) && b < a + ir_type_size(a_type);
}

static inline bool ir_is_const(const Ir *ir, IrRef ref)
{
    return ir->ops[ref].code == IR_CONST;
}

/* Whether the value is another times 2, 4 or 8, as an array's index is. */
static inline bool ir_is_scaled(const Ir *ir, IrRef ref)
{
    const IrOp *op = &ir->ops[ref];

    return op->code == IR_SHL && ir_is_const(ir, op->args[1]) && ir->ops[op->args[1]].imm - 1 < 3;
}

static inline Location ir_branch_target(const IrOp *ops, const IrOp *branch)
{
    IrRef pending = branch->args[2];

    return (Location){ops[branch->args[1]].imm, ops[pending].imm, branch->aux | (pending ? MODE_PENDING : 0)};
}

/* Fails if the target of the jump, call or return is known only at run time. */
static inline bool ir_jump_target(const IrOp *ops, const IrOp *jump, Location *target)
{
    const IrOp *pc = &ops[jump->args[0]], *pending = &ops[jump->args[1]], *mode = &ops[jump->args[2]];

    *target = (Location){pc->imm, pending->imm, mode->imm | (jump->args[1] ? MODE_PENDING : 0)};
    return pc->code == IR_CONST && mode->code == IR_CONST && (!jump->args[1] || pending->code == IR_CONST);
}

/* Building. Constants are folded, equal values are shared, and a slot is read at most once. */
void ir_reset(Ir *ir, unsigned bank_slots);
/* Starts a run that uses no earlier value. */
void ir_forget(Ir *ir);
IrRef ir_const(Ir *ir, uint64_t value);
IrRef ir_get(Ir *ir, IrType type, IrSlot slot);
void ir_put(Ir *ir, IrType type, IrSlot slot, IrRef value);
/* The parts of ir_emit. */
IrRef ir_emit_pure(Ir *ir, uint64_t first, uint64_t second, uint64_t third);
IrRef ir_emit_access(Ir *ir, uint64_t first, uint64_t second, uint64_t third);
IrRef ir_emit_other(Ir *ir, uint64_t first, uint64_t second, uint64_t third);
IrRef ir_append_words(Ir *ir, uint64_t first, uint64_t second, uint64_t third);

/* An operation travels as words. Written to memory field by field and read back whole, it would stall the host. */
ALWAYS_INLINE uint64_t ir_first_word(const IrOp *op)
{
    return op->code | op->type << 8 | (uint64_t)op->args[0] << 16 | (uint64_t)op->args[1] << 32 |
           (uint64_t)op->args[2] << 48;
}

ALWAYS_INLINE uint64_t ir_second_word(const IrOp *op)
{
    return op->aux | (uint64_t)op->extended.bits << 32;
}

/* Adds an operation just as it is. */
ALWAYS_INLINE IrRef ir_append(Ir *ir, IrOp op)
{
    return ir_append_words(ir, ir_first_word(&op), ir_second_word(&op), op.imm);
}

/* Most callers name the code, so that no test of it is left. */
ALWAYS_INLINE IrRef ir_emit(Ir *ir, IrOp op)
{
    const uint64_t first = ir_first_word(&op), second = ir_second_word(&op);

    switch (op.code) {
    case IR_CONST: return ir_const(ir, op.imm);
    case IR_GET: return ir_get(ir, op.type, op.aux);
    case IR_PUT: ir_put(ir, op.type, op.aux, op.args[0]); return IR_NONE;
    case IR_ADD ... IR_BITCAST: return ir_emit_pure(ir, first, second, op.imm);
    case IR_LOAD ... IR_STORE: return ir_emit_access(ir, first, second, op.imm);
    case IR_INSN:
    case IR_BRANCH ... IR_GOTO: return ir_append_words(ir, first, second, op.imm);
    default: return ir_emit_other(ir, first, second, op.imm);
    }
}

/* Tells the builder what is known of an integer slot that it has not met. */
void ir_know(Ir *ir, IrSlot slot, IrBits bits, unsigned group);
/* Returns NULL if nothing is known of the slot. */
const IrKnown *ir_known(const Ir *ir, IrSlot slot, IrType type);
/* Turns what has no effect and no use into IR_NOP. */
void ir_remove_unused(Ir *ir);

/* Whether using `operand` in place of `value`, which was made from it, keeps no more values alive. */
static inline bool ir_can_bypass(const Ir *ir, IrRef value, IrRef operand)
{
    return !ir->holders[value] || ir->holders[operand];
}

/* For arithmetic of any kind. */
static inline IrRef ir_binary(Ir *ir, IrCode code, IrType type, IrRef a, IrRef b)
{
    const uint64_t word = ir_first_word(&(IrOp){.code = code, .type = type, .args = {a, b}});

    return code >= IR_ADD && code <= IR_BITCAST ? ir_emit_pure(ir, word, 0, 0) : ir_emit_other(ir, word, 0, 0);
}

static inline IrRef ir_unary(Ir *ir, IrCode code, IrType type, IrRef a)
{
    return ir_binary(ir, code, type, a, IR_NONE);
}

/* The commonest cases: 64 bits wide, and with a constant. */
static inline IrRef ir_op(Ir *ir, IrCode code, IrRef a, IrRef b)
{
    return ir_binary(ir, code, IR_I64, a, b);
}

static inline IrRef ir_op_imm(Ir *ir, IrCode code, IrRef a, uint64_t b)
{
    if (code == IR_AND && (ir->bits[a].zeros | b) == UINT64_MAX) /* as most extensions turn out */
        return a;
    return ir_op(ir, code, a, ir_const(ir, b));
}

static inline IrRef ir_zext32(Ir *ir, IrRef a)
{
    return ir_op_imm(ir, IR_AND, a, UINT32_MAX);
}

static inline IrRef ir_sext(Ir *ir, IrRef a, unsigned bits)
{
    return ir_emit(ir, (IrOp){.code = IR_SEXT, .args = {a}, .aux = bits});
}

static inline IrRef ir_cmp(Ir *ir, Cond cond, IrType type, IrRef a, IrRef b)
{
    return ir_emit(ir, (IrOp){.code = IR_CMP, .type = type, .args = {a, b}, .aux = cond});
}

static inline IrRef ir_cmp_imm(Ir *ir, Cond cond, IrRef a, uint64_t b)
{
    return ir_cmp(ir, cond, IR_I64, a, ir_const(ir, b));
}

static inline IrRef ir_select(Ir *ir, IrType type, IrRef condition, IrRef then, IrRef otherwise)
{
    return ir_emit(ir, (IrOp){.code = IR_SELECT, .type = type, .args = {condition, then, otherwise}});
}

/* `index` is in bytes, or IR_NONE. */
static inline IrRef ir_read(Ir *ir, IrType type, IrRef index, size_t offset)
{
    return ir_emit(ir, (IrOp){.code = IR_READ, .type = type, .args = {index}, .imm = offset});
}

static inline IrRef ir_write(Ir *ir, IrType type, IrRef index, size_t offset, IrRef value)
{
    return ir_emit(ir, (IrOp){.code = IR_WRITE, .type = type, .args = {index, value}, .imm = offset});
}

/* What comes before the next ir_next runs once for each bit that is set in `bits`, which is not 0, lowest first. It
 * touches no slot, cannot stop, holds no other loop, and none of its values is used afterwards. */
static inline IrRef ir_each(Ir *ir, IrRef bits)
{
    return ir_unary(ir, IR_EACH, IR_I64, bits);
}

static inline IrRef ir_next(Ir *ir, IrRef gathered)
{
    return ir_unary(ir, IR_NEXT, IR_I64, gathered);
}

/* For an IR_V128, the upper half of `value` must be zero. */
static inline IrRef ir_vector_const(Ir *ir, IrType type, IrWide value)
{
    IrRef a = ir_const(ir, value.u64[0]), b = ir_const(ir, value.u64[1]), c = ir_const(ir, value.u64[2]);

    return ir_emit(ir, (IrOp){.code = IR_VCONST, .type = type, .args = {a, b, c}, .imm = value.u64[3]});
}

/* An integer load is an IR_I64, extended as `access` says. An IR_V128 may also be loaded from, or have its low part
 * stored to, 32 or 64 bits. */
static inline IrRef ir_load(Ir *ir, IrType type, unsigned access, IrRef address)
{
    return ir_emit(ir, (IrOp){.code = IR_LOAD, .type = type, .args = {address}, .aux = access});
}

static inline void ir_store(Ir *ir, IrType type, unsigned access, IrRef address, IrRef value)
{
    ir_emit(ir, (IrOp){.code = IR_STORE, .type = type, .args = {address, value}, .aux = access});
}

/* An operation of the extended unit. One with an operand in memory is a load or store of type IR_F80, at the address
 * `value` and with the further IrAccess bits in `access`. Either kind changes registers, as a PUT does. */
static inline IrRef ir_extended(Ir *ir, ExtendedInsn insn, unsigned access, IrRef value)
{
    IrOp op = {.code = IR_EXTENDED, .args = {value}};

    op.extended = insn;
    if (extended_in_memory(insn)) {
        unsigned size = extended_operand_size(insn);

        op.code = insn.op == EXTENDED_STORE || insn.op == EXTENDED_TRUNCATE ? IR_STORE : IR_LOAD;
        op.type = IR_F80;
        op.aux = access | (size == EXTENDED_SIZE ? IR_80 : (unsigned)__builtin_ctz(size));
    }
    return ir_emit(ir, op);
}

/* `code` is IR_COMPUTE, IR_HELPER or IR_NOTIFY. Operands are integers or IR_NONE. */
static inline IrRef ir_call(Ir *ir, IrCode code, const IrHelper *helper, IrRef a, IrRef b, IrRef c)
{
    return ir_emit(ir, (IrOp){.code = code, .args = {a, b, c}, .helper = helper});
}

/* An IR_NOTIFY whose helper may also call machine_locate, and runs with the host's own float state. */
enum { IR_CALLS_OUT = 1, IR_CALLS_HOOK /* for which generated code may call a CodeHook in its place */ };

static inline bool ir_calls_out(const IrOp *op)
{
    return op->code == IR_NOTIFY && op->aux;
}

/* An IR_HELPER that writes no register or memory in which a program keeps its data. */
enum { IR_SPARES_DATA = 2 };

static inline void ir_call_sparing(Ir *ir, const IrHelper *helper, IrRef a)
{
    ir_emit(ir, (IrOp){.code = IR_HELPER, .args = {a}, .aux = IR_SPARES_DATA, .helper = helper});
}

/* `code` is IR_REMARK or IR_OBSERVE. The helper neither traps nor changes the guest, so this may follow a PUT. It is
 * called from the rare path, and lockstep calls it only from the interpreter. */
static inline void ir_remark(Ir *ir, IrCode code, IrRef condition, const IrHelper *helper, uint32_t a, IrRef b, IrRef c)
{
    ir_emit(ir, (IrOp){.code = code, .args = {condition, b, c}, .aux = a, .helper = helper});
}

static inline void ir_trap_if(Ir *ir, IrRef condition, uint32_t kind, IrRef value)
{
    ir_emit(ir, (IrOp){.code = IR_TRAP_IF, .args = {condition, value}, .aux = kind});
}

/* Adds `slots` slots to Cpu.bank, so that banked slot n + slots becomes slot n. If Cpu.bank is at its limit,
 * the helper first makes room. It may trap, and may move the bank with its contents. Of the banked slots it may read
 * only those that go out of view, and `visible`. It writes no slot that IR reads. */
static inline void ir_slide(Ir *ir, int slots, const IrHelper *helper, IrRef visible)
{
    ir_emit(ir, (IrOp){.code = IR_SLIDE, .args = {visible}, .aux = (uint32_t)slots, .helper = helper});
}

static inline bool ir_moves_bank(const IrOp *op)
{
    return op->code == IR_SLIDE || op->code == IR_GLIDE;
}

/* `recipe` is the slot of a FlagRecipe. */
void ir_set_flags(Ir *ir, IrSlot recipe, uint64_t kind, IrRef a, IrRef b);
IrRef ir_test_flags(Ir *ir, IrSlot recipe, Cond cond, IrType width);
/* The carry out of each bit of `sum`, which is a + b + 0 or 1. For borrows, a is the difference. */
IrRef ir_carries(Ir *ir, IrType type, IrRef a, IrRef b, IrRef sum);
/* Makes C the bit `carry` of the amendment, and V its xor with the bit `difference`. A guest that amends recipes reads
 * them with the next two functions. */
void ir_amend_flags(Ir *ir, IrSlot recipe, IrRef amendment, unsigned carry, unsigned difference);
IrRef ir_test_amended_flags(Ir *ir, IrSlot recipe, Cond cond);
IrRef ir_flags_word(Ir *ir, IrSlot recipe);
extern const IrHelper ir_flags_word_helper;

/* Writes one operation as text. */
void ir_print(const Ir *ir, IrRef ref, char text[GUEST_TEXT_SIZE]);
/* Returns NULL, or the rule that the operation `*culprit` breaks. */
const char *ir_verify(const Ir *ir, IrRef *culprit);
/* Fails an assertion that names the rule and the operation. */
void ir_assert_valid(const Ir *ir);
