#include "decode/sparc/table.h"

const Operand sparc_operands[] = {
#define OPERAND(name, syntax, fields) [name] = {fields, SYNTAX_##syntax, #name},
#include "decode/sparc/operands.def"
#undef OPERAND
};

const Row sparc_rows[SPARC_OP_COUNT] = {
    [SPARC_INVALID] = {.form = {.mnemonic = "unknown"}},
#define INSN(id, mnemonic, opcode, operands, feature, routine) \
    [SPARC_##id] = {{mnemonic, {UNWRAP operands}}, opcode, SPARC_##feature},
#include "decode/sparc/insns.def"
#undef INSN
};

const Alias sparc_aliases[] = {
#define ALIAS(id, mnemonic, operands, facts) {SPARC_##id, facts, {mnemonic, {UNWRAP operands}}},
#include "decode/sparc/aliases.def"
#undef ALIAS
    {.op = SPARC_INVALID},
};

SparcFeature sparc_feature(SparcOp op)
{
    return sparc_rows[op].feature;
}

SparcRegisterField sparc_operand_field(const Operand *operand)
{
    if (operand->fields & (HAS(RD) | HAS(RD_EVEN) | HAS(RD_WIDE)))
        return SPARC_FIELD_RD;
    if (operand->fields & (HAS(RS1) | HAS(RS1_WIDE)))
        return SPARC_FIELD_RS1;
    return operand->fields & (HAS(RS2) | HAS(RS2_WIDE)) ? SPARC_FIELD_RS2 : SPARC_FIELD_RS3;
}

SparcRegisterKind sparc_register_kind(SparcOp op, SparcRegisterField field)
{
    for (const uint8_t *id = sparc_rows[op].form.operands; *id != NONE; id++) {
        const Operand *operand = &sparc_operands[*id];

        if (sparc_operand_field(operand) != field)
            continue;
        switch (operand->syntax) {
        case SYNTAX_INTEGER: return SPARC_KIND_INTEGER;
        case SYNTAX_SINGLE: return SPARC_KIND_SINGLE;
        case SYNTAX_DOUBLE: return SPARC_KIND_DOUBLE;
        case SYNTAX_QUAD: return SPARC_KIND_QUAD;
        default: break;
        }
    }
    return SPARC_KIND_NONE;
}
