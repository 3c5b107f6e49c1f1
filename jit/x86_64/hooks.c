/* Calls out to an Instrument.
 *
 * Generated code starts with the guest's MXCSR in the host's. Code that calls out must give the host its own back, and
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
    return (op->code >= IR_FADD && op->code <= IR_SET_FENV) || op->code == IR_VECTOR_FLOAT || op->code == IR_HELPER ||
           (op->code == IR_NOTIFY && !ir_calls_out(op));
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

/* Whether an earlier hook of the run has readied the frame and the host for C, and nothing has undone that. */
static bool follows_hook(const IrOp *op)
{
    do
        op--;
    while (op->code != IR_LABEL && !ir_moves_bank(op) && op->type != IR_V256 && !ir_calls_out(op));
    return ir_calls_out(op);
}

static void emit_before_hook(Emitter *e)
{
    ASM(&e->as, MOV, FRAME_WORD(registers, BUDGET, 8), whole(BUDGET));
    ASM_BARE(&e->as, VZEROUPPER);
    if (e->cpu->guest->bank_slots) {
        ASM(&e->as, MOV, whole(RAX), whole(BANK));
        ASM(&e->as, SUB, whole(RAX), whole(STATE));
        ASM(&e->as, MOV, CPU_FIELD(bank, 8), whole(RAX));
    }
}

/* What Routines.call_c and Instrument.on_code would do, in less than half the time. */
void emit_hook(Emitter *e, const IrOp *op)
{
    const Instrument *instrument = e->cpu->instrument;
    const uint64_t pc = e->ir->ops[op->args[1]].imm;
    Assembler *as = &e->as;
    CodeHook hook;
    int reg;

    instrument->wants(instrument, pc, &hook);
    emit_store_x87(e);
    alloc_write_back(&e->a, ALL_SLOTS);
    FOR_EACH_BIT (reg, e->a.allocatable & ~(1ULL << R12 | 1ULL << R13))
        alloc_clobber(&e->a, reg);

    JitSite site = before_instruction(e, SITE_RETRY, IR_NONE);
    RegisterSet occupied = alloc_occupied(&e->a);
    if (e->instruction->args[0] && !ir_is_const(e->ir, e->instruction->args[0]))
        emit_keep(as, alloc_peek(&e->a, e->instruction->args[0]).index, true); /* for the site */
    if (!follows_hook(op))
        emit_before_hook(e);
    add_site(e, site);
    ASM(as, LEA, whole(RAX), in_cache(as->next + 1, 8));
    ASM(as, MOV, FRAME(stop_address), whole(RAX));
    ASM(as, MOV, CPU_FIELD(is_located, 1), imm(0));
    emit_move(e, RDI, constant_place((uintptr_t)hook.subject), 8);
    emit_move(e, RSI, constant_place(pc), 8);
    emit_move(e, RDX, alloc_peek(&e->a, op->args[2]), 8);
    emit_move(e, RCX, constant_place((uintptr_t)hook.context), 8);
    emit_move(e, RAX, constant_place((uintptr_t)hook.function), 8);
    ASM(as, MOV, whole(RBX), whole(RSP));
    ASM(as, AND, whole(RSP), imm(-16));
    ASM(as, CALL, whole(RAX));
    ASM(as, MOV, whole(RSP), whole(RBX));
    ASM(as, CMP, CPU_FIELD(interrupt, 1), imm(0));
    add_stub(e, STUB_CALL, assemble_jump(as, CC_NE, NULL), site)->call =
        (HostCall){instrument->on_interrupt, .occupied = occupied, .may_stop = true};
}
