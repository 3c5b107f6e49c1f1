/* Turns a run of guest instructions into a block of IR. The guest supplies the meaning of each. */
#pragma once

#include "cpu/ir/ir.h"

enum { LIFTER_PIECE_SIZE = 256, BLOCK_MAX_INSTRUCTIONS = 48 };

struct Lifter {
    Ir *ir;
    const Cpu *cpu; /* for its guest, features and memory: never for its registers */
    /* The next instruction. The guest moves these on, unless it ends the block. */
    uint64_t pc;
    IrRef pending; /* where control goes after it, if that is not simply onward */
    uint32_t mode;
    /* What kind of transfer `pending` is: IR_JUMP, IR_RETURN, or IR_CALL with its return address. */
    IrCode transfer;
    uint64_t return_address;

    bool ended;
    bool may_fuse; /* nothing looks at the state between instructions, so the guest may lift several as one */
    unsigned instructions;
    uint64_t start, end; /* of the code that the block depends on */
    CodeRange context;   /* other code that says what this means, if any */
    bool saw_volatile;   /* code that may change unseen, which each instruction must then compare as it runs */
    CodeRange guarded;   /* except for this, whose changes the guest sees to */

    /* For each instruction: its first operation, after those that compare its bytes, and its size. */
    struct Begun {
        IrRef body;
        uint16_t size;
    } begun[BLOCK_MAX_INSTRUCTIONS + 1];

    /* An aligned piece of the code, read at once. */
    uint64_t piece;
    MemoryCode piece_code;
    uint8_t piece_bytes[LIFTER_PIECE_SIZE];
};

typedef struct {
    unsigned instructions;
    CodeRange own, context; /* the bytes that were read */
} LiftedBlock;

/* Replaces the contents of `ir` with the block at `at` or, unless `most` is 0, with that many instructions at most.
 * Operations that nothing uses are left in. */
LiftedBlock lift_block(Ir *ir, const Cpu *cpu, Location at, unsigned most);

/* Reads code, and returns how many of the bytes are executable. */
size_t lift_peek_pieces(Lifter *lifter, uint64_t address, void *bytes, size_t size);

/* The same. Most code lies in the piece that was last read, and cannot change unseen. */
ALWAYS_INLINE size_t lift_peek_some(Lifter *lifter, uint64_t address, void *bytes, size_t size)
{
    const uint64_t offset = address % LIFTER_PIECE_SIZE;

    if (address - offset != lifter->piece || offset + size > LIFTER_PIECE_SIZE ||
        lifter->piece_code == MEMORY_CODE_VOLATILE || lifter->cpu->instrument)
        return lift_peek_pieces(lifter, address, bytes, size);
    memcpy(bytes, lifter->piece_bytes + offset, size);
    return size;
}

static inline bool lift_peek(Lifter *lifter, uint64_t address, void *bytes, size_t size)
{
    return lift_peek_some(lifter, address, bytes, size) == size;
}

/* Starts the instruction at `pc`, which was read as these bytes. Whatever else was read may only serve as a hint. */
void lift_begin(Lifter *lifter, const void *bytes, size_t size);
/* Ends the block with the fault of an instruction of which only these bytes, perhaps none, could be read. */
void lift_unreadable(Lifter *lifter, const void *bytes, size_t size);
/* Ends the block, before the instruction at `pc`, in a mode that may be known only at run time. */
void lift_end(Lifter *lifter, IrRef mode);
/* Ends the block with the transfer that was pending. */
void lift_transfer(Lifter *lifter, IrRef mode);
/* Passes on the guest's hint that it will soon read at an address. */
void lift_prefetch_at(Lifter *lifter, IrRef address);
/* Ends the block with a trap of the current instruction. */
void lift_trap(Lifter *lifter, uint32_t kind, IrRef value);
