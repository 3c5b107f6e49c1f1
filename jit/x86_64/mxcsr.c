/* Generated code starts with the guest's MXCSR in the host's. Code that calls out must give the host its own back, and
 * that takes longer than the call. So it stays the host's until some float operation needs the guest's again. */
#include "cpu/ir/instrument.h"
#include "jit/x86_64/emitter.h"

void emit_mxcsr_routines(Emitter *e)
{
    e->routines.load_mxcsr = e->as.next;
    ASM(&e->as, VSTMXCSR, FRAME(host_mxcsr));
    emit_load_float_env(e);
    ASM(&e->as, MOV, FRAME(holds_mxcsr), imm(1));
    ASM_BARE(&e->as, RET);

    e->routines.store_mxcsr = e->as.next;
    emit_store_float_env(e);
    ASM(&e->as, VLDMXCSR, FRAME(host_mxcsr));
    ASM(&e->as, MOV, FRAME(holds_mxcsr), imm(0));
    ASM_BARE(&e->as, RET);
}

static bool needs_guests(const IrOp *op)
{
    return (op->code >= IR_FADD && op->code <= IR_SET_FENV) || op->code == IR_VECTOR_FLOAT || op->code == IR_HELPER;
}

/* Whether the run so far has left the MXCSR as the operation wants it. */
static bool is_ready(const IrOp *op)
{
    const IrOp *last = op - 1;

    while (last->code != IR_LABEL && !needs_guests(last) && !ir_calls_out(last))
        last--;
    return last->code != IR_LABEL && needs_guests(last) == needs_guests(op);
}

void emit_hold_mxcsr(Emitter *e, const IrOp *op)
{
    if (!instrument_calls_out(e->cpu->instrument) || (!needs_guests(op) && !ir_calls_out(op)) || is_ready(op))
        return;
    ASM(&e->as, CMP, FRAME(holds_mxcsr), imm(0));
    add_stub(e, STUB_ROUTINE, assemble_jump(&e->as, needs_guests(op) ? CC_E : CC_NE, NULL), (JitSite){0})->routine =
        needs_guests(op) ? e->routines.load_mxcsr : e->routines.store_mxcsr;
}
