/* Machine code written in hex, as people type it and tools print it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HEX_ERROR_SIZE = 120, NOT_HEX = 16 };

/* Gives NOT_HEX for what is not a hex digit. */
static inline unsigned digit_value(char c)
{
    unsigned digit = (uint8_t)c - (unsigned)'0', letter = ((uint8_t)c | 0x20U) - 'a';

    return digit < 10 ? digit : letter < 6 ? letter + 10 : NOT_HEX;
}

/* Reads bytes in memory order into `bytes`, which needs room for strlen(text) / 2 of them. */
bool hex_parse(const char *text, uint8_t *bytes, size_t *size, char error[HEX_ERROR_SIZE]);
/* Writes two digits for each byte, and no zero after them. Returns the end. */
char *hex_write(char *text, const void *bytes, size_t size);
