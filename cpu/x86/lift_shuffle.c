/* Vector moves, and the instructions that rearrange lanes. */
#include "cpu/ir/shuffle.h"
#include "cpu/x86/evex.h"
#include "decode/x86/shuffle.h"

enum { HALF = sizeof(IrWide) };

/* One half of a result, whose bytes count through the halves of both sources. No shuffle takes it from more than two.
 */
static IrRef shuffle_half(Ir *ir, IrType type, const uint8_t *bytes, const X86Halves sources[2])
{
    _Static_assert((int)X86_LANE_ZERO == SHUFFLE_ZERO, "the masks spell zero alike");
    unsigned used = 0;
    IrWide mask;

    for (unsigned i = 0; i < HALF; i++)
        used |= bytes[i] == SHUFFLE_ZERO ? 0 : 1U << bytes[i] / HALF;

    unsigned a = used ? (unsigned)__builtin_ctz(used) : 0, b = used ? 31 - (unsigned)__builtin_clz(used) : 0;
    for (unsigned i = 0; i < HALF; i++)
        mask.u8[i] = bytes[i] == SHUFFLE_ZERO ? SHUFFLE_ZERO : bytes[i] % HALF + (bytes[i] / HALF == a ? 0 : SHUFFLE_B);
    return ir_shuffle(ir, type, sources[a / 2].half[a % 2], sources[b / 2].half[b % 2], mask);
}

/* Lanes that the manual leaves undefined are zero, as they are on AMD's processors. So is all above an MMX result. */
static X86Halves apply_mask(Ir *ir, const X86Shuffle *shuffle, const X86Halves sources[2])
{
    uint8_t bytes[2 * HALF];
    unsigned size = x86_shuffle_bytes(shuffle, sizeof bytes, bytes, sizeof bytes);
    IrRef lower = shuffle_half(ir, size > VECTOR_GROUP ? IR_V256 : IR_V128, bytes, sources);

    return (X86Halves){{lower, size > HALF ? shuffle_half(ir, IR_V256, bytes + HALF, sources) : IR_NONE}};
}

bool x86_lift_constant_shuffle(X86Lift *s)
{
    X86Shuffle shuffle;
    const ZydisDecodedOperand *operands[2];
    X86Halves sources[2];

    if (!x86_decode_shuffle(s->in, s->operands, &shuffle, operands))
        return false;
    sources[0] = x86_read_whole(s, operands[0] - s->operands);
    sources[1] = shuffle.sources == 1 ? sources[0] : x86_read_whole(s, operands[1] - s->operands);
    x86_write_whole(s, apply_mask(s->ir, &shuffle, sources));
    return true;
}

void x86_lift_shuffle(X86Lift *s)
{
    if (!x86_lift_constant_shuffle(s))
        x86_lift_undefined(s);
}

static void broadcast_integer(X86Lift *s, IrRef value)
{
    Lane lane = s->evex->lane;
    IrRef vector = ir_vector_from_integer(s->ir, lane == LANE_64 ? LANE_64 : LANE_32, value);

    x86_write_vector(s, 0, ir_repeat_bytes(s->ir, x86_vector_type(s), vector, 0, lane_size(lane)));
}

void x86_lift_broadcast(X86Lift *s)
{
    if (!x86_lift_constant_shuffle(s))
        broadcast_integer(s, x86_read(s, 1));
}

void x86_lift_broadcast_opmask(X86Lift *s)
{
    broadcast_integer(s, ir_op_imm(s->ir, IR_AND, x86_read_opmask(s, 1), (1U << s->parameter) - 1));
}

void x86_lift_vector_move(X86Lift *s)
{
    x86_write_vector(s, 0, x86_read_vector(s, 1));
}

/* A load already clears the other lanes. */
void x86_lift_low_lane_move(X86Lift *s)
{
    if (x86_is_memory(s, 1) || !x86_lift_constant_shuffle(s))
        x86_lift_vector_move(s);
}

/* The parameter says whether a store takes the upper half. */
void x86_lift_half_move(X86Lift *s)
{
    if (x86_lift_constant_shuffle(s))
        return;

    IrRef value = x86_read_vector(s, 1);
    x86_write_vector(s, 0, s->parameter ? ir_repeat_bytes(s->ir, IR_V128, value, 8, 8) : value);
}

static unsigned vector_registers(const X86Lift *s)
{
    return x86_in_64(s) ? 16 : 8;
}

/* Writing only the upper halves reads nothing, and leaves legacy code's values in the host's registers. */
void x86_lift_vzeroupper(X86Lift *s)
{
    IrRef zero = ir_vector_const(s->ir, IR_V128, (IrWide){0});

    for (unsigned i = 0; i < (s->is_exhausted ? X86_FEW_VECTORS : vector_registers(s)); i++)
        ir_put(s->ir, IR_V128, x86_vector_slot(i) + VECTOR_GROUP, zero);
    if (!s->is_exhausted)
        ir_put(s->ir, IR_I64, X86_SLOT(has_few_uppers), ir_const(s->ir, 1));
    for (unsigned i = 0; i < vector_registers(s); i++)
        x86_clear_upper_half(s, i);
    s->lifter->mode &= ~(uint32_t)X86_MODE_ZMM;
}

void x86_lift_vzeroall(X86Lift *s)
{
    IrRef zero = ir_vector_const(s->ir, IR_V256, (IrWide){0});

    for (unsigned i = 0; i < vector_registers(s); i++)
        x86_put_vector(s, i, IR_V256, zero);
    s->lifter->mode &= ~(uint32_t)X86_MODE_ZMM;
}

static void lift_binary(X86Lift *s, VectorOp op, Lane lane)
{
    IrRef a = x86_read_vector(s, x86_source(s, 0)), b = x86_read_vector(s, x86_source(s, 1));

    x86_write_vector(s, 0, ir_vector(s->ir, op, lane, x86_vector_type(s), a, b));
}

void x86_lift_vpermil(X86Lift *s)
{
    if (!x86_lift_constant_shuffle(s))
        lift_binary(s, VECTOR_PERMUTE_GROUPS, s->parameter);
}

void x86_lift_pshufb(X86Lift *s)
{
    if (!x86_is_mmx(s, 0)) {
        lift_binary(s, VECTOR_LOOK_UP, LANE_8);
        return;
    }

    IrRef within_eight = ir_vector_const(s->ir, IR_V128, (IrWide){.u64 = {0x8787878787878787}});
    IrRef indices = ir_vector(s->ir, VECTOR_AND, LANE_8, IR_V128, x86_read_vector(s, 1), within_eight);
    x86_write_vector(s, 0, ir_vector(s->ir, VECTOR_LOOK_UP, LANE_8, IR_V128, x86_read_vector(s, 0), indices));
}

void x86_lift_blendv(X86Lift *s)
{
    IrType type = x86_vector_type(s);
    IrRef a = x86_read_vector(s, x86_source(s, 0)), b = x86_read_vector(s, x86_source(s, 1));
    IrRef signs = x86_is_vex(s) ? x86_read_vector(s, 3) : x86_get_vector(s, 0);

    x86_write_vector(s, 0, ir_vector_blend(s->ir, s->parameter, type, a, b, signs));
}

void x86_lift_pmovsx(X86Lift *s)
{
    Lane from = s->parameter & 0xff, to = s->parameter >> 8;
    IrRef source = x86_read_vector(s, 1);

    x86_write_vector(s, 0, ir_vector_imm(s->ir, VECTOR_SIGN_EXTEND, from, x86_vector_type(s), source, IR_NONE, to));
}

static unsigned lane_index(const X86Lift *s, unsigned vector)
{
    return x86_imm8(s) % ((x86_is_mmx(s, vector) ? 8 : VECTOR_GROUP) / lane_size(s->parameter));
}

void x86_lift_pinsr(X86Lift *s)
{
    IrRef vector = x86_read_vector(s, x86_source(s, 0)), value = x86_read(s, x86_source(s, 1));

    x86_write_vector(s, 0, ir_vector_imm(s->ir, VECTOR_INSERT, s->parameter, IR_V128, vector, value, lane_index(s, 0)));
}

void x86_lift_pextr(X86Lift *s)
{
    x86_write(s, 0, ir_vector_extract(s->ir, s->parameter, x86_read_vector(s, 1), lane_index(s, 1)));
}
