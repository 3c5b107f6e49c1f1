/* Pictures of a stopped processor, for the console's `info` and the GDB server's `monitor`. Each family of guests lists
 * its own, so neither front names a guest. All that is written is escaped, and ends with a newline. */
#pragma once

#include <stdio.h>

#include "debugger/symbols/stack.h"

enum { VIEW_ERROR_SIZE = 256 };

/* Of the subject, a view needs only the symbols, the processor, the lane and `read`. */
typedef struct {
    const Subject *subject;
    const StackFrame *frame; /* whose registers to show; NULL for the innermost */
    const char *arguments;   /* "" for none */
    FILE *out;
    char error[VIEW_ERROR_SIZE]; /* why it failed, not escaped */
} ViewRequest;

typedef struct {
    const char *name, *usage, *help;
    bool (*print)(ViewRequest *request);
} View;

/* A guest's views in turn, and then NULL. */
const View *view_at(const Guest *guest, size_t index);

/* Moves past an instruction of `size` bytes, as if it did not branch. Fails if nothing can follow it. */
bool view_advance(const Cpu *cpu, Location *at, size_t size);
/* What there is to say of the next instruction beyond its text, such as a delay slot's pending transfer. */
void view_stop(const Subject *subject, FILE *out);
/* One line for the instruction at an address, or several for a group. Returns its length, or 0 if it cannot be read,
 * and then writes nothing. */
size_t view_instruction(const Subject *subject, uint64_t address, bool with_bytes, FILE *out);
/* Ends a line that has reached `column` with the registers that differ from an earlier processor's. */
void view_changes(const Subject *subject, const Cpu *before, int column, FILE *out);

typedef enum { CROSSING_NONE, CROSSING_CALL, CROSSING_RETURN, CROSSING_TRAP_RETURN } Crossing;

/* Whether the next instruction ends in a called function, or back in a caller. A delay slot has its transfer's. */
Crossing view_crossing(const Cpu *cpu);
/* How many traps the guest has taken to handlers of its own. */
uint64_t view_trap_count(const Cpu *cpu);
