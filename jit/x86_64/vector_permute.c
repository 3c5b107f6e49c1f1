/* VECTOR_PERMUTE_TWO in AVX2, which looks up bytes within a group, and words of 32 bits within a vector. So the table
 * is cut into such pieces, and a lane of twice that unit into two. */
#include <string.h>

#include "cpu/ir/shuffle.h"
#include "jit/x86_64/vector.h"

enum { MOST_PIECES = LOOK_UP_WORDS / 8 };

typedef struct {
    Ir *ir;
    IrType type;
    Lane unit;
    unsigned count;
    IrRef pieces[MOST_PIECES];
} Table;

static void add_source(Table *table, IrRef source)
{
    for (unsigned group = 0; table->unit == LANE_8 && group < ir_type_size(table->type); group += VECTOR_GROUP)
        table->pieces[table->count++] = ir_repeat_bytes(table->ir, table->type, source, group, VECTOR_GROUP);
    if (table->unit == LANE_32)
        table->pieces[table->count++] = source;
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
    IrRef found[MOST_PIECES] = {0};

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

IrRef lower_permutation(Ir *ir, const IrOp *op)
{
    Lane lane = vector_lane(op->aux);
    Table table = {ir, op->type, lane < LANE_32 ? LANE_8 : LANE_32, .count = 0};

    add_source(&table, op->args[1]);
    if (op->args[2] != op->args[1])
        add_source(&table, op->args[2]);
    return look_up(&table, lane, op->args[0]);
}

IrRef look_up_words(Ir *ir, IrType type, const uint32_t words[LOOK_UP_WORDS], IrRef indices)
{
    Table table = {ir, IR_V256, LANE_32, .count = 0};

    for (size_t i = 0; i < MOST_PIECES; i++) {
        IrWide piece;

        memcpy(&piece, &words[8 * i], sizeof piece);
        add_source(&table, ir_vector_const(ir, IR_V256, piece));
    }
    indices = ir_move_bytes(ir, IR_V256, indices, 0, 0, ir_type_size(type));
    return ir_move_bytes(ir, type, look_up(&table, LANE_32, indices), 0, 0, ir_type_size(type));
}
