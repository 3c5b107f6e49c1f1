/* What the files of `tercet run --board` share. */
#pragma once

#include "cli/run.h"
#include "system/leon3/board.h"

typedef struct {
    BoardOptions options;
    const char *screenshot, *trace_path;
    bool has_window;
    uint64_t limit;
} BoardRequest;

/* Checks the options, and connects the board to the UART's streams and to the window, which it does not open yet. */
BoardRequest board_read_request(const RunRequest *request);
