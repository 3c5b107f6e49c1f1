/* The registers of GRLIB's devices, and their numbers in plug-and-play. */
#pragma once

#include <stdint.h>

enum { VENDOR_GAISLER = 1 };
enum { LEON3 = 0x03, APBCTRL = 0x06, APBUART = 0x0c, IRQMP = 0x0d, GPTIMER = 0x11, APBPS2 = 0x60, SVGACTRL = 0x63 };

typedef volatile struct {
    uint32_t data, status, control, scaler;
} Apbuart;

enum { UART_DATA_READY = 1, UART_SHIFTER_EMPTY = 2, UART_HOLDER_EMPTY = 4 };
enum { UART_RECEIVE = 1, UART_TRANSMIT = 2, UART_RECEIVE_IRQ = 4, UART_TRANSMIT_IRQ = 8, UART_LOOP_BACK = 0x80 };

/* Bit N of each is interrupt N. */
typedef volatile struct {
    uint32_t level, pending, force, clear, status, reserved[11];
    uint32_t mask[16], processor_force[16];
} Irqmp;

typedef volatile struct {
    uint32_t counter, reload, control, latch;
} Timer;

typedef volatile struct {
    uint32_t scaler, scaler_reload, configuration, reserved;
    Timer timers[7];
} Gptimer;

enum { TIMER_ENABLE = 1, TIMER_RESTART = 2, TIMER_LOAD = 4, TIMER_IRQ = 8, TIMER_PENDING = 0x10, TIMER_CHAIN = 0x20 };

typedef volatile struct {
    uint32_t data, status, control, reload;
} Apbps2;

enum { PS2_DATA_READY = 1 };
enum { PS2_RECEIVE = 1, PS2_TRANSMIT = 2, PS2_RECEIVE_IRQ = 4, PS2_TRANSMIT_IRQ = 8 };

/* Each length has the vertical one in its upper half. */
typedef volatile struct {
    uint32_t status, video_length, front_porch, sync_length, line_length;
    const volatile void *frame_buffer;
    uint32_t clocks[4], palette;
} Svgactrl;

enum { SVGA_ENABLE = 1, SVGA_RESET = 2, SVGA_8_BITS = 0x10, SVGA_16_BITS = 0x20, SVGA_32_BITS = 0x30 };
