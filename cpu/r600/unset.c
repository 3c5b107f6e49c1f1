#include "cpu/r600/unset.h"

#include <string.h>

#include "cpu/r600/registers.h"

typedef enum {
    FLOW_COPY,   /* `to` is unset where any of the others is */
    FLOW_CHOICE, /* where the first is, or both of the others are */
    FLOW_BRANCH,
    FLOW_ACCESS,
    FLOW_LOST, /* nothing can be followed any more */
} FlowKind;

typedef union {
    uint64_t word;
    struct {
        uint16_t from[3];
        uint16_t to : 12, kind : 4;
    };
} Flow;

void r600_start_following(Cpu *cpu)
{
    R600Cpu *r600 = (R600Cpu *)cpu;

    memset(r600->unset, 0, sizeof r600->unset);
    for (unsigned row = 0; row < R600_ROW_RETURNED; row++)
        if (row < R600_ROW_FORWARD || row >= R600_ROW_AR)
            r600->unset[row] = (R600Unset){r600_wavefront(r600)->lanes, .origin = row};
}

static void report(Cpu *cpu, R600Unset unset, const char *use)
{
    const char *name = r600_registers[unset.origin].name;

    cpu_report(cpu, FINDING_UNSET_INPUT, unset.pc,
               "this reads %s, which was never set, and %s depends on it; set %s first", name, use, name);
}

void r600_check_result(Cpu *cpu, unsigned index, bool is_wanted)
{
    R600Unset unset = ((R600Cpu *)cpu)->unset[index < R600_ROW_QUEUES ? index : NO_ROW];

    if (unset.lanes && unset.pc && (is_wanted || index < R600_ROW_FORWARD))
        report(cpu, unset, r600_registers[index].name);
}

static uint64_t follow(Cpu *cpu, uint64_t mask, uint64_t word, uint64_t pc)
{
    R600Unset *rows = ((R600Cpu *)cpu)->unset, found = {0};
    Flow flow = {word};
    uint64_t lanes[3];

    for (int i = 3; i--;) {
        lanes[i] = rows[flow.from[i]].lanes & mask;
        found = lanes[i] ? rows[flow.from[i]] : found;
    }
    found.lanes = lanes[0] | (flow.kind == FLOW_CHOICE ? lanes[1] & lanes[2] : lanes[1] | lanes[2]);
    found.pc = found.pc ? found.pc : (uint32_t)pc;
    if (found.lanes && (flow.kind == FLOW_BRANCH || flow.kind == FLOW_ACCESS))
        report(cpu, found, flow.kind == FLOW_BRANCH ? "which lanes go on" : "an address or what is stored");
    if (flow.kind == FLOW_LOST)
        memset(rows, 0, sizeof((R600Cpu *)cpu)->unset);
    if (flow.to == NO_ROW)
        return 0;
    if (found.lanes)
        rows[flow.to] = (R600Unset){rows[flow.to].lanes, found.origin, found.pc};
    rows[flow.to].lanes = (rows[flow.to].lanes & ~mask) | found.lanes;
    return 0;
}

static void lift_flow(R600Lifter *l, unsigned pred_sel, FlowKind kind, unsigned to, unsigned a, unsigned b, unsigned c)
{
    static const IrHelper helper = {"follow", follow};
    Flow flow = {.from = {a, b, c}, .to = to, .kind = kind};

    r600_call(l, &helper, r600_executing(l->ir, pred_sel), flow.word, ir_const(l->ir, l->lifter->pc));
}

static void lift_copy(R600Lifter *l, unsigned pred_sel, FlowKind kind, unsigned to, unsigned from)
{
    lift_flow(l, pred_sel, kind, to, from, NO_ROW, NO_ROW);
}

/* Whether the result is the same whatever the registers hold. */
static bool is_idiom(const ClauseGroup *at, const R600Alu *alu)
{
    Operand a = clause_operand(at, alu, 0), b = clause_operand(at, alu, 1);

    if (alu->op == R600_ALU_XOR_INT || alu->op == R600_ALU_SUB_INT || alu->op == R600_ALU_SETE_INT)
        return !memcmp(&alu->src[0], &alu->src[1], sizeof *alu->src);
    return (alu->op == R600_ALU_AND_INT || alu->op == R600_ALU_MUL) &&
           ((a.kind == OPERAND_BITS && !a.value) || (b.kind == OPERAND_BITS && !b.value));
}

/* Leaves the doubt about its sources in the slot's stage. */
static void follow_alu(Stretch *s, const ClauseGroup *at, const R600Alu *alu)
{
    unsigned rows[3] = {NO_ROW, NO_ROW, NO_ROW};
    FlowKind kind = alu->op == R600_ALU_LDS                                     ? FLOW_ACCESS
                    : alu->update_exec || alu->update_pred                      ? FLOW_BRANCH
                    : is_kill(alu)                                              ? FLOW_BRANCH
                    : alu->op >= R600_ALU_CNDE && alu->op <= R600_ALU_CNDGE_INT ? FLOW_CHOICE
                                                                                : FLOW_COPY;

    for (unsigned i = 0; i < alu->sources && !is_idiom(at, alu); i++) {
        Operand operand = clause_operand(at, alu, i);

        if (operand.kind == OPERAND_ROW)
            rows[i] = operand.value;
        else if (is_indirect(operand))
            rows[i] = operand.indirect.index_row;
    }
    lift_flow(s->l, alu->pred_sel, kind, stage_row(alu, R600_STAGE_INDEX), rows[0], rows[1], rows[2]);
}

void r600_follow_sources(Stretch *s, const ClauseGroup *at)
{
    FOR_EACH_ALU (alu, &at->group)
        if (r600_is_followed(s->l))
            follow_alu(s, at, alu);
}

void r600_follow_results(Stretch *s, const ClauseGroup *at)
{
    R600Lifter *l = s->l;

    if (!r600_is_followed(l))
        return;
    FOR_EACH_ALU (alu, &at->group) {
        unsigned result = R600_ROW_FORWARD + alu->slot;

        lift_copy(l, R600_PRED_ALWAYS, FLOW_COPY, result, stage_row(alu, R600_STAGE_INDEX));
        FOR_EACH_ALU (other, &at->group)
            if (r600_partners(alu, l->chip->generation) >> other->slot & 1)
                lift_flow(l, alu->pred_sel, FLOW_COPY, result, result, stage_row(other, R600_STAGE_INDEX), NO_ROW);
        if (address_row(l->chip, alu))
            lift_copy(l, alu->pred_sel, FLOW_COPY, address_row(l->chip, alu), result);
        if (writes_indirectly(alu))
            lift_copy(l, alu->pred_sel, FLOW_LOST, NO_ROW, NO_ROW);
        else if (alu->write && r600_alu_kind(alu->op, l->chip) != ALU_NOTHING)
            lift_copy(l, alu->pred_sel, FLOW_COPY, 4U * alu->dst_gpr + alu->dst_chan, result);
    }
}

void r600_follow_transfer(R600Lifter *l, unsigned used, unsigned used_mask, unsigned set, unsigned set_mask)
{
    for (unsigned c = 0; c < 4 && r600_is_followed(l); c++)
        if (used_mask >> c & 1 && used < R600_GPRS)
            lift_copy(l, R600_PRED_ALWAYS, FLOW_ACCESS, NO_ROW, 4 * used + c);
    for (unsigned c = 0; c < 4 && r600_is_followed(l); c++)
        if (set_mask >> c & 1)
            lift_copy(l, R600_PRED_ALWAYS, set < R600_GPRS ? FLOW_COPY : FLOW_LOST,
                      set < R600_GPRS ? 4 * set + c : NO_ROW, NO_ROW);
}
