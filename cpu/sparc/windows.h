#pragma once

#include "cpu/remote.h"
#include "cpu/sparc/sparc.h"

/* A save or a restore moves the bank by a window's own registers. The bank also shows the eight that it shares. */
enum { WINDOW = WINDOW_REGISTERS, WINDOW_BYTES = 8 * WINDOW, SPARC_BANK_SLOTS = WINDOW + 8 };

void sparc_reset_windows(SparcCpu *sparc);
/* GuestRemote.windows */
unsigned sparc_window_images(const Cpu *cpu, WindowImage images[MOST_WINDOWS]);
/* Guest.backtrace */
size_t sparc_backtrace(const Cpu *cpu, uint64_t *pcs, size_t capacity);
