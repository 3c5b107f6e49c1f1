/* A LEON3 board: one processor, PROM, RAM and GRLIB's devices.
 *
 * Its count goes up by one for each *tick*: an instruction, or the taking of a trap. A tick lasts one cycle of the
 * clock. While the processor is powered down, the clock runs on without the count. */
#pragma once

#include "cpu/sparc/leon.h"
#include "machine/machine.h"
#include "system/image.h"

typedef struct Board Board;

enum { BOARD_HERTZ = 40000000, BOARD_FRAMES_A_SECOND = 60 };
enum { PROM_START = 0, PROM_SIZE = 8 << 20, RAM_START = 0x40000000, USUAL_RAM_MIB = 128, MOST_RAM_MIB = 1024 };

typedef enum { PORT_UART, PORT_KEYBOARD, PORT_COUNT } BoardPort;

/* All that lies outside the board. Any of these may be NULL. A replay calls none of them. */
typedef struct {
    void (*transmit)(void *context, uint8_t byte);
    /* Takes the bytes that have come for a port, and returns how many, or -1 if none ever will. With `is_idle`, nothing
     * else can wake the processor, so it may wait a little. */
    int (*receive)(void *context, BoardPort port, uint8_t *bytes, size_t most, bool is_idle);
    /* Called BOARD_FRAMES_A_SECOND times in a second of the board's time. It may read the board. False ends the run. */
    bool (*on_frame)(void *context, Board *board, uint64_t nanoseconds);
    void *context;
} BoardHost;

typedef struct {
    const char *path;
    bool has_load_address; /* for a raw image, which otherwise is the PROM's */
    uint32_t load_address;
    unsigned windows, ram_mib;
    Engine engine;
    /* Its memory is then checked, and it logs its input. Otherwise faults must reach machine_recover. */
    bool can_replay;
    MachineCodeHook *on_code;
    BoardHost host;
} BoardOptions;

enum { BOARD_ERROR_SIZE = 256 };

/* Returns NULL, with the cause in `error`, without the path. */
Board *board_create(const BoardOptions *options, char error[BOARD_ERROR_SIZE]);
void board_destroy(Board *board);

LeonCpu *board_cpu(const Board *board);
Machine *board_machine(const Board *board);
/* The board of a processor whose guest is leon3_guest. */
const Board *board_of_cpu(const Cpu *cpu);
/* NULL for a raw image. */
Image *board_image(const Board *board);
uint64_t board_cycles(const Board *board);

typedef enum {
    BOARD_REACHED,
    BOARD_INTERRUPTED, /* by machine_interrupt */
    BOARD_CLOSED,      /* by BoardHost.on_frame */
    /* Another run says these again. */
    BOARD_HALTED,     /* by `ta 0` with traps disabled */
    BOARD_ERROR_MODE, /* by any other trap then: see Cpu.trap */
    BOARD_ASLEEP,     /* powered down, with nothing that could wake it */
    BOARD_MISMATCH,   /* see machine_mismatch */
    BOARD_OUT_OF_MEMORY,
} BoardStop;

/* Runs until Cpu.executed is `until`. */
BoardStop board_run(Board *board, uint64_t until);

/* With the processor's state and the memory, these bytes are all that a checkpoint needs. They hold no pointer. */
void *board_state(Board *board, size_t *size);
/* Until the board is as far as it has ever been, it replays its input and repeats no output. This makes the present
 * that far. */
void board_forget_future(Board *board);
size_t board_log_size(const Board *board);

typedef struct {
    const char *name;
    uint32_t address;
    unsigned interrupt;           /* its first, or 0 */
    const char *const *registers; /* a name for each word, "" where there is nothing to show, and then NULL */
} BoardDevice;

/* Each device in turn, and then NULL. */
const BoardDevice *board_device_at(size_t index);
/* Reads the devices' registers, with no effect on them. Fails where there is none. */
bool board_peek(const Board *board, uint64_t address, void *bytes, size_t size);

/* What the SVGACTRL shows. The first fails while it is off. The second fills three bytes for each pixel, row by row. */
bool board_screen_size(const Board *board, uint32_t *width, uint32_t *height);
void board_read_screen(const Board *board, uint8_t *rgb);
