/* Gives a constant shuffle its simplest form. */
#include "cpu/ir/shuffle.h"

#include <string.h>

static Lane widest_lane(const IrWide *mask, unsigned size)
{
    unsigned edges = 8; /* every position, in the result or a source, at which a run of bytes starts */

    for (unsigned i = 0; i < size; i++) {
        unsigned entry = mask->u8[i];

        if (i == 0 || entry != mask->u8[i - 1] + (mask->u8[i - 1] == SHUFFLE_ZERO ? 0U : 1U))
            edges |= i | entry;
    }
    return (Lane)__builtin_ctz(edges);
}

IrRef ir_shuffle(Ir *ir, IrType type, IrRef a, IrRef b, IrWide mask)
{
    unsigned size = ir_type_size(type);
    bool uses_a = false, uses_b = false, is_copy = true;

    for (unsigned i = 0; i < size; i++) {
        uses_a |= mask.u8[i] < SHUFFLE_B;
        uses_b |= (mask.u8[i] & SHUFFLE_B) != 0;
    }
    if (!uses_a && !uses_b)
        return ir_vector_const(ir, type, (IrWide){0});
    if (!uses_a || !uses_b || a == b) {
        a = uses_a ? a : b;
        b = IR_NONE;
    }
    for (unsigned i = 0; i < size; i++) {
        mask.u8[i] &= b ? UINT8_MAX : ~SHUFFLE_B;
        is_copy &= mask.u8[i] == i;
    }
    memset(&mask.u8[size], 0, sizeof mask - size);
    if (is_copy)
        return type == IR_V128 ? ir_unary(ir, IR_LOW_HALF, type, a) : a;
    return ir_vector_emit(ir, IR_VECTOR, type, vector_aux(VECTOR_SHUFFLE, widest_lane(&mask, size), size), 0, a, b,
                          ir_vector_const(ir, type, mask));
}

IrRef ir_move_bytes(Ir *ir, IrType type, IrRef vector, unsigned from, unsigned to, unsigned count)
{
    IrWide mask;

    for (unsigned i = 0; i < sizeof mask; i++)
        mask.u8[i] = i - to < count ? from + i - to : SHUFFLE_ZERO;
    return ir_shuffle(ir, type, vector, vector, mask);
}

IrRef ir_repeat_bytes(Ir *ir, IrType type, IrRef vector, unsigned from, unsigned count)
{
    IrWide mask;

    for (unsigned i = 0; i < sizeof mask; i++)
        mask.u8[i] = from + i % count;
    return ir_shuffle(ir, type, vector, vector, mask);
}

IrRef ir_resize_lanes(Ir *ir, IrType type, IrRef a, IrRef b, Lane from, Lane to, unsigned count)
{
    unsigned had = lane_size(from), has = lane_size(to);
    IrWide mask;

    for (unsigned i = 0; i < sizeof mask; i++)
        mask.u8[i] = (uint8_t)(i / has < count && i % has < had ? i / has * had + i % has : SHUFFLE_ZERO);
    return ir_shuffle(ir, type, a, b, mask);
}

IrRef ir_join_groups(Ir *ir, IrRef low, IrRef high)
{
    IrWide mask;

    for (unsigned i = 0; i < sizeof mask; i++)
        mask.u8[i] = (uint8_t)(i % VECTOR_GROUP + i / VECTOR_GROUP * SHUFFLE_B);
    return ir_shuffle(ir, IR_V256, low, high, mask);
}
