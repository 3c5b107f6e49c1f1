/* The synthetic instructions that load a constant. Each takes as few words as GNU as does, and the same ones. */
#include "decode/sparc/parse.h"

static void emit(Asm *as, SparcInsn insn)
{
    asm_emit_number(as, sparc_encode(&insn), 4);
}

static void emit_immediate(Asm *as, SparcOp op, uint8_t rs1, int64_t imm, uint8_t rd)
{
    emit(as, (SparcInsn){.op = op, .rs1 = rs1, .has_imm = true, .imm = imm, .rd = rd});
}

static bool is_simm13(int64_t value)
{
    return value >= -4096 && value <= 4095;
}

/* How 32 bits get into a register: by sethi, by or, or by both. */
typedef struct {
    int64_t value;
    uint8_t rd;
    bool high, low;
} Half;

static Half plan_half(int64_t value, uint8_t rd, bool high, bool whole)
{
    return (Half){value, rd, whole || high, whole || !high || (value & 0x3ff)};
}

static void emit_high(Asm *as, Half half)
{
    if (half.high)
        emit(as, (SparcInsn){.op = SPARC_SETHI, .imm = half.value, .rd = half.rd});
}

static void emit_low(Asm *as, Half half)
{
    if (half.low)
        emit_immediate(as, SPARC_OR, half.high ? half.rd : 0, half.high ? half.value & 0x3ff : half.value, half.rd);
}

static void set_word(Asm *as, int64_t value, uint8_t rd, bool whole)
{
    Half half = plan_half(value, rd, !is_simm13(value), whole);

    emit_high(as, half);
    emit_low(as, half);
}

/* For a value whose upper 32 bits are all ones. */
static void set_negative(Asm *as, int64_t value, uint8_t rd)
{
    if (is_simm13(value)) {
        set_word(as, value, rd, false);
    } else {
        emit(as, (SparcInsn){.op = SPARC_SETHI, .imm = ~value, .rd = rd});
        emit_immediate(as, SPARC_XOR, rd, value | -0x400, rd);
    }
}

static void set_extended(Asm *as, int64_t value, uint8_t scratch, uint8_t rd, bool whole)
{
    int64_t upper_bits = value >> 32, lower_bits = (uint32_t)value;
    bool has_lower = whole || lower_bits != 0;
    Half upper = plan_half(upper_bits, has_lower ? scratch : rd, !is_simm13(upper_bits), whole);
    Half lower = plan_half(lower_bits, rd, !is_simm13(lower_bits), whole);

    lower.low &= has_lower;
    emit_high(as, upper);
    emit_high(as, lower);
    emit_low(as, upper);
    emit_low(as, lower);
    emit_immediate(as, SPARC_SLLX, upper.rd, 32, upper.rd);
    if (has_lower)
        emit(as, (SparcInsn){.op = SPARC_OR, .rs1 = rd, .rs2 = upper.rd, .rd = rd});
}

static bool check_operands(Asm *as, const SparcStatement *statement, bool extended)
{
    bool right = statement->count == (extended ? 3 : 2) && !statement->annul && !statement->has_prediction;

    for (int i = 0; right && i < statement->count; i++) {
        const SparcArgument *argument = &statement->arguments[i];

        right = !argument->in_brackets && argument->has_value == (i == 0) && argument->register_count == (i > 0);
    }
    return right || asm_error(as, statement->word.text, "'%s' takes a number, %sand an integer register",
                              statement->mnemonic, extended ? "a scratch register " : "");
}

bool sparc_is_set(const char *mnemonic)
{
    return strcmp(mnemonic, "set") == 0 || strcmp(mnemonic, "setuw") == 0 || strcmp(mnemonic, "setsw") == 0 ||
           strcmp(mnemonic, "setx") == 0;
}

void sparc_assemble_set(Asm *as, const SparcStatement *statement)
{
    bool extended = strcmp(statement->mnemonic, "setx") == 0, is_signed = strcmp(statement->mnemonic, "setsw") == 0;
    bool v9 = as->arch->variant & SPARC_V9;

    if (!v9 && (extended || is_signed))
        asm_error(as, statement->word.text, "'%s' needs sparc32plus or sparc64", statement->mnemonic);
    if (!check_operands(as, statement, extended))
        return;

    AsmValue value = statement->arguments[0].value;
    uint8_t scratch = statement->arguments[1].registers[0],
            rd = statement->arguments[statement->count - 1].registers[0];
    /* An address takes the full form, whatever its value, so that code can patch it. */
    bool whole = value.addresses != 0 || as->hurried;
    int64_t number = extended ? value.number : asm_in_range(as, value, INT32_MIN, UINT32_MAX, "the value");

    if (is_signed && !whole)
        number = (int32_t)number;
    if (extended && ((whole && as->arch->address_bits == 64) || (number >> 32 != 0 && number >> 32 != -1))) {
        if (scratch == 0 || (scratch == rd && (whole || (uint32_t)number)))
            asm_error(as, statement->arguments[1].at, "the scratch register cannot be %%g0 or the destination");
        set_extended(as, number, scratch, rd, whole);
    } else if ((extended || is_signed) && number < 0) {
        set_negative(as, number, rd);
    } else {
        set_word(as, v9 ? number : (int32_t)number, rd, whole && number >= 0);
        if (is_signed && whole)
            emit(as, (SparcInsn){.op = SPARC_SRA, .rs1 = rd, .rd = rd});
    }
}
