/* The rules that lifters and the optimiser must keep. */
#include <assert.h>
#include <stdio.h>

#include "cpu/ir/ir.h"

static bool operand_fits(const IrOp *op, int index, IrType have)
{
    IrType own = ir_is_float(op->type) ? op->type : IR_I64;

    switch (op->code) {
    case IR_BITCAST: return have == (ir_is_float(op->type) ? IR_I64 : op->type == IR_I32 ? IR_F32 : IR_F64);
    case IR_FCONVERT: return ir_is_float(have) && have != own;
    case IR_TO_INT: return ir_is_float(have);
    case IR_LOW_HALF: return have == IR_V128 || have == IR_V256;
    case IR_VECTOR:
    case IR_VECTOR_FLOAT: return true;
    case IR_VCONST:
    case IR_FROM_INT:
    case IR_READ:
    case IR_LOAD: return have == IR_I64;
    case IR_WRITE:
    case IR_STORE: return have == (index == 1 ? own : IR_I64);
    case IR_LOAD_MASKED:
    case IR_STORE_MASKED: return index ? ir_is_wide(have) || index == 2 : have == IR_I64;
    case IR_SELECT: return have == (index ? own : IR_I64);
    default: return have == own;
    }
}

static const char *check_operands(const Ir *ir, unsigned ref, unsigned first)
{
    const IrOp *op = &ir->ops[ref];

    for (int i = 0; i < 3; i++) {
        IrRef arg = op->args[i];

        if (!arg)
            continue;
        if (arg < first || arg >= ref || !(ir_properties[ir->ops[arg].code] & IR_VALUE))
            return "an operand is not an earlier value of the same run";
        if (!operand_fits(op, i, ir_result_type(&ir->ops[arg])))
            return "an operand has the wrong type";
    }
    return NULL;
}

static const char *check_details(const Ir *ir, const IrOp *op)
{
    switch (op->code) {
    case IR_GET:
    case IR_PUT:
        if (op->aux & IR_BANKED ? op->aux - IR_BANKED >= ir->bank_slots || op->type != IR_I64
                                : op->aux < sizeof(Cpu) || op->type != ir_result_type(op))
            return "there is no such slot";
        return NULL;
    case IR_CMP: return op->aux >= COND_NEGATIVE ? "that condition is only for flags" : NULL;
    case IR_BRANCH:
        if (!ir_is_const(ir, op->args[1]) || (op->args[2] && !ir_is_const(ir, op->args[2])))
            return "a branch's target is not constant";
        return NULL;
    default: return NULL;
    }
}

/* `each` is where the open loop starts, if there is one. */
static const char *check_loop(const Ir *ir, unsigned ref, unsigned *each)
{
    const IrOp *op = &ir->ops[ref];

    if (op->code == IR_NEXT) {
        if (!*each)
            return "no loop is open";
        for (const IrOp *later = op + 1; later < &ir->ops[ir->count] && later->code != IR_LABEL; later++)
            for (int i = 0; i < 3; i++)
                if (later->args[i] >= *each && later->args[i] < ref && !ir_is_const(ir, later->args[i]))
                    return "a value outlives its loop";
        *each = 0;
    } else if (*each && (op->code == IR_GET || (ir_properties[op->code] & IR_EFFECT && op->code != IR_WRITE &&
                                                op->code != IR_PREFETCH && op->code != IR_VECTOR_FLOAT))) {
        return "a loop may not hold this operation";
    } else if (op->code == IR_EACH) {
        *each = ref;
    }
    return NULL;
}

const char *ir_verify(const Ir *ir, IrRef *culprit)
{
    unsigned first = 1, each = 0;
    bool in_instruction = false, has_written = false, resumes = false, ended = false;

    for (unsigned ref = 1; ref < ir->count; ref++) {
        const IrOp *op = &ir->ops[ref];
        unsigned properties = ir_properties[op->code];
        const char *broken = check_operands(ir, ref, first);

        *culprit = (IrRef)ref;
        if (broken || (broken = check_details(ir, op)) || (broken = check_loop(ir, ref, &each)))
            return broken;
        if (op->code == IR_LABEL) {
            first = ref;
            ended = in_instruction = false;
        } else if (op->code == IR_INSN) {
            in_instruction = true;
            has_written = resumes = false;
        }
        if (ended && op->code != IR_NOP)
            return "an operation follows the end";
        resumes |= ir_is_masked(op->code) && op->aux & IR_RESUMES;
        has_written &= !resumes;
        if (properties & IR_MAY_STOP && op->code != IR_LEAVE && op->code != IR_LEAVE_IF &&
            (has_written || !in_instruction))
            return "an instruction may stop after it has written a register";
        has_written |= op->type == IR_F80 || op->code == IR_PUT || ir_moves_bank(op) || op->code == IR_SET_FENV;
        ended |= (properties & IR_LAST) != 0;
    }
    return ended ? NULL : "the last operation does not end the block";
}

void ir_assert_valid(const Ir *ir)
{
    char operation[GUEST_TEXT_SIZE], message[2 * GUEST_TEXT_SIZE];
    IrRef culprit = IR_NONE;
    const char *broken = ir_verify(ir, &culprit);

    if (!broken)
        return;
    ir_print(ir, culprit, operation);
    while (culprit && ir->ops[culprit].code != IR_INSN)
        culprit--;
    snprintf(message, sizeof message, "%s: %s, at %#llx", broken, operation, (unsigned long long)ir->ops[culprit].imm);
    __assert_fail(message, __FILE__, __LINE__, __func__);
}
