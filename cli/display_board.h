/* A board's frame buffer, in the window or in a file. */
#pragma once

#include "system/leon3/board.h"

/* Takes a Board, as Target.show does. */
void display_board_show(void *board);
/* Shows a frame when its time has come. Returns false once the window has been closed. */
bool display_board_frame(Board *board, uint64_t nanoseconds);
/* Ends the process with run_fail if there is no picture. */
void display_board_save(Board *board, const char *path);
