/* Indexed register files, and the loops that run over their lanes. */
#include "jit/x86_64/emitter.h"

enum { UNVISITED = R12, GATHERED = R13 };

static X86Operand take_place(Emitter *e, const IrOp *op)
{
    int64_t offset = (int64_t)op->imm - (int64_t)sizeof(Cpu);
    unsigned size = ir_type_size(op->type);

    if (!op->args[0] || ir_is_const(e->ir, op->args[0]))
        return mem(STATE, offset + (int64_t)e->ir->ops[op->args[0]].imm, size);
    return indexed(STATE, alloc_use(&e->a, op->args[0]), 1, offset, size);
}

static ZydisMnemonic move_for(IrType type)
{
    return ir_is_wide(type) ? ZYDIS_MNEMONIC_VMOVDQU : ZYDIS_MNEMONIC_MOV;
}

static void emit_read(Emitter *e, const IrOp *op)
{
    X86Operand place = take_place(e, op);
    int result = alloc_result(&e->a, IR_NONE);
    const uint8_t *start = e->as.next;

    ASM_AS(&e->as, move_for(op->type), sized(result, place.size), place);
    e->last_load = (LastLoad){(IrRef)e->a.ref, place, start, e->as.next};
}

static void emit_write(Emitter *e, const IrOp *op)
{
    X86Operand place = take_place(e, op);
    X86Operand value = ir_is_const(e->ir, op->args[1]) ? source_at(e, alloc_peek(&e->a, op->args[1]), place.size)
                                                       : sized(alloc_use(&e->a, op->args[1]), place.size);

    ASM_AS(&e->as, move_for(op->type), place, value);
}

static void emit_prefetch(Emitter *e, const IrOp *op)
{
    X86Operand place = take_place(e, op);

    place.size = 1;
    ASM(&e->as, PREFETCHT0, place);
}

static bool gathers(const IrOp *each)
{
    while (each->code != IR_NEXT)
        each++;
    return each->args[0];
}

/* The distance between the bits of a constant that has them evenly spaced from 0 to the top, or else 0. */
static unsigned even_step(const Ir *ir, IrRef bits)
{
    for (unsigned step = 1; step < 64 && ir_is_const(ir, bits); step *= 2)
        if (ir->ops[bits].imm == UINT64_MAX / ((1ULL << step) - 1))
            return step;
    return 0;
}

/* Evenly spaced bits are counted, and others searched for. */
static void emit_each(Emitter *e, const IrOp *op)
{
    alloc_clobber(&e->a, UNVISITED);
    alloc_clobber(&e->a, GATHERED);
    e->each_step = even_step(e->ir, op->args[0]);
    emit_move(e, UNVISITED, e->each_step ? constant_place(0) : alloc_peek(&e->a, op->args[0]), 8);
    alloc_enter_loop(&e->a, 1ULL << UNVISITED | 1ULL << GATHERED);
    if (gathers(op))
        ASM(&e->as, XOR, sized(GATHERED, 4), sized(GATHERED, 4));
    e->each = e->as.next;
    ASM_AS(&e->as, e->each_step ? ZYDIS_MNEMONIC_MOV : ZYDIS_MNEMONIC_TZCNT, whole(alloc_result(&e->a, IR_NONE)),
           whole(UNVISITED));
}

static void emit_next(Emitter *e, const IrOp *op)
{
    if (op->args[0])
        ASM(&e->as, OR, whole(GATHERED), source_at(e, alloc_peek(&e->a, op->args[0]), 8));
    if (e->each_step) {
        ASM(&e->as, ADD, sized(UNVISITED, 4), imm(e->each_step));
        ASM(&e->as, CMP, sized(UNVISITED, 4), imm(64));
    } else {
        ASM(&e->as, BLSR, whole(UNVISITED), whole(UNVISITED));
    }
    assemble_jump(&e->as, CC_NE, e->each);
    alloc_leave_loop(&e->a);
    if (e->program->info[e->a.ref].first_use)
        emit_move(e, alloc_result(&e->a, IR_NONE), op->args[0] ? register_place(GATHERED, IR_I64) : constant_place(0),
                  8);
}

void emit_lanes(Emitter *e, const IrOp *op)
{
    switch (op->code) {
    case IR_READ: emit_read(e, op); break;
    case IR_WRITE: emit_write(e, op); break;
    case IR_PREFETCH: emit_prefetch(e, op); break;
    case IR_EACH: emit_each(e, op); break;
    default: emit_next(e, op);
    }
}
