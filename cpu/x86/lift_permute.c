/* The instructions that take each lane from wherever in a vector, or in two, an index or a mask says. */
#include "cpu/ir/shuffle.h"
#include "cpu/x86/evex.h"

/* The IR looks up bytes within a group, and words of 32 bits within a vector. So a table is cut into such pieces, and
 * a lane of twice that unit into two. */
typedef struct {
    Ir *ir;
    IrType type;
    Lane unit;
    unsigned count;
    IrRef pieces[8];
} Table;

static void add_source(X86Lift *s, Table *table, unsigned operand)
{
    X86Halves source = x86_read_whole(s, operand);

    for (unsigned at = 0; at < s->in->avx.vector_length / 8U; at += sizeof(IrWide)) {
        IrRef half = source.half[at / sizeof(IrWide)];

        for (unsigned group = 0; table->unit == LANE_8 && group < ir_type_size(table->type); group += VECTOR_GROUP)
            table->pieces[table->count++] = ir_repeat_bytes(s->ir, table->type, half, group, VECTOR_GROUP);
        if (table->unit == LANE_32)
            table->pieces[table->count++] = half;
    }
}

static Table table_of(X86Lift *s, unsigned operand)
{
    Table table = {s->ir, x86_vector_type(s), s->parameter < LANE_32 ? LANE_8 : LANE_32, .count = 0};

    add_source(s, &table, operand);
    return table;
}

/* Index n of a double unit becomes 2n and 2n + 1. */
static IrRef split_indices(const Table *table, Lane lane, IrRef indices)
{
    Ir *ir = table->ir;
    unsigned unit = lane_size(table->unit);
    IrWide low_units;

    for (unsigned i = 0; i < sizeof low_units; i++)
        low_units.u8[i] = (uint8_t)(i & ~unit);
    indices = ir_shuffle(ir, table->type, indices, IR_NONE, low_units);
    indices = ir_vector(ir, VECTOR_ADD, table->unit, table->type, indices, indices);
    return ir_vector(ir, VECTOR_OR, lane, table->type, indices,
                     ir_vector_splat(ir, lane, table->type, 1ULL << 8 * unit));
}

static IrRef look_up_piece(const Table *table, IrRef piece, IrRef indices)
{
    Ir *ir = table->ir;

    if (table->unit == LANE_8)
        return ir_vector(ir, VECTOR_LOOK_UP, LANE_8, table->type, piece,
                         ir_vector(ir, VECTOR_AND, LANE_8, table->type, indices,
                                   ir_vector_splat(ir, LANE_8, table->type, VECTOR_GROUP - 1)));
    return table->type == IR_V256 ? ir_vector(ir, VECTOR_PERMUTE, LANE_32, IR_V256, indices, piece)
                                  : ir_vector(ir, VECTOR_PERMUTE_GROUPS, LANE_32, IR_V128, piece, indices);
}

/* The higher bits of an index choose among what the pieces give. */
static IrRef look_up(const Table *table, Lane lane, IrRef indices)
{
    Ir *ir = table->ir;
    unsigned units = table->unit == LANE_8 ? VECTOR_GROUP : ir_type_size(table->type) / 4;
    unsigned to_sign = 8 * lane_size(table->unit) - 1 - (unsigned)__builtin_ctz(units);
    IrRef found[8] = {0};

    indices = lane == table->unit ? indices : split_indices(table, lane, indices);
    for (unsigned i = 0; i < table->count; i++)
        found[i] = look_up_piece(table, table->pieces[i], indices);
    for (unsigned step = 1; step < table->count; step *= 2) {
        IrRef selector = ir_vector_imm(ir, VECTOR_SHL_IMM, LANE_32, table->type, indices, IR_NONE, to_sign--);

        for (unsigned i = 0; i < table->count; i += 2 * step)
            found[i] = ir_vector_blend(ir, table->unit, table->type, found[i], found[i + step], selector);
    }
    return found[0];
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
