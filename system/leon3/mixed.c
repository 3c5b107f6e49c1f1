/* Pages that mix code and data, as in most small images. Such a page cannot be write-protected, so each of its
 * instructions compares its own bytes as it runs. Where much of the time goes there, it is cheaper to test every store
 * instead. Either way rewritten code takes effect at once, so none of this shows in a run. */
#include <sys/param.h>

#include "system/leon3/devices.h"

enum {
    HEAT_OF_A_SAMPLE = 8,
    FIRST_HEAT = 2 * HEAT_OF_A_SAMPLE, /* it doubles with each change, since all code is then translated again */
    MOST_CHANGES = 24,
    MOST_STORES = 250, /* in a frame; more, and the guarded code has data within it */
};

static void guard(Board *board, CodeRange code)
{
    board->bus.guarded = code;
    board->mixed.heat = 0;
    board->mixed.changes++;
    machine_forget_code(board->machine, 0, UINT64_MAX);
}

void mixed_sample(Board *board)
{
    const uint64_t pc = board->leon->sparc.cpu.at.pc, page_size = memory_layout(board->memory)->page_size;
    const CodeRange old = board->bus.guarded;

    board->mixed.stores = 0;
    /* A debugger writes to memory by other ways than stores. */
    if (board->options.can_replay || board->leon->is_asleep || board->mixed.changes >= MOST_CHANGES)
        return;
    if (pc - old.start < old.end - old.start || memory_code(board->memory, pc) != MEMORY_CODE_VOLATILE) {
        board->mixed.heat -= board->mixed.heat > 0;
        return;
    }
    board->mixed.heat += HEAT_OF_A_SAMPLE;
    if (board->mixed.heat < (unsigned)FIRST_HEAT << board->mixed.changes)
        return;

    const uint64_t page = pc & -page_size;
    const CodeRange found = machine_translated(board->machine, (CodeRange){page, page + page_size});
    if (found.end)
        guard(board, (CodeRange){MIN(found.start & ~7ULL, old.end ? old.start : UINT64_MAX), MAX(found.end, old.end)});
}

void mixed_note_store(Board *board, uint64_t offset)
{
    const uint64_t address = board->bus.guarded.start + offset;

    machine_forget_code(board->machine, address, (address | 7) + 1);
    if (++board->mixed.stores < MOST_STORES)
        return;
    guard(board, (CodeRange){0});
    board->mixed.changes = MOST_CHANGES;
}
