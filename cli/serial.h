/* A board's UART on the standard input and output. A process has one. While it is open, a terminal passes each key on
 * at once and without echo, but for those that send signals. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    SERIAL_FOR_RUN,     /* output waits for serial_flush */
    SERIAL_FOR_GDB,     /* it leaves at once, as in the rest */
    SERIAL_FOR_CONSOLE, /* which puts the terminal's modes back by itself */
    SERIAL_OUTPUT_ONLY,
} SerialUse;

void serial_open(SerialUse use);
/* Flushes, and puts the terminal's modes back. An exit or a signal puts them back too. */
void serial_close(void);

void serial_write(uint8_t byte);
void serial_flush(void);
/* BoardHost.receive */
int serial_read(uint8_t *bytes, size_t most, bool may_wait);
