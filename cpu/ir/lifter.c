#include "cpu/ir/lifter.h"

#include <assert.h>
#include <string.h>

/* Far more than the longest instruction needs. */
enum { BLOCK_MAX_OPS = 1024 };

static bool read_piece(Lifter *lifter, uint64_t address)
{
    Memory *memory = lifter->cpu->memory;
    uint64_t piece = address & -(uint64_t)LIFTER_PIECE_SIZE;

    if (lifter->piece == piece)
        return true;
    lifter->piece_code = memory_code(memory, piece);
    bool readable =
        lifter->piece_code != MEMORY_CODE_NONE && memory_read(memory, piece, lifter->piece_bytes, LIFTER_PIECE_SIZE);
    lifter->piece = readable ? piece : UINT64_MAX;
    return readable;
}

bool lift_peek(Lifter *lifter, uint64_t address, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (!read_piece(lifter, address + i))
            return false;
        ((uint8_t *)bytes)[i] = lifter->piece_bytes[(address + i) % LIFTER_PIECE_SIZE];
    }
    return true;
}

/* Makes the instruction check, each time it runs, that its bytes are still those that were lifted. */
static void guard_bytes(Lifter *lifter, const uint8_t *bytes, size_t size)
{
    Ir *ir = lifter->ir;

    for (size_t done = 0; done < size;) {
        unsigned access = size - done >= 4 ? IR_32 : IR_8;
        IrRef address = ir_const(ir, lifter->pc + done);
        IrRef found = ir_load(ir, IR_I64, access, address);
        uint64_t lifted = 0;

        for (unsigned i = 0; i < ir_access_size(access); i++)
            lifted |= (uint64_t)bytes[done++] << 8 * i;
        ir_trap_if(ir, ir_cmp(ir, COND_NE, IR_I32, found, ir_const(ir, lifted)), TRAP_STALE_CODE, address);
    }
}

bool lift_fetch(Lifter *lifter, void *bytes, size_t size)
{
    Ir *ir = lifter->ir;

    ir_emit(ir, (IrOp){.code = IR_INSN, .args = {lifter->pending}, .aux = lifter->mode, .imm = lifter->pc});
    lifter->instructions++;
    lifter->end = lifter->pc + size;
    if (lift_peek(lifter, lifter->pc, bytes, size)) {
        if (lifter->piece_code == MEMORY_CODE_VOLATILE)
            guard_bytes(lifter, bytes, size);
        return true;
    }

    IrRef address = ir_const(ir, lifter->pc);
    /* Past the end of a file, the load raises the bus error for as long as the file stays that short. */
    if (lifter->piece_code != MEMORY_CODE_NONE)
        ir_load(ir, IR_I64, IR_8, address);
    lift_trap(lifter, lifter->piece_code == MEMORY_CODE_NONE ? TRAP_FETCH : TRAP_STALE_CODE, address);
    return false;
}

void lift_end(Lifter *lifter, IrRef mode)
{
    ir_emit(lifter->ir, (IrOp){.code = IR_JUMP, .args = {ir_const(lifter->ir, lifter->pc), lifter->pending, mode}});
    lifter->ended = true;
}

void lift_transfer(Lifter *lifter, IrRef mode)
{
    uint64_t return_address = lifter->transfer == IR_CALL ? lifter->return_address : 0;

    ir_emit(lifter->ir,
            (IrOp){.code = lifter->transfer, .args = {lifter->pending, IR_NONE, mode}, .imm = return_address});
    lifter->ended = true;
}

void lift_trap(Lifter *lifter, uint32_t kind, IrRef value)
{
    ir_trap_if(lifter->ir, ir_const(lifter->ir, 1), kind, value);
    lift_end(lifter, ir_const(lifter->ir, lifter->mode));
}

static bool is_long_enough(const Lifter *lifter, bool single)
{
    if (single)
        return lifter->instructions > 0;
    /* A call keeps its delay slot, and so its hint. */
    return !lifter->pending && (lifter->instructions >= BLOCK_MAX_INSTRUCTIONS || lifter->ir->count >= BLOCK_MAX_OPS);
}

LiftedBlock lift_block(Ir *ir, const Cpu *cpu, Location at, bool single)
{
    Lifter lifter = {.ir = ir,
                     .cpu = cpu,
                     .pc = at.pc,
                     .mode = at.mode & MODE_GUEST,
                     .transfer = IR_JUMP,
                     .end = at.pc + 1,
                     .piece = UINT64_MAX};

    ir_reset(ir, cpu->guest->bank_slots);
    if (at.mode & MODE_PENDING)
        lifter.pending = ir_const(ir, at.pending);
    while (!lifter.ended) {
        if (is_long_enough(&lifter, single) || lifter.pc < at.pc)
            lift_end(&lifter, ir_const(ir, lifter.mode));
        else
            cpu->guest->lift(&lifter);
    }
    assert(!ir->full);
    ir_remove_unused(ir);
    return (LiftedBlock){lifter.instructions, at.pc, lifter.end};
}
