/* A stretch's loop, and the operands that are read and written in it. */
#include "cpu/r600/stretch.h"

#include <string.h>

/* Beyond this many operations, reading a row again is cheaper than keeping its value in a register. */
enum { FORWARDING_DISTANCE = 48 };

void stretch_open_loop(Stretch *s)
{
    Ir *ir = s->ir;
    IrRef carried = ir_op_imm(ir, IR_ADD, ir_op_imm(ir, IR_AND, s->mask, 0x7f * FIRST_LANES), 0x7f * FIRST_LANES);
    IrRef slices = ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHR, ir_op(ir, IR_OR, carried, s->mask), 7), FIRST_LANES);

    /* With no lane at all, the first slice takes a turn that changes nothing. */
    s->first_lane = ir_each(ir, s->has_lanes ? slices : ir_op(ir, IR_OR, slices, ir_cmp_imm(ir, COND_EQ, s->mask, 0)));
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

    IrRef bits = ir_vector_signs(ir, LANE_F32, IR_V256, opposite ? opposite : signs);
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

void stretch_drop(Stretch *s, unsigned row)
{
    if (s->stores[row])
        s->ir->ops[s->stores[row]] = (IrOp){.code = IR_NOP};
}

void stretch_stage(Stretch *s, unsigned row, IrRef value)
{
    stretch_drop(s, row);
    s->stores[row] = ir_write(s->ir, IR_V256, s->slice, row_offset(row), value);
    s->values[row] = value;
}

IrRef stretch_merge(Stretch *s, IrRef index, size_t offset, IrRef value)
{
    if (stretch_is_full(s))
        return value;
    if (!s->off_lanes)
        s->off_lanes = stretch_spread(s, ir_not(s->ir, s->mask));
    return lanes_choose(s->ir, s->off_lanes, ir_read(s->ir, IR_V256, index, offset), value);
}

/* What later groups read need not be merged, since their results in the other lanes are dropped too. */
void stretch_write(Stretch *s, unsigned row, IrRef value)
{
    stretch_stage(s, row, stretch_merge(s, s->slice, row_offset(row), value));
    s->values[row] = value;
}

void stretch_narrow(Stretch *s, IrRef staying)
{
    Ir *ir = s->ir;

    PUT(ir, next_active, ir_op(ir, IR_AND, GET(ir, next_active), ir_op(ir, IR_OR, staying, ir_not(ir, s->mask))));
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
    FOR_EACH_ALU (alu, &at->group) {
        for (unsigned i = 0; i < alu->sources; i++) {
            Operand operand = clause_operand(at, alu, i);

            if (operand.kind != OPERAND_CONSTANT || loaded_constant(s, operand.value))
                continue;
            s->constants[s->constant_count].address = operand.value;
            s->constants[s->constant_count++].value =
                ir_load(s->ir, IR_I64, IR_32 | IR_ADDRESS_32 | IR_NO_FAULT, ir_const(s->ir, operand.value));
        }
    }
}

static IrRef constant_at(const Stretch *s, uint32_t address)
{
    uint32_t offset = address - R600_CONSTANTS;

    if (!s->l->step)
        return lanes(s->ir, VECTOR_BROADCAST, loaded_constant(s, address), IR_NONE);
    return offset < R600_ARGUMENTS_SIZE ? lanes_from(s->ir, IR_NONE, offsetof(R600Cpu, arguments) + offset)
                                        : lanes_constant(s->ir, 0);
}

IrRef stretch_modify(Ir *ir, const R600Source *source, IrRef value)
{
    if (source->abs)
        value = lanes_with(ir, VECTOR_AND, value, ~SIGN_BIT);
    return source->neg ? lanes_with(ir, VECTOR_XOR, value, SIGN_BIT) : value;
}

IrRef stretch_source(Stretch *s, const ClauseGroup *at, const R600Alu *alu, unsigned index)
{
    Ir *ir = s->ir;
    const R600Source *source = &alu->src[index];
    Operand operand = clause_operand(at, alu, index);
    IrRef value;

    switch (operand.kind) {
    case OPERAND_ROW: value = stretch_read(s, operand.value); break;
    case OPERAND_BITS: value = lanes_constant(ir, operand.value); break;
    case OPERAND_CONSTANT: value = constant_at(s, operand.value); break;
    case OPERAND_PARAMETER: value = r600_parameter(ir, source->sel, 0, source->chan); break;
    default: value = stretch_read(s, stage_row(alu, index));
    }
    return stretch_modify(ir, source, value);
}
