/* A LEON3 board: one processor, PROM, RAM and GRLIB's devices.
 *
 * Its count goes up by one for each *tick*: an instruction, or the taking of a trap. A tick lasts one cycle of the
 * clock. While the processor is powered down, the clock runs on without the count. */
#pragma once

#include "machine/machine.h"

typedef struct Board Board;

enum { BOARD_HERTZ = 40000000, BOARD_FRAMES_A_SECOND = 60 };

typedef enum { PORT_UART, PORT_KEYBOARD, PORT_COUNT } BoardPort;

/* All that lies outside the board. Any of these may be NULL. A replay calls none of them. */
typedef struct {
    void (*transmit)(void *context, uint8_t byte);
    /* Takes the bytes that have come for a port, and returns how many, or -1 if none ever will. With `is_idle`, nothing
     * else can wake the processor, so it may wait a little. */
    int (*receive)(void *context, BoardPort port, uint8_t *bytes, size_t most, bool is_idle);
    /* Called BOARD_FRAMES_A_SECOND times in a second of the board's time. It may read the board. False ends the run. */
    bool (*on_frame)(void *context, Board *board, uint64_t nanoseconds);
    void *context;
} BoardHost;

/* What the SVGACTRL shows. The first fails while it is off. The second fills three bytes for each pixel, row by row. */
bool board_screen_size(const Board *board, uint32_t *width, uint32_t *height);
void board_read_screen(const Board *board, uint8_t *rgb);
