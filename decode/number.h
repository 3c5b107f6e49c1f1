/* Numbers in options and settings. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Takes only a whole number from 0 to 2^64 - 1, in decimal or with 0x. */
bool number_parse(const char *text, uint64_t *number);
