/* All that comes into the board passes here. The host is asked at times that follow from the board's own state, so a
 * log of its answers is enough to repeat a run. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "system/leon3/devices.h"

enum { END_OF_INPUT = -1 };

typedef struct Input {
    uint64_t time;
    BoardPort port;
    int byte;
} Input;

void wire_put(Wire *wire, const uint8_t *bytes, size_t count)
{
    count = MIN(count, WIRE_SIZE - wire->count);
    memcpy(wire->bytes + wire->count, bytes, count);
    wire->count += count;
}

uint8_t wire_take(Devices *devices, BoardPort port, uint64_t now)
{
    Wire *wire = &devices->wires[port];
    const uint8_t byte = wire->bytes[0];

    memmove(wire->bytes, wire->bytes + 1, --wire->count);
    if (!wire->count)
        devices->next_poll = now + 1;
    return byte;
}

static void deliver(Devices *devices, Input input)
{
    if (input.byte == END_OF_INPUT)
        devices->wires[input.port].has_ended = true;
    else
        wire_put(&devices->wires[input.port], &(uint8_t){(uint8_t)input.byte}, 1);
}

static void accept(Board *board, Input input)
{
    deliver(&board->devices, input);
    if (board->options.can_replay)
        board->log[board->log_count++] = input;
    board->devices.log_position = board->log_count;
}

static bool make_room_in_log(Board *board)
{
    const size_t needed = board->log_count + (size_t)PORT_COUNT * WIRE_SIZE;

    if (!board->options.can_replay || needed <= board->log_capacity)
        return true;

    Input *grown = reallocarray(board->log, 2 * needed, sizeof *grown);
    if (grown) {
        board->log = grown;
        board->log_capacity = 2 * needed;
    }
    return grown;
}

static void ask_host(Board *board, BoardPort port, uint64_t now, bool is_idle)
{
    const BoardHost *host = &board->options.host;
    const Wire *wire = &board->devices.wires[port];
    uint8_t bytes[WIRE_SIZE];

    if (wire->has_ended || wire->count)
        return;

    const int count = host->receive ? host->receive(host->context, port, bytes, sizeof bytes, is_idle) : END_OF_INPUT;
    if (count == END_OF_INPUT)
        accept(board, (Input){now, port, END_OF_INPUT});
    for (int i = 0; i < count; i++)
        accept(board, (Input){now, port, bytes[i]});
}

bool input_poll(Board *board, uint64_t now, bool is_idle)
{
    Devices *devices = &board->devices;

    while (devices->log_position < board->log_count && board->log[devices->log_position].time == now)
        deliver(devices, board->log[devices->log_position++]);
    if (now < board->unpolled)
        return true;
    if (!make_room_in_log(board))
        return false;
    for (BoardPort port = 0; port < PORT_COUNT; port++)
        ask_host(board, port, now, is_idle);
    board->unpolled = now + 1;
    return true;
}

void board_forget_future(Board *board)
{
    board->log_count = board->devices.log_position;
    board->frontier = board->leon->sparc.cpu.executed;
    board->unpolled = board->unshown = board_cycles(board);
}

size_t board_log_size(const Board *board)
{
    return board->log_capacity * sizeof(Input);
}
