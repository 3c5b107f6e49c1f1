#include "cpu/r600/clause.h"

#include <string.h>

#include "decode/r600/syntax.h"

const R600Alu *clause_first_like(const ClauseGroup *at, const R600Alu *alu)
{
    FOR_EACH_ALU (other, &at->group)
        if (other->op == alu->op && other->omod == alu->omod && other->clamp == alu->clamp &&
            other->index_mode == alu->index_mode && other->pred_sel == alu->pred_sel &&
            !r600_partners(alu, at->chip->generation) && !memcmp(other->src, alu->src, alu->sources * sizeof *alu->src))
            return other;
    return alu;
}

static Operand indexed(OperandKind kind, const R600Alu *alu, unsigned base, unsigned component, unsigned ar)
{
    Operand operand = {alu->index_mode > R600_INDEX_LOOP ? OPERAND_ILLEGAL : kind,
                       .by_loop_index = alu->index_mode == R600_INDEX_LOOP};

    operand.indirect.base = base;
    operand.indirect.component = component;
    operand.indirect.index_row = operand.by_loop_index ? R600_ROWS : R600_ROW_AR + ar;
    return operand;
}

Operand clause_destination(const R600Alu *alu)
{
    return indexed(OPERAND_INDIRECT_GPR, alu, alu->dst_gpr, alu->dst_chan, R600_INDEX_AR_X);
}

static Operand constant(const ClauseGroup *at, const R600Alu *alu, const R600Source *source, R600Kcache window,
                        unsigned index)
{
    unsigned number = window.line * R600_KCACHE_LINE + index, offset = 16 * number + 4 * source->chan;
    bool has_four_ars = at->chip->generation < R600_GEN_EVERGREEN;
    Operand operand = indexed(OPERAND_INDIRECT_CONSTANT, source->rel ? alu : &(R600Alu){0}, number, source->chan,
                              has_four_ars ? alu->index_mode % 4 : R600_INDEX_AR_X);

    operand.indirect.bank = window.bank;
    operand.by_loop_line = window.mode == R600_KCACHE_LOCK_LOOP;
    if (!source->rel)
        operand.indirect.index_row = R600_ROWS;
    if (source->rel || operand.by_loop_line)
        return operand;
    if (offset >= R600_CONSTANT_BUFFER_SIZE)
        return (Operand){.kind = OPERAND_BITS};
    return (Operand){OPERAND_CONSTANT, .value = R600_CONSTANTS + window.bank * R600_CONSTANT_BUFFER_SIZE + offset};
}

/* What nothing has produced reads as zero. */
static Operand row_if(bool exists, unsigned row)
{
    return (Operand){exists ? OPERAND_ROW : OPERAND_BITS, .value = exists ? row : 0};
}

Operand clause_operand(const ClauseGroup *at, const R600Alu *alu, unsigned index)
{
    const R600Source *source = &alu->src[index];
    R600Generation generation = at->chip->generation;
    bool is_evergreen = generation >= R600_GEN_EVERGREEN;
    unsigned sel = source->sel, queue = (sel - R600_SRC_LDS_OQ_A) % 2, window, number;

    if (r600_kcache_source(sel, generation, &window, &number))
        return constant(at, alu, source, at->windows[window], number);
    if (sel >= R600_SRC_CFILE && !is_evergreen)
        return constant(at, alu, source, (R600Kcache){0}, sel - R600_SRC_CFILE);
    switch (sel) {
    case 0 ... R600_GPRS - 1:
        return source->rel ? indexed(OPERAND_INDIRECT_GPR, alu, sel, source->chan, R600_INDEX_AR_X)
                           : row_if(true, 4 * sel + source->chan);
    case R600_SRC_ZERO ... R600_SRC_HALF:
        return (Operand){OPERAND_BITS, .value = r600_inlines[sel - R600_SRC_ZERO].value};
    case R600_SRC_LITERAL: return (Operand){OPERAND_BITS, .value = at->group.literals[source->chan]};
    case R600_SRC_PV: return row_if(at->produced >> source->chan & 1, R600_ROW_FORWARD + source->chan);
    case R600_SRC_PS:
        if (generation == R600_GEN_CAYMAN)
            break;
        return row_if(at->produced >> R600_SLOT_T & 1, R600_ROW_FORWARD + R600_SLOT_T);
    case R600_SRC_LDS_OQ_A ... R600_SRC_LDS_OQ_B_POP:
        if (!is_evergreen)
            break;
        return row_if(at->popped[queue] < at->pushed[queue], queue_row(queue, at->is_uneven ? 0 : at->popped[queue]));
    case R600_SRC_PARAM ... R600_SRC_PARAM_END - 1: return (Operand){.kind = OPERAND_PARAMETER};
    default: break;
    }
    return (Operand){.kind = OPERAND_ILLEGAL};
}

bool clause_moves_uneven_queue(const ClauseGroup *at)
{
    FOR_EACH_ALU (alu, &at->group)
        if (at->is_uneven && (r600_lds_rows[alu->lds_op].results || pops_queue(alu, 0) || pops_queue(alu, 1)))
            return true;
    return false;
}

unsigned clause_predicate(const ClauseGroup *at)
{
    FOR_EACH_ALU (alu, &at->group)
        if (alu->pred_sel != at->group.alu[0].pred_sel || alu->update_pred || clause_moves_uneven_queue(at))
            return R600_PRED_ALWAYS;
    return at->group.count ? at->group.alu[0].pred_sel : R600_PRED_ALWAYS;
}

bool clause_reads(const ClauseGroup *at, unsigned first_sel, unsigned last_sel)
{
    FOR_EACH_ALU (alu, &at->group)
        FOR_EACH_SOURCE (src, alu)
            if (src->sel >= first_sel && src->sel <= last_sel)
                return true;
    return false;
}

bool clause_has(const ClauseGroup *at, R600AluOp op)
{
    FOR_EACH_ALU (alu, &at->group)
        if (alu->op == op)
            return true;
    return false;
}

static void decode(ClauseGroup *at, const uint8_t *bytes, size_t size)
{
    size_t offset = at->offset < size ? at->offset : size;

    r600_decode_group(bytes + offset, size - offset, at->chip->generation, &at->group);
}

ClauseGroup clause_next(const ClauseGroup *at, const uint8_t *bytes, size_t size)
{
    ClauseGroup next = *at;

    next.offset += at->group.size;
    next.produced = 0;
    for (unsigned queue = 0; queue < 2; queue++)
        FOR_EACH_ALU (alu, &at->group)
            if (at->popped[queue] < at->pushed[queue] && pops_queue(alu, queue) && !(at->is_uneven && alu->pred_sel))
                next.popped[queue] = at->popped[queue] + 1;
    FOR_EACH_ALU (alu, &at->group) {
        next.produced |= (unsigned)(r600_alu_kind(alu->op, at->chip) != ALU_NOTHING) << alu->slot;
        for (unsigned queue = 0; alu->op == R600_ALU_LDS && queue < r600_lds_rows[alu->lds_op].results; queue++)
            next.pushed[queue]++;
    }
    decode(&next, bytes, size);
    return next;
}

/* Whether the group uses a queue in just the lanes that hold its results. `holders` is the select of those. */
static bool keeps_even(const ClauseGroup *at, unsigned queue, unsigned *holders)
{
    bool holds = at->popped[queue] < at->pushed[queue], changes_predicate = false;

    FOR_EACH_ALU (alu, &at->group) {
        bool pushes = r600_lds_rows[alu->lds_op].results > queue;

        if (pushes && !holds)
            *holders = alu->pred_sel;
        holds |= pushes;
        changes_predicate |= alu->update_pred;
        if (holds && alu->pred_sel != *holders &&
            (pushes || pops_queue(alu, queue) || r600_alu_reads(alu, R600_SRC_LDS_OQ_A + queue)))
            return false;
    }
    return !(holds && *holders && changes_predicate);
}

void clause_open(ClauseGroup *at, const uint8_t *bytes, size_t size)
{
    unsigned holders[2] = {0};

    decode(at, bytes, size);
    for (ClauseGroup each = *at; !each.group.error && !at->is_uneven; each = clause_next(&each, bytes, size))
        at->is_uneven = !keeps_even(&each, 0, &holders[0]) || !keeps_even(&each, 1, &holders[1]);
}

static bool has_legal_operands(const ClauseGroup *at, const R600Alu *alu)
{
    int parameter = alu->op >= R600_ALU_INTERP_XY && alu->op <= R600_ALU_INTERP_LOAD_P20 ? alu->sources - 1 : -1;

    for (int i = 0; i < alu->sources; i++) {
        OperandKind kind = clause_operand(at, alu, (unsigned)i).kind;

        if (kind == OPERAND_ILLEGAL || (i == parameter && kind != OPERAND_PARAMETER))
            return false;
    }
    return alu->pred_sel != R600_PRED_ZERO - 1 && !(writes_indirectly(alu) && alu->index_mode > R600_INDEX_LOOP);
}

/* On Cayman, fields that other chips ignore here choose among kinds of exit and of index register. */
static bool is_missing(const R600Chip *chip, const R600Alu *alu)
{
    return r600_alu_kind(alu->op, chip) == ALU_MISSING || (alu->op == R600_ALU_LDS && !r600_has_lds_op(alu->lds_op)) ||
           (chip->generation == R600_GEN_CAYMAN &&
            ((alu->update_exec && alu->omod) || (alu->op == R600_ALU_MOVA_INT && alu->dst_gpr)));
}

int clause_judge(const ClauseGroup *at)
{
    const R600Group *group = &at->group;
    const R600Chip *chip = at->chip;
    unsigned results = 0;

    if (group->error)
        return R600_ILLEGAL_GROUP + (int)group->error;
    FOR_EACH_ALU (alu, &at->group) {
        unsigned partners = r600_partners(alu, chip->generation);

        if (is_missing(chip, alu))
            return R600_ILLEGAL_MISSING;
        if (!has_legal_operands(at, alu))
            return R600_ILLEGAL_OPERAND;
        for (unsigned slot = 0; slot < R600_SLOTS; slot++)
            if (partners >> slot & 1 && (alu->slot == R600_SLOT_T || group->in_slot[slot] < 0 ||
                                         group->alu[group->in_slot[slot]].op != alu->op))
                return R600_ILLEGAL_LONE_SLOT;
        results += alu->op == R600_ALU_LDS && r600_lds_rows[alu->lds_op].results;
    }
    for (unsigned queue = 0; queue < 2; queue++)
        if (at->pushed[queue] + results - at->popped[queue] > R600_QUEUE_DEPTH)
            return R600_ILLEGAL_QUEUE;
    return LEGAL;
}
