/* The parts of an ALU group that C does: relative addressing, LDS, and the operations of functions.c. */
#include "cpu/r600/stretch.h"

/* Where an LDS operation's second access is. */
typedef enum { NO_SECOND, AFTER_WORDS, AFTER_BLOCKS, AT_SOURCE_1 } Second;

#define BOTH(op, update) [R600_LDS_##op] = {R600_UPDATE_##update, 4}, [R600_LDS_##op##_RET] = {R600_UPDATE_##update, 4}
#define ONE(op, update, ...) [R600_LDS_##op] = {R600_UPDATE_##update, __VA_ARGS__}

static const struct {
    uint8_t update, size, second;
    bool is_signed;
} lds_ops[R600_LDS_OP_COUNT] = {
    BOTH(ADD, ADD),
    BOTH(SUB, SUB),
    BOTH(RSUB, RSUB),
    BOTH(INC, INC),
    BOTH(DEC, DEC),
    BOTH(MIN_INT, MIN_INT),
    BOTH(MAX_INT, MAX_INT),
    BOTH(MIN_UINT, MIN_UINT),
    BOTH(MAX_UINT, MAX_UINT),
    BOTH(AND, AND),
    BOTH(OR, OR),
    BOTH(XOR, XOR),
    BOTH(MSKOR, MSKOR),
    ONE(WRITE, WRITE, 4),
    ONE(XCHG_RET, WRITE, 4),
    ONE(WRITE_REL, WRITE, 4, AFTER_WORDS),
    ONE(XCHG_REL_RET, WRITE, 4, AFTER_WORDS),
    ONE(WRITE2, WRITE, 4, AFTER_BLOCKS),
    ONE(XCHG2_RET, WRITE, 4, AFTER_BLOCKS),
    ONE(CMP_STORE, CMPXCHG, 4),
    ONE(CMP_XCHG_RET, CMPXCHG, 4),
    ONE(BYTE_WRITE, WRITE, 1),
    ONE(SHORT_WRITE, WRITE, 2),
    ONE(READ_RET, KEEP, 4),
    ONE(READ_REL_RET, KEEP, 4, AFTER_WORDS),
    ONE(READ2_RET, KEEP, 4, AT_SOURCE_1),
    ONE(BYTE_READ_RET, KEEP, 1, .is_signed = true),
    ONE(UBYTE_READ_RET, KEEP, 1),
    ONE(SHORT_READ_RET, KEEP, 2, .is_signed = true),
    ONE(USHORT_READ_RET, KEEP, 2),
};

bool r600_has_lds_op(R600LdsOp op)
{
    return lds_ops[op].size;
}

unsigned r600_lds_copy_size(R600LdsOp op)
{
    bool reads = lds_ops[op].update == R600_UPDATE_KEEP && !lds_ops[op].is_signed && !lds_ops[op].second;

    return reads || op == R600_LDS_WRITE ? lds_ops[op].size : 0;
}

IrRef r600_executing(Ir *ir, unsigned pred_sel)
{
    IrRef active = GET(ir, active);

    return pred_sel == R600_PRED_ONE    ? ir_op(ir, IR_AND, active, GET(ir, predicate))
           : pred_sel == R600_PRED_ZERO ? ir_and_not(ir, active, GET(ir, predicate))
                                        : active;
}

static bool is_checked_barrier(const Stretch *s, const R600Alu *alu)
{
    return alu->op == R600_ALU_GROUP_BARRIER && s->l->lifter->cpu->findings;
}

bool r600_calls_before(const Stretch *s, const ClauseGroup *at)
{
    FOR_EACH_ALU (alu, &at->group) {
        if (alu->op == R600_ALU_LDS || writes_indirectly(alu) || is_checked_barrier(s, alu) ||
            r600_alu_kind(alu->op, s->l->chip) == ALU_IN_C)
            return true;
        for (unsigned i = 0; i < alu->sources; i++)
            if (is_indirect(clause_operand(at, alu, i)))
                return true;
    }
    return false;
}

static void call_indirect(Stretch *s, const R600Alu *alu, const IrHelper *helper, Operand operand, unsigned row)
{
    Ir *ir = s->ir;
    IrRef index = operand.by_loop_index ? r600_loop_index(s->l) : ir_const(ir, 0);

    if (operand.by_loop_line)
        index = ir_op(ir, IR_ADD, index, ir_op_imm(ir, IR_AND, r600_loop_index(s->l), -(uint64_t)R600_KCACHE_LINE));
    operand.indirect.row = row;
    r600_call(s->l, helper, r600_executing(ir, alu->pred_sel), operand.indirect.word, index);
}

/* A row that holds the source, which may take a loop of its own to fill. */
static unsigned source_row(Stretch *s, const ClauseGroup *at, const R600Alu *alu, unsigned index)
{
    Operand operand = clause_operand(at, alu, index);
    bool is_modified = alu->src[index].abs || alu->src[index].neg;

    if (operand.kind == OPERAND_ROW && !is_modified)
        return operand.value;
    if (!is_indirect(operand) || is_modified) {
        stretch_open_loop(s);
        stretch_stage(s, stage_row(alu, index), stretch_source(s, at, alu, index));
        stretch_close_loop(s, IR_NONE);
    }
    return stage_row(alu, index);
}

/* A result for an uneven queue waits in a stage until the group has made its reads. */
static unsigned result_row(const ClauseGroup *at, const R600Alu *alu, unsigned queue, unsigned pushed[2])
{
    return queue < r600_lds_rows[alu->lds_op].results && !at->is_uneven ? queue_row(queue, pushed[queue]++)
                                                                        : stage_row(alu, R600_STAGE_RESULT + queue);
}

static void call_lds(Stretch *s, const ClauseGroup *at, const R600Alu *alu, const IrHelper *helper, unsigned pushed[2])
{
    enum { BLOCK_WORDS = 64 };
    unsigned rows[3] = {0};
    Second where = lds_ops[alu->lds_op].second;
    R600LdsAccess first = {0}, second = {0};

    for (unsigned i = 0; i < alu->sources; i++)
        rows[i] = source_row(s, at, alu, i);
    first.update = lds_ops[alu->lds_op].update;
    first.size = lds_ops[alu->lds_op].size;
    first.is_signed = lds_ops[alu->lds_op].is_signed;
    first.address = rows[0];
    first.value = rows[alu->sources == 3 && !where ? 2 : 1];
    first.other = rows[1];
    first.result = result_row(at, alu, 0, pushed);
    if (where) {
        second = first;
        second.address = rows[where == AT_SOURCE_1];
        second.offset = 4 * alu->lds_offset * (where == AFTER_BLOCKS ? BLOCK_WORDS : where == AFTER_WORDS);
        second.value = rows[2];
        second.result = result_row(at, alu, 1, pushed);
    }
    r600_call(s->l, helper, r600_executing(s->ir, alu->pred_sel), first.word, ir_const(s->ir, second.word));
}

static void call_function(Stretch *s, const ClauseGroup *at, const R600Alu *alu)
{
    R600Function function = {0};

    function.op = alu->op;
    function.from = source_row(s, at, alu, 0);
    function.to = stage_row(alu, R600_STAGE_RESULT);
    function.in_radians = s->l->chip->generation == R600_GEN_R600;
    r600_call(s->l, &r600_compute, s->mask, function.word, IR_NONE);
}

/* LDS comes last, since it alone changes what a fault must leave as it was. Of several operations, the later
 * ones are tried before the first is done. */
void r600_lift_calls_before(Stretch *s, const ClauseGroup *at)
{
    unsigned pushed[] = {at->pushed[0], at->pushed[1]}, lds_count = 0;

    FOR_EACH_ALU (alu, &at->group) {
        for (unsigned i = 0; i < alu->sources; i++) {
            Operand operand = clause_operand(at, alu, i);

            if (is_indirect(operand))
                call_indirect(s, alu, operand.kind == OPERAND_INDIRECT_GPR ? &r600_read_gpr : &r600_read_constant,
                              operand, stage_row(alu, i));
        }
        if (writes_indirectly(alu))
            call_indirect(s, alu, &r600_probe_gpr, clause_destination(alu), stage_row(alu, R600_STAGE_INDEX));
        if (r600_alu_kind(alu->op, s->l->chip) == ALU_IN_C && clause_first_like(at, alu) == alu)
            call_function(s, at, alu);
    }
    FOR_EACH_ALU (alu, &at->group)
        if (alu->op == R600_ALU_LDS && lds_count++)
            call_lds(s, at, alu, &r600_probe_lds, (unsigned[2]){0});
    FOR_EACH_ALU (alu, &at->group)
        if (alu->op == R600_ALU_LDS)
            call_lds(s, at, alu, r600_lds_helper(alu->lds_op), pushed);
    FOR_EACH_ALU (alu, &at->group)
        if (is_checked_barrier(s, alu))
            r600_call(s->l, &r600_check_barrier, r600_executing(s->ir, alu->pred_sel), s->l->lifter->pc, IR_NONE);
}

static void move_uneven_queue(Stretch *s, const ClauseGroup *at, unsigned queue)
{
    Ir *ir = s->ir;
    IrRef popping = ir_const(ir, 0);

    FOR_EACH_ALU (alu, &at->group)
        if (pops_queue(alu, queue))
            popping = ir_op(ir, IR_OR, popping, r600_executing(ir, alu->pred_sel));
    if (at->popped[queue] == at->pushed[queue])
        r600_call(s->l, &r600_clear_queue, GET(ir, active), queue, IR_NONE);
    else
        r600_call(s->l, &r600_pop_queue, popping, queue, IR_NONE);
    FOR_EACH_ALU (alu, &at->group)
        if (r600_lds_rows[alu->lds_op].results > queue)
            r600_call(s->l, &r600_push_queue, r600_executing(ir, alu->pred_sel), queue,
                      ir_const(ir, stage_row(alu, R600_STAGE_RESULT + queue)));
}

void r600_lift_calls_after(Stretch *s, const ClauseGroup *at)
{
    for (unsigned queue = 0; queue < 2 && clause_moves_uneven_queue(at); queue++)
        move_uneven_queue(s, at, queue);
    FOR_EACH_ALU (alu, &at->group) {
        Operand operand = clause_destination(alu);

        if (!operand.by_loop_index)
            operand.indirect.index_row = stage_row(alu, R600_STAGE_INDEX);
        if (writes_indirectly(alu))
            call_indirect(s, alu, &r600_write_gpr, operand, stage_row(alu, R600_STAGE_RESULT));
    }
}
