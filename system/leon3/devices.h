/* GRLIB's devices, as the GRLIB IP Core User's Manual has them. Times are in cycles.
 *
 * A device changes only when it is written, when its data register is read, or at a time that it has announced. In
 * between, its registers are a function of its state and the time, which generated code can call. */
#pragma once

#include "system/leon3/board.h"

#define NEVER UINT64_MAX

enum { IRQ_UART = 3, IRQ_KEYBOARD = 5, IRQ_TIMER = 6, TIMERS = 2 };
enum { WIRE_SIZE = 256, PS2_FIFO_SIZE = 16, PALETTE_SIZE = 256 };

/* Bytes on their way to a port. The sender waits for room, so none is lost. */
typedef struct {
    uint8_t bytes[WIRE_SIZE];
    unsigned count;
    bool has_ended;
    uint64_t due; /* the earliest time at which the next can arrive */
} Wire;

static inline bool wire_may_bring(const Wire *wire)
{
    return wire->count || !wire->has_ended;
}

typedef struct {
    uint32_t level, pending, force, mask;
} Irqmp;

typedef struct {
    uint64_t time; /* at which the counters had these values */
    uint32_t scaler, scaler_reload;
    struct Timer {
        uint32_t counter, reload, control;
    } timers[TIMERS];
} Gptimer;

typedef struct {
    uint32_t control, scaler, errors;
    uint8_t received;
    bool has_received, is_announced; /* the second, once the processor has taken an interrupt for it */
    uint64_t held_until;             /* for the last byte that was sent with no interrupt */
} Apbuart;

typedef struct {
    uint32_t control, reload, errors;
    uint8_t fifo[PS2_FIFO_SIZE];
    unsigned count;
} Apbps2;

typedef struct {
    uint32_t status, video_length, front_porch, sync_length, line_length, frame_buffer;
    uint64_t enabled_at;
    uint32_t palette[PALETTE_SIZE];
} Svgactrl;

typedef struct {
    Irqmp irqmp;
    Gptimer gptimer;
    Apbuart uart;
    Apbps2 ps2;
    Svgactrl svga;
    Wire wires[PORT_COUNT];
    uint64_t idle; /* the cycles for which the processor has been powered down */
    uint64_t next_frame, next_poll;
    size_t log_position;
} Devices;

struct Board {
    LeonBus bus;
    BoardOptions options;
    CpuModel model;
    Memory *memory;
    Machine *machine;
    LeonCpu *leon;
    Image *image;
    Devices devices;
    struct {
        unsigned heat;    /* how much of the time goes to code that compares its bytes */
        unsigned changes; /* of LeonBus.guarded */
        unsigned stores;  /* to that, in this frame */
    } mixed;

    /* What has come in, and how far the board has ever been: the count, and the next time at which to ask the host. */
    struct Input *log;
    size_t log_count, log_capacity;
    uint64_t frontier, unpolled, unshown;
};

typedef struct {
    BoardDevice is;
    uint32_t identification; /* for plug-and-play, without the interrupt */
    /* An offset is a multiple of 4, below 256. */
    uint32_t (*read)(const Devices *devices, unsigned offset, uint64_t now);
    void (*write)(Board *board, unsigned offset, uint32_t value, uint64_t now);
    /* If set, it follows a read at offset 0. */
    void (*take)(Devices *devices, uint64_t now);
} ApbSlave;

extern const ApbSlave irqmp_slave, gptimer_slave, apbuart_slave, apbps2_slave, svgactrl_slave;

/* bus.c */
void bus_connect(Board *board);
/* mixed.c. The first is for each frame, and the second follows a store at an offset in LeonBus.guarded. */
void mixed_sample(Board *board);
void mixed_note_store(Board *board, uint64_t offset);
/* load.c: maps the memory, fills it, and sets the processor at the image's entry. */
bool load_image(Board *board, char error[BOARD_ERROR_SIZE]);

static inline void irqmp_raise(Irqmp *irqmp, unsigned line)
{
    irqmp->pending |= 1U << line;
}

/* The level that the processor sees, or 0. */
unsigned irqmp_request(const Irqmp *irqmp);
void irqmp_acknowledge(Irqmp *irqmp, unsigned level);
/* The processor has taken the UART's interrupt. */
void apbuart_acknowledge(Apbuart *uart);

/* Each of these brings a device up to the present, and returns when it must next be called. */
uint64_t gptimer_advance(Devices *devices, uint64_t now);
uint64_t apbuart_advance(Devices *devices, uint64_t now);
uint64_t apbps2_advance(Devices *devices, uint64_t now);
/* Each of these gives the lines that a device may yet raise by itself, or for a byte that comes in. */
uint32_t gptimer_live_lines(const Devices *devices);
uint32_t apbuart_live_lines(const Devices *devices);
uint32_t apbps2_live_lines(const Devices *devices);

/* input.c. What does not fit on a wire is dropped. */
void wire_put(Wire *wire, const uint8_t *bytes, size_t count);
uint8_t wire_take(Devices *devices, BoardPort port, uint64_t now);
/* Fills the wires from the host or the log. Fails when memory runs out. */
bool input_poll(Board *board, uint64_t now, bool is_idle);
