/* Rewrites of pure operations. A rule must never make work: it reaches through a value to that value's operands only
 * where ir_can_bypass allows, since two live values cost the JIT more than the operation saved. */
#include "cpu/ir/fold.h"

#include "cpu/ir/evaluate.h"

enum { MULTIPLY_LATENCY = 3 };

static bool is_boolean(const Ir *ir, IrRef ref)
{
    return (ir->bits[ref].zeros | 1) == UINT64_MAX;
}

static bool is_condition(const Ir *ir, IrRef ref)
{
    return ir->ops[ref].code == IR_CMP || ir->ops[ref].code == IR_FLAG;
}

static bool is_sign_extended(const Ir *ir, IrRef ref, unsigned bits)
{
    const IrOp *op = &ir->ops[ref];

    if (~ir->bits[ref].zeros >> (bits - 1) == 0)
        return true;
    if (op->type != IR_I64)
        return false;
    switch (op->code) {
    case IR_SEXT: return op->aux <= bits;
    case IR_LOAD: return op->aux & IR_SIGNED && 8 * ir_access_size(op->aux) <= bits;
    case IR_SAR: return is_sign_extended(ir, op->args[0], bits);
    default: return false;
    }
}

/* A left shift and an equal right shift are an extension. */
static IrRef fold_shift_pair(Ir *ir, const IrOp *op, uint64_t count)
{
    IrRef shifted = op->args[0];
    unsigned bits = 8 * ir_type_size(op->type);
    uint64_t left;

    if (op->code == IR_SAR && ir->ops[shifted].code == IR_SEXT && ir->ops[shifted].aux == 32 && count < 32) {
        shifted = ir->ops[shifted].args[0];
        bits = 32;
    }
    if (!is_op_imm(ir, shifted, IR_SHL, &left) || left != count || count >= bits || ir->ops[shifted].type != IR_I64)
        return IR_NONE;

    IrRef source = ir->ops[shifted].args[0];
    bits -= (unsigned)count;
    if (op->code == IR_SHR)
        return bits <= 32 ? ir_op_imm(ir, IR_AND, source, (1ULL << bits) - 1) : IR_NONE;
    return op->type == IR_I64 && (bits == 8 || bits == 16 || bits == 32) ? ir_sext(ir, source, bits) : IR_NONE;
}

static IrRef fold_comparison(Ir *ir, IrOp *op, uint64_t k)
{
    IrRef a = op->args[0];
    bool negated = op->aux & 1;
    Cond cond = op->aux & ~1U;
    uint64_t mask = ir_type_mask(op->type);

    if (cond == COND_EQ && ((ir->bits[a].zeros & k) | (ir->bits[a].ones & ~k)) & mask)
        return ir_const(ir, negated);
    if (k != 0)
        return IR_NONE;
    if (cond == COND_LTU)
        return ir_const(ir, negated);
    if (cond == COND_LEU)
        op->aux = COND_EQ + negated;
    if (op->aux == COND_NE && is_boolean(ir, a))
        return a;
    return op->aux == COND_EQ && is_condition(ir, a) ? ir_op_imm(ir, IR_XOR, a, 1) : IR_NONE;
}

static IrRef fold_mask(Ir *ir, IrRef value, uint64_t mask)
{
    const IrOp *op = &ir->ops[value];

    if ((ir->bits[value].zeros | mask) == UINT64_MAX)
        return value;
    if (mask == UINT32_MAX && op->code == IR_ADD && !ir->holders[value])
        return ir_binary(ir, IR_ADD, IR_I32, op->args[0], op->args[1]);
    return IR_NONE;
}

static IrRef fold_with_constant(Ir *ir, IrOp *op, uint64_t k)
{
    IrRef a = op->args[0];
    uint64_t mask = ir_type_mask(op->type);
    bool unchanged = k == 0;

    switch (op->code) {
    case IR_CMP: return fold_comparison(ir, op, k & mask);
    case IR_SUB: return ir_binary(ir, IR_ADD, op->type, a, ir_const(ir, -k));
    case IR_MUL:
        return k && !(k & (k - 1)) && k <= mask
                   ? ir_binary(ir, IR_SHL, op->type, a, ir_const(ir, (uint64_t)__builtin_ctzll(k)))
                   : IR_NONE;
    case IR_AND: return fold_mask(ir, a, k & mask);
    case IR_OR: unchanged = (k & ~ir->bits[a].ones) == 0; break;
    case IR_XOR:
        if (k == 1 && is_condition(ir, a)) {
            IrOp negation = ir->ops[a];

            negation.aux ^= 1;
            return ir_emit(ir, negation);
        }
        break;
    case IR_SHR:
    case IR_SAR:
        if (k)
            return fold_shift_pair(ir, op, k);
        break;
    case IR_ADD:
    case IR_SHL: break;
    default: return IR_NONE;
    }
    return !unchanged ? IR_NONE : op->type == IR_I32 ? ir_zext32(ir, a) : a;
}

static IrRef fold_equal_operands(Ir *ir, const IrOp *op)
{
    switch (op->code) {
    case IR_SUB:
    case IR_XOR: return ir_const(ir, 0);
    case IR_CMP: return ir_const(ir, ir_compare(op->aux, op->type, 0, 0));
    case IR_AND:
    case IR_OR: return op->type == IR_I64 ? op->args[0] : IR_NONE;
    default: return IR_NONE;
    }
}

static IrRef fold_bitcast(Ir *ir, const IrOp *op)
{
    const IrOp *source = &ir->ops[op->args[0]];

    if (source->code != IR_BITCAST || ir_type_size(source->type) != ir_type_size(op->type))
        return IR_NONE;
    return op->type == IR_I32 ? ir_zext32(ir, source->args[0]) : source->args[0];
}

static IrRef fold_select(Ir *ir, const IrOp *op)
{
    const IrOp *condition = &ir->ops[op->args[0]], *then = &ir->ops[op->args[1]], *otherwise = &ir->ops[op->args[2]];

    if (condition->code == IR_CONST || then == otherwise) {
        IrRef chosen = op->args[condition->code == IR_CONST && condition->imm ? 1 : 2];
        return op->type == IR_I32 ? ir_zext32(ir, chosen) : chosen;
    }
    if (then->code == IR_CONST && otherwise->code == IR_CONST && then->imm <= 1 && then->imm + otherwise->imm == 1)
        return ir_op_imm(ir, IR_XOR, op->args[0], otherwise->imm);
    return IR_NONE;
}

/* A value as a multiple of another, with the cycles that it takes to compute from that one. */
typedef struct {
    IrRef base;
    uint64_t factor;
    unsigned latency;
} Multiple;

static bool may_multiply(const Ir *ir, const IrOp *op)
{
    const bool scales = op->code == IR_SHL || op->code == IR_MUL;

    return (scales || op->code == IR_ADD || op->code == IR_SUB) && op->type == IR_I64 &&
           scales == ir_is_const(ir, op->args[1]);
}

static Multiple as_multiple(const Ir *ir, const IrOp *op, IrRef ref, unsigned depth)
{
    const Multiple itself = {ref, 1, 0};

    if (!depth || !may_multiply(ir, op))
        return itself;

    Multiple a = as_multiple(ir, &ir->ops[op->args[0]], op->args[0], depth - 1);
    uint64_t k = ir->ops[op->args[1]].imm;
    if (ir_is_const(ir, op->args[1]))
        return op->code == IR_MUL ? (Multiple){a.base, a.factor * k, a.latency + MULTIPLY_LATENCY}
                                  : (Multiple){a.base, a.factor << k % 64, a.latency + 1};

    Multiple b = as_multiple(ir, &ir->ops[op->args[1]], op->args[1], depth - 1);
    if (a.base != b.base)
        return itself;
    return (Multiple){a.base, op->code == IR_ADD ? a.factor + b.factor : a.factor - b.factor,
                      1 + (a.latency > b.latency ? a.latency : b.latency)};
}

/* Compilers for guests whose multiplier is slow spell a product as a long chain of shifts and sums. */
static IrRef fold_product(Ir *ir, const IrOp *op)
{
    if (!may_multiply(ir, op))
        return IR_NONE;

    Multiple product = as_multiple(ir, op, IR_NONE, MULTIPLY_LATENCY + 1);

    return product.latency > MULTIPLY_LATENCY ? ir_op_imm(ir, IR_MUL, product.base, product.factor) : IR_NONE;
}

/* A constant goes second, and failing that a scaled index or a carry. */
static void order_operands(const Ir *ir, IrOp *op)
{
    static const uint8_t mirrored[] = {COND_EQ,  COND_NE, COND_GTU, COND_LEU, COND_GEU,
                                       COND_LTU, COND_GT, COND_LE,  COND_GE,  COND_LT};
    IrRef a = op->args[0];
    bool is_minor = ir_is_scaled(ir, a) || ir->ops[a].code == IR_CMP;
    bool belongs_second = ir_is_const(ir, a) || (op->code == IR_ADD && is_minor && !ir_is_const(ir, op->args[1]));

    if (!belongs_second || !(ir_properties[op->code] & IR_COMMUTES || op->code == IR_CMP))
        return;
    op->args[0] = op->args[1];
    op->args[1] = a;
    if (op->code == IR_CMP)
        op->aux = mirrored[op->aux];
}

static bool has_constant_operands(const Ir *ir, const IrOp *op)
{
    _Static_assert(IR_NOP == 0 && IR_CONST == 1, "a missing operand counts as constant");
    return (ir->ops[op->args[0]].code | ir->ops[op->args[1]].code | ir->ops[op->args[2]].code) <= IR_CONST;
}

IrRef fold(Ir *ir, IrOp *op)
{
    const IrOp *ops = ir->ops;
    IrRef *args = op->args;

    if (!ir_is_float(op->type) && has_constant_operands(ir, op)) {
        uint64_t a = ops[args[0]].imm, b = ops[args[1]].imm, c = ops[args[2]].imm;
        return ir_const(ir, op->code == IR_COMPUTE ? op->helper->function(NULL, a, b, c)
                                                   : ir_evaluate(op->code, op->type, op->aux, a, b, c));
    }
    switch (op->code) {
    case IR_COMPUTE:
    case IR_VCONST: return IR_NONE;
    case IR_VECTOR: return fold_vector(ir, op);
    case IR_LOW_HALF: return fold_low_half(ir, op);
    case IR_BITCAST: return fold_bitcast(ir, op);
    case IR_FLAG: return fold_flag(ir, op);
    case IR_SETTLE: return ir->bits[args[0]].zeros & FLAGS_AMENDED ? args[0] : IR_NONE;
    case IR_SELECT: return fold_select(ir, op);
    case IR_SEXT:
        if (op->type == IR_I64 && is_sign_extended(ir, args[0], op->aux))
            return args[0];
        args[0] = without_extension(ir, args[0]);
        return IR_NONE;
    default: break;
    }
    if (!args[1])
        return IR_NONE;
    if (op->type == IR_I32) {
        args[0] = without_extension(ir, args[0]);
        args[1] = without_extension(ir, args[1]);
    }
    order_operands(ir, op);

    const bool moves_bytes = op->code == IR_OR || op->code == IR_AND || op->code == IR_SHR;
    const IrRef idiom = moves_bytes ? fold_bytes(ir, op) : fold_product(ir, op);
    if (idiom)
        return idiom;
    if (ir_is_const(ir, args[1]))
        return fold_with_constant(ir, op, ops[args[1]].imm);
    if (op->code == IR_SUB && ir_is_const(ir, args[0]) && ops[args[0]].imm == 1 && is_condition(ir, args[1]))
        return ir_op_imm(ir, IR_XOR, args[1], 1);
    return args[0] == args[1] ? fold_equal_operands(ir, op) : IR_NONE;
}
