/* Machine code written in hex, as people type it and tools print it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HEX_ERROR_SIZE = 120 };

/* Reads bytes in memory order into `bytes`, which needs room for strlen(text) / 2 of them. */
bool hex_parse(const char *text, uint8_t *bytes, size_t *size, char error[HEX_ERROR_SIZE]);
