/* Fetches and exports, each of which is one call of C. */
#include "cpu/r600/unset.h"

static void follow_fetch(R600Lifter *l, const R600Fetch *fetch)
{
    unsigned written = 0;

    for (unsigned c = 0; c < 4; c++)
        written |= (unsigned)(fetch->dst_select[c] <= R600_SEL_ONE) << c;
    r600_follow_transfer(l, fetch->src_rel ? R600_GPRS : fetch->src_gpr, r600_address_components(fetch),
                         fetch->dst_rel ? R600_GPRS : fetch->dst_gpr, written);
}

static void follow_export(R600Lifter *l, const IrHelper *helper, R600Export export)
{
    bool reads = helper == &r600_scratch && export.returns;
    unsigned used = r600_exported_components(helper, export);

    r600_follow_transfer(l, l->cf.index_gpr, helper != &r600_export && export.is_indexed, 0, 0);
    for (unsigned i = 0; i < export.burst; i++) {
        unsigned gpr = l->cf.gpr_rel ? R600_GPRS : l->cf.gpr + i;

        r600_follow_transfer(l, gpr, reads ? 0 : used, gpr, reads ? used : 0);
    }
}

/* The first of `count` registers. */
static IrRef gpr_number(R600Lifter *l, unsigned gpr, bool is_relative, unsigned count)
{
    Ir *ir = l->ir;
    IrRef number = ir_binary(ir, IR_ADD, IR_I32, is_relative ? r600_loop_index(l) : ir_const(ir, 0), ir_const(ir, gpr));
    IrRef last = ir_op_imm(ir, IR_ADD, number, count - 1);

    ir_trap_if(ir, ir_cmp_imm(ir, COND_GEU, last, R600_GPRS), R600_TRAP_REGISTER, last);
    return number;
}

static IrRef pack_registers(Ir *ir, IrRef data, IrRef address, uint64_t offset)
{
    return ir_op_imm(ir, IR_OR, ir_op(ir, IR_OR, data, ir_op_imm(ir, IR_SHL, address, 8)), offset << 16);
}

void r600_lift_fetch(R600Lifter *l)
{
    Lifter *lifter = l->lifter;
    uint8_t bytes[R600_FETCH_SIZE];
    bool is_readable = lift_peek(lifter, lifter->pc, bytes, sizeof bytes);
    uint64_t word = 0;

    r600_begin(l, sizeof bytes);
    if (!is_readable) {
        lift_trap(lifter, TRAP_FETCH, ir_const(l->ir, lifter->pc));
        return;
    }

    R600Fetch fetch = r600_decode_fetch(bytes, l->chip->generation);
    const IrHelper *helper = r600_fetch_helper(&fetch, &word);
    if (!helper) {
        r600_refuse(l, fetch.op ? R600_ILLEGAL_MISSING : R600_ILLEGAL_OPCODE);
        return;
    }

    IrRef data = gpr_number(l, fetch.dst_gpr, fetch.dst_rel, 1),
          address = gpr_number(l, fetch.src_gpr, fetch.src_rel, 1);
    follow_fetch(l, &fetch);
    r600_call(l, helper, GET(l->ir, active), word, pack_registers(l->ir, data, address, fetch.offset));
    lifter->pc += R600_FETCH_SIZE;
    if (lifter->pc - clause_start(l) >= r600_clause_size(&l->cf)) {
        r600_go_on(l);
        lift_end(lifter, ir_const(l->ir, lifter->mode));
    }
}

void r600_lift_export(R600Lifter *l)
{
    R600Export export = {0};
    const IrHelper *helper = r600_export_helper(l->chip, &l->cf, &export);

    if (!helper) {
        r600_refuse(l, R600_ILLEGAL_MISSING);
    } else if (l->cf.rat_id) {
        lift_trap(l->lifter, R600_TRAP_UNBOUND, ir_const(l->ir, l->cf.rat_id));
    } else {
        IrRef data = gpr_number(l, l->cf.gpr, l->cf.gpr_rel, l->cf.burst);

        follow_export(l, helper, export);
        r600_call(l, helper, GET(l->ir, active), export.word,
                  pack_registers(l->ir, data, ir_const(l->ir, l->cf.index_gpr), 0));
        r600_go_on(l);
    }
}
