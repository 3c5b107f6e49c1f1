/* Recipes in IR. Once the builder knows a recipe's kind, a condition becomes plain arithmetic, most often one IR_CMP.
 */
#include "cpu/ir/evaluate.h"
#include "cpu/ir/fold.h"

#define FIELD(recipe, field) ((recipe) + (IrSlot)offsetof(FlagRecipe, field))

void ir_set_flags(Ir *ir, IrSlot recipe, uint64_t kind, IrRef a, IrRef b)
{
    ir_put(ir, IR_I64, FIELD(recipe, kind), ir_const(ir, kind));
    ir_put(ir, IR_I64, FIELD(recipe, a), a);
    ir_put(ir, IR_I64, FIELD(recipe, b), b);
}

IrRef ir_carries(Ir *ir, IrType type, IrRef a, IrRef b, IrRef sum)
{
    IrRef either = ir_binary(ir, IR_OR, type, a, b), differ = ir_binary(ir, IR_XOR, type, a, b);

    return ir_binary(ir, IR_XOR, type, either, ir_binary(ir, IR_AND, type, differ, sum));
}

void ir_amend_flags(Ir *ir, IrSlot recipe, IrRef amendment, unsigned carry, unsigned difference)
{
    IrRef plain = ir_op_imm(ir, IR_AND, ir_get(ir, IR_I64, FIELD(recipe, kind)), FLAGS_PLAIN);
    uint64_t places = carry << FLAGS_CARRY_PLACE | difference << FLAGS_DIFFERENCE_PLACE;

    ir_put(ir, IR_I64, FIELD(recipe, kind), ir_op_imm(ir, IR_OR, plain, FLAGS_AMENDED | places));
    ir_put(ir, IR_I64, FIELD(recipe, amendment), amendment);
}

static IrRef settled_kind(Ir *ir, IrSlot recipe)
{
    IrRef kind = ir_get(ir, IR_I64, FIELD(recipe, kind));

    if (ir->bits[kind].zeros & FLAGS_AMENDED)
        return kind;
    return ir_op(ir, IR_SETTLE, kind, ir_get(ir, IR_I64, FIELD(recipe, amendment)));
}

static IrRef test(Ir *ir, IrRef kind, IrSlot recipe, Cond cond, IrType width)
{
    IrRef a = ir_get(ir, IR_I64, FIELD(recipe, a)), b = ir_get(ir, IR_I64, FIELD(recipe, b));

    return ir_emit(ir, (IrOp){.code = IR_FLAG, .type = width, .args = {kind, a, b}, .aux = cond});
}

IrRef ir_test_flags(Ir *ir, IrSlot recipe, Cond cond, IrType width)
{
    return test(ir, ir_get(ir, IR_I64, FIELD(recipe, kind)), recipe, cond, width);
}

/* The flag that is all of a condition, or 0. */
static unsigned sole_flag(Cond cond)
{
    static const uint16_t flags[] = {[COND_EQ] = FLAG_Z,
                                     [COND_LTU] = FLAG_C,
                                     [COND_NEGATIVE] = FLAG_N,
                                     [COND_OVERFLOW] = FLAG_V,
                                     [COND_PARITY] = FLAG_P};

    return flags[cond & ~1U];
}

static bool heeds_amendment(Cond cond)
{
    return !(sole_flag(cond) & (FLAG_Z | FLAG_N | FLAG_P));
}

IrRef ir_test_amended_flags(Ir *ir, IrSlot recipe, Cond cond)
{
    if (!heeds_amendment(cond))
        return ir_test_flags(ir, recipe, cond, IR_I64);
    return test(ir, settled_kind(ir, recipe), recipe, cond, IR_I64);
}

static uint64_t evaluate_word(Cpu *cpu, uint64_t kind, uint64_t a, uint64_t b)
{
    (void)cpu;
    return flags_evaluate(kind, a, b, 64);
}

const IrHelper ir_flags_word_helper = {"flags_word", evaluate_word};

IrRef ir_flags_word(Ir *ir, IrSlot recipe)
{
    IrRef kind = settled_kind(ir, recipe), a = ir_get(ir, IR_I64, FIELD(recipe, a));

    if (ir_is_const(ir, kind) && ir->ops[kind].imm == FLAGS_WORD)
        return a;
    return ir_call(ir, IR_COMPUTE, &ir_flags_word_helper, kind, a, ir_get(ir, IR_I64, FIELD(recipe, b)));
}

/* A recipe whose kind is known. Comparisons have its `type`, and arithmetic has at least 32 bits. */
typedef struct {
    Ir *ir;
    FlagsKind operation;
    IrType type, arithmetic;
    IrRef a, b;
    IrRef kind;      /* unsettled, if there is an amendment */
    IrRef amendment; /* IR_NONE if the kind is settled */
    bool is_amended; /* then the places are known, but perhaps not the operation */
} Known;

static IrRef compute(const Known *k, IrCode code, IrRef a, IrRef b)
{
    return ir_binary(k->ir, code, k->arithmetic, a, b);
}

static IrRef compare_imm(const Known *k, Cond cond, IrRef a, uint64_t b)
{
    return ir_cmp(k->ir, cond, k->type, a, ir_const(k->ir, b));
}

static IrRef test_bits(Ir *ir, Cond cond, IrRef value, uint64_t mask)
{
    return ir_cmp_imm(ir, cond, ir_op_imm(ir, IR_AND, value, mask), 0);
}

static IrRef test_bit(Ir *ir, IrRef value, unsigned place)
{
    return place == 63 ? ir_cmp_imm(ir, COND_LT, value, 0) : test_bits(ir, COND_NE, value, 1ULL << place);
}

static IrCode shift_code(const Known *k)
{
    return k->operation == FLAGS_SHL ? IR_SHL : k->operation == FLAGS_SHR ? IR_SHR : IR_SAR;
}

static IrRef result_of(const Known *k)
{
    switch (k->operation) {
    case FLAGS_SUB: return ir_op(k->ir, IR_SUB, k->a, k->b);
    case FLAGS_ADD: return ir_op(k->ir, IR_ADD, k->a, k->b);
    case FLAGS_AND: return ir_op(k->ir, IR_AND, k->a, k->b);
    case FLAGS_SHL ... FLAGS_SAR: return compute(k, shift_code(k), k->a, k->b);
    case FLAGS_MUL_UNSIGNED:
    case FLAGS_MUL_SIGNED: return compute(k, IR_MUL, k->a, k->b);
    default: return k->a;
    }
}

static IrRef signed_overflow(const Known *k, bool subtracts, IrRef a, IrRef b, IrRef result)
{
    IrRef other = ir_op(k->ir, IR_XOR, b, subtracts ? a : result);

    return compare_imm(k, COND_LT, ir_op(k->ir, IR_AND, ir_op(k->ir, IR_XOR, a, result), other), 0);
}

static IrRef product_overflow(const Known *k)
{
    Ir *ir = k->ir;
    bool is_signed = k->operation == FLAGS_MUL_SIGNED;
    unsigned bits = 8 * ir_type_size(k->type);
    IrRef a = k->a, b = k->b;

    if (bits == 64 && is_signed)
        return ir_cmp(ir, COND_NE, IR_I64, ir_op(ir, IR_MULHS, a, b), ir_op_imm(ir, IR_SAR, result_of(k), 63));
    if (bits == 64)
        return ir_cmp_imm(ir, COND_NE, ir_op(ir, IR_MULHU, a, b), 0);
    a = is_signed ? ir_sext(ir, a, bits) : ir_op_imm(ir, IR_AND, a, ir_type_mask(k->type));
    b = is_signed ? ir_sext(ir, b, bits) : ir_op_imm(ir, IR_AND, b, ir_type_mask(k->type));

    IrRef product = ir_op(ir, IR_MUL, a, b);
    if (is_signed)
        return ir_cmp(ir, COND_NE, IR_I64, product, ir_sext(ir, product, bits));
    return ir_cmp_imm(ir, COND_GTU, product, ir_type_mask(k->type));
}

/* The operand, one step short of the result. */
static IrRef nearly_shifted(const Known *k)
{
    return compute(k, shift_code(k), k->a, ir_op_imm(k->ir, IR_SUB, k->b, 1));
}

/* If the carries are those of ir_carries, the terms of a 32-bit sum exceed it just when it carries. */
static IrRef last_carry(const Known *k)
{
    Ir *ir = k->ir;
    const IrOp *carries = &ir->ops[k->b], *either = &ir->ops[carries->args[0]], *lost = &ir->ops[carries->args[1]];
    const IrOp *differ = &ir->ops[lost->args[0]];

    if (k->type != IR_I32 || carries->code != IR_XOR || either->code != IR_OR || lost->code != IR_AND ||
        differ->code != IR_XOR || either->args[0] != differ->args[0] || either->args[1] != differ->args[1] ||
        (k->a != lost->args[1] && k->a != either->args[0]))
        return compare_imm(k, COND_LT, k->b, 0);

    IrRef terms = ir_op(ir, IR_ADD, ir_zext32(ir, either->args[0]), ir_zext32(ir, either->args[1]));
    return ir_cmp(ir, COND_LTU, IR_I64, ir_zext32(ir, lost->args[1]), terms);
}

static IrRef build_carry(const Known *k)
{
    Ir *ir = k->ir;

    switch (k->operation) {
    case FLAGS_SUB: return ir_cmp(ir, COND_LTU, k->type, k->a, k->b);
    case FLAGS_ADD:
    case FLAGS_SUM: return ir_cmp(ir, COND_LTU, k->type, result_of(k), k->b);
    case FLAGS_DIFFERENCE: return ir_cmp(ir, COND_LTU, k->type, compute(k, IR_ADD, k->a, k->b), k->b);
    case FLAGS_DECREMENT:
    case FLAGS_INCREMENT: return k->b;
    case FLAGS_CARRIES: return last_carry(k);
    case FLAGS_AND: return ir_const(ir, 0);
    case FLAGS_SCAN: return compare_imm(k, COND_EQ, k->b, 0);
    case FLAGS_SHL: return compare_imm(k, COND_LT, nearly_shifted(k), 0);
    case FLAGS_SHR:
    case FLAGS_SAR: return test_bit(ir, nearly_shifted(k), 0);
    default: return product_overflow(k);
    }
}

static IrRef build_overflow(const Known *k)
{
    Ir *ir = k->ir;
    uint64_t greatest = ir_type_mask(k->type) / 2;

    switch (k->operation) {
    case FLAGS_SUB:
    case FLAGS_ADD: return signed_overflow(k, k->operation == FLAGS_SUB, k->a, k->b, result_of(k));
    case FLAGS_DIFFERENCE: return signed_overflow(k, true, compute(k, IR_ADD, k->a, k->b), k->b, k->a);
    case FLAGS_SUM: return signed_overflow(k, false, compute(k, IR_SUB, k->a, k->b), k->b, k->a);
    case FLAGS_DECREMENT: return compare_imm(k, COND_EQ, k->a, greatest);
    case FLAGS_INCREMENT: return compare_imm(k, COND_EQ, k->a, ~greatest);
    case FLAGS_CARRIES: return compare_imm(k, COND_LT, ir_op(ir, IR_XOR, k->b, ir_op_imm(ir, IR_SHL, k->b, 1)), 0);
    case FLAGS_SHL: return compare_imm(k, COND_LT, ir_op(ir, IR_XOR, nearly_shifted(k), result_of(k)), 0);
    case FLAGS_SHR: return compare_imm(k, COND_LT, k->a, 0);
    case FLAGS_MUL_UNSIGNED:
    case FLAGS_MUL_SIGNED: return product_overflow(k);
    default: return ir_const(ir, 0);
    }
}

static IrRef build_order_flag(Ir *ir, IrRef order, unsigned flag)
{
    switch (flag) {
    case FLAG_C: return test_bits(ir, COND_NE, order, FLOAT_LESS & FLOAT_UNORDERED);
    case FLAG_Z: return ir_cmp_imm(ir, COND_GTU, ir_op_imm(ir, IR_SUB, order, FLOAT_LESS), FLOAT_GREATER - FLOAT_LESS);
    case FLAG_P: return ir_cmp_imm(ir, COND_EQ, order, FLOAT_UNORDERED);
    default: return ir_const(ir, 0);
    }
}

static IrRef build_flag(const Known *k, unsigned flag)
{
    Ir *ir = k->ir;

    if (k->operation == FLAGS_BITS)
        return test_bits(ir, COND_NE, k->a, flags_nzvc(flag) << (k->type == IR_I64 ? 4 : 0));
    if (k->operation == FLAGS_WORD)
        return test_bits(ir, COND_NE, k->a, flag);
    if (k->operation == FLAGS_ORDER)
        return build_order_flag(ir, k->a, flag);
    switch (flag) {
    case FLAG_N: return compare_imm(k, COND_LT, result_of(k), 0);
    case FLAG_Z: return compare_imm(k, COND_EQ, result_of(k), 0);
    case FLAG_C: return build_carry(k);
    case FLAG_V: return build_overflow(k);
    default:
        return test_bits(ir, COND_EQ, ir_unary(ir, IR_POPCOUNT, IR_I32, ir_op_imm(ir, IR_AND, result_of(k), 0xff)), 1);
    }
}

/* The conditions that one comparison decides, although they take several flags. Returns IR_NONE for the others. */
static IrRef build_comparison(const Known *k, Cond cond)
{
    Ir *ir = k->ir;
    bool is_signed = cond >= COND_LT;
    uint64_t mask = ir_type_mask(k->type), addend = ir->ops[k->b].imm;

    switch (k->operation) {
    case FLAGS_ORDER: return is_signed ? IR_NONE : ir_cmp_imm(ir, COND_NE, k->a, FLOAT_GREATER);
    case FLAGS_WORD: return is_signed ? IR_NONE : test_bits(ir, COND_NE, k->a, FLAG_C | FLAG_Z);
    case FLAGS_DIFFERENCE: return ir_cmp(ir, cond, k->type, compute(k, IR_ADD, k->a, k->b), k->b);
    case FLAGS_AND: return compare_imm(k, cond, result_of(k), 0);
    case FLAGS_DECREMENT: addend = UINT64_MAX; break;
    case FLAGS_INCREMENT: addend = 1; break;
    case FLAGS_SUM:
        if (ir_is_const(ir, k->b) && (addend & mask) != mask / 2 + 1)
            break;
        return IR_NONE;
    default: return IR_NONE;
    }
    return is_signed ? compare_imm(k, cond, compute(k, IR_SUB, k->a, ir_const(ir, addend)), -addend) : IR_NONE;
}

static IrRef build_amended_flag(const Known *k, unsigned flag)
{
    Ir *ir = k->ir;
    uint64_t kind = ir->bits[k->kind].ones;

    if (flag == FLAG_Z || flag == FLAG_N)
        return ir_emit(
            ir,
            (IrOp){.code = IR_FLAG, .args = {k->kind, k->a, k->b}, .aux = flag == FLAG_Z ? COND_EQ : COND_NEGATIVE});
    if (!k->amendment)
        return ir_const(ir, (kind & (flag == FLAG_C ? FLAGS_SETTLED_C : FLAGS_SETTLED_V)) != 0);

    IrRef carry = test_bit(ir, k->amendment, (kind >> FLAGS_CARRY_PLACE) % 64);
    if (flag == FLAG_C)
        return carry;
    return ir_op(ir, IR_XOR, carry, test_bit(ir, k->amendment, (kind >> FLAGS_DIFFERENCE_PLACE) % 64));
}

/* `cond` is not a negation. */
static IrRef build_condition(const Known *k, Cond cond)
{
    IrRef (*build)(const Known *, unsigned) = k->is_amended ? build_amended_flag : build_flag;

    if (sole_flag(cond))
        return build(k, sole_flag(cond));

    IrRef holds = k->is_amended ? IR_NONE : build_comparison(k, cond);
    if (holds)
        return holds;
    holds = build(k, cond == COND_LEU ? FLAG_C : FLAG_N);
    if (cond != COND_LEU)
        holds = ir_op(k->ir, IR_XOR, holds, build(k, FLAG_V));
    return cond == COND_LT ? holds : ir_op(k->ir, IR_OR, holds, build(k, FLAG_Z));
}

IrRef fold_flag(Ir *ir, const IrOp *op)
{
    const IrOp *source = &ir->ops[op->args[0]];
    Known k = {ir, .a = op->args[1], .b = op->args[2], .kind = op->args[0]};

    if (source->code == IR_SETTLE) {
        k.kind = source->args[0];
        k.amendment = source->args[1];
    }

    IrBits kind = ir->bits[k.kind];
    k.is_amended = kind.ones & FLAGS_AMENDED && heeds_amendment(op->aux);
    if (!ir_is_exact((IrBits){kind.zeros | (k.is_amended ? FLAGS_PLAIN : 0), kind.ones}))
        return IR_NONE;
    k.operation = kind.ones & FLAGS_OPERATION;
    k.type = ir_integer_type(64 - (kind.ones & FLAGS_NARROWING));
    k.type = ir_type_size(op->type) < ir_type_size(k.type) ? op->type : k.type;
    k.arithmetic = k.type == IR_I64 ? IR_I64 : IR_I32;
    if (k.operation == FLAGS_SUB && op->aux < COND_NEGATIVE && !k.is_amended)
        return ir_cmp(ir, op->aux, k.type, k.a, k.b);
    return ir_op_imm(ir, IR_XOR, build_condition(&k, op->aux & ~1U), op->aux & 1);
}
