#include "cpu/r600/pattern.h"

#include "cpu/r600/helpers.h"

static const Pattern irregular = {.is_regular = false};
static const Pattern truths = {true, .form = FORM_TRUTHS, .stride = -1};
static const Pattern failures = {true, .form = FORM_TRUTHS, .stride = FLOAT_ONE >> 23, .shift = 23};

static Pattern ramp(uint32_t stride)
{
    return (int32_t)stride == (int16_t)stride ? (Pattern){true, .stride = (int16_t)stride} : irregular;
}

static bool is_ramp(Pattern pattern)
{
    return pattern.is_regular && pattern.form == FORM_RAMP && !pattern.shift;
}

static bool is_boolean(Pattern pattern)
{
    return pattern.is_boolean || same_pattern(pattern, truths);
}

static Pattern in_form(Form form, Pattern pattern)
{
    pattern.form = form;
    return pattern;
}

static uint32_t field_ones(Pattern pattern)
{
    return (uint32_t)low_mask(8 * pattern.stride);
}

static Pattern after_ramps(Rule rule, uint32_t amount, Pattern a, Pattern b)
{
    switch (rule) {
    case RULE_ADD: return ramp(a.stride + b.stride);
    case RULE_SUBTRACT: return ramp(a.stride - b.stride);
    case RULE_SCALE: return ramp((a.stride + b.stride) * amount);
    case RULE_SHIFT: return (Pattern){true, .shift = (uint8_t)amount, .stride = a.stride};
    case RULE_MASK: return amount == 3 && (a.stride == 1 || a.stride == 2) ? in_form(FORM_BYTE, a) : irregular;
    case RULE_COMPARE:
    case RULE_TEST:
        return (a.stride && b.stride) || a.stride + b.stride != 1 ? irregular : rule == RULE_TEST ? failures : truths;
    default: return irregular;
    }
}

Pattern pattern_after(Rule rule, uint32_t amount, const Pattern sources[3])
{
    const Pattern a = sources[0], b = sources[1];

    if (rule >= RULE_IRREGULAR || !a.is_regular || !b.is_regular)
        return irregular;
    if (has_equal_lanes(a) && has_equal_lanes(b) && has_equal_lanes(sources[2]))
        return (Pattern){true,
                         .is_boolean = rule == RULE_COMPARE || (rule == RULE_LOGIC && a.is_boolean && b.is_boolean)};
    if (is_ramp(a) && is_ramp(b))
        return after_ramps(rule, amount, a, b);
    switch (rule) {
    case RULE_SCALE: return a.form == FORM_BYTE && amount == 8 ? in_form(FORM_BIT, a) : irregular;
    case RULE_PLACE: return b.form == FORM_BIT && amount == field_ones(b) ? in_form(FORM_FIELD, b) : irregular;
    case RULE_MASK: return is_boolean(a) && amount == 1 ? in_form(FORM_TRUTHS, ramp(1)) : irregular;
    case RULE_LOGIC: return is_boolean(a) && is_boolean(b) ? truths : irregular;
    case RULE_COMPARE: return a.form == FORM_TRUTHS && amount ? truths : irregular;
    case RULE_TEST: return a.form == FORM_TRUTHS && amount ? failures : irregular;
    default: return irregular;
    }
}

/* Lane i is start + i * step. */
static IrRef counting(Ir *ir, uint32_t start, uint32_t step)
{
    IrWide numbers;

    for (unsigned i = 0; i < SLICE_LANES; i++)
        numbers.u32[i] = start + i * step;
    return ir_vector_const(ir, IR_V256, numbers);
}

IrRef pattern_lanes(Ir *ir, Pattern pattern, IrRef first)
{
    if (pattern.form == FORM_TRUTHS) {
        IrRef holds = lanes_with(ir, VECTOR_SAR, lanes(ir, VECTOR_SHL, first, counting(ir, 31, -1)), 31);

        return same_pattern(pattern, truths)
                   ? holds
                   : lanes_with(ir, VECTOR_AND, holds, (uint32_t)pattern.stride << pattern.shift);
    }

    IrRef value = pattern.stride ? lanes(ir, VECTOR_ADD, first, counting(ir, 0, pattern.stride)) : first;

    if (pattern.form == FORM_RAMP)
        return pattern.shift ? lanes_with(ir, VECTOR_SHR, value, pattern.shift) : value;
    value = lanes_with(ir, VECTOR_AND, value, 3);
    if (pattern.form != FORM_BYTE)
        value = lanes_with(ir, VECTOR_SHL, value, 3);
    return pattern.form == FORM_FIELD ? lanes(ir, VECTOR_SHL, lanes_constant(ir, field_ones(pattern)), value) : value;
}

/* A bit for each lane that comes after the one, if any, in which a ramp of stride 1 has this value. */
static IrRef lanes_after(Ir *ir, IrRef first, IrRef value)
{
    return lanes(ir, VECTOR_SHL, lanes_constant(ir, WHOLE_SLICE - 1), lanes(ir, VECTOR_SUB, value, first));
}

/* Along a ramp, the outcome changes at two values at most: around the other source, or there and where it wraps. */
IrRef pattern_compare(Ir *ir, R600AluOp op, const Pattern patterns[2], const IrRef firsts[2], IrRef outcome)
{
    const bool is_test = op == R600_ALU_PRED_SETE_INT || op == R600_ALU_PRED_SETNE_INT;
    const bool is_signed = op == R600_ALU_SETGT_INT || op == R600_ALU_SETGE_INT;
    const bool is_strict = op == R600_ALU_SETGT_INT || op == R600_ALU_SETGT_UINT;
    const bool is_ordered = is_signed || is_strict || op == R600_ALU_SETGE_UINT;
    const bool ramp_is_second = has_equal_lanes(patterns[0]);

    if (patterns[0].form == FORM_TRUTHS)
        return op == R600_ALU_SETNE_INT || op == R600_ALU_PRED_SETE_INT ? firsts[0] : lanes_not(ir, firsts[0]);

    IrRef first = firsts[ramp_is_second], other = firsts[!ramp_is_second];
    IrRef below = lanes_with(ir, VECTOR_SUB, other, 1),
          greatest = lanes_constant(ir, is_signed ? INT32_MAX : UINT32_MAX);
    IrRef one_change = lanes_after(ir, first, is_ordered && is_strict != ramp_is_second ? other : below);
    IrRef changes = lanes(ir, VECTOR_XOR, one_change, lanes_after(ir, first, is_ordered ? greatest : other));

    return lanes(ir, VECTOR_XOR, changes, is_test ? lanes_not(ir, outcome) : outcome);
}
