/* Gathers and scatters. Each lane is a masked access of its own, after which it leaves the mask. So a fault keeps the
 * lanes before it, and the instruction goes on from there when it is started again. */
#include "cpu/ir/shuffle.h"
#include "cpu/x86/evex.h"

enum { HALF = sizeof(IrWide) };

typedef struct {
    const ZydisDecodedOperandMem *memory;
    Lane index_lane, lane;
    unsigned width, size; /* of one lane of the data, and of all */
    IrType type;
    IrRef base;
    X86Halves indices;
    X86Halves mask; /* in the signs of its lanes */
} Lanes;

static Lanes lanes_of(X86Lift *s, unsigned operand)
{
    Lanes l = {&s->operands[operand].mem, s->parameter & 0xff, s->parameter >> 8, .base = IR_NONE};

    l.width = lane_size(l.lane);
    l.size = s->in->avx.vector_length / 8 / lane_size(l.index_lane > l.lane ? l.index_lane : l.lane) * l.width;
    l.type = l.size > VECTOR_GROUP ? IR_V256 : IR_V128;
    l.base = x86_effective_address(s, operand);
    l.indices = x86_get_whole(s, l.memory->index);
    if (s->evex) {
        s->evex->lanes = l.size / l.width;
        s->evex->is_written = true;
    }
    for (unsigned half = 0; half * HALF < l.size; half++)
        l.mask.half[half] = s->evex ? x86_selector(s, l.lane, l.type, half) : x86_read_vector(s, 2);
    if (s->evex)
        s->reached = x86_chosen_lanes(s);
    else
        x86_note_reached(s, l.mask.half[0], l.lane, l.size / l.width);
    return l;
}

static IrRef lane_address(X86Lift *s, const Lanes *l, unsigned number)
{
    Ir *ir = s->ir;
    unsigned size = lane_size(l->index_lane), at = number * size;
    IrRef group = l->indices.half[at / HALF];

    if (at & VECTOR_GROUP)
        group = ir_move_bytes(ir, IR_V128, group, VECTOR_GROUP, 0, VECTOR_GROUP);

    IrRef index = ir_vector_extract(ir, l->index_lane, group, at % VECTOR_GROUP / size);
    IrRef scaled = ir_op_imm(ir, IR_MUL, size == 4 ? ir_sext(ir, index, 32) : index, l->memory->scale);
    return x86_linear_address(s, l->memory->segment, ir_op(ir, IR_ADD, l->base, scaled));
}

static IrRef selector_of(X86Lift *s, const Lanes *l, unsigned offset)
{
    return ir_move_bytes(s->ir, l->type, l->mask.half[offset / HALF], offset % HALF, offset % HALF, l->width);
}

/* Loads or stores the vector that would have this lane in its place. */
static IrRef access_lane(X86Lift *s, const Lanes *l, unsigned offset, IrRef stored)
{
    IrRef address = ir_op_imm(s->ir, IR_SUB, lane_address(s, l, offset / l->width), offset % HALF);

    return ir_emit(s->ir, (IrOp){.code = stored ? IR_STORE_MASKED : IR_LOAD_MASKED,
                                 .type = l->type,
                                 .args = {address, stored, selector_of(s, l, offset)},
                                 .aux = x86_lane_access(s, l->type, l->lane) | IR_RESUMES});
}

/* Leaves in the mask the lanes from `next` on. */
static void note_progress(X86Lift *s, const Lanes *l, unsigned next)
{
    if (s->evex)
        x86_put_opmask(s, s->in->avx.mask.reg,
                       ir_op_imm(s->ir, IR_AND, s->evex->mask, next < l->size ? UINT64_MAX << next / l->width : 0));
    else
        x86_put_vector(s, x86_vector_number(s->operands[2].reg.value), l->type,
                       ir_move_bytes(s->ir, l->type, l->mask.half[0], next, next, l->size - next));
}

void x86_lift_gather(X86Lift *s)
{
    Lanes l = lanes_of(s, 1);
    X86Halves data = x86_read_whole(s, 0);

    data.half[0] = ir_move_bytes(s->ir, l.type, data.half[0], 0, 0, l.size);
    for (unsigned offset = 0; offset < l.size; offset += l.width) {
        IrRef loaded = access_lane(s, &l, offset, IR_NONE), *half = &data.half[offset / HALF];

        *half = ir_vector_blend(s->ir, l.lane, l.type, *half, loaded, selector_of(s, &l, offset));
        x86_write_operand(s, 0, data);
        note_progress(s, &l, offset + l.width);
    }
}

void x86_lift_scatter(X86Lift *s)
{
    Lanes l = lanes_of(s, 0);
    X86Halves data = x86_read_whole(s, 1);

    x86_check_writable(s, l.memory->segment);
    for (unsigned offset = 0; offset < l.size; offset += l.width) {
        access_lane(s, &l, offset, data.half[offset / HALF]);
        note_progress(s, &l, offset + l.width);
    }
}
