/* Words to instructions and back. Both directions expand fields.def, so they cannot disagree on a field. */
#include "decode/basics.h"
#include "decode/sparc/table.h"

/* How a field's bits stand for its value. */
typedef enum {
    PLAIN,
    SIGNED,
    DISTANCE, /* signed, in words */
    HIGH,     /* the upper 22 bits of a word */
    WIDE,     /* a double or quad register, whose bit 5 is kept in bit 0 */
    FROM_ICC, /* a SparcCc, counted from %icc */
} Coding;

typedef enum { ALWAYS, IF_I, UNLESS_I } Presence;

/* With constant arguments, each of these folds to a shift and a mask. */
ALWAYS_INLINE bool is_present(Presence presence, bool i)
{
    return presence == ALWAYS || (presence == IF_I) == i;
}

/* A field is one run of bits, or two. */
ALWAYS_INLINE uint32_t upper_run(uint32_t bits)
{
    return bits & (bits + (bits & -bits));
}

ALWAYS_INLINE uint32_t extract_run(uint32_t word, uint32_t run)
{
    return run ? (word & run) >> __builtin_ctz(run) : 0;
}

ALWAYS_INLINE uint32_t deposit_run(uint32_t value, uint32_t run)
{
    return run ? (value << __builtin_ctz(run)) & run : 0;
}

ALWAYS_INLINE int64_t decode_field(uint32_t word, uint32_t bits, Coding coding)
{
    uint32_t upper = upper_run(bits);
    uint32_t lower = bits ^ upper;
    int64_t raw = extract_run(word, upper) << __builtin_popcount(lower) | extract_run(word, lower);
    int64_t sign = ((int64_t)1 << __builtin_popcount(bits)) / 2;

    switch (coding) {
    case SIGNED: return (raw ^ sign) - sign;
    case DISTANCE: return ((raw ^ sign) - sign) * 4;
    case HIGH: return raw << 10;
    case WIDE: return (raw & 0x1e) | (raw & 1) << 5;
    case FROM_ICC: return raw + SPARC_ICC;
    default: return raw;
    }
}

ALWAYS_INLINE uint32_t encode_field(int64_t value, uint32_t bits, Coding coding)
{
    uint32_t upper = upper_run(bits);
    uint32_t lower = bits ^ upper;

    switch (coding) {
    case DISTANCE: value >>= 2; break;
    case HIGH: value >>= 10; break;
    case WIDE: value = (value & 0x1e) | value >> 5; break;
    case FROM_ICC: value -= SPARC_ICC; break;
    default: break;
    }
    return deposit_run(value >> __builtin_popcount(lower), upper) | deposit_run(value, lower);
}

ALWAYS_INLINE void find_range(uint32_t bits, Coding coding, int64_t *min, int64_t *max)
{
    uint32_t sign = coding == SIGNED || coding == DISTANCE ? 0x80000000U >> __builtin_clz(bits) : 0;

    *min = decode_field(sign, bits, coding);
    *max = decode_field(~sign, bits, coding);
}

static FieldSet fields_of(SparcOp op)
{
    FieldSet fields = 0;

    for (int i = 0; i < MAX_OPERANDS; i++)
        fields |= sparc_operands[sparc_rows[op].form.operands[i]].fields;
    return fields;
}

enum { RD_BITS = BITS(29, 25), RS1_BITS = BITS(18, 14), OPF_BITS = BITS(13, 5) };

/* FMOVcc and FMOVr keep their condition in the upper part of opf. */
static uint32_t fpop2_opcode_bits(uint32_t word)
{
    if (word & BITS(9, 9))
        return OPF_BITS;
    return word & BITS(7, 7) ? I_BIT | BITS(9, 5) : BITS(10, 5);
}

/* The bits that select a row: op with op2 or op3, and for some of those a further field. */
static uint32_t opcode_bits(uint32_t word, uint32_t features)
{
    const bool v9 = features & SPARC_V9;
    const uint32_t op = BITS(31, 30);
    const uint32_t op2 = op | BITS(24, 22);
    const uint32_t op3 = op | BITS(24, 19);
    const uint32_t registers = RD_BITS | RS1_BITS;

    if ((word & op) == FORMAT1)
        return op;
    if ((word & op) == 0)
        return (word & op2) == FORMAT2(3) ? op2 | BITS(28, 28) : op2;
    switch (word & op3) {
    case ARITH(0x25)... ARITH(0x27): return op3 | X_BIT;
    case ARITH(0x28): return (word & registers) == RS1_IS(15) ? op3 | registers | I_BIT : op3;
    case ARITH(0x2b): return v9 ? op3 | I_BIT : op3;
    case ARITH(0x2e): return op3 | RS1_BITS;
    case ARITH(0x30): return v9 && (word & RD_BITS) == RD_IS(15) ? op3 | registers | I_BIT : op3;
    case ARITH(0x31): return v9 || (features & SPARC_LEON && (word & RD_BITS) == RD_IS(1)) ? op3 | RD_BITS : op3;
    case ARITH(0x34): return op3 | OPF_BITS;
    case ARITH(0x35): return op3 | fpop2_opcode_bits(word);
    case ARITH(0x36): return v9 ? op3 | OPF_BITS : op3;
    case ARITH(0x37): return v9 ? op3 | BITS(8, 5) : op3;
    case ARITH(0x3e): return v9 ? op3 | RD_BITS : op3;
    case MEMORY(0x21):
    case MEMORY(0x25): return op3 | RD_BITS;
    default: return op3;
    }
}

/* The compiler makes the index, and refuses two rows with one opcode. No opcode has bit 0, so that bit sets apart
 * the rows whose opcodes V9 used again. */
static SparcOp find_row(uint32_t opcode, bool v8_only)
{
    switch (opcode | v8_only) {
#define INSN(id, mnemonic, opcode, operands, feature, routine)                           \
    case (opcode) | (SPARC_##feature == SPARC_V8_ONLY || SPARC_##feature == SPARC_LEON): \
        return SPARC_##id;
#include "decode/sparc/insns.def"
#undef INSN
    default: return SPARC_INVALID;
    }
}

/* Whether the operands hold a value on which every processor traps. Other reserved bits are ignored. */
static bool is_reserved(const SparcInsn *insn, FieldSet fields)
{
    if (fields & HAS(RD_EVEN))
        return insn->rd % 2 != 0;
    if (fields & HAS(FCN))
        return insn->rd >= 5 && insn->rd <= 15;
    if (fields & (HAS(RCOND) | HAS(MOVE_RCOND)))
        return insn->cond % 4 == 0;
    return insn->cc == SPARC_ICC + 1 || insn->cc == SPARC_XCC + 1;
}

/* Whether an instruction that V8 has names something that only V9 has. */
static bool needs_v9(const SparcInsn *insn, FieldSet fields)
{
    return (insn->rd | insn->rs1 | insn->rs2) >= 32 || (insn->cc != SPARC_FCC0 && insn->cc != SPARC_ICC) ||
           (insn->has_imm && (fields & HAS(IMM_ASI)));
}

SparcInsn sparc_decode(uint32_t word, uint32_t features)
{
    const SparcInsn invalid = {.op = SPARC_INVALID};
    bool v9 = features & SPARC_V9;
    uint32_t opcode = word & opcode_bits(word, features);
    SparcInsn insn = {.op = features & SPARC_V8_ONLY ? find_row(opcode, true) : SPARC_INVALID};

    if (insn.op == SPARC_INVALID)
        insn.op = find_row(opcode, false);
    if (!(sparc_rows[insn.op].feature & features))
        return invalid;

    FieldSet fields = fields_of(insn.op);
    for (FieldSet rest = fields; rest; rest &= rest - 1) {
        switch ((FieldId)__builtin_ctzll(rest)) {
#define FIELD(name, member, bits, coding, presence)         \
    case FIELD_##name:                                      \
        if (is_present(presence, word & I_BIT))             \
            insn.member = decode_field(word, bits, coding); \
        break;
#include "decode/sparc/fields.def"
#undef FIELD
        }
    }
    return is_reserved(&insn, fields) || (!v9 && needs_v9(&insn, fields)) ? invalid : insn;
}

uint32_t sparc_encode(const SparcInsn *insn)
{
    FieldSet fields = fields_of(insn->op);
    uint32_t word = sparc_rows[insn->op].opcode;

#define FIELD(name, member, bits, coding, presence)                  \
    if ((fields & HAS(name)) && is_present(presence, insn->has_imm)) \
        word |= encode_field(insn->member, bits, coding);
#include "decode/sparc/fields.def"
#undef FIELD
    return word;
}

void sparc_operand_range(const Operand *operand, int64_t *min, int64_t *max)
{
    *min = *max = 0;
#define FIELD(name, member, bits, coding, presence)                                                 \
    if (offsetof(SparcInsn, member) == offsetof(SparcInsn, imm) && (operand->fields & HAS(name))) { \
        find_range(bits, coding, min, max);                                                         \
    }
#include "decode/sparc/fields.def"
#undef FIELD
}
