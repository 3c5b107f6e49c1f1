/* What a debugger needs to know of a guest's stack frames, beside the calling convention in GuestRules. Registers go by
 * their index in Guest.registers. */
#pragma once

#include "cpu/cpu.h"

enum { WINDOW_SIZE = 16, FRAME_SLOTS = 16 };

/* The address that is a register's value plus an offset. */
typedef struct {
    bool is_known;
    uint8_t base;
    int64_t offset;
} FrameSlot;

/* A function's frame at one instruction. */
typedef struct {
    bool has_window; /* which then says all */
    FrameSlot cfa;
    FrameSlot saved[FRAME_SLOTS]; /* where its caller's registers are */
} FrameShape;

/* A place in code that has no unwind tables. */
typedef struct {
    uint64_t pc;
    uint64_t function; /* where it starts, or 0 */
    bool is_in_call;
    const uint64_t *registers; /* the general ones */
} FramePoint;

typedef struct GuestFrames {
    const char *const *dwarf_names; /* of registers and views, by DWARF's number; NULL where there is none */
    unsigned dwarf_count;
    unsigned general_count; /* the general registers come first */
    uint8_t sp, fp;
    const char *thread_pointer;
    unsigned link_distance; /* from what a call leaves to where it returns */
    /* Where a function leaves a float of 4 bytes, one of 8, a wider one, and the two halves of a double word. */
    const char *float_results[3], *pair_results[2];

    /* Reads the code, and fails if that does not tell. */
    bool (*guess)(const Cpu *cpu, const FramePoint *point, FrameShape *shape);

    /* The rest are for a guest with register windows. A caller's outs are the last half of its callee's window. */
    uint8_t first_out, first_in_window;
    /* Unwind tables do not describe epilogues, so this says whether one has just given its window back. */
    bool (*has_left_window)(const Cpu *cpu, uint64_t pc);
    /* Copies the window that `age` others are newer than, and fails if it has been spilled. */
    bool (*read_live_window)(const Cpu *cpu, unsigned age, uint64_t registers[WINDOW_SIZE]);
    /* If set, says whether a trap has opened the window of this age and frame pointer, and at which pc. */
    bool (*find_trap)(const Cpu *cpu, unsigned age, uint64_t fp, uint64_t *pc);
} GuestFrames;
