#include "cpu/ir/lifter.h"

#include <assert.h>
#include <string.h>

#include "cpu/ir/instrument.h"

/* Far more than the longest instruction needs. */
enum { BLOCK_MAX_OPS = 1024, WATCHED_BLOCK_MAX_OPS = 256 };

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

size_t lift_peek_pieces(Lifter *lifter, uint64_t address, void *bytes, size_t size)
{
    size_t done = 0;

    size = instrument_allows(lifter->cpu->instrument, address, size);
    while (done < size && read_piece(lifter, address + done)) {
        size_t offset = (address + done) % LIFTER_PIECE_SIZE;
        size_t count = size - done < LIFTER_PIECE_SIZE - offset ? size - done : LIFTER_PIECE_SIZE - offset;

        memcpy((uint8_t *)bytes + done, lifter->piece_bytes + offset, count);
        lifter->saw_volatile |= lifter->piece_code == MEMORY_CODE_VOLATILE &&
                                (address < lifter->guarded.start || address + size > lifter->guarded.end);
        done += count;
    }
    return done;
}

/* Makes the instruction check, each time it runs, that its bytes are still those that were lifted. */
static void guard_bytes(Lifter *lifter, const uint8_t *bytes, size_t size)
{
    Ir *ir = lifter->ir;

    for (size_t done = 0; done < size;) {
        unsigned access = size - done >= 4 ? IR_32 : size - done >= 2 ? IR_16 : IR_8;
        IrRef address = ir_const(ir, lifter->pc + done);
        IrRef found = ir_load(ir, IR_I64, access, address);
        uint64_t lifted = 0;

        for (unsigned i = 0; i < ir_access_size(access); i++)
            lifted |= (uint64_t)bytes[done++] << 8 * i;
        ir_trap_if(ir, ir_cmp(ir, COND_NE, IR_I32, found, ir_const(ir, lifted)), TRAP_STALE_CODE, address);
    }
}

static bool may_call_out(const Lifter *lifter)
{
    const Instrument *instrument = lifter->cpu->instrument;

    return instrument_calls_out(instrument) &&
           (instrument->watched || instrument->wants(instrument, lifter->pc, &(CodeHook){0}));
}

void lift_begin(Lifter *lifter, const void *bytes, size_t size)
{
    ir_emit(lifter->ir, (IrOp){.code = IR_INSN, .args = {lifter->pending}, .aux = lifter->mode, .imm = lifter->pc});
    lifter->end = lifter->pc + size < lifter->pc ? UINT64_MAX : lifter->pc + size;
    if (lifter->saw_volatile)
        guard_bytes(lifter, bytes, size);
    if (may_call_out(lifter))
        lifter->ir->last_look = (IrRef)lifter->ir->count; /* so that no write before this is dropped */
    if (lifter->instructions <= BLOCK_MAX_INSTRUCTIONS)
        lifter->begun[lifter->instructions] = (struct Begun){(IrRef)lifter->ir->count, (uint16_t)size};
    lifter->instructions++;
}

void lift_unreadable(Lifter *lifter, const void *bytes, size_t size)
{
    lift_begin(lifter, bytes, size);

    IrRef address = ir_const(lifter->ir, lifter->pc + size);
    bool is_executable = instrument_allows(lifter->cpu->instrument, lifter->pc + size, 1) &&
                         memory_code(lifter->cpu->memory, lifter->pc + size) != MEMORY_CODE_NONE;

    lifter->end += lifter->end < UINT64_MAX;
    if (lifter->instructions <= BLOCK_MAX_INSTRUCTIONS + 1)
        lifter->begun[lifter->instructions - 1].size = 0;
    /* Past the end of a file, the load raises the bus error for as long as the file stays that short. */
    if (is_executable)
        ir_load(lifter->ir, IR_I64, IR_8, address);
    lift_trap(lifter, is_executable ? TRAP_STALE_CODE : TRAP_FETCH, address);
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

void lift_prefetch_at(Lifter *lifter, IrRef address)
{
    const unsigned access = lifter->cpu->guest->address_bits == 32 ? IR_ADDRESS_32 : 0;

    if (!lifter->cpu->checked)
        ir_emit(lifter->ir, (IrOp){.code = IR_FORETELL, .args = {address}, .aux = access});
}

void lift_trap(Lifter *lifter, uint32_t kind, IrRef value)
{
    ir_trap_if(lifter->ir, ir_const(lifter->ir, 1), kind, value);
    lift_end(lifter, ir_const(lifter->ir, lifter->mode));
}

static bool is_long_enough(const Lifter *lifter, unsigned most)
{
    unsigned max_ops = instrument_calls_out(lifter->cpu->instrument) ? WATCHED_BLOCK_MAX_OPS : BLOCK_MAX_OPS;

    if (most && lifter->instructions >= most)
        return true;
    /* Within a block, a put of the value that a slot already has leaves no operation to be wanted. */
    if (lifter->cpu->instrument && lifter->cpu->instrument->wants_op)
        return lifter->instructions > 0;
    /* A call keeps its delay slot, and so its hint. */
    return !lifter->pending && (lifter->instructions >= BLOCK_MAX_INSTRUCTIONS || lifter->ir->count >= max_ops);
}

/* The run loop sees a stop before it gets here, but generated code runs straight into it. */
static void lift_stop(Lifter *lifter)
{
    if (lifter->instructions) {
        lift_end(lifter, ir_const(lifter->ir, lifter->mode));
        return;
    }
    lift_begin(lifter, NULL, 0);
    lifter->end += lifter->end < UINT64_MAX;
    lift_trap(lifter, TRAP_STOP, ir_const(lifter->ir, 0));
}

LiftedBlock lift_block(Ir *ir, const Cpu *cpu, Location at, unsigned most)
{
    Lifter lifter = {.ir = ir,
                     .cpu = cpu,
                     .pc = at.pc,
                     .mode = at.mode & MODE_GUEST,
                     .transfer = IR_JUMP,
                     .may_fuse = !most && !instrument_calls_out(cpu->instrument),
                     .start = at.pc,
                     .end = at.pc + 1,
                     .piece = UINT64_MAX};

    ir_reset(ir, cpu->guest->bank_slots);
    if (at.mode & MODE_PENDING)
        lifter.pending = ir_const(ir, at.pending);
    while (!lifter.ended) {
        if (is_long_enough(&lifter, most) || lifter.pc < at.pc)
            lift_end(&lifter, ir_const(ir, lifter.mode));
        else if (instrument_stops_at(cpu->instrument, lifter.pc))
            lift_stop(&lifter);
        else
            cpu->guest->lift(&lifter);
    }
    if (instrument_calls_out(cpu->instrument))
        instrument_block(&lifter, most == 1);
    assert(!ir->full);
    return (LiftedBlock){lifter.instructions, {lifter.start, lifter.end}, lifter.context};
}
