/* The rules of ALU groups, and of what passes between the groups of a clause. */
#include "decode/r600/checker.h"
#include "decode/r600/ports.h"
#include "decode/r600/syntax.h"

typedef struct {
    unsigned length[2]; /* in the lanes whose predicate is false, and true */
    size_t pushed_at;
    bool is_unknown; /* the predicate has changed while those differed */
} Queue;

typedef struct {
    const R600Checker *checker;
    const R600Kcache *windows;
    size_t offset; /* of the group */
    R600Group group, previous;
    bool has_ar, knows_ar, previous_kept_ar;
    int32_t ar;
    Queue queues[2];
    uint16_t temporaries; /* a bit for each channel that has been written */
} Clause;

#define REPORT(clause, rule, alu, ...) \
    r600_report((clause)->checker, RULE_R600_##rule, offset_of(clause, alu), __VA_ARGS__)

static size_t offset_of(const Clause *clause, const R600Alu *alu)
{
    return clause->offset + (alu - clause->group.alu) * R600_SLOT_SIZE;
}

static const char *name_of(const R600Alu *alu)
{
    return alu->op == R600_ALU_LDS ? r600_lds_rows[alu->lds_op].name : r600_alu_rows[alu->op].name;
}

static const R600Alu *in_slot(const R600Group *group, unsigned slot)
{
    return group->count > 0 && group->in_slot[slot] >= 0 ? &group->alu[group->in_slot[slot]] : NULL;
}

static void report_malformed(const Clause *clause)
{
    const R600Group *group = &clause->group;
    const R600Checker *checker = clause->checker;
    unsigned filled = 0;

    if (group->error == R600_GROUP_CUT)
        REPORT(
            clause, CLAUSE_SIZE, group->alu,
            "the clause ends inside this group or its literals; count them all, and set LAST on its last instruction");
    if (group->error == R600_GROUP_TOO_LONG)
        REPORT(clause, SLOT_ORDER, group->alu, "the group has more than %u instructions; set LAST on one of them",
               group->count);
    FOR_EACH_ALU (alu, group) {
        if (alu->op == R600_ALU_INVALID || (alu->op == R600_ALU_LDS && alu->lds_op == R600_LDS_INVALID))
            REPORT(clause, WRONG_UNIT, alu, "%s has no ALU operation with this opcode; use the numbers of %s",
                   checker->program.chip->name, r600_architecture_name(checker->generation));
        else if (filled >> alu->slot & 1 && group->error == R600_GROUP_SLOT_TAKEN)
            REPORT(clause, SLOT_ORDER, alu, "%s needs slot %c, which is taken; move it to another group or channel",
                   name_of(alu), R600_SLOT_LETTERS[alu->slot]);
        filled |= 1 << alu->slot;
    }
}

static void check_unit(const Clause *clause, const R600Alu *alu)
{
    const R600Chip *chip = clause->checker->program.chip;
    R600Unit unit = r600_alu_rows[alu->op].unit[chip->generation];
    unsigned slots = unit == R600_UNIT_XYZ ? 3 : unit == R600_UNIT_FOUR || unit == R600_UNIT_XYZW ? 4 : 0;
    bool is_first = true, is_whole = true;

    if (alu->op == R600_ALU_FMA && !chip->has_fma)
        REPORT(clause, WRONG_UNIT, alu, "%s has no FMA; use MULADD_IEEE", chip->name);
    if (alu->slot == R600_SLOT_T && unit != R600_UNIT_ANY && unit != R600_UNIT_TRANS)
        REPORT(clause, WRONG_UNIT, alu,
               "slot %c is taken, and %s cannot run in the trans slot; move it to another group or channel",
               R600_SLOT_LETTERS[alu->dst_chan], name_of(alu));
    for (const R600Alu *other = clause->group.alu; other < alu; other++)
        is_first &= other->op != alu->op;
    for (unsigned slot = 0; slot < slots; slot++)
        is_whole &= in_slot(&clause->group, slot) && in_slot(&clause->group, slot)->op == alu->op;
    if (is_first && !is_whole)
        REPORT(clause, WRONG_UNIT, alu, "%s must fill slots %s; repeat it there, with the spare results masked",
               name_of(alu), slots == 3 ? "x, y and z" : "x, y, z and w");
}

static void check_ports(const Clause *clause)
{
    R600Generation generation = clause->checker->generation;
    R600Ports ports = r600_check_ports(&clause->group, generation);
    const R600Alu *alu = &clause->group.alu[ports.index];
    const R600Source *src = &alu->src[ports.source];

    if (ports.fault == R600_PORTS_FREE)
        return;

    char chan = R600_SELECT_LETTERS[src->chan];
    R600Group mended = clause->group;
    const char *remedy = r600_choose_swizzles(&mended, 0, generation) ? "choose other bank swizzles"
                                                                      : "no bank swizzle helps, so split the group";
    if (ports.fault == R600_PORTS_BAD_SWIZZLE)
        REPORT(clause, READ_PORT, alu, "there is no bank swizzle %u in slot %c; use 0 to %d", alu->bank_swizzle,
               R600_SLOT_LETTERS[alu->slot], alu->slot == R600_SLOT_T ? 3 : 5);
    else if (ports.fault == R600_PORTS_CLASH)
        REPORT(clause, READ_PORT, alu, "T%u.%c and T%u.%c are both read in cycle %u; %s", ports.other_gpr, chan,
               src->sel, chan, ports.cycle, remedy);
    else if (ports.fault == R600_PORTS_THIRD_CONSTANT)
        REPORT(clause, TRANS_CONSTANTS, alu, "the trans slot can read only two constants; put one in a GPR");
    else
        REPORT(clause, TRANS_CONSTANTS, alu, "in the trans slot a constant takes cycle %u, which source %u needs; %s",
               ports.cycle, ports.source, remedy);
}

static void check_window(const Clause *clause, const R600Alu *alu, unsigned window, unsigned index)
{
    unsigned mode = clause->windows[window].mode;

    if (mode == R600_KCACHE_OFF)
        REPORT(clause, CONSTANT_READS, alu, "the clause does not lock KC%u; lock it in %s", window,
               window < 2 ? "the clause's CF instruction" : "an ALU_EXT before the clause's CF instruction");
    else if (mode == R600_KCACHE_LOCK_1 && index >= R600_KCACHE_LINE)
        REPORT(clause, CONSTANT_READS, alu, "KC%u[%u] is beyond the 16 constants that the clause locks; lock 32",
               window, index);
}

/* R600 reads any four constants in a group, and its successors two halves of one. */
static void check_constants(const Clause *clause)
{
    R600Generation generation = clause->checker->generation;
    bool by_halves = generation != R600_GEN_R600;
    unsigned keys[R600_SLOTS * 3], count = 0, window, index;

    FOR_EACH_ALU (alu, &clause->group) {
        FOR_EACH_SOURCE (src, alu) {
            unsigned seen = 0;

            if (r600_kcache_source(src->sel, generation, &window, &index))
                check_window(clause, alu, window, index);
            else if (src->sel < R600_SRC_CFILE || generation >= R600_GEN_EVERGREEN)
                continue;
            keys[count] = (src->sel * 2 + src->rel) * 4 + (src->chan | by_halves);
            while (keys[seen] != keys[count])
                seen++;
            if (seen == count && ++count == (by_halves ? 3 : 5))
                REPORT(clause, CONSTANT_READS, alu, "a group can read only %s; put one in a GPR, or split the group",
                       by_halves ? "two halves, xy or zw, of constants" : "four constants");
        }
    }
}

static bool uses_ar(const R600Alu *alu, bool rel)
{
    return rel && alu->index_mode <= R600_INDEX_AR_W;
}

static void check_producer(const Clause *clause, const R600Alu *alu, const R600Source *src)
{
    unsigned slot = src->sel == R600_SRC_PS ? R600_SLOT_T : src->chan;
    const R600Alu *producer = in_slot(&clause->previous, slot);

    if (!producer || producer->op == R600_ALU_NOP || producer->op == R600_ALU_LDS)
        REPORT(clause, NO_PRODUCER, alu,
               "%s has no value, because no group just before it in the clause has a result in slot %c; read a GPR",
               (const char *[]){"PV.X", "PV.Y", "PV.Z", "PV.W", "PS"}[slot], R600_SLOT_LETTERS[slot]);
}

/* An index that is not known counts as 0. */
static int64_t gpr_of(const Clause *clause, const R600Alu *alu, unsigned base, bool rel)
{
    return (int64_t)base + (uses_ar(alu, rel) && clause->knows_ar ? clause->ar : 0);
}

static unsigned temporary_bit(int64_t gpr, unsigned chan)
{
    return gpr >= R600_FIRST_TEMPORARY && gpr < R600_GPRS ? 1 << ((gpr - R600_FIRST_TEMPORARY) * 4 + chan) : 0;
}

/* Only a read that is sure to be of the same register is reported. */
static void check_relative_write(const Clause *clause, const R600Alu *alu, const R600Source *src)
{
    FOR_EACH_ALU (writer, &clause->previous) {
        if (!writer->write || !uses_ar(writer, writer->dst_rel) || writer->dst_chan != src->chan ||
            !clause->previous_kept_ar)
            continue;
        if (src->rel ? alu->index_mode == writer->index_mode && src->sel == writer->dst_gpr
                     : clause->knows_ar && src->sel == gpr_of(clause, writer, writer->dst_gpr, true))
            REPORT(clause, RELATIVE_WRITE, alu,
                   "on %s, a GPR that was written through AR is not ready for the next group; put a NOP between them",
                   clause->checker->program.chip->name);
    }
}

static void check_operands(const Clause *clause, const R600Alu *alu)
{
    const R600Checker *checker = clause->checker;
    bool needs_ar = alu->write && uses_ar(alu, alu->dst_rel);

    FOR_EACH_SOURCE (src, alu) {
        int64_t gpr = gpr_of(clause, alu, src->sel, src->rel);

        needs_ar |= uses_ar(alu, src->rel);
        if (src->sel == R600_SRC_PV || src->sel == R600_SRC_PS)
            check_producer(clause, alu, src);
        if (src->sel >= R600_GPRS)
            continue;
        r600_check_gpr(checker, offset_of(clause, alu), gpr, clause->temporaries & temporary_bit(gpr, src->chan));
        if (checker->program.chip->has_late_relative_write)
            check_relative_write(clause, alu, src);
    }
    if (alu->write)
        r600_check_gpr(checker, offset_of(clause, alu), gpr_of(clause, alu, alu->dst_gpr, alu->dst_rel), true);
    if (needs_ar && !clause->has_ar)
        REPORT(clause, NO_PRODUCER, alu, "AR has no value; load it with MOVA_INT in an earlier group of this clause");
}

static bool runs_if(const R600Alu *alu, bool predicate)
{
    return alu->pred_sel != (predicate ? R600_PRED_ZERO : R600_PRED_ONE);
}

static void check_queue_reads(Clause *clause, unsigned number)
{
    const Queue *queue = &clause->queues[number];

    FOR_EACH_ALU (alu, &clause->group) {
        if (!r600_alu_reads(alu, R600_SRC_LDS_OQ_A + number) && !r600_alu_reads(alu, R600_SRC_LDS_OQ_A_POP + number))
            continue;
        if (!queue->length[false] && !queue->length[true])
            REPORT(clause, LDS_QUEUE, alu,
                   "LDS queue %c is empty; put the LDS operation that fills it in an earlier group of this clause",
                   'A' + number);
        else if ((runs_if(alu, false) && !queue->length[false]) || (runs_if(alu, true) && !queue->length[true]))
            REPORT(clause, LDS_QUEUE, alu,
                   "LDS queue %c is empty where the predicate is %s; give this the PRED_SEL of the operation that "
                   "fills it",
                   'A' + number, queue->length[true] ? "false" : "true");
    }
}

/* A group pops each queue once at most, and before it adds to it. */
static void check_queue(Clause *clause, unsigned number)
{
    Queue *queue = &clause->queues[number];

    if (!queue->is_unknown)
        check_queue_reads(clause, number);
    for (int predicate = 0; predicate < 2; predicate++) {
        unsigned pushes = 0;
        bool pops = false;

        FOR_EACH_ALU (alu, &clause->group) {
            pops |= runs_if(alu, predicate) && r600_alu_reads(alu, R600_SRC_LDS_OQ_A_POP + number);
            if (runs_if(alu, predicate) && r600_lds_rows[alu->lds_op].results > number) {
                pushes++;
                queue->pushed_at = offset_of(clause, alu);
            }
        }
        queue->length[predicate] += pushes - (pops && queue->length[predicate]);
    }
    FOR_EACH_ALU (alu, &clause->group)
        queue->is_unknown |= alu->update_pred && queue->length[false] != queue->length[true];
}

static bool constant_of(const R600Group *group, const R600Source *src, int32_t *value)
{
    if (src->sel < R600_SRC_ZERO || src->sel > R600_SRC_LITERAL || src->neg || src->abs)
        return false;
    *value = src->sel == R600_SRC_LITERAL ? group->literals[src->chan] : r600_inlines[src->sel - R600_SRC_ZERO].value;
    return true;
}

static void note_writes(Clause *clause)
{
    FOR_EACH_ALU (alu, &clause->group)
        if (alu->write)
            clause->temporaries |= temporary_bit(gpr_of(clause, alu, alu->dst_gpr, alu->dst_rel), alu->dst_chan);
    clause->previous_kept_ar = true;
    FOR_EACH_ALU (alu, &clause->group) {
        if (alu->op != R600_ALU_MOVA_INT && alu->op != R600_ALU_MOVA && alu->op != R600_ALU_MOVA_FLOOR &&
            alu->op != R600_ALU_MOVA_GPR_INT)
            continue;
        /* Before Evergreen each slot has its own AR, so a second load may leave the first in use. */
        clause->knows_ar = alu->op == R600_ALU_MOVA_INT && alu->pred_sel == R600_PRED_ALWAYS &&
                           (clause->checker->generation >= R600_GEN_EVERGREEN || !clause->has_ar) &&
                           constant_of(&clause->group, &alu->src[0], &clause->ar);
        clause->has_ar = true;
        clause->previous_kept_ar = false;
    }
    clause->previous = clause->group;
}

static void check_group(Clause *clause)
{
    FOR_EACH_ALU (alu, &clause->group) {
        r600_check_strays(clause->checker, offset_of(clause, alu), alu->stray, 2);
        if (alu > clause->group.alu && alu->slot < alu[-1].slot)
            REPORT(clause, SLOT_ORDER, alu, "slot %c comes after slot %c; order the group x, y, z, w, t",
                   R600_SLOT_LETTERS[alu->slot], R600_SLOT_LETTERS[alu[-1].slot]);
        check_unit(clause, alu);
        check_operands(clause, alu);
    }
    check_ports(clause);
    check_constants(clause);
    for (unsigned queue = 0; queue < 2 && clause->checker->generation >= R600_GEN_EVERGREEN; queue++)
        check_queue(clause, queue);
    note_writes(clause);
}

void r600_check_alu_clause(const R600Checker *checker, size_t offset, size_t size, const R600Kcache windows[4])
{
    Clause clause = {.checker = checker, .windows = windows, .offset = offset};

    for (; clause.offset < offset + size; clause.offset += clause.group.size) {
        if (!r600_decode_group(checker->program.bytes + clause.offset, offset + size - clause.offset,
                               checker->generation, &clause.group)) {
            report_malformed(&clause);
            return;
        }
        check_group(&clause);
    }
    for (unsigned queue = 0; queue < 2; queue++)
        if (!clause.queues[queue].is_unknown && (clause.queues[queue].length[0] || clause.queues[queue].length[1]))
            r600_report(checker, RULE_R600_LDS_QUEUE, clause.queues[queue].pushed_at,
                        "the clause ends with this result still in LDS queue %c; read OQ%cP, or use the form that "
                        "returns nothing",
                        'A' + queue, 'A' + queue);
}
