/* The floating-point instructions of SSE, AVX, FMA, F16C and AVX-512. */
#include "cpu/ir/shuffle.h"
#include "cpu/ir/vector_float.h"
#include "cpu/x86/evex.h"
#include "cpu/x86/mxcsr.h"

/* An operation, but for its operands. */
typedef struct {
    VectorOp op;
    Lane lane;
    unsigned size; /* of the operand that is worked on */
    IrType type;
    unsigned imm;
} Form;

/* The bits of the instruction's immediate that the operation heeds. */
static unsigned immediate_of(const X86Lift *s, VectorOp op)
{
    switch (op) {
    case VECTOR_FCOMPARE: return x86_imm8(s) % (x86_is_vex(s) ? 32 : 8);
    case VECTOR_FROUND: return x86_imm8(s) % 16;
    case VECTOR_TO_F16: return x86_imm8(s) % 8;
    case VECTOR_FRANGE:
    case VECTOR_FFIX_UP:
    case VECTOR_FROUND_SCALED:
    case VECTOR_FREDUCE:
    case VECTOR_FMANTISSA:
    case VECTOR_FCLASS: return x86_imm8(s);
    default: return 0;
    }
}

static unsigned embedded_rounding(const X86Lift *s)
{
    ZydisRoundingMode mode = s->in->avx.rounding.mode;
    _Static_assert(ZYDIS_ROUNDING_MODE_RZ - ZYDIS_ROUNDING_MODE_RN == VECTOR_ROUND_TO_ZERO, "the orders are alike");

    if (mode == ZYDIS_ROUNDING_MODE_INVALID)
        return x86_is_silent(s) ? VECTOR_SILENT : 0;
    return VECTOR_SILENT | VECTOR_OWN_ROUNDING | (mode - ZYDIS_ROUNDING_MODE_RN) << VECTOR_ROUNDING_SHIFT;
}

static Form form_of(const X86Lift *s)
{
    VectorOp op = (uint8_t)s->parameter;
    Lane lane = (uint8_t)(s->parameter >> 8);
    bool is_scalar = (uint8_t)(s->parameter >> 16);
    IrType type = is_scalar ? IR_V128 : x86_vector_type(s);
    unsigned imm = (unsigned)(s->parameter >> 24) | immediate_of(s, op) | embedded_rounding(s);

    op = op == VECTOR_FROUND_SCALED && x86_imm8(s) < 16 ? VECTOR_FROUND : op;
    return (Form){op, lane, is_scalar ? lane_size(lane) : ir_type_size(type), type, imm};
}

/* A lane that the mask lacks must raise nothing. So it works on 4, which is exact in any operation. */
static void replace_masked_lanes(X86Lift *s, Form form, IrRef operands[3])
{
    unsigned size = lane_size(form.lane);
    Lane lane = lane_of_bits(8 * size);
    IrType type = form.size > VECTOR_GROUP ? IR_V256 : IR_V128;
    IrRef four = ir_vector_splat(s->ir, lane, type, size == 8 ? 0x4010000000000000 : size == 4 ? 0x40800000 : 0x4400);
    IrRef selector = x86_selector(s, lane, type, s->evex->half);
    bool only_merges_first = form.op > VECTOR_FMA && vector_is_scalar(form.lane, form.size);

    for (unsigned i = only_merges_first; i < 3 && operands[i]; i++)
        operands[i] = ir_vector_blend(s->ir, lane, type, four, operands[i], selector);
}

static IrRef emit(X86Lift *s, Form form, const IrRef operands[3])
{
    return ir_vector_emit(s->ir, IR_VECTOR_FLOAT, form.type, vector_aux(form.op, form.lane, form.size), form.imm,
                          operands[0], operands[1], operands[2]);
}

/* vfixupimm sets its flags, but never traps. */
static IrRef rehearse(X86Lift *s, Form form, const IrRef operands[3])
{
    form.type = IR_I64;
    form.imm |= VECTOR_REHEARSE;
    return form.op == VECTOR_FFIX_UP ? ir_const(s->ir, 0) : emit(s, form, operands);
}

/* While an exception is unmasked, each operation is first rehearsed. If that meets none, masks make no difference. */
static IrRef operate(X86Lift *s, Form form, IrRef a, IrRef b, IrRef c)
{
    X86Evex *evex = s->evex;
    IrRef operands[] = {a, b, c};

    if (form.imm & VECTOR_SILENT)
        return emit(s, form, operands);
    if (evex && evex->mask)
        replace_masked_lanes(s, form, operands);
    if (evex && evex->is_rehearsing) {
        evex->rehearsal = ir_op(s->ir, IR_OR, evex->rehearsal, rehearse(s, form, operands));
        return a;
    }
    if (s->lifter->mode & X86_MODE_SSE_CARE && !(evex && evex->half_count > 1))
        x86_check_rehearsal(s, rehearse(s, form, operands));
    return emit(s, form, operands);
}

/* Bit i of `chosen` keeps lane i of each group. The other lanes come from `rest`, or without one are zero. */
static IrRef keep_lanes(X86Lift *s, Form form, unsigned chosen, IrRef value, IrRef rest)
{
    IrWide mask = {0};

    for (unsigned i = 0; i < ir_type_size(form.type); i++)
        mask.u8[i] = chosen >> i % VECTOR_GROUP / lane_size(form.lane) & 1 ? i : rest ? SHUFFLE_B + i : SHUFFLE_ZERO;
    return ir_shuffle(s->ir, form.type, value, rest, mask);
}

static IrRef read_source(X86Lift *s, unsigned n)
{
    return x86_read_vector(s, x86_source(s, n));
}

void x86_lift_float_binary(X86Lift *s)
{
    IrRef b = read_source(s, 1);

    x86_write_vector(s, 0, operate(s, form_of(s), read_source(s, 0), b, IR_NONE));
}

static void lift_unary(X86Lift *s, Form form)
{
    x86_write_vector(s, 0, operate(s, form, x86_read_vector(s, 1), IR_NONE, IR_NONE));
}

void x86_lift_float_unary(X86Lift *s)
{
    lift_unary(s, form_of(s));
}

void x86_lift_float_widen(X86Lift *s)
{
    Form form = form_of(s);

    form.size /= 2;
    lift_unary(s, form);
}

void x86_lift_float_narrow(X86Lift *s)
{
    Form form = form_of(s);

    /* A store that will fault must do so before any flag is raised. */
    if (x86_is_memory(s, 0) && !s->evex)
        x86_write_vector(s, 0, x86_read_vector(s, 0));
    else if (x86_is_memory(s, 0) && !s->evex->loaded.half[0])
        x86_evex_store(s, x86_read_whole(s, 0));
    form.type = IR_V128;
    lift_unary(s, form);
}

/* Between the low half of an xmm register and an MMX register. Zeros convert without an exception. */
void x86_lift_float_two_singles(X86Lift *s)
{
    enum { LOW_HALF = 3 };
    Form form = form_of(s);
    IrRef result = operate(s, form, keep_lanes(s, form, LOW_HALF, x86_read_vector(s, 1), IR_NONE), IR_NONE, IR_NONE);

    x86_write_vector(s, 0, x86_is_mmx(s, 0) ? result : keep_lanes(s, form, LOW_HALF, result, x86_read_vector(s, 0)));
}

void x86_lift_float_from_integer(X86Lift *s)
{
    Form form = form_of(s);
    IrRef integer = x86_read(s, x86_source(s, 1));

    form.size = x86_bits(s, x86_source(s, 1)) / 8;
    if (form.imm & VECTOR_UNSIGNED && form.size == 4) { /* it is also a signed integer of twice the width */
        integer = ir_zext32(s->ir, integer);
        form.imm &= ~VECTOR_UNSIGNED;
        form.size = 8;
    }
    form.lane = form.size == 8 ? LANE_64 : LANE_32;
    x86_write_vector(s, 0, operate(s, form, read_source(s, 0), integer, IR_NONE));
}

void x86_lift_float_to_integer(X86Lift *s)
{
    Form form = form_of(s);

    form.type = x86_bits(s, 0) == 64 ? IR_I64 : IR_I32;
    if (form.type == IR_I64)
        form.op = form.op == VECTOR_TO_I32 ? VECTOR_TO_I64 : VECTOR_TRUNCATE_I64;
    x86_write(s, 0, operate(s, form, x86_read_vector(s, 1), IR_NONE, IR_NONE));
}

void x86_lift_float_order(X86Lift *s)
{
    Form form = form_of(s);
    IrRef b = x86_read_vector(s, 1);

    form.type = IR_I64;
    x86_set_status(s, operate(s, form, x86_read_vector(s, 0), b, IR_NONE));
}

/* The digits of the mnemonic name the two factors and the addend, which is also the order in which NaNs win. */
void x86_lift_float_fused(X86Lift *s)
{
    Form form = form_of(s);
    IrRef third = x86_read_vector(s, 2), second = x86_read_vector(s, 1), first = x86_read_vector(s, 0);

    x86_write_vector(s, 0,
                     form.imm & VECTOR_FMA_INTO_C   ? operate(s, form, second, third, first)
                     : form.imm & VECTOR_FMA_INTO_B ? operate(s, form, second, first, third)
                                                    : operate(s, form, first, third, second));
}

void x86_lift_float_fix_up(X86Lift *s)
{
    IrRef table = x86_read_vector(s, 2), source = x86_read_vector(s, 1);

    x86_write_vector(s, 0, operate(s, form_of(s), source, table, x86_read_vector(s, 0)));
}

/* FTZ counts only while underflow is masked. Any other instruction would trap before that showed. */
void x86_lift_float_reduce(X86Lift *s)
{
    Form form = form_of(s);
    IrRef x = x86_read_vector(s, x86_operand_count(s) - 2), unmasked = IR_NONE;

    if (s->lifter->mode & X86_MODE_SSE_CARE && !x86_is_silent(s)) {
        form.imm |= VECTOR_FLUSHES_BY_C;
        unmasked = ir_get(s->ir, IR_I64, X86_SLOT(simd_unmasked));
        unmasked = ir_op_imm(s->ir, IR_AND, unmasked, X86_MXCSR_UE << X86_MXCSR_MASK_SHIFT);
        unmasked = ir_vector(s->ir, VECTOR_BROADCAST, LANE_32, form.type, unmasked, IR_NONE);
    }

    bool has_b = unmasked || vector_is_scalar(form.lane, form.size);
    x86_write_vector(s, 0, operate(s, form, x86_read_vector(s, 1), has_b ? x : IR_NONE, unmasked));
}

/* This raises nothing, so a scalar may as well be a group. */
void x86_lift_float_class(X86Lift *s)
{
    Form form = form_of(s);

    form.size = ir_type_size(form.type);
    x86_write_vector(s, 0, emit(s, form, (IrRef[]){x86_read_vector(s, 1), IR_NONE, IR_NONE}));
}

/* The manual's steps, each of which may trap. Processors differ in where NaNs end up: here the lowest goes everywhere.
 */
void x86_lift_float_dot(X86Lift *s)
{
    Form form = form_of(s);
    IrRef b = keep_lanes(s, form, x86_imm8(s) >> 4, read_source(s, 1), IR_NONE);
    IrRef a = keep_lanes(s, form, x86_imm8(s) >> 4, read_source(s, 0), IR_NONE);
    IrRef sum = operate(s, form, a, b, IR_NONE);

    form.op = VECTOR_FADD_PAIRS;
    for (unsigned terms = VECTOR_GROUP / lane_size(form.lane); terms > 1; terms /= 2)
        sum = operate(s, form, sum, sum, IR_NONE);
    x86_write_vector(s, 0, keep_lanes(s, form, x86_imm8(s), sum, IR_NONE));
}

void x86_lift_float_estimate(X86Lift *s)
{
    Form form = form_of(s);
    IrRef x = x86_read_vector(s, x86_operand_count(s) - 1);
    IrRef result =
        (form.op == VECTOR_FSQRT ? ir_estimate_reciprocal_root : ir_estimate_reciprocal)(s->ir, form.type, x);

    if (vector_is_scalar(form.lane, form.size))
        result = keep_lanes(s, form, 1, result, read_source(s, 0));
    x86_write_vector(s, 0, result);
}
