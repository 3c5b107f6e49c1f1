/* The window of --display. It has a thread of its own, so it stays live while the guest runs and at the debugger's
 * prompt. A process has one, until it exits. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "cli/picture.h"

/* Ends the process with run_fail if there is no display. With `has_keyboard` the keys are the guest's, and otherwise
 * Escape closes the window. A second call does nothing. */
void display_open(const char *title, bool has_keyboard);
/* Takes a copy. NULL is a black screen. */
void display_show(const Picture *picture);
/* Takes the next bytes that the keyboard has sent, in PS/2's scan code set 2, and returns how many. */
size_t display_take_keys(uint8_t *codes, size_t most);
/* Sleeps until the wall clock has caught up with the guest's, which is in nanoseconds. */
void display_pace(uint64_t now);

bool display_is_closed(void);
void display_wait_until_closed(void);
