#include "cpu/check/probe.h"

#include "cpu/ir/evaluate.h"
#include "cpu/ir/wide.h"

/* Chance alone would hardly ever make two values equal, or a sum zero. */
enum { ZEROS, ONES, LEAST, GREATEST, EQUAL, OPPOSITE, FIRST_RANDOM, TRIES = FIRST_RANDOM + 3 };

static uint64_t pattern(unsigned try, unsigned seed, uint64_t other)
{
    const uint64_t signs = 0x8080808080808080;
    uint64_t random = (try * 0x10001ULL + seed) * 0x9e3779b97f4a7c15;

    switch (try) {
    case ZEROS: return 0;
    case ONES: return UINT64_MAX;
    case LEAST: return seed % 2 ? signs : ~signs;
    case GREATEST: return seed % 2 ? ~signs : signs;
    case EQUAL: return other;
    case OPPOSITE: return -other;
    default: return (random ^ random >> 32) * 0xd6e8feb86659fd93;
    }
}

static uint64_t vary(uint64_t value, uint64_t doubt, uint64_t tried)
{
    return (value & ~doubt) | (tried & doubt);
}

bool probe_knows(const IrOp *op)
{
    return op->code == IR_CONST || ir_properties[op->code] & IR_SHARED || op->code == IR_VECTOR_FLOAT ||
           (op->code >= IR_FADD && op->code <= IR_FCMP);
}

IrWide probe_evaluate(const Cpu *cpu, const IrOp *ops, const IrOp *op, const Operand operands[3])
{
    const IrWide *a = &operands[0].value, *b = &operands[1].value, *c = &operands[2].value;
    FloatEnv env = cpu->float_env;
    IrWide result = {0};

    switch (op->code) {
    case IR_CONST: result.u64[0] = op->imm; break;
    case IR_VCONST: return ir_vector_constant(ops, op);
    case IR_LOW_HALF: return (IrWide){.u64 = {a->u64[0], a->u64[1]}};
    case IR_VECTOR:
    case IR_VECTOR_FLOAT: vector_evaluate(&env, op->type, op->aux, op->imm, &result, a, b, c); break;
    case IR_COMPUTE: result.u64[0] = op->helper->function(NULL, a->u64[0], b->u64[0], c->u64[0]); break;
    case IR_FADD ... IR_FCMP:
        result.u64[0] =
            ir_evaluate_float(&env, op->code, op->type, op->code == IR_TO_INT ? ops[op->args[0]].type : op->aux,
                              a->u64[0], b->u64[0], c->u64[0]);
        break;
    default:
        if (ir_is_wide(op->type)) /* a selection */
            return a->u64[0] ? *b : *c;
        result.u64[0] = ir_evaluate(op->code, op->type, op->aux, a->u64[0], b->u64[0], c->u64[0]);
    }
    return result;
}

/* The two operands that a comparison compares. */
static unsigned partner_of(const IrOp *op, unsigned index)
{
    return op->code == IR_FLAG || op->code == IR_COMPUTE ? (const uint8_t[]){0, 2, 1}[index] : !index;
}

IrWide probe_operation(const Cpu *cpu, const IrOp *ops, const IrOp *op, const Operand operands[3])
{
    IrWide actual = probe_evaluate(cpu, ops, op, operands), doubt = {0};
    Operand tried[3] = {operands[0], operands[1], operands[2]};

    for (unsigned try = 0; try < TRIES; try++) {
        for (unsigned i = 0; i < 3; i++) {
            unsigned first = op->args[0] == op->args[i] ? 0 : op->args[1] == op->args[i] ? 1 : i;

            for (unsigned k = 0; k < 4; k++)
                if (operands[i].doubt.u64[k])
                    tried[i].value.u64[k] = first < i
                                                ? tried[first].value.u64[k]
                                                : vary(operands[i].value.u64[k], operands[i].doubt.u64[k],
                                                       pattern(try, i + 4 * k, tried[partner_of(op, i)].value.u64[k]));
        }

        IrWide result = probe_evaluate(cpu, ops, op, tried);
        for (unsigned k = 0; k < 4; k++)
            doubt.u64[k] |= result.u64[k] ^ actual.u64[k];
    }
    return doubt;
}

uint64_t probe_flags(Cpu *cpu, IrSlot recipe, unsigned index, const FlagRecipe *doubt)
{
    FlagRecipe *flags = (FlagRecipe *)((char *)cpu + recipe), kept = *flags;
    uint64_t actual = 0, result = 0, differences = 0;

    cpu->guest->read_register(cpu, index, &actual);
    for (unsigned try = 0; try < TRIES; try++) {
        flags->kind = vary(kept.kind, doubt->kind, pattern(try, 0, 0));
        flags->a = vary(kept.a, doubt->a, pattern(try, 1, flags->b));
        flags->b = vary(kept.b, doubt->b, pattern(try, 2, flags->a));
        flags->amendment = vary(kept.amendment, doubt->amendment, pattern(try, 3, 0));
        cpu->guest->read_register(cpu, index, &result);
        differences |= result ^ actual;
    }
    *flags = kept;
    return differences;
}
