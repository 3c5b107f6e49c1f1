/* What the builder makes of a condition must agree with flags_evaluate, whichever parts of the recipe are constant. */
#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cpu/ir/evaluate.h"

static Ir ir;

enum { RECIPE = sizeof(Cpu), INPUTS = RECIPE + sizeof(FlagRecipe), TRIALS = 400000 };

static unsigned short seed[3] = {1, 2, 3};

static uint64_t below(uint64_t limit)
{
    return (uint64_t)nrand48(seed) % limit;
}

static uint64_t any_word(void)
{
    return (uint64_t)jrand48(seed) << 32 ^ (uint32_t)jrand48(seed);
}

/* Mostly next to a point where arithmetic of this width wraps, with anything above. */
static uint64_t edgy(unsigned bits)
{
    uint64_t above = bits < 64 ? any_word() << bits : 0;

    return below(4) ? ((below(2) << (bits - 1)) + below(5) - 2) ^ above : any_word();
}

static uint64_t inputs[4];

static IrRef input(unsigned index, uint64_t value, bool is_constant)
{
    inputs[index] = value;
    return is_constant ? ir_const(&ir, value) : ir_get(&ir, IR_I64, INPUTS + 8 * index);
}

static uint64_t value_of(IrRef ref)
{
    const IrOp *op = &ir.ops[ref];

    if (op->code == IR_NOP || op->code == IR_CONST)
        return op->imm;
    if (op->code == IR_GET)
        return op->aux >= INPUTS ? inputs[(op->aux - INPUTS) / 8] : 0;
    return ir_evaluate(op->code, op->type, op->aux, value_of(op->args[0]), value_of(op->args[1]),
                       value_of(op->args[2]));
}

static FlagRecipe any_recipe(unsigned bits)
{
    FlagsKind operation = below(FLAGS_MUL_SIGNED / FLAGS_WORD + 1) * FLAGS_WORD;
    FlagRecipe recipe = {flags_kind(operation, bits), edgy(bits), edgy(bits), any_word()};

    if (operation == FLAGS_ORDER)
        recipe.a = below(4);
    if (operation == FLAGS_INCREMENT || operation == FLAGS_DECREMENT)
        recipe.b = below(2);
    if (operation >= FLAGS_SHL && operation <= FLAGS_SAR)
        recipe.b = 1 + below(bits == 64 ? 63 : 31) + 64 * below(4);
    return recipe;
}

Test(conditions, folding_keeps_their_meaning)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        FlagRecipe recipe = any_recipe(8U << below(4));
        Cond cond = below(COND_NO_PARITY + 1);
        bool amends = below(3) == 0;
        IrType width = amends || below(4) ? IR_I64 : IR_I32;

        ir_reset(&ir, 0);

        IrRef a = input(0, recipe.a, below(4) == 0), b = input(1, recipe.b, below(2));
        ir_set_flags(&ir, RECIPE, recipe.kind, a, b);

        unsigned flags = flags_evaluate(recipe.kind, recipe.a, recipe.b, 8 * ir_type_size(width));
        if (amends) {
            unsigned carry = below(64), difference = below(64);
            bool c = recipe.amendment >> carry & 1, v = c != (recipe.amendment >> difference & 1);

            if (below(2))
                ir_put(&ir, IR_I64, RECIPE + offsetof(FlagRecipe, kind), input(3, recipe.kind, false));
            ir_amend_flags(&ir, RECIPE, input(2, recipe.amendment, below(2)), carry, difference);
            flags = (flags & ~(FLAG_C | FLAG_V)) | c * FLAG_C | v * FLAG_V;
        }

        IrRef holds = amends ? ir_test_amended_flags(&ir, RECIPE, cond) : ir_test_flags(&ir, RECIPE, cond, width);
        if (value_of(holds) != flags_satisfy(flags, cond) || (!amends && ir.ops[holds].code == IR_FLAG))
            cr_assert_fail("condition %u of kind %#" PRIx64 " with %#" PRIx64 " and %#" PRIx64 "%s", cond, recipe.kind,
                           recipe.a, recipe.b, amends ? ", amended" : "");
    }
}

Test(conditions, the_common_ones_are_one_comparison_of_values_at_hand)
{
    static const struct {
        FlagsKind operation;
        Cond cond;
    } cases[] = {{FLAGS_SUB, COND_GT},       {FLAGS_SUB, COND_LEU},       {FLAGS_SUM, COND_LTU},
                 {FLAGS_SUM, COND_NE},       {FLAGS_DIFFERENCE, COND_EQ}, {FLAGS_DIFFERENCE, COND_POSITIVE},
                 {FLAGS_DECREMENT, COND_NE}, {FLAGS_SCAN, COND_LTU},      {FLAGS_ORDER, COND_GTU}};

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ir_reset(&ir, 0);

        IrRef a = input(0, 0, false), b = input(1, 0, false);
        ir_set_flags(&ir, RECIPE, flags_kind(cases[i].operation, 8), a, b);

        const IrOp *op = &ir.ops[ir_test_amended_flags(&ir, RECIPE, cases[i].cond)];
        cr_expect(op->code == IR_CMP && (op->args[0] == a || op->args[0] == b), "case %zu", i);
    }
}
