/* Instructions to text. Each put_ function appends at `out` and returns the new end. */
#include "decode/sparc/names.h"
#include "decode/sparc/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *asr_name(unsigned number, bool written, uint32_t features)
{
    const uint32_t read_only = 1U << 4 | 1U << 5;
    const uint32_t write_only = 1U << 20 | 1U << 21;
    bool named = number == 0 || ((features & SPARC_V9) && !((written ? read_only : write_only) >> number & 1));

    return named ? sparc_asr_names[number] : "";
}

static uint32_t facts_of(const SparcInsn *in, uint32_t features)
{
    uint32_t facts = (features & SPARC_V9 ? ON_V9 : ON_V8) | (in->has_imm ? IMMEDIATE : REGISTER);

    facts |= (in->rd == 0) * RD_ZERO | (in->rd == REGISTER_O7) * RD_O7;
    facts |= (in->rd == in->rs1) * RD_IS_RS1 | (in->rd == in->rs2) * RD_IS_RS2;
    facts |= (in->rs1 == 0) * RS1_ZERO | (in->rs1 == REGISTER_O7) * RS1_O7 | (in->rs1 == REGISTER_I7) * RS1_I7;
    facts |= (in->rs2 == 0 && in->imm == 0) * OP2_ZERO;
    facts |= (in->imm == 0) * IMM_ZERO | (in->imm == 1) * IMM_ONE | (in->imm == 8) * IMM_EIGHT;
    facts |= (in->asi == 0x80) * ASI_PRIMARY | (in->asi == 0x88) * ASI_PRIMARY_LITTLE;
    return facts | (in->rd == 0 || !*asr_name(in->rd % 32, true, features)) * PLAIN_ASR;
}

static const Form *form_of(const SparcInsn *in, uint32_t features)
{
    uint32_t facts = facts_of(in, features);

    for (const Alias *alias = sparc_aliases; alias->op != SPARC_INVALID; alias++)
        if (alias->op == in->op && (alias->facts & ~facts) == 0)
            return &alias->form;
    return &sparc_rows[in->op].form;
}

bool sparc_target(const SparcInsn *insn, uint64_t pc, uint32_t features, uint64_t *target)
{
    bool wide = (features & SPARC_V9) && !(features & SPARC_ADDRESS_MASK);

    *target = (pc + insn->imm) & (wide ? UINT64_MAX : UINT32_MAX);
    for (const uint8_t *id = sparc_rows[insn->op].form.operands; *id != NONE; id++)
        if (sparc_operands[*id].syntax == SYNTAX_LABEL)
            return true;
    return false;
}

static char *put_hex(char *out, uint64_t value)
{
    return out + sprintf(out, "%#" PRIx64, value);
}

static char *put_decimal(char *out, const char *prefix, int value)
{
    return out + sprintf(out, "%s%d", prefix, value);
}

static char *put_number(char *out, int64_t value)
{
    return value > 9 ? put_hex(out, value) : put_decimal(out, "", (int)value);
}

static char *put_name(char *out, const char *name, const char *prefix_if_nameless, int value)
{
    return *name ? stpcpy(out, name) : put_decimal(out, prefix_if_nameless, value);
}

static char *put_operand2(char *out, const SparcInsn *in)
{
    return in->has_imm ? put_number(out, in->imm) : stpcpy(out, sparc_register_names[in->rs2]);
}

/* A term that is zero is left out, but a trap's number is always there. */
static char *put_sum(char *out, const SparcInsn *in, const Operand *operand)
{
    bool is_trap = operand->fields & HAS(SW_TRAP);
    bool has_second = in->has_imm ? in->imm || is_trap : in->rs2 && (operand->fields & HAS(RS2_UNLESS_I));

    if (operand->fields & HAS(OPC))
        has_second = true;
    if (in->has_imm && has_second && in->rs1 == 0)
        return put_number(out, in->imm);
    out = stpcpy(out, sparc_register_names[in->rs1]);
    return has_second ? put_operand2(stpcpy(out, " + "), in) : out;
}

/* An unconditional branch is plain "b", but a trap is "ta" and a move "mova". */
static char *put_condition(char *out, const SparcInsn *in, const SparcName *names)
{
    uint64_t target;

    return in->cond == SPARC_ALWAYS && sparc_target(in, 0, 0, &target) ? out : stpcpy(out, names[in->cond]);
}

static char *put_asi(char *out, const SparcInsn *in, uint32_t features)
{
    if (in->has_imm)
        return stpcpy(out, "%asi");
    if ((features & SPARC_V9) && *sparc_asi_names[in->asi])
        return stpcpy(stpcpy(out, "#ASI_"), sparc_asi_names[in->asi]);
    return stpcpy(put_decimal(out, "(", in->asi), ")");
}

static char *put_membar_mask(char *out, uint32_t mask)
{
    if (!mask)
        return stpcpy(out, "0");
    for (int bit = 6; bit >= 0; bit--)
        if (mask >> bit & 1)
            out = stpcpy(stpcpy(out, sparc_membar_names[bit]), mask % (1U << bit) ? "|" : "");
    return out;
}

static char *put_implied_register(char *out, const char *name)
{
    *out++ = '%';
    while (*name)
        *out++ = (char)tolower(*name++);
    return out;
}

static char *put_operand(char *out, const Operand *operand, const SparcInsn *in, uint64_t pc, uint32_t features)
{
    const uint8_t numbers[] = {[SPARC_FIELD_RD] = in->rd,
                               [SPARC_FIELD_RS1] = in->rs1,
                               [SPARC_FIELD_RS2] = in->rs2,
                               [SPARC_FIELD_RS3] = in->rs3};
    SparcRegisterField field = sparc_operand_field(operand);
    uint8_t number = numbers[field];
    uint64_t target;

    switch (operand->syntax) {
    case SYNTAX_CONDITION:
        return put_condition(out, in, in->cc < SPARC_ICC ? sparc_float_conditions : sparc_integer_conditions);
    case SYNTAX_CP_CONDITION: return put_condition(out, in, sparc_coprocessor_conditions);
    case SYNTAX_BRANCH_RCOND: return stpcpy(out, sparc_branch_rconds[in->cond]);
    case SYNTAX_MOVE_RCOND: return stpcpy(out, sparc_move_rconds[in->cond]);
    case SYNTAX_ANNUL: return stpcpy(out, in->annul ? ",a" : "");
    case SYNTAX_PREDICT: return stpcpy(out, in->predict ? "" : ",pn");
    case SYNTAX_INTEGER: return stpcpy(out, sparc_register_names[number]);
    case SYNTAX_SINGLE:
    case SYNTAX_DOUBLE:
    case SYNTAX_QUAD: return put_decimal(out, "%f", number);
    case SYNTAX_COPROCESSOR: return put_decimal(out, "%c", number);
    case SYNTAX_ASR: return put_name(out, asr_name(number, field == SPARC_FIELD_RD, features), "%asr", number);
    case SYNTAX_PRIVILEGED: return put_name(out, sparc_privileged_names[number], "%pr", number);
    case SYNTAX_NAME: return put_implied_register(out, operand->name);
    case SYNTAX_CC:
    case SYNTAX_OPTIONAL_CC: return stpcpy(out, sparc_cc_names[in->cc]);
    case SYNTAX_OPERAND2: return put_operand2(out, in);
    case SYNTAX_ADDRESS: return stpcpy(put_sum(stpcpy(out, "[ "), in, operand), " ]");
    case SYNTAX_ASI: return put_asi(out, in, features);
    case SYNTAX_SUM: return put_sum(out, in, operand);
    case SYNTAX_LABEL: sparc_target(in, pc, features, &target); return put_hex(out, target);
    case SYNTAX_HI: return stpcpy(put_hex(stpcpy(out, "%hi("), in->imm), ")");
    case SYNTAX_NUMBER: return put_number(out, in->imm);
    case SYNTAX_HEX: return put_hex(out, in->imm);
    case SYNTAX_MEMBAR_MASK: return put_membar_mask(out, in->imm);
    case SYNTAX_PREFETCH_FCN: return put_name(out, sparc_prefetch_names[in->rd], "", in->rd);
    }
    return out;
}

size_t sparc_print(const SparcInsn *insn, uint64_t pc, uint32_t features, char text[SPARC_TEXT_SIZE])
{
    const Form *form = form_of(insn, features);
    char *out = stpcpy(text, form->mnemonic);
    const char *separator = " ";

    for (const uint8_t *id = form->operands; *id != NONE; id++) {
        const Operand *operand = &sparc_operands[*id];

        if (operand->syntax == SYNTAX_OPTIONAL_CC && (insn->cc == SPARC_FCC0 || insn->cc == SPARC_ICC))
            continue;
        if (operand->syntax > SYNTAX_PREDICT) {
            out = stpcpy(out, operand->syntax == SYNTAX_ASI ? " " : separator);
            separator = ", ";
        }
        out = put_operand(out, operand, insn, pc, features);
    }
    *out = '\0';
    return out - text;
}
