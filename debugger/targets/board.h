/* A LEON3 board, for the debugger. */
#pragma once

#include "debugger/target.h"
#include "system/leon3/board.h"

/* It goes no further than `limit`. Returns NULL, with the cause in `error`. The path must outlive it. */
Target *board_target_create(const BoardOptions *options, uint64_t limit, char error[BOARD_ERROR_SIZE]);
Board *board_of_target(const Target *target);
