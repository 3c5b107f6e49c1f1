/* Random programs, as assembly. Each is an endless loop over a few functions, and its only input is its state. */
#pragma once

#include "decode/arch.h"
#include "tests/fuzz/grammar.h"

/* The rules' texts have these numbers too. Most accesses are to the end of the data, and nothing follows that. */
enum { CODE = 0x20000, CODE_SIZE = 0x20000, DATA = 0x200000, DATA_SIZE = 0x6000, STACK_TOP = DATA + 0x4000 };
enum { BUSY_DATA = 0x205e00, BUSY_SIZE = DATA + DATA_SIZE - BUSY_DATA };

/* Writer.context is the Arch, and Writer.variant is 1 << its index among those of its family. */
extern const Rule sparc_rules[], x86_rules[], r600_rules[];

/* A variant of sparc: the program starts a board, and handles its own traps and a timer's interrupts. */
enum { ON_BOARD = 1 << 3 };

void write_program(Writer *writer, const Arch *arch, bool is_for_board);
