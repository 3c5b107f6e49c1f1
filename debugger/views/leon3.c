/* A LEON3 board: its traps and its devices. */
#include <endian.h>

#include "debugger/views/family.h"
#include "system/leon3/board.h"

static void print_trap_state(const Subject *subject, FILE *out)
{
    const LeonCpu *leon = (const LeonCpu *)subject->cpu;
    char text[GUEST_TEXT_SIZE];
    Trap trap;

    fprintf(out, "Traps are %s, and PIL is %u. The %s is at ", leon->psr & PSR_ET ? "enabled" : "disabled",
            (unsigned)(leon->psr >> PSR_PIL_SHIFT), leon->asr17 & ASR17_SV ? "single vector" : "table");
    symbols_print_address(subject->symbols, leon->tbr & TBR_TBA, out);
    fputs(".\n", out);
    if (!leon_open_trap(leon, &trap))
        return;
    leon_describe_trap(trap, text);
    fprintf(out, "In the handler of %s, taken at ", text);
    symbols_print_address(subject->symbols, leon->trap_pc, out);
    fputs(".\n", out);
}

bool view_traps(ViewRequest *request)
{
    const LeonCpu *leon = (const LeonCpu *)request->subject->cpu;
    char text[GUEST_TEXT_SIZE];

    print_trap_state(request->subject, request->out);
    fputs(leon_trap_count(leon) ? "     Taken  Trap\n" : "None has been taken.\n", request->out);
    for (unsigned type = 0; type < TT_COUNT; type++) {
        if (!leon->traps_taken[type])
            continue;
        leon_describe_trap((Trap){LEON_TRAP_TYPE, type}, text);
        fprintf(request->out, "%10" PRIu64 "  %s\n", leon->traps_taken[type], text);
    }
    return true;
}

static void print_device(const Board *board, const BoardDevice *device, FILE *out)
{
    enum { IN_A_LINE = 4 };
    unsigned shown = 0;

    fprintf(out, "%s at 0x%08" PRIx32, device->name, device->address);
    if (device->interrupt)
        fprintf(out, ", interrupt %u", device->interrupt);
    for (size_t i = 0; device->registers[i]; i++) {
        uint32_t word;

        if (*device->registers[i] && board_peek(board, device->address + sizeof word * i, &word, sizeof word))
            fprintf(out, "%s  %8s=0x%08" PRIx32, shown++ % IN_A_LINE ? "" : "\n", device->registers[i], be32toh(word));
    }
    fputc('\n', out);
}

bool view_devices(ViewRequest *request)
{
    const Board *board = board_of_cpu(request->subject->cpu);
    const uint64_t cycles = board_cycles(board);

    fprintf(request->out, "The time is %.6f s, or %" PRIu64 " cycles.%s\n", (double)cycles / BOARD_HERTZ, cycles,
            board_cpu(board)->is_asleep ? " The processor is powered down." : "");
    for (size_t i = 0; board_device_at(i); i++)
        print_device(board, board_device_at(i), request->out);
    return true;
}
