/* The integer vector instructions that take several of the IR's operations. Rows are as in packed.def. */
#include "cpu/ir/shuffle.h"
#include "cpu/x86/evex.h"

#define DO(op, lane, a, b) ir_vector(s->ir, VECTOR_##op, lane, x86_vector_type(s), a, b)
#define SPLAT(lane, value) ir_vector_splat(s->ir, lane, x86_vector_type(s), value)
#define NOT(a) ir_vector_not(s->ir, x86_vector_type(s), a)

static IrRef row_operation(X86Lift *s, IrRef a, IrRef b)
{
    return ir_vector(s->ir, x86_row_op(s), x86_row_lane(s), x86_vector_type(s), a, b);
}

static IrRef shift(X86Lift *s, VectorOp op, Lane lane, IrRef value, unsigned count)
{
    return ir_vector_imm(s->ir, op, lane, x86_vector_type(s), value, IR_NONE, count);
}

/* The row has GREATER_S, or MAX_U for unsigned lanes. Bit 2 of the predicate reverses the others. */
void x86_lift_packed_compare(X86Lift *s)
{
    enum { EQUAL, LESS, LESS_OR_EQUAL, NEVER, REVERSED };
    Lane lane = x86_row_lane(s);
    IrRef b = x86_read_vector(s, 2), a = x86_read_vector(s, 1), result = SPLAT(lane, 0);
    unsigned predicate = x86_imm8(s) % REVERSED;
    bool is_reversed = x86_imm8(s) & REVERSED;

    if (predicate == EQUAL) {
        result = DO(EQUAL, lane, a, b);
    } else if (predicate != NEVER && x86_row_op(s) == VECTOR_MAX_U && lane != LANE_64) {
        result = DO(EQUAL, lane, DO(MAX_U, lane, a, b), predicate == LESS ? a : b);
        is_reversed ^= predicate == LESS;
    } else if (predicate != NEVER) {
        if (x86_row_op(s) == VECTOR_MAX_U) {
            a = DO(XOR, lane, a, SPLAT(lane, 1ULL << 63));
            b = DO(XOR, lane, b, SPLAT(lane, 1ULL << 63));
        }
        result = predicate == LESS ? DO(GREATER_S, lane, b, a) : DO(GREATER_S, lane, a, b);
        is_reversed ^= predicate != LESS;
    }
    x86_write_vector(s, 0, is_reversed ? NOT(result) : result);
}

/* The row has AND for the lanes with a bit in common, and AND_NOT for the others. */
void x86_lift_packed_test_lanes(X86Lift *s)
{
    Lane lane = x86_row_lane(s);
    IrRef b = x86_read_vector(s, 2), a = x86_read_vector(s, 1);
    IrRef none = DO(EQUAL, lane, a == b ? a : DO(AND, lane, a, b), SPLAT(lane, 0));

    x86_write_vector(s, 0, x86_row_op(s) == VECTOR_AND ? NOT(none) : none);
}

void x86_lift_packed_blend(X86Lift *s)
{
    s->evex->merged = 1;
    x86_write_vector(s, 0, x86_read_vector(s, 2));
}

/* The truth table of each input of vpternlog. */
static const uint8_t input_tables[3] = {0xf0, 0xcc, 0xaa};

/* The table that is left once an input has this value. */
static uint8_t given(uint8_t table, unsigned input, bool value)
{
    unsigned distance = 4 >> input, kept = table & (value ? input_tables[input] : ~input_tables[input]);

    return (uint8_t)(kept | (value ? kept >> distance : kept << distance));
}

/* Splits on the input that needs the fewest operations. One that the table ignores is never read. */
static IrRef logic(X86Lift *s, const IrRef inputs[3], uint8_t table)
{
    if (table == 0 || table == UINT8_MAX)
        return SPLAT(LANE_8, table);
    for (unsigned i = 0; i < 3; i++) {
        uint8_t clear = given(table, i, false), set = given(table, i, true);

        if (table == input_tables[i])
            return inputs[i];
        if (clear == 0 && set != UINT8_MAX)
            return DO(AND, LANE_64, inputs[i], logic(s, inputs, set));
        if (set == 0)
            return DO(AND_NOT, LANE_64, inputs[i], logic(s, inputs, clear));
        if (set == UINT8_MAX)
            return DO(OR, LANE_64, inputs[i], logic(s, inputs, clear));
        if ((clear ^ set) == UINT8_MAX)
            return DO(XOR, LANE_64, inputs[i], logic(s, inputs, clear));
    }
    if (table & 1)
        return NOT(logic(s, inputs, (uint8_t)~table));

    /* Best of all, one input chooses between the other two. */
    unsigned chooser = 0;
    for (unsigned i = 1; i < 3; i++)
        chooser =
            (given(table, i, false) ^ given(table, i, true) ^ input_tables[i]) == (0xf0 ^ 0xcc ^ 0xaa) ? i : chooser;

    IrRef if_set = DO(AND, LANE_64, inputs[chooser], logic(s, inputs, given(table, chooser, true)));
    return DO(OR, LANE_64, if_set,
              DO(AND_NOT, LANE_64, inputs[chooser], logic(s, inputs, given(table, chooser, false))));
}

void x86_lift_packed_ternary(X86Lift *s)
{
    IrRef c = x86_read_vector(s, 2), b = x86_read_vector(s, 1), a = x86_read_vector(s, 0);

    x86_write_vector(s, 0, logic(s, (IrRef[]){a, b, c}, (uint8_t)x86_imm8(s)));
}

/* Shifts `value` as the row says, by the last operand, and fills it from the far end of `filler`. */
static void write_funnel(X86Lift *s, IrRef value, IrRef filler)
{
    Lane lane = x86_row_lane(s);
    unsigned bits = 8 * lane_size(lane), last = x86_operand_count(s) - 1;
    bool is_left = x86_row_op(s) == VECTOR_SHL;

    if (x86_ends_in_immediate(s)) {
        value = shift(s, is_left ? VECTOR_SHL_IMM : VECTOR_SHR_IMM, lane, value, x86_imm8(s) % bits);
        filler = shift(s, is_left ? VECTOR_SHR_IMM : VECTOR_SHL_IMM, lane, filler, bits - x86_imm8(s) % bits);
    } else {
        IrRef count = DO(AND, lane, x86_read_vector(s, last), SPLAT(lane, bits - 1));
        IrRef rest = DO(SUB, lane, SPLAT(lane, bits), count);

        value = row_operation(s, value, count);
        filler = is_left ? DO(SHR, lane, filler, rest) : DO(SHL, lane, filler, rest);
    }
    x86_write_vector(s, 0, DO(OR, lane, value, filler));
}

void x86_lift_packed_rotate(X86Lift *s)
{
    IrRef value = x86_read_vector(s, 1);

    write_funnel(s, value, value);
}

/* The count is the last operand, and the two before it are shifted. */
void x86_lift_packed_funnel(X86Lift *s)
{
    IrRef filler = x86_read_vector(s, x86_operand_count(s) - 2);

    write_funnel(s, x86_read_vector(s, x86_operand_count(s) - 3), filler);
}

void x86_lift_packed_accumulate(X86Lift *s)
{
    IrRef b = x86_read_vector(s, 2), product = row_operation(s, x86_read_vector(s, 1), b);

    x86_write_vector(s, 0, DO(ADD, x86_row_lane(s), x86_read_vector(s, 0), product));
}

/* The row has MUL or MUL_HIGH_U. Each factor is two digits of 26 bits. */
void x86_lift_packed_multiply_52(X86Lift *s)
{
    enum { DIGIT = 26 };
    IrRef b = x86_read_vector(s, 2), a = x86_read_vector(s, 1), digit = SPLAT(LANE_64, (1 << DIGIT) - 1), part;
    IrRef a0 = DO(AND, LANE_64, a, digit), a1 = DO(AND, LANE_64, shift(s, VECTOR_SHR_IMM, LANE_64, a, DIGIT), digit);
    IrRef b0 = DO(AND, LANE_64, b, digit), b1 = DO(AND, LANE_64, shift(s, VECTOR_SHR_IMM, LANE_64, b, DIGIT), digit);
    IrRef low = DO(MUL_HALVES_U, LANE_64, a0, b0), middle = DO(MUL_HALVES_U, LANE_64, a0, b1);

    middle = DO(ADD, LANE_64, middle, DO(MUL_HALVES_U, LANE_64, a1, b0));
    if (x86_row_op(s) == VECTOR_MUL) {
        part = DO(ADD, LANE_64, low, shift(s, VECTOR_SHL_IMM, LANE_64, middle, DIGIT));
        part = DO(AND, LANE_64, part, SPLAT(LANE_64, low_mask(2 * DIGIT)));
    } else {
        part = DO(ADD, LANE_64, middle, shift(s, VECTOR_SHR_IMM, LANE_64, low, DIGIT));
        part = shift(s, VECTOR_SHR_IMM, LANE_64, part, DIGIT);
        part = DO(ADD, LANE_64, part, DO(MUL_HALVES_U, LANE_64, a1, b1));
    }
    x86_write_vector(s, 0, DO(ADD, LANE_64, x86_read_vector(s, 0), part));
}

static IrRef add_saturating(X86Lift *s, IrRef a, IrRef b)
{
    IrRef sum = DO(ADD, LANE_32, a, b), limit = shift(s, VECTOR_SAR_IMM, LANE_32, a, 31);
    IrRef from_a = DO(XOR, LANE_32, a, sum), overflows = DO(AND, LANE_32, from_a, DO(XOR, LANE_32, b, sum));

    limit = DO(XOR, LANE_32, limit, SPLAT(LANE_32, INT32_MAX));
    return ir_vector_blend(s->ir, LANE_32, x86_vector_type(s), sum, limit, overflows);
}

/* The row has ADD or ADD_SATURATE_S. The bytes of a are unsigned. */
void x86_lift_packed_dot_bytes(X86Lift *s)
{
    IrRef b = x86_read_vector(s, 2), a = x86_read_vector(s, 1), old = x86_read_vector(s, 0);
    IrRef even_a = DO(AND, LANE_16, a, SPLAT(LANE_16, UINT8_MAX)), odd_a = shift(s, VECTOR_SHR_IMM, LANE_16, a, 8);
    IrRef even_b = shift(s, VECTOR_SAR_IMM, LANE_16, shift(s, VECTOR_SHL_IMM, LANE_16, b, 8), 8);
    IrRef odd = DO(DOT_HALVES_S, LANE_32, odd_a, shift(s, VECTOR_SAR_IMM, LANE_16, b, 8));
    IrRef sum = DO(ADD, LANE_32, DO(DOT_HALVES_S, LANE_32, even_a, even_b), odd);

    x86_write_vector(s, 0, x86_row_op(s) == VECTOR_ADD ? DO(ADD, LANE_32, old, sum) : add_saturating(s, old, sum));
}

/* The one sum of products that does not fit is 2^31, which is added as 1 less and then 1. */
void x86_lift_packed_dot_saturating(X86Lift *s)
{
    IrRef b = x86_read_vector(s, 2), sum = row_operation(s, x86_read_vector(s, 1), b);
    IrRef wrapped = DO(EQUAL, LANE_32, sum, SPLAT(LANE_32, 1U << 31));
    IrRef most = add_saturating(s, x86_read_vector(s, 0), DO(ADD, LANE_32, sum, wrapped));

    x86_write_vector(s, 0, add_saturating(s, most, DO(ABS, LANE_32, wrapped, IR_NONE)));
}

void x86_lift_packed_shuffled_distances(X86Lift *s)
{
    IrWide mask;

    for (unsigned i = 0; i < sizeof mask; i++)
        mask.u8[i] = (uint8_t)((i & VECTOR_GROUP) + 4 * (x86_imm8(s) >> 2 * (i / 4 % 4) & 3) + i % 4);

    IrRef b = ir_shuffle(s->ir, x86_vector_type(s), x86_read_vector(s, 2), IR_NONE, mask);
    x86_write_vector(s, 0, row_operation(s, x86_read_vector(s, 1), b));
}

/* The first bit of each field becomes its byte's sign. */
void x86_lift_packed_pick_bits(X86Lift *s)
{
    IrRef starts = x86_read_vector(s, 2);

    x86_write_vector(s, 0, shift(s, VECTOR_SHL_IMM, LANE_64, row_operation(s, starts, x86_read_vector(s, 1)), 7));
}

void x86_lift_packed_conflicts(X86Lift *s)
{
    Lane lane = x86_row_lane(s);
    unsigned size = lane_size(lane), count = ir_type_size(x86_vector_type(s)) / size;
    IrRef own = x86_read_vector(s, 1);
    IrWide earlier = {0};

    for (unsigned i = 0; i < count; i++)
        earlier.u8[i * size] = (uint8_t)((1 << i) - 1);

    IrRef found = DO(AND, lane, row_operation(s, own, own), ir_vector_const(s->ir, x86_vector_type(s), earlier));
    if (s->evex->half) {
        found = shift(s, VECTOR_SHL_IMM, lane, found, count);
        found = DO(OR, lane, found, row_operation(s, own, x86_read_whole(s, 1).half[0]));
    }
    x86_write_vector(s, 0, found);
}

/* The row has the source's lanes, and the operation that limits them: MIN_S, MIN_U, or for none AND. */
void x86_lift_packed_truncate(X86Lift *s)
{
    Lane lane = x86_row_lane(s);
    unsigned size = lane_size(s->evex->lane);
    uint64_t greatest = low_mask(8 * size - (x86_row_op(s) == VECTOR_MIN_S));
    X86Halves source = x86_read_whole(s, 1);

    for (unsigned i = 0; i < 2 && source.half[i] && x86_row_op(s) != VECTOR_AND; i++) {
        source.half[i] = row_operation(s, source.half[i], SPLAT(lane, greatest));
        if (x86_row_op(s) == VECTOR_MIN_S)
            source.half[i] = DO(MAX_S, lane, source.half[i], SPLAT(lane, ~greatest));
    }
    x86_write_whole(s, (X86Halves){{ir_resize_lanes(s->ir, x86_bits(s, 0) == 256 ? IR_V256 : IR_V128, source.half[0],
                                                    source.half[1], lane, s->evex->lane, s->evex->lanes)}});
}
