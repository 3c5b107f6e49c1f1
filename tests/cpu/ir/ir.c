#include <criterion/criterion.h>
#include <string.h>

#include "cpu/ir/ir.h"

static Ir ir;

enum { A = sizeof(Cpu), B = A + 8, C = B + 8 };

static void start(void)
{
    ir_reset(&ir, 4);
    ir_emit(&ir, (IrOp){.code = IR_INSN, .imm = 0x1000});
}

static void finish(void)
{
    ir_emit(&ir, (IrOp){.code = IR_JUMP, .args = {ir_const(&ir, 0x1004), IR_NONE, ir_const(&ir, 0)}});
    ir_remove_unused(&ir);
}

/* Checks the text of what has an effect or a result, with the numbers of the values left out. */
static void expect_listing(const char *wanted)
{
    char listing[1024] = "", text[GUEST_TEXT_SIZE], *next = listing;

    finish();
    for (unsigned ref = 2; ref < ir.count - 1; ref++) {
        if (ir.ops[ref].code == IR_NOP || ir.ops[ref].code == IR_CONST || ir.ops[ref].code == IR_GET)
            continue;
        ir_print(&ir, (IrRef)ref, text);
        for (char *word = strtok(strchr(text, '=') ? strchr(text, '=') + 1 : text, " "); word; word = strtok(NULL, " "))
            if (word[0] != 'v' && word[0] != '[')
                next = stpcpy(stpcpy(next, word), " ");
    }
    cr_expect_str_eq(listing, wanted);
}

static IrRef get(IrSlot slot)
{
    return ir_get(&ir, IR_I64, slot);
}

TestSuite(builder, .init = start);
TestSuite(verifier, .init = start);

Test(builder, constants_fold_through_slots)
{
    ir_put(&ir, IR_I64, A, ir_const(&ir, 0x1200));
    ir_put(&ir, IR_I64, B, ir_op_imm(&ir, IR_OR, get(A), 0x34));
    expect_listing("put 0x1200 put 0x1234 ");
}

Test(builder, a_known_extension_is_dropped)
{
    ir_put(&ir, IR_I64, B, ir_sext(&ir, ir_zext32(&ir, ir_load(&ir, IR_I64, IR_16 | IR_BIG_ENDIAN, get(A))), 32));
    expect_listing("load u16be +0 put ");
}

Test(builder, a_displacement_moves_into_its_access)
{
    ir_store(&ir, IR_I64, IR_8, ir_op_imm(&ir, IR_SUB, get(A), 24), get(B));
    expect_listing("store u8 -24 ");
}

Test(builder, a_pair_of_shifts_is_an_extension)
{
    ir_put(&ir, IR_I64, B, ir_op_imm(&ir, IR_SAR, ir_sext(&ir, ir_op_imm(&ir, IR_SHL, get(A), 24), 32), 24));
    expect_listing("sext #8 put ");
}

Test(builder, a_long_chain_of_shifts_and_sums_is_a_product)
{
    IrRef five = ir_op(&ir, IR_ADD, ir_op_imm(&ir, IR_SHL, get(A), 2), get(A));

    ir_put(&ir, IR_I64, B, ir_op(&ir, IR_SUB, ir_op_imm(&ir, IR_SHL, five, 4), five));
    expect_listing("mul 0x4b put ");
}

Test(builder, a_slide_renames_the_banked_slots)
{
    static const IrHelper helper = {"room", NULL};

    ir_put(&ir, IR_I64, IR_BANKED + 3, ir_const(&ir, 5));
    ir_slide(&ir, 2, &helper, IR_NONE);
    ir_put(&ir, IR_I64, A, get(IR_BANKED + 1));
    expect_listing("put bank[3] 0x5 slide 2 room put 0x5 ");
}

static void expect_broken(IrRef ref, const char *rule)
{
    IrRef culprit;
    const char *found = ir_verify(&ir, &culprit);

    cr_assert(found && strstr(found, rule), "found: %s", found);
    cr_expect_eq(culprit, ref);
}

Test(verifier, a_load_may_come_before_a_write)
{
    IrRef culprit;

    ir_put(&ir, IR_I64, B, ir_load(&ir, IR_I64, IR_32, get(A)));
    finish();
    cr_expect_null(ir_verify(&ir, &culprit));
}

Test(verifier, a_load_may_not_follow_a_write)
{
    ir_put(&ir, IR_I64, B, get(A));

    IrRef load = ir_load(&ir, IR_I64, IR_32, get(A));
    finish();
    expect_broken(load, "may stop after");
}

Test(verifier, an_integer_is_no_float)
{
    IrRef sum = ir_binary(&ir, IR_FADD, IR_F64, get(A), ir_get(&ir, IR_F64, B));

    finish();
    expect_broken(sum, "wrong type");
}

Test(verifier, a_block_must_end)
{
    expect_broken(get(A), "does not end");
}
