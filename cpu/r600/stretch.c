/* A stretch's loop, and the operands that are read and written in it. */
#include "cpu/r600/stretch.h"

#include <string.h>

/* Beyond this many operations, reading a row again is cheaper than keeping its value in a register. */
enum { FORWARDING_DISTANCE = 48 };

void stretch_open_loop(Stretch *s)
{
    const uint64_t firsts = UINT64_MAX / 0xff;
    Ir *ir = s->ir;
    IrRef carried = ir_op_imm(ir, IR_ADD, ir_op_imm(ir, IR_AND, s->mask, 0x7f * firsts), 0x7f * firsts);
    IrRef slices = ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHR, ir_op(ir, IR_OR, carried, s->mask), 7), firsts);

    /* With no lane at all, the first slice takes a turn that changes nothing. */
    s->first_lane = ir_each(ir, ir_op(ir, IR_OR, slices, ir_cmp_imm(ir, COND_EQ, s->mask, 0)));
    s->slice = ir_op(ir, IR_ADD, s->file, ir_op_imm(ir, IR_SHL, s->first_lane, 2));
    s->off_lanes = IR_NONE;
    memset(s->values, 0, sizeof s->values);
    memset(s->stores, 0, sizeof s->stores);
}

IrRef stretch_close_loop(Stretch *s, IrRef signs)
{
    Ir *ir = s->ir;
    IrRef opposite = signs ? ir_vector_complement(ir, signs) : IR_NONE;

    if (!signs)
        return ir_next(ir, IR_NONE);

    IrRef bits = ir_vector_emit(ir, IR_VECTOR, IR_I32, vector_aux(VECTOR_SIGNS, LANE_F32, sizeof(IrWide)), 0,
                                opposite ? opposite : signs, IR_NONE, IR_NONE);
    bits = ir_next(ir, ir_op(ir, IR_SHL, bits, s->first_lane));
    return ir_op(ir, IR_AND, opposite ? ir_not(ir, bits) : bits, s->mask);
}

IrRef stretch_spread(Stretch *s, IrRef mask)
{
    IrRef bits = lanes(s->ir, VECTOR_BROADCAST, ir_op(s->ir, IR_SHR, mask, s->first_lane), IR_NONE);

    return lanes(s->ir, VECTOR_SHL, bits,
                 ir_vector_const(s->ir, IR_V256, (IrWide){.u32 = {31, 30, 29, 28, 27, 26, 25, 24}}));
}

static size_t row_offset(unsigned row)
{
    return offsetof(R600Cpu, files) + row * sizeof(R600Lanes);
}

IrRef stretch_read(Stretch *s, unsigned row)
{
    if (s->values[row] && (!s->stores[row] || s->ir->count - s->stores[row] < FORWARDING_DISTANCE))
        return s->values[row];
    s->values[row] = s->stores[row] = IR_NONE;
    return ir_read(s->ir, IR_V256, s->slice, row_offset(row));
}

void stretch_stage(Stretch *s, unsigned row, IrRef value)
{
    if (s->stores[row])
        s->ir->ops[s->stores[row]] = (IrOp){.code = IR_NOP};
    s->stores[row] = ir_write(s->ir, IR_V256, s->slice, row_offset(row), value);
    s->values[row] = value;
}

/* What later groups read need not be merged, since their results in the other lanes are dropped too. */
void stretch_write(Stretch *s, unsigned row, IrRef value)
{
    IrRef merged = value;

    if (s->ir->bits[s->mask].ones != UINT64_MAX) {
        if (!s->off_lanes)
            s->off_lanes = stretch_spread(s, ir_not(s->ir, s->mask));
        merged = lanes_choose(s->ir, s->off_lanes, ir_read(s->ir, IR_V256, s->slice, row_offset(row)), value);
    }
    stretch_stage(s, row, merged);
    s->values[row] = value;
}

const R600Alu *stretch_first_like(const Stretch *s, const ClauseGroup *at, const R600Alu *alu)
{
    FOR_EACH_ALU (other, at)
        if (other->op == alu->op && other->omod == alu->omod && other->clamp == alu->clamp &&
            other->index_mode == alu->index_mode && other->pred_sel == alu->pred_sel &&
            !r600_partners(alu, s->l->chip->generation) &&
            !memcmp(other->src, alu->src, alu->sources * sizeof *alu->src))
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

Operand stretch_indirect_gpr(const R600Alu *alu, unsigned gpr, unsigned component)
{
    return indexed(OPERAND_INDIRECT_GPR, alu, gpr, component, R600_INDEX_AR_X);
}

static Operand constant(const Stretch *s, const R600Alu *alu, const R600Source *source, R600Kcache window,
                        unsigned index)
{
    unsigned number = window.line * R600_KCACHE_LINE + index, offset = 16 * number + 4 * source->chan;
    bool has_four_ars = s->l->chip->generation < R600_GEN_EVERGREEN;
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

Operand stretch_operand(const Stretch *s, const ClauseGroup *at, const R600Alu *alu, unsigned index)
{
    static const uint32_t inline_constants[] = {0, 0x3f800000, 1, UINT32_MAX, 0x3f000000};
    const R600Source *source = &alu->src[index];
    R600Generation generation = s->l->chip->generation;
    bool is_evergreen = generation >= R600_GEN_EVERGREEN;
    unsigned sel = source->sel, queue = (sel - R600_SRC_LDS_OQ_A) % 2, window, number;

    if (r600_kcache_source(sel, generation, &window, &number))
        return constant(s, alu, source, s->windows[window], number);
    if (sel >= R600_SRC_CFILE && !is_evergreen)
        return constant(s, alu, source, (R600Kcache){0}, sel - R600_SRC_CFILE);
    switch (sel) {
    case 0 ... R600_GPRS - 1:
        return source->rel ? stretch_indirect_gpr(alu, sel, source->chan) : row_if(true, 4 * sel + source->chan);
    case R600_SRC_ZERO ... R600_SRC_HALF:
        return (Operand){OPERAND_BITS, .value = inline_constants[sel - R600_SRC_ZERO]};
    case R600_SRC_LITERAL: return (Operand){OPERAND_BITS, .value = at->group.literals[source->chan]};
    case R600_SRC_PV: return row_if(at->produced >> source->chan & 1, R600_ROW_FORWARD + source->chan);
    case R600_SRC_PS:
        if (generation == R600_GEN_CAYMAN)
            break;
        return row_if(at->produced >> R600_SLOT_T & 1, R600_ROW_FORWARD + R600_SLOT_T);
    case R600_SRC_LDS_OQ_A ... R600_SRC_LDS_OQ_B_POP:
        if (!is_evergreen)
            break;
        return row_if(at->popped[queue] < at->pushed[queue], queue_row(queue, at->popped[queue]));
    case R600_SRC_PARAM ... R600_SRC_PARAM_END - 1: return (Operand){.kind = OPERAND_PARAMETER};
    default: break;
    }
    return (Operand){.kind = OPERAND_ILLEGAL};
}

static IrRef loaded_constant(const Stretch *s, uint32_t address)
{
    for (unsigned i = 0; i < s->constant_count; i++)
        if (s->constants[i].address == address)
            return s->constants[i].value;
    return IR_NONE;
}

void stretch_load_constants(Stretch *s, const ClauseGroup *at)
{
    FOR_EACH_ALU (alu, at) {
        for (unsigned i = 0; i < alu->sources; i++) {
            Operand operand = stretch_operand(s, at, alu, i);

            if (operand.kind != OPERAND_CONSTANT || loaded_constant(s, operand.value))
                continue;
            s->constants[s->constant_count].address = operand.value;
            s->constants[s->constant_count++].value =
                ir_load(s->ir, IR_I64, IR_32 | IR_ADDRESS_32 | IR_NO_FAULT, ir_const(s->ir, operand.value));
        }
    }
}

IrRef stretch_source(Stretch *s, const ClauseGroup *at, const R600Alu *alu, unsigned index)
{
    Ir *ir = s->ir;
    const R600Source *source = &alu->src[index];
    Operand operand = stretch_operand(s, at, alu, index);
    IrRef value;

    switch (operand.kind) {
    case OPERAND_ROW: value = stretch_read(s, operand.value); break;
    case OPERAND_BITS: value = lanes_constant(ir, operand.value); break;
    case OPERAND_CONSTANT: value = lanes(ir, VECTOR_BROADCAST, loaded_constant(s, operand.value), IR_NONE); break;
    case OPERAND_PARAMETER: value = r600_parameter(ir, source->sel, 0, source->chan); break;
    default: value = stretch_read(s, stage_row(alu, index));
    }
    if (source->abs)
        value = lanes_with(ir, VECTOR_AND, value, ~SIGN_BIT);
    return source->neg ? lanes_with(ir, VECTOR_XOR, value, SIGN_BIT) : value;
}
