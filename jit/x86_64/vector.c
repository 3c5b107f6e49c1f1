/* Vector operations. */
#include "cpu/ir/wide.h"
#include "jit/x86_64/emitter.h"

void emit_vector_constant(Emitter *e, const IrOp *op)
{
    IrWide value = ir_vector_constant(e->ir->ops, op);
    int result = alloc_result(&e->a, IR_NONE);

    if (!(value.u64[0] | value.u64[1] | value.u64[2] | value.u64[3])) {
        ASM(&e->as, VPXOR, whole(result), whole(result), whole(result));
        return;
    }
    ASM(&e->as, VMOVDQU, sized(result, ir_type_size(op->type)), in_cache(NULL, ir_type_size(op->type)));
    add_literal(e, &value);
}

/* An IR_V128 in a register always has a clear upper half. */
void emit_low_half(Emitter *e, const IrOp *op)
{
    Place source = alloc_use_any(&e->a, op->args[0]);
    int result = alloc_result(&e->a, op->args[0]);

    if (source.kind != IN_REGISTER || source.index != result || source.type != IR_V128)
        ASM(&e->as, VMOVDQU, whole(result), operand_at(e, source, 16));
}

static uint64_t evaluate_in_frame(Cpu *cpu, uint64_t aux, uint64_t imm, uint64_t type)
{
    IrWide *values = frame_of(cpu)->operands;

    values[3] = (IrWide){0};
    vector_evaluate(&cpu->float_env, type, (uint32_t)aux, imm, &values[3], &values[0], &values[1], &values[2]);
    return values[3].u64[0];
}

/* For an operation that the host has no instruction for. */
static void emit_in_c(Emitter *e, const IrOp *op)
{
    static const IrHelper helper = {"evaluate_in_frame", evaluate_in_frame};
    HostCall call = {
        &helper, {constant_place(op->aux), constant_place(op->imm), constant_place(op->type)}, .may_stop = false};

    for (int i = 0; i < 3 && op->args[i]; i++) {
        Place operand = alloc_peek(&e->a, op->args[i]);

        host_copy(e, (Place){IN_SPILL, operand.type, OPERAND_SPILL + i, 0}, operand);
    }
    call.occupied = alloc_occupied(&e->a);
    emit_host_call(e, &call, (JitSite){0});

    Place result = register_place(alloc_result(&e->a, IR_NONE), op->type);
    host_copy(e, result, (Place){IN_SPILL, result.type, OPERAND_SPILL + 3, 0});
}

void emit_vector(Emitter *e, const IrOp *op)
{
    emit_in_c(e, op);
}
