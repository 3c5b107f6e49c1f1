/* The instructions that take each lane from wherever in a vector, or in two, an index or a mask says. */
#include "cpu/x86/evex.h"

/* One vector or two, in pieces of the IR's width. */
typedef struct {
    Ir *ir;
    IrType type;
    unsigned count;
    IrRef pieces[4];
} Table;

static void add_source(X86Lift *s, Table *table, unsigned operand)
{
    X86Halves source = x86_read_whole(s, operand);

    for (unsigned at = 0; at < s->in->avx.vector_length / 8U; at += sizeof(IrWide))
        table->pieces[table->count++] = source.half[at / sizeof(IrWide)];
}

static Table table_of(X86Lift *s, unsigned operand)
{
    Table table = {s->ir, x86_vector_type(s), .count = 0};

    add_source(s, &table, operand);
    return table;
}

static IrRef look_up_two(const Table *table, Lane lane, IrRef indices, unsigned first)
{
    uint32_t aux = vector_aux(VECTOR_PERMUTE_TWO, lane, ir_type_size(table->type));

    return ir_vector_emit(table->ir, IR_VECTOR, table->type, aux, 0, indices, table->pieces[first],
                          table->pieces[first + (table->count > 1)]);
}

/* With four pieces, the next bit of an index chooses between two pairs. */
static IrRef look_up(const Table *table, Lane lane, IrRef indices)
{
    Ir *ir = table->ir;

    if (table->count == 1 && lane == LANE_32 && table->type == IR_V256)
        return ir_vector(ir, VECTOR_PERMUTE, LANE_32, IR_V256, indices, table->pieces[0]);

    IrRef low = look_up_two(table, lane, indices, 0);
    if (table->count < 4)
        return low;

    unsigned to_sign = 8 * lane_size(lane) - 1 - (unsigned)__builtin_ctz(2 * sizeof(IrWide) / lane_size(lane));
    IrRef selector =
        ir_vector_imm(ir, VECTOR_SHL_IMM, lane == LANE_64 ? LANE_64 : LANE_32, IR_V256, indices, IR_NONE, to_sign);

    if (lane == LANE_16)
        selector = ir_vector_imm(ir, VECTOR_SAR_IMM, LANE_16, IR_V256, selector, IR_NONE, 15);
    return ir_vector_blend(ir, lane, IR_V256, low, look_up_two(table, lane, indices, 2), selector);
}

static void write_looked_up(X86Lift *s, const Table *table, unsigned indices)
{
    x86_write_vector(s, 0, look_up(table, s->parameter, x86_read_vector(s, indices)));
}

void x86_lift_permute(X86Lift *s)
{
    if (x86_lift_constant_shuffle(s))
        return;

    Table table = table_of(s, 2);
    write_looked_up(s, &table, 1);
}

/* vpermi2 overwrites its indices, and vpermt2 the first of its tables. */
static void permute_two(X86Lift *s, unsigned indices)
{
    Table table = table_of(s, !indices);

    add_source(s, &table, 2);
    write_looked_up(s, &table, indices);
}

void x86_lift_permute_indices(X86Lift *s)
{
    permute_two(s, 0);
}

void x86_lift_permute_table(X86Lift *s)
{
    permute_two(s, 1);
}

/* `op` makes the indices from the bits of the chosen lanes. */
static void write_rearranged(X86Lift *s, VectorOp op, IrRef chosen)
{
    Table table = table_of(s, 1);
    X86Halves result = {0};

    for (unsigned i = 0; i < s->evex->half_count; i++) {
        IrRef indices = ir_vector_imm(s->ir, op, s->parameter, table.type, chosen, IR_NONE, i * s->evex->lanes / 2);

        result.half[i] = look_up(&table, s->parameter, indices);
    }
    x86_write_whole(s, result);
}

/* On the packed side, there are as many lanes as the mask has, but from the first on. */
void x86_lift_compress(X86Lift *s)
{
    IrRef chosen = x86_chosen_lanes(s);

    s->evex->mask = s->evex->memory_mask = ir_op(s->ir, IR_COMPRESS, chosen, chosen);
    write_rearranged(s, VECTOR_PLACES, chosen);
}

void x86_lift_expand(X86Lift *s)
{
    IrRef chosen = x86_chosen_lanes(s);

    s->evex->memory_mask = ir_op(s->ir, IR_COMPRESS, chosen, chosen);
    write_rearranged(s, VECTOR_RANKS, chosen);
}
