#include "cpu/ir/flags.h"

#include "cpu/ir/fold.h"

unsigned flags_evaluate(FlagRecipe recipe, unsigned bits)
{
    uint64_t a = recipe.a, b = recipe.b, result = a, carries = b;

    if (recipe.kind == FLAGS_BITS)
        return (bits == 64 ? a >> 4 : a) & 15;
    if (recipe.kind == FLAGS_SUB) {
        result = a - b;
        carries = (~a & b) | ((~a | b) & result);
    } else if (recipe.kind == FLAGS_ADD) {
        result = a + b;
        carries = (a & b) | ((a | b) & ~result);
    }
    result <<= 64 - bits;
    carries <<= 64 - bits;
    return (result >> 63 ? FLAG_N : 0) | (result ? 0 : FLAG_Z) | ((carries ^ carries << 1) >> 63 ? FLAG_V : 0) |
           (carries >> 63 ? FLAG_C : 0);
}

bool flags_satisfy(unsigned flags, Cond cond)
{
    bool n = flags & FLAG_N, z = flags & FLAG_Z, v = flags & FLAG_V, c = flags & FLAG_C;
    const bool holds[] = {z, c, c || z, n != v, z || n != v, n, v};

    return holds[cond / 2] != (cond & 1);
}

void ir_set_flags(Ir *ir, IrSlot recipe, FlagsKind kind, IrRef a, IrRef b)
{
    ir_put(ir, IR_I64, recipe + offsetof(FlagRecipe, kind), ir_const(ir, kind));
    ir_put(ir, IR_I64, recipe + offsetof(FlagRecipe, a), a);
    ir_put(ir, IR_I64, recipe + offsetof(FlagRecipe, b), b);
}

IrRef ir_test_flags(Ir *ir, IrSlot recipe, Cond cond, IrType width)
{
    IrRef kind = ir_get(ir, IR_I64, recipe + offsetof(FlagRecipe, kind));
    IrRef a = ir_get(ir, IR_I64, recipe + offsetof(FlagRecipe, a));
    IrRef b = ir_get(ir, IR_I64, recipe + offsetof(FlagRecipe, b));

    return ir_emit(ir, (IrOp){.code = IR_FLAG, .type = width, .args = {kind, a, b}, .aux = cond});
}

static IrRef top_bit(Ir *ir, IrType width, IrRef value)
{
    return ir_cmp(ir, COND_LT, width, value, ir_const(ir, 0));
}

/* One flag of a recipe whose kind is known. */
static IrRef build_flag(Ir *ir, const IrOp *op, unsigned flag)
{
    uint64_t kind = ir->ops[op->args[0]].imm;
    IrRef a = op->args[1], b = op->args[2];

    if (kind == FLAGS_BITS)
        return ir_cmp_imm(ir, COND_NE, ir_op_imm(ir, IR_AND, a, op->type == IR_I64 ? flag << 4 : flag), 0);

    IrRef result = kind == FLAGS_CARRIES ? a : ir_op(ir, kind == FLAGS_ADD ? IR_ADD : IR_SUB, a, b);
    if (flag == FLAG_N)
        return top_bit(ir, op->type, result);
    if (flag == FLAG_Z)
        return ir_cmp(ir, COND_EQ, op->type, result, ir_const(ir, 0));
    if (kind == FLAGS_CARRIES)
        return top_bit(ir, op->type, flag == FLAG_C ? b : ir_op(ir, IR_XOR, b, ir_op_imm(ir, IR_SHL, b, 1)));
    if (flag == FLAG_C)
        return ir_cmp(ir, COND_LTU, op->type, kind == FLAGS_ADD ? result : a, b);

    IrRef other = ir_op(ir, IR_XOR, b, kind == FLAGS_ADD ? result : a);
    return top_bit(ir, op->type, ir_op(ir, IR_AND, ir_op(ir, IR_XOR, a, result), other));
}

static IrRef build_condition(Ir *ir, const IrOp *op, Cond cond)
{
    static const uint8_t sole_flag[] = {
        [COND_EQ] = FLAG_Z, [COND_LTU] = FLAG_C, [COND_NEGATIVE] = FLAG_N, [COND_OVERFLOW] = FLAG_V};

    if (sole_flag[cond])
        return build_flag(ir, op, sole_flag[cond]);

    IrRef below = build_flag(ir, op, cond == COND_LEU ? FLAG_C : FLAG_N);
    if (cond != COND_LEU)
        below = ir_op(ir, IR_XOR, below, build_flag(ir, op, FLAG_V));
    return cond == COND_LT ? below : ir_op(ir, IR_OR, below, build_flag(ir, op, FLAG_Z));
}

IrRef fold_flag(Ir *ir, const IrOp *op)
{
    if (ir->ops[op->args[0]].imm == FLAGS_SUB && op->aux < COND_NEGATIVE)
        return ir_cmp(ir, op->aux, op->type, op->args[1], op->args[2]);
    return ir_op_imm(ir, IR_XOR, build_condition(ir, op, op->aux & ~1U), op->aux & 1);
}
