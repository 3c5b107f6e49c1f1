/* The life of a board. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "system/leon3/devices.h"

static bool build(Board *board)
{
    const BoardOptions *options = &board->options;

    board->model = (CpuModel){"leon3", leon_features(options->windows)};
    board->memory = options->can_replay ? memory_create_checked(32) : memory_create_from_zero(32, getpagesize());
    if (!board->memory)
        return false;
    board->machine = machine_create(&(MachineOptions){
        &leon3_guest, &board->model, board->memory, options->engine, .is_private = true, .is_punctual = true,
        .hears_sigfpe = !options->can_replay, .on_code = options->on_code, .context = options->host.context});
    board->leon = board->machine ? (LeonCpu *)machine_add_cpu(board->machine, NULL) : NULL;
    if (board->leon)
        bus_connect(board);
    return board->leon;
}

Board *board_create(const BoardOptions *options, char error[BOARD_ERROR_SIZE])
{
    Board *board = calloc(1, sizeof *board);

    snprintf(error, BOARD_ERROR_SIZE, "the host has no memory for the board");
    if (!board)
        return NULL;
    board->options = *options;
    if (build(board) && load_image(board, error))
        return board;
    board_destroy(board);
    return NULL;
}

void board_destroy(Board *board)
{
    machine_destroy(board->machine);
    memory_destroy(board->memory);
    image_close(board->image);
    free(board->log);
    free(board);
}

LeonCpu *board_cpu(const Board *board)
{
    return board->leon;
}

Machine *board_machine(const Board *board)
{
    return board->machine;
}

const Board *board_of_cpu(const Cpu *cpu)
{
    return cpu->device;
}

Image *board_image(const Board *board)
{
    return board->image;
}

void *board_state(Board *board, size_t *size)
{
    *size = sizeof board->devices;
    return &board->devices;
}
