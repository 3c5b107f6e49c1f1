#pragma once

#include "cpu/remote.h"
#include "cpu/sparc/sparc.h"

enum { SPARC_BANK_SLOTS = 24 };

void sparc_reset_windows(SparcCpu *sparc);
/* GuestRemote.windows */
unsigned sparc_window_images(const Cpu *cpu, WindowImage images[MOST_WINDOWS]);
/* Guest.backtrace */
size_t sparc_backtrace(const Cpu *cpu, uint64_t *pcs, size_t capacity);
/* Guesses whether the running function has no window of its own, so that `link`, from %o7, names its caller. */
bool sparc_is_in_leaf(const SparcCpu *sparc, uint64_t link);
