/* What each instruction reads and writes, in a plan's terms. */
#include "cpu/r600/steps.h"

static Operation *add_operation(R600Step *step, Rule rule)
{
    Operation *op = &step->operations[step->operation_count++];

    *op = (Operation){{NO_ROW, NO_ROW, NO_ROW, NO_ROW, NO_ROW},
                      {NO_ROW, NO_ROW, NO_ROW, NO_ROW},
                      rule,
                      .has_effect = rule == RULE_CALL};
    return op;
}

/* The local id is in T0, and the group's in T1. */
void r600_describe_start(R600Step *step, bool has_regular_ids)
{
    Operation *across = add_operation(step, RULE_GIVEN), *others = add_operation(step, RULE_GIVEN);
    Operation *group = add_operation(step, RULE_GIVEN);

    across->writes[0] = 0;
    across->result = (Pattern){has_regular_ids, .stride = has_regular_ids};
    others->writes[0] = 1;
    others->writes[1] = 2;
    others->result.is_regular = has_regular_ids;
    for (unsigned c = 0; c < 3; c++)
        group->writes[c] = 4 + c;
    group->result.is_regular = true;
}

static bool has_modifiers(const R600Alu *alu)
{
    FOR_EACH_SOURCE (src, alu)
        if (src->abs || src->neg)
            return true;
    return alu->omod || alu->clamp;
}

static Rule rule_of(const ClauseGroup *at, const R600Alu *alu, uint32_t *amount)
{
    if (alu->op == R600_ALU_LDS || r600_alu_kind(alu->op, at->chip) == ALU_IN_C)
        return RULE_CALL;
    if (r600_partners(alu, at->chip->generation))
        return RULE_IRREGULAR;
    if (has_modifiers(alu))
        return RULE_EQUAL;

    Operand a = clause_operand(at, alu, 0), b = clause_operand(at, alu, 1);
    switch (alu->op) {
    case R600_ALU_ADD_INT: return RULE_ADD;
    case R600_ALU_SUB_INT: return RULE_SUBTRACT;
    case R600_ALU_MOV: *amount = 1; return RULE_SCALE;
    case R600_ALU_MULLO_INT:
    case R600_ALU_MULLO_UINT:
        *amount = a.kind == OPERAND_BITS ? a.value : b.value;
        return a.kind == OPERAND_BITS || b.kind == OPERAND_BITS ? RULE_SCALE : RULE_PRODUCT;
    case R600_ALU_LSHL:
        *amount = b.kind == OPERAND_BITS ? 1U << b.value % 32 : a.value;
        return b.kind == OPERAND_BITS ? RULE_SCALE : a.kind == OPERAND_BITS ? RULE_PLACE : RULE_EQUAL;
    case R600_ALU_LSHR: *amount = b.value % 32; return b.kind == OPERAND_BITS ? RULE_SHIFT : RULE_EQUAL;
    case R600_ALU_AND_INT: *amount = b.value; return b.kind == OPERAND_BITS ? RULE_MASK : RULE_LOGIC;
    case R600_ALU_OR_INT:
    case R600_ALU_XOR_INT: return RULE_LOGIC;
    case R600_ALU_SETE_INT:
    case R600_ALU_SETNE_INT: *amount = b.kind == OPERAND_BITS && !b.value; return RULE_COMPARE;
    case R600_ALU_SETGT_INT:
    case R600_ALU_SETGE_INT:
    case R600_ALU_SETGT_UINT:
    case R600_ALU_SETGE_UINT: return RULE_COMPARE;
    case R600_ALU_PRED_SETE_INT:
    case R600_ALU_PRED_SETNE_INT: *amount = b.kind == OPERAND_BITS && !b.value; return RULE_TEST;
    default: return RULE_EQUAL;
    }
}

/* Fails for relative addressing, which may reach any row, and for a kill, which changes the masks for good. */
static bool describe_alu(R600Step *step, const R600Alu *alu, unsigned pushed[2])
{
    const ClauseGroup *at = &step->at;
    bool is_test = alu->op >= R600_ALU_PRED_SETE && alu->op <= R600_ALU_PRED_SETLE_PUSH_INT;
    uint32_t amount = 0;
    Operation *op = add_operation(step, rule_of(at, alu, &amount));

    op->amount = amount;
    op->has_effect |= op->rule == RULE_IRREGULAR || alu->update_exec || alu->update_pred;
    for (unsigned i = 0; i < alu->sources; i++) {
        Operand operand = clause_operand(at, alu, i);

        if (is_indirect(operand))
            return false;
        op->reads[i] = operand.kind == OPERAND_ROW ? operand.value : NO_ROW;
        if (operand.kind == OPERAND_CONSTANT && operand.value - R600_CONSTANTS < R600_ARGUMENTS_SIZE)
            op->argument = (uint16_t)(operand.value - R600_CONSTANTS);
    }
    if (r600_alu_kind(alu->op, at->chip) != ALU_NOTHING) {
        op->writes[0] = R600_ROW_FORWARD + alu->slot;
        op->writes[1] = alu->write ? 4 * alu->dst_gpr + alu->dst_chan : NO_ROW;
    }
    for (unsigned queue = 0; queue < 2; queue++)
        if (queue < r600_lds_rows[alu->lds_op].results)
            op->writes[queue] = queue_row(queue, pushed[queue]++);
    return (is_test || (!alu->update_exec && !alu->update_pred)) && !writes_indirectly(alu) &&
           !address_row(at->chip, alu) && !is_kill(alu);
}

/* Only where nothing else in the group needs C. */
static void describe_local_access(R600Step *step)
{
    unsigned calls = clause_has(&step->at, R600_ALU_GROUP_BARRIER);

    for (unsigned i = 0; i < step->operation_count; i++) {
        const R600Alu *alu = &step->at.group.alu[i];

        calls += step->operations[i].rule == RULE_CALL;
        if (alu->op == R600_ALU_LDS && !has_modifiers(alu))
            step->access =
                (Access){r600_lds_copy_size(alu->lds_op), 1, alu->lds_op == R600_LDS_WRITE, true, .operation = i};
    }
    if (calls != 1)
        step->access.size = 0;
}

bool r600_describe_group(R600Step *step)
{
    unsigned pushed[] = {step->at.pushed[0], step->at.pushed[1]};

    FOR_EACH_ALU (alu, &step->at.group) {
        bool decides = alu->update_exec || alu->update_pred;

        if (alu->pred_sel != step->pred_sel || (decides && (step->decides || step->pred_sel)) ||
            !describe_alu(step, alu, pushed))
            return false;
        step->decides |= decides;
    }
    FOR_EACH_OPERATION (op, step)
        for (const Operation *earlier = step->operations; earlier < op; earlier++)
            if (op->writes[1] != NO_ROW && op->writes[1] == earlier->writes[1])
                return false;
    describe_local_access(step);
    return true;
}

bool r600_describe_fetch(R600Step *step, const R600Fetch *fetch)
{
    Operation *op = add_operation(step, RULE_CALL);
    Access *access = &step->access;

    step->helper = r600_fetch_helper(fetch, &step->word);
    step->registers = (R600Registers){.data = fetch->dst_gpr, .address = fetch->src_gpr, .offset = fetch->offset}.word;
    if (!step->helper || fetch->op != R600_FETCH_VFETCH || fetch->src_rel || fetch->dst_rel)
        return false;
    op->reads[0] = 4 * fetch->src_gpr + fetch->src_select[0];
    for (unsigned c = 0; c < 4; c++) {
        op->writes[c] = fetch->dst_select[c] <= R600_SEL_ONE ? 4 * fetch->dst_gpr + c : NO_ROW;
        access->items[c] = fetch->dst_select[c];
    }
    access->size = r600_load_size((R600VertexFetch){step->word}, &access->count);
    access->buffer = fetch->resource;
    access->offset = fetch->offset;
    return true;
}

bool r600_describe_store(R600Step *step, const R600Chip *chip)
{
    const R600Cf *cf = &step->cf;
    Operation *op = add_operation(step, RULE_CALL);
    R600Export export = {0};

    step->helper = r600_export_helper(chip, cf, &export);
    step->word = export.word;
    step->registers = (R600Registers){.data = cf->gpr, .address = cf->index_gpr}.word;
    op->reads[0] = export.is_indexed ? 4 * cf->index_gpr : NO_ROW;
    for (unsigned c = 0; c < 4; c++)
        op->reads[1 + c] = r600_exported_components(step->helper, export) >> c & 1 ? 4 * cf->gpr + c : NO_ROW;
    if (step->helper == &r600_store &&
        (export.components == 0x1 || export.components == 0x3 || export.components == 0xf))
        step->access = (Access){4, __builtin_popcount(export.components), true, .buffer = R600_BUFFER_GLOBAL};
    if (step->helper == &r600_store_masked)
        step->access = (Access){1, 1, true, .is_masked = true, .buffer = R600_BUFFER_GLOBAL};
    return step->helper && !cf->rat_id && !cf->gpr_rel && cf->burst == 1;
}
